#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/submission.hpp>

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
    std::string type_name; // without the star
    std::string name;
};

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
    return {.space = space,
            .is_pointer =
                space != CL_KERNEL_ARG_ADDRESS_PRIVATE &&
                ask(cl_kernel_arg_access_qualifier{}, CL_KERNEL_ARG_ACCESS_QUALIFIER) == CL_KERNEL_ARG_ACCESS_NONE,
            .is_const = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0,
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
    if (!t.is_integer()) return t.is_scalar() ? name_of(t) : "";
    return text(t.kind == type_kind::unsigned_integer ? "u" : "", t.size == 1   ? "char"
                                                                  : t.size == 2 ? "short"
                                                                  : t.size == 4 ? "int"
                                                                                : "long");
}

inline bool is_built_in(std::string_view name) {
    name = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (const std::string_view known : {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                                         "half", "float", "double", "sampler_t"})
        if (name == known) return true;
    return false;
}

inline bool is_passed_alike(const raw_parameter& declared, const driver_parameter& actual) {
    if (declared.passing == raw_passing::value) return actual.space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (declared.passing == raw_passing::local) return actual.space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    return actual.is_pointer && actual.space != CL_KERNEL_ARG_ADDRESS_LOCAL &&
           !(declared.is_written() && actual.is_const);
}

/// The driver gives only the name of a typedef or a struct, so its compiler is asked about those: whether the typedef
/// names the same type, and whether the struct has the same size.
inline bool has_type(const submission& door, const raw_definition& code, const driver_parameter& actual,
                     const type& declared) {
    const std::string expected = built_in_name(declared);
    if (actual.type_name == expected || actual.type_name == "void") return true;
    if (is_built_in(actual.type_name)) return false;
    if (code.source.empty()) return true;
    const std::string question =
        expected.empty()
            ? text("typedef char ndsafe_same[sizeof(", actual.type_name, ") == ", declared.size, " ? 1 : -1];")
            : text("void ndsafe_same(", actual.type_name, "); void ndsafe_same(", expected, ");");
    try {
        door.build(text(code.source, "\n\n", question, "\n"), code.options);
    } catch (const source_error&) {
        return false;
    }
    return true;
}

/// Throws unless `kernel`, which has argument info, takes what `code` declares.
inline lean_vector<driver_parameter> check_signature(const submission& door, const raw_definition& code,
                                                     cl_kernel kernel) {
    const auto count = query<cl_uint>(clGetKernelInfo, kernel, cl_uint{CL_KERNEL_NUM_ARGS});
    if (count != code.parameters.size())
        throw argument_error{text(code.where, " has ", count, " parameters, but its nd::opencl_kernel declares ",
                                  code.parameters.size())};
    lean_vector<driver_parameter> all;
    for (cl_uint index = 0; index < count; ++index) {
        const raw_parameter& declared = code.parameters[index];
        const driver_parameter& actual = all.push_back(describe_parameter(kernel, index));
        if (!is_passed_alike(declared, actual) || !has_type(door, code, actual, *declared.of))
            throw argument_error{
                text("parameter ", index + 1, " of ", code.where, " is \"", spelling_of(actual),
                     "\", but its nd::opencl_kernel declares ", spelling_of(declared),
                     declared.of->kind == type_kind::structure ? text(", of ", declared.of->size, " bytes") : "",
                     "; make the two agree")};
    }
    return all;
}

} // namespace ndsafe::detail
