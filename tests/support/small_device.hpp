#pragma once

#include "device.hpp"

namespace support {

/// The shared queue as a device with one compute unit, so that small ranges already get the kernels made for large
/// ones. It has the schedule that NDSAFE_SCHEDULE or the device gives it.
inline const ndsafe::queue& small_device() {
    static const auto* const small = for_good([] {
        ndsafe::device_limits limits = queue().limits();
        limits.compute_units = 1;
        return queue().restricted_to(limits);
    }());
    return *small;
}

/// `small_device()` with some limits changed.
template <class Change>
ndsafe::queue device_with(Change change) {
    ndsafe::device_limits limits = small_device().limits();
    change(limits);
    return queue().restricted_to(limits);
}

} // namespace support
