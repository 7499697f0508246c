#pragma once

#include <ndsafe/algorithm/operations/checked_total.hpp>
#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/ir/function_operand.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/launch/arrangement.hpp>

#include <algorithm>

// A reduction with its types erased.

namespace ndsafe::detail {

/// An operation's steps as operands. `lift` and `finish` may be left empty.
struct reduction {
    reduce_traits traits;
    operands identity{}, lift{}, merge{}, combine{}, finish{};
    operands opening{}, closing{}; // only of a fold; see `fold_steps`

    bool is_fold() const { return !opening.empty(); }
    const type& accumulator() const { return *identity[0].of; }
    const type& result() const { return finish.empty() ? accumulator() : *finish[0].of->element; }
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
    if constexpr (has_check<Steps>) {
        operands fits;
        append_function(fits, steps.fits);
        if (finishes) erased.finish = checked_finish(traits.name, erased.accumulator(), erased.finish, fits);
    }
    if constexpr (requires { steps.opening; }) {
        append_value(erased.opening, steps.opening);
        append_function(erased.closing, steps.closing);
    }
    return erased;
}

/// The steps that leave accumulators as their results.
inline reduction unfinished(reduction steps) {
    steps.finish.clear();
    return steps;
}

/// The steps whose results are converted to `stored`. They must finish.
inline reduction finishing_as(const type& stored, reduction steps) {
    const char* const conversion =
        is_half(stored) || is_complex(stored) ? "[](Total total) -> T { return static_cast<T>(finish(total)); }"
        : is_half(steps.result())             ? "[](Total total) -> T { return finish(total); }"
                                              : "[](Total total) -> T { return nd::saturate_cast<T>(finish(total)); }";
    for (operands* const last_step : {&steps.finish, &steps.closing}) {
        if (last_step->empty()) continue;
        const capture captures[]{{"finish", *last_step}};
        operands converting;
        append_builtin(converting, {"nd::reduce", conversion}, {stored, steps.accumulator()}, captures);
        *last_step = converting;
    }
    return steps;
}

/// A fold's steps for a serial loop, which starts from the first value.
inline reduction from_the_left(reduction steps) {
    steps.identity = steps.opening;
    steps.finish = steps.closing;
    return steps;
}

/// Calls `visit(scalar, offset)` for each scalar or half of a data type that lies at `offset`.
template <class Visit>
constexpr void for_each_scalar(const type& of, index_t offset, const Visit& visit) {
    if (is_number(of)) return visit(of, offset);
    for (int k = 0; k < of.count; ++k) {
        if (of.kind == type_kind::structure)
            for_each_scalar(*of.fields[k].of, offset + of.fields[k].offset, visit);
        else
            for_each_scalar(*of.element, offset + k * of.element->size, visit);
    }
}

constexpr bool has_floats(const type& of) {
    bool found = false;
    for_each_scalar(of, 0, [&](const type& scalar, index_t) { found = found || is_floating_number(scalar); });
    return found;
}

/// Elements to reduce by tiles, and where the results go. The results have the source's rank.
struct reduction_job {
    operands source;
    shape_t tile;
    operand results;
    index_t base = 0;       // the number of the first element
    shape_t number_steps{}; // see `launch_shape`

    launch_shape shape() const {
        return {.range = {source[0].rank, source[0].shape.extent},
                .tile = tile,
                .base = base,
                .number_steps = number_steps};
    }

    /// The size of a tile that the source has room for.
    shape_t largest_tile() const {
        shape_t sizes = source[0].shape.extent;
        for (int axis = 0; axis < source[0].rank; ++axis)
            sizes[axis] = std::min(sizes[axis], tile[axis]);
        return sizes;
    }
};

/// Restates a job, whose views `axes` has, on as few and as long axes as possible. Returns how many.
inline int rearrange(reduction_job& job, joint_axes& axes, bool numbers_elements) {
    layout numbers = layout::dense(axes.extent());
    numbers.offset = job.base;
    if (job.number_steps != shape_t{}) numbers.stride = job.number_steps;
    axes.tile = job.tile;
    axes.add(job.results.shape);
    if (numbers_elements) axes.add(numbers);
    // Small tiles have a kernel of their own, which numbers elements in their order.
    if (!numbers_elements || job.tile.product() > tuning::reduce_small_tile) axes.order();
    const int rank = axes.merge(job.source[0].rank);
    job.tile = axes.tile;
    job.base = numbers_elements ? numbers.offset : 0;
    job.number_steps = !numbers_elements || numbers.is_dense() ? shape_t{} : numbers.stride;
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
