#pragma once

#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdlib>

// How much one work-item takes on, in item kernels and reductions alike: a strip of a few items on a GPU, and on a CPU
// a chunk, which is a box of items that it runs in loops of its own.

namespace ndsafe::detail::codegen {

/// Whether a view's elements can be moved ahead of time and in bulk, with no change to what the kernel does.
inline bool can_move_in_bulk(const operand& view, const view_usage& usage) {
    return usage.is_used() && usage.is_only_at_item && usage.is_read == usage.is_always_read &&
           usage.is_written == usage.is_always_written && view.of->size <= tuning::cache_line;
}

inline index_t power_of_two_below(index_t n) {
    return power_of_two_within(std::max<index_t>(n, 1));
}

inline index_t power_of_two_above(index_t n) {
    return static_cast<index_t>(std::bit_ceil(to_size(n)));
}

/// The widest word, up to `limit`, that `bytes` is a multiple of.
inline index_t word_bytes(index_t bytes, index_t limit) {
    return std::min(bytes & -bytes, limit);
}

/// Whether each run of `lanes` elements from a multiple of `lanes` along x is aligned for its widest loads.
inline bool can_load_lanes(const operand& view, index_t lanes, index_t alignment, bool is_flat) {
    const index_t word = word_bytes(lanes * view.of->size, tuning::load_bytes);
    const auto is_aligned = [&](index_t elements) { return (elements * view.of->size & (word - 1)) == 0; };
    for (int axis = 1; axis < max_rank && !is_flat; ++axis)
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

/// A view of one element that is only read, such as a solver's step, holds up no load of the others.
inline bool can_move_all_in_bulk(const situation& s, std::size_t end) {
    for (std::size_t k = 0; k < end; ++k) {
        const view_usage& usage = s.found.views[k];
        const bool is_scalar = s.all[k].shape.size() == 1 && !usage.is_written;
        if (usage.is_used() && !is_scalar && !can_move_in_bulk(s.all[k], usage)) return false;
    }
    return true;
}

/// The one view that a kernel writes, or `no_operand` if it writes several or none.
inline std::size_t sole_written(const survey& found) {
    const auto is_written = [](const view_usage& usage) { return usage.is_written; };
    if (std::count_if(found.views.begin(), found.views.end(), is_written) != 1) return no_operand;
    return to_size(std::find_if(found.views.begin(), found.views.end(), is_written) - found.views.begin());
}

/// Whether a kernel's loads may all come before its stores.
inline bool may_load_first(const situation& s) {
    return !s.has_aliases || !s.found.may_access_after_writing;
}

/// Whether each view in use before position `end` has rows of `width` elements with no gaps between them.
inline bool has_packed_rows(const situation& s, std::size_t end, index_t width) {
    for (std::size_t k = 0; k < end; ++k) {
        const index_t step = std::abs(fixed_stride(s.all[k]));
        if (s.found.views[k].is_used() && s.all[k].rank > 1 && (step == 0 || s.all[k].shape.stride[1] != width * step))
            return false;
    }
    return true;
}

/// Whether elements can lie anywhere within a GPU's 32-bit word, so that loading them singly wastes most of each load.
inline bool is_below_word(const type& element) {
    return element.alignment < 4;
}

/// How many neighbours along x a work-item could take.
struct lane_choice {
    index_t aligned = 1;
    index_t unaligned = 1;
    index_t narrowest = tuning::load_bytes; // the size of the smallest element that is below a word

    bool prefers_unaligned() const { return unaligned > aligned && aligned * narrowest < tuning::strip_least_aligned; }
};

/// Chooses lanes for the views before position `end`. Aligned lanes start at a multiple of their number, as
/// `multiple_of` does. Unaligned ones are only for narrow elements, and the caller must check that the written views
/// allow them.
inline lane_choice choose_lanes(const situation& s, std::size_t end, bool is_flat, index_t multiple_of,
                                index_t unaligned_bytes) {
    if (!can_move_all_in_bulk(s, end)) return {};
    const index_t widest = widest_element(s, end);
    lane_choice lanes{word_bytes(multiple_of | tuning::load_bytes, power_of_two_below(tuning::load_bytes / widest)),
                      std::max<index_t>(unaligned_bytes / widest, 1)};
    for (std::size_t k = 0; k < end; ++k) {
        const operand& view = s.all[k];
        if (!s.found.views[k].is_used() || repeats_along_x(view)) continue;
        while (lanes.aligned > 1 && !can_load_lanes(view, lanes.aligned, s.alignment, is_flat))
            lanes.aligned /= 2;
        const index_t pitch = std::abs(fixed_stride(view)) * view.of->size;
        lanes.unaligned = pitch == 0 ? 1 : std::min(lanes.unaligned, power_of_two_below(2 * unaligned_bytes / pitch));
        if (is_below_word(*view.of)) lanes.narrowest = std::min(lanes.narrowest, view.of->size);
    }
    if (lanes.narrowest == tuning::load_bytes) lanes.unaligned = 1;
    return lanes;
}

/// The extent of a chunk of about `wanted` of these items. Each size is a multiple of the one in `unit`.
inline shape_t chunk_of(const shape_t& items, index_t wanted, const shape_t& unit) {
    shape_t chunk = unit;
    for (int axis = 0; axis < max_rank; ++axis) {
        const index_t units = std::max<index_t>(wanted / chunk.product(), 1);
        const index_t pieces = divide_up(divide_up(items[axis], unit[axis]), units);
        chunk[axis] *= divide_up(divide_up(items[axis], unit[axis]), pieces);
    }
    return chunk;
}

/// The view that a CPU writes past its cache, if there is one for which that pays, in rows of `row` items.
inline std::size_t choose_streamed(const situation& s, const shape_t& items, index_t row, index_t least_row_bytes) {
    for (std::size_t k = 0; k < s.all.size() && !s.has_aliases; ++k) {
        const operand& view = s.all[k];
        if (can_move_in_bulk(view, s.found.views[k]) && !s.found.views[k].is_read && fixed_stride(view) == 1 &&
            row * view.of->size >= least_row_bytes && items.product() * view.of->size >= tuning::streamed_bytes)
            return k;
    }
    return no_operand;
}

/// How many items a CPU work-item should take.
inline index_t items_per_chunk(const situation& s, index_t items) {
    const index_t share = items / (s.limits.compute_units * tuning::chunks_per_core);
    const index_t least =
        s.found.has_long_loops ? 1 : tuning::chunk_operations / std::max<index_t>(s.found.operations, 1);
    return std::max({share, least, index_t{1}});
}

} // namespace ndsafe::detail::codegen
