#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <thread>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Threads that copy numbered chunks of host memory, as far as their leader has released them.
/// They spin between chunks, as a whole transfer takes only as long as a few sleeps would.
class copy_crew {
public:
    /// The leader, which is the calling thread, is one of the `threads`.
    copy_crew(index_t chunks, index_t threads, std::function<void(index_t chunk)> copy_chunk)
        : chunks_{chunks}, copy_chunk_{std::move(copy_chunk)},
          is_copied_{std::make_unique<std::atomic<bool>[]>(to_size(chunks))}, threads_{threads} {}
    copy_crew(const copy_crew&) = delete;
    copy_crew& operator=(const copy_crew&) = delete;

    ~copy_crew() {
        is_dismissed_ = true;
        for (std::thread& helper : helpers_)
            helper.join();
    }

    /// Lets the chunks before `end` be copied.
    void release(index_t end) {
        if (released_.exchange(std::min(end, chunks_)) == 0) start_helpers();
    }

    /// Helps until the chunks before `end` have been copied.
    void await(index_t end) {
        for (; awaited_ < std::min(end, chunks_); ++awaited_)
            while (!is_copied_[to_size(awaited_)])
                take_turn();
    }

private:
    void start_helpers() {
        try {
            while (std::ssize(helpers_) + 1 < threads_) {
                helpers_.reserve(to_size(threads_)); // so that a thread, once started, has its place
                helpers_.push_back(std::thread{[this] {
                    while (!is_dismissed_ && next_ < chunks_)
                        take_turn();
                }});
            }
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the threads that did start do all the work
        }
    }

    void take_turn() {
        index_t chunk = next_;
        if (chunk >= released_) return std::this_thread::yield();
        if (!next_.compare_exchange_weak(chunk, chunk + 1)) return;
        copy_chunk_(chunk);
        is_copied_[to_size(chunk)] = true;
    }

    index_t chunks_;
    std::function<void(index_t)> copy_chunk_;
    std::unique_ptr<std::atomic<bool>[]> is_copied_;
    index_t threads_;
    index_t awaited_ = 0;
    std::atomic<index_t> released_ = 0;
    std::atomic<index_t> next_ = 0;
    std::atomic<bool> is_dismissed_ = false;
    lean_vector<std::thread> helpers_;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
