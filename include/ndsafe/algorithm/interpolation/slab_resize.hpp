#pragma once

#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/tabled_resize.hpp>
#include <ndsafe/codegen/resize/tuning.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/strided_copy.hpp>

#include <algorithm>
#include <optional>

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

/// How a volume is cut.
struct slab_plan {
    int axis;        // across the slices
    bool is_last;    // the pass across them is, as the volume shrinks
    triple sums;     // their extent for one slab
    index_t outputs; // slices of one slab
};

/// Returns nothing if one pass is better, or the slices are too large.
inline std::optional<slab_plan> plan_slabs(const resize_request& request, index_t pixel_bytes, index_t sum_bytes,
                                           const device_limits& limits) {
    const triple &from = request.source_extent, &to = request.extent;
    const bool is_last = to.product() < from.product();
    const triple &small = is_last ? to : from, &large = is_last ? from : to;
    if (large.product() < limits.compute_units * tuning::slab_least_pixels) return std::nullopt;
    const int axis = large[1] * small[2] < large[2] * small[1] ? 1 : 2; // whichever leaves fewer sums
    const index_t slice_bytes = small[0] * small[3 - axis] * sum_bytes;
    const index_t most_bytes = std::min(tuning::slab_most_bytes, limits.max_allocation);
    if (slice_bytes > most_bytes || !repays_second_pass(request, axis, slice_bytes * large[axis], pixel_bytes))
        return std::nullopt;

    // Slabs of source slices overlap by a filter's width, which should be at most a third of them.
    const axis_map& map = request.maps[axis];
    const index_t wanted = std::max(std::min(tuning::slab_bytes, most_bytes) / slice_bytes, is_last ? 3 * map.taps : 1);
    const index_t slices = std::min(wanted, large[axis]);
    if (slices * slice_bytes > most_bytes) return std::nullopt;
    const index_t outputs = !is_last ? slices
                            : slices == large[axis]
                                ? to[axis]
                                : resize_step{map.step, map.element}.outputs_within(slices - map.taps);
    slab_plan plan{axis, is_last, small, even_tile(to[axis], outputs)};
    plan.sums[axis] = slices;
    return plan;
}

/// `resize_by_tables` in two passes. Returns false if it does not suit, which may be after writing some slabs.
NDSAFE_DETAIL_ENTRY bool resize_by_slabs(const queue& q, const operand& source, const operand& destination,
                                         const resize_request& request) {
    const type* const lane = uniform_lane(*source.of);
    if (lane == nullptr || !suits_tables(request)) return false;
    const type& real = real_for(*lane);
    const int lanes = static_cast<int>(source.of->size / lane->size);
    const type sums{type_kind::array, lanes * real.size, real.alignment, &real, lanes};
    const std::optional<slab_plan> plan = plan_slabs(request, source.of->size, sums.size, q.limits());
    if (!plan) return false;

    const int axis = plan->axis;
    const operand scratch = temporary_like(q, {.of = &sums, .rank = 3, .shape = layout::dense(plan->sums)});
    for (index_t begin = 0; begin < request.extent[axis]; begin += plan->outputs) {
        const index_t end = std::min(begin + plan->outputs, request.extent[axis]);
        resize_request early = request;
        const index_t first = early.narrow_to(axis, begin, end), slices = early.source_extent[axis];
        const operand between = slab_of(scratch, axis, 0, plan->is_last ? slices : end - begin);
        resize_request late = early;
        for (int k = 0; k < 3; ++k)
            ((k == axis) == plan->is_last ? early : late).keep(k, between.shape.extent[k]);
        if (!resize_by_tables(q, slab_of(source, axis, first, first + slices), between, early)) return false;
        if (!resize_by_tables(q, between, slab_of(destination, axis, begin, end), late)) return false;
    }
    return true;
}

} // namespace ndsafe::detail
