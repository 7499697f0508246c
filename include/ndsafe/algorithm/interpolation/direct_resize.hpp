#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/interpolation/batch.hpp>
#include <ndsafe/algorithm/interpolation/fused_resize.hpp>
#include <ndsafe/algorithm/interpolation/slab_resize.hpp>
#include <ndsafe/algorithm/interpolation/tabled_resize.hpp>
#include <ndsafe/algorithm/lane_view.hpp>
#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>
#include <ndsafe/runtime/transfer/copy_layout.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <optional>
#include <utility>

// The ways to write a resize straight to a destination that are faster than its fused form.

namespace ndsafe::detail {

inline operands rounded_to(const type& lane, const operands& source) {
    if (!lane.is_integer()) return converted(lane, source);
    return computed_view(
        {"nd::interpolate", "[](nd::index<Rank> i) { return nd::saturate_cast<T>(std::rint(source[i])); }"}, lane,
        domain_of(source), {{"source", source}});
}

/// Resizes each lane along one axis at a time, most taps first. A few outputs of very many taps would leave a device
/// idle, whereas the first pass has a whole plane of them. A pass that leaves too many sums to keep is fused with
/// the next, which then has outputs enough.
NDSAFE_DETAIL_COLD inline void resize_axis_by_axis(const queue& q, const operand& source, const operand& destination,
                                                   const resize_request& request) {
    const type& lane = *uniform_lane(*source.of);
    const index_t room = slab_room(q.limits()) / real_for(lane).size;
    for (index_t which = 0; which < source.of->size / lane.size; ++which) {
        operands current = converted(real_for(lane), {lane_view(source, lane, which)});
        for (shape_t done = request.source_extent; done != request.extent;) {
            const auto urgency = [&](int axis) { return done[axis] == request.extent[axis] ? 0 : request.taps[axis]; };
            const int next = std::max({5, 4, 3, 2, 1, 0}, [&](int a, int b) { return urgency(a) < urgency(b); });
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
        bool is_aligned = shape.offset % channels == 0;
        for (int axis = 1; axis < views.to.rank; ++axis)
            is_aligned &= shape.stride[axis] % channels == 0;
        return shape.extent[0] == channels && (shape.stride[0] == 1 || channels == 1) && is_aligned;
    };
    return views.to.rank >= 3 && channels <= 4 && is_interleaved(views.from.shape) && is_interleaved(views.to.shape);
}

/// The view of whole pixels, of type `pixel`, whose channels are along x of `view`.
inline operand pixel_view(operand view, const type& pixel) {
    view.shape = layer_of(view.shape, view.rank, 0, 0);
    view.shape.offset /= pixel.count;
    for (index_t& stride : view.shape.stride.values)
        stride /= pixel.count;
    view.of = &pixel;
    --view.rank;
    return view;
}

/// Plans a resize of a view by the kernels with tables, if they suit it and the device. It enqueues nothing.
inline bool plan_with_tables(const queue& q, view_pair views, resize_request request, tabled_resize& passes) {
    // A slab is written as it lies, by one kernel. Only a whole view may be turned, or take several passes.
    const bool is_whole = !views.to.is_slab;
    if (!is_whole && views.to.rank > grid_rank) return false;

    // These kernels are fast along x, so that is to be long, and close in memory.
    const int fastest = views.to.shape.order()[0];
    if (is_whole && (request.most_taps() <= tuning::resize_few_taps || views.from.shape.stride[fastest] == 1))
        views.axes().swap(0, fastest);
    const type& channel = *views.to.of;
    type pixel{};
    if (!request.alpha.any() && has_channels_along_x(views)) {
        const int count = static_cast<int>(views.to.shape.extent[0]);
        pixel = {type_kind::array, channel.size * count, channel.alignment, &channel, count};
        views = {pixel_view(views.from, pixel), pixel_view(views.to, pixel)};
    }
    if (views.to.rank > grid_rank) return false;
    const shape_t &from = views.from.shape.extent, &to = views.to.shape.extent;
    if (from != request.source_extent || to != request.extent) request = request.between(from, to);
    if (!suits_tables(request)) return false;

    const std::optional<slab_plan> slabs = is_whole ? plan_slabs(request, *views.from.of, q.limits()) : std::nullopt;
    return (slabs && add_slab_passes(q, views, request, *slabs, passes)) ||
           passes.add_pass(views.from, views.to, request);
}

/// Going axis by axis takes each lane by itself, so it cannot weight one by another.
inline bool should_go_axis_by_axis(const operand& source, const resize_request& request) {
    const bool has_long_sums = source.rank > 1 && request.taps.product() > tuning::resize_taps_per_item;
    return source.kind == operand_kind::view && has_long_sums && !request.alpha.any() &&
           uniform_lane(*source.of) != nullptr;
}

/// Whether to resize a dense copy of the input, and not the input itself.
inline bool should_evaluate(const operands& input, const operand& destination, const resize_request& request,
                            const device_limits& limits) {
    const operand& root = input[0];
    if (is_host_view(root) || views_overlap(root, destination)) return true;
    const bool lacks_dense_rows = request.most_taps() > tuning::resize_few_taps && root.shape.stride[0] != 1;
    return (root.kind != operand_kind::view || lacks_dense_rows) &&
           repays_evaluating(input, fused_taps(request, root.rank), request.extent.product(), limits);
}

/// The library's general kernels take any element on any device.
inline void resize_generally(const queue& q, const operands& input, const operand& destination,
                             const resize_request& request) {
    if (destination.is_slab)
        dispatch(q, items_of(destination, destination.held_first, destination.held_end),
                 copy_kernel(fused_resize(input, request), destination));
    else if (should_go_axis_by_axis(input[0], request))
        resize_axis_by_axis(q, input[0], destination, request);
    else
        compute_into(q, fused_resize(input, request), destination);
}

/// Resizes a view that the destination does not overlap. A batch that is left with more axes than the kernels with
/// tables have is taken a layer at a time.
// NOLINTNEXTLINE(misc-no-recursion): each level has an axis fewer
inline void resize_view(const queue& q, view_pair views, resize_request request) {
    if (views.to.rank > grid_rank) {
        views = with_batch_joined(std::move(views));
        request = request.between(views.from.shape.extent, views.to.shape.extent);
    }
    if (tabled_resize passes{q}; plan_with_tables(q, views, request, passes)) return passes.enqueue();
    const int axis = axis_of_layers(views);
    if (axis == no_axis) return resize_generally(q, {views.from}, views.to, request);
    for (index_t k = 0; k < views.to.shape.extent[axis]; ++k) {
        const view_pair layer = layers_at(views, axis, k);
        resize_view(q, layer, request.between(layer.from.shape.extent, layer.to.shape.extent));
    }
}

/// Resizes `input` to a device view, or to a slab of one. The input may be replaced by an evaluated copy.
NDSAFE_DETAIL_ENTRY void resize_directly(const queue& q, operands& input, const operand& destination,
                                         const resize_request& request) {
    if (destination.shape.size() == 0) return;
    if (first_deferred(input) != nullptr) input = resolved(q, std::move(input));
    if (should_evaluate(input, destination, request, q.limits())) input = {evaluated(q, input)};
    if (has_nested_filters(input)) input = unnested(q, input, request.extent.product());

    if (input[0].kind == operand_kind::view) return resize_view(q, {input[0], destination}, request);
    resize_generally(q, input, destination, request);
}

} // namespace ndsafe::detail
