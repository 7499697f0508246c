#pragma once

#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/dispatch.hpp>
#include <ndsafe/range/nd_range.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/launch/kernel_operands.hpp>

namespace ndsafe {

/// Runs an item kernel on every device of a group at once, each over its own layers and with its own plan. Items have
/// their indices in the whole range. It waits only to exchange the stale halos of arrays that the kernel reads around.
template <launch_range Range, device_function Kernel, class... Arguments>
void launch(const device_group& devices, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value) {
        static_assert(detail::type_of<Kernel>.fields[0].of->kind == detail::type_kind::item,
                      "a device group runs only item kernels, since a group could straddle two devices");
        detail::dispatch(*devices.state(), range.shape(), detail::kernel_operands(kernel, arguments...));
    }
}

} // namespace ndsafe
