#pragma once

#include <ndsafe/algorithm/broadcast.hpp>
#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace detail {

/// An expression, array or view. The operators need one, so that they never claim two `std::vector`s.
template <class X>
concept own_expression = is_lazy<std::remove_cvref_t<X>> || array_or_view<std::remove_cvref_t<X>>;

template <class X>
using input_number = widened<input_element<X>>;

template <class X>
using input_lane = typename lane_of<input_number<X>>::type;

template <class X>
concept arithmetic_input = pointwise_input<X> && scalar<input_lane<X>>;

/// C++ turns a negative operand into a large one beside an unsigned one. That cancels out when a sum or a product is
/// converted back, but not for a quotient.
enum class arithmetic : std::uint8_t { wrapping, quotient };

/// The lanes of `X` may be negative, and C++ makes them unsigned beside those of `Other`.
template <class X, class Other>
concept loses_sign =
    std::signed_integral<input_lane<X>> && std::is_unsigned_v<computed_lane<input_lane<X>, input_lane<Other>>>;

/// `T`, a scalar or a vector, with lanes of another type.
template <class T, class Lane>
struct with_lanes {
    using type = Lane;
};
template <class T, int N, class Lane>
struct with_lanes<vec<T, N>, Lane> {
    using type = vec<Lane, N>;
};

/// A value of the type in which `X` enters an operation with `Other`. A single value is converted on the host, where it
/// can be checked, and so that a device without doubles never meets the 2.0 in `x * 2.0`.
template <arithmetic Kind, class X, class Other>
auto operand_value() {
    using given = input_number<X>;
    using computed = computed_lane<input_lane<Other>, input_lane<X>>;
    if constexpr (!single_value<X> || !lane_operand<input_lane<X>, input_lane<Other>> ||
                  (is_vec<given> && std::floating_point<computed>))
        return given{};
    else if constexpr (Kind == arithmetic::quotient && loses_sign<Other, X>)
        return typename with_lanes<given, std::make_signed_t<computed>>::type{};
    else
        return typename with_lanes<given, computed>::type{};
}

template <arithmetic Kind, class X, class Other>
using operand_type = decltype(operand_value<Kind, X, Other>());

template <class Left, class Right, arithmetic Kind = arithmetic::wrapping>
using arithmetic_result =
    decltype(std::declval<operand_type<Kind, Left, Right>>() + std::declval<operand_type<Kind, Right, Left>>());

template <class Left, class Right>
concept arithmetic_inputs = (own_expression<Left> || own_expression<Right>)&&arithmetic_input<Left> &&
                            arithmetic_input<Right> && element<arithmetic_result<Left, Right>>;

// Clang 16 forms an operator's return type before it checks the constraints, and would recurse for two vectors.
template <class Left, class Right, arithmetic Kind>
    requires arithmetic_inputs<Left, Right>
struct arithmetic_outcome {
    using type = expression<arithmetic_result<Left, Right, Kind>, broadcast_rank<Left, Right>>;
};

template <class Left, class Right, arithmetic Kind = arithmetic::wrapping>
using arithmetic_expression = typename arithmetic_outcome<Left, Right, Kind>::type;

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_operand(const char* where, const std::string& value,
                                                           const type& computed) {
    throw argument_error{text(where, " is given ", value, ", which does not fit in ", name_of(computed),
                              ", the type that it computes in; nd::cast the elements to a type that holds it")};
}

/// A one-element array stands for a scalar, but only the device knows its value. So the device checks it, and divides
/// it by zero if it is negative.
NDSAFE_DETAIL_ENTRY operands checked_for_sign(const operands& input) {
    if (!is_single(input[0])) return input;
    const type& of = *input[0].of;
    const auto source = [&] {
        return text("[](nd::index<Rank> i) { T value = single[i]; ",
                    of.is_scalar() ? "value /= value >= 0;"
                                   : text("for (int k = 0; k < ", of.count, "; ++k) value[k] /= value[k] >= 0;"),
                    " return value; }");
    };
    return computed_view({"operator/, which refuses a negative one-element array beside unsigned elements", source}, of,
                         domain_of(input), {{"single", input}});
}

template <arithmetic Kind, class Other, class X>
decltype(auto) operand_parts([[maybe_unused]] const char* where, X&& input) {
    if constexpr (single_value<X>) {
        using computed = operand_type<Kind, X, Other>;
        if (!fits_in<computed>(input)) refuse_operand(where, value_text(input), type_of<computed>);
        return value_parts(static_cast<computed>(input));
    } else if constexpr (Kind == arithmetic::quotient && !single_value<Other> && loses_sign<X, Other>) {
        return checked_for_sign(parts_of(std::forward<X>(input)));
    } else if constexpr (std::same_as<input_element<X>, half>) {
        return converted(type_of<float>, parts_of(std::forward<X>(input)));
    } else {
        return parts_of(std::forward<X>(input));
    }
}

NDSAFE_DETAIL_ENTRY operands combined(const builtin& operation, const type& result, const operands& left,
                                      const operands& right) {
    const domain over = domain_of(decisive(left, right));
    if (domain_of(left) != over) return combined(operation, result, broadcast(operation.where(), over, left), right);
    if (domain_of(right) != over) return combined(operation, result, left, broadcast(operation.where(), over, right));
    return computed_view(operation, result, over, {{"left", left}, {"right", right}});
}

template <arithmetic Kind = arithmetic::wrapping, class Left, class Right>
arithmetic_expression<Left, Right, Kind> combined(const builtin& operation, Left&& left, Right&& right) {
    return arithmetic_expression<Left, Right, Kind>{
        combined(operation, type_of<arithmetic_result<Left, Right, Kind>>,
                 operand_parts<Kind, Right>(operation.where(), std::forward<Left>(left)),
                 operand_parts<Kind, Left>(operation.where(), std::forward<Right>(right)))};
}

inline operands negated(const type& result, const operands& source) {
    return computed_view({"operator-", "[](nd::index<Rank> i) { return -source[i]; }"}, result, domain_of(source),
                         {{"source", source}});
}

} // namespace detail

/// Element-wise arithmetic with C++'s promotions, except that a scalar takes the type of floating elements.
/// A scalar that does not fit in the result's type is an `argument_error`. Halves are computed as `float`s.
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

/// An unsigned scalar does not make signed elements unsigned: it becomes signed itself.
/// An integer divisor of 0 is a `bounds_error` when the expression runs.
template <class Left, class Right>
    requires detail::arithmetic_inputs<Left, Right>
detail::arithmetic_expression<Left, Right, detail::arithmetic::quotient> operator/(Left&& left, Right&& right) {
    return detail::combined<detail::arithmetic::quotient>(
        {"operator/", "[](nd::index<Rank> i) { return left[i] / right[i]; }"}, std::forward<Left>(left),
        std::forward<Right>(right));
}

template <detail::own_expression Source>
    requires detail::arithmetic_input<Source>
detail::arithmetic_expression<Source, Source> operator-(Source&& source) {
    return detail::arithmetic_expression<Source, Source>{detail::negated(
        detail::type_of<detail::arithmetic_result<Source, Source>>, detail::parts_of(std::forward<Source>(source)))};
}

} // namespace ndsafe
