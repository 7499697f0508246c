#pragma once

#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/function_parts.hpp>
#include <ndsafe/algorithm/map.hpp>
#include <ndsafe/algorithm/order.hpp>
#include <ndsafe/algorithm/sorting/sort_views.hpp>
#include <ndsafe/algorithm/tiles.hpp>
#include <ndsafe/core/refused.hpp>

#include <type_traits>

namespace ndsafe {

namespace refused {

template <class Key>
struct keys_must_be_real_numbers_or_enums_so_give_each_element_one_with_nd_by;
template <class... Options>
struct a_sort_takes_at_most_one_each_of_nd_descending_nd_axis_and_nd_by;
template <class Axis, class Rank>
struct sorted_axis_must_be_less_than_the_rank;

} // namespace refused

/// The type of `nd::by`.
template <detail::element_function Function>
struct by_t {
    Function function;
};

/// Has a sort order its elements by `function(element)`, which it calls once for each.
template <detail::element_function Function>
constexpr by_t<Function> by(const Function& function) {
    return {function};
}

namespace detail {

enum class sort_option_kind : std::uint8_t { unknown, order, axis, function };

/// What one argument after the elements means: what is wrong with it for a `Source`, and how it sets the options.
template <class Option>
struct sort_option {
    static constexpr sort_option_kind kind = sort_option_kind::unknown;
};

template <>
struct sort_option<descending_t> {
    static constexpr sort_option_kind kind = sort_option_kind::order;

    template <class Source>
    static constexpr auto problem_for() {
        return problem<>;
    }
    static void set(sort_options& options, descending_t /*order*/) { options.is_descending = true; }
};

template <int Axis>
struct sort_option<axis_t<Axis>> {
    static constexpr sort_option_kind kind = sort_option_kind::axis;

    template <class Source>
    static constexpr auto problem_for() {
        using refusal =
            refused::sorted_axis_must_be_less_than_the_rank<refused::given<Axis>, refused::limit<rank_of<Source>>>;
        return problem<std::conditional_t<axis_t<Axis>::suits(rank_of<Source>), void, refusal>>;
    }
    static void set(sort_options& options, axis_t<Axis> /*axis*/) { options.axis = Axis; }
};

template <class Key>
constexpr auto key_problem() {
    using refusal = refused::keys_must_be_real_numbers_or_enums_so_give_each_element_one_with_nd_by<Key>;
    return problem<std::conditional_t<number<Key> || std::is_enum_v<Key>, void, refusal>>;
}

template <class Function>
struct sort_option<by_t<Function>> {
    static constexpr sort_option_kind kind = sort_option_kind::function;

    template <class Source>
    static constexpr auto problem_for() {
        constexpr typename Function::signature* signature = nullptr;
        return first_problem(map_problem<Source>(signature), key_problem<result_of<Function>>());
    }
    static void set(sort_options& options, const by_t<Function>& by) { options.function = function_parts(by.function); }
};

template <sort_option_kind Kind, class... Options>
inline constexpr int options_of_kind = (0 + ... + (sort_option<Options>::kind == Kind ? 1 : 0));

/// What is wrong with sorting a `Source` with these options.
template <class Source, class... Options>
constexpr auto sort_problem() {
    using enum sort_option_kind;
    if constexpr (options_of_kind<unknown, Options...> > 0 ||
                  ((options_of_kind<sort_option<Options>::kind, Options...> > 1) || ...))
        return problem<refused::a_sort_takes_at_most_one_each_of_nd_descending_nd_axis_and_nd_by<Options...>>;
    else if constexpr (options_of_kind<function, Options...> == 0)
        return first_problem(key_problem<element_of<Source>>(),
                             sort_option<Options>::template problem_for<Source>()...);
    else
        return first_problem(sort_option<Options>::template problem_for<Source>()...);
}

/// What is wrong with rearranging a `View` in place, beside keys of this `Rank`.
template <viewable View, int Rank = rank_of<View>>
constexpr auto sorted_view_problem() {
    return destination_problem<element_of<View>, Rank, View>();
}

template <class Source, class... Options>
inline constexpr int arg_sort_rank = options_of_kind<sort_option_kind::axis, Options...> > 0 ? rank_of<Source> : 1;

template <class... Options>
sort_options sort_options_of(const char* where, const Options&... given) {
    sort_options options{where};
    (sort_option<Options>::set(options, given), ...);
    return options;
}

} // namespace detail

} // namespace ndsafe
