#pragma once

#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/checks.hpp>
#include <ndsafe/codegen/places.hpp>
#include <ndsafe/codegen/value.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// C++'s literals, conversions and operators, on values that have been read.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline value integer_constant(builder& kernel, const type& of, wide number) {
    const interval limits = values_of(of);
    if (number < limits.low) number += wide{1} << (8 * of.size); // the bits of a large unsigned number
    const char* suffix = of.kind == type_kind::unsigned_integer && of.size >= 4 ? (of.size == 8 ? "UL" : "U")
                                                                                : (of.size == 8 ? "L" : "");
    std::string code;
    if (number >= 0)
        code = text(static_cast<std::uint64_t>(number), suffix);
    else if (number > limits.low)
        code = text("(", static_cast<std::int64_t>(number), suffix, ")");
    else // the lowest number has no literal
        code = text("(", static_cast<std::int64_t>(number + 1), suffix, " - 1)");
    return rvalue(of, code, true, kernel.bounds.constant(number));
}

inline value floating_constant(builder& kernel, const type& of, std::string_view spelling) {
    const std::string name = kernel.types.name(of);
    if (spelling == "inf" || spelling == "nan")
        return rvalue(of, text("((", name, ")", spelling == "inf" ? "INFINITY" : "NAN", ")"), true);
    const bool needs_point = spelling.find_first_of(".eEpP") == std::string_view::npos;
    return rvalue(of, text(spelling, needs_point ? ".0" : "", of.size == 4 ? "f" : ""), true);
}

/// A vector whose k-th lane is `f` of the k-th lanes of `a` and `b`. A scalar stands for each of its lanes.
template <class Function>
value lane_wise(builder& kernel, const type& result, const value& a, const value& b, Function f) {
    const value left = pinned(kernel, a), right = &a == &b ? left : pinned(kernel, b);
    const auto lane = [&](const value& v, int k) { return v.of->is_scalar() ? v : lane_of(kernel, v, text(k)); };
    values lanes;
    for (int k = 0; k < result.count; ++k)
        lanes.push_back(f(lane(left, k), lane(right, k)));
    return assemble(kernel, result, lanes);
}

/// A floating value as an integer. C leaves the result undefined if it does not fit, which would let a driver's
/// compiler delete the checks that follow. Here it is the integer that is furthest from zero, so as an index it is a
/// fault.
inline value truncated(builder& kernel, const value& v, const type& to) {
    const type& whole = to.size < 4 ? type_of<int> : to;
    const bool is_signed = whole.kind == type_kind::signed_integer;
    const interval limits = values_of(whole);
    const std::string end = floating_constant(kernel, *v.of, text("0x1p", 8 * whole.size - (is_signed ? 1 : 0))).code;
    const std::string code =
        fill(is_signed ? "(fabs($x) < $end ? ($type)$x : $far)" : "(($x > -1) & ($x < $end) ? ($type)$x : $far)",
             {{"x", pinned(kernel, v).code},
              {"end", end},
              {"type", kernel.types.name(whole)},
              {"far", integer_constant(kernel, whole, is_signed ? limits.low : limits.high).code}});
    return rvalue(to, to.size < 4 ? text("((", kernel.types.name(to), ")", code, ")") : code, true);
}

inline value convert(builder& kernel, const value& v, const type& to) {
    if (to.kind == type_kind::none) return {};
    if (same_type(*v.of, to)) return v;
    if (to.has_axes()) return {.of = &to, .axes = coordinates(kernel, v)};
    if (to.kind == type_kind::vector)
        return lane_wise(kernel, to, v, v,
                         [&](const value& x, const value&) { return convert(kernel, x, *to.element); });
    if (to.kind == type_kind::boolean) return rvalue(to, text("(", v.code, " != 0)"), v.is_stable);

    if (to.is_integer() && v.of->kind == type_kind::floating) return truncated(kernel, v, to);
    // The byte of a bool in memory may hold any number.
    const std::string number = v.of->kind == type_kind::boolean ? text("(", v.code, " != 0)") : v.code;
    value result = rvalue(to, text("((", kernel.types.name(to), ")", number, ")"), v.is_stable);
    if (to.is_integer()) {
        result.bound = kernel.bounds.plus(kernel.bound_of(v), 0, values_of(to));
        const interval known = kernel.bounds.always(result.bound);
        if (known.is_single()) return integer_constant(kernel, to, known.low);
    }
    return result;
}

inline value select(builder& kernel, const value& condition, const value& yes, const value& no) {
    if (kernel.is_always(condition, true)) return yes;
    if (kernel.is_always(condition, false)) return no;
    kernel.stack.add_temporary(*yes.of);
    return rvalue(*yes.of, text("(", condition.code, " ? ", yes.code, " : ", no.code, ")"),
                  condition.is_stable && yes.is_stable && no.is_stable,
                  yes.of->is_integer()
                      ? kernel.bounds.choice(kernel.bound_of(condition), kernel.bound_of(yes), kernel.bound_of(no))
                      : term_id::none);
}

inline const char* symbol_of(operation op) {
    constexpr const char* symbols[] = {"",  "+",  "-", "*",  "/",  "%",  "<<", ">>", "&", "|", "^",
                                       "<", "<=", ">", ">=", "==", "!=", "&&", "||", "-", "~", "!"};
    return symbols[static_cast<int>(op)];
}

inline bool gives_bool(operation op) {
    return op >= operation::less && op <= operation::logical_or;
}

/// Whether `a op b` may overflow a signed type. That is undefined in C, and a driver's compiler would then not compute
/// what the bounds say. The interior rules out an overflow where a compiler gains from knowing that: in a loop's step,
/// and in an `int` that varies.
inline bool may_overflow(builder& kernel, operation op, const value& a, const value& b) {
    const bool can_grow = op == operation::add || op == operation::subtract || op == operation::multiply;
    if (a.of->kind != type_kind::signed_integer || !can_grow) return false;
    proof& bounds = kernel.bounds;
    const interval limits = values_of(*a.of);
    const term_id exact = bounds.apply(op, kernel.bound_of(a), kernel.bound_of(b));
    if (limits.contains(bounds.always(exact))) return false;
    const bool repays = kernel.is_in_step || (a.of->size == 4 && !bounds.is_fixed(exact));
    return !(kernel.is_interior && repays && bounds.oblige_within(exact, limits));
}

/// `a op b` in the unsigned type of `a`, where it wraps round.
inline std::string wrapping(builder& kernel, operation op, const value& a, const value& b) {
    return fill("(($type)((u$type)$a $op (u$type)$b))",
                {{"type", kernel.types.name(*a.of)}, {"a", a.code}, {"op", symbol_of(op)}, {"b", b.code}});
}

/// `a op b` on scalars, with no guard. Signed integers wrap round, and OpenCL C takes a shift's count modulo the width.
inline value infix(builder& kernel, operation op, const value& a, const value& b) {
    value result = rvalue(gives_bool(op) ? type_of<bool> : *a.of,
                          text("(", a.code, " ", symbol_of(op), " ", b.code, ")"), a.is_stable && b.is_stable);
    if (a.of->kind == type_kind::floating) return result;
    result.bound = kernel.bounds.apply(op, kernel.bound_of(a), kernel.bound_of(b), values_of(*result.of));
    if (kernel.is_interior && gives_bool(op)) result.bound = kernel.bounds.assume_usual(result.bound);
    const interval known = kernel.bounds.always(result.bound);
    if (known.is_single()) return integer_constant(kernel, *result.of, known.low);
    const bool is_shift = op == operation::shift_left || op == operation::shift_right;
    if (!is_shift && kernel.narrow(a, b) && kernel.bounds.narrow(result.bound)) {
        result.code = text("(", as_int(a.code), " ", symbol_of(op), " ", as_int(b.code), ")");
        if (!gives_bool(op)) result.code = text(widened_int, result.code, ")");
    } else if ((op == operation::shift_left && a.of->kind == type_kind::signed_integer) ||
               may_overflow(kernel, op, a, b)) {
        result.code = wrapping(kernel, op, a, b);
    }
    return result;
}

/// The lesser or greater of two scalars, and `a` if they tie or either is NaN, as in std::min and std::max.
inline value extreme(builder& kernel, operation op, const value& a, const value& b) {
    const value x = pinned(kernel, a), y = pinned(kernel, b);
    value result =
        select(kernel, infix(kernel, op == operation::minimum ? operation::less : operation::greater, y, x), y, x);
    if (x.of->is_integer()) result.bound = kernel.bounds.apply(op, kernel.bound_of(x), kernel.bound_of(y));
    return result;
}

/// Integer `/` and `%` by a divisor that is not zero. No device divides integers fast, and a CPU not in vectors, so a
/// divisor that stays the same gives way to its reciprocal. Moving the dividend half a unit from zero puts the quotient
/// further from any integer than rounding can move it, if the real type has four bits to spare.
inline value division(builder& kernel, operation op, const value& a, const value& b) {
    const interval dividend = kernel.bounds.always(kernel.bound_of(a));
    const term_id divisor = kernel.bound_of(b);
    const bool fits_float = dividend.magnitude() < 1 << 19;
    if (a.of->size != 4 || !kernel.bounds.is_fixed(divisor) || kernel.bounds.always(divisor).is_single() ||
        !(fits_float || (kernel.device.is_cpu && kernel.device.has_doubles)))
        return infix(kernel, op, a, b);
    const value x = pinned(kernel, a), y = pinned(kernel, b);
    value result = infix(kernel, op, x, y);
    const std::string quotient = fill("(($int)((($real)$x + $half) * (1 / ($real)$y)))",
                                      {{"int", kernel.types.name(*a.of)},
                                       {"real", kernel.types.name(fits_float ? type_of<float> : type_of<double>)},
                                       {"x", x.code},
                                       {"half", dividend.low >= 0 ? "0.5f" : text("(", x.code, " < 0 ? -0.5f : 0.5f)")},
                                       {"y", y.code}});
    result.code = op == operation::divide ? quotient : text("(", x.code, " - ", quotient, " * ", y.code, ")");
    return result;
}

/// Integer `/` and `%`. Dividing by zero, or the lowest number by -1, is a fault and gives zero.
inline value checked_division(builder& kernel, operation op, const value& a, const value& b) {
    const term_id divisor = kernel.bound_of(b);
    if (kernel.bounds.always(divisor).high < -1 ||
        is_proved(kernel, kernel.bounds.plus(divisor, -1), kernel.bounds.constant(unbounded.high)))
        return division(kernel, op, a, b);

    const value x = pinned(kernel, a), y = pinned(kernel, b);
    std::string condition = text("(", y.code, " != 0)");
    if (x.of->kind == type_kind::signed_integer)
        condition = both(condition, text("((", y.code, " != -1) | (", x.code,
                                         " != ", integer_constant(kernel, *x.of, values_of(*x.of).low).code, "))"));
    const std::string ok = emit_check(kernel, bare(condition), fault_kind::division, "", {x, y}, {});
    return rvalue(*x.of, text("((", ok, " ? ", x.code, " : 0) ", symbol_of(op), " (", ok, " ? ", y.code, " : 1))"),
                  true, kernel.bounds.fallible(kernel.bounds.apply(op, kernel.bound_of(x), divisor, values_of(*x.of))));
}

inline value all_equal(builder& kernel, const value& a, const value& b) {
    const value left = pinned(kernel, a), right = pinned(kernel, b);
    const auto part = [&](const value& v, int k) {
        return v.of->has_axes() ? coordinates(kernel, v)[static_cast<std::size_t>(k)] : lane_of(kernel, v, text(k));
    };
    std::string all;
    for (int k = 0; k < a.of->count; ++k)
        all = both(all, infix(kernel, operation::equal, part(left, k), part(right, k)).code);
    return rvalue(type_of<bool>, all, true);
}

inline value unary(builder& kernel, operation op, const value& v) {
    if (v.of->kind == type_kind::vector)
        return lane_wise(kernel, *v.of, v, v, [&](const value& x, const value&) { return unary(kernel, op, x); });
    if (op == operation::none || op == operation::add) return v;
    if (op == operation::negate && v.of->is_integer()) {
        const type& promoted = v.of->size < 4 ? type_of<int> : *v.of;
        const value zero = integer_constant(kernel, promoted, 0);
        return convert(kernel, infix(kernel, operation::subtract, zero, convert(kernel, v, promoted)), *v.of);
    }
    value result = rvalue(*v.of, text("(", symbol_of(op), v.code, ")"), v.is_stable);
    if (op == operation::logical_not)
        result.bound = kernel.bounds.apply(operation::subtract, kernel.bounds.constant(1), kernel.bound_of(v));
    return result;
}

/// Any binary operation. `minimum` and `maximum` are the reductions' own, which propagate NaN.
inline value binary(builder& kernel, operation op, const value& a, const value& b) {
    if (!a.of->is_scalar() || !b.of->is_scalar()) {
        if (op == operation::equal) return all_equal(kernel, a, b);
        if (op == operation::not_equal) return unary(kernel, operation::logical_not, all_equal(kernel, a, b));
        return lane_wise(kernel, a.of->is_scalar() ? *b.of : *a.of, a, b,
                         [&](const value& x, const value& y) { return binary(kernel, op, x, y); });
    }
    if (op == operation::minimum || op == operation::maximum) {
        if (a.of->kind != type_kind::floating) return extreme(kernel, op, a, b);
        const value y = pinned(kernel, b);
        return select(kernel, infix(kernel, operation::not_equal, y, y), y, extreme(kernel, op, a, y));
    }
    if (a.of->size < 4 && !gives_bool(op)) // lanes and reductions of narrow integers
        return convert(kernel, binary(kernel, op, convert(kernel, a, type_of<int>), convert(kernel, b, type_of<int>)),
                       *a.of);
    if (a.of->is_integer() && (op == operation::divide || op == operation::remainder))
        return checked_division(kernel, op, a, b);
    return infix(kernel, op, a, b);
}

/// nd::saturate_cast.
inline value saturate(builder& kernel, const value& v, const type& to) {
    if (to.kind == type_kind::vector)
        return lane_wise(kernel, to, v, v,
                         [&](const value& x, const value&) { return saturate(kernel, x, *to.element); });
    const bool is_floating = v.of->kind == type_kind::floating;
    if (!to.is_integer() || (!is_floating && values_of(to).contains(values_of(*v.of)))) return convert(kernel, v, to);

    // Comparisons vectorise, and are exact on every driver, which convert_*_sat is not.
    const value x = pinned(kernel, v);
    const interval limits = values_of(to);
    if (!is_floating) {
        const interval from = values_of(*v.of);
        const value low = integer_constant(kernel, *v.of, std::max(limits.low, from.low));
        const value high = integer_constant(kernel, *v.of, std::min(limits.high, from.high));
        return convert(kernel, extreme(kernel, operation::minimum, extreme(kernel, operation::maximum, x, low), high),
                       to);
    }
    const bool is_signed = to.kind == type_kind::signed_integer;
    const std::string end = floating_constant(kernel, *v.of, text("0x1p", 8 * to.size - (is_signed ? 1 : 0))).code;
    return rvalue(to,
                  fill("($x >= $end ? $high : $x > $start ? ($to)$x : $x == $x ? $low : ($to)0)",
                       {{"x", x.code},
                        {"start", is_signed ? "-" + end : "0"},
                        {"end", end},
                        {"to", kernel.types.name(to)},
                        {"low", integer_constant(kernel, to, limits.low).code},
                        {"high", integer_constant(kernel, to, limits.high).code}}),
                  true);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
