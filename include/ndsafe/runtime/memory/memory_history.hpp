#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/queue/command_stream.hpp>
#include <ndsafe/runtime/queue/report_channel.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace ndsafe::detail {

/// Compares without touching the reference counts.
template <class T>
bool is_same_object(const std::weak_ptr<T>& a, const std::shared_ptr<T>& b) {
    return !a.owner_before(b) && !b.owner_before(a);
}

enum class memory_use : std::uint8_t { download, kernel_read, upload, kernel_write };

/// Which queues may have work pending on one piece of device memory, and whose kernel wrote it last.
class memory_history {
public:
    /// Makes it safe for `user` to enqueue a command that reads the memory, or writes it. That may mean waiting for
    /// other queues, and throwing the fault of another queue's or thread's kernel that wrote it.
    void prepare(const command_stream& stream, const std::shared_ptr<report_channel>& user, memory_use how) {
        const bool writes = how == memory_use::upload || how == memory_use::kernel_write;
        std::unique_lock lock{mutex_};
        if (writer_.launch >= 0 && !is_same_object(writer_.author, user)) raise_fault_of_writer(lock);
        if (find_conflict(stream.pending_work, writes) != nullptr) wait_for_others(lock, stream.pending_work, writes);
        add_use(stream.pending_work, writes);
        if (how != memory_use::kernel_write) return;
        if (!is_same_object(writer_.author, user)) writer_.author = user;
        writer_.launch = user->next_launch();
        writer_.told.clear();
    }

    /// Notes a write that ndsafe does not see, or that cannot fault.
    void note_write(const command_stream& stream) {
        const std::lock_guard lock{mutex_};
        add_use(stream.pending_work, true);
    }

    bool is_used_only_on(const command_stream& stream) const {
        const std::lock_guard lock{mutex_};
        return find_conflict(stream.pending_work, true) == nullptr;
    }

    /// Tells each queue that may have work pending on the memory that the work keeps `bytes` alive.
    void hold_in_backlogs(index_t bytes) const {
        const std::lock_guard lock{mutex_};
        for (const use& each : uses_)
            if (const shared_commands commands = each.commands.lock()) commands->hold(bytes);
    }

    /// Waits for all work on the memory. Returns whether the history may now be forgotten.
    bool retire() {
        std::unique_lock lock{mutex_};
        wait_for_others(lock, nullptr, true);
        const std::shared_ptr<report_channel> author = writer_.author.lock();
        return !author || !author->holds_fault_of(writer_.launch);
    }

private:
    struct use {
        shared_commands::weak_type commands;
        bool writes;
    };

    struct last_write {
        std::weak_ptr<report_channel> author;
        index_t launch = -1;               // negative once the write is known to be sound
        lean_vector<std::thread::id> told; // each thread hears of a fault once, so that it can go on to repair it
    };

    NDSAFE_DETAIL_COLD void raise_fault_of_writer(std::unique_lock<std::mutex>& lock) {
        const std::thread::id self = std::this_thread::get_id();
        if (std::find(writer_.told.begin(), writer_.told.end(), self) != writer_.told.end()) return;
        const std::shared_ptr<report_channel> author = writer_.author.lock();
        const index_t launch = writer_.launch;
        lock.unlock();
        const std::exception_ptr fault = author ? author->fault_of(launch) : nullptr;
        lock.lock();
        if (fault) {
            writer_.told.push_back(self);
            std::rethrow_exception(fault);
        }
        if (writer_.launch == launch && writer_.author.lock() == author) writer_.launch = -1;
    }

    const use* find_conflict(const shared_commands& own, bool writes) const {
        for (const use& each : uses_)
            if ((writes || each.writes) && !is_same_object(each.commands, own)) return &each;
        return nullptr;
    }

    NDSAFE_DETAIL_COLD void wait_for_others(std::unique_lock<std::mutex>& lock, const shared_commands& own,
                                            bool writes) {
        while (const use* const found = find_conflict(own, writes)) {
            const shared_commands other = found->commands.lock();
            lock.unlock();
            if (other) check_status(clFinish(other->native.get()), "waiting for another queue");
            lock.lock();
            // Beside a reader, another thread may have begun to read on that queue meanwhile, so it stays on the list.
            const auto is_other = [&](const use& each) { return each.commands.lock() == other; };
            if (writes) uses_.erase_if(is_other);
            for (use& each : uses_)
                each.writes = each.writes && !is_other(each);
        }
    }

    void add_use(const shared_commands& commands, bool writes) {
        for (use& each : uses_) {
            if (!is_same_object(each.commands, commands)) continue;
            each.writes = each.writes || writes;
            return;
        }
        uses_.erase_if([](const use& each) { return each.commands.expired(); });
        uses_.push_back({commands, writes});
    }

    mutable std::mutex mutex_;
    lean_vector<use> uses_;
    last_write writer_;
};

/// The one history of the memory that users know by `handle`; `known` becomes that history, if given.
inline std::shared_ptr<memory_history> shared_history(context_state& context, const void* handle,
                                                      const std::shared_ptr<memory_history>& known = nullptr) {
    const std::lock_guard lock{context.mutex};
    // Nothing tells us when users free their memory, so histories without a view are dropped from time to time.
    constexpr std::size_t slack = 1024;
    if (context.histories.size() > 2 * context.histories_after_pruning + slack) {
        std::erase_if(context.histories,
                      [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->retire(); });
        context.histories_after_pruning = context.histories.size();
    }
    std::shared_ptr<memory_history>& history = context.histories[handle];
    if (known) history = known;
    if (!history) history = share(new memory_history);
    return history;
}

} // namespace ndsafe::detail
