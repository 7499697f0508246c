#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <cstddef>
#include <mutex>
#include <utility>

namespace ndsafe::detail {

/// Small buffers that one in-order queue has finished with, as creating one costs as much as twenty launches.
/// Work may still be pending on them, which is harmless as long as their next use is on the same queue.
class buffer_pool {
public:
    static constexpr index_t largest_buffer = index_t{16} << 20U;
    static constexpr index_t most_bytes = index_t{24} << 20U;
    static constexpr std::size_t most_buffers = 64;

    buffer_pool() { spares_.reserve(most_buffers); } // so that `keep`, which destructors call, cannot throw

    /// A null buffer if there is none of this size.
    compute::buffer take(index_t bytes) {
        const std::lock_guard lock{mutex_};
        for (std::size_t position = spares_.size(); position-- > 0;)
            if (spares_[position].bytes == bytes) return remove(position);
        return {};
    }

    /// Returns the bytes of the buffers that it released: this one if it is too large, or older ones to make room.
    index_t keep(compute::buffer buffer, index_t bytes) noexcept {
        if (bytes > largest_buffer) return bytes;
        const std::lock_guard lock{mutex_};
        const index_t offered = bytes_ + bytes;
        while (spares_.size() == most_buffers || bytes_ + bytes > most_bytes)
            remove(0);
        spares_.push_back({std::move(buffer), bytes});
        bytes_ += bytes;
        return offered - bytes_;
    }

    index_t bytes() {
        const std::lock_guard lock{mutex_};
        return bytes_;
    }

private:
    struct spare {
        compute::buffer buffer;
        index_t bytes;
    };

    compute::buffer remove(std::size_t position) {
        compute::buffer removed = std::move(spares_[position].buffer);
        bytes_ -= spares_[position].bytes;
        spares_.erase_if([](const spare& each) { return each.buffer.get() == nullptr; });
        return removed;
    }

    std::mutex mutex_;
    lean_vector<spare> spares_; // oldest first
    index_t bytes_ = 0;
};

} // namespace ndsafe::detail
