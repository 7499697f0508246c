#pragma once

#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/operand_types.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace detail {

template <class Left, class Right>
    requires integer_inputs<Left, Right>
struct bit_outcome {
    static constexpr bool are_masks =
        std::same_as<input_element<Left>, bool> && std::same_as<input_element<Right>, bool>;

    using combined = expression_over<std::conditional_t<are_masks, bool, arithmetic_result<Left, Right>>, Left, Right>;
    using shifted = expression_over<decltype(input_element<Left>{} << input_element<Right>{}), Left, Right>;
};

template <class Left, class Right>
using bit_expression = typename bit_outcome<Left, Right>::combined;

template <class Left, class Right>
using shift_expression = typename bit_outcome<Left, Right>::shifted;

template <class Result>
Result combined_bits(const builtin& operation, const operands& left, const operands& right) {
    return Result{element_wise(operation, type_of<typename Result::value_type>, operator_cost,
                               {{"left", left}, {"right", right}})};
}

} // namespace detail

#define NDSAFE_DETAIL_BITS(op)                                                                                         \
    template <class Left, class Right>                                                                                 \
        requires detail::integer_inputs<Left, Right>                                                                   \
    detail::bit_expression<Left, Right> operator op(Left&& left, Right&& right) {                                      \
        using detail::operand_parts, detail::arithmetic;                                                               \
        return detail::combined_bits<detail::bit_expression<Left, Right>>(                                             \
            {"operator" #op, "[](nd::index<Rank> i) -> T { return left[i] " #op " right[i]; }"},                       \
            operand_parts<arithmetic::wrapping, Right>("operator" #op, std::forward<Left>(left)),                      \
            operand_parts<arithmetic::wrapping, Left>("operator" #op, std::forward<Right>(right)));                    \
    }

#define NDSAFE_DETAIL_SHIFT(op)                                                                                        \
    template <class Left, class Right>                                                                                 \
        requires detail::integer_inputs<Left, Right>                                                                   \
    detail::shift_expression<Left, Right> operator op(Left&& left, Right&& right) {                                    \
        return detail::combined_bits<detail::shift_expression<Left, Right>>(                                           \
            {"operator" #op, "[](nd::index<Rank> i) { return left[i] " #op " right[i]; }"},                            \
            detail::unconverted_parts(std::forward<Left>(left)),                                                       \
            detail::unconverted_parts(std::forward<Right>(right)));                                                    \
    }

/// On the bits of integers, with C++'s promotions, except that two `bool`s give a `bool`.
NDSAFE_DETAIL_BITS(&)
NDSAFE_DETAIL_BITS(|)
NDSAFE_DETAIL_BITS(^)

/// A count that is negative, or not below the width of the result, is a `bounds_error` when the expression runs.
NDSAFE_DETAIL_SHIFT(<<)
NDSAFE_DETAIL_SHIFT(>>)

#undef NDSAFE_DETAIL_SHIFT
#undef NDSAFE_DETAIL_BITS

/// Inverts each bit. A `bool` has just one, so for a mask this is `!`.
template <detail::own_expression Source>
    requires detail::integer_inputs<Source, Source>
detail::bit_expression<Source, Source> operator~(Source&& source) {
    using result = detail::bit_expression<Source, Source>;
    const char* const inversion = std::same_as<detail::element_of<Source>, bool>
                                      ? "[](nd::index<Rank> i) { return !source[i]; }"
                                      : "[](nd::index<Rank> i) { return ~source[i]; }";
    return result{detail::element_wise({"operator~", inversion}, detail::type_of<typename result::value_type>,
                                       detail::no_cost, {{"source", detail::parts_of(std::forward<Source>(source))}})};
}

} // namespace ndsafe
