#pragma once

#include <string_view>

/// Stands between the tests and the real OpenCL driver, to make calls fail and to count handles.
namespace driver {

/// Makes the `nth` call of `function` from now on fail with `status`, counting from 1.
void fail(std::string_view function, int nth, int status);

/// Stops that, and says whether the call was reached.
bool has_failed();

/// Puts these lines before the source of each program that is made from now on.
void prefix_sources(std::string_view lines);

/// References to buffers, programs, kernels, events and queues that have not been released.
int live_handles();

/// Events that commands have been asked for.
int events_made();

} // namespace driver
