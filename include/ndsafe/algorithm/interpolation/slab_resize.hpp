#pragma once

#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/tabled_resize.hpp>
#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <optional>

// A CPU's kernels reuse their sums along two axes only, and a GPU's along three only while the taps are few. Otherwise
// each slice is filtered anew for each output slice that it is a tap of. So a volume that shrinks by a wide filter
// takes two passes: one within its slices, and one across them. The sums between the two are kept for a slab of slices
// at a time.

namespace ndsafe::detail {

/// Whether one pass would read the source so often that a second, through `sum_bytes` of sums, costs less.
inline bool repays_second_pass(const resize_request& request, index_t pixel_bytes, index_t sum_bytes) {
    const auto percent_read = [&](int axis) {
        return 100 * request.taps[axis] * request.extent[axis] / request.source_extent[axis];
    };
    const index_t percent = std::min(percent_read(1), percent_read(2)); // one pass walks along the other
    const index_t source_bytes = request.source_extent.product() * pixel_bytes;
    return std::min(request.taps[1], request.taps[2]) > 1 && percent >= tuning::slab_reread_percent &&
           tuning::slab_sum_cost * sum_bytes / (percent - 100) <= source_bytes / 100;
}

/// How a volume is cut.
struct slab_plan {
    int axis;        // across the slices
    triple sums;     // their extent for one slab
    index_t outputs; // slices of one slab
};

/// Returns nothing if one pass is better, or the slices are too large.
inline std::optional<slab_plan> plan_slabs(const resize_request& request, index_t pixel_bytes, index_t sum_bytes,
                                           const device_limits& limits) {
    const triple &from = request.source_extent, &to = request.extent;
    if (from.product() < limits.compute_units * tuning::slab_least_pixels) return std::nullopt;
    const int axis = from[1] * to[2] < from[2] * to[1] ? 1 : 2; // whichever leaves fewer sums
    const index_t slice_bytes = to[0] * to[3 - axis] * sum_bytes;
    const index_t most_bytes = std::min(tuning::slab_most_bytes, limits.max_allocation);

    // Slabs overlap by a filter's width, which should be at most a third of one.
    const axis_map& map = request.maps[axis];
    const index_t wanted = std::max(slab_room(limits) / slice_bytes, 3 * map.taps);
    const index_t slices = std::min(wanted, from[axis]);
    if (slices > most_bytes / slice_bytes || !repays_second_pass(request, pixel_bytes, slice_bytes * from[axis]))
        return std::nullopt;
    const index_t outputs =
        slices == from[axis] ? to[axis] : resize_step{map.step, map.element}.outputs_within(slices - map.taps);
    slab_plan plan{axis, to, even_tile(to[axis], outputs)};
    plan.sums[axis] = slices;
    return plan;
}

/// `resize_by_tables` in two passes. Returns false if it does not suit, which may be after writing some slabs.
inline bool resize_by_slabs(const queue& q, const operand& source, const operand& destination,
                            const resize_request& request) {
    const type* const lane = uniform_lane(*source.of);
    if (lane == nullptr || !suits_tables(request)) return false;
    const type& real = real_for(*lane);
    const int lanes = static_cast<int>(source.of->size / lane->size);
    if (!q.limits().is_cpu && has_room_in_plane(request.taps, lanes, request.method.weight.radius)) return false;
    const type sums{type_kind::array, lanes * real.size, real.alignment, &real, lanes};
    const std::optional<slab_plan> plan = plan_slabs(request, source.of->size, sums.size, q.limits());
    if (!plan) return false;

    const int axis = plan->axis;
    const operand scratch = temporary_like(q, {.of = &sums, .rank = 3, .shape = layout::dense(plan->sums)});
    for (index_t begin = 0; begin < request.extent[axis]; begin += plan->outputs) {
        const index_t end = std::min(begin + plan->outputs, request.extent[axis]);
        resize_request within = request;
        const index_t first = within.narrow_to(axis, begin, end), slices = within.source_extent[axis];
        resize_request across = within;
        within.alpha.divides = across.alpha.multiplies = false;
        const operand between = slab_of(scratch, axis, 0, slices);
        for (int k = 0; k < 3; ++k)
            (k == axis ? within : across).keep(k, between.shape.extent[k]);
        if (!resize_by_tables(q, slab_of(source, axis, first, first + slices), between, within)) return false;
        if (!resize_by_tables(q, between, slab_of(destination, axis, begin, end), across)) return false;
    }
    return true;
}

} // namespace ndsafe::detail
