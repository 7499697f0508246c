#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/watch_words.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>
#include <ndsafe/runtime/queue/stamped_table.hpp>

#include <cstdint>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// The memory in which one queue's watched kernels note who has touched what.
class owner_table : public stamped_table {
    static_assert(most_stamps == ir::watch_word::most_launches);

public:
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
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
