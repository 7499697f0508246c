#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

namespace ndsafe::detail {

inline bool is_host_view(const operand& part) {
    return part.kind == operand_kind::view && part.memory->is_on_host();
}

/// A dense copy of a host view.
inline operand uploaded(const queue& q, const operand& host) {
    operand copy = temporary_like(q, host);
    copy_to_device(q, host, copy);
    return copy;
}

/// The same tree with each host view replaced by a copy on the device, so that `dispatch` can take it.
NDSAFE_DETAIL_ENTRY operands on_device(const queue& q, operands parts) {
    for (operand& part : parts)
        if (is_host_view(part)) part = uploaded(q, part);
    return parts;
}

} // namespace ndsafe::detail
