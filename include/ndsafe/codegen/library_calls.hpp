#pragma once

#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/places.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <string>
#include <string_view>

// The standard library's functions. Most have a built-in of the same name and meaning; this file lists the others.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct library_formula {
    std::string_view name;
    std::string_view formula; // $a, $b and $c are the arguments; $type is the first one's, and $bits its width
};

inline constexpr library_formula library_formulas[] = {
    {"isnan", "isnan($a) != 0"},
    {"isinf", "isinf($a) != 0"},
    {"isfinite", "isfinite($a) != 0"},
    {"isnormal", "isnormal($a) != 0"},
    {"signbit", "signbit($a) != 0"},
    {"nearbyint", "rint($a)"},
    {"lround", "round($a)"},
    {"llround", "round($a)"},
    {"lrint", "rint($a)"},
    {"llrint", "rint($a)"},
    {"scalbn", "ldexp($a, $b)"},
    {"countl_zero", "clz($a)"},
    {"countr_zero", "popcount(($type)(~$a & ($a - 1)))"},
    {"has_single_bit", "popcount($a) == 1"},
    {"rotl", "rotate($a, ($type)($b & ($bits - 1)))"},
    {"rotr", "rotate($a, ($type)(-(long)$b & ($bits - 1)))"},
    {"lerp", "($a <= 0 && $b >= 0) || ($a >= 0 && $b <= 0) ? $c * $b + (1 - $c) * $a : $c == 1 ? $b : "
             "($c > 1) == ($b > $a) ? fmax($b, $a + $c * ($b - $a)) : fmin($b, $a + $c * ($b - $a))"},
};

/// std::bit_cast, for any two data types of one size.
inline value reinterpret(builder& kernel, const value& v, const type& to) {
    const std::string both_ways = kernel.fresh("bits");
    kernel.line("const union { ", kernel.types.name(*v.of), " from; ", kernel.types.name(to), " to; } ", both_ways,
                " = {", bare(v.code), "};");
    return rvalue(to, both_ways + ".to", true);
}

inline value library_call(builder& kernel, std::string_view name, const type& result, values arguments) {
    if (name == "min") return extreme(kernel, operation::minimum, arguments[0], arguments[1]);
    if (name == "max") return extreme(kernel, operation::maximum, arguments[0], arguments[1]);
    if (name == "clamp")
        return extreme(kernel, operation::minimum, extreme(kernel, operation::maximum, arguments[0], arguments[1]),
                       arguments[2]);
    if (name == "bit_cast") return reinterpret(kernel, arguments[0], result);

    for (value& argument : arguments) {
        // A literal has the wrong type for an overloaded built-in if it stands for a narrow integer.
        if (argument.of->size < 4) argument.code = text("((", kernel.types.name(*argument.of), ")", argument.code, ")");
        argument = pinned(kernel, argument);
    }
    const value& first = arguments[0];
    if (name == "abs" && result.is_integer()) { // the built-in is unsigned
        value magnitude = extreme(kernel, operation::maximum, first, unary(kernel, operation::negate, first));
        const term_id zero = kernel.bounds.constant(0);
        if (kernel.bounds.always(kernel.bound_of(first)).low > values_of(result).low)
            magnitude.bound = kernel.bounds.between(zero, magnitude.bound);
        return magnitude;
    }

    std::string formula = text(name == "abs" ? "fabs" : name, "($a", arguments.size() > 1 ? ", $b" : "",
                               arguments.size() > 2 ? ", $c)" : ")");
    if (name == "hypot" && arguments.size() == 3) formula = "hypot(hypot($a, $b), $c)";
    for (const library_formula& special : library_formulas)
        if (special.name == name) formula = special.formula;

    const auto argument = [&](std::size_t k) { return k < arguments.size() ? arguments[k].code : std::string{}; };
    const std::string code = fill(formula, {{"a", argument(0)},
                                            {"b", argument(1)},
                                            {"c", argument(2)},
                                            {"type", kernel.types.name(*first.of)},
                                            {"bits", 8 * first.of->size}});
    if (!result.is_integer()) return rvalue(result, text("(", code, ")"), true);
    if (first.of->kind == type_kind::floating)
        return convert(kernel, rvalue(*first.of, text("(", code, ")"), true), result);
    return rvalue(result, text("((", kernel.types.name(result), ")(", code, "))"), true);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
