#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/ownership.hpp>

#include <memory>
#include <new>

#ifndef _WIN32
#include <pthread.h>
#endif

// A forked child inherits the driver's data but none of its threads, so any call to the driver may wait for ever, even
// one that only releases a handle. The child therefore makes none.
namespace ndsafe::detail {

/// Whether this process was forked from one that had started a driver. Shared libraries have one between them. It is
/// written only while the child has one thread.
[[gnu::visibility("default")]] inline bool is_forked_child = false;

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_forked_child() {
    throw device_error{"this process was forked after its parent began to use OpenCL, and drivers do not survive a "
                       "fork; fork before making the first queue, or have the child exec a program"};
}

/// Comes before any lock is taken, because a thread of the parent may have held that lock at the fork.
inline void check_not_forked() {
    if (is_forked_child) refuse_forked_child();
}

/// Comes before any call that may start a driver.
NDSAFE_DETAIL_COLD inline void watch_for_forks() {
    check_not_forked();
#ifndef _WIN32
    [[maybe_unused]] static const bool is_watching = [] {
        if (pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; }) != 0) throw std::bad_alloc{};
        return true;
    }();
#endif
}

/// `share`, for an object that owns handles of the driver. A forked child never destroys it.
template <class T>
std::shared_ptr<T> share_handles(T* object) {
    const auto destroy = [](void* erased) {
        if (!is_forked_child) delete static_cast<T*>(erased);
    };
    return {share_erased(object, destroy), object};
}

} // namespace ndsafe::detail
