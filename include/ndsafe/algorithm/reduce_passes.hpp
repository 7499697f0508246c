#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/codegen/function_operand.hpp>
#include <ndsafe/codegen/reduce_schedule.hpp>
#include <ndsafe/runtime/allocation.hpp>
#include <ndsafe/runtime/dispatch.hpp>

#include <cstddef>
#include <cstdlib>
#include <utility>

// Runs a reduction whose types have been erased, one pass after another, until each tile has come down to one value.

namespace ndsafe::detail {

/// An operation's steps as operands. `lift` and `finish` may be left empty.
struct reduction {
    reduce_traits traits;
    operands identity{}, lift{}, merge{}, combine{}, finish{};

    const type& accumulator() const { return *identity[0].of; }
};

/// With `finishes` false, the results are accumulators, which can be combined further.
template <class Steps>
reduction erase_steps(const reduce_traits& traits, const Steps& steps, bool finishes) {
    reduction erased{traits};
    append_value(erased.identity, steps.identity);
    append_function(erased.lift, steps.lift);
    append_function(erased.merge, steps.merge);
    append_function(erased.combine, steps.combine);
    if (finishes) append_function(erased.finish, steps.finish);
    return erased;
}

/// Elements to reduce by tiles, and where the results go. The results have the source's rank.
struct reduction_job {
    operands source;
    triple tile;
    operand results;
    index_t base = 0; // the number of the first element
};

/// Puts the axes of a view in the order of memory.
inline void order_axes(layout& source, triple& tile, layout& results) {
    const auto pitch = [&](int axis) { return source.extent[axis] == 1 ? INT64_MAX : std::abs(source.stride[axis]); };
    for (const int axis : {0, 1, 0})
        if (pitch(axis + 1) < pitch(axis))
            for (triple* numbers : {&source.extent, &source.stride, &tile, &results.extent, &results.stride})
                std::swap((*numbers)[axis], (*numbers)[axis + 1]);
    for (int axis = 0; axis < 3; ++axis)
        if (source.stride[axis] < 0 && tile[axis] == source.extent[axis]) source = flipped(source, 3, axis);
}

/// Makes one axis of `axis` and the next, if the tiles and the memory allow it.
inline bool merge_axes(layout& source, triple& tile, layout& results, int axis) {
    const int next = axis + 1;
    const auto continues = [&](const layout& shape) {
        return shape.extent[axis] == 1 || shape.extent[next] == 1 ||
               shape.stride[next] == shape.stride[axis] * shape.extent[axis];
    };
    const bool has_whole_tiles =
        tile[axis] == source.extent[axis] || source.extent[next] == 1 || (tile[axis] == 1 && tile[next] == 1);
    if (!has_whole_tiles || !continues(source) || !continues(results)) return false;
    for (layout* shape : {&source, &results})
        if (shape->extent[axis] == 1) shape->stride[axis] = shape->stride[next];
    for (triple* sizes : {&source.extent, &tile, &results.extent})
        (*sizes)[axis] *= (*sizes)[next];
    for (triple* numbers : {&source.extent, &source.stride, &tile, &results.extent, &results.stride}) {
        (*numbers)[next] = (*numbers)[2];
        (*numbers)[2] = 1;
    }
    return true;
}

/// Restates the reduction of a view on as few and as long axes as possible.
inline void simplify(reduction_job& job, const reduce_traits& traits) {
    operand& source = job.source[0];
    if (source.kind != operand_kind::view) return;
    if (!traits.numbers_elements) order_axes(source.shape, job.tile, job.results.shape);
    for (int axis = 0; axis + 1 < source.rank;) {
        if (merge_axes(source.shape, job.tile, job.results.shape, axis))
            job.results.rank = --source.rank;
        else
            ++axis;
    }
}

inline operands pass_operands(const reduction_job& job, const reduction& steps, bool lifts) {
    operands all;
    all.reserve(job.source.size() + 12);
    const auto append = [&](const operands& parts) { all.insert(all.end(), parts.begin(), parts.end()); };
    append(job.source);
    all.push_back(job.results);
    all.push_back({.kind = operand_kind::view, .of = &steps.accumulator(), .rank = job.results.rank});
    append(steps.identity);
    append(lifts ? steps.lift : steps.identity);
    append(lifts ? steps.merge : steps.combine);
    append(steps.combine);
    append(steps.finish.empty() ? steps.identity : steps.finish);
    return all;
}

/// Enqueues the passes. If the results have no memory they go to the submission's own, and the passes stop as soon as
/// at most `room` partial results remain; `remaining` is then their number.
inline void run_passes(const queue& q, reduction_job job, const reduction& steps, index_t room = 0,
                       index_t* remaining = nullptr) {
    for (int axis = 0; axis < 3; ++axis)
        job.tile[axis] = std::min(job.tile[axis], job.source[0].shape.extent[axis]);
    for (bool lifts = true;; lifts = false) {
        simplify(job, steps.traits);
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
        pass.enqueue(all);
        if (remaining != nullptr) *remaining = partials.shape.size();
        if (stops) return;

        job.tile = count_groups(placed.partials, job.results.shape.extent);
        job.source = {partials};
    }
}

/// Reduces all of a source that is not empty, and waits. Returns the bytes of the accumulators that are left to
/// combine.
inline std::string accumulate(const queue& q, operands source, const reduction& steps) {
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
