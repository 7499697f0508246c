#pragma once

#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/algorithm/small_tiles.hpp>
#include <ndsafe/codegen/builtin.hpp>
#include <ndsafe/codegen/reduce_schedule.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/allocation.hpp>
#include <ndsafe/runtime/dispatch.hpp>
#include <ndsafe/runtime/layout_operations.hpp>

#include <cstddef>
#include <utility>

// Runs a reduction whose types have been erased, one pass after another, until each tile has come down to one value.

namespace ndsafe::detail {

inline operands pass_operands(const reduction_job& job, const reduction& steps, bool lifts) {
    operands all;
    all.reserve(job.source.size() + 12);
    append_parts(all, job.source);
    all.push_back(job.results);
    all.push_back({.kind = operand_kind::view, .of = &steps.accumulator(), .rank = job.results.rank});
    append_parts(all, steps.identity);
    append_parts(all, lifts ? steps.lift : steps.identity);
    append_parts(all, lifts ? steps.merge : steps.combine);
    append_parts(all, steps.combine);
    append_parts(all, steps.finish.empty() ? steps.identity : steps.finish);
    return all;
}

/// Does for an expression what `simplify` does for a view, if nothing in it looks at positions.
inline void simplify_expression(const queue& q, reduction_job& job, const reduction& steps) {
    const operand& root = job.source[0];
    if (root.kind == operand_kind::view || root.rank == 1 || root.shape.size() < tuning::least_arranged ||
        steps.traits.numbers_elements)
        return;
    const launch_shape shape{.range = {root.rank, root.shape.extent}, .tile = job.tile};
    const operands all = pass_operands(job, steps, true);
    const pending_launch pass{q, codegen::reduce_schedule, shape, all};
    if (!pass.found().is_blind) return;
    if (const std::size_t lead = leading_view(pass.found(), all); lead != codegen::no_operand)
        arrange_views(pass.found(), lead, job.source, job.tile, &job.results.shape);
}

/// Enqueues the passes. If the results have no memory they go to the submission's own, and the passes stop as soon as
/// at most `room` partial results remain; `remaining` is then their number.
inline void run_passes(const queue& q, reduction_job job, const reduction& steps, index_t room = 0,
                       index_t* remaining = nullptr) {
    for (int axis = 0; axis < 3; ++axis)
        job.tile[axis] = std::min(job.tile[axis], job.source[0].shape.extent[axis]);
    simplify_expression(q, job, steps);
    for (bool lifts = true;; lifts = false) {
        simplify(job, steps.traits);
        if (lifts && has_small_tiles(job, steps)) return reduce_small_tiles(q, job, steps);
        operands all = pass_operands(job, steps, lifts);
        const launch_shape shape{
            .range = {job.source[0].rank, job.source[0].shape.extent}, .tile = job.tile, .base = job.base};
        pending_launch pass{q, codegen::reduce_schedule, shape, all};
        const codegen::placement& placed = pass.prepare();

        operand& partials = all[codegen::reduction_roles{all}.partials];
        partials.shape = layout::dense(placed.partials);
        const bool stops = placed.form.is_last_pass || partials.shape.size() <= room;
        if (stops)
            partials.shape.offset = job.results.shape.offset;
        else
            partials.memory = allocate_scratch(q, bytes_of(partials.shape.size(), partials.of->size));
        pass.enqueue();
        if (remaining != nullptr) *remaining = partials.shape.size();
        if (stops) return;

        job.tile = count_groups(placed.partials, job.results.shape.extent);
        job.source = sole_part(partials);
    }
}

/// Reduces all of a source that is not empty, and waits. Returns the bytes of the accumulators that are left to
/// combine.
NDSAFE_DETAIL_ENTRY std::string accumulate(const queue& q, operands source, const reduction& steps) {
    const index_t size = steps.accumulator().size;
    const index_t first = divide_up(lane::results_offset, size), skipped = first * size - lane::results_offset;
    const index_t room = (lane::results_capacity - skipped) / size;
    if (room < 1)
        throw limit_error{
            text(steps.traits.name, " gives ", size, " bytes, too many to return; give it a destination")};

    const operand results{
        .kind = operand_kind::view, .of = &steps.accumulator(), .rank = source[0].rank, .shape = {.offset = first}};
    const triple everything = source[0].shape.extent;
    index_t count = 0;
    run_passes(q, {std::move(source), everything, results}, steps, steps.traits.combines_on_host ? room : 0, &count);

    std::string bytes(to_size(skipped + count * size), '\0');
    submission{q}.read_results(bytes.data(), std::ssize(bytes));
    return bytes.erase(0, to_size(skipped));
}

} // namespace ndsafe::detail
