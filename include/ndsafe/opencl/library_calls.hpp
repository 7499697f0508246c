#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/halves.hpp>
#include <ndsafe/opencl/inline_maths.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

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

/// A conversion of the bits of a half to a float, or of a float or a double to those bits.
inline c_value half_conversion(kernel_text& kernel, std::string_view name, const type& from, const c_value& value) {
    kernel.types.require(half_conversions(kernel.device.is_cpu));
    if (from.size < 8) return {text("nd_", name, "(", value.text, ")")};
    kernel.types.require_doubles();
    kernel.types.require(rounding_to_odd);
    return {text("nd_to_half(nd_odd_float(", value.text, "))")};
}

/// `first` is the type of the first argument.
inline c_value library_call(kernel_text& kernel, const ir::instruction& step, const type& first,
                            const c_values& arguments) {
    const std::string_view name = step.spelling;
    if (name == "half_to_float" || name == "to_half") return half_conversion(kernel, name, first, arguments[0]);
    if (name == "exp" && first.size == 4 && kernel.device.quirks.calls_scalar_maths) {
        kernel.types.require(inline_exp);
        return {text("nd_exp(", arguments[0].text, ")")};
    }
    const bool is_magnitude = name == "abs" && step.of->is_integer(); // the built-in is unsigned, and never overflows
    c_value formula{text(name == "abs" && !is_magnitude ? "fabs" : name, "($a", arguments.size() > 1 ? ", $b" : "",
                         arguments.size() > 2 ? ", $c)" : ")")};
    if (is_magnitude) formula = {"$a < 0 ? -(u$type)$a : (u$type)$a", true};
    if (name == "hypot" && arguments.size() == 3) formula = {"hypot(hypot($a, $b), $c)"};
    for (const library_formula& special : library_formulas)
        if (special.name == name) formula = {std::string{special.formula}, true};

    const auto argument = [&](std::size_t k) { return k < arguments.size() ? arguments[k].operand() : std::string{}; };
    // A literal has the wrong type for an overloaded built-in if it stands for a narrow integer.
    formula.text = fill(formula.text, {{"a", first.size < 4 ? cast(kernel, first, arguments[0]).text : argument(0)},
                                       {"b", argument(1)},
                                       {"c", argument(2)},
                                       {"type", kernel.types.name(first)},
                                       {"bits", 8 * first.size}});
    return step.of->is_integer() ? cast(kernel, *step.of, formula) : formula;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
