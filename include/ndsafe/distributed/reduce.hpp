#pragma once

#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/piece_sources.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace ndsafe {

namespace detail {

/// Starts to reduce a piece to one accumulator, which stays on its device.
inline operand start_piece(const piece_source& local, const reduction& steps) {
    const operand& root = local.parts[0];
    const operand total{.kind = operand_kind::view,
                        .of = &steps.accumulator(),
                        .rank = root.rank,
                        .memory = allocate_scratch(local.on, steps.accumulator().size)};
    const index_t elements_before = root.shape.size() / local.covered.count() * local.covered.first;
    run_passes(local.on, {on_device(local.on, local.parts), root.shape.extent, total, elements_before}, steps);
    start_now(local.on);
    return total;
}

/// The bytes of accumulators that together stand for all of `source`, the same on every process.
NDSAFE_DETAIL_ENTRY std::string accumulate(const group_state& group, const operands& source, const reduction& steps) {
    piece_sources pieces{
        group,
        source,
        {.kind = operand_kind::view, .of = source[0].of, .rank = source[0].rank, .shape = source[0].shape},
        steps.traits.name};
    const lean_vector<piece_source>& local = pieces.local();
    if (group.weights.size() == 1 && local.size() == 1)
        return accumulate(local[0].on, on_device(local[0].on, local[0].parts), steps);

    // Every process has to give as many accumulators, so those with fewer pieces add identities.
    std::vector<std::size_t> counts(to_size(group.links->size()), 0);
    for (const piece& part : pieces.all())
        ++counts[to_size(group.rank_of(part.member))];
    const std::string& identity = steps.identity[0].bytes;
    std::vector<char> own;
    for (std::size_t k = std::max<std::size_t>(*std::max_element(counts.begin(), counts.end()), 1); k > 0; --k)
        own.insert(own.end(), identity.begin(), identity.end());

    group.together({"the pieces of a reduction"}, [&] {
        operands totals;
        for (const piece_source& each : local)
            totals.push_back(start_piece(each, steps));
        for (std::size_t k = 0; k < local.size(); ++k)
            download(local[k].on, *totals[k].memory, {}, *wrap_host(&own[k * identity.size()], std::ssize(identity)),
                     {}, std::ssize(identity));
        for (const queue& q : group.queues)
            q.stream().raise_faults(); // of the devices that have no piece of this
    });
    const std::vector<char> all = group.gather(own);
    return {all.begin(), all.end()};
}

} // namespace detail

/// Reduces all of `source` on every device at once, and waits. Under MPI, every rank gets the value.
template <expression_like Source, reduces<detail::element_of<Source>> Operation = sum_t>
reduce_result<Source, Operation> reduce(const device_group& devices, Source&& source, const Operation& operation = {}) {
    using result = reduce_result<Source, Operation>;
    const detail::group_state& group = *devices.state();
    const detail::expression_type<Source> elements = detail::as_expression(std::forward<Source>(source));
    detail::check_not_empty(Operation::traits, elements.parts()[0]);
    const auto steps = operation.template steps<detail::element_of<Source>>(elements.extent());
    const std::string totals =
        detail::accumulate(group, elements.parts(), detail::erase_steps(Operation::traits, steps, false));
    if constexpr (Operation::traits.combines_on_host) {
        return detail::conclude<result>(steps, totals);
    } else {
        // The function of a fold may exist only on devices. Its accumulators are results, so they can be folded again.
        const view<const result> partial{
            detail::wrap_host(totals.data(), std::ssize(totals)),
            detail::layout::dense({detail::to_index(totals.size() / sizeof(result)), 1, 1})};
        result total{};
        group.together({"the end of a fold"}, [&] { total = reduce(group.queues.front(), partial, operation); });
        return total;
    }
}

} // namespace ndsafe
