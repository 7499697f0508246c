#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/interval.hpp>

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>

// Bounds on floating values, which show that some conversions to integers cannot fail. They are computed with finite
// numbers only, so they hold however the host is compiled.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

struct real_interval {
    /// A bound of this magnitude is none at all, so the value may be infinite.
    static constexpr double far = 1e30;

    double low = -far;
    double high = far;
    bool may_be_nan = true;

    bool is_finite() const { return !may_be_nan && low > -far && high < far; }

    /// Whether every value, without its fraction, is among these integers.
    bool truncates_into(const interval& limits) const {
        return is_finite() && limits.contains({static_cast<wide>(low), static_cast<wide>(high)});
    }
};

/// The bounds of a result that lies from `low` to `high` before it is rounded, with room for any driver's error.
inline real_interval rounded_from(double low, double high) {
    constexpr double error = 1e-6, far = real_interval::far;
    return {std::clamp(low - error * std::abs(low), -far, far / 2),
            std::clamp(high + error * std::abs(high), -far / 2, far), false};
}

inline real_interval real_literal(std::string_view spelling) {
    std::istringstream reader{std::string{spelling}};
    reader.imbue(std::locale::classic());
    double value = 0;
    const bool is_decimal = spelling.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
    return is_decimal && reader >> value && value < real_interval::far ? rounded_from(value, value) : real_interval{};
}

inline real_interval hull(const real_interval& a, const real_interval& b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

inline real_interval negated(const real_interval& a) {
    return {-a.high, -a.low, a.may_be_nan};
}

/// Bounds on `a op b`. `minimum` and `maximum` give `a` if either is NaN, as std::min and std::max do.
inline real_interval apply(operation op, const real_interval& a, const real_interval& b) {
    if (op == operation::maximum) return negated(apply(operation::minimum, negated(a), negated(b)));
    if (op == operation::minimum)
        return {std::min(a.low, b.low), b.may_be_nan ? a.high : std::min(a.high, b.high), a.may_be_nan};
    if (!a.is_finite() || !b.is_finite()) return {};
    if (op == operation::add) return rounded_from(a.low + b.low, a.high + b.high);
    if (op == operation::subtract) return apply(operation::add, a, negated(b));
    if (op == operation::divide && b.low * real_interval::far > 1)
        return apply(operation::multiply, a, rounded_from(1 / b.high, 1 / b.low));
    if (op != operation::multiply) return {};
    const double p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
    return rounded_from(std::min({p, q, r, s}), std::max({p, q, r, s}));
}

/// Bounds on a function of `std`. `b` is its second argument, if it has one.
inline real_interval apply(std::string_view function, const real_interval& a, const real_interval& b) {
    if (function == "fmax") return negated(apply("fmin", negated(a), negated(b)));
    if (function == "fmin") {
        const real_interval first = apply(operation::minimum, a, b), second = apply(operation::minimum, b, a);
        return {first.low, std::max(first.high, second.high), a.may_be_nan && b.may_be_nan};
    }
    if (!a.is_finite()) return {};
    if (function == "fabs" || function == "abs") return {0, std::max(-a.low, a.high), false};
    if (function == "sqrt" && a.low >= 0) return rounded_from(0, std::sqrt(a.high));
    if (function == "floor") return {std::floor(a.low), std::floor(a.high), false};
    if (function == "ceil" || function == "trunc") return {std::floor(a.low), std::ceil(a.high), false};
    const bool is_nearest = function.ends_with("round") || function.ends_with("rint") || function == "nearbyint";
    return is_nearest ? real_interval{std::ceil(a.low - 0.5), std::floor(a.high + 0.5), false} : real_interval{};
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
