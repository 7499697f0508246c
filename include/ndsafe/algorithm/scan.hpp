#pragma once

#include <ndsafe/algorithm/run_scan.hpp>
#include <ndsafe/algorithm/scan_types.hpp>
#include <ndsafe/algorithm/tiles.hpp>

#include <utility>

namespace ndsafe {

namespace detail {

/// An `nd::axis` that a scan from `Source` to `Destination` has.
template <int Axis, class Source, class Destination>
concept scan_axis = Axis >= 0 && Axis < (host_range<Source> ? view_type<Destination>::rank : rank_of<Source>);

template <bool IsExclusive, class Source, class Destination, class Operation>
void scan(const queue& q, Source&& source, Destination& destination, const Operation& operation, int axis) {
    using stored = typename view_type<Destination&>::value_type;
    using types = scan_types<element_of<Source>, stored, Operation, IsExclusive>;
    constexpr plain_range flexible = plain_range_of<Source, Destination&>;
    constexpr int rank = flexible == plain_range::neither ? rank_of<Source> : view_type<Destination&>::rank;
    if constexpr (check<decltype(types::template problem<rank, Destination&>())>::value) {
        using T = typename types::element;
        const expression<T, rank_of<Source>> elements{converted(type_of<T>, parts_of(std::forward<Source>(source)))};
        scan_job job{elements.parts(), destination_operand(destination), axis, IsExclusive};
        reduction steps =
            stored_reduction_of<typename types::result>(elements, types::operation(operation), tiling::whole()).steps;
        if constexpr (types::narrows)
            steps.finish =
                narrowing_finish(job.where(), steps.accumulator(), steps.finish, type_of<stored>, types::wraps);
        else if (!same_type(steps.result(), type_of<stored>))
            steps = finishing_as(type_of<stored>, steps);
        run_scan(q, std::move(job), steps, flexible);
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
    detail::scan<false>(q, std::forward<Source>(source), destination, operation, detail::scan_job::every_axis);
}

/// Scans each line along `nd::axis<k>` by itself.
template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation, int Axis>
    requires detail::scan_axis<Axis, Source, Destination>
void inclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation,
                    axis_t<Axis> /*axis*/) {
    detail::scan<false>(q, std::forward<Source>(source), destination, operation, Axis);
}

template <expression_like Source, viewable Destination, int Axis>
    requires detail::scan_axis<Axis, Source, Destination> && reduces<sum_t, detail::element_of<Source>>
void inclusive_scan(const queue& q, Source&& source, Destination&& destination, axis_t<Axis> /*axis*/) {
    detail::scan<false>(q, std::forward<Source>(source), destination, sum, Axis);
}

/// `inclusive_scan` without each element's own part. The first result is that of no elements: 0 for a sum, a fold's
/// first value, and for a minimum the greatest value of the elements' type, or of the destination's if that holds
/// them all or is floating.
template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation = sum_t>
void exclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation = {}) {
    detail::scan<true>(q, std::forward<Source>(source), destination, operation, detail::scan_job::every_axis);
}

template <expression_like Source, viewable Destination, reduces<detail::element_of<Source>> Operation, int Axis>
    requires detail::scan_axis<Axis, Source, Destination>
void exclusive_scan(const queue& q, Source&& source, Destination&& destination, const Operation& operation,
                    axis_t<Axis> /*axis*/) {
    detail::scan<true>(q, std::forward<Source>(source), destination, operation, Axis);
}

template <expression_like Source, viewable Destination, int Axis>
    requires detail::scan_axis<Axis, Source, Destination> && reduces<sum_t, detail::element_of<Source>>
void exclusive_scan(const queue& q, Source&& source, Destination&& destination, axis_t<Axis> /*axis*/) {
    detail::scan<true>(q, std::forward<Source>(source), destination, sum, Axis);
}

} // namespace ndsafe
