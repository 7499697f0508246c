#pragma once

#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/tuning.hpp>

#include <algorithm>
#include <cstddef>

// How much one work-item takes on, in item kernels and reductions alike: a strip of a few items on a GPU, and on a CPU
// a chunk, which is a box of items that it runs in loops of its own.

namespace ndsafe::detail::codegen {

/// Whether a view's elements can be moved ahead of time and in bulk, with no change to what the kernel does.
inline bool is_stageable(const operand& view, const view_usage& usage) {
    return usage.is_used() && usage.is_only_at_item && usage.is_read == usage.is_always_read &&
           usage.is_written == usage.is_always_written && view.of->size <= tuning::cache_line;
}

/// The widest word, up to `limit`, that `bytes` is a multiple of.
inline index_t word_bytes(index_t bytes, index_t limit) {
    return std::min(bytes & -bytes, limit);
}

/// Whether each run of `lanes` elements from a multiple of `lanes` along x is aligned for its widest loads.
inline bool can_load_lanes(const operand& view, index_t lanes, index_t alignment, bool is_flat) {
    const index_t word = word_bytes(lanes * view.of->size, tuning::load_bytes);
    const auto is_aligned = [&](index_t elements) { return (elements * view.of->size & (word - 1)) == 0; };
    for (int axis = 1; axis < 3 && !is_flat; ++axis)
        if (view.shape.extent[axis] > 1 && !is_aligned(view.shape.stride[axis])) return false;
    return alignment >= word && fixed_stride(view) == 1 && is_aligned(view.shape.offset);
}

/// The size of the largest element of any view in use before position `end`, and at least 1.
inline index_t widest_element(const situation& s, std::size_t end) {
    index_t widest = 1;
    for (std::size_t k = 0; k < end; ++k)
        if (s.found.views[k].is_used()) widest = std::max(widest, s.all[k].of->size);
    return widest;
}

inline bool is_all_stageable(const situation& s, std::size_t end) {
    for (std::size_t k = 0; k < end; ++k)
        if (s.found.views[k].is_used() && !is_stageable(s.all[k], s.found.views[k])) return false;
    return true;
}

/// How many neighbours along x a work-item should take. Each has to start at a multiple of that, as `multiple_of` does.
inline int choose_lanes(const situation& s, std::size_t end, bool is_flat, index_t multiple_of) {
    if (!is_all_stageable(s, end)) return 1;
    const auto suits_every_view = [&](index_t lanes) {
        for (std::size_t k = 0; k < end; ++k)
            if (s.found.views[k].is_used() && !can_load_lanes(s.all[k], lanes, s.alignment, is_flat)) return false;
        return multiple_of % lanes == 0;
    };
    index_t lanes = power_of_two_within(tuning::load_bytes / widest_element(s, end));
    while (lanes > 1 && !suits_every_view(lanes))
        lanes /= 2;
    return static_cast<int>(std::max<index_t>(lanes, 1));
}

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
    const index_t share = items / (s.limits.compute_units * tuning::chunks_per_core);
    const index_t least =
        s.found.has_long_loops ? 1 : tuning::chunk_operations / std::max<index_t>(s.found.operations, 1);
    return std::max({share, least, index_t{1}});
}

} // namespace ndsafe::detail::codegen
