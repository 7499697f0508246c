#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Memory of one queue in which each launch marks what it writes with a *stamp*, so that it seldom needs clearing. The
/// queue's lock guards it.
class stamped_table {
public:
    static constexpr std::uint32_t most_stamps = 255;

    /// This alone may be asked without the lock.
    index_t bytes() const { return bytes_; }
    const compute::buffer& buffer() const { return buffer_; }

    /// Readies the first `used` bytes for a launch, and returns a stamp, from 1, that no word there has. Each byte is
    /// cleared when it is first used in a round of the stamps. A new table takes `wanted` bytes, and one that has been
    /// mostly idle for a round is given up.
    std::uint32_t prepare(cl_context context, cl_command_queue commands, index_t used, index_t wanted) {
        if (launches_ == most_stamps) {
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
        return ++launches_;
    }

    void release() {
        buffer_ = {};
        bytes_ = cleared_ = 0;
    }

private:
    compute::buffer buffer_;
    std::atomic<index_t> bytes_ = 0;
    index_t cleared_ = 0;
    std::uint32_t launches_ = 0; // in this round
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
