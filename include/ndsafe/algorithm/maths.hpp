#pragma once

#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/operand_types.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lane_wise.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/language/front_end/math_functions.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// The functions of <cmath>, and `min`, `max` and `clamp`, as expressions. Each element is what a kernel's call gives.

namespace ndsafe {

namespace refused {

template <class Given>
struct function_needs_floating_elements_so_use_nd_cast;
template <class Given>
struct unsigned_elements_have_no_sign_to_drop;
template <class Given>
struct function_takes_no_vectors_so_use_a_lane;
template <class... Given>
struct negative_elements_would_become_unsigned_so_use_nd_cast;

} // namespace refused

namespace detail {

using front_end::math_family;

/// `where` is "nd::" and the name. The kernel language has that name for the functions that take vectors too.
NDSAFE_DETAIL_ENTRY operands maths_call(const char* where, math_family family, const type& result,
                                        std::initializer_list<const operands*> inputs) {
    const bool is_cheap = family == math_family::absolute || family == math_family::selection;
    lean_vector<capture> captures;
    captures.reserve(inputs.size());
    for (const operands* input : inputs)
        captures.push_back({"input", *input, static_cast<int>(captures.size() + 1)});
    const auto source = [&] {
        return text("[](nd::index<Rank> i) -> T { return ", is_cheap || family == math_family::floating ? "nd" : "std",
                    std::string_view{where}.substr(2), "(", numbered_inputs_text(inputs.size()), "); }");
    };
    return element_wise({where, source}, result, is_cheap ? operator_cost : maths_cost, captures);
}

/// What the elements of the inputs add up to, apart from the single values. It stands for the other side of each.
template <class... Inputs>
using other_side = expression<lane_wise_result<std::conditional_t<single_value<Inputs>, int, input_number<Inputs>>...>>;

/// As in a quotient, an unsigned scalar must not make negative elements large.
template <class... Inputs>
using maths_operand = lane_wise_result<operand_type<arithmetic::quotient, Inputs, other_side<Inputs...>>...>;

template <int Arity, class... Inputs>
concept maths_inputs = sizeof...(Inputs) == Arity && pointwise_inputs<Inputs...> &&
                       (number_or_vec<input_element<Inputs>> && ...) && element<maths_operand<Inputs...>>;

template <math_family Family, int Arity, class... Inputs>
    requires maths_inputs<Arity, Inputs...>
struct maths_outcome {
    using result =
        std::conditional_t<Family == math_family::classify, bool,
                           std::conditional_t<Family == math_family::to_long, std::int64_t, maths_operand<Inputs...>>>;
    using type = expression_over<result, Inputs...>;
};

template <math_family Family, int Arity, class... Inputs>
using maths_expression = typename maths_outcome<Family, Arity, Inputs...>::type;

template <math_family Family, class... Inputs>
constexpr auto maths_problem() {
    using computed = maths_operand<Inputs...>;
    using lane = typename lane_of<computed>::type;
    constexpr bool takes_integers = Family == math_family::absolute || Family == math_family::selection;
    if constexpr (!takes_integers && !std::floating_point<lane>)
        return problem<refused::function_needs_floating_elements_so_use_nd_cast<computed>>;
    else if constexpr (!takes_integers && Family != math_family::floating && is_vec<computed>)
        return problem<refused::function_takes_no_vectors_so_use_a_lane<computed>>;
    else if constexpr (Family == math_family::absolute && std::is_unsigned_v<lane>)
        return problem<refused::unsigned_elements_have_no_sign_to_drop<computed>>;
    else if constexpr (std::is_unsigned_v<lane> &&
                       ((!single_value<Inputs> && std::signed_integral<input_lane<Inputs>>) || ...))
        return problem<refused::negative_elements_would_become_unsigned_so_use_nd_cast<input_element<Inputs>...>>;
    else
        return problem<>;
}

template <math_family Family, class... Inputs>
maths_expression<Family, int{sizeof...(Inputs)}, Inputs...> lazy_maths(const char* where, Inputs&&... inputs) {
    using result = maths_expression<Family, int{sizeof...(Inputs)}, Inputs...>;
    const auto call = [&](const auto&... parts) {
        return maths_call(where, Family, type_of<typename result::value_type>, {&parts...});
    };
    if constexpr (check<decltype(maths_problem<Family, Inputs...>())>::value)
        return result{
            call(operand_parts<arithmetic::quotient, other_side<Inputs...>>(where, std::forward<Inputs>(inputs))...)};
    else
        return result{{}};
}

template <class Significand, class Exponent>
concept scale_inputs = pointwise_inputs<Significand, Exponent> && std::floating_point<input_number<Significand>> &&
                       std::integral<input_element<Exponent>>;

template <class Significand, class Exponent>
    requires scale_inputs<Significand, Exponent>
struct scale_outcome {
    using type = expression_over<input_number<Significand>, Significand, Exponent>;
};

/// An exponent saturates as it becomes an `int`, which leaves the result as it should be.
template <class Significand, class Exponent>
typename scale_outcome<Significand, Exponent>::type lazy_scale(const char* where, Significand&& significand,
                                                               Exponent&& exponent) {
    const operands& scaled =
        operand_parts<arithmetic::wrapping, Significand>(where, std::forward<Significand>(significand));
    operands power;
    if constexpr (single_value<Exponent>)
        power = value_parts(saturate_cast<int>(exponent));
    else
        power = converted(type_of<int>, parts_of(std::forward<Exponent>(exponent)));
    return typename scale_outcome<Significand, Exponent>::type{
        maths_call(where, math_family::scale, *scaled[0].of, {&scaled, &power})};
}

} // namespace detail

// These overload the functions of scalars and vectors. At least one input is an array, a view or an expression, and the
// others may be scalars. Their types combine, and they broadcast, as the operands of `/` do.
namespace maths {

#define NDSAFE_DETAIL_LAZY(name, arity, family)                                                                        \
    template <class... Inputs>                                                                                         \
        requires detail::maths_inputs<arity, Inputs...>                                                                \
    detail::maths_expression<detail::math_family::family, arity, Inputs...> name(Inputs&&... inputs) {                 \
        return detail::lazy_maths<detail::math_family::family>("nd::" #name, std::forward<Inputs>(inputs)...);         \
    }
#define NDSAFE_DETAIL_FLOATING(name, arity) NDSAFE_DETAIL_LAZY(name, arity, floating)
#define NDSAFE_DETAIL_SCALE(name)                                                                                      \
    template <class Significand, class Exponent>                                                                       \
        requires detail::scale_inputs<Significand, Exponent>                                                           \
    typename detail::scale_outcome<Significand, Exponent>::type name(Significand&& significand, Exponent&& exponent) { \
        return detail::lazy_scale("nd::" #name, std::forward<Significand>(significand),                                \
                                  std::forward<Exponent>(exponent));                                                   \
    }

NDSAFE_DETAIL_FLOATING_FUNCTIONS(NDSAFE_DETAIL_FLOATING)
NDSAFE_DETAIL_LAZY(rsqrt, 1, floating)
NDSAFE_DETAIL_LAZY(abs, 1, absolute)
NDSAFE_DETAIL_LAZY(min, 2, selection)
NDSAFE_DETAIL_LAZY(max, 2, selection)
NDSAFE_DETAIL_LAZY(clamp, 3, selection)
NDSAFE_DETAIL_LAZY(isnan, 1, classify)
NDSAFE_DETAIL_LAZY(isinf, 1, classify)
NDSAFE_DETAIL_LAZY(isfinite, 1, classify)
NDSAFE_DETAIL_LAZY(isnormal, 1, classify)
NDSAFE_DETAIL_LAZY(signbit, 1, classify)
NDSAFE_DETAIL_LAZY(lround, 1, to_long)
NDSAFE_DETAIL_LAZY(llround, 1, to_long)
NDSAFE_DETAIL_LAZY(lrint, 1, to_long)
NDSAFE_DETAIL_LAZY(llrint, 1, to_long)
NDSAFE_DETAIL_SCALE(ldexp)
NDSAFE_DETAIL_SCALE(scalbn)

#undef NDSAFE_DETAIL_SCALE
#undef NDSAFE_DETAIL_FLOATING
#undef NDSAFE_DETAIL_LAZY

} // namespace maths

} // namespace ndsafe
