#pragma once

#include <ndsafe.hpp>

namespace group_tests {

/// A new group with equal weights, each of whose queues has been through `change`. Each test program defines it.
ndsafe::device_group make_group(void (*change)(ndsafe::device_limits&) = nullptr);

inline ndsafe::queue restricted(const ndsafe::queue& q, void (*change)(ndsafe::device_limits&)) {
    if (change == nullptr) return q;
    ndsafe::device_limits limits = q.limits();
    change(limits);
    return q.restricted_to(limits);
}

} // namespace group_tests
