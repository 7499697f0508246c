#pragma once

#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/tabled_resize.hpp>
#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/resize/plane_plan.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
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
    shape_t sums;    // their extent for one slab
    index_t outputs; // slices of one slab
    type sum;        // a floating number for each lane of a pixel
};

/// For a request that suits tables. Returns nothing if one pass is better, or the slices are too large.
inline std::optional<slab_plan> plan_slabs(const resize_request& request, const type& pixel,
                                           const device_limits& limits) {
    const shape_t &from = request.source_extent, &to = request.extent;
    const type* const lane = uniform_lane(pixel);
    if (lane == nullptr || from.product() < limits.compute_units * tuning::slab_least_pixels) return std::nullopt;
    const int lanes = static_cast<int>(pixel.size / lane->size);
    if (!limits.is_cpu && has_room_in_plane(request.taps, lanes, request.method.weight.radius)) return std::nullopt;

    const type& real = real_for(*lane);
    const type sum{type_kind::array, lanes * real.size, real.alignment, &real, lanes};
    const int axis = from[1] * to[2] < from[2] * to[1] ? 1 : 2; // whichever leaves fewer sums
    const index_t slice_bytes = to[0] * to[3 - axis] * sum.size;
    const index_t most_bytes = std::min(tuning::slab_most_bytes, limits.max_allocation);

    // Slabs overlap by a filter's width, which should be at most a third of one.
    const axis_map& map = request.maps[axis];
    const index_t wanted = std::max(slab_room(limits) / slice_bytes, 3 * map.taps);
    const index_t slices = std::min(wanted, from[axis]);
    if (slices > most_bytes / slice_bytes || !repays_second_pass(request, pixel.size, slice_bytes * from[axis]))
        return std::nullopt;
    const index_t outputs =
        slices == from[axis] ? to[axis] : resize_step{map.step, map.element}.outputs_within(slices - map.taps);
    slab_plan plan{axis, to, even_tile(to[axis], outputs), sum};
    plan.sums[axis] = slices;
    return plan;
}

/// Adds the two passes of each slab. Returns false, leaving none, if any of them does not suit.
NDSAFE_DETAIL_COLD inline bool add_slab_passes(const queue& q, const view_pair& views, const resize_request& request,
                                               const slab_plan& plan, tabled_resize& passes) {
    const int axis = plan.axis;
    const operand sums = scratch_view(q, plan.sum, 3, plan.sums);
    bool is_accepted = true;
    for_each_slab(request.extent[axis], plan.outputs, [&](index_t first, index_t end) {
        resize_request within = request;
        const index_t start = within.narrow_to(axis, first, end), slices = within.source_extent[axis];
        resize_request across = within;
        within.keep(axis, slices);
        within.alpha.divides = false;
        across.keep(0, request.extent[0]);
        across.keep(3 - axis, request.extent[3 - axis]);
        across.alpha.multiplies = false;
        const operand held = slab_of(sums, axis, 0, slices);
        is_accepted = is_accepted && passes.add_pass(slab_of(views.from, axis, start, start + slices), held, within) &&
                      passes.add_pass(held, slab_of(views.to, axis, first, end), across);
    });
    return is_accepted;
}

} // namespace ndsafe::detail
