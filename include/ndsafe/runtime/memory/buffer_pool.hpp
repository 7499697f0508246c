#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <cstddef>
#include <mutex>
#include <utility>

namespace ndsafe::detail {

/// Buffers that one in-order queue has finished with, as creating even a small one costs as much as twenty launches.
/// Work may still be pending on them, which is harmless as long as their next use is on the same queue.
class buffer_pool {
public:
    static constexpr index_t largest_buffer = index_t{16} << 20U; // of the pool for small buffers

    /// The pool for small buffers.
    buffer_pool() : buffer_pool{largest_buffer, index_t{24} << 20U, 64} {}

    buffer_pool(index_t largest, index_t most_bytes, std::size_t most_buffers)
        : largest_{largest}, most_bytes_{most_bytes}, most_buffers_{most_buffers} {
        spares_.reserve(most_buffers); // so that `keep`, which destructors call, cannot throw
    }

    /// A null buffer if there is none of this size.
    compute::buffer take(index_t bytes) {
        const std::lock_guard lock{mutex_};
        for (std::size_t position = spares_.size(); position-- > 0;)
            if (spares_[position].bytes == bytes) return remove(position);
        return {};
    }

    /// Returns the bytes of the buffers that it released: this one if it is too large, or older ones to make room.
    index_t keep(compute::buffer buffer, index_t bytes) noexcept {
        if (bytes > largest_) return bytes;
        const std::lock_guard lock{mutex_};
        const index_t offered = bytes_ + bytes;
        while (spares_.size() == most_buffers_ || bytes_ + bytes > most_bytes_)
            remove(0);
        spares_.push_back({std::move(buffer), bytes});
        bytes_ += bytes;
        return offered - bytes_;
    }

    /// Releases them all, and returns their bytes.
    index_t clear() {
        const std::lock_guard lock{mutex_};
        spares_.clear();
        return std::exchange(bytes_, 0);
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

    const index_t largest_, most_bytes_;
    const std::size_t most_buffers_;
    std::mutex mutex_;
    lean_vector<spare> spares_; // oldest first
    index_t bytes_ = 0;
};

} // namespace ndsafe::detail
