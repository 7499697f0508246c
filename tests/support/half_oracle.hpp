#pragma once

#include <ndsafe/core/half.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

// IEEE 754 binary16 by its definition, in arithmetic on doubles.

namespace support {

inline double value_of_half(std::uint16_t bits) {
    const int exponent = bits / 1024 % 32, fraction = bits % 1024;
    const double beyond = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    const double magnitude = exponent == 31  ? beyond
                             : exponent == 0 ? std::ldexp(fraction, -24)
                                             : std::ldexp(1024 + fraction, exponent - 25);
    return std::copysign(magnitude, bits < 0x8000 ? 1 : -1);
}

inline double value_of(ndsafe::half number) {
    return value_of_half(std::bit_cast<std::uint16_t>(number));
}

/// The value of the nearest half, and of the even one on a tie.
inline double nearest_half(double value) {
    if (!std::isfinite(value) || value == 0) return value;
    const int last_place = std::max(std::ilogb(value), -14) - 10;
    const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
    return std::abs(rounded) > 65504 ? std::copysign(std::numeric_limits<double>::infinity(), value) : rounded;
}

/// Tells zeros of different signs apart, and takes all NaNs for one.
inline bool is_same_number(double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

inline std::vector<ndsafe::half> all_halves() {
    std::vector<ndsafe::half> all;
    for (int bits = 0; bits < 65536; ++bits)
        all.push_back(std::bit_cast<ndsafe::half>(static_cast<std::uint16_t>(bits)));
    return all;
}

/// Every half, every midpoint between two and the extremes of `T`, with their neighbours in `T` and with both signs.
template <class T>
std::vector<T> rounding_cases() {
    using limits = std::numeric_limits<T>;
    std::vector<T> cases;
    const auto add = [&](T x) {
        for (const T near : {x, std::nextafter(x, T{0}), std::nextafter(x, limits::infinity())})
            cases.insert(cases.end(), {near, -near});
    };
    for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
        const double low = value_of_half(bits);
        const double high = bits == 0x7bff ? 65536 : value_of_half(static_cast<std::uint16_t>(bits + 1));
        add(static_cast<T>(low));
        add(static_cast<T>((low + high) / 2));
    }
    for (const T extreme : {T{65536}, T{131072}, T{0x1p-26F}, T{0x1p-126F}, T{0x1p127F}, limits::min(), limits::max(),
                            limits::infinity(), limits::quiet_NaN()})
        add(extreme);
    // A NaN whose payload lies wholly in the bits that a half drops.
    using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    cases.push_back(std::bit_cast<T>(std::bit_cast<bits>(limits::infinity()) + 1));
    return cases;
}

} // namespace support
