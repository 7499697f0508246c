#pragma once

#include <ndsafe/language/combine.hpp>

#include <concepts>
#include <utility>

namespace ndsafe {

/// What devices can update atomically: integers and floats of 32 or 64 bits.
template <class T>
concept atomic_element = scalar<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// One element of an `nd::atomic` or an `nd::shared_atomic`. Each update returns the value that it replaced.
template <atomic_element T>
class atomic_reference {
public:
    constexpr explicit atomic_reference(T& element) : element_{element} {}

    /// Integers wrap on overflow.
    constexpr T fetch_add(T value) const { return std::exchange(element_, detail::sum_of(element_, value)); }
    /// NaN propagates.
    constexpr T fetch_min(T value) const { return std::exchange(element_, detail::minimum_of(element_, value)); }
    /// NaN propagates.
    constexpr T fetch_max(T value) const { return std::exchange(element_, detail::maximum_of(element_, value)); }
    constexpr T load() const { return element_; }

private:
    T& element_; // the host runs one item at a time, so plain updates are atomic
};

} // namespace ndsafe
