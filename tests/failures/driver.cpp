#include "driver.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <dlfcn.h>

namespace {

std::string_view doomed_function;
std::string_view source_prefix = "\n";
int calls_left = 0;
int doomed_status = 0;
bool was_reached = false;
int handles = 0;
int events = 0;

bool is_doomed(std::string_view function) {
    if (function != doomed_function || --calls_left != 0) return false;
    was_reached = true;
    return true;
}

template <class Result, class... Parameters>
Result call_driver(Result (* /*like*/)(Parameters...), const char* name,
                   std::type_identity_t<Parameters>... arguments) {
    return reinterpret_cast<Result (*)(Parameters...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <class... Arguments>
auto last_of(Arguments... arguments) {
    return std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...});
}

/// Calls the driver, or fails in its place. A function that returns a pointer reports through its last argument.
template <class Function, class... Arguments>
auto call(Function* like, const char* name, Arguments... arguments) -> decltype(like(arguments...)) {
    using result = decltype(like(arguments...));
    if (is_doomed(name)) {
        if constexpr (!std::is_pointer_v<result>) return doomed_status;
        if constexpr (std::is_pointer_v<result>) *last_of(arguments...) = doomed_status;
        return {};
    }
    const result returned = call_driver(like, name, arguments...);
    if constexpr (std::is_pointer_v<result> && !std::is_same_v<result, void*>) handles += returned != nullptr ? 1 : 0;
    if constexpr (std::is_same_v<decltype(last_of(arguments...)), cl_event*>) {
        handles += last_of(arguments...) != nullptr ? 1 : 0;
        events += last_of(arguments...) != nullptr ? 1 : 0;
    }
    return returned;
}

/// A wait that fails has still waited, as it has when the device stops on a failed command.
template <class Function, class... Arguments>
cl_int wait(Function* like, const char* name, Arguments... arguments) {
    const cl_int status = call_driver(like, name, arguments...);
    return is_doomed(name) ? doomed_status : status;
}

} // namespace

void driver::fail(std::string_view function, int nth, int status) {
    doomed_function = function;
    calls_left = nth;
    doomed_status = status;
}

bool driver::has_failed() {
    doomed_function = {};
    return std::exchange(was_reached, false);
}

void driver::prefix_sources(std::string_view lines) {
    source_prefix = lines;
}

int driver::live_handles() {
    return handles;
}

int driver::events_made() {
    return events;
}

#define VIA(how, function, ...) return how(function, #function, __VA_ARGS__)

#define COUNTED(Kind, handle)                                                                                          \
    cl_int clRetain##Kind(handle object) {                                                                             \
        ++handles;                                                                                                     \
        VIA(call, clRetain##Kind, object);                                                                             \
    }                                                                                                                  \
    cl_int clRelease##Kind(handle object) {                                                                            \
        --handles;                                                                                                     \
        VIA(call, clRelease##Kind, object);                                                                            \
    }

using std::size_t;
using wait_list = const cl_event*;

// NOLINTBEGIN(readability-identifier-naming)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)
COUNTED(CommandQueue, cl_command_queue)

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_bitfield flags, cl_int* status) {
    VIA(call, clCreateCommandQueue, context, device, flags, status);
}
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
    VIA(call, clCreateBuffer, context, flags, size, host, status);
}
// No extension's functions can be watched from here, so the library is left to its portable path.
void* clGetExtensionFunctionAddressForPlatform(cl_platform_id /*platform*/, const char* /*name*/) {
    return nullptr;
}
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* sizes,
                                     cl_int* status) {
    std::string source{source_prefix};
    for (cl_uint k = 0; k < count; ++k)
        source += sizes == nullptr || sizes[k] == 0 ? std::string_view{texts[k]} : std::string_view{texts[k], sizes[k]};
    const char* whole = source.c_str();
    VIA(call, clCreateProgramWithSource, context, 1U, &whole, nullptr, status);
}
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    VIA(call, clBuildProgram, program, count, devices, options, notify, data);
}
cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
    VIA(call, clCreateKernel, program, name, status);
}
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* used) {
    VIA(call, clGetDeviceInfo, device, name, size, value, used);
}
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint name, size_t size, void* value,
                                size_t* used) {
    VIA(call, clGetKernelWorkGroupInfo, kernel, device, name, size, value, used);
}
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    VIA(call, clSetKernelArg, kernel, index, size, value);
}
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, wait_list after,
                              cl_event* event) {
    VIA(call, clEnqueueNDRangeKernel, queue, kernel, rank, offset, global, local, count, after, event);
}
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void* host, cl_uint count, wait_list after, cl_event* event) {
    VIA(call, clEnqueueReadBuffer, queue, buffer, blocks, offset, size, host, count, after, event);
}
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void* host, cl_uint count, wait_list after, cl_event* event) {
    VIA(call, clEnqueueWriteBuffer, queue, buffer, blocks, offset, size, host, count, after, event);
}
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t width, size_t offset,
                           size_t size, cl_uint count, wait_list after, cl_event* event) {
    VIA(call, clEnqueueFillBuffer, queue, buffer, pattern, width, offset, size, count, after, event);
}
void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint count, wait_list after, cl_event* event, cl_int* status) {
    VIA(call, clEnqueueMapBuffer, queue, buffer, blocks, flags, offset, size, count, after, event, status);
}
cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, wait_list after, cl_event* event) {
    VIA(call, clEnqueueMarkerWithWaitList, queue, count, after, event);
}
cl_int clFinish(cl_command_queue queue) {
    VIA(wait, clFinish, queue);
}
cl_int clWaitForEvents(cl_uint count, wait_list awaited) {
    VIA(wait, clWaitForEvents, count, awaited);
}
// NOLINTEND(readability-identifier-naming)
