#pragma once

#include <ndsafe/algorithm/fold_ordering.hpp>
#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/algorithm/reduce_in_order.hpp>
#include <ndsafe/algorithm/reduce_passes.hpp>
#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/core/entry.hpp>

#include <string>
#include <utility>

// Picks the passes for a reduction whose types have been erased, and brings a whole one's results to the host.

namespace ndsafe::detail {

/// Enqueues a reduction. A serial one starts from `steps.identity`. Returns the number of results, which in any order
/// may be up to `room` partial ones, as for `run_passes`.
inline index_t run_in(ordering order, const queue& q, reduction_job job, const reduction& steps, index_t room = 0) {
    if (order == ordering::any) return run_passes(q, std::move(job), steps, room);
    if (has_repeats(job.source)) job.source = with_repeats_marked(job.source);
    if (order == ordering::in_order)
        reduce_in_order(q, job, steps);
    else
        reduce_runs(q, job, steps, true);
    return job.results.shape.size();
}

/// The same in the order that the steps need. A fold's steps must finish.
inline index_t run_reduction(const queue& q, reduction_job job, const reduction& steps, waiting wait,
                             index_t room = 0) {
    const ordering order = order_for(q, job, steps, wait);
    if (order == ordering::serial) return run_in(order, q, std::move(job), from_the_left(steps));
    return run_in(order, q, std::move(job), steps, room);
}

/// Calls `enqueue(results, room)`, which leaves up to `room` results in the submission's own memory and returns how
/// many. Waits, and returns their bytes.
template <class Enqueue>
std::string read_results(const queue& q, const reduction& steps, int rank, Enqueue enqueue) {
    const index_t size = steps.result().size;
    const index_t first = divide_up(report_channel::results_offset, size),
                  skipped = first * size - report_channel::results_offset;
    const index_t room = (report_channel::results_capacity - skipped) / size;
    if (room < 1)
        throw limit_error{
            text(steps.traits.name, " gives ", size, " bytes, too many to return; give it a destination")};

    const operand results{.kind = operand_kind::view, .of = &steps.result(), .rank = rank, .shape = {.offset = first}};
    const index_t count = enqueue(results, room);
    std::string bytes(to_size(skipped + count * size), '\0');
    submission{q}.read_results(bytes.data(), std::ssize(bytes));
    return bytes.erase(0, to_size(skipped));
}

/// Reduces all of a source that is not empty, and waits. Returns the bytes of the result if the steps finish, and
/// otherwise of the accumulators that are left to combine.
NDSAFE_DETAIL_ENTRY std::string accumulate(const queue& q, operands source, const reduction& steps) {
    const shape_t everything = source[0].shape.extent;
    return read_results(q, steps, source[0].rank, [&](const operand& results, index_t room) {
        return run_reduction(q, {std::move(source), everything, results}, steps, waiting::anyway,
                             steps.finish.empty() ? room : 0);
    });
}

/// Combines accumulators, which are given as bytes, one after another on the device. Waits, and returns the bytes of
/// the result.
NDSAFE_DETAIL_ENTRY std::string conclude_on_device(const queue& q, const reduction& steps,
                                                   const std::string& accumulators) {
    const shape_t count = shape_t::sizes(std::ssize(accumulators) / steps.accumulator().size);
    const operands source{uploaded(q, host_operand(steps.accumulator(), 1, count, accumulators.data()))};
    return read_results(q, steps, 1, [&](const operand& results, index_t /*room*/) {
        reduce_runs(q, {source, count, results}, steps, false);
        return index_t{1};
    });
}

} // namespace ndsafe::detail
