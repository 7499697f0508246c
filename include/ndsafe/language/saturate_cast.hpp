#pragma once

#include <ndsafe/core/half.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/combine.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ndsafe {

/// Converts like `static_cast`, except that a value beyond an integer type gives its nearest limit, and NaN gives 0.
template <scalar To, scalar From>
constexpr To saturate_cast(From value) {
    constexpr To lowest = std::numeric_limits<To>::lowest();
    constexpr To highest = std::numeric_limits<To>::max();
    if constexpr (integer<To> && std::floating_point<From>) {
        if (detail::is_nan(value)) return 0;
        if (value <= static_cast<From>(lowest)) return lowest;
        // Where `From` cannot hold `highest`, it rounds up to the first value that is too large.
        if (value >= static_cast<From>(highest)) return highest;
    } else if constexpr (integer<To>) {
        if constexpr (std::is_signed_v<From>)
            if (value < 0) return std::int64_t{value} < std::int64_t{lowest} ? lowest : static_cast<To>(value);
        if (static_cast<std::uint64_t>(value) > std::uint64_t{highest}) return highest;
    }
    return static_cast<To>(value);
}

template <scalar To>
constexpr To saturate_cast(std::same_as<half> auto value) {
    return saturate_cast<To>(float{value});
}

/// Converts each lane. `To` is a vector with as many lanes.
template <class To, class From, int Lanes>
    requires(detail::is_vec<To> && To::lanes == Lanes)
constexpr To saturate_cast(const vec<From, Lanes>& value) {
    To result{};
    for (int k = 0; k < Lanes; ++k)
        result[k] = saturate_cast<typename To::value_type>(value[k]);
    return result;
}

} // namespace ndsafe
