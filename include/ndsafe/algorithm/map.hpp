#pragma once

#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/function_parts.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace refused {

template <class Parameter, class Given>
struct function_cannot_take_these_elements_so_use_nd_cast;
template <class Parameter>
struct function_cannot_change_its_input;

} // namespace refused

namespace detail {

NDSAFE_DETAIL_ENTRY operands mapped(const operands& function, std::span<const operands> inputs) {
    lean_vector<capture> captures;
    captures.reserve(1 + inputs.size());
    captures.push_back({"function", function});
    for (const operands& input : inputs)
        captures.push_back({"input", input, static_cast<int>(captures.size())});
    const auto source = [&] {
        return text("[](nd::index<Rank> i) { return function(", numbered_inputs_text(inputs.size()), "); }");
    };
    return element_wise({"nd::map", source}, *function[0].of->element, unknown_cost, captures);
}

/// The conversion drops neither a fraction nor high bits.
template <class From, class To>
concept widens_to = same_type(type_of<From>, type_of<To>) || (std::integral<From> && std::floating_point<To>) ||
                    (scalar<From> && scalar<To> && !std::same_as<To, bool> &&
                     std::integral<From> == std::integral<To> && sizeof(From) <= sizeof(To)) ||
                    (compatible_vectors<From, To> && sizeof(From) <= sizeof(To)) ||
                    (std::same_as<From, half> && std::floating_point<To>);

template <class From, class To>
concept widens_to_complex = complex_number<To> && (complex_number<From> ? sizeof(From) <= sizeof(To)
                                                                        : widens_to<From, typename To::value_type>);

template <class Parameter, class Input>
constexpr auto map_input_problem() {
    using expected = std::remove_cvref_t<Parameter>;
    using given = input_element<Input>;
    constexpr bool is_converted_on_host =
        single_value<Input> && ((number<expected> && lane_operand<given, widened<expected>>) ||
                                compatible_vectors<given, expected> || converts_to_complex<given, expected>);
    if constexpr (passing_of<Parameter> == passing::by_reference)
        return problem<refused::function_cannot_change_its_input<Parameter>>;
    else if constexpr (widens_to<given, expected> || widens_to_complex<given, expected> || is_converted_on_host)
        return problem<>;
    else
        return problem<refused::function_cannot_take_these_elements_so_use_nd_cast<expected, given>>;
}

template <class... Inputs, class Result, class... Parameters>
constexpr auto map_problem(Result (* /*function*/)(Parameters...)) {
    if constexpr (sizeof...(Parameters) != sizeof...(Inputs))
        return problem<
            refused::wrong_argument_count<refused::expected<sizeof...(Parameters)>, refused::given<sizeof...(Inputs)>>>;
    else
        return first_problem(map_input_problem<Parameters, Inputs>()...);
}

/// A single value takes the type `Value` here, so that a device without doubles never meets a 2.0 given for a `float`.
template <class Value, pointwise_input Input>
decltype(auto) input_parts(Input&& input, [[maybe_unused]] std::size_t position) {
    using given = input_element<Input>;
    if constexpr (expression_like<Input>) {
        return parts_of(std::forward<Input>(input));
    } else {
        if constexpr (number<given> || is_vec<given> || complex_number<given>)
            if (!fits_in<Value>(input)) refuse_value(position, value_text(input), type_of<Value>);
        return value_parts(value_as<Value>(input));
    }
}

template <class Result, class... Parameters, class... Inputs>
operands mapped(Result (* /*signature*/)(Parameters...), const operands& function, Inputs&&... inputs) {
    std::size_t position = 0;
    const operands parts[]{input_parts<std::remove_cvref_t<Parameters>>(std::forward<Inputs>(inputs), ++position)...};
    return mapped(function, parts);
}

} // namespace detail

/// `function(a[i], b[i], ...)` at each index. Scalars, one-element arrays and axes of length 1 broadcast.
template <detail::element_function Function, detail::pointwise_input... Inputs>
    requires(expression_like<Inputs> || ...)
expression<detail::result_of<Function>, detail::broadcast_rank<Inputs...>> map(const Function& function,
                                                                               Inputs&&... inputs) {
    constexpr typename Function::signature* signature = nullptr;
    detail::operands parts;
    if constexpr (detail::check<decltype(detail::map_problem<Inputs...>(signature))>::value)
        parts = detail::mapped(signature, detail::function_parts(function), std::forward<Inputs>(inputs)...);
    return expression<detail::result_of<Function>, detail::broadcast_rank<Inputs...>>{std::move(parts)};
}

} // namespace ndsafe
