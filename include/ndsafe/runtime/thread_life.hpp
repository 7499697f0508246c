#pragma once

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

/// In the destructors that run after its thread-local objects have gone, a thread counts as ended.
inline std::shared_ptr<const thread_life> this_thread_life() {
    thread_local bool is_past_the_end = false;
    struct keeper {
        std::shared_ptr<thread_life> life = std::make_shared<thread_life>();

        keeper() = default;
        keeper(const keeper&) = delete;
        keeper& operator=(const keeper&) = delete;
        ~keeper() {
            life->has_ended = true;
            is_past_the_end = true;
        }
    };
    if (is_past_the_end) return keeper{}.life;
    thread_local const keeper current;
    return current.life;
}

} // namespace ndsafe::detail
