#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/memory/overlap.hpp>
#include <ndsafe/runtime/transfer/copy_layout.hpp>
#include <ndsafe/runtime/transfer/transfer.hpp>
#include <ndsafe/runtime/transfer/tuning.hpp>

#include <algorithm>
#include <memory>
#include <utility>

// Copies with any strides, within a device and to and from the host. Both sides have one extent and element type.

namespace ndsafe::detail {

NDSAFE_DETAIL_ENTRY bool views_overlap(const operand& a, const operand& b) {
    return a.memory && b.memory && overlaps(*a.memory, a.shape, a.of->size, *b.memory, b.shape, b.of->size);
}

/// Whether writing `destination` would change any view in `source`.
inline bool is_overwritten_by(const operands& source, const operand& destination) {
    return std::any_of(source.begin(), source.end(),
                       [&](const operand& part) { return views_overlap(part, destination); });
}

/// A view whose elements are adjacent, from the start of its memory. That may be left for later.
inline operand dense_view(const type& of, int rank, const shape_t& extent, std::shared_ptr<storage> memory = {}) {
    return {.kind = operand_kind::view,
            .of = &of,
            .rank = rank,
            .shape = layout::dense(extent),
            .memory = std::move(memory)};
}

/// The same of elements on the host.
inline operand host_operand(const type& of, int rank, const shape_t& extent, const void* elements) {
    return dense_view(of, rank, extent, wrap_host(elements, extent.product() * of.size));
}

/// The same in scratch memory, with unspecified contents.
inline operand scratch_view(const queue& q, const type& of, int rank, const shape_t& extent) {
    return dense_view(of, rank, extent, allocate_scratch(q, bytes_of(extent.product(), of.size)));
}

/// A dense device view with the type and extent of `model`, and unspecified contents.
NDSAFE_DETAIL_ENTRY operand temporary_like(const queue& q, const operand& model) {
    const index_t bytes = bytes_of(model.shape.size(), model.of->size);
    if (q.stream().is_tracing) trace_scratch(bytes);
    return dense_view(*model.of, model.rank, model.shape.extent, allocate(q, bytes));
}

inline launch_shape items_of(const operand& view) {
    return {{view.rank, view.shape.extent}};
}

/// Those from the layer `first` up to `end`.
inline launch_shape items_of(const operand& view, index_t first, index_t end) {
    launch_shape shape{.range = {view.rank, view.shape.extent}, .whole = view.shape.extent};
    shape.first[view.rank - 1] = first;
    shape.range.extent[view.rank - 1] = end - first;
    return shape;
}

inline operands copy_kernel(operand_span source, const operand& destination) {
    return bind_kernel(
        {"nd::copy", "[](nd::item<Rank> i, nd::out<T, Rank> to, nd::in<T, Rank> from) { to[i] = from[i]; }"},
        position_type(type_kind::item, destination.rank), {{type_kind::out, destination}, {type_kind::in, source}});
}

/// The views must not overlap.
NDSAFE_DETAIL_ENTRY void copy_view(const queue& q, const operand& source, const operand& destination) {
    const view_pair views = simplified({source, destination});
    dispatch(q, items_of(views.to), copy_kernel(views.from, views.to));
}

/// Writes a device view or a computed view to a device view, as if it were read first. It does not wait.
NDSAFE_DETAIL_ENTRY void copy_device(const queue& q, const operands& source, const operand& destination) {
    if (destination.shape.size() == 0) return;
    const bool has_overlap = is_overwritten_by(source, destination);
    if (source[0].kind == operand_kind::view && !has_overlap) return copy_view(q, source[0], destination);

    const operands kernel = copy_kernel(source, destination);
    if (has_overlap && overlaps_hazardously(q, items_of(destination), kernel)) {
        const operand temporary = temporary_like(q, destination);
        copy_device(q, source, temporary);
        return copy_view(q, temporary, destination);
    }
    dispatch(q, items_of(destination), kernel);
}

/// Moves a device view that has gaps box by box, through dense device memory.
inline void transfer_in_boxes(const queue& q, transfer_way way, const operand& device, const operand& host) {
    const shape_t& extent = device.shape.extent;
    const index_t size = device.of->size;
    const index_t most = std::max<index_t>(std::min(tuning::copy_staging_bytes, q.limits().max_allocation) / size, 1);
    shape_t box = shape_t::all(1);
    for (int axis = 0; axis < max_rank; ++axis)
        box[axis] = std::min(extent[axis], most / box.product());

    operand piece = device, staged = scratch_view(q, *device.of, device.rank, box);
    for_each_position(count_groups(extent, box), [&](const shape_t& number) {
        const shape_t first = codegen::times(number, box);
        shape_t sizes;
        for (int axis = 0; axis < max_rank; ++axis)
            sizes[axis] = std::min(box[axis], extent[axis] - first[axis]);
        piece.shape = {device.shape.offset_of(first), sizes, device.shape.stride};
        staged.shape = layout::dense(sizes);
        const layout host_piece{host.shape.offset_of(first), sizes, host.shape.stride};
        if (way == transfer_way::to_host) copy_view(q, piece, staged);
        transfer_elements(q, way, {*host.memory, host_piece, size}, *staged.memory, staged.shape);
        if (way == transfer_way::to_device) copy_view(q, staged, piece);
    });
}

/// Host memory is free again on return.
inline void copy_to_device(const queue& q, const operand& host, const operand& device) {
    const index_t size = device.of->size;
    if (device.shape.is_dense()) return upload(q, *host.memory, host.shape, *device.memory, device.shape, size);
    transfer_in_boxes(q, transfer_way::to_device, device, host);
}

/// It is a wait, so it throws this thread's fault.
NDSAFE_DETAIL_ENTRY void copy_to_host(const queue& q, const operand& device, const operand& host) {
    const index_t size = device.of->size;
    if (device.shape.is_dense()) return download(q, *device.memory, device.shape, *host.memory, host.shape, size);
    transfer_in_boxes(q, transfer_way::to_host, device, host);
}

} // namespace ndsafe::detail
