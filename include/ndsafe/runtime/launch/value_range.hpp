#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/saturate_cast.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <locale>
#include <sstream>
#include <string>

// Whether a user's number survives its conversion to the type that a device takes it in.

namespace ndsafe::detail {

/// Whether `To` has a value that is exactly `value`.
template <scalar To, std::integral From>
constexpr bool can_hold(From value) {
    const To converted = saturate_cast<To>(value);
    if constexpr (std::floating_point<To>) {
        // The way back would hide a value that has been rounded up past the greatest `From`.
        constexpr To past_greatest = 2 * static_cast<To>(std::uint64_t{1} << (std::numeric_limits<From>::digits - 1));
        if (converted >= past_greatest) return false;
    }
    return saturate_cast<From>(converted) == value;
}

/// Whether converting `value` to `To` does no more than round it. A number that becomes zero or infinite does not fit,
/// and an integer type holds only whole numbers.
template <class To, class From>
constexpr bool fits_in(const From& value) {
    if constexpr (is_vec<From>) {
        for (int k = 0; k < From::lanes; ++k)
            if (!fits_in<typename To::value_type>(value[k])) return false;
        return true;
    } else if constexpr (std::integral<From> && std::integral<To>) {
        return can_hold<To>(value);
    } else if constexpr (std::floating_point<From> && std::integral<To>) {
        const To converted = saturate_cast<To>(value);
        return is_finite(value) && can_hold<From>(converted) && static_cast<From>(converted) == value;
    } else if constexpr (std::same_as<From, double> && std::same_as<To, float>) {
        // The bits of magnitudes are in the order of their values, and -ffast-math cannot change how they compare.
        const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number) << 1U; };
        const bool rounds_to_zero = bits(value) > 0 && bits(value) <= bits(0x1p-150);
        const bool rounds_to_infinity =
            bits(value) >= bits(0x1.ffffffp127) && bits(value) <= bits(std::numeric_limits<double>::max());
        return !rounds_to_zero && !rounds_to_infinity;
    } else {
        return true;
    }
}

/// A scalar or a vector as messages show it.
template <class T>
NDSAFE_DETAIL_COLD std::string value_text(const T& value) {
    std::ostringstream shown;
    shown.imbue(std::locale::classic());
    shown.precision(std::numeric_limits<double>::digits10);
    if constexpr (is_vec<T>)
        shown << value;
    else
        shown << +value;
    return shown.str();
}

} // namespace ndsafe::detail
