#pragma once

#include <ndsafe/algorithm/complex_arithmetic.hpp>
#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/function_parts.hpp>
#include <ndsafe/algorithm/operand_types.hpp>

#include <concepts>
#include <utility>

namespace ndsafe {

namespace detail {

/// The operator with this `Sign`, where at least one side is complex.
template <char Sign, class Left, class Right>
operands combined_as_complex(const char* where, const operands& left, const operands& right) {
    using part = typename arithmetic_result<Left, Right>::value_type;
    const operands function = function_parts(complex_operator<Sign, typename with_lanes<input_number<Left>, part>::type,
                                                              typename with_lanes<input_number<Right>, part>::type>());
    return element_wise({where, "[](nd::index<Rank> i) { return function(left[i], right[i]); }"},
                        *function[0].of->element, maths_cost,
                        {{"left", left}, {"right", right}, {"function", function}});
}

/// `operation` is the text of the operator with this `Sign`.
template <char Sign, arithmetic Kind = arithmetic::wrapping, class Left, class Right>
arithmetic_expression<Left, Right, Kind> combined(const builtin& operation, Left&& left, Right&& right) {
    using result = arithmetic_result<Left, Right, Kind>;
    const operands& first = operand_parts<Kind, Right>(operation.where(), std::forward<Left>(left));
    const operands& second = operand_parts<Kind, Left>(operation.where(), std::forward<Right>(right));
    if constexpr (complex_number<result>)
        return arithmetic_expression<Left, Right, Kind>{
            combined_as_complex<Sign, Left, Right>(operation.where(), first, second)};
    else
        return arithmetic_expression<Left, Right, Kind>{
            element_wise(operation, type_of<result>, operator_cost, {{"left", first}, {"right", second}})};
}

template <class Result>
operands negated(const operands& source) {
    if constexpr (complex_number<Result>)
        return element_wise({"operator-", "[](nd::index<Rank> i) { return function(source[i]); }"}, type_of<Result>,
                            operator_cost,
                            {{"source", source}, {"function", function_parts(complex_negation<Result>())}});
    else
        return element_wise({"operator-", "[](nd::index<Rank> i) { return -source[i]; }"}, type_of<Result>,
                            operator_cost, {{"source", source}});
}

} // namespace detail

/// Element-wise arithmetic with C++'s promotions, except that a scalar takes the type of floating elements.
/// A scalar that does not fit in the result's type is an `argument_error`. Halves are computed as `float`s, and
/// complex numbers combine with each other and with real ones.
/// Scalars, one-element arrays and axes of length 1 broadcast.
template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator+(Left&& left, Right&& right) {
    return detail::combined<'+'>({"operator+", "[](nd::index<Rank> i) { return left[i] + right[i]; }"},
                                 std::forward<Left>(left), std::forward<Right>(right));
}

template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator-(Left&& left, Right&& right) {
    return detail::combined<'-'>({"operator-", "[](nd::index<Rank> i) { return left[i] - right[i]; }"},
                                 std::forward<Left>(left), std::forward<Right>(right));
}

template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right> operator*(Left&& left, Right&& right) {
    return detail::combined<'*'>({"operator*", "[](nd::index<Rank> i) { return left[i] * right[i]; }"},
                                 std::forward<Left>(left), std::forward<Right>(right));
}

/// An unsigned scalar does not make signed elements unsigned: it becomes signed itself.
/// An integer divisor of 0 is a `bounds_error` when the expression runs.
template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right, detail::arithmetic::quotient> operator/(Left&& left, Right&& right) {
    return detail::combined<'/', detail::arithmetic::quotient>(
        {"operator/", "[](nd::index<Rank> i) { return left[i] / right[i]; }"}, std::forward<Left>(left),
        std::forward<Right>(right));
}

/// The remainder of that quotient, for integers. It has the sign of `left`.
template <class Left, class Right>
    requires detail::integer_inputs<Left, Right>
detail::arithmetic_expression<Left, Right, detail::arithmetic::quotient> operator%(Left&& left, Right&& right) {
    return detail::combined<'%', detail::arithmetic::quotient>(
        {"operator%", "[](nd::index<Rank> i) { return left[i] % right[i]; }"}, std::forward<Left>(left),
        std::forward<Right>(right));
}

template <detail::own_expression Source>
    requires detail::arithmetic_input<Source>
detail::arithmetic_expression<Source, Source> operator-(Source&& source) {
    return detail::arithmetic_expression<Source, Source>{
        detail::negated<detail::arithmetic_result<Source, Source>>(detail::parts_of(std::forward<Source>(source)))};
}

} // namespace ndsafe
