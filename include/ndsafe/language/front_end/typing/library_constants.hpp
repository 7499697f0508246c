#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/operators.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstddef>
#include <cstdint>

// `std::numeric_limits`, `std::numbers`, and what the macros INFINITY, NAN and HUGE_VAL expand to.

namespace ndsafe::detail::front_end {

struct floating_constant {
    word name;
    word for_double;
    word for_float{}; // where it differs
};

inline constexpr floating_constant floating_limits[] = {
    {"max", "1.7976931348623157e+308", "3.40282347e+38"},
    {"min", "2.2250738585072014e-308", "1.17549435e-38"},
    {"epsilon", "2.220446049250313e-16", "1.1920929e-7"},
    {"denorm_min", "4.9406564584124654e-324", "1.40129846e-45"},
    {"infinity", "inf"},
    {"quiet_NaN", "nan"},
};

inline constexpr floating_constant mathematical_constants[] = {
    {"pi", "3.141592653589793238462643383279502884"},        {"e", "2.718281828459045235360287471352662498"},
    {"log2e", "1.442695040888963407359924681001892137"},     {"log10e", "0.434294481903251827651128918916605082"},
    {"inv_pi", "0.318309886183790671537767526745028724"},    {"inv_sqrtpi", "0.564189583547756286948079451560772586"},
    {"ln2", "0.693147180559945309417232121458176568"},       {"ln10", "2.302585092994045684017991454684364208"},
    {"sqrt2", "1.414213562373095048801688724209698079"},     {"sqrt3", "1.732050807568877293527446341505872367"},
    {"inv_sqrt3", "0.577350269189625764509148780501957456"}, {"egamma", "0.577215664901532860606512090082402431"},
    {"phi", "1.618033988749894848204586834365638118"},
};

/// Null if the table lacks the name.
template <std::size_t Count>
constexpr node* look_up_constant(workspace& work, const floating_constant (&table)[Count], word name, const type& of) {
    for (const floating_constant& entry : table)
        if (entry.name == name)
            return make_floating(work, of,
                                 of.size == 4 && entry.for_float.size > 0 ? entry.for_float : entry.for_double);
    return nullptr;
}

constexpr int binary_digits(const type& of) {
    if (of.kind == type_kind::floating) return of.size == 4 ? 24 : 53;
    if (of.kind == type_kind::boolean) return 1;
    return static_cast<int>(8 * of.size) - (of.kind == type_kind::signed_integer ? 1 : 0);
}

/// `std::numeric_limits<T>::name()`, or null.
constexpr node* limit_function(workspace& work, word name, const type& of) {
    if (of.kind == type_kind::floating)
        return name == "lowest" ? negated(work, look_up_constant(work, floating_limits, "max", of))
                                : look_up_constant(work, floating_limits, name, of);
    const std::uint64_t highest = ~std::uint64_t{0} >> (64 - binary_digits(of));
    if (name == "max") return make_integer(work, of, static_cast<std::int64_t>(highest));
    if (name == "min" || name == "lowest")
        return make_integer(work, of, of.kind == type_kind::signed_integer ? static_cast<std::int64_t>(~highest) : 0);
    return name == "epsilon" || name == "infinity" || name == "quiet_NaN" ? make_zero(work, of) : nullptr;
}

constexpr node* make_boolean(workspace& work, bool value) {
    return make_integer(work, type_of<bool>, value ? 1 : 0);
}

/// `std::name<T>` for a trait that ends in `_v`, or null.
constexpr node* type_trait(workspace& work, word name, const type& asked) {
    const type& of = asked.is_enum() ? type_of<void> : asked; // neither has any of these traits
    if (name == "is_floating_point_v") return make_boolean(work, of.kind == type_kind::floating);
    if (name == "is_integral_v") return make_boolean(work, is_integral(of));
    if (name == "is_arithmetic_v") return make_boolean(work, of.is_scalar());
    if (name == "is_signed_v")
        return make_boolean(work, of.kind == type_kind::signed_integer || of.kind == type_kind::floating);
    if (name == "is_unsigned_v")
        return make_boolean(work, of.kind == type_kind::unsigned_integer || of.kind == type_kind::boolean);
    return nullptr;
}

/// `std::numeric_limits<T>::name`, or null.
constexpr node* limit_constant(workspace& work, word name, const type& of) {
    if (name == "digits") return make_integer(work, type_of<int>, binary_digits(of));
    if (name == "is_signed") return type_trait(work, "is_signed_v", of);
    if (name == "is_integer") return type_trait(work, "is_integral_v", of);
    return name == "has_infinity" || name == "has_quiet_NaN" ? type_trait(work, "is_floating_point_v", of) : nullptr;
}

/// The value that a compiler's built-in function gives, or null.
constexpr node* built_in_constant(workspace& work, word name) {
    if (name == "__builtin_inff" || name == "__builtin_huge_valf") return make_floating(work, type_of<float>, "inf");
    if (name == "__builtin_inf" || name == "__builtin_huge_val") return make_floating(work, type_of<double>, "inf");
    if (name == "__builtin_nanf") return make_floating(work, type_of<float>, "nan");
    return name == "__builtin_nan" ? make_floating(work, type_of<double>, "nan") : nullptr;
}

} // namespace ndsafe::detail::front_end
