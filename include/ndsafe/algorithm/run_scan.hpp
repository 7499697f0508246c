#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/fold_ordering.hpp>
#include <ndsafe/algorithm/lines.hpp>
#include <ndsafe/algorithm/reduce_passes.hpp>
#include <ndsafe/algorithm/tiles.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/scan/policy.hpp>
#include <ndsafe/kernels/schedules.hpp>

#include <algorithm>
#include <utility>

// Runs a scan whose types have been erased.

namespace ndsafe::detail {

struct scan_job {
    static constexpr int every_axis = -1; // all elements are one line

    operands source;
    operand destination;
    int axis;
    bool is_exclusive;

    const char* where() const { return is_exclusive ? "nd::exclusive_scan" : "nd::inclusive_scan"; }
};

/// A source, followed by an operation's steps on the element at hand. See `kernels/scan/roles.hpp`.
inline operands with_steps(operands all, const reduction& steps) {
    const reduction_job job{{variable_like(all[0], *all[0].of, codegen::element_variable)},
                            shape_t::all(1),
                            variable_like(all[0], steps.result(), codegen::result_variable)};
    append_parts(all, pass_operands(job, steps, true));
    return all;
}

/// The order in which a source's lines along `axis`, cut to the `longest`, give the results of a serial loop. It may
/// wait.
inline ordering order_of_lines(const queue& q, const operands& source, int axis, const reduction& steps,
                               index_t longest = tiling::all) {
    if (!steps.is_fold() || source[0].shape.size() == 0) return ordering::any;
    shape_t line = shape_t::all(1);
    line[axis] = std::min(source[0].shape.extent[axis], longest);
    const shape_t lines = count_groups(source[0].shape.extent, line);
    return order_for(q, {source, line, dense_view(steps.result(), source[0].rank, lines)}, steps, waiting::avoided);
}

/// Puts the axes in the order of the destination's memory, if the source does not mind.
NDSAFE_DETAIL_COLD inline void sort_axes(const queue& q, scan_job& job) {
    operand places = job.destination;
    places.of = job.source[0].of; // for a copy that is only surveyed
    operands copy = copy_kernel(job.source, places);
    const survey found = survey_of(q, items_of(job.destination), copy);
    if (!found.ignores_axes) return;
    joint_axes axes = axes_at_item(found, 1, copy);
    axes.tile[job.axis] = 2; // to find it again
    axes.sort();
    follow_views(found, axes.extent(), copy);
    copy[1].of = job.destination.of;
    job = {{copy.begin() + 2, copy.end()}, copy[1], codegen::longest_axis(axes.tile), job.is_exclusive};
}

/// The source is ready to fuse, and overlaps the destination at most harmlessly.
inline void scan_lines(const queue& q, scan_job job, const reduction& steps) {
    if (job.destination.shape.order() != natural_order) sort_axes(q, job);
    const bool is_serial = order_of_lines(q, job.source, job.axis, steps) == ordering::serial;
    operands all = with_steps(std::move(job.source), is_serial ? from_the_left(steps) : steps);
    all.push_back(job.destination);
    append_constant(all, job.axis);
    append_constant(all, job.is_exclusive);

    launch_shape shape = items_of(job.destination);
    if (!is_serial && !codegen::suits_walking(shape.range.extent, job.axis, q.limits()))
        return tiled_launch{q, codegen::scan_schedule, std::move(all)}.run();
    const bool rounds = !steps.is_fold() && has_floats(steps.accumulator());
    shape.tile[job.axis] = rounds ? codegen::longest_accumulation : shape.range.extent[job.axis];
    pending_launch{q, codegen::walk_schedule, shape, all}.run();
}

/// Whether a kernel could not read the source while it writes the destination.
inline bool overlaps_elsewhere(const queue& q, const operands& source, const operand& destination) {
    if (!is_overwritten_by(source, destination)) return false;
    constexpr const char* same_accesses =
        "[](nd::item<Rank> i, nd::out<T, Rank> to, nd::out<From, Rank> read, nd::in<From, Rank> from) "
        "{ read[i] = from[i]; to[i] = T{}; }";
    const operand read = stand_in_for(source[0]);
    return overlaps_hazardously(
        q, items_of(destination),
        bind_kernel({"a scan", same_accesses}, position_type(type_kind::item, destination.rank),
                    {{type_kind::out, destination}, {type_kind::out, read}, {type_kind::in, source}},
                    {{"From", source[0].of}}));
}

NDSAFE_DETAIL_ENTRY void run_scan(const queue& q, scan_job job, const reduction& steps, plain_range flexible) {
    if (flexible == plain_range::source) adopt_extent(job.source[0], job.destination);
    if (flexible == plain_range::destination) adopt_extent(job.destination, job.source[0]);
    check_equal_extents(job.source[0], job.destination, job.where());
    if (job.destination.shape.size() == 0) return;

    const operand given = job.destination;
    job.source = ready_to_fuse(q, std::move(job.source));
    const bool is_whole = job.axis == scan_job::every_axis;
    bool is_direct = !is_host_view(given);
    if (is_whole) {
        job.source = as_one_line(q, std::move(job.source));
        job.destination.shape = coalesced(given.shape);
        job.destination.rank = job.source[0].rank;
        job.axis = 0;
        is_direct &= job.destination.shape.extent == job.source[0].shape.extent;
    }
    if (is_direct && !overlaps_elsewhere(q, job.source, job.destination)) return scan_lines(q, std::move(job), steps);

    const operand temporary = temporary_like(q, given);
    job.destination = dense_view(*given.of, job.source[0].rank, job.source[0].shape.extent, temporary.memory);
    scan_lines(q, std::move(job), steps);
    copy_parts(q, {temporary}, given);
}

} // namespace ndsafe::detail
