#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/queue/device.hpp>
#include <ndsafe/runtime/queue/fork.hpp>

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe {

namespace detail {

/// Calls a function that lists handles. A platform whose driver cannot list its devices has none.
template <class Handle, class List, class... Arguments>
lean_vector<Handle> list_handles(List list, Arguments... arguments) {
    cl_uint count = 0;
    if (list(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    lean_vector<Handle> handles(count);
    check_status(list(arguments..., count, handles.data(), nullptr), "listing the devices");
    return handles;
}

inline lean_vector<cl_device_id> usable_devices() {
    watch_for_forks();
    static std::mutex mutex; // drivers start up in the first of these calls, and some cannot do so on two threads
    const std::lock_guard lock{mutex};
    lean_vector<cl_device_id> found;
    for (cl_platform_id platform : list_handles<cl_platform_id>(clGetPlatformIDs))
        for (cl_device_id device : list_handles<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
            if (device_info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_TRUE &&
                device_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE)
                found.push_back(device);
    return found;
}

inline std::string lower_case(std::string_view original) {
    std::string result{original};
    for (char& letter : result)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return result;
}

inline bool matches(cl_device_id device, const std::string& wanted) {
    if (wanted == "gpu") return has_type(device, CL_DEVICE_TYPE_GPU);
    if (wanted == "cpu") return has_type(device, CL_DEVICE_TYPE_CPU);
    return contains(lower_case(device_text(device, CL_DEVICE_NAME)), wanted) ||
           contains(lower_case(platform_name(device)), wanted);
}

/// Discrete GPUs come first, then integrated ones, accelerators and CPUs; within a kind, the most compute units.
inline std::pair<int, cl_uint> merit(cl_device_id device) {
    int kind = has_type(device, CL_DEVICE_TYPE_CPU) ? 0 : 1;
    if (has_type(device, CL_DEVICE_TYPE_GPU))
        kind = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE ? 2 : 3;
    return {kind, device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)};
}

/// The devices that NDSAFE_DEVICE allows and that are of the best kind among those, best first. Never empty.
NDSAFE_DETAIL_ENTRY lean_vector<cl_device_id> preferred_devices() {
    const lean_vector<cl_device_id> all = usable_devices();
    if (all.empty())
        throw device_error{"no OpenCL device was found; install your GPU's OpenCL driver, or PoCL to use the CPU "
                           "(Debian and Ubuntu: apt install pocl-opencl-icd)"};
    const std::string_view wanted = environment("NDSAFE_DEVICE");
    lean_vector<cl_device_id> found;
    std::string names;
    for (cl_device_id device : all) {
        names += text(names.empty() ? "\"" : ", \"", device_text(device, CL_DEVICE_NAME), "\"");
        if (!matches(device, lower_case(wanted))) continue;
        const auto is_worse = [&](cl_device_id other) { return merit(other) < merit(device); };
        found.insert(std::find_if(found.begin(), found.end(), is_worse), device);
    }
    if (found.empty())
        throw device_error{
            text("NDSAFE_DEVICE=", wanted, " matches no device; use gpu, cpu or part of one of ", names)};
    while (merit(found.back()).first != merit(found.front()).first)
        found.pop_back();
    return found;
}

} // namespace detail

/// Every device that a queue can be made for, on every platform. NDSAFE_DEVICE has no effect on it.
inline std::vector<boost::compute::device> devices() {
    std::vector<boost::compute::device> all;
    for (cl_device_id device : detail::usable_devices())
        all.emplace_back(device);
    return all;
}

} // namespace ndsafe
NDSAFE_DETAIL_COLD_END
