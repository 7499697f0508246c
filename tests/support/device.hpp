#pragma once

#include <ndsafe/runtime/queue/queue.hpp>

namespace support {

/// A copy that is never destroyed, for a static: Oclgrind crashes in any call after main.
inline const ndsafe::queue* for_good(const ndsafe::queue& q) {
    return new ndsafe::queue{q};
}

/// The queue that tests share, so that they share its kernels too. NDSAFE_DEVICE and NDSAFE_SCHEDULE apply to it.
inline const ndsafe::queue& queue() {
    static const auto* const shared = for_good(ndsafe::queue{});
    return *shared;
}

/// The shared queue with the schedule of a CPU, or of a GPU, whatever its device is.
inline const ndsafe::queue& queue_with_schedule(bool is_cpu) {
    const auto restricted = [](bool cpu) {
        ndsafe::device_limits limits = queue().limits();
        limits.is_cpu = cpu;
        return queue().restricted_to(limits);
    };
    static const auto* const cpu = for_good(restricted(true));
    static const auto* const gpu = for_good(restricted(false));
    return is_cpu ? *cpu : *gpu;
}

/// A queue on the same device in a context of its own.
inline ndsafe::queue queue_in_another_context() {
    const boost::compute::device device = queue().native().get_device();
    return ndsafe::queue{boost::compute::command_queue{boost::compute::context{device}, device}};
}

/// Counts what happens on a queue from its construction on.
class activity {
public:
    explicit activity(const ndsafe::queue& q) : counters_{q.stream().counters} {}

    ndsafe::index_t launches() const { return counters_.launches - launches_; }
    ndsafe::index_t builds() const { return counters_.builds - builds_; }
    ndsafe::index_t allocations() const { return counters_.allocations - allocations_; }
    ndsafe::index_t transferred_bytes() const { return counters_.transferred_bytes - transferred_bytes_; }

private:
    const ndsafe::detail::queue_counters& counters_;
    ndsafe::index_t launches_ = counters_.launches;
    ndsafe::index_t builds_ = counters_.builds;
    ndsafe::index_t allocations_ = counters_.allocations;
    ndsafe::index_t transferred_bytes_ = counters_.transferred_bytes;
};

} // namespace support
