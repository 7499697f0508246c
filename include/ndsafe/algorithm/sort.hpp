#pragma once

#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/order.hpp>
#include <ndsafe/algorithm/sorting/options.hpp>
#include <ndsafe/algorithm/sorting/sort_views.hpp>
#include <ndsafe/runtime/memory/array.hpp>

#include <utility>

namespace ndsafe {

/// Puts the elements of an array, a view or a host range in rising order, in place. Equal elements keep their order.
/// The two zeros are equal, and NaN comes last. On the device it does not wait. The options, in any order, are:
///
/// - `nd::descending`;
/// - `nd::axis<k>`, to sort each line along that axis; without it, all the elements are one sequence, x fastest;
/// - `nd::by(f)`, to sort elements of any type by the number that a device function gives for each.
template <viewable Keys, class... Options>
void sort(const queue& q, Keys&& keys, const Options&... options) {
    if constexpr (detail::check<decltype(detail::first_problem(detail::sorted_view_problem<Keys>(),
                                                               detail::sort_problem<Keys, Options...>()))>::value)
        detail::sort_views(q, {detail::destination_operand(keys)}, detail::sort_options_of("nd::sort", options...));
}

/// Sorts `keys` likewise, and moves each of `values` with its key. They have one extent, and must not overlap.
template <viewable Keys, viewable Values, class... Options>
void sort_by_key(const queue& q, Keys&& keys, Values&& values, const Options&... options) {
    if constexpr (detail::check<decltype(detail::first_problem(
                      detail::sorted_view_problem<Keys>(), detail::sorted_view_problem<Values, detail::rank_of<Keys>>(),
                      detail::sort_problem<Keys, Options...>()))>::value)
        detail::sort_views(q, {detail::destination_operand(keys), detail::destination_operand(values)},
                           detail::sort_options_of("nd::sort_by_key", options...));
}

/// A new array of the positions that the elements of `source` would come from if it were sorted with these options.
/// With an axis, it has the extent of `source` and holds coordinates along that axis. Without, it has rank 1.
template <expression_like Source, class... Options>
array<index_t, detail::arg_sort_rank<Source, Options...>> arg_sort(const queue& q, Source&& source,
                                                                   const Options&... options) {
    constexpr int rank = detail::arg_sort_rank<Source, Options...>;
    const auto& elements = detail::as_expression(std::forward<Source>(source));
    const detail::shape_t sizes = rank == 1 ? detail::shape_t::sizes(elements.size()) : elements.extent().axes();
    array<index_t, rank> positions{q, extent<rank>::from_axes(sizes), detail::uninitialized};
    if constexpr (detail::check<decltype(detail::sort_problem<Source, Options...>())>::value)
        detail::sort_positions(q, elements.parts(), detail::sort_options_of("nd::arg_sort", options...),
                               detail::destination_operand(positions));
    return positions;
}

} // namespace ndsafe
