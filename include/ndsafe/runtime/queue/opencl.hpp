#pragma once

// Without a target the OpenCL headers print a note in every translation unit.
#if !defined(CL_TARGET_OPENCL_VERSION) && !defined(BOOST_COMPUTE_MAX_CL_VERSION)
#define CL_TARGET_OPENCL_VERSION 300
#endif

// Older Boost derives from std::unary_function unless told not to, and libc++ has removed it.
#include <boost/config.hpp>
#if defined(_LIBCPP_VERSION) && !defined(BOOST_NO_CXX98_FUNCTION_BASE)
#define BOOST_NO_CXX98_FUNCTION_BASE
#endif

// This brings buffers, contexts, devices, events, kernels and programs, and not the SHA-1 header that Boost 1.86 broke.
#include <boost/compute/command_queue.hpp>

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>

// Boost.Compute's objects own every handle, but the calls go to the C API: Boost's wrappers ask for an event with each
// command, which costs half as much again as the command, and throw errors that carry no numbers.
namespace ndsafe::detail {

namespace compute = boost::compute;

NDSAFE_DETAIL_COLD inline std::string status_name(cl_int status) {
    const bool is_of_a_command = status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST; // Boost has no name for it
    return text(is_of_a_command ? "Command Failed" : compute::opencl_error::to_string(status), " (", status, ")");
}

[[noreturn, gnu::cold]] inline void raise_driver_failure(cl_int status, std::string_view call) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        throw limit_error{text("the device is out of memory: ", call, " reports ", status_name(status),
                               "; free some arrays, or work in smaller pieces")};
    throw device_error{text("the OpenCL driver failed: ", call, " reports ", status_name(status))};
}

inline void check_status(cl_int status, std::string_view call) {
    if (status != CL_SUCCESS) raise_driver_failure(status, call);
}

/// Enqueues a command, by calling `enqueue` with the place for its event, and waits for it. Unlike a blocking call or
/// clFinish, which on some drivers succeed regardless, this reports a command that ended with a negative status.
template <class Enqueue>
cl_int run_to_completion(Enqueue enqueue) {
    compute::event command;
    const cl_int status = enqueue(&command.get());
    return status != CL_SUCCESS ? status : clWaitForEvents(1, &command.get());
}

/// Calls one of the clGet...Info functions for a value of fixed size.
template <class Value, class Query, class... Arguments>
Value query(Query get_info, Arguments... arguments) {
    Value value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers, and are what is asked for
    check_status(get_info(arguments..., sizeof(Value), &value, nullptr), "a query");
    return value;
}

/// Calls one of the clGet...Info functions for a string.
template <class Query, class... Arguments>
NDSAFE_DETAIL_COLD std::string query_text(Query get_info, Arguments... arguments) {
    std::size_t size = 0;
    check_status(get_info(arguments..., 0, nullptr, &size), "a query");
    std::string value(size, '\0');
    if (size > 0) check_status(get_info(arguments..., size, value.data(), nullptr), "a query");
    return value.substr(0, value.find('\0'));
}

/// The value of an environment variable; empty if it is not set.
inline std::string_view environment(const char* name) {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): ndsafe never sets one
    return value != nullptr ? value : "";
}

} // namespace ndsafe::detail
