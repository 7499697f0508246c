#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/memory/buffer_pool.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>
#include <ndsafe/runtime/queue/backlog.hpp>
#include <ndsafe/runtime/queue/context_state.hpp>
#include <ndsafe/runtime/queue/device.hpp>
#include <ndsafe/runtime/queue/fork.hpp>
#include <ndsafe/runtime/queue/owner_table.hpp>
#include <ndsafe/runtime/queue/report_channel.hpp>

#include <atomic>
#include <cstdio>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace ndsafe::detail {

struct queue_counters {
    std::atomic<index_t> launches = 0;          // enqueues of a kernel
    std::atomic<index_t> builds = 0;            // programs asked for, whether or not the context had them already
    std::atomic<index_t> allocations = 0;       // arrays and temporaries, but not scratch small enough to be kept
    std::atomic<index_t> transferred_bytes = 0; // to and from the host
};

template <class Value>
Value queue_info(const compute::command_queue& commands, cl_command_queue_info name) {
    return query<Value>(clGetCommandQueueInfo, commands.get(), name);
}

/// One OpenCL command queue and what ndsafe keeps beside it. Every `nd::queue` on it shares this.
class command_stream {
public:
    NDSAFE_DETAIL_COLD command_stream(std::shared_ptr<context_state> shared, const compute::command_queue& commands)
        : context{std::move(shared)}, native{commands}, device{queue_info<cl_device_id>(commands, CL_QUEUE_DEVICE)},
          is_profiling{(queue_info<cl_bitfield>(commands, CL_QUEUE_PROPERTIES) & CL_QUEUE_PROFILING_ENABLE) != 0} {}
    command_stream(const command_stream&) = delete;
    command_stream& operator=(const command_stream&) = delete;

    NDSAFE_DETAIL_COLD ~command_stream() {
        for (const std::shared_ptr<report_channel>& each : channels_) {
            try {
                if (each->is_unchecked()) each->collect();
            } catch (const std::exception& fault) {
                static_cast<void>(std::fprintf(stderr, "ndsafe: nobody waited for this fault: %s\n", fault.what()));
            }
        }
        clFinish(native.get());
    }

    const std::shared_ptr<context_state> context;
    const compute::command_queue native;
    compute::command_queue exposed = native; // users get a mutable reference, so they get one of their own
    /// Expires only once the destructor has waited for all work, whereas a weak pointer to the stream expires before.
    const shared_commands pending_work = share_handles(new backlog{native});
    cl_device_id device;
    const std::string name = device_text(device, CL_DEVICE_NAME);
    const std::string quoted_name = text("\"", name, "\"");
    const device_features features = features_of(device);
    const bool is_profiling;
    const bool is_tracing = !environment("NDSAFE_TRACE").empty() && environment("NDSAFE_TRACE") != "0";
    queue_counters counters;
    buffer_pool spare_buffers;
    const index_t most_workspace = device_number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 16;
    buffer_pool spare_workspace{most_workspace, most_workspace, 8}; // see `allocate_workspace`
    owner_table owners;
    stamped_table board; // see `kernels/scan/look_back.hpp`

    std::mutex staging_mutex;
    std::unique_ptr<pinned_memory> staging; // made by the first large transfer

    /// Held from setting a kernel's first argument until it is enqueued. It is recursive so that an algorithm can hold
    /// it over several launches.
    std::recursive_mutex mutex;

    /// The caller holds `mutex`. The result lasts as long as the stream.
    const std::shared_ptr<report_channel>& channel_of_this_thread() {
        for (const std::shared_ptr<report_channel>& each : channels_)
            if (each->belongs_to_this_thread()) return each;
        return new_channel();
    }

    /// Stands in for memory without elements, so that a kernel's guarded load has something to load. The caller holds
    /// `mutex`.
    cl_mem placeholder_buffer() {
        constexpr index_t bytes = index_t{64} * 1024;
        if (placeholder_.get() == nullptr) {
            compute::buffer fresh = create_buffer(context->native.get(), bytes);
            enqueue_zero_fill(native.get(), fresh.get(), bytes);
            placeholder_ = std::move(fresh);
        }
        return placeholder_.get();
    }

    /// A buffer with these contents, for the next launch to read. Unlike an upload, it does not wait for the queue.
    /// It counts towards the backlog at once, so the caller may release it at any time.
    compute::buffer constant_buffer(void* contents, index_t bytes) const {
        pending_work->hold(bytes);
        return create_buffer(context->native.get(), bytes, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, contents);
    }

    /// Throws a fault of this thread, or of one that has ended. Returns whether it had to wait to find out.
    bool raise_faults() {
        const waiter_channels channels = channels_to_answer_for();
        bool has_waited = channels.own != nullptr && channels.own->try_to_collect();
        for (report_channel* const each : channels.abandoned)
            has_waited = each->try_to_collect() || has_waited;
        return has_waited;
    }

    /// Waits for all work, then does the same.
    void wait() {
        if (!raise_faults()) check_wait(drain());
    }

    /// Waits for all work, and gives the driver's verdict on it.
    cl_int drain() const {
        if (features.finish_reports_failure) return clFinish(native.get());
        return run_to_completion(
            [&](cl_event* done) { return clEnqueueMarkerWithWaitList(native.get(), 0, nullptr, done); });
    }

    /// Throws unless `status`, which came from a blocking call, is success.
    void check_wait(cl_int status) {
        if (status == CL_SUCCESS) return;
        if (const report_channel* const own = channels_to_answer_for().own) own->check_wait(status);
        raise_driver_failure(status, "a wait");
    }

private:
    NDSAFE_DETAIL_COLD const std::shared_ptr<report_channel>& new_channel() {
        for (const std::shared_ptr<report_channel>& each : channels_)
            if (each->is_abandoned() && each->try_to_adopt()) return each;
        return channels_.emplace_back(share(new report_channel{context, pending_work, features}));
    }

    struct waiter_channels {
        report_channel* own = nullptr;
        lean_vector<report_channel*> abandoned;
    };

    waiter_channels channels_to_answer_for() {
        check_not_forked();
        const std::lock_guard lock{mutex};
        waiter_channels found;
        for (const std::shared_ptr<report_channel>& each : channels_) {
            if (each->belongs_to_this_thread()) found.own = each.get();
            if (each->is_abandoned() && each->is_unchecked()) found.abandoned.push_back(each.get());
        }
        return found;
    }

    std::list<std::shared_ptr<report_channel>> channels_; // none is ever removed
    compute::buffer placeholder_;
};

/// The streams of a context that are in use, oldest first.
inline lean_vector<std::shared_ptr<command_stream>> live_streams(context_state& context) {
    lean_vector<std::shared_ptr<command_stream>> live;
    const std::lock_guard lock{context.mutex};
    for (const std::weak_ptr<command_stream>& candidate : context.streams)
        if (auto stream = candidate.lock()) live.push_back(std::move(stream));
    return live;
}

/// The one stream of a command queue, however often it is adopted.
NDSAFE_DETAIL_COLD inline std::shared_ptr<command_stream> stream_of(const compute::command_queue& commands) {
    check_not_forked();
    if (commands.get() == nullptr) throw argument_error{"the command queue is null; construct it with a device"};
    if ((queue_info<cl_bitfield>(commands, CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
        throw argument_error{"the command queue is out-of-order, but ndsafe relies on commands running in order; "
                             "make it without enable_out_of_order_execution"};
    const auto context = context_registry::instance().state_of(queue_info<cl_context>(commands, CL_QUEUE_CONTEXT));

    static std::mutex adoption; // or two threads could each make a stream
    const std::lock_guard adopting{adoption};
    for (std::shared_ptr<command_stream>& stream : live_streams(*context))
        if (stream->native.get() == commands.get()) return std::move(stream);
    auto stream = share_handles(new command_stream{context, commands});
    const std::lock_guard lock{context->mutex};
    context->streams.erase_if([](const std::weak_ptr<command_stream>& old) { return old.expired(); });
    context->streams.push_back(stream);
    return stream;
}

} // namespace ndsafe::detail
