#pragma once

#include <ndsafe/algorithm/border.hpp>
#include <ndsafe/algorithm/constant.hpp>
#include <ndsafe/algorithm/copy.hpp>

#include <type_traits>
#include <utility>

namespace ndsafe {

namespace refused {

template <class Value, class Element>
struct value_would_lose_its_fraction_or_is_of_another_type;

} // namespace refused

namespace detail {

/// `value` for each element of `destination`.
template <viewable Destination, class Value>
expression_type<Destination> constant_like(Destination& destination, const Value& value) {
    using stored = element_of<Destination>;
    using refusal = refused::value_would_lose_its_fraction_or_is_of_another_type<Value, stored>;
    operands parts;
    if constexpr (check<std::conditional_t<fills<Value, stored>, void, refusal>*>::value)
        parts = repeated_value({rank_of<Destination>, destination_operand(destination).shape.extent},
                               element_parts<stored>("nd::fill's value ", value));
    return expression_type<Destination>{std::move(parts)};
}

} // namespace detail

/// Sets every element of an array, a view or a host range. A number sets each lane of a vector. A value that does not
/// fit is an `argument_error`. On the device it does not wait.
template <viewable Destination, element Value = detail::element_of<Destination>>
void fill(const queue& q, Destination&& destination, const Value& value) {
    ndsafe::copy(q, detail::constant_like(destination, value), destination);
}

} // namespace ndsafe
