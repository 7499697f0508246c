#pragma once

#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/deferred.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <utility>

namespace ndsafe::detail {

inline bool is_host_view(const operand& part) {
    return part.memory && part.memory->is_on_host();
}

/// A copy of a host view. It is dense, except that what is broadcast crosses only once, and is stretched again.
inline operand uploaded(const queue& q, const operand& host) {
    operand distinct = host;
    for (int axis = 0; axis < max_rank; ++axis)
        if (host.shape.repeats_along(axis) && host.shape.size() > 0) distinct.shape.extent[axis] = 1;
    const operand copy = temporary_like(q, distinct);
    copy_to_device(q, distinct, copy);
    return stretched_view(copy, host.rank, host.shape.extent);
}

/// Whether `dispatch` cannot take this part as it is.
inline bool is_off_device(const operand& part) {
    return is_host_view(part) || deferred_of(part) != nullptr;
}

/// The same tree with its deferred memory computed and each host view replaced by a copy on the device, so that
/// `dispatch` can take it. Equal views share one copy.
NDSAFE_DETAIL_ENTRY operands on_device(const queue& q, operands parts) {
    if (first_deferred(parts) != nullptr) parts = resolved(q, std::move(parts));
    for (const operand& part : parts) {
        if (!is_host_view(part)) continue;
        const operand host = part, copy = uploaded(q, host);
        std::replace_if(
            parts.begin(), parts.end(), [&](const operand& each) { return is_same_operand(each, host); }, copy);
    }
    return parts;
}

} // namespace ndsafe::detail
