#pragma once

#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/combine.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

// What the algorithms need to know of halves and complex numbers, which are structs to a device.

namespace ndsafe::refused {

template <class Given>
struct complex_numbers_have_no_order_so_map_them_to_real_ones;

} // namespace ndsafe::refused

namespace ndsafe::detail {

template <class T>
concept complex_number = one_of<T, std::complex<float>, std::complex<double>>;

/// Any number converts to a complex one.
template <class From, class To>
concept converts_to_complex = complex_number<To> && (number<From> || complex_number<From>);

/// The type that elements of type `T` are computed in.
template <class T>
using widened = std::conditional_t<std::same_as<T, half>, float, T>;

/// A half is only a way to store a float, so an algorithm that gives the one can write the other.
template <class Value, class Stored>
concept stored_as = same_type(type_of<widened<Value>>, type_of<widened<Stored>>);

/// As for scalars, a number that becomes zero or infinite does not fit.
template <class To, class From>
    requires(std::same_as<To, half> || std::same_as<From, half>) && (!complex_number<To>)
constexpr bool fits_in(const From& value) {
    const auto exact = static_cast<double>(value);
    if constexpr (std::same_as<To, half>) {
        const float rounded = half{exact};
        return (magnitude_bits(rounded) == 0) == (magnitude_bits(exact) == 0) && is_finite(rounded) == is_finite(exact);
    } else {
        return fits_in<To>(exact);
    }
}

template <complex_number To, class From>
constexpr bool fits_in(const From& value) {
    using part = typename To::value_type;
    if constexpr (complex_number<From>)
        return fits_in<part>(value.real()) && fits_in<part>(value.imag());
    else
        return fits_in<part>(value);
}

/// `static_cast`, which for a real number that becomes complex would round without being asked to.
template <class To, class From>
constexpr To value_as(const From& value) {
    if constexpr (complex_number<To> && number<From>)
        return static_cast<typename To::value_type>(value);
    else
        return static_cast<To>(value);
}

} // namespace ndsafe::detail
