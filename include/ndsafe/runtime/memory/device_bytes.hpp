#pragma once

#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <cstddef>
#include <cstdint>

namespace ndsafe::detail {

enum class transfer_way : std::uint8_t { to_device, to_host };

/// The bytes of a buffer or of SVM from some offset on, so that transfers need not tell the two apart.
class device_bytes {
public:
    device_bytes(cl_command_queue commands, const storage& memory, index_t offset)
        : commands_{commands}, memory_{memory}, offset_{offset} {}

    /// Copies between `host` and `bytes` of these, from `first` on. It does not wait.
    cl_int copy(transfer_way way, std::byte* host, index_t first, index_t bytes, cl_event* done) const {
        const std::size_t offset = to_size(offset_ + first), size = to_size(bytes);
#ifdef CL_VERSION_2_0
        if (memory_.kind == storage_kind::svm) {
            std::byte* const device = memory_.pointer + offset;
            return way == transfer_way::to_device
                       ? clEnqueueSVMMemcpy(commands_, CL_FALSE, device, host, size, 0, nullptr, done)
                       : clEnqueueSVMMemcpy(commands_, CL_FALSE, host, device, size, 0, nullptr, done);
        }
#endif
        cl_mem buffer = memory_.buffer.get();
        return way == transfer_way::to_device
                   ? clEnqueueWriteBuffer(commands_, buffer, CL_FALSE, offset, size, host, 0, nullptr, done)
                   : clEnqueueReadBuffer(commands_, buffer, CL_FALSE, offset, size, host, 0, nullptr, done);
    }

    /// Waits for the queue, and lets the host read the first `bytes` in place, or overwrite them all.
    cl_int map(transfer_way way, index_t bytes, std::byte*& mapped) const {
        const cl_map_flags flags = way == transfer_way::to_device ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
#ifdef CL_VERSION_2_0
        if (memory_.kind == storage_kind::svm) {
            mapped = memory_.pointer + offset_;
            return clEnqueueSVMMap(commands_, CL_TRUE, flags, mapped, to_size(bytes), 0, nullptr, nullptr);
        }
#endif
        cl_int status = CL_SUCCESS;
        mapped =
            static_cast<std::byte*>(clEnqueueMapBuffer(commands_, memory_.buffer.get(), CL_TRUE, flags,
                                                       to_size(offset_), to_size(bytes), 0, nullptr, nullptr, &status));
        return status;
    }

    cl_int unmap(std::byte* mapped) const {
#ifdef CL_VERSION_2_0
        if (memory_.kind == storage_kind::svm) return clEnqueueSVMUnmap(commands_, mapped, 0, nullptr, nullptr);
#endif
        return clEnqueueUnmapMemObject(commands_, memory_.buffer.get(), mapped, 0, nullptr, nullptr);
    }

private:
    cl_command_queue commands_;
    const storage& memory_;
    index_t offset_;
};

} // namespace ndsafe::detail
