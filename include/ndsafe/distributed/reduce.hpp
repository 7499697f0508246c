#pragma once

#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/distributed/deferred.hpp>
#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/reduce_pieces.hpp>

#include <string>
#include <utility>

namespace ndsafe {

namespace detail {

NDSAFE_DETAIL_ENTRY std::string accumulate(const group_state& group, const operands& source, const reduction& steps) {
    return accumulate_pieces(group, resolved(group, source), steps);
}

} // namespace detail

/// Reduces all of `source` on every device at once, and waits. Under MPI, every rank gets the value.
template <expression_like Source, reduces<detail::element_of<Source>> Operation = sum_t>
reduce_result<Source, Operation> reduce(const device_group& devices, Source&& source, const Operation& operation = {}) {
    using result = reduce_result<Source, Operation>;
    const detail::group_state& group = *devices.state();
    const detail::expression_type<Source> elements = detail::as_expression(std::forward<Source>(source));
    if constexpr (detail::sums_few<Operation, detail::element_of<Source>>)
        if (elements.size() > detail::few_terms<detail::element_of<Source>>)
            return ndsafe::reduce(devices, elements, detail::long_sum_t{});
    detail::check_not_empty(Operation::traits, elements.parts()[0]);
    const auto steps = operation.template steps<detail::element_of<Source>>(elements.extent());
    return detail::conclude<result, Operation>(
        group.queues.front(), steps,
        detail::accumulate(group, elements.parts(), detail::whole_steps<Operation>(steps)));
}

} // namespace ndsafe
