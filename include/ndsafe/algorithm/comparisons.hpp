#pragma once

#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/operand_types.hpp>
#include <ndsafe/algorithm/operators.hpp>
#include <ndsafe/core/entry.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace detail {

/// Real numbers, or values of one enum.
template <class A, class B>
concept ordered_elements = (number<A> && number<B>) || (std::is_enum_v<A> && std::same_as<A, B>);

template <class Left, class Right>
concept ordered_inputs = pointwise_inputs<Left, Right> && ordered_elements<input_element<Left>, input_element<Right>>;

template <class Left, class Right>
concept complex_inputs = arithmetic_inputs<Left, Right> && complex_number<arithmetic_result<Left, Right>>;

/// Vectors are equal if all their lanes are. Those that would lose a sign on the way do not compare.
template <class Left, class Right>
concept vector_inputs =
    pointwise_inputs<Left, Right> && compatible_vectors<input_element<Left>, input_element<Right>> &&
    !loses_sign<Left, Right> && !loses_sign<Right, Left>;

template <class Left, class Right>
concept equatable_inputs = ordered_inputs<Left, Right> || complex_inputs<Left, Right> || vector_inputs<Left, Right>;

/// Only how a host range is passed tells whether the expression must keep it alive.
template <class Left, class Right>
concept has_host_range = host_range<Left> || host_range<Right>;

// Clang 16 forms an operator's return type before it checks the constraints.
template <class... Inputs>
    requires pointwise_inputs<Inputs...>
struct mask_outcome {
    using type = expression_over<bool, Inputs...>;
};

template <class... Inputs>
using mask_expression = typename mask_outcome<Inputs...>::type;

/// The text of `a sign b`. C++ would make a negative number large beside an unsigned one; here it is less.
inline std::string comparison_text(const type& a, std::string_view sign, const type& b) {
    const auto has_the_only_sign = [](const type& one, const type& other) {
        return one.kind == type_kind::signed_integer && other.kind == type_kind::unsigned_integer;
    };
    const std::string if_negative = has_the_only_sign(a, b)   ? text("a < 0 ? 0 ", sign, " 1 : ")
                                    : has_the_only_sign(b, a) ? text("b < 0 ? 1 ", sign, " 0 : ")
                                                              : "";
    return text(if_negative, "a ", sign, " b");
}

/// `where` is "operator" and the sign.
NDSAFE_DETAIL_ENTRY operands compared(const char* where, const operands& left, const operands& right) {
    const auto source = [&] {
        const std::string_view sign = std::string_view{where}.substr(std::string_view{"operator"}.size());
        return text("[](nd::index<Rank> i) { const auto a = left[i]; const auto b = right[i]; return ",
                    comparison_text(*left[0].of, sign, *right[0].of), "; }");
    };
    return element_wise({where, source}, type_of<bool>, operator_cost, {{"left", left}, {"right", right}});
}

/// Integers compare exactly whatever their types, so a scalar is converted only beside other numbers.
template <class Other, class X>
decltype(auto) compared_parts([[maybe_unused]] const char* where, X&& input) {
    if constexpr (std::floating_point<input_lane<X>> || std::floating_point<input_lane<Other>>)
        return operand_parts<arithmetic::wrapping, Other>(where, std::forward<X>(input));
    else
        return unconverted_parts(std::forward<X>(input));
}

template <char Sign, class Left, class Right>
mask_expression<Left, Right> comparison(const char* where, Left&& left, Right&& right) {
    const operands& first = compared_parts<Right>(where, std::forward<Left>(left));
    const operands& second = compared_parts<Left>(where, std::forward<Right>(right));
    if constexpr (complex_inputs<Left, Right>)
        return mask_expression<Left, Right>{combined_as_complex<Sign, Left, Right>(where, first, second)};
    else
        return mask_expression<Left, Right>{compared(where, first, second)};
}

} // namespace detail

// The first form takes constant references, so that a program's own comparison of two arrays is preferred to it.
#define NDSAFE_DETAIL_COMPARISON(op, Inputs)                                                                           \
    template <class Left, class Right>                                                                                 \
        requires(detail::Inputs<const Left&, const Right&> && !detail::has_host_range<Left, Right>)                    \
    detail::mask_expression<const Left&, const Right&> operator op(const Left& left, const Right& right) {             \
        return detail::comparison<#op[0]>("operator" #op, left, right);                                                \
    }                                                                                                                  \
    template <class Left, class Right>                                                                                 \
        requires(detail::Inputs<Left, Right> && detail::has_host_range<Left, Right>)                                   \
    detail::mask_expression<Left, Right> operator op(Left&& left, Right&& right) {                                     \
        return detail::comparison<#op[0]>("operator" #op, std::forward<Left>(left), std::forward<Right>(right));       \
    }

/// A *mask*: an expression of `bool`s. Integers compare by value, so -1 is less than any unsigned number.
/// A scalar takes the type of floating elements. Only `==` and `!=` take complex numbers and whole vectors.
NDSAFE_DETAIL_COMPARISON(<, ordered_inputs)
NDSAFE_DETAIL_COMPARISON(<=, ordered_inputs)
NDSAFE_DETAIL_COMPARISON(>, ordered_inputs)
NDSAFE_DETAIL_COMPARISON(>=, ordered_inputs)
NDSAFE_DETAIL_COMPARISON(==, equatable_inputs)
NDSAFE_DETAIL_COMPARISON(!=, equatable_inputs)

#undef NDSAFE_DETAIL_COMPARISON

} // namespace ndsafe
