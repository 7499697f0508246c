#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/runtime/memory/layout_operations.hpp>
#include <ndsafe/runtime/transfer/copy_layout.hpp>

#include <algorithm>

// The axes that a resize leaves as they are make a *batch*. The fastest kernels have three axes, so a resize of a
// higher rank is brought down to that by joining those of its batch, or by taking its layers one by one.

namespace ndsafe::detail {

inline bool is_of_batch(const view_pair& views, int axis) {
    return views.from.shape.extent[axis] == views.to.shape.extent[axis];
}

inline view_pair layers_at(view_pair views, int axis, index_t k) {
    for (operand* view : {&views.from, &views.to})
        view->shape = layer_of(view->shape, view->rank--, axis, k);
    return views;
}

/// The same views with fewer axes, down to three. They have elements. Of a slab along the batch, only that part is
/// left.
inline view_pair with_batch_joined(view_pair views) {
    const int last = views.to.rank - 1;
    if (views.to.is_slab && !is_of_batch(views, last)) return views;
    if (views.to.is_slab) {
        const index_t first = views.to.held_first, end = views.to.held_end;
        views = {slab_of(views.from, last, first, end), slab_of(views.to, last, first, end)};
    }
    for (int axis = last; axis >= 0 && views.to.rank > grid_rank; --axis) {
        const index_t size = views.to.shape.extent[axis];
        const auto carries_on = [&](const layout& shape) {
            return shape.stride[axis] == shape.stride[axis - 1] * shape.extent[axis - 1];
        };
        const bool can_join =
            axis > 0 && is_of_batch(views, axis - 1) && carries_on(views.from.shape) && carries_on(views.to.shape);
        if (!is_of_batch(views, axis) || (size > 1 && !can_join)) continue;
        views = layers_at(views, axis, 0);
        if (size > 1) views.from.shape.extent[axis - 1] = views.to.shape.extent[axis - 1] *= size;
    }
    return views;
}

/// The axis of the batch along which to take layers, which is the slowest in the destination, or else `no_axis`.
inline int axis_of_layers(const view_pair& views) {
    if (views.to.rank <= grid_rank || views.to.is_slab) return no_axis;
    const layout& to = views.to.shape;
    int slowest = no_axis;
    for (int axis = 0; axis < views.to.rank; ++axis)
        if (is_of_batch(views, axis) && (slowest == no_axis || to.pitch(axis) > to.pitch(slowest))) slowest = axis;
    const index_t layer = std::max(views.from.shape.size(), to.size()) / to.extent[slowest];
    // Layers that lie among each other in memory would each fetch all of it.
    return layer >= tuning::resize_least_layer && slowest != to.order()[0] ? slowest : no_axis;
}

} // namespace ndsafe::detail
