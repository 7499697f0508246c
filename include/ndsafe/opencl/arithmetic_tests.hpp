#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <algorithm>
#include <string>

// The tests of whether an operation is defined, in OpenCL C. None has a branch, so a loop of them vectorises.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Whether an integer lies within `limits`. Those that its type keeps anyway are left out.
inline c_value is_between(const type& of, const c_value& number, const ir::interval& limits) {
    const ir::interval all = ir::values_of(of);
    const auto beside = [&](const char* sign, ir::wide limit) {
        return text(number.operand(), sign, integer_literal(of, limit).operand());
    };
    if (limits.contains(all)) return {"1"};
    if (limits.low <= all.low) return {beside(" <= ", limits.high), true};
    if (limits.high >= all.high) return {beside(" >= ", limits.low), true};
    return {text("(", beside(" >= ", limits.low), ") & (", beside(" <= ", limits.high), ")"), true};
}

/// Whether a floating value is one of an integer type's, but for its fraction. NaN is not.
inline c_value truncates_into(kernel_text& kernel, const type& from, const c_value& real, const type& to) {
    const ir::wide lowest = ir::values_of(to).low;
    // Where the number before the lowest has no floating value, neither has anything between the two.
    const bool has_one_before = -lowest < ir::wide{1} << (from.size == 4 ? 24 : 53);
    const std::string start = ir::digits_of(has_one_before ? lowest - 1 : lowest);
    return {text("(", real.operand(), has_one_before ? " > " : " >= ", floating_literal(kernel, from, start).text,
                 ") & (", real.operand(), " < ", floating_literal(kernel, from, ir::end_of(to)).text, ")"),
            true};
}

/// The values of the other operand for which an operation with a constant has a result within `limits`.
inline ir::interval operands_beside(operation op, ir::wide constant, bool is_left, const ir::interval& limits) {
    if (op == operation::add) return {limits.low - constant, limits.high - constant};
    if (op == operation::subtract)
        return is_left ? ir::interval{constant - limits.high, constant - limits.low}
                       : ir::interval{limits.low + constant, limits.high + constant};
    if (constant == 0) return limits;
    const ir::wide p = limits.low / constant, q = limits.high / constant;
    return {std::min(p, q), std::max(p, q)};
}

/// A `uint` that is zero unless a test of `+`, `-` or `*` on two values fails. Gathering such words takes a quarter
/// fewer instructions than gathering bools.
inline c_value overflow_word(kernel_text& kernel, const type& of, operation op, const c_value& a, const c_value& b) {
    // A sum has overflowed if its sign is that of neither term, and a product if its upper half is not just its sign.
    const char* const formula =
        op == operation::add        ? "(uint)((($a ^ $result) & ($b ^ $result)) >> $lower) & 0x80000000U"
        : op == operation::subtract ? "(uint)((($a ^ $b) & ($a ^ $result)) >> $lower) & 0x80000000U"
        : of.size == 4              ? "(uint)(((long)$a * $b + 0x80000000L) >> 32)"
                                    : "(uint)(mul_hi((long)$a, (long)$b) != $result >> 63)";
    return {fill(formula, {{"a", a.operand()},
                           {"b", b.operand()},
                           {"result", wrapping(kernel, of, op, a, b).operand()},
                           {"lower", 8 * of.size - 32}}),
            true};
}

/// Whether an instruction is such a test. One with a constant is only a comparison of the other operand.
inline bool has_overflow_word(const ir::body& code, const ir::instruction& test) {
    const auto is_constant = [&](ir::id value) { return code[value].code == ir::opcode::integer; };
    return test.code == ir::opcode::fits && test.op >= operation::add && test.op <= operation::multiply &&
           std::none_of(test.operands.begin(), test.operands.end(), is_constant);
}

/// An `opcode::fits`, whose operands have the texts `a` and `b`.
inline c_value is_fitting(kernel_text& kernel, const ir::body& code, const ir::instruction& test, const c_value& a,
                          const c_value& b) {
    const ir::instruction &left = code[test.operands[0]], &right = code[test.operands[1]];
    const type& of = *left.of;
    if (has_overflow_word(code, test)) return {overflow_word(kernel, of, test.op, a, b).operand() + " == 0", true};
    if (of.kind == type_kind::floating) return truncates_into(kernel, of, a, *right.of);
    if (test.op == operation::none) return is_between(of, a, ir::values_of(*right.of));
    if (test.op == operation::shift_left || test.op == operation::shift_right)
        return is_between(*right.of, b, {0, 8 * of.size - 1});
    const bool is_left = left.code == ir::opcode::integer;
    return is_between(of, is_left ? b : a,
                      operands_beside(test.op, (is_left ? left : right).number, is_left, ir::values_of(of)));
}

/// What a reader of the kernel's text knows an operand as.
inline std::string spelled_operand(const ir::body& code, ir::id value) {
    const ir::instruction& made = code[value];
    if (made.code == ir::opcode::integer) return ir::digits_of(made.number);
    if (!made.name.empty()) return made.name + (made.code == ir::opcode::element ? "[]" : "");
    if (made.code == ir::opcode::convert || made.code == ir::opcode::load || made.is_address())
        return spelled_operand(code, made.operands[0]) + (made.code == ir::opcode::slot ? "[]" : "");
    return "(...)";
}

/// The remark that a check on arithmetic stays in the kernel.
inline std::string remark_on(const ir::body& code, const ir::instruction& check, const fault_site& site) {
    const auto operand = [&](int k, char /*form*/) { return spelled_operand(code, check.operands[to_size(1 + k)]); };
    return text("Checked on the device, in ", site.where, ": that ", with_operands(site.name, operand),
                site.kind == fault_kind::shift ? " has a count from " : " fits in ", site.limit);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
