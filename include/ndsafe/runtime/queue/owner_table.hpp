#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/ir/watch_words.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>

#include <atomic>
#include <cstdint>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// The memory in which one queue's watched kernels note who has touched what. The queue's lock guards it.
class owner_table {
public:
    /// This alone may be asked without the lock.
    index_t bytes() const { return bytes_; }
    const compute::buffer& buffer() const { return buffer_; }

    void grow_to(cl_context context, index_t bytes) {
        if (bytes <= bytes_) return;
        release();
        buffer_ = create_buffer(context, bytes);
        bytes_ = bytes;
    }

    void release() {
        buffer_ = {};
        bytes_ = 0;
        launches_ = ir::watch_word::most_launches;
    }

    /// A stamp that no word has yet. The table is cleared when it is new, and whenever the stamps have run out.
    std::uint64_t next_stamp(cl_command_queue commands) {
        if (launches_ == ir::watch_word::most_launches) {
            enqueue_zero_fill(commands, buffer_.get(), bytes_);
            launches_ = 0;
        }
        return ++launches_ << ir::watch_word::launch_shift;
    }

    /// The word in which a screen says that it has found a difference, by leaving its stamp there.
    const compute::buffer& doubt(cl_context context) {
        std::uint64_t none = 0;
        if (doubt_.get() == nullptr)
            doubt_ = create_buffer(context, sizeof none, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &none);
        return doubt_;
    }

    std::uint64_t screens = 0; // so far, which is the stamp of the latest

private:
    compute::buffer doubt_;
    compute::buffer buffer_;
    std::atomic<index_t> bytes_ = 0;
    std::uint64_t launches_ = ir::watch_word::most_launches;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
