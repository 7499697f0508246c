#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/queue/submission.hpp>
#include <ndsafe/runtime/raw_kernel/signature.hpp>
#include <ndsafe/runtime/raw_kernel/source_scan.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace ndsafe::detail {

/// An existing kernel, built and checked for one queue.
struct prepared_kernel {
    std::weak_ptr<const raw_definition> code;
    compute::kernel kernel; // never the user's own object, whose arguments the user may be setting
    lean_vector<driver_parameter> parameters;
    opencl_c::kernel_facts facts;
    index_t max_group_size;
    triple required_group; // all 0 if it has none
    index_t local_bytes;   // without its arguments'
};

template <class Value>
Value kernel_info(const compute::kernel& kernel, cl_device_id device, cl_kernel_work_group_info name) {
    return query<Value>(clGetKernelWorkGroupInfo, kernel.get(), device, name);
}

inline raw_definition define_from(const compute::kernel& kernel, std::span<const raw_parameter> parameters) {
    if (kernel.get() == nullptr) throw argument_error{"the Boost.Compute kernel is null; build it first"};
    const compute::program program{query<cl_program>(clGetKernelInfo, kernel.get(), cl_uint{CL_KERNEL_PROGRAM})};
    return {.name = query_text(clGetKernelInfo, kernel.get(), cl_uint{CL_KERNEL_FUNCTION_NAME}),
            .source = query_text(clGetProgramInfo, program.get(), cl_uint{CL_PROGRAM_SOURCE}),
            .program = program,
            .parameters = parameters};
}

inline compute::kernel build_with_argument_info(const submission& door, const raw_definition& code) {
    if (code.source.empty() && code.program.get() != nullptr)
        throw argument_error{text(code.where, " has neither argument info nor source, so its signature cannot be "
                                              "checked; build it from source, or with -cl-kernel-arg-info")};
    return create_kernel(door.build(code.source + "\n", code.options + " -cl-kernel-arg-info"), code.name.c_str());
}

NDSAFE_DETAIL_COLD inline opencl_c::kernel_facts facts_of(const queue& q, const submission& door,
                                                          const raw_definition& code) {
    const auto kernels_in = [&](const std::string& source) {
        try {
            // A user's program was built with exactly its options, and so perhaps as another version of OpenCL C.
            const compute::program built =
                code.program.get() == nullptr
                    ? door.build(source, code.options)
                    : build_program(q.stream().context->native.get(), q.stream().device, source, code.options);
            return query_text(clGetProgramInfo, built.get(), cl_uint{CL_PROGRAM_KERNEL_NAMES});
        } catch (const source_error&) {
            throw opencl_c::cannot_follow{"the branches of its #if directives could not be worked out"};
        }
    };
    return opencl_c::scan_kernel(code.source, code.name, code.options, kernels_in);
}

NDSAFE_DETAIL_COLD inline prepared_kernel prepare(const queue& q, const submission& door,
                                                  const std::shared_ptr<const raw_definition>& original) {
    cl_device_id device = q.stream().device;
    raw_definition code = *original;
    if (cl_program built = code.program.get()) {
        if (query<cl_context>(clGetProgramInfo, built, cl_uint{CL_PROGRAM_CONTEXT}) != q.stream().context->native.get())
            throw argument_error{text(code.where, " was built in another OpenCL context than this queue's; build it in "
                                                  "the queue's context, or give nd::opencl_kernel its source")};
        code.options = query_text(clGetProgramBuildInfo, built, device, cl_uint{CL_PROGRAM_BUILD_OPTIONS});
    }
    const compute::kernel kernel = code.program.get() != nullptr ? create_kernel(code.program, code.name.c_str())
                                                                 : build_with_argument_info(door, code);
    const compute::kernel described = has_argument_info(kernel) ? kernel : build_with_argument_info(door, code);
    const auto required = kernel_info<std::array<std::size_t, 3>>(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    prepared_kernel prepared{.code = original,
                             .kernel = kernel,
                             .parameters = check_signature(door, code, described.get()),
                             .facts = facts_of(q, door, code),
                             .max_group_size = kernel_group_limit(kernel.get(), q),
                             .required_group = {to_index(required[0]), to_index(required[1]), to_index(required[2])},
                             .local_bytes = to_index(kernel_info<cl_ulong>(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE))};
    if (!prepared.required_group.empty() && prepared.facts.sees_groups.empty())
        prepared.facts.sees_groups = prepared.facts.sees_enqueues = "it uses reqd_work_group_size";
    check_written(code, prepared.parameters, prepared.facts.written);
    return prepared;
}

/// The queue keeps it, so that the queue's lock guards its arguments, and so that a static `nd::opencl_kernel` has
/// nothing to give back to a driver that has shut down.
inline const prepared_kernel& prepared_for(const queue& q, const submission& door,
                                           const std::shared_ptr<const raw_definition>& code) {
    auto& kernels = cache_in<lean_vector<prepared_kernel>>(q.state().raw_kernels, door);
    for (const prepared_kernel& candidate : kernels)
        if (is_same_object(candidate.code, code)) return candidate;
    kernels.erase_if([](const prepared_kernel& old) { return old.code.expired(); });
    return kernels.push_back(prepare(q, door, code));
}

} // namespace ndsafe::detail
