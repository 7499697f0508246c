#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/range/device_limits.hpp>
#include <ndsafe/runtime/queue/command_stream.hpp>
#include <ndsafe/runtime/queue/device_choice.hpp>
#include <ndsafe/runtime/queue/fork.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

namespace ndsafe {

struct profiling_t {
    explicit profiling_t() = default;
};

/// Asks for a queue whose events have a `duration()`.
inline constexpr profiling_t profiling{};

namespace detail {

/// What the copies of one `nd::queue` share. A restricted queue has its own, on the same stream.
struct queue_state {
    std::shared_ptr<command_stream> stream;
    device_limits limits;
    // The stream's mutex guards these. Their types belong to the code that launches each kind of kernel. They
    // must not own storage, which owns the queue.
    std::shared_ptr<void> kernel_cache{};
    std::shared_ptr<void> raw_kernels{};
    std::shared_ptr<void> resize_cache{};
    std::shared_ptr<void> histogram_tables{};
};

NDSAFE_DETAIL_COLD inline compute::command_queue create_command_queue(cl_context context, cl_device_id device,
                                                                      cl_bitfield properties) {
    cl_int status = CL_SUCCESS;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // its successor does not exist in OpenCL 1.2
    compute::command_queue commands{clCreateCommandQueue(context, device, properties, &status), false};
#pragma GCC diagnostic pop
    check_status(status, "clCreateCommandQueue");
    return commands;
}

NDSAFE_DETAIL_ENTRY compute::command_queue create_command_queue(cl_device_id device, cl_bitfield properties) {
    if (device == nullptr) throw argument_error{"the device is null; take one from nd::devices()"};
    return create_command_queue(context_registry::instance().default_for(device)->native.get(), device, properties);
}

NDSAFE_DETAIL_COLD inline device_limits with_forced_schedule(device_limits limits) {
    const std::string_view schedule = environment("NDSAFE_SCHEDULE");
    if (schedule.empty()) return limits;
    if (schedule != "gpu" && schedule != "cpu")
        throw argument_error{text("NDSAFE_SCHEDULE=", schedule, " is not a schedule; use gpu or cpu, or unset it")};
    limits.is_cpu = schedule == "cpu";
    return limits;
}

/// The stricter of each pair of limits; the kind of device and its compute units are as `wanted` says.
inline device_limits restrict_limits(const device_limits& actual, device_limits wanted) {
    check_limits(wanted);
    const auto lower = [](auto& value, auto most) { value = std::min(value, most); };
    lower(wanted.max_group_size, actual.max_group_size);
    for (int axis = 0; axis < 3; ++axis) {
        lower(wanted.max_local_size[axis], actual.max_local_size[axis]);
        lower(wanted.max_groups[axis], actual.max_groups[axis]);
    }
    lower(wanted.local_memory, actual.local_memory);
    lower(wanted.max_allocation, actual.max_allocation);
    lower(wanted.global_memory, actual.global_memory);
    lower(wanted.address_bits, actual.address_bits);
    wanted.fp64 = wanted.fp64 && actual.fp64;
    return wanted;
}

NDSAFE_DETAIL_ENTRY std::shared_ptr<queue_state> adopt_queue(const compute::command_queue& commands) {
    const auto stream = stream_of(commands);
    return share_handles(new queue_state{stream, with_forced_schedule(limits_of(stream->device, stream->features))});
}

NDSAFE_DETAIL_ENTRY void wait_for(command_stream& stream) {
    stream.wait();
}

} // namespace detail

/// Where work runs: an in-order queue on one device. Copies are cheap and are the same queue. Threads may share one.
class queue {
public:
    /// On the best device. NDSAFE_DEVICE=gpu, cpu or part of a name narrows the choice.
    queue() : queue{detail::create_command_queue(detail::preferred_devices().front(), 0)} {}
    explicit queue(profiling_t)
        : queue{detail::create_command_queue(detail::preferred_devices().front(), CL_QUEUE_PROFILING_ENABLE)} {}

    /// On this device. The queues that ndsafe makes for one device share a context.
    explicit queue(const boost::compute::device& device) : queue{detail::create_command_queue(device.id(), 0)} {}
    queue(const boost::compute::device& device, profiling_t)
        : queue{detail::create_command_queue(device.id(), CL_QUEUE_PROFILING_ENABLE)} {}

    /// Adopts an in-order Boost.Compute queue, so that work from both libraries runs in order.
    explicit queue(const boost::compute::command_queue& commands) : state_{detail::adopt_queue(commands)} {}

    // Moving copies, so that no queue is ever empty.
    queue(const queue&) = default;
    queue& operator=(const queue&) = default;
    ~queue() = default;

    /// The name of the device.
    const std::string& name() const { return stream().name; }

    /// What launches, algorithms and allocations on this queue obey.
    const device_limits& limits() const { return state_->limits; }

    /// Whether kernels can take views of shared virtual memory.
    bool has_svm() const { return stream().features.svm; }

    /// The same queue, behaving like a smaller device. A limit above this queue's own stays at this queue's.
    [[nodiscard]] queue restricted_to(const device_limits& smaller) const {
        queue restricted = *this;
        restricted.state_ =
            detail::share_handles(new detail::queue_state{state_->stream, detail::restrict_limits(limits(), smaller)});
        return restricted;
    }

    /// The queue to give to Boost.Compute's algorithms, which take it by mutable reference.
    boost::compute::command_queue& native() const { return stream().exposed; }

    /// Waits for all work, and throws the fault of any kernel that this thread launched.
    void finish() const { detail::wait_for(stream()); }

    // For the library's own use.
    detail::queue_state& state() const { return *state_; }
    detail::command_stream& stream() const { return *state_->stream; }

private:
    std::shared_ptr<detail::queue_state> state_;
};

} // namespace ndsafe
