#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

namespace ndsafe::detail {

/// The commands that one queue has yet to run, and the memory that only they keep alive. Drivers take memory for each
/// pending command, free a released buffer only after its last command, and may never push back. So a marker is
/// enqueued at intervals, and the host first waits for the one before, which leaves the device an interval of work.
class backlog {
public:
    static constexpr int launches_between_markers = 4096;
    static constexpr index_t bytes_between_markers = index_t{32} << 20U; // a marker costs far less than allocating this
    /// What a command other than a launch counts as.
    static constexpr index_t command_bytes = bytes_between_markers / launches_between_markers;

    explicit backlog(compute::command_queue commands) : native{std::move(commands)} {}

    const compute::command_queue native;

    /// Notes memory that the driver cannot free until the commands so far have run. It never waits.
    void hold(index_t bytes) noexcept { bytes_since_marker_.fetch_add(bytes, std::memory_order_relaxed); }

    /// The caller holds the queue's lock.
    void before_launch() {
        if (++launches_since_marker_ < launches_between_markers && !holds_too_much()) return;
        advance();
        launches_since_marker_ = 0;
    }

    /// `room` is the device memory that will be left beside the live arrays.
    void before_allocation(index_t room) {
        if (holds_too_much()) advance();
        // Each step waits for one interval, so two wait for everything.
        for (int step = 0; step < 2 && bytes_before_marker_ + bytes_since_marker_ > room; ++step)
            advance();
    }

    compute::event enqueue_marker() const {
        compute::event marker;
        check_status(clEnqueueMarkerWithWaitList(native.get(), 0, nullptr, &marker.get()), "clEnqueueMarker");
        return marker;
    }

private:
    bool holds_too_much() const { return bytes_since_marker_.load(std::memory_order_relaxed) >= bytes_between_markers; }

    NDSAFE_DETAIL_COLD void advance() {
        const std::lock_guard lock{mutex_};
        if (marker_.get() != nullptr) clWaitForEvents(1, &marker_.get()); // the next real wait reports any failure
        const index_t bytes = bytes_since_marker_;
        marker_ = enqueue_marker();
        bytes_before_marker_ = bytes;
        bytes_since_marker_ -= bytes;
    }

    int launches_since_marker_ = 0;
    std::atomic<index_t> bytes_since_marker_ = 0;
    std::atomic<index_t> bytes_before_marker_ = 0; // and after the marker before that
    std::mutex mutex_;
    compute::event marker_;
};

/// A command queue, for as long as it may have work pending.
using shared_commands = std::shared_ptr<backlog>;

} // namespace ndsafe::detail
