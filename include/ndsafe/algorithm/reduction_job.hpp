#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/codegen/function_operand.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/runtime/arrangement.hpp>

// A reduction with its types erased.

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
    index_t base = 0;      // the number of the first element
    triple number_steps{}; // see `launch_shape`
};

/// Restates a job, whose views `axes` has, on as few and as long axes as possible. Returns how many.
inline int rearrange(reduction_job& job, joint_axes& axes, bool numbers_elements) {
    layout numbers = layout::dense(axes.extent());
    numbers.offset = job.base;
    if (job.number_steps != triple{}) numbers.stride = job.number_steps;
    axes.tile = job.tile;
    axes.add(job.results.shape);
    if (numbers_elements) axes.add(numbers);
    // Small tiles have a kernel of their own, which numbers elements in their order.
    if (!numbers_elements || job.tile.product() > tuning::reduce_small_tile) axes.order();
    const int rank = axes.merge(job.source[0].rank);
    job.tile = axes.tile;
    job.base = numbers_elements ? numbers.offset : 0;
    job.number_steps = !numbers_elements || numbers.is_dense() ? triple{} : numbers.stride;
    return rank;
}

/// The same for the reduction of a view.
inline void simplify(reduction_job& job, bool numbers_elements) {
    operand& source = job.source[0];
    if (source.kind != operand_kind::view || (source.rank == 1 && source.shape.stride[0] > 0)) return;
    joint_axes axes;
    axes.add(source.shape);
    job.results.rank = source.rank = rearrange(job, axes, numbers_elements);
}

} // namespace ndsafe::detail
