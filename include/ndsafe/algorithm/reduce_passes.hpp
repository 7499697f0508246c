#pragma once

#include <ndsafe/algorithm/materialise.hpp>
#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/algorithm/small_tiles.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/schedules.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>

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

/// How the first pass would use the parts of the source.
inline survey survey_of(const queue& q, const reduction_job& job, const reduction& steps) {
    const operands all = pass_operands(job, steps, true);
    return pending_launch{q, codegen::reduce_schedule, job.shape(), all}.found();
}

/// Does for an expression what `simplify` does for a view, if nothing in it looks at positions.
NDSAFE_DETAIL_COLD inline void simplify_expression(const queue& q, reduction_job& job, const reduction& steps) {
    const survey found = survey_of(q, job, steps);
    const std::size_t lead = leading_view(found, job.source);
    if (!found.ignores_axes || lead == no_operand) return;
    joint_axes axes = axes_at_item(found, lead, job.source);
    rearrange(job, axes, steps.traits.numbers_elements);
    follow_views(found, axes.extent(), job.source);
}

/// One kernel of a reduction. It is placed before its partial results, or those that it reads, have memory.
struct reduction_pass {
    launch_shape shape;
    operands all;
    operand partials{};

    /// The launch has been prepared.
    void enqueue(pending_launch& launch) {
        all[codegen::reduction_roles{all}.partials] = partials;
        launch.enqueue();
    }
};

/// A pipeline in which each pass reads the partial results of the one before.
inline pipeline pipeline_of(const queue& q, lean_vector<reduction_pass>& passes) {
    pipeline work;
    for (std::size_t k = 0; k < passes.size(); ++k) {
        if (k + 1 < passes.size()) work.add_scratch(passes[k].partials, passes[k].partials.shape.size());
        work.add_step([&q, &passes, k](index_t /*first*/, index_t /*end*/) {
            pending_launch launch{q, codegen::reduce_schedule, passes[k].shape, passes[k].all};
            launch.prepare();
            if (k > 0) passes[k].all[0].memory = passes[k - 1].partials.memory;
            passes[k].enqueue(launch);
        });
    }
    return work;
}

/// Plans the passes, and then enqueues them. If the results have no memory they go to the submission's own, and the
/// passes stop as soon as at most `room` partial results remain. Returns the number of results. Unless it `lifts`, the
/// source is accumulators.
inline index_t run_fused_passes(const queue& q, reduction_job job, const reduction& steps, index_t room, bool lifts) {
    job.tile = job.largest_tile();
    const operand& root = job.source[0];
    if (root.kind == operand_kind::computed && root.rank > 1 && root.shape.size() >= tuning::least_arranged)
        simplify_expression(q, job, steps);
    simplify(job, lifts && steps.traits.numbers_elements);
    if (lifts && has_small_tiles(job, steps, q.limits())) {
        reduce_small_tiles(q, job, steps);
        return job.results.shape.size();
    }

    lean_vector<reduction_pass> passes;
    for (;; lifts = false) {
        reduction_pass pass{job.shape(), pass_operands(job, steps, lifts)};
        pending_launch launch{q, codegen::reduce_schedule, pass.shape, pass.all};
        const codegen::placement& placed = launch.prepare();
        pass.partials = dense_view(steps.accumulator(), job.results.rank, placed.partials);
        const index_t count = pass.partials.shape.size();
        if (placed.is_last_pass || count <= room) {
            pass.partials.shape.offset = job.results.shape.offset;
            if (passes.empty()) { // as for most reductions, which are spared a second look at their launch
                pass.enqueue(launch);
            } else {
                passes.push_back(std::move(pass));
                pipeline_of(q, passes).run(q);
            }
            return count;
        }
        job.tile = count_groups(pass.partials.shape.extent, job.results.shape.extent);
        job.source = sole_part(pass.partials);
        job.number_steps = {};
        simplify(job, false);
        passes.push_back(std::move(pass));
    }
}

/// The same for a source that has parts to materialise. Slabs either hold whole tiles, or each leave accumulators for
/// a last pass.
NDSAFE_DETAIL_COLD inline index_t run_materialising_passes(const queue& q, const reduction_job& job,
                                                           const reduction& steps, index_t room) {
    const operand& root = job.source[0];
    const int last = root.rank - 1;
    const index_t layers = root.shape.extent[last];
    const bool splits_tiles = job.tile[last] >= layers;
    materialisation plan =
        plan_materialisation(job.source, survey_of(q, job, steps), root, q.limits(), splits_tiles ? 1 : job.tile[last]);
    if (plan.thickness == 0) return run_fused_passes(q, job, steps, room, true);
    pipeline work = materialising_pipeline(q, plan);
    if (plan.thickness == layers) {
        work.run(q, layers, layers);
        return run_fused_passes(q, {plan.rest, job.tile, job.results, job.base}, steps, room, true);
    }

    operand results = job.results;
    index_t depth = job.tile[last]; // the layers of the source for each layer of `results`
    const survey found = survey_of(q, {plan.rest, job.tile, job.results}, steps);
    bool can_cut = found.ignores_axes; // or else the source could tell that it has been cut
    if (splits_tiles) {
        depth = plan.thickness;
        shape_t sums = results.shape.extent;
        sums[last] = divide_up(layers, depth);
        results = dense_view(steps.accumulator(), root.rank, sums);
        work.add_scratch(results, sums.product());
        can_cut = can_cut && sums.product() <= slab_room(q.limits()) / results.of->size;
    }
    if (!can_cut) return run_fused_passes(q, job, steps, room, true);

    const reduction slab_steps = splits_tiles ? unfinished(steps) : steps;
    work.add_step([&](index_t first, index_t end) {
        reduction_job slab{plan.rest, job.tile, slab_of(results, last, first / depth, divide_up(end, depth)),
                           steps.traits.numbers_elements ? job.base + root.shape.size() / layers * first : 0};
        for (std::size_t k = 0; k < slab.source.size(); ++k)
            if (found.is_at_item(k)) slab.source[k] = slab_of(slab.source[k], last, first, end);
        run_fused_passes(q, std::move(slab), slab_steps, 0, true);
    });
    work.run(q, layers, plan.thickness);
    if (!splits_tiles) return results.shape.size();
    return run_fused_passes(q, {{results}, count_groups(results.shape.extent, job.results.shape.extent), job.results},
                            steps, room, false);
}

inline index_t run_passes(const queue& q, reduction_job job, const reduction& steps, index_t room = 0) {
    if (has_nested_filters(job.source)) job.source = unnested(q, job.source, job.source[0].shape.size());
    if (has_repeats(job.source)) job.source = with_repeats_marked(job.source);
    if (may_materialise(job.source, q.limits())) return run_materialising_passes(q, job, steps, room);
    return run_fused_passes(q, std::move(job), steps, room, true);
}

} // namespace ndsafe::detail
