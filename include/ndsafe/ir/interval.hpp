#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/tree.hpp>

#include <algorithm>

namespace ndsafe::detail::ir {

/// Holds any sum of 64-bit values, signed or not.
__extension__ using wide = __int128;

/// The integers from `low` to `high`, both included.
struct interval {
    wide low = 0;
    wide high = 0;

    bool contains(const interval& other) const { return low <= other.low && other.high <= high; }
    bool is_single() const { return low == high; }
    wide magnitude() const { return std::max(-low, high); }
};

/// Wider than every integer type, so that it never passes for a bound.
inline constexpr interval unbounded{-(wide{1} << 65), wide{1} << 65};

inline interval values_of(const type& integer) {
    if (integer.kind == type_kind::boolean) return {0, 1};
    const wide count = wide{1} << (8 * integer.size);
    return integer.kind == type_kind::signed_integer ? interval{-count / 2, count / 2 - 1} : interval{0, count - 1};
}

inline interval hull(const interval& a, const interval& b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// The bounds of a function that is monotonic in each argument.
inline interval over_corners(const interval& a, const interval& b, wide (*f)(wide, wide)) {
    const wide p = f(a.low, b.low), q = f(a.low, b.high), r = f(a.high, b.low), s = f(a.high, b.high);
    return {std::min({p, q, r, s}), std::max({p, q, r, s})};
}

/// The bounds of a bool.
inline interval truth(bool is_certain, bool is_impossible) {
    return {is_certain ? 1 : 0, is_impossible ? 0 : 1};
}

/// Bounds on `a op b` before it wraps to its type. A divisor that may not be positive gives no bounds.
inline interval apply(operation op, const interval& a, const interval& b) {
    constexpr interval safe_shifts{0, 31};
    switch (op) {
    case operation::add: return {a.low + b.low, a.high + b.high};
    case operation::subtract: return {a.low - b.high, a.high - b.low};
    case operation::minimum: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case operation::maximum: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case operation::multiply:
        if (std::min(a.magnitude(), b.magnitude()) > wide{1} << 60) break;
        return over_corners(a, b, [](wide x, wide y) { return x * y; });
    case operation::divide:
        if (b.low <= 0) break;
        return over_corners(a, b, [](wide x, wide y) { return x / y; });
    case operation::remainder:
        if (b.low <= 0) break;
        return {std::clamp<wide>(a.low, 1 - b.high, 0), std::clamp<wide>(a.high, 0, b.high - 1)};
    case operation::shift_left:
        if (!safe_shifts.contains(b)) break;
        return over_corners(a, b, [](wide x, wide y) { return x * (wide{1} << y); });
    case operation::shift_right:
        if (!safe_shifts.contains(b)) break;
        return over_corners(a, b, [](wide x, wide y) { return x >> y; });
    case operation::bit_and:
        if (a.low < 0 && b.low < 0) break;
        return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case operation::bit_or:
    case operation::bit_xor:
        if (a.low < 0 || b.low < 0) break;
        return {0, a.high + b.high};
    case operation::less: return truth(a.high < b.low, a.low >= b.high);
    case operation::less_equal: return truth(a.high <= b.low, a.low > b.high);
    case operation::greater: return apply(operation::less, b, a);
    case operation::greater_equal: return apply(operation::less_equal, b, a);
    case operation::equal: return truth(hull(a, b).is_single(), a.high < b.low || b.high < a.low);
    case operation::not_equal: return apply(operation::subtract, {1, 1}, apply(operation::equal, a, b));
    case operation::logical_and: return apply(operation::minimum, a, b);
    case operation::logical_or: return apply(operation::maximum, a, b);
    case operation::none:
    case operation::negate:
    case operation::bit_not:
    case operation::logical_not: break;
    }
    return unbounded;
}

} // namespace ndsafe::detail::ir
