#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/queue/backlog.hpp>
#include <ndsafe/runtime/queue/fork.hpp>

#include <atomic>
#include <memory>
#include <thread>

namespace ndsafe::detail {

/// A thread, for as long as anyone needs to ask after it. An id alone will not do, as new threads reuse ids.
struct thread_life {
    const std::thread::id id = std::this_thread::get_id();
    std::atomic<bool> has_ended = false;

    bool is_this_thread() const { return id == std::this_thread::get_id() && !has_ended; }
};

NDSAFE_DETAIL_COLD_BEGIN

/// Ends a thread's life, once the queues that it used have finished. That wait cannot be left to the destructor of a
/// static queue: by then the driver's own statics have gone, and PoCL crashes if it still has a kernel to compile.
class thread_keeper {
public:
    thread_keeper() = default;
    thread_keeper(const thread_keeper&) = delete;
    thread_keeper& operator=(const thread_keeper&) = delete;

    ~thread_keeper() {
        for (const shared_commands::weak_type& used : used_)
            if (const shared_commands commands = used.lock(); commands && !is_forked_child)
                clFinish(commands->native.get());
        life_->has_ended = true;
        is_past_the_end = true;
    }

    /// The life of this thread, which is about to use `commands`. After its thread-local objects have gone, a thread
    /// counts as ended.
    static std::shared_ptr<const thread_life> enlist(const shared_commands& commands) {
        if (is_past_the_end) return ended_life();
        clFlush(commands->native.get()); // the driver's thread-local objects come first, and so outlast the keeper
        thread_local thread_keeper current;
        current.used_.erase_if([](const shared_commands::weak_type& used) { return used.expired(); });
        current.used_.push_back(commands);
        return current.life_;
    }

private:
    static std::shared_ptr<const thread_life> ended_life() {
        auto life = share(new thread_life);
        life->has_ended = true;
        return life;
    }

    static inline thread_local bool is_past_the_end = false;

    std::shared_ptr<thread_life> life_ = share(new thread_life);
    lean_vector<shared_commands::weak_type> used_;
};

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
