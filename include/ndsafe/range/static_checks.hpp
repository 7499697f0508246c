#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/range/options.hpp>

// The compile errors of nd_range.

namespace ndsafe::refused {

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

} // namespace ndsafe::refused

namespace ndsafe::detail {

template <index_t... Sizes>
constexpr bool product_overflows() {
    index_t product = 1;
    return (__builtin_mul_overflow(product, Sizes == 0 ? 1 : Sizes, &product) || ...);
}

// These deduce their result, which makes compilers instantiate them at once, before any constant evaluation fails.

template <index_t... Sizes, class Option>
constexpr auto check_profile(local_size<Sizes...>, Option) {
    if constexpr (is_profile<Option>) {
        constexpr triple group = extent{Sizes...}.axes();
        constexpr int axis = first_axis_above(group, Option::per_axis);
        if constexpr (group.product() > Option::total)
            refused::group_size_exceeds_limit<refused::sizes<Sizes...>, refused::total<group.product()>,
                                              refused::limit<Option::total>>{};
        else if constexpr (axis != no_axis)
            refused::group_size_exceeds_limit_of_axis<refused::sizes<Sizes...>, refused::axis<*axis_names[axis]>,
                                                      refused::given<group[axis]>,
                                                      refused::limit<Option::per_axis[axis]>>{};
    }
}

/// Checks an `nd::local` against each profile among the options, or against the default one.
template <int Rank, class... Options, index_t... Sizes>
constexpr auto check_local_size(local_size<Sizes...> group) {
    if constexpr ((is_local_size<Options> + ...) > 1)
        refused::range_takes_one_group_size<Options...>{};
    else if constexpr (sizeof...(Sizes) != Rank)
        refused::group_size_has_the_wrong_rank<refused::expected<Rank>, refused::given<sizeof...(Sizes)>>{};
    else if constexpr (((Sizes <= 0) || ...))
        refused::group_size_must_be_positive<refused::sizes<Sizes...>>{};
    else if constexpr (product_overflows<Sizes...>())
        refused::size_overflows_63_bits<refused::sizes<Sizes...>>{};
    else if constexpr ((is_profile<Options> || ...))
        (check_profile(group, Options{}), ...);
    else
        check_profile(group, limits::gpu);
}

template <index_t... Global, index_t... Local>
constexpr auto check_divides(global_size<Global...>, local_size<Local...>) {
    if constexpr (sizeof...(Global) == sizeof...(Local))
        if constexpr (((Local > 0 && Global % Local != 0) || ...))
            refused::exact_group_size_does_not_divide_extent<local_size<Local...>, global_size<Global...>>{};
}

/// Checks an `nd::global`, and proves `nd::exact` if that is among the options.
template <class... Options, index_t... Sizes>
constexpr auto checked_extent(global_size<Sizes...> items) {
    if constexpr (((Sizes < 0) || ...))
        refused::extent_has_a_negative_size<refused::sizes<Sizes...>>{};
    else if constexpr (product_overflows<Sizes...>())
        refused::size_overflows_63_bits<refused::sizes<Sizes...>>{};
    else if constexpr (demands_exact<Options...> && (is_local_size<Options> || ...))
        check_divides(items, local_size_among<Options...>{});
    return extent{Sizes...};
}

} // namespace ndsafe::detail
