#pragma once

#include <ndsafe/language/device_function.hpp>
#include <ndsafe/range/nd_range.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/launch/kernel_operands.hpp>
#include <ndsafe/runtime/queue/event.hpp>
#include <ndsafe/runtime/queue/queue.hpp>
#include <ndsafe/runtime/races/guarded_dispatch.hpp>

#include <string>

namespace ndsafe {

/// Runs a kernel once for each item, or each group, of `range`, without waiting.
/// An `nd::in` parameter also takes a lazy expression over device memory, which is computed where it is read.
template <launch_range Range, device_function Kernel, class... Arguments>
event launch(const queue& q, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value)
        return detail::guarded_dispatch(q, {range.shape()}, detail::kernel_operands(kernel, arguments...));
    else
        return {};
}

/// The OpenCL C that `launch` would run. It makes the same checks of the arguments, and builds nothing.
template <launch_range Range, device_function Kernel, class... Arguments>
std::string source(const queue& q, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value)
        return detail::guarded_source(q, {range.shape()}, detail::kernel_operands(kernel, arguments...));
    else
        return {};
}

} // namespace ndsafe
