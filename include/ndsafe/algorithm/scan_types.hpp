#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/reduce.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

// How a scan gets from the type of its elements to that of its destination.

namespace ndsafe {

namespace refused {

template <class Operation>
struct scan_gives_no_positions_so_use_nd_minimum_or_nd_maximum;

template <class Element, class Stored>
struct exclusive_scan_starts_with_a_limit_that_the_destination_cannot_hold_so_use_nd_cast;

} // namespace refused

namespace detail {

template <class T>
using lane_scalar = typename lane_of<T>::type;

/// Both are numbers, or vectors with as many lanes.
template <class From, class To>
concept has_lanes_of = (number<From> && number<To>) || (is_vec<From> && is_vec<To> && From::lanes == To::lanes);

/// The limits of a number, of a vector's lanes, or of a complex number's parts.
template <class T>
struct lane_limits : std::numeric_limits<widened<lane_scalar<T>>> {};
template <complex_number T>
struct lane_limits<T> : std::numeric_limits<typename T::value_type> {};

template <class From, class To>
concept converts_exactly = lane_limits<From>::digits <= lane_limits<To>::digits &&
                           (lane_limits<To>::is_signed || !lane_limits<From>::is_signed);

template <class From, class To>
concept goes_to_floats = (has_lanes_of<From, To> && !lane_limits<To>::is_integer) || converts_to_complex<From, To>;

template <class From, class To>
concept goes_to_other_integers = has_lanes_of<From, To> && lane_limits<From>::is_integer &&
                                 lane_limits<To>::is_integer && !same_type(type_of<From>, type_of<To>);

template <class T, class Stored, class Operation, bool IsExclusive>
struct scan_types {
    static constexpr bool is_sum = std::same_as<Operation, sum_t>, is_product = std::same_as<Operation, product_t>;
    static constexpr bool is_extremum = one_of<Operation, minimum_t, maximum_t>;

    /// Elements keep their type if rounding them could spoil a result: terms may cancel, and factors make up for each
    /// other's size.
    static constexpr bool rounds_results =
        goes_to_floats<T, Stored> && !converts_exactly<T, Stored> &&
        ((is_sum && lane_limits<T>::is_signed) || (is_product && !lane_limits<T>::is_integer));
    static constexpr bool converts_elements =
        (goes_to_floats<T, Stored> && (is_sum || is_product || is_extremum) && !rounds_results) ||
        (goes_to_other_integers<T, Stored> && is_extremum && converts_exactly<T, Stored>);
    using element = std::conditional_t<converts_elements, widened<Stored>, T>;

    static constexpr bool is_unsigned = std::unsigned_integral<lane_scalar<element>> && !std::same_as<element, bool>;
    /// As in C++, where unsigned integers add up in a type that is no narrower.
    static constexpr bool wraps =
        is_unsigned && std::unsigned_integral<lane_scalar<Stored>> && converts_exactly<element, Stored>;

    /// Where an unsigned total must not wrap, it must not do so at 64 bits either.
    static auto operation(const Operation& given) {
        if constexpr (is_unsigned && !wraps && is_sum && lane_limits<element>::digits == 64)
            return long_sum_t{};
        else if constexpr (is_unsigned && !wraps && is_product)
            return checked_product_t{};
        else
            return given;
    }

    using result = typename reduced<decltype(operation(std::declval<Operation>())), element, 1>::type;
    static constexpr bool narrows = goes_to_other_integers<result, Stored> && Operation::traits.combines_on_host;

    template <int Rank, class Destination>
    static constexpr auto problem() {
        constexpr bool holds_first =
            std::same_as<Operation, maximum_t> ? is_unsigned : lane_limits<T>::digits <= lane_limits<Stored>::digits;
        if constexpr (Operation::traits.numbers_elements)
            return detail::problem<refused::scan_gives_no_positions_so_use_nd_minimum_or_nd_maximum<Operation>>;
        else if constexpr (IsExclusive && is_extremum && narrows && !holds_first)
            return detail::problem<
                refused::exclusive_scan_starts_with_a_limit_that_the_destination_cannot_hold_so_use_nd_cast<T, Stored>>;
        else
            return destination_problem<
                std::conditional_t<narrows || rounds_results, Stored, stored_type<result, Destination>>, Rank,
                Destination>();
    }
};

} // namespace detail

} // namespace ndsafe
