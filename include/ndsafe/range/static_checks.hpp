#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/rule.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/range/options.hpp>

// The compile errors of nd_range.

namespace ndsafe::rule {

template <class Sizes>
struct extent_has_a_negative_size;
template <class Sizes>
struct size_overflows_63_bits;
template <class Expected, class Given>
struct group_size_has_the_wrong_rank;
template <class Sizes>
struct group_size_must_be_positive;
template <class Sizes, class Total, class Limit>
struct group_size_exceeds_limit;
template <class Sizes, class Axis, class Given, class Limit>
struct group_size_exceeds_limit_of_axis;
template <class Local, class Global>
struct exact_group_size_does_not_divide_extent;
template <class... Options>
struct range_takes_one_group_size;
template <class... Options>
struct range_option_needs_a_group_size;

} // namespace ndsafe::rule

namespace ndsafe::detail {

template <index_t... Sizes>
constexpr bool product_overflows() {
    index_t product = 1;
    return (__builtin_mul_overflow(product, Sizes == 0 ? 1 : Sizes, &product) || ...);
}

template <index_t... Sizes>
constexpr void check_global_size(global_size<Sizes...>) {
    if constexpr (((Sizes < 0) || ...))
        rule::extent_has_a_negative_size<rule::sizes<Sizes...>>{};
    else if constexpr (product_overflows<Sizes...>())
        rule::size_overflows_63_bits<rule::sizes<Sizes...>>{};
}

template <index_t... Sizes, class Option>
constexpr void check_profile(local_size<Sizes...>, Option) {
    if constexpr (is_profile<Option>) {
        constexpr triple group = extent{Sizes...}.axes();
        constexpr int axis = first_axis_above(group, Option::per_axis);
        if constexpr (group.product() > Option::total)
            rule::group_size_exceeds_limit<rule::sizes<Sizes...>, rule::total<group.product()>,
                                           rule::limit<Option::total>>{};
        else if constexpr (axis != no_axis)
            rule::group_size_exceeds_limit_of_axis<rule::sizes<Sizes...>, rule::axis<*axis_names[axis]>,
                                                   rule::given<group[axis]>, rule::limit<Option::per_axis[axis]>>{};
    }
}

/// Checks an `nd::local` against each profile among the options, or against the default one.
template <int Rank, class... Options, index_t... Sizes>
constexpr void check_local_size(local_size<Sizes...> group) {
    if constexpr ((is_local_size<Options> + ...) > 1)
        rule::range_takes_one_group_size<Options...>{};
    else if constexpr (sizeof...(Sizes) != Rank)
        rule::group_size_has_the_wrong_rank<rule::expected<Rank>, rule::given<sizeof...(Sizes)>>{};
    else if constexpr (((Sizes <= 0) || ...))
        rule::group_size_must_be_positive<rule::sizes<Sizes...>>{};
    else if constexpr (product_overflows<Sizes...>())
        rule::size_overflows_63_bits<rule::sizes<Sizes...>>{};
    else if constexpr ((is_profile<Options> || ...))
        (check_profile(group, Options{}), ...);
    else
        check_profile(group, limits::gpu);
}

template <index_t... Global, index_t... Local>
constexpr void check_divides(global_size<Global...>, local_size<Local...>) {
    if constexpr (sizeof...(Global) == sizeof...(Local))
        if constexpr (((Local > 0 && Global % Local != 0) || ...))
            rule::exact_group_size_does_not_divide_extent<local_size<Local...>, global_size<Global...>>{};
}

} // namespace ndsafe::detail
