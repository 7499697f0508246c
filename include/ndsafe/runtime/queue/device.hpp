#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/opencl/quirks.hpp>
#include <ndsafe/range/device_limits.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// What the library needs to know about a device beyond its `device_limits`.
struct device_features {
    bool nvidia = false;
    codegen::driver_quirks quirks{};
    bool int64_atomics = false;
    bool exact_divide_sqrt = false;
    bool svm = false;
    bool finish_reports_failure = false; // so a wait needs no event, which saves it two microseconds
    bool has_host_buffers = false;       // cl_nv_create_buffer: kernels can write straight to host memory
    cl_uint compute_capability = 0;      // NVIDIA's major version, which says what PTX it takes
    index_t max_parameter_bytes = 0;
};

template <class Value>
Value device_info(cl_device_id device, cl_device_info name) {
    return query<Value>(clGetDeviceInfo, device, name);
}

template <class Value>
index_t device_number(cl_device_id device, cl_device_info name) {
    const std::uint64_t value = device_info<Value>(device, name);
    return static_cast<index_t>(std::min<std::uint64_t>(value, std::numeric_limits<index_t>::max()));
}

inline std::string device_text(cl_device_id device, cl_device_info name) {
    return query_text(clGetDeviceInfo, device, name);
}

inline std::string platform_name(cl_device_id device) {
    auto* const platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    return query_text(clGetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_NAME});
}

inline bool has_type(cl_device_id device, cl_device_type type) {
    return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

inline bool contains(std::string_view whole, std::string_view part) {
    return whole.find(part) != std::string_view::npos;
}

inline bool has_svm([[maybe_unused]] cl_device_id device) {
#ifdef CL_VERSION_2_0
    return !device_text(device, CL_DEVICE_VERSION).starts_with("OpenCL 1.") &&
           device_info<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES) != 0;
#else
    return false;
#endif
}

inline device_features features_of(cl_device_id device) {
    // The platform, not the device, says whose compiler it is: PoCL can drive an Intel CPU or an NVIDIA GPU.
    const std::string platform = platform_name(device);
    const bool is_nvidia = contains(platform, "NVIDIA");
    using enum codegen::driver;
    const codegen::driver compiler = is_nvidia                                           ? nvidia
                                     : contains(platform, "Intel")                       ? intel
                                     : contains(platform, "Portable Computing Language") ? pocl
                                                                                         : other;
    constexpr cl_device_info compute_capability_major = 0x4000;
    const auto float_support = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
    return {.nvidia = is_nvidia,
            .quirks = codegen::quirks_of(compiler),
            .int64_atomics = contains(device_text(device, CL_DEVICE_EXTENSIONS), "cl_khr_int64_base_atomics"),
            .exact_divide_sqrt = (float_support & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
            .svm = has_svm(device),
            .finish_reports_failure = is_nvidia,
            .has_host_buffers = contains(device_text(device, CL_DEVICE_EXTENSIONS), "cl_nv_create_buffer"),
            .compute_capability = is_nvidia ? device_info<cl_uint>(device, compute_capability_major) : 0,
            .max_parameter_bytes = device_number<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)};
}

/// OpenCL has no query for the number of groups in one enqueue, so these are the lowest figures known for each kind.
inline index_t most_groups(const device_limits& limits, bool nvidia, int axis) {
    if (nvidia) return axis == 0 ? most_groups_per_enqueue : 65535;
    if (limits.is_cpu) return most_groups_per_enqueue;
    // Other GPUs may count the items along an axis in 32 bits.
    return std::min(most_groups_per_enqueue, std::numeric_limits<std::uint32_t>::max() / limits.max_group_size);
}

inline device_limits limits_of(cl_device_id device, const device_features& features) {
    device_limits limits;
    limits.max_group_size = device_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    limits.local_memory = device_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
    limits.max_allocation = device_number<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    limits.global_memory = device_number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    limits.address_bits = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_ADDRESS_BITS));
    limits.fp64 = contains(device_text(device, CL_DEVICE_EXTENSIONS), "cl_khr_fp64");
    limits.is_cpu = has_type(device, CL_DEVICE_TYPE_CPU) && !has_type(device, CL_DEVICE_TYPE_GPU);
    limits.compute_units = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));

    lean_vector<std::size_t> local(std::max(3U, device_info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)), 1);
    check_status(
        clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, local.size() * sizeof local[0], local.data(), nullptr),
        "clGetDeviceInfo");
    for (int axis = 0; axis < 3; ++axis) {
        limits.max_local_size[axis] = static_cast<index_t>(local[to_size(axis)]);
        limits.max_groups[axis] = most_groups(limits, features.nvidia, axis);
    }
    return limits;
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
