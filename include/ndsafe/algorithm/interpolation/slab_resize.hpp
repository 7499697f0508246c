#pragma once

#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/tabled_resize.hpp>
#include <ndsafe/codegen/resize/tuning.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/strided_copy.hpp>

#include <algorithm>

// The kernels reuse their sums along two axes only, and filter every slice anew for each output slice that it is a tap
// of. So a volume with a wide filter takes two passes: one within its slices, and one across them on the side where
// they are small. The sums between them are kept for a slab of slices at a time.

namespace ndsafe::detail {

/// The slices of a view from `begin` up to `end` along `axis`.
inline operand slab_of(operand view, int axis, index_t begin, index_t end) {
    view.shape.offset += begin * view.shape.stride[axis];
    view.shape.extent[axis] = end - begin;
    return view;
}

/// Whether each slice along `axis` is a tap so often that a second pass, through `sum_bytes` of sums, costs less.
inline bool repays_second_pass(const resize_request& request, int axis, index_t sum_bytes, index_t pixel_bytes) {
    const axis_map& map = request.maps[axis];
    const bool shrinks = map.step > map.element;
    if (request.taps[3 - axis] == 1 || (!shrinks && request.taps[axis] < tuning::slab_growing_taps)) return false;
    const index_t percent = 100 * request.taps[axis] * map.element / std::max(map.step, map.element);
    const index_t bytes = (request.source_extent.product() + request.extent.product()) * pixel_bytes;
    return percent >= tuning::slab_reread_percent && tuning::slab_sum_cost * sum_bytes <= bytes / 100 * (percent - 100);
}

/// `resize_by_tables` in two passes. Returns false if one is better or the slices are too large, and also if the
/// kernels refuse a slab, whatever they have written by then.
NDSAFE_DETAIL_ENTRY bool resize_by_slabs(const queue& q, const operand& source, const operand& destination,
                                         const resize_request& request) {
    const triple &from = request.source_extent, &to = request.extent;
    const type* const lane = uniform_lane(*source.of);
    if (lane == nullptr || !suits_tables(request)) return false;

    // The pass across slices goes along whichever of y and z leaves fewer sums.
    const bool is_last = to.product() < from.product();
    const triple &small = is_last ? to : from, &large = is_last ? from : to;
    const int axis = large[1] * small[2] < large[2] * small[1] ? 1 : 2;

    const type& real = real_for(*lane);
    const int lanes = static_cast<int>(source.of->size / lane->size);
    const type sums{type_kind::array, lanes * real.size, real.alignment, &real, lanes};
    const index_t slice_bytes = small[0] * small[3 - axis] * sums.size, taps = request.maps[axis].taps;
    if (large.product() < q.limits().compute_units * tuning::slab_least_pixels) return false;
    if (!repays_second_pass(request, axis, slice_bytes * large[axis], source.of->size)) return false;

    const index_t most_bytes = std::min(tuning::slab_most_bytes, q.limits().max_allocation);
    const index_t wanted = std::max(std::min(tuning::slab_bytes, most_bytes) / slice_bytes, is_last ? 3 * taps : 1);
    const index_t slices = std::min(wanted, large[axis]);
    if (slices * slice_bytes > most_bytes) return false;
    const axis_map& map = request.maps[axis];
    const index_t outputs = !is_last ? slices : slices == large[axis] ? to[axis] : (slices - taps) * map.element / std::max<index_t>(map.step, 1) + 1;

    triple extent = small;
    extent[axis] = slices;
    const operand scratch = temporary_like(q, {.of = &sums, .rank = 3, .shape = layout::dense(extent)});
    const index_t height = even_tile(to[axis], outputs);
    for (index_t begin = 0; begin < to[axis]; begin += height) {
        const index_t end = std::min(begin + height, to[axis]);
        resize_request slab = request;
        const index_t first = slab.narrow_to(axis, begin, end);
        const operand in = slab_of(source, axis, first, first + slab.source_extent[axis]);
        const operand between = slab_of(scratch, axis, 0, is_last ? slab.source_extent[axis] : end - begin);
        resize_request early = slab, late = slab;
        for (int k = 0; k < 3; ++k)
            ((k == axis) == is_last ? early : late).keep(k, between.shape.extent[k]);
        if (!resize_by_tables(q, in, between, early)) return false;
        if (!resize_by_tables(q, between, slab_of(destination, axis, begin, end), late)) return false;
    }
    return true;
}

} // namespace ndsafe::detail
