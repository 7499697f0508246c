#pragma once

#include <ndsafe/runtime/memory/overlap.hpp>
#include <ndsafe/runtime/raw_kernel/prepared.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

// Checks and passes the arguments of an existing kernel.
namespace ndsafe::detail {

struct raw_argument {
    std::shared_ptr<storage> memory{}; // of a view
    layout shape{};                    // of a view or of local memory
    std::string value{};
};

/// A three-lane vector takes the room of four in OpenCL C.
inline index_t size_in_opencl_c(const type& t) {
    return t.kind == type_kind::vector && t.count == 3 ? 4 * t.element->size : t.size;
}

inline bool has_doubles(const type& t) {
    if (t.kind == type_kind::structure)
        return std::any_of(t.fields, t.fields + t.count, [](const field& member) { return has_doubles(*member.of); });
    return t.element != nullptr ? has_doubles(*t.element) : t.kind == type_kind::floating && t.size == 8;
}

class raw_arguments {
public:
    raw_arguments(const queue& q, const raw_definition& code, const prepared_kernel& prepared,
                  std::span<const raw_argument> arguments)
        : queue_{q}, code_{code}, prepared_{prepared}, arguments_{arguments} {}

    /// Drivers accept arguments that are over these limits, and then fail obscurely or end the process.
    void check() const {
        index_t parameter_bytes = 0, local_bytes = prepared_.local_bytes, constant_count = 0;
        for (std::size_t k = 0; k < arguments_.size(); ++k) {
            const raw_parameter& declared = code_.parameters[k];
            if (!queue_.limits().fp64 && has_doubles(*declared.of))
                throw limit_error{
                    text(name_of_argument(k), " uses double, which \"", queue_.name(), "\" lacks; use float")};
            if (declared.takes_view()) check_view(k);
            if (declared.passing == raw_passing::local) local_bytes = add_local(local_bytes, k);
            if (prepared_.parameters[k].space == CL_KERNEL_ARG_ADDRESS_CONSTANT) check_constant(k, ++constant_count);
            parameter_bytes += declared.passing == raw_passing::value ? size_in_opencl_c(*declared.of) : 8;
        }
        check_at_most(local_bytes, queue_.limits().local_memory, " bytes of local memory");
        check_at_most(parameter_bytes, queue_.stream().features.max_parameter_bytes, " bytes of arguments");
    }

    void bind(submission& door) const {
        cl_kernel kernel = prepared_.kernel.get();
        for (cl_uint k = 0; k < arguments_.size(); ++k) {
            const raw_parameter& declared = code_.parameters[k];
            const raw_argument& argument = arguments_[k];
            if (declared.takes_view()) {
                door.use(*argument.memory, declared.is_written());
                door.bind(kernel, k, *argument.memory);
            } else if (declared.passing == raw_passing::local) {
                submission::bind_bytes(kernel, k, nullptr, to_size(local_bytes_of(k)));
            } else {
                submission::bind_bytes(kernel, k, argument.value.data(), argument.value.size());
            }
        }
    }

private:
    std::string name_of_argument(std::size_t k) const {
        return text("argument ", k + 1, " (", prepared_.parameters[k].name, ") of ", code_.where);
    }

    // Drivers refuse local memory without bytes.
    index_t local_bytes_of(std::size_t k) const {
        return bytes_of(std::max<index_t>(arguments_[k].shape.size(), 1), size_in_opencl_c(*code_.parameters[k].of));
    }

    index_t add_local(index_t total, std::size_t k) const {
        const index_t bytes = local_bytes_of(k), alignment = code_.parameters[k].of->alignment;
        check_at_most(bytes, queue_.limits().local_memory, " bytes of local memory"); // so the sum cannot overflow
        return round_up(total, alignment) + bytes;
    }

    void check_view(std::size_t k) const {
        const raw_argument& argument = arguments_[k];
        const index_t bytes = argument.shape.size() * code_.parameters[k].of->size;
        // A Boost.Compute vector's buffer is often larger than its elements, so only an array's size can be compared.
        const bool is_whole = argument.shape.offset == 0 && (!argument.memory->home || bytes == argument.memory->bytes);
        if (!is_whole || !argument.shape.is_dense())
            throw argument_error{text(name_of_argument(k),
                                      " is a part of an array, or is not contiguous, but an OpenCL "
                                      "C kernel gets only a pointer; copy it into an array first")};
        for (std::size_t other = 0; other < k; ++other)
            check_apart(other, k);
    }

    void check_apart(std::size_t j, std::size_t k) const {
        const raw_parameter &a = code_.parameters[j], &b = code_.parameters[k];
        if (!a.takes_view() || !(a.is_written() || b.is_written())) return;
        if (a.passing == raw_passing::inout && b.passing == raw_passing::inout) return;
        if (overlaps(*arguments_[j].memory, arguments_[j].shape, a.of->size, *arguments_[k].memory, arguments_[k].shape,
                     b.of->size))
            throw argument_error{
                text(name_of_argument(k), " overlaps argument ", j + 1,
                     ", and one of them is written; "
                     "use separate arrays, or declare both as nd::inout if the kernel works in place")};
    }

    void check_constant(std::size_t k, index_t count) const {
        cl_device_id device = queue_.stream().device;
        check_at_most(count, device_number<cl_uint>(device, CL_DEVICE_MAX_CONSTANT_ARGS), " constant arguments");
        check_at_most(arguments_[k].memory->bytes, device_number<cl_ulong>(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
                      " bytes of constant memory");
    }

    void check_at_most(index_t needed, index_t limit, const char* unit) const {
        if (needed > limit)
            throw limit_error{text(code_.where, " needs ", needed, unit, ", but \"", queue_.name(), "\" allows ", limit,
                                   "; use less, or move the data to global memory")};
    }

    const queue& queue_;
    const raw_definition& code_;
    const prepared_kernel& prepared_;
    std::span<const raw_argument> arguments_;
};

} // namespace ndsafe::detail
