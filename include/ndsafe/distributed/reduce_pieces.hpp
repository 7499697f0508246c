#pragma once

#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/distributed/group_state.hpp>
#include <ndsafe/distributed/piece_sources.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

// A whole reduction on a device group: each piece comes down to one accumulator, and every process gets them all.

namespace ndsafe::detail {

/// Starts to reduce a piece to one accumulator, which stays on its device.
inline operand start_piece(const piece_source& local, const reduction& steps, ordering order) {
    const operand& root = local.parts[0];
    const operand total{.kind = operand_kind::view,
                        .of = &steps.accumulator(),
                        .rank = root.rank,
                        .memory = allocate_scratch(local.on, steps.accumulator().size)};
    const index_t elements_before = root.shape.size() / local.covered.count() * local.covered.first;
    run_in(order, local.on, {on_device(local.on, local.parts), root.shape.extent, total, elements_before}, steps);
    start_now(local.on);
    return total;
}

/// The bytes of an accumulator for each of the pieces `wanted`, in order, on every process. `local` has the sources of
/// those among them that belong to this process.
inline std::string reduce_pieces(const group_state& group, std::span<const piece> wanted,
                                 std::span<const piece_source> local, const reduction& steps, ordering order) {
    const index_t size = steps.accumulator().size;
    std::vector<index_t> counts(to_size(group.links->size()), 0);
    for (const piece& part : wanted)
        ++counts[to_size(group.rank_of(part.member))];
    // Every process has to give as many bytes.
    std::vector<char> own(to_size(std::max<index_t>(*std::max_element(counts.begin(), counts.end()), 1) * size));

    group.together({"the pieces of a reduction"}, [&] {
        operands totals;
        for (const piece_source& each : local)
            totals.push_back(start_piece(each, steps, order));
        for (std::size_t k = 0; k < local.size(); ++k)
            download(local[k].on, *totals[k].memory, {}, *wrap_host(&own[k * to_size(size)], size), {}, size);
        for (const queue& q : group.queues)
            q.stream().raise_faults(); // of the devices that have no piece of this
    });

    const std::vector<char> all = group.gather(own);
    std::string bytes;
    std::fill(counts.begin(), counts.end(), 0);
    for (const piece& part : wanted) {
        const std::size_t rank = to_size(group.rank_of(part.member));
        bytes.append(&all[rank * own.size() + to_size(counts[rank]++ * size)], to_size(size));
    }
    return bytes;
}

/// The strictest order that a fold needs on any process.
inline ordering agreed_order(const group_state& group, std::span<const piece_source> local, const reduction& steps) {
    ordering own = ordering::any;
    group.together({"the trial of a fold"}, [&] {
        for (const piece_source& each : local)
            own =
                std::max(own, order_for(each.on, {each.parts, each.parts[0].shape.extent, {}}, steps, waiting::anyway));
    });
    const std::vector<ordering> all = group.gather(std::vector{own});
    return *std::max_element(all.begin(), all.end());
}

/// The bytes of a fold's result. If it is serial, each piece waits for the total of those before it.
inline std::string fold_pieces(const group_state& group, std::span<const piece> all,
                               std::span<const piece_source> local, const reduction& steps) {
    const ordering order = agreed_order(group, local, steps);
    reduction serial = from_the_left(steps);
    if (order != ordering::serial) {
        std::string bytes = reduce_pieces(group, all, local, unfinished(steps), order);
        group.together({"the end of a fold"}, [&] { bytes = conclude_on_device(group.queues.front(), serial, bytes); });
        return bytes;
    }
    std::string& total = serial.identity[0].bytes;
    for (const piece& part : all) {
        const std::size_t own = group.is_local(part.member) ? 1 : 0;
        total = reduce_pieces(group, {&part, 1}, local.first(own), unfinished(serial), order);
        local = local.subspan(own);
    }
    return total.substr(0, to_size(steps.result().size)); // the value of a `partial_fold` comes first
}

/// As on one queue, and the same on every process. With no elements there are no bytes.
inline std::string accumulate_pieces(const group_state& group, const operands& source, const reduction& steps) {
    piece_sources pieces{
        group,
        source,
        {.kind = operand_kind::view, .of = source[0].of, .rank = source[0].rank, .shape = source[0].shape},
        steps.traits.name};
    const lean_vector<piece_source>& local = pieces.local();
    if (group.weights.size() == 1 && local.size() == 1)
        return accumulate(local[0].on, on_device(local[0].on, local[0].parts), steps);

    const std::span all{pieces.all().data(), pieces.all().size()};
    const std::span own{local.data(), local.size()};
    return steps.is_fold() && !all.empty() ? fold_pieces(group, all, own, steps)
                                           : reduce_pieces(group, all, own, steps, ordering::any);
}

} // namespace ndsafe::detail
