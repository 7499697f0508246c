#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/language/fault.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>
#include <ndsafe/runtime/queue/context_state.hpp>
#include <ndsafe/runtime/queue/device.hpp>
#include <ndsafe/runtime/queue/thread_life.hpp>

#include <atomic>
#include <cstring>
#include <exception>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace ndsafe::detail {

/// One thread's share of a queue. Its kernels record their faults in a buffer of its own, which is how a fault finds
/// the thread that launched it.
///
/// Only the owner, or anyone once the owner has ended, collects a fault. Other threads may look at it.
class report_channel {
public:
    /// The report buffer has a `fault_record` at byte 0, and room for small results from `results_offset` on.
    static constexpr index_t results_offset = 256;
    static_assert(sizeof(fault_record) <= results_offset);
    static constexpr index_t results_capacity = index_t{64} * 1024;

    NDSAFE_DETAIL_COLD report_channel(std::shared_ptr<context_state> context, shared_commands commands,
                                      const device_features& features)
        : context_{std::move(context)}, commands_{std::move(commands)}, trusts_finish_{features.finish_reports_failure},
          claim_{create_buffer(context_->native.get(), claim_bytes)},
          report_{features.has_host_buffers && trusts_finish_
                      ? create_host_buffer(commands_->native, context_->native.get(), report_bytes)
                      : compute::buffer{}},
          is_report_on_host_{report_.get() != nullptr},
          mirror_{is_report_on_host_ ? pinned_memory{commands_->native, report_, report_bytes}
                                     : pinned_memory{commands_->native, context_->native.get(), report_bytes}} {
        if (!is_report_on_host_) report_ = create_buffer(context_->native.get(), report_bytes);
        enqueue_zero_fill(commands_->native.get(), claim_.get(), claim_bytes);
        enqueue_zero_fill(commands_->native.get(), report_.get(), report_bytes);
    }

    /// An int in device memory, which the first item to fault swaps from zero to win the right to write the record.
    cl_mem claim_buffer() const { return claim_.get(); }

    cl_mem report_buffer() const { return report_.get(); }

    /// The caller of these two holds the queue's lock.
    bool belongs_to_this_thread() const { return owner_->is_this_thread(); }
    bool is_abandoned() const { return owner_->has_ended; }

    /// Whether a kernel may have recorded a fault that nobody has collected.
    bool is_unchecked() const { return first_unchecked_ != none; }

    /// The number that the owner's next launch will have.
    index_t next_launch() const { return launches_; }

    /// Gives an abandoned channel to this thread, unless it holds a fault, which is the next waiter's to collect.
    NDSAFE_DETAIL_COLD bool try_to_adopt() {
        const std::lock_guard lock{mutex_};
        if (is_unchecked() && read_report(0).site != 0) return false;
        first_unchecked_ = none;
        owner_ = thread_keeper::enlist(commands_);
        return true;
    }

    void note_launch(const std::string& kernel, bool may_fault) {
        if (last_kernel_ != kernel) {
            const std::lock_guard lock{name_mutex_};
            last_kernel_ = kernel;
        }
        if (may_fault && !is_unchecked()) first_unchecked_ = launches_;
        ++launches_;
    }

    /// Throws unless `status`, which came from waiting on the queue, is success.
    void check_wait(cl_int status) const {
        if (status == CL_SUCCESS) return;
        const std::lock_guard lock{name_mutex_};
        if (last_kernel_.empty() || status == CL_MEM_OBJECT_ALLOCATION_FAILURE) raise_driver_failure(status, "a wait");
        throw device_error{text("the device failed in or before ", last_kernel_, ": ", status_name(status),
                                "; the views that it writes hold unspecified values")};
    }

    /// Waits for the queue and throws this channel's fault, if there is one. The results come in the same read.
    void collect(void* results = nullptr, index_t bytes = 0) {
        const std::lock_guard lock{mutex_};
        raise_and_clear(read_report(bytes));
        if (bytes > 0) std::memcpy(results, mirror_.data() + results_offset, to_size(bytes));
    }

    /// The same, if this thread is entitled to and there may be a fault. Returns whether it waited.
    bool try_to_collect() {
        const std::lock_guard lock{mutex_};
        if (!is_unchecked() || !may_collect()) return false;
        raise_and_clear(read_report(0));
        return true;
    }

    /// The fault that could have spoiled a launch, if nobody has collected it yet. It waits if there may be one.
    std::exception_ptr fault_of(index_t launch) {
        const std::lock_guard lock{mutex_};
        if (launch < first_unchecked_) return nullptr;
        const fault_record fault = read_report(0);
        if (may_collect()) clear(fault);
        if (fault.site == 0) return nullptr;
        return context_->sites.error_for(fault);
    }

    /// Whether there is such a fault, which stays where it is.
    bool holds_fault_of(index_t launch) {
        const std::lock_guard lock{mutex_};
        return launch >= first_unchecked_ && read_report(0).site != 0;
    }

private:
    static constexpr index_t claim_bytes = 128, report_bytes = results_offset + results_capacity;
    static constexpr index_t none = std::numeric_limits<index_t>::max();

    bool may_collect() const { return owner_->has_ended || owner_->is_this_thread(); }

    fault_record read_report(index_t result_bytes) const {
        const std::size_t bytes = result_bytes > 0 ? to_size(results_offset + result_bytes) : sizeof(fault_record);
        const auto read = [&](cl_event* done) {
            return clEnqueueReadBuffer(commands_->native.get(), report_.get(), CL_FALSE, 0, bytes, mirror_.data(), 0,
                                       nullptr, done);
        };
        // A read after a kernel costs NVIDIA 3 to 10 microseconds, which a report in host memory saves.
        if (trusts_finish_ && !is_report_on_host_) check_wait(read(nullptr));
        check_wait(trusts_finish_ ? clFinish(commands_->native.get()) : run_to_completion(read));
        fault_record fault;
        std::memcpy(&fault, mirror_.data(), sizeof fault);
        return fault;
    }

    void clear(const fault_record& fault) {
        if (fault.site != 0) {
            // The claim goes first: if it were left set by a failure in between, later faults would go unreported.
            enqueue_zero_fill(commands_->native.get(), claim_.get(), claim_bytes);
            enqueue_zero_fill(commands_->native.get(), report_.get(), results_offset);
        }
        first_unchecked_ = none;
    }

    void raise_and_clear(const fault_record& fault) {
        clear(fault);
        if (fault.site != 0) std::rethrow_exception(context_->sites.error_for(fault));
    }

    std::shared_ptr<context_state> context_;
    shared_commands commands_;
    bool trusts_finish_;
    compute::buffer claim_;
    compute::buffer report_;
    bool is_report_on_host_;
    pinned_memory mirror_;

    std::mutex mutex_; // held while the report is read; never taken to launch
    std::shared_ptr<const thread_life> owner_ =
        thread_keeper::enlist(commands_);         // changes under this lock and the queue's
    std::atomic<index_t> first_unchecked_ = none; // the first launch since the last check that could have faulted
    index_t launches_ = 0;                        // under the queue's lock

    mutable std::mutex name_mutex_; // the owner may read the name without it
    std::string last_kernel_;
};

} // namespace ndsafe::detail
