// Preloaded for Oclgrind's --uninitialized check. In version 21.10 a fill or a partial write makes that check forget
// the rest of the buffer, and so report correct programs. This follows each with a write of the whole buffer's own
// contents. Private memory, local memory and buffers that only kernels write are still tracked exactly.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>

#include <cstddef>
#include <vector>

namespace {

template <class Function>
Function* original(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

cl_int write_whole(cl_int status, cl_command_queue queue, cl_mem buffer) {
    if (status != CL_SUCCESS) return status;
    std::size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
    std::vector<std::byte> contents(size);
    status = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, contents.data(), 0, nullptr, nullptr);
    if (status != CL_SUCCESS) return status;
    return original<decltype(clEnqueueWriteBuffer)>("clEnqueueWriteBuffer")(queue, buffer, CL_TRUE, 0, size,
                                                                            contents.data(), 0, nullptr, nullptr);
}

} // namespace

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, std::size_t pattern_size,
                           std::size_t offset, std::size_t size, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
    const auto fill = original<decltype(clEnqueueFillBuffer)>("clEnqueueFillBuffer");
    return write_whole(fill(queue, buffer, pattern, pattern_size, offset, size, waits, wait_list, event), queue,
                       buffer);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                            std::size_t size, const void* bytes, cl_uint waits, const cl_event* wait_list,
                            cl_event* event) {
    const auto write = original<decltype(clEnqueueWriteBuffer)>("clEnqueueWriteBuffer");
    return write_whole(write(queue, buffer, blocking, offset, size, bytes, waits, wait_list, event), queue, buffer);
}

// A new buffer would also inherit what that check knows of a freed one at its address, and even the old one's size.
cl_int clReleaseMemObject(cl_mem /*buffer*/) {
    return CL_SUCCESS;
}
