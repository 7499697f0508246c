#pragma once

#include <ndsafe/core/vec.hpp>

#include <concepts>
#include <cstdint>

// What group reductions, scans and atomics compute on the host.

namespace ndsafe::detail {

/// Applies `combine` to two scalars, or to each pair of lanes of two vectors.
template <class T, class Combine>
constexpr T lane_wise(T a, const T& b, Combine combine) {
    if constexpr (is_vec<T>) {
        for (int k = 0; k < T::lanes; ++k)
            a[k] = combine(a[k], b[k]);
        return a;
    } else {
        return combine(a, b);
    }
}

/// Integers wrap, as a device's atomic addition does.
template <class T>
constexpr T sum_of(const T& a, const T& b) {
    return lane_wise(a, b, []<class Lane>(Lane p, Lane q) {
        if constexpr (std::floating_point<Lane>)
            return p + q;
        else
            return static_cast<Lane>(static_cast<std::uint64_t>(p) + static_cast<std::uint64_t>(q));
    });
}

template <scalar T>
constexpr bool is_nan(T value) {
    if constexpr (std::floating_point<T>) return __builtin_isnan(value);
    return false;
}

/// NaN propagates.
template <class T>
constexpr T minimum_of(const T& a, const T& b) {
    return lane_wise(a, b, [](auto p, auto q) { return q < p || is_nan(q) ? q : p; });
}

/// NaN propagates.
template <class T>
constexpr T maximum_of(const T& a, const T& b) {
    return lane_wise(a, b, [](auto p, auto q) { return q > p || is_nan(q) ? q : p; });
}

} // namespace ndsafe::detail
