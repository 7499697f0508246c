#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/arithmetic.hpp>
#include <ndsafe/ir/printer.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>

// The IR's literals and operations in OpenCL C, in forms that C leaves nothing undefined in.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline c_value integer_literal(const type& of, ir::wide number) {
    const bool is_unsigned = of.kind == type_kind::unsigned_integer && of.size >= 4;
    const std::string suffix = text(is_unsigned ? "U" : "", of.size == 8 ? "L" : "");
    if (number < 0 && number == ir::values_of(of).low) // the lowest number has no literal
        return {text(ir::digits_of(number + 1), suffix, " - 1"), true};
    return {ir::digits_of(number) + suffix, number < 0,
            number >= 0 && number <= INT32_MAX ? ir::digits_of(number) : ""};
}

inline c_value floating_literal(kernel_text& kernel, const type& of, std::string_view spelling) {
    const std::string name = kernel.types.name(of);
    if (spelling == "inf" || spelling == "nan") return {text("(", name, ")", spelling == "inf" ? "INFINITY" : "NAN")};
    const bool needs_point = spelling.find_first_of(".eEpP") == std::string_view::npos;
    return {text(spelling, needs_point ? ".0" : "", of.size == 4 ? "f" : "")};
}

inline c_value cast(kernel_text& kernel, const type& to, const c_value& from) {
    return {text("(", kernel.types.name(to), ")", from.operand())};
}

/// A floating value as an integer. C leaves the result undefined if it does not fit, which would let a driver's
/// compiler delete the checks that follow. Here it is the integer that is furthest from zero, so as an index it is a
/// fault.
inline c_value truncated(kernel_text& kernel, const type& from, const c_value& real, const type& to) {
    if (to.size < 4) return cast(kernel, to, truncated(kernel, from, real, type_of<int>));
    const bool is_signed = to.kind == type_kind::signed_integer;
    const ir::interval limits = ir::values_of(to);
    return {fill(is_signed ? "fabs($x) < $end ? ($type)$x : $far" : "($x > -1) & ($x < $end) ? ($type)$x : $far",
                 {{"x", real.operand()},
                  {"end", floating_literal(kernel, from, ir::end_of(to)).text},
                  {"type", kernel.types.name(to)},
                  {"far", integer_literal(to, is_signed ? limits.low : limits.high).operand()}}),
            true};
}

inline c_value conversion(kernel_text& kernel, const ir::instruction& step, const type& from, const c_value& value) {
    if (from.kind == type_kind::floating && step.of->is_integer() && !step.is(ir::mark::exact))
        return truncated(kernel, from, value, *step.of);
    if (kernel.device.quirks.misnegates_shorts && step.of->size == 2 && from.is_integer() && from.size > 2) {
        // Hiding the value keeps the compiler from doing the arithmetic before it in 16 bits. It takes no instruction.
        kernel.types.require(R"(int nd_hidden(int number) { asm("" : "+r"(number)); return number; })");
        return cast(kernel, *step.of, {text("nd_hidden(", cast(kernel, type_of<int>, value).text, ")")});
    }
    // The byte of a bool in memory may hold any number.
    return cast(kernel, *step.of, from.kind == type_kind::boolean ? c_value{value.operand() + " != 0", true} : value);
}

/// `a op b` in the unsigned type, where it wraps round.
inline c_value wrapping(kernel_text& kernel, const type& of, operation op, const c_value& a, const c_value& b) {
    const type& bits = of.size == 8 ? type_of<std::uint64_t> : type_of<std::uint32_t>;
    return cast(kernel, of,
                {text(cast(kernel, bits, a).text, " ", ir::symbol_of(op), " ", cast(kernel, bits, b).text), true});
}

inline c_value by_reciprocal(kernel_text& kernel, const ir::instruction& step, const std::string& x,
                             const std::string& y) {
    const std::string quotient =
        fill("($int)((($real)$x + $half) * (1 / ($real)$y))",
             {{"int", kernel.types.name(*step.of)},
              {"real", kernel.types.name(step.is(ir::mark::by_float) ? type_of<float> : type_of<double>)},
              {"x", x},
              {"half", step.number > 0 ? "0.5f" : text("(", x, " < 0 ? -0.5f : 0.5f)")},
              {"y", y}});
    return step.op == operation::divide ? c_value{quotient} : c_value{text(x, " - ", quotient, " * ", y), true};
}

/// OpenCL C takes a shift's count modulo the width. A division that is not `safe` gives zero.
inline c_value infix(kernel_text& kernel, const ir::instruction& step, const c_value& a, const c_value& b,
                     const std::string& safe) {
    const std::string sign = text(" ", ir::symbol_of(step.op), " ");
    if (!safe.empty())
        return {text("(", safe, " ? ", a.operand(), " : 0)", sign, "(", safe, " ? ", b.operand(), " : 1)"), true};
    if (step.is(ir::mark::by_float) || step.is(ir::mark::by_double))
        return by_reciprocal(kernel, step, a.operand(), b.operand());
    if (step.is(ir::mark::narrow)) {
        const c_value result{a.as_int() + sign + b.as_int(), true};
        return step.of->is_integer() ? c_value{"(long)" + result.operand(), false, result.operand()} : result;
    }
    const bool can_grow = step.op <= operation::multiply || step.op == operation::shift_left;
    if (can_grow && step.of->kind == type_kind::signed_integer && !step.is(ir::mark::exact))
        return wrapping(kernel, *step.of, step.op, a, b);
    return {a.operand() + sign + b.operand(), true};
}

inline c_value is_within(const ir::instruction& step, const c_value& index, const c_value& size) {
    return {step.is(ir::mark::narrow) ? text("(uint)", index.as_int(), " < (uint)", size.as_int())
                                      : text("(ulong)", index.operand(), " < (ulong)", size.operand()),
            true};
}

inline c_value is_divisible(const type& of, const c_value& x, const c_value& y) {
    return {
        fill(
            of.kind == type_kind::signed_integer ? "($y != 0) & (($y != -1) | ($x != $lowest))" : "$y != 0",
            {{"x", x.operand()}, {"y", y.operand()}, {"lowest", integer_literal(of, ir::values_of(of).low).operand()}}),
        true};
}

/// A vector, array or struct of these parts; any that are left out are zero.
inline c_value assembled(kernel_text& kernel, const type& of, const c_values& parts) {
    if (parts.empty()) return {kernel.types.zero(of), true};
    const bool is_struct = of.kind == type_kind::structure;
    std::string list;
    for (index_t k = 0; k < std::ssize(parts); ++k)
        list += text(k == 0 ? "" : ", ", is_struct ? text(".", kernel.types.member_name(of, k), " = ") : "",
                     parts[to_size(k)].text);
    return {text("(", kernel.types.name(of), is_struct ? "){" : "){{", list, is_struct ? "}" : "}}"), true};
}

/// A statement that stores a value. A driver that joins copies of structs, as in swapping two arrays of vectors, leaves
/// those alone that go through a variable.
inline std::string assignment(kernel_text& kernel, const type& of, const std::string& place, const std::string& value,
                              bool is_private = true) {
    if (!kernel.device.quirks.joins_struct_copies || of.is_scalar() || !is_private)
        return text(place, " = ", value, ";\n");
    kernel.stack.add_temporary(of);
    return text("{ const ", kernel.types.name(of), " nd_copy = ", value, "; ", place, " = nd_copy; }\n");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
