#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

// The types in which operators and functions compute, and the conversion of their inputs to those.

namespace ndsafe::detail {

template <class X>
using input_number = widened<input_element<X>>;

/// For the type that an operation computes in, the two parts of a complex number count as lanes.
template <class T>
struct part_of : lane_of<T> {};
template <class T>
struct part_of<std::complex<T>> : lane_of<T> {};

template <class X>
using input_lane = typename part_of<input_number<X>>::type;

template <class X>
concept arithmetic_input = pointwise_input<X> && scalar<input_lane<X>>;

/// C++ turns a negative operand into a large one beside an unsigned one. That cancels out when a sum or a product is
/// converted back, but not for a quotient.
enum class arithmetic : std::uint8_t { wrapping, quotient };

/// The lanes of `X` may be negative, and C++ makes them unsigned beside those of `Other`.
template <class X, class Other>
concept loses_sign =
    std::signed_integral<input_lane<X>> && std::is_unsigned_v<computed_lane<input_lane<X>, input_lane<Other>>>;

/// `T`, a scalar, a vector or a complex number, with lanes of another type.
template <class T, class Lane>
struct with_lanes {
    using type = Lane;
};
template <class T, int N, class Lane>
struct with_lanes<vec<T, N>, Lane> {
    using type = vec<Lane, N>;
};
template <class T, class Lane>
struct with_lanes<std::complex<T>, Lane> {
    using type = std::complex<Lane>;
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

/// The type of a sum. C++ refuses complex numbers beside any other precision; here their parts promote as scalars do.
template <class A, class B>
struct sum_type {};
template <class A, class B>
    requires(!complex_number<A> && !complex_number<B> && requires(A a, B b) { a + b; })
struct sum_type<A, B> {
    using type = decltype(A{} + B{});
};
template <class A, class B>
    requires converts_to_complex<A, B> || converts_to_complex<B, A>
struct sum_type<A, B> {
    using type = std::complex<std::common_type_t<typename part_of<A>::type, typename part_of<B>::type>>;
};

template <class Left, class Right, arithmetic Kind = arithmetic::wrapping>
using arithmetic_result = typename sum_type<operand_type<Kind, Left, Right>, operand_type<Kind, Right, Left>>::type;

template <class Left, class Right>
concept arithmetic_inputs = pointwise_inputs<Left, Right> && arithmetic_input<Left> && arithmetic_input<Right> &&
                            element<arithmetic_result<Left, Right>>;

template <class Left, class Right>
concept integer_inputs =
    arithmetic_inputs<Left, Right> && std::integral<input_lane<Left>> && std::integral<input_lane<Right>>;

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
    return element_wise({"operator/, which refuses a negative one-element array beside unsigned elements", source}, of,
                        operator_cost, {{"single", input}});
}

/// An input as it is: a single value keeps its type.
template <pointwise_input X>
decltype(auto) unconverted_parts(X&& input) {
    if constexpr (single_value<X>)
        return value_parts(input);
    else
        return parts_of(std::forward<X>(input));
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

} // namespace ndsafe::detail
