#pragma once

#include <ndsafe/core/vec.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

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

/// Integers wrap.
template <class T>
constexpr T product_of(const T& a, const T& b) {
    return lane_wise(a, b, []<class Lane>(Lane p, Lane q) {
        if constexpr (std::floating_point<Lane>)
            return p * q;
        else
            return static_cast<Lane>(static_cast<std::uint64_t>(p) * static_cast<std::uint64_t>(q));
    });
}

/// The bits of a floating number without its sign. Tests of these hold under -ffast-math, where `std::isnan` is false.
template <std::floating_point T>
constexpr auto magnitude_bits(T value) {
    using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<bits>(value) & (~bits{0} >> 1U);
}

template <std::floating_point T>
inline constexpr std::uint64_t infinity_bits = sizeof(T) == 4 ? 0x7f800000U : 0x7ff0000000000000U;

template <std::floating_point T>
constexpr bool is_finite(T value) {
    return magnitude_bits(value) < infinity_bits<T>;
}

template <class T>
    requires(scalar<T> || std::is_enum_v<T>)
constexpr bool is_nan(T value) {
    if constexpr (std::floating_point<T>) return magnitude_bits(value) > infinity_bits<T>;
    return false;
}

/// NaN propagates.
template <class T>
constexpr T minimum_of(const T& a, const T& b) {
    return lane_wise(a, b, [](auto p, auto q) { return is_nan(q) || (!is_nan(p) && q < p) ? q : p; });
}

/// NaN propagates.
template <class T>
constexpr T maximum_of(const T& a, const T& b) {
    return lane_wise(a, b, [](auto p, auto q) { return is_nan(q) || (!is_nan(p) && q > p) ? q : p; });
}

} // namespace ndsafe::detail
