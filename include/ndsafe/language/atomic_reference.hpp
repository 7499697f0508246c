#pragma once

#include <ndsafe/language/combine.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace ndsafe {

/// What devices can update atomically: integers and floats of 32 or 64 bits.
template <class T>
concept atomic_element = scalar<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// One element of an `nd::atomic` or an `nd::shared_atomic`. Each `fetch_` returns the value that it replaced.
/// No operation orders any other access, as with `std::memory_order_relaxed`.
template <atomic_element T>
class atomic_reference {
public:
    constexpr explicit atomic_reference(T& element) : element_{element} {}

    constexpr T load() const { return element_; }
    constexpr void store(T value) const { element_ = value; }
    constexpr T exchange(T value) const { return std::exchange(element_, value); }

    /// Stores `desired` if the element has the bits of `expected`, and otherwise loads it into `expected`.
    constexpr bool compare_exchange_strong(T& expected, T desired) const {
        using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        const bool is_same = std::bit_cast<bits>(element_) == std::bit_cast<bits>(expected);
        is_same ? element_ = desired : expected = element_;
        return is_same;
    }

    /// Integers wrap on overflow.
    constexpr T fetch_add(T value) const { return exchange(detail::sum_of(element_, value)); }
    constexpr T fetch_sub(T value) const {
        if constexpr (std::floating_point<T>)
            return fetch_add(-value);
        else
            return fetch_add(static_cast<T>(0 - static_cast<std::uint64_t>(value)));
    }
    constexpr void operator+=(T value) const { fetch_add(value); }
    constexpr void operator-=(T value) const { fetch_sub(value); }

    constexpr T fetch_and(T value) const
        requires std::integral<T>
    {
        return exchange(element_ & value);
    }
    constexpr T fetch_or(T value) const
        requires std::integral<T>
    {
        return exchange(element_ | value);
    }
    constexpr T fetch_xor(T value) const
        requires std::integral<T>
    {
        return exchange(element_ ^ value);
    }

    /// NaN propagates.
    constexpr T fetch_min(T value) const { return exchange(detail::minimum_of(element_, value)); }
    /// NaN propagates.
    constexpr T fetch_max(T value) const { return exchange(detail::maximum_of(element_, value)); }

private:
    T& element_; // the host runs one item at a time, so plain updates are atomic
};

} // namespace ndsafe
