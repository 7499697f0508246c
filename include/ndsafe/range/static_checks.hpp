#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/range/options.hpp>

#include <algorithm>
#include <limits>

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
template <class Given>
struct group_size_has_rank_1_to_3_so_leave_it_out;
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

/// The bounds that obey every profile among the options, or those of the default profile if there is none.
template <class... Options>
constexpr group_bounds bounds_among() {
    if constexpr (!(is_profile<Options> || ...)) return {limits::gpu.total, limits::gpu.per_axis};
    constexpr index_t unbounded = std::numeric_limits<index_t>::max();
    group_bounds bounds{unbounded, {unbounded, unbounded, unbounded}};
    [[maybe_unused]] const auto tighten = [&]<class Option>(Option /*option*/) {
        if constexpr (is_profile<Option>) {
            bounds.total = std::min(bounds.total, Option::total);
            for (int axis = 0; axis < 3; ++axis)
                bounds.per_axis[axis] = std::min(bounds.per_axis[axis], Option::per_axis[axis]);
        }
    };
    (tighten(Options{}), ...);
    return bounds;
}

// The two checks deduce their result, which makes compilers instantiate them before any constant evaluation can fail.
// They call no further checks, because each level of instantiation adds three lines to an error.

template <int Rank, class... Options, index_t... Sizes>
constexpr auto check_local_size(local_size<Sizes...> /*group*/) {
    using stated = refused::sizes<Sizes...>;
    if constexpr ((is_local_size<Options> + ...) > 1) {
        refused::range_takes_one_group_size<Options...>{};
    } else if constexpr (Rank > grid_rank) {
        refused::group_size_has_rank_1_to_3_so_leave_it_out<refused::given<Rank>>{};
    } else if constexpr (sizeof...(Sizes) != Rank) {
        refused::group_size_has_the_wrong_rank<refused::expected<Rank>, refused::given<sizeof...(Sizes)>>{};
    } else if constexpr (((Sizes <= 0) || ...)) {
        refused::group_size_must_be_positive<stated>{};
    } else if constexpr (product_overflows<Sizes...>()) {
        refused::size_overflows_63_bits<stated>{};
    } else {
        constexpr triple group = to_grid(extent{Sizes...}.axes());
        constexpr group_bounds bounds = bounds_among<Options...>();
        constexpr int axis = first_axis_above(group, bounds.per_axis);
        if constexpr (group.product() > bounds.total)
            refused::group_size_exceeds_limit<stated, refused::total<group.product()>, refused::limit<bounds.total>>{};
        else if constexpr (axis != no_axis)
            refused::group_size_exceeds_limit_of_axis<stated, refused::axis<*axis_names[axis]>,
                                                      refused::given<group[axis]>,
                                                      refused::limit<bounds.per_axis[axis]>>{};
    }
}

template <index_t... Global, index_t... Local>
constexpr bool needs_padding(global_size<Global...> /*items*/, local_size<Local...> /*group*/) {
    if constexpr (sizeof...(Global) == sizeof...(Local)) return ((Local > 0 && Global % Local != 0) || ...);
    return false;
}

/// Checks an `nd::global`, and proves `nd::exact` if that is among the options.
template <class... Options, index_t... Sizes>
constexpr auto checked_extent(global_size<Sizes...> /*items*/) {
    if constexpr (((Sizes < 0) || ...)) {
        refused::extent_has_a_negative_size<refused::sizes<Sizes...>>{};
    } else if constexpr (product_overflows<Sizes...>()) {
        refused::size_overflows_63_bits<refused::sizes<Sizes...>>{};
    } else if constexpr (demands_exact<Options...> && (is_local_size<Options> || ...)) {
        using group = local_size_among<Options...>;
        if constexpr (needs_padding(global_size<Sizes...>{}, group{}))
            refused::exact_group_size_does_not_divide_extent<group, global_size<Sizes...>>{};
    }
    return extent{Sizes...};
}

} // namespace ndsafe::detail
