#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/core/type_name.hpp>
#include <ndsafe/core/vec.hpp>

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ndsafe {

/// An IEEE 754 binary16 number, which is a way to store a `float` in two bytes: arithmetic on it is that of `float`.
class half {
public:
    half() = default;

    /// Rounds once, to the nearest and to even on a tie. From 65,520 up the result is infinite.
    template <scalar T>
    constexpr half(T value) : bits_{rounded(static_cast<double>(value))} {}

    constexpr operator float() const {
        const std::uint32_t exponent = bits_ >> 10U & 0x1fU, fraction = bits_ & 0x3ffU;
        const std::uint32_t magnitude = exponent == 0    ? std::bit_cast<std::uint32_t>(float(fraction) * 0x1p-24F)
                                        : exponent == 31 ? 0x7f80'0000U | fraction << 13U
                                                         : (exponent + 127 - 15) << 23U | fraction << 13U;
        return std::bit_cast<float>((bits_ & 0x8000U) << 16U | magnitude);
    }

    constexpr half& operator+=(detail::number auto b) { return *this = *this + operand(b); }
    constexpr half& operator-=(detail::number auto b) { return *this = *this - operand(b); }
    constexpr half& operator*=(detail::number auto b) { return *this = *this * operand(b); }
    constexpr half& operator/=(detail::number auto b) { return *this = *this / operand(b); }

private:
    template <class T, class Computed = std::conditional_t<std::is_same_v<T, double>, double, float>>
    static constexpr Computed operand(T value) {
        return static_cast<Computed>(value);
    }

    // This works on the bits, so that neither the rounding mode nor -ffast-math has a say.
    static constexpr std::uint16_t rounded(double value) {
        constexpr std::uint64_t one = 1, leading_one = one << 52U;
        const auto bits = std::bit_cast<std::uint64_t>(value);
        const std::uint64_t sign = bits >> 48U & 0x8000U, fraction = bits & (leading_one - 1);
        const int exponent = static_cast<int>(bits >> 52U & 0x7ffU) - 1023;
        if (exponent > 15)
            return static_cast<std::uint16_t>(sign | (exponent == 1024 && fraction != 0 ? 0x7e00 : 0x7c00));
        if (exponent < -25) return static_cast<std::uint16_t>(sign);
        const int dropped = 52 - 10 + (exponent < -14 ? -14 - exponent : 0);
        const std::uint64_t significand = leading_one | fraction;
        const std::uint64_t kept =
            (significand + (one << (dropped - 1)) - 1 + (significand >> dropped & 1U)) >> dropped;
        // The leading one, and any carry from the rounding, add to the exponent.
        const auto exponent_bits = static_cast<std::uint64_t>(exponent < -14 ? 0 : exponent + 14) << 10U;
        return static_cast<std::uint16_t>(sign | (exponent_bits + kept));
    }

    std::uint16_t bits_;
};

namespace detail {

/// To a device a half is a struct around its bits, so nothing can compute with it before the front end converts it.
template <>
struct description<half> {
    static constexpr field bits{"bits", &type_of<std::uint16_t>};
    static constexpr type value{.kind = type_kind::structure,
                                .size = 2,
                                .alignment = 2,
                                .count = 1,
                                .fields = &bits,
                                .name = "nd::half",
                                .identity = hash_of_name("ndsafe::half"),
                                .is_aggregate = false};
};

constexpr bool is_half(const type& of) {
    return of.identity == type_of<half>.identity;
}

/// A scalar or a half. Whatever looks at the values in an element must stop at these, and not go on to a half's bits.
constexpr bool is_number(const type& of) {
    return of.is_scalar() || is_half(of);
}

constexpr bool is_floating_number(const type& of) {
    return of.kind == type_kind::floating || is_half(of);
}

} // namespace detail

} // namespace ndsafe

template <>
class std::numeric_limits<ndsafe::half> : public std::numeric_limits<float> {
public:
    static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
    static constexpr int min_exponent = -13, min_exponent10 = -4, max_exponent = 16, max_exponent10 = 4;

    static constexpr ndsafe::half min() noexcept { return 0x1p-14; }
    static constexpr ndsafe::half max() noexcept { return 65504; }
    static constexpr ndsafe::half lowest() noexcept { return -65504; }
    static constexpr ndsafe::half epsilon() noexcept { return 0x1p-10; }
    static constexpr ndsafe::half round_error() noexcept { return 0.5; }
    static constexpr ndsafe::half denorm_min() noexcept { return 0x1p-24; }
    static constexpr ndsafe::half infinity() noexcept { return with_bits(0x7c00); }
    static constexpr ndsafe::half quiet_NaN() noexcept { return with_bits(0x7e00); }
    static constexpr ndsafe::half signaling_NaN() noexcept { return with_bits(0x7d00); }

private:
    static constexpr ndsafe::half with_bits(std::uint16_t bits) { return std::bit_cast<ndsafe::half>(bits); }
};
