#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/opencl/names.hpp>
#include <ndsafe/runtime/queue/submission.hpp>
#include <ndsafe/runtime/raw_kernel/outline.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

// Compares the parameters that an `nd::opencl_kernel` declares with those that the driver found in the source.
namespace ndsafe::detail {

enum class raw_passing : std::uint8_t { value, local, in, out, inout };

struct raw_parameter {
    raw_passing passing = raw_passing::value;
    const type* of = nullptr; // the value, or an element

    bool takes_view() const { return passing >= raw_passing::in; }
    bool is_written() const { return passing >= raw_passing::out; }
};

/// All that an `nd::opencl_kernel` is made from.
struct raw_definition {
    std::string name;
    std::string source{};
    std::string options{};
    compute::program program{}; // null unless the user built it
    std::span<const raw_parameter> parameters{};
    std::string where = text("the kernel \"", name, "\"");
};

/// A parameter as the driver describes it.
struct driver_parameter {
    cl_kernel_arg_address_qualifier space;
    bool is_pointer;
    bool is_const;
    bool is_pipe;
    std::string type_name; // without the star
    std::string name;
};

NDSAFE_DETAIL_COLD_BEGIN

inline bool has_argument_info(const compute::kernel& kernel) {
    cl_kernel_arg_address_qualifier space = 0;
    return clGetKernelArgInfo(kernel.get(), 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) !=
           CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

inline driver_parameter describe_parameter(cl_kernel kernel, cl_uint index) {
    const auto ask = [&]<class Value>(Value, cl_kernel_arg_info name) {
        return query<Value>(clGetKernelArgInfo, kernel, index, name);
    };
    const std::string type_name = query_text(clGetKernelArgInfo, kernel, index, cl_uint{CL_KERNEL_ARG_TYPE_NAME});
    const auto space = ask(cl_kernel_arg_address_qualifier{}, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto qualifiers = ask(cl_kernel_arg_type_qualifier{}, CL_KERNEL_ARG_TYPE_QUALIFIER);
    constexpr cl_kernel_arg_type_qualifier pipe = 1U << 3U; // which the headers of OpenCL 1.2 lack
    return {.space = space,
            .is_pointer =
                space != CL_KERNEL_ARG_ADDRESS_PRIVATE &&
                ask(cl_kernel_arg_access_qualifier{}, CL_KERNEL_ARG_ACCESS_QUALIFIER) == CL_KERNEL_ARG_ACCESS_NONE,
            .is_const = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0,
            .is_pipe = (qualifiers & pipe) != 0,
            .type_name = type_name.substr(0, type_name.find_last_not_of("* ") + 1),
            .name = query_text(clGetKernelArgInfo, kernel, index, cl_uint{CL_KERNEL_ARG_NAME})};
}

inline std::string spelling_of(const driver_parameter& actual) {
    if (!actual.is_pointer) return text(actual.type_name, " ", actual.name);
    const char* space = actual.space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local "
                        : actual.space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                        : actual.is_const                                ? "global const "
                                                                         : "global ";
    return text(space, actual.type_name, "* ", actual.name);
}

inline std::string spelling_of(const raw_parameter& declared) {
    constexpr const char* wrappers[] = {"", "local_memory", "in", "out", "inout"};
    if (declared.passing == raw_passing::value) return name_of(*declared.of);
    return text("nd::", wrappers[static_cast<int>(declared.passing)], "<", name_of(*declared.of), ">");
}

/// The OpenCL C name of a scalar or a vector; empty for any other type.
inline std::string built_in_name(const type& t) {
    if (t.kind == type_kind::vector) return text(built_in_name(*t.element), t.count);
    if (t.is_integer()) return codegen::scalar_name(t.kind, t.size);
    return t.is_scalar() ? name_of(t) : "";
}

inline bool is_passed_alike(const raw_parameter& declared, const driver_parameter& actual) {
    if (declared.passing == raw_passing::value) return actual.space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (declared.passing == raw_passing::local) return actual.space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    return actual.is_pointer && actual.space != CL_KERNEL_ARG_ADDRESS_LOCAL &&
           !(declared.is_written() && actual.is_const);
}

inline bool builds_with(const submission& door, const raw_definition& code, const std::string& addition) {
    try {
        door.build(text(code.source, "\n\n", addition, "\n"), code.options);
    } catch (const source_error&) {
        return false;
    }
    return true;
}

/// The driver gives only the name of a typedef, so its compiler is asked whether that names the type `built_in`.
inline bool is_typedef_of(const submission& door, const raw_definition& code, const std::string& name,
                          const std::string& built_in) {
    return builds_with(door, code, text("void ndsafe_same(", name, "); void ndsafe_same(", built_in, ");"));
}

/// Of a struct, only the size is compared.
inline bool has_type(const submission& door, const raw_definition& code, const driver_parameter& actual,
                     const type& declared) {
    const std::string expected = built_in_name(declared);
    if (actual.type_name == expected || actual.type_name == "void") return true;
    if (opencl_c::is_built_in_type(actual.type_name)) return false;
    if (code.source.empty()) return true;
    if (!expected.empty()) return is_typedef_of(door, code, actual.type_name, expected);
    return builds_with(
        door, code, text("typedef char ndsafe_same[sizeof(", actual.type_name, ") == ", declared.size, " ? 1 : -1];"));
}

/// What the parameter is, if it is something that no argument can stand for; otherwise null.
inline const char* unsupported_kind(const driver_parameter& actual) {
    if (actual.is_pipe) return "pipes";
    if (actual.type_name == "sampler_t") return "samplers";
    if (actual.type_name == "queue_t") return "device queues";
    const bool is_image = actual.type_name.starts_with("image") && actual.type_name.ends_with("_t");
    return !actual.is_pointer && (is_image || actual.space != CL_KERNEL_ARG_ADDRESS_PRIVATE) ? "images" : nullptr;
}

[[noreturn]] inline void refuse_unsupported(const raw_definition& code, std::size_t index,
                                            const driver_parameter& actual, const char* kind) {
    throw argument_error{text("parameter ", index + 1, " of ", code.where, " is \"", spelling_of(actual), "\", but ",
                              kind,
                              " are not supported; change the kernel to take buffers and values, or launch it with "
                              "Boost.Compute on the queue's native()")};
}

/// Throws unless `kernel`, which has argument info, takes what `code` declares.
inline lean_vector<driver_parameter> check_signature(const submission& door, const raw_definition& code,
                                                     cl_kernel kernel) {
    const auto count = query<cl_uint>(clGetKernelInfo, kernel, cl_uint{CL_KERNEL_NUM_ARGS});
    lean_vector<driver_parameter> all;
    for (cl_uint index = 0; index < count; ++index) {
        const driver_parameter& actual = all.push_back(describe_parameter(kernel, index));
        if (const char* kind = unsupported_kind(actual)) refuse_unsupported(code, index, actual, kind);
    }
    if (count != code.parameters.size())
        throw argument_error{text(code.where, " has ", count, " parameters, but its nd::opencl_kernel declares ",
                                  code.parameters.size())};
    for (cl_uint index = 0; index < count; ++index) {
        const raw_parameter& declared = code.parameters[index];
        const driver_parameter& actual = all[index];
        if (is_passed_alike(declared, actual) && has_type(door, code, actual, *declared.of)) continue;
        if (!actual.is_pointer && !opencl_c::is_built_in_type(actual.type_name) && !code.source.empty() &&
            is_typedef_of(door, code, actual.type_name, "sampler_t"))
            refuse_unsupported(code, index, actual, "samplers");
        throw argument_error{
            text("parameter ", index + 1, " of ", code.where, " is \"", spelling_of(actual),
                 "\", but its nd::opencl_kernel declares ", spelling_of(declared),
                 declared.of->kind == type_kind::structure ? text(", of ", declared.of->size, " bytes") : "",
                 "; make the two agree")};
    }
    return all;
}

/// Throws if a parameter that the kernel writes through is declared as `nd::in`, which would let it be a const array.
inline void check_written(const raw_definition& code, const lean_vector<driver_parameter>& all,
                          const lean_vector<std::size_t>& written) {
    for (const std::size_t index : written)
        if (index < all.size() && code.parameters[index].passing == raw_passing::in)
            throw argument_error{text(code.where, " writes through parameter ", index + 1, ", \"",
                                      spelling_of(all[index]), "\", but its nd::opencl_kernel declares ",
                                      spelling_of(code.parameters[index]), "; ",
                                      all[index].is_const ? "take the const out of the source, " : "",
                                      "declare nd::out or nd::inout, and pass an array that is not const")};
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
