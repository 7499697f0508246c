#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/queue/command_stream.hpp>
#include <ndsafe/runtime/queue/fork.hpp>
#include <ndsafe/runtime/queue/report_channel.hpp>

#include <chrono>
#include <exception>
#include <memory>
#include <utility>

namespace ndsafe {

namespace detail {

/// The first and the last command of some work on a profiling queue.
struct profiled_commands {
    compute::event first, last;
};

/// What an event stands for.
struct submitted_work {
    std::shared_ptr<command_stream> stream{};
    report_channel* author = nullptr;                    // which the stream owns
    index_t launch = 0;                                  // the last, as its channel numbers them
    std::shared_ptr<const profiled_commands> profiled{}; // null if there are none
};

inline cl_ulong profiled_time(const compute::event& command, cl_profiling_info moment) {
    return query<cl_ulong>(clGetEventProfilingInfo, command.get(), moment);
}

NDSAFE_DETAIL_ENTRY void wait_for(const submitted_work& work) {
    work.stream->wait();
    if (const std::exception_ptr fault = work.author->fault_of(work.launch)) std::rethrow_exception(fault);
    if (!work.profiled) return;
    const auto status =
        query<cl_int>(clGetEventInfo, work.profiled->last.get(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
    if (status < 0) work.author->check_wait(status);
}

} // namespace detail

/// Work that has been submitted. Making one costs nothing, so ignoring it does not either.
class event {
public:
    /// Stands for no work.
    event() = default;
    explicit event(detail::submitted_work work) : work_{std::move(work)} {}

    /// Waits for the work, and throws its fault or that of any earlier kernel that this thread launched on the queue.
    void wait() const {
        if (work_.stream) detail::wait_for(work_);
    }

    /// Waits, then gives the time that the work took on the device. It needs a queue made with `nd::profiling`.
    std::chrono::nanoseconds duration() const {
        if (work_.stream && !work_.stream->is_profiling)
            throw argument_error{"an event has a duration only on a profiling queue; use nd::queue{nd::profiling}"};
        wait();
        if (!work_.profiled) return {};
        const cl_ulong start = detail::profiled_time(work_.profiled->first, CL_PROFILING_COMMAND_START);
        const cl_ulong end = detail::profiled_time(work_.profiled->last, CL_PROFILING_COMMAND_END);
        return std::chrono::nanoseconds{static_cast<std::chrono::nanoseconds::rep>(end - start)};
    }

    /// A Boost.Compute event that completes no sooner than the work, for a wait list. Waiting on it raises no fault.
    boost::compute::event native() const {
        if (!work_.stream) return {};
        detail::check_not_forked();
        return work_.profiled ? work_.profiled->last : work_.stream->pending_work->enqueue_marker();
    }

private:
    detail::submitted_work work_;
};

} // namespace ndsafe
