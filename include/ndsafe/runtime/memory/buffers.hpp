#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline compute::buffer create_buffer(cl_context context, index_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                     void* contents = nullptr) {
    cl_int status = CL_SUCCESS;
    compute::buffer buffer{clCreateBuffer(context, flags, to_size(bytes), contents, &status), false};
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
        status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE)
        throw limit_error{text("the driver could not allocate ", bytes, " bytes: ", status_name(status),
                               "; free some arrays, or work in smaller pieces")};
    check_status(status, "clCreateBuffer");
    return buffer;
}

/// A buffer that stays in host memory while kernels use it, or none if the driver will not make one.
/// The device must have cl_nv_create_buffer.
inline compute::buffer create_host_buffer(const compute::command_queue& commands, cl_context context, index_t bytes) {
    using create_function = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
    constexpr cl_bitfield located_on_host = 1;
    auto* const device =
        query<cl_device_id>(clGetCommandQueueInfo, commands.get(), cl_command_queue_info{CL_QUEUE_DEVICE});
    auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_PLATFORM});
    const auto create =
        reinterpret_cast<create_function>(clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
    cl_int status = CL_SUCCESS;
    if (create == nullptr) return {};
    return compute::buffer{create(context, CL_MEM_READ_WRITE, located_on_host, to_size(bytes), nullptr, &status),
                           false};
}

/// Sets a buffer to zero from byte `first` up to `bytes`, without waiting.
inline void enqueue_zero_fill(cl_command_queue commands, cl_mem buffer, index_t bytes, index_t first = 0) {
    // Some drivers store one pattern at a time, so it should be wide. NVIDIA's is slow with one wider than this.
    constexpr index_t widest_pattern = 16;
    constexpr index_t longest_fill = 1024L << 20U; // some drivers count bytes in 32 bits
    static constexpr std::byte zeros[widest_pattern]{};
    for (index_t done = first; done < bytes;) {
        const index_t pattern = bytes - done >= widest_pattern ? widest_pattern : 1;
        const index_t length = std::min(longest_fill, (bytes - done) / pattern * pattern);
        check_status(clEnqueueFillBuffer(commands, buffer, zeros, to_size(pattern), to_size(done), to_size(length), 0,
                                         nullptr, nullptr),
                     "clEnqueueFillBuffer");
        done += length;
    }
}

/// Host memory that a GPU reaches directly, which makes transfers several times faster.
class pinned_memory {
public:
    pinned_memory(const compute::command_queue& commands, cl_context context, index_t bytes)
        : pinned_memory{commands, create_buffer(context, bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR), bytes} {}

    /// Maps a buffer that is in host memory.
    pinned_memory(const compute::command_queue& commands, compute::buffer buffer, index_t bytes)
        : commands_{commands}, buffer_{std::move(buffer)}, size_{bytes} {
        cl_int status = CL_SUCCESS;
        data_ = clEnqueueMapBuffer(commands_.get(), buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   to_size(bytes), 0, nullptr, nullptr, &status);
        check_status(status, "clEnqueueMapBuffer");
    }
    pinned_memory(const pinned_memory&) = delete;
    pinned_memory& operator=(const pinned_memory&) = delete;
    ~pinned_memory() {
        clEnqueueUnmapMemObject(commands_.get(), buffer_.get(), data_, 0, nullptr, nullptr);
        clFinish(commands_.get());
    }

    std::byte* data() const { return static_cast<std::byte*>(data_); }
    index_t size() const { return size_; }

private:
    compute::command_queue commands_;
    compute::buffer buffer_;
    index_t size_;
    void* data_ = nullptr;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
