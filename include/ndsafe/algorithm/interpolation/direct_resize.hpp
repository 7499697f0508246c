#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/interpolation/fused_resize.hpp>
#include <ndsafe/algorithm/interpolation/slab_resize.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>

#include <algorithm>

// The ways to write a resize straight to a destination that are faster than its fused form.

namespace ndsafe::detail {

/// One lane of each of a view's elements.
inline operand lane_view(operand view, const type& lane, index_t which) {
    const index_t lanes = view.of->size / lane.size;
    view.of = &lane;
    view.shape.offset = view.shape.offset * lanes + which;
    for (index_t& stride : view.shape.stride.values)
        stride *= lanes;
    return view;
}

inline operands rounded_to(const type& lane, const operands& source) {
    if (!lane.is_integer()) return converted(lane, source);
    return computed_view(
        {"nd::interpolate", "[](nd::index<Rank> i) { return nd::saturate_cast<T>(std::rint(source[i])); }"}, lane,
        domain_of(source), {{"source", source}});
}

/// Resizes each lane along one axis at a time, most taps first. A few outputs of very many taps would leave a device
/// idle, whereas the first pass has a whole plane of them. A pass that leaves too many sums to keep is fused with
/// the next, which then has outputs enough.
NDSAFE_DETAIL_COLD inline void resize_in_passes(const queue& q, const operand& source, const operand& destination,
                                                const type& lane, const resize_request& request) {
    const index_t room = slab_room(q.limits()) / real_for(lane).size;
    for (index_t which = 0; which < source.of->size / lane.size; ++which) {
        operands current = converted(real_for(lane), {lane_view(source, lane, which)});
        for (triple done = request.source_extent; done != request.extent;) {
            const auto urgency = [&](int axis) { return done[axis] == request.extent[axis] ? 0 : request.taps[axis]; };
            const int next = std::max({2, 1, 0}, [&](int a, int b) { return urgency(a) < urgency(b); });
            done[next] = request.extent[next];
            const resize_request pass{current[0].shape.extent, done, request.method, request.aligns_corners};
            current = fused_resize(current, pass);
            if (done.product() <= room) current = {evaluated(q, current)};
        }
        copy_device(q, rounded_to(lane, current), lane_view(destination, lane, which));
    }
}

/// Whether x merely counts the channels of interleaved pixels, in both views alike.
inline bool has_channels_along_x(const view_pair& views) {
    const index_t channels = views.to.shape.extent[0];
    const auto is_interleaved = [&](const layout& shape) {
        const bool is_aligned =
            shape.offset % channels == 0 && shape.stride[1] % channels == 0 && shape.stride[2] % channels == 0;
        return shape.extent[0] == channels && (shape.stride[0] == 1 || channels == 1) && is_aligned;
    };
    return views.to.rank == 3 && channels <= 4 && is_interleaved(views.from.shape) && is_interleaved(views.to.shape);
}

/// The view of whole pixels, of type `pixel`, whose channels are along x of `view`.
inline operand pixel_view(operand view, const type& pixel) {
    const layout& shape = view.shape;
    view.shape = {shape.offset / pixel.count,
                  {shape.extent[1], shape.extent[2], 1},
                  {shape.stride[1] / pixel.count, shape.stride[2] / pixel.count, 0}};
    view.of = &pixel;
    view.rank = 2;
    return view;
}

/// `resize_by_tables`, whose kernels are fast along x, with the axes arranged so that x is long and close in memory.
inline bool resize_arranged(const queue& q, view_pair views, const resize_request& request) {
    const int fastest = axis_at(views.to.shape.order(), 0);
    if (!views.to.is_slab && (request.most_taps() <= tuning::resize_few_taps || views.from.shape.stride[fastest] == 1))
        views.axes().swap(0, fastest);
    const type& element = *views.to.of;
    type pixel{type_kind::array, 0, element.alignment, &element};
    if (!request.alpha.any() && has_channels_along_x(views)) {
        pixel.count = static_cast<int>(views.to.shape.extent[0]);
        pixel.size = element.size * pixel.count;
        views = {pixel_view(views.from, pixel), pixel_view(views.to, pixel)};
    }

    const triple &from = views.from.shape.extent, &to = views.to.shape.extent;
    const bool is_unchanged = from == request.source_extent && to == request.extent;
    const resize_request arranged =
        is_unchanged ? request : resize_request{from, to, request.method, request.aligns_corners, request.alpha};
    return (!views.to.is_slab && resize_by_slabs(q, views.from, views.to, arranged)) ||
           resize_by_tables(q, views.from, views.to, arranged);
}

inline void resize_fused(const queue& q, const operands& input, const operand& destination,
                         const resize_request& request) {
    if (!destination.is_slab) return compute_into(q, fused_resize(input, request), destination);
    dispatch(q, items_of(destination, destination.held_first, destination.held_end),
             copy_kernel(fused_resize(input, request), destination));
}

/// Resizes `input` to a device view, or to a slab of one. The input may be replaced by an evaluated copy.
NDSAFE_DETAIL_ENTRY void resize_directly(const queue& q, operands& input, const operand& destination,
                                         const resize_request& request) {
    if (destination.shape.size() == 0) return;
    const bool is_view = input[0].kind == operand_kind::view;
    const bool lacks_dense_rows = request.most_taps() > tuning::resize_few_taps && input[0].shape.stride[0] != 1;
    const index_t outputs = request.extent.product();
    const bool should_move = (!is_view || lacks_dense_rows) &&
                             repays_evaluating(input, fused_taps(request, input[0].rank), outputs, q.limits());
    if (!is_view && !should_move) {
        if (has_nested_filters(input)) input = unnested(q, input, outputs);
        return resize_fused(q, input, destination, request);
    }

    if (should_move || is_host_view(input[0]) || views_overlap(input[0], destination)) input = {evaluated(q, input)};
    const operand& source = input[0];
    if (resize_arranged(q, {source, destination}, request)) return;
    const bool has_long_sums = source.rank > 1 && request.taps.product() > tuning::resize_taps_per_item;
    // Passes take each lane by itself, so they cannot weight one by another.
    const bool takes_passes = has_long_sums && !destination.is_slab && !request.alpha.any();
    if (const type* const lane = takes_passes ? uniform_lane(*source.of) : nullptr)
        return resize_in_passes(q, source, destination, *lane, request);
    resize_fused(q, input, destination, request);
}

} // namespace ndsafe::detail
