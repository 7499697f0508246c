#pragma once

#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/tuning.hpp>

#include <algorithm>

// A chunk is the box of items that one CPU work-item runs, in loops of its own.

namespace ndsafe::detail::codegen {

/// The extent of a chunk of about `wanted` of these items. Each size is a multiple of the one in `unit`.
inline triple chunk_of(const triple& items, index_t wanted, const triple& unit) {
    triple chunk = unit;
    for (int axis = 0; axis < 3; ++axis) {
        const index_t units = std::max<index_t>(wanted / chunk.product(), 1);
        const index_t pieces = divide_up(divide_up(items[axis], unit[axis]), units);
        chunk[axis] *= divide_up(divide_up(items[axis], unit[axis]), pieces);
    }
    return chunk;
}

/// How many items a CPU work-item should take.
inline index_t items_per_chunk(const situation& s, index_t items) {
    const index_t least =
        s.found.has_long_loops ? 1 : tuning::chunk_operations / std::max<index_t>(s.found.operations, 1);
    return std::max(least, items / (s.limits.compute_units * tuning::chunks_per_core));
}

/// Declares the chunk of this work-item: from `nd_from_x` up to `nd_to_x`, and so on.
inline std::string chunk_bounds(builder& kernel, const variant& form) {
    return each_axis(kernel, form, "", R"(
const long nd_from_$a = $first + (long)get_global_id($n) * $chunk;
const long nd_to_$a = min(nd_from_$a + $chunk, $end);
)");
}

} // namespace ndsafe::detail::codegen
