#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/ir/watch_words.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>

#include <algorithm>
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

    /// Readies the first `used` bytes for a launch, and returns a stamp that no word there has. Each byte is cleared
    /// when it is first used in a round of the stamps. A new table takes `wanted` bytes, and one that has been mostly
    /// idle for a round is given up.
    std::uint64_t prepare(cl_context context, cl_command_queue commands, index_t used, index_t wanted) {
        if (launches_ == ir::watch_word::most_launches) {
            if (std::max(cleared_, wanted) < bytes_ / 4) release();
            launches_ = 0;
            cleared_ = 0;
        }
        if (used > bytes_) {
            release();
            buffer_ = create_buffer(context, wanted);
            bytes_ = wanted;
        }
        if (used > cleared_) {
            const index_t end = std::min<index_t>(round_up(used, 4096), bytes_);
            enqueue_zero_fill(commands, buffer_.get(), end, cleared_);
            cleared_ = end;
        }
        return ++launches_ << ir::watch_word::launch_shift;
    }

    void release() {
        buffer_ = {};
        bytes_ = cleared_ = 0;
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
    index_t cleared_ = 0;
    std::uint64_t launches_ = 0; // in this round
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
