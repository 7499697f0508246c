#pragma once

#include <ndsafe/algorithm/deferred_reduction.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/distributed/piece_sources.hpp>
#include <ndsafe/distributed/reduce_pieces.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

// The reductions within an expression on a device group. Their results go to the host memory of every process, from
// where each device takes what it needs, as it does of any host range.

namespace ndsafe::detail {

/// A dense view of new host memory.
inline operand host_view_like(const operand& model) {
    struct owner : storage {
        std::vector<std::byte> elements;
    };
    const auto memory = share(new owner{});
    memory->kind = storage_kind::host;
    memory->bytes = bytes_of(model.shape.size(), model.of->size);
    memory->elements.resize(to_size(memory->bytes));
    memory->pointer = memory->elements.data();
    memory->origin = address_of(memory->pointer);
    return dense_view(*model.of, model.rank, model.shape.extent, memory);
}

/// Reduces each piece by tiles to the layers `place_of(piece)` of a view on every host.
template <class Place>
void reduce_each_piece(const group_state& group, piece_sources& pieces, const reduction& steps, const shape_t& tile,
                       const operand& results, const Place& place_of) {
    operands reduced;
    group.together({"the pieces of a reduction", tile}, [&] {
        for (const piece_source& local : pieces.local()) {
            const index_t before = local.parts[0].shape.size() / local.covered.count() * local.covered.first;
            reduced.push_back(temporary_like(local.on, trimmed(results, place_of(local.covered))));
            run_reduction(local.on, {on_device(local.on, local.parts), tile, reduced.back(), before}, steps,
                          waiting::anyway);
            start_now(local.on);
        }
        for (std::size_t k = 0; k < reduced.size(); ++k)
            copy_to_host(pieces.local()[k].on, reduced[k], trimmed(results, place_of(pieces.local()[k].covered)));
    });
    for (const piece& part : pieces.all())
        if (group.links->size() > 1) share(group, trimmed(results, place_of(part.covered)), group.rank_of(part.member));
}

/// For tiles that take all of the last axis. Each piece leaves a layer of accumulators, which one device combines.
inline void reduce_across_pieces(const group_state& group, piece_sources& pieces, const deferred_reduction& wanted,
                                 const operand& results) {
    const reduction& steps = wanted.work.steps;
    const int last = results.rank - 1;
    shape_t extent = results.shape.extent, tile = shape_t::all(1);
    tile[last] = extent[last] = std::ssize(pieces.all());
    const operand totals = host_view_like(dense_view(steps.accumulator(), results.rank, extent));
    reduce_each_piece(group, pieces, unfinished(steps), wanted.by.tile, totals, [&](const layers& covered) {
        index_t number = 0;
        while (pieces.all()[to_size(number)].covered != covered)
            ++number;
        return layers{number, number + 1};
    });
    group.together({"the end of a reduction"}, [&] {
        const queue& q = group.queues.front();
        const operand combined = temporary_like(q, results);
        run_fused_passes(q, {{uploaded(q, totals)}, tile, combined}, steps, 0, false);
        copy_to_host(q, combined, results);
    });
}

/// Refuses a reduction whose tiles do not suit the cuts between devices.
inline void check_tiles(const deferred_reduction& wanted) {
    const reduction& steps = wanted.work.steps;
    const operand& source = wanted.source[0];
    const layout results = wanted.results().shape;
    const int last = source.rank - 1;
    if (source.shape.size() == 0 || results.size() == 1 || results.extent[last] == source.shape.extent[last]) return;
    if (steps.is_fold() || results.extent[last] > 1)
        throw argument_error{text(steps.traits.name, " on a device group, which cuts the last axis, ",
                                  steps.is_fold() ? "must keep that axis or reduce all axes"
                                                  : "needs tiles that take one layer of that axis or all of it")};
}

/// The results of a reduction of `source`, in which nothing is deferred.
inline operand reduced_in_group(const group_state& group, const deferred_reduction& wanted, const operands& source) {
    const reduction& steps = wanted.work.steps;
    const operand results = host_view_like(wanted.results());
    const int last = results.rank - 1;
    if (source[0].shape.size() == 0) {
        reduce_into(group.queues.front(), source, wanted.work, tiling{wanted.by.tile}, results);
    } else if (steps.is_fold() && results.shape.size() == 1) {
        std::memcpy(results.memory->pointer, accumulate_pieces(group, source, steps).data(), to_size(results.of->size));
    } else {
        check_tiles(wanted);
        piece_sources pieces{group, source, stand_in_for(source[0]), steps.traits.name};
        if (results.shape.extent[last] == source[0].shape.extent[last])
            reduce_each_piece(group, pieces, steps, wanted.by.tile, results, [](const layers& own) { return own; });
        else
            reduce_across_pieces(group, pieces, wanted, results);
    }
    return results;
}

/// As on one queue, but it waits for each reduction.
NDSAFE_DETAIL_ENTRY operands resolved(const group_state& group, operands all) {
    resolver known;
    for (operand& part : all)
        known.resolve(part, [&](const deferred_storage& work, const operands& source) {
            return reduced_in_group(group, static_cast<const deferred_reduction&>(work), source).memory;
        });
    return all;
}

} // namespace ndsafe::detail
