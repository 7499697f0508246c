#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/transfer/transfer.hpp>

namespace ndsafe::detail {

inline bool is_host_view(const operand& part) {
    return part.kind == operand_kind::view && part.memory->is_on_host();
}

/// A dense copy of a host view.
inline operand uploaded(const queue& q, const operand& host) {
    operand copy = host;
    copy.shape = layout::dense(host.shape.extent);
    copy.memory = allocate(q, bytes_of(host.shape.size(), host.of->size));
    upload(q, *host.memory, host.shape, *copy.memory, copy.shape, host.of->size);
    return copy;
}

/// The same tree with each host view replaced by a copy on the device, so that `dispatch` can take it.
NDSAFE_DETAIL_ENTRY operands on_device(const queue& q, operands parts) {
    for (operand& part : parts)
        if (is_host_view(part)) part = uploaded(q, part);
    return parts;
}

} // namespace ndsafe::detail
