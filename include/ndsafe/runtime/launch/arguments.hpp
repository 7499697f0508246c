#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/accessor.hpp>
#include <ndsafe/runtime/launch/struct_of_views.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// Checks a launch's arguments against the kernel's parameters, for the host and devices alike.

namespace ndsafe::refused {

/// Counts from 1, after the kernel.
template <std::size_t Position>
struct argument;

template <class Parameter>
struct kernel_must_start_with_an_item_or_a_group;
template <class Result>
struct kernel_must_return_void;
template <class Given>
struct group_kernel_has_rank_1_to_3;
template <class Expected, class Given>
struct range_has_the_wrong_rank;
template <class Expected, class Given>
struct wrong_argument_count;
template <class Argument, class Parameter, class Given>
struct parameter_needs_an_array_or_a_view;
template <class Argument, class Expected, class Given>
struct wrong_element_type;
template <class Argument, class Expected, class Given>
struct wrong_rank;
template <class Argument, class Parameter>
struct const_array_cannot_be_written;
template <class Argument, class Parameter>
struct expression_cannot_be_written;
template <class Argument>
struct expression_cannot_run_on_the_host;
template <class Argument>
struct host_memory_must_first_be_copied_to_an_array;
template <class Argument, class Parameter, class Given>
struct floating_value_would_be_narrowed;
template <class Argument, class Parameter, class Given>
struct wrong_value_type;
template <class Argument, class Parameter, class Given>
struct struct_of_views_needs_a_tuple_of_its_members;
template <class Argument, class Parameter, class Given>
struct reducer_needs_nd_reduce_into;
template <class Parameter>
struct group_kernel_cannot_take_a_reducer_so_store_each_groups_total_and_reduce_those;

} // namespace ndsafe::refused

namespace ndsafe::detail {

enum class runs_on : std::uint8_t { device, host };

/// A parameter that takes a view.
template <class Parameter>
concept accessor_parameter = described<Parameter> && type_of<Parameter>.is_accessor();

template <class Parameter>
concept reducer_parameter = described<Parameter> && (type_of<Parameter>.kind == type_kind::reducer);

/// What `nd::reduce_into` gives. It checks and erases itself.
template <class Argument>
concept for_reducer = std::remove_cvref_t<Argument>::is_reducer_argument;

/// An argument whose elements are computed as the kernel reads them.
template <class Argument>
concept lazy_argument = std::remove_cvref_t<Argument>::is_expression;

// Each of these functions returns a null pointer to the undefined type that names the problem, or to void for none.
// Nothing fails inside them, so an error does not list them.

template <class Problem = void>
inline constexpr Problem* problem = nullptr;

template <class Position, class Parameter, class Source>
constexpr auto elements_problem() {
    using expected = typename Parameter::value_type;
    using given = typename Source::value_type;
    if constexpr (!same_type(type_of<expected>, type_of<given>))
        return problem<refused::wrong_element_type<Position, expected, given>>;
    else if constexpr (Parameter::rank != Source::rank)
        return problem<refused::wrong_rank<Position, refused::expected<Parameter::rank>, refused::given<Source::rank>>>;
    else
        return problem<>;
}

template <runs_on Where, class Position, class Parameter, class Argument>
constexpr auto view_problem() {
    constexpr bool is_written = type_of<Parameter>.kind != type_kind::in;
    if constexpr (viewable<Argument>) {
        if constexpr (Where == runs_on::device && host_range<Argument>)
            return problem<refused::host_memory_must_first_be_copied_to_an_array<Position>>;
        else if constexpr (is_written && std::is_const_v<typename view_type<Argument>::element_type>)
            return problem<refused::const_array_cannot_be_written<Position, Parameter>>;
        else
            return elements_problem<Position, Parameter, view_type<Argument>>();
    } else if constexpr (!lazy_argument<Argument>) {
        return problem<refused::parameter_needs_an_array_or_a_view<Position, Parameter, Argument>>;
    } else if constexpr (is_written) {
        return problem<refused::expression_cannot_be_written<Position, Parameter>>;
    } else if constexpr (Where == runs_on::host) {
        return problem<refused::expression_cannot_run_on_the_host<Position>>;
    } else {
        return elements_problem<Position, Parameter, std::remove_cv_t<Argument>>();
    }
}

template <class Position, class Parameter, class Value>
constexpr auto value_problem() {
    if constexpr (scalar<Parameter> && std::floating_point<Value>) {
        if constexpr (std::floating_point<Parameter> && sizeof(Value) <= sizeof(Parameter))
            return problem<>;
        else
            return problem<refused::floating_value_would_be_narrowed<Position, Parameter, Value>>;
    } else if constexpr (std::same_as<Parameter, Value> || (scalar<Parameter> && scalar<Value>) ||
                         compatible_vectors<Value, Parameter>) {
        return problem<>;
    } else {
        return problem<refused::wrong_value_type<Position, Parameter, Value>>;
    }
}

template <class First = void, class... Rest>
constexpr auto first_problem(First* /*first*/ = nullptr, Rest*... rest) {
    if constexpr (std::is_void_v<First> && sizeof...(Rest) > 0)
        return first_problem(rest...);
    else
        return problem<First>;
}

template <runs_on Where, std::size_t Position, class Parameter, class Argument>
constexpr auto argument_problem() {
    if constexpr (accessor_parameter<Parameter>)
        return view_problem<Where, refused::argument<Position>, Parameter, Argument>();
    else if constexpr (reducer_parameter<Parameter> && for_reducer<Argument>)
        return Argument::template problem_for<refused::argument<Position>, typename Parameter::value_type>();
    else if constexpr (reducer_parameter<Parameter>)
        return problem<refused::reducer_needs_nd_reduce_into<refused::argument<Position>, Parameter, Argument>>;
    else if constexpr (!struct_of_views<Parameter>)
        return value_problem<refused::argument<Position>, Parameter, std::remove_cv_t<Argument>>();
    else if constexpr (!tuple_for<std::remove_cv_t<Argument>, Parameter>)
        return problem<
            refused::struct_of_views_needs_a_tuple_of_its_members<refused::argument<Position>, Parameter, Argument>>;
    else
        return []<std::size_t... K>(std::index_sequence<K...>) {
            return first_problem(
                argument_problem<Where, Position, member_type<Parameter, K>, member_argument<Argument, K>>()...);
        }(each_member<Parameter>);
}

/// `Parameters` are those that take arguments, so they exclude the item or group.
template <runs_on Where, class... Arguments, class... Parameters>
constexpr auto arguments_problem(void (* /*parameters*/)(Parameters...)) {
    if constexpr (sizeof...(Parameters) != sizeof...(Arguments))
        return problem<refused::wrong_argument_count<refused::expected<sizeof...(Parameters)>,
                                                     refused::given<sizeof...(Arguments)>>>;
    else
        return []<std::size_t... Positions>(std::index_sequence<Positions...>) {
            return first_problem(argument_problem<Where, Positions + 1, std::remove_cvref_t<Parameters>,
                                                  std::remove_reference_t<Arguments>>()...);
        }(std::index_sequence_for<Parameters...>{});
}

template <runs_on Where, int Rank, class... Arguments, class Result>
constexpr auto launch_problem(Result (* /*kernel*/)()) {
    return problem<refused::kernel_must_start_with_an_item_or_a_group<void>>;
}

template <runs_on Where, int Rank, class... Arguments, class Result, class First, class... Parameters>
constexpr auto launch_problem(Result (* /*kernel*/)(First, Parameters...)) {
    constexpr const type& first = type_of<std::remove_cvref_t<First>>;
    if constexpr (first.kind != type_kind::item && first.kind != type_kind::group)
        return problem<refused::kernel_must_start_with_an_item_or_a_group<First>>;
    else if constexpr (!std::is_void_v<Result>)
        return problem<refused::kernel_must_return_void<Result>>;
    else if constexpr (first.kind == type_kind::group && first.count > grid_rank)
        return problem<refused::group_kernel_has_rank_1_to_3<refused::given<first.count>>>;
    else if constexpr (first.kind == type_kind::group && (reducer_parameter<std::remove_cvref_t<Parameters>> || ...))
        return problem<refused::group_kernel_cannot_take_a_reducer_so_store_each_groups_total_and_reduce_those<First>>;
    else if constexpr (first.count != Rank)
        return problem<refused::range_has_the_wrong_rank<refused::expected<first.count>, refused::given<Rank>>>;
    else
        return arguments_problem<Where, Arguments...>(problem<void(Parameters...)>);
}

/// Makes a problem a compile error. Guard the rest of a launch with `if constexpr`, so that no other error follows.
template <class Problem>
struct check;
template <class Problem>
struct check<Problem*> : std::false_type {
    static_assert(sizeof(Problem) == 0);
};
template <>
struct check<void*> : std::true_type {};

/// Checks a launch of a device function. `Arguments` are as forwarding references deduce them.
template <runs_on Where, int Rank, class Kernel, class... Arguments>
using launch_check = check<decltype(launch_problem<Where, Rank, Arguments...>(problem<typename Kernel::signature>))>;

/// Checks only the arguments, against `Signature`, which is `void(Parameters...)`.
template <runs_on Where, class Signature, class... Arguments>
using arguments_check = check<decltype(arguments_problem<Where, Arguments...>(problem<Signature>))>;

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_value(std::size_t position, text_piece value,
                                                         const type& parameter) {
    throw argument_error{text("argument ", position, " is ", value, ", which its parameter's type ", name_of(parameter),
                              " cannot hold; widen the parameter, or cast the argument")};
}

/// A checked value argument as its parameter's type. An integer that would change, or another value
/// that does not fit, is an `argument_error`.
template <class Parameter, class Value>
constexpr Parameter convert_argument(const Value& value, [[maybe_unused]] std::size_t position) {
    if constexpr (std::integral<Value> && !std::same_as<Parameter, Value>) {
        if (!can_hold<Parameter>(value)) refuse_value(position, value, type_of<Parameter>);
    } else if constexpr (!std::same_as<Parameter, Value> && (scalar<Value> || is_vec<Value>)) {
        if (!fits_in<Parameter>(value)) refuse_value(position, value_text(value), type_of<Parameter>);
    }
    return static_cast<Parameter>(value);
}

} // namespace ndsafe::detail
