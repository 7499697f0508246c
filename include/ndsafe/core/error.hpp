#pragma once

#include <stdexcept>

namespace ndsafe {

/// The base of every exception that ndsafe throws. A message gives the rule, the numbers and the way out.
struct error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The work does not fit the device: its geometry, its memory, or a feature that the device lacks.
struct limit_error : error {
    using error::error;
};

/// An argument breaks a rule of the call. The call has changed no data.
struct argument_error : error {
    using error::error;
};

/// A kernel indexed outside a view or an array, or divided an integer by zero.
struct bounds_error : error {
    using error::error;
};

/// Two items, or two groups, used the same memory with nothing to order them, and one of them wrote it.
struct race_error : error {
    using error::error;
};

/// Run-time text is not a valid kernel, or the driver could not build a program.
struct source_error : error {
    using error::error;
};

/// There is no device, or the driver failed.
struct device_error : error {
    using error::error;
};

} // namespace ndsafe
