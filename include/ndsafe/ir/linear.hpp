#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/interval.hpp>

#include <cstddef>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// A constant plus whole multiples of unknown integers, which are numbered from 0.
struct linear {
    struct term {
        std::size_t unknown;
        wide factor;
    };

    wide constant = 0;
    lean_vector<term> terms{}; // in the order of their unknowns, and none with a factor of 0

    static linear of_unknown(std::size_t unknown) { return {0, {{unknown, 1}}}; }

    bool is_constant() const { return terms.empty(); }
    bool is(wide number) const { return is_constant() && constant == number; }

    wide factor_of(std::size_t unknown) const {
        for (const term& each : terms)
            if (each.unknown == unknown) return each.factor;
        return 0;
    }

    /// The largest magnitude among its numbers.
    wide magnitude() const {
        wide most = constant < 0 ? -constant : constant;
        for (const term& each : terms)
            if (each.factor > most || -each.factor > most) most = each.factor < 0 ? -each.factor : each.factor;
        return most;
    }
};

/// Whether a product leaves room for a good many such to be added up.
inline bool can_multiply(wide a, wide b) {
    const double product = static_cast<double>(a) * static_cast<double>(b);
    return product < 0x1p110 && product > -0x1p110;
}

/// The quotient rounded down. `divisor` is positive.
inline wide floor_of(wide dividend, wide divisor) {
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/// `p * a + q * b`.
inline linear weighted_sum(wide p, const linear& a, wide q, const linear& b) {
    linear sum{p * a.constant + q * b.constant};
    const linear::term *left = a.terms.begin(), *right = b.terms.begin();
    const linear::term *const left_end = a.terms.end(), *const right_end = b.terms.end();
    while (left != left_end || right != right_end) {
        const bool takes_left = left != left_end && (right == right_end || left->unknown <= right->unknown);
        const bool takes_right = right != right_end && (left == left_end || right->unknown <= left->unknown);
        const linear::term next{takes_left ? left->unknown : right->unknown,
                                (takes_left ? p * left->factor : 0) + (takes_right ? q * right->factor : 0)};
        if (next.factor != 0) sum.terms.push_back(next);
        left += takes_left ? 1 : 0;
        right += takes_right ? 1 : 0;
    }
    return sum;
}

inline linear operator+(const linear& a, const linear& b) {
    return weighted_sum(1, a, 1, b);
}

inline linear operator-(const linear& a, const linear& b) {
    return weighted_sum(1, a, -1, b);
}

inline linear operator*(const linear& a, wide factor) {
    return weighted_sum(factor, a, 0, {});
}

inline linear operator+(linear a, wide number) {
    a.constant += number;
    return a;
}

/// That a sum is zero, or that it is zero or more.
struct constraint {
    linear sum;
    bool is_equation = false;
};

inline constraint equal(const linear& a, const linear& b) {
    return {a - b, true};
}

inline constraint at_most(const linear& a, const linear& b) {
    return {b - a};
}

inline constraint below(const linear& a, const linear& b) {
    return {b - a + -1};
}

/// All of these hold.
using constraints = lean_vector<constraint>;

/// At least one of these holds.
using alternatives = lean_vector<constraints>;

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
