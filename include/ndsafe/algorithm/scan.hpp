#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/algorithm/run_scan.hpp>
#include <ndsafe/algorithm/tiles.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace refused {

template <class Operation>
struct scan_gives_no_positions_so_use_nd_minimum_or_nd_maximum;

} // namespace refused

namespace detail {

template <class T>
using lane_scalar = typename lane_of<T>::type;

/// Both are numbers, or vectors with as many lanes.
template <class From, class To>
concept has_lanes_of = (number<From> && number<To>) || (is_vec<From> && is_vec<To> && From::lanes == To::lanes);

/// The type that a scan takes elements of type `T` as. Only a floating or complex destination changes it.
template <class T, class Stored, class Operation>
using scanned_type =
    std::conditional_t<one_of<Operation, sum_t, product_t, minimum_t, maximum_t> &&
                           ((has_lanes_of<T, Stored> && std::floating_point<lane_scalar<widened<Stored>>>) ||
                            converts_to_complex<T, Stored>),
                       widened<Stored>, T>;

/// Whether results of type `Result` go to other integers.
template <class Result, class Stored>
concept narrows_to = has_lanes_of<Result, Stored> && std::integral<lane_scalar<Result>> &&
                     std::integral<lane_scalar<Stored>> && !same_type(type_of<Result>, type_of<Stored>);

template <class Source, class Destination, class Operation>
struct scan_types {
    using stored = typename view_type<Destination>::value_type;
    using element = scanned_type<element_of<Source>, stored, Operation>;
    using result = typename reduced<Operation, element, 1>::type;

    static constexpr bool narrows = narrows_to<result, stored> && Operation::traits.combines_on_host;
    /// As in C++, where unsigned integers add up in a type that is no narrower.
    static constexpr bool wraps = std::unsigned_integral<lane_scalar<element>> &&
                                  std::unsigned_integral<lane_scalar<stored>> && !std::same_as<element, bool> &&
                                  !std::same_as<stored, bool> && sizeof(stored) >= sizeof(element);

    static constexpr auto problem() {
        constexpr int rank = plain_range_of<Source, Destination> == plain_range::neither ? rank_of<Source>
                                                                                         : view_type<Destination>::rank;
        if constexpr (Operation::traits.numbers_elements)
            return detail::problem<refused::scan_gives_no_positions_so_use_nd_minimum_or_nd_maximum<Operation>>;
        else
            return destination_problem<std::conditional_t<narrows, stored, stored_type<result, Destination>>, rank,
                                       Destination>();
    }
};

/// An `nd::axis` that a scan from `Source` to `Destination` has.
template <int Axis, class Source, class Destination>
concept scan_axis = Axis >= 0 && Axis < (host_range<Source> ? view_type<Destination>::rank : rank_of<Source>);

template <class Source, class Destination, class Operation>
void scan(const queue& q, Source&& source, Destination& destination, const Operation& operation, int axis,
          bool is_exclusive) {
    using types = scan_types<Source, Destination&, Operation>;
    if constexpr (check<decltype(types::problem())>::value) {
        using T = typename types::element;
        const expression<T, rank_of<Source>> elements{converted(type_of<T>, parts_of(std::forward<Source>(source)))};
        scan_job job{elements.parts(), destination_operand(destination), axis, is_exclusive};
        using finished = std::conditional_t<types::narrows, typename types::result, typename types::stored>;
        reduction steps = stored_reduction_of<finished>(elements, operation, tiling::whole()).steps;
        if constexpr (types::narrows)
            steps.finish =
                narrowing_finish(job.where(), steps.accumulator(), steps.finish, *job.destination.of, types::wraps);
        run_scan(q, std::move(job), steps, plain_range_of<Source, Destination&>);
    }
}

} // namespace detail

/// Writes to each element of `destination` what `nd::reduce` makes of the elements of `source` up to and including that
/// one, x fastest. The two have one extent, and may overlap. It does not wait, unless the destination is on the host.
///
/// Results are in the destination's type. An integer that does not fit is a `bounds_error`, except that unsigned
/// elements wrap in an unsigned destination that is no narrower.
template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation = sum_t>
void inclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation = {}) {
    detail::scan(q, std::forward<Source>(source), destination, operation, detail::scan_job::every_axis, false);
}

/// Scans each line along `nd::axis<k>` by itself.
template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation, int Axis>
    requires detail::scan_axis<Axis, Source, Destination>
void inclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation,
                    axis_t<Axis> /*axis*/) {
    detail::scan(q, std::forward<Source>(source), destination, operation, Axis, false);
}

template <expression_like Source, viewable Destination, int Axis>
    requires detail::scan_axis<Axis, Source, Destination> && reduces<sum_t, detail::element_of<Source>>
void inclusive_scan(const queue& q, Source&& source, Destination&& destination, axis_t<Axis> /*axis*/) {
    detail::scan(q, std::forward<Source>(source), destination, sum, Axis, false);
}

/// `inclusive_scan` without each element's own part. The first result is that of no elements: 0 for a sum, a fold's
/// first value, and for a minimum the greatest value of the elements' type.
template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation = sum_t>
void exclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation = {}) {
    detail::scan(q, std::forward<Source>(source), destination, operation, detail::scan_job::every_axis, true);
}

template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation, int Axis>
    requires detail::scan_axis<Axis, Source, Destination>
void exclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation,
                    axis_t<Axis> /*axis*/) {
    detail::scan(q, std::forward<Source>(source), destination, operation, Axis, true);
}

template <expression_like Source, viewable Destination, int Axis>
    requires detail::scan_axis<Axis, Source, Destination> && reduces<sum_t, detail::element_of<Source>>
void exclusive_scan(const queue& q, Source&& source, Destination&& destination, axis_t<Axis> /*axis*/) {
    detail::scan(q, std::forward<Source>(source), destination, sum, Axis, true);
}

} // namespace ndsafe
