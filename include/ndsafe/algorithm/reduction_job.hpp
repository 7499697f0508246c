#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/codegen/function_operand.hpp>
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
    index_t base = 0; // the number of the first element
};

/// Restates the reduction of a view on as few and as long axes as possible.
inline void simplify(reduction_job& job, const reduce_traits& traits) {
    operand& source = job.source[0];
    if (source.kind != operand_kind::view || (source.rank == 1 && source.shape.stride[0] > 0)) return;
    joint_axes axes;
    axes.tile = job.tile;
    axes.add(source.shape);
    axes.add(job.results.shape);
    if (!traits.numbers_elements) axes.order();
    job.results.rank = source.rank = axes.merge(source.rank);
    job.tile = axes.tile;
}

} // namespace ndsafe::detail
