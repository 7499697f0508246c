#pragma once

#include <ndsafe/algorithm/broadcast.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/map.hpp>
#include <ndsafe/core/entry.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace detail {

/// An expression, array or view. The operators need one, so that they never claim two `std::vector`s.
template <class X>
concept own_expression = is_lazy<std::remove_cvref_t<X>> || array_or_view<std::remove_cvref_t<X>>;

/// The type in which `X` enters an operation with `Other`. A scalar takes the type of floating elements or lanes.
template <class X, class Other, class Lane = typename lane_of<input_element<Other>>::type>
using operand_type = std::conditional_t<single_value<X> && scalar<input_element<X>> && std::floating_point<Lane>, Lane,
                                        input_element<X>>;

template <class Left, class Right>
using arithmetic_result =
    decltype(std::declval<operand_type<Left, Right>>() + std::declval<operand_type<Right, Left>>());

template <class X>
concept arithmetic_input = pointwise_input<X> && scalar<typename lane_of<input_element<X>>::type>;

template <class Left, class Right>
concept arithmetic_inputs = (own_expression<Left> || own_expression<Right>)&&arithmetic_input<Left> &&
                            arithmetic_input<Right> && element<arithmetic_result<Left, Right>>;

// Clang 16 forms an operator's return type before it checks the constraints, and would recurse for two vectors.
template <class Left, class Right>
    requires arithmetic_inputs<Left, Right>
struct arithmetic_outcome {
    using type = expression<arithmetic_result<Left, Right>, broadcast_rank<Left, Right>>;
};

template <class Left, class Right>
using arithmetic_expression = typename arithmetic_outcome<Left, Right>::type;

NDSAFE_DETAIL_ENTRY operands combined(const builtin& operation, const type& result, const operands& left,
                                      const operands& right) {
    const domain over = domain_of(decisive(left, right));
    if (domain_of(left) != over) return combined(operation, result, broadcast(operation.where(), over, left), right);
    if (domain_of(right) != over) return combined(operation, result, left, broadcast(operation.where(), over, right));
    return computed_view(operation, result, over, {{"left", left}, {"right", right}});
}

template <class Left, class Right>
arithmetic_expression<Left, Right> combined(const builtin& operation, Left&& left, Right&& right) {
    return arithmetic_expression<Left, Right>{
        combined(operation, type_of<arithmetic_result<Left, Right>>,
                 input_parts<operand_type<Left, Right>>(std::forward<Left>(left), 1),
                 input_parts<operand_type<Right, Left>>(std::forward<Right>(right), 2))};
}

inline operands negated(const type& result, const operands& source) {
    return computed_view({"operator-", "[](nd::index<Rank> i) { return -source[i]; }"}, result, domain_of(source),
                         {{"source", source}});
}

} // namespace detail

/// Element-wise arithmetic with C++'s promotions, except that a scalar takes the type of floating elements.
/// The extents must agree, but scalars and one-element arrays broadcast.
template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator+(Left&& left, Right&& right) {
    return detail::combined({"operator+", "[](nd::index<Rank> i) { return left[i] + right[i]; }"},
                            std::forward<Left>(left), std::forward<Right>(right));
}

template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator-(Left&& left, Right&& right) {
    return detail::combined({"operator-", "[](nd::index<Rank> i) { return left[i] - right[i]; }"},
                            std::forward<Left>(left), std::forward<Right>(right));
}

template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator*(Left&& left, Right&& right) {
    return detail::combined({"operator*", "[](nd::index<Rank> i) { return left[i] * right[i]; }"},
                            std::forward<Left>(left), std::forward<Right>(right));
}

/// An integer divisor of 0 is a `bounds_error` when the expression runs.
template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator/(Left&& left, Right&& right) {
    return detail::combined({"operator/", "[](nd::index<Rank> i) { return left[i] / right[i]; }"},
                            std::forward<Left>(left), std::forward<Right>(right));
}

template <detail::own_expression Source>
    requires detail::arithmetic_input<Source>
detail::arithmetic_expression<Source, Source> operator-(Source&& source) {
    return detail::arithmetic_expression<Source, Source>{detail::negated(
        detail::type_of<detail::arithmetic_result<Source, Source>>, detail::parts_of(std::forward<Source>(source)))};
}

} // namespace ndsafe
