#pragma once

#include <ndsafe/core/half.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/combine.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>

#include <concepts>
#include <type_traits>

// What the algorithms need to know of the numbers that are not scalars to a device.

namespace ndsafe::detail {

/// The type that elements of type `T` are computed in.
template <class T>
using widened = std::conditional_t<std::same_as<T, half>, float, T>;

/// A half is only a way to store a float, so an algorithm that gives the one can write the other.
template <class Value, class Stored>
concept stored_as = same_type(type_of<widened<Value>>, type_of<widened<Stored>>);

/// As for scalars, a number that becomes zero or infinite does not fit.
template <class To, class From>
    requires std::same_as<To, half> || std::same_as<From, half>
constexpr bool fits_in(const From& value) {
    const auto exact = static_cast<double>(value);
    if constexpr (std::same_as<To, half>) {
        const float rounded = half{exact};
        return (magnitude_bits(rounded) == 0) == (magnitude_bits(exact) == 0) && is_finite(rounded) == is_finite(exact);
    } else {
        return fits_in<To>(exact);
    }
}

} // namespace ndsafe::detail
