#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/block_placement.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

// How the items of one launch are shared out among work-items.

namespace ndsafe::detail::codegen {

/// The group for GPU work-items along two or three axes.
inline triple choose_group(const situation& s, const triple& work_items) {
    group_bounds bounds = group_bounds_of(s.limits);
    const index_t room = std::min(bounds.total, tuning::group_items);
    const index_t width = work_items[0];
    if (!s.found.reads_coordinates && width <= std::min(room, bounds.per_axis[0])) {
        // Short rows are taken whole, so that no memory transaction is split between groups.
        const index_t height = std::min({room / width, work_items[1], bounds.per_axis[1]});
        return {width, height, std::min({room / width / height, work_items[2], bounds.per_axis[2]})};
    }
    if (s.found.has_open_loops && work_items[1] >= tuning::diverging_width)
        bounds.per_axis[0] = std::min(bounds.per_axis[0], tuning::diverging_width);
    return pick_group(work_items, bounds);
}

/// Takes loose lanes if the written views allow it. They must be aligned, unless there is only one, whose own rows can
/// then say where strips start.
inline void try_loose_lanes(const situation& s, index_t lanes, index_t starts, const box& items, general_form& form) {
    const std::size_t written = sole_written(s.found);
    bool is_aligned = starts % lanes == 0;
    for (std::size_t k = 0; k < s.all.size(); ++k)
        is_aligned &= !s.found.views[k].is_written || can_load_lanes(s.all[k], lanes, s.alignment, form.is_flat);
    if (!is_aligned) {
        if (written == no_operand || s.has_aliases || s.found.views[written].is_read ||
            fixed_stride(s.all[written]) != 1 ||
            !std::has_single_bit(static_cast<std::size_t>(s.all[written].of->size)) ||
            s.all[written].of->size != s.all[written].of->alignment || items.first[0] != 0 ||
            items.end[0] < tuning::strip_realigned_row * lanes)
            return;
        form.realigned = written;
    }
    form.is_loose = true;
    form.lanes = static_cast<int>(lanes);
}

inline void place_strips(const situation& s, const triple& items, general_placement& result) {
    general_form& form = result.form;
    const bool is_worth_strips = !s.limits.is_cpu && is_light(s.found, tuning::strip_operations) &&
                                 items.product() >= s.limits.compute_units * tuning::resident_items;
    form.is_staged = is_worth_strips && may_stage(s);
    if (is_worth_strips) {
        const bool has_long_rows = items[0] >= 4 * tuning::load_bytes;
        const index_t starts = result.provable.first[0] | (has_long_rows ? 0 : items[0]);
        const bool may_widen = form.is_staged && is_light(s.found);
        const lane_choice lanes =
            may_widen ? choose_lanes(s, s.all.size(), form.is_flat, starts, tuning::load_bytes) : lane_choice{};
        form.lanes = static_cast<int>(lanes.aligned);
        if (lanes.prefers_loose()) try_loose_lanes(s, power_of_two_below(lanes.loose), starts, result.provable, form);
        const index_t widest = widest_element(s, s.all.size());
        const index_t wanted =
            std::min(tuning::load_bytes / widest,
                     is_light(s.found) ? tuning::items_in_flight : ir::unrolled_operations / tuning::strip_operations);
        if (form.realigned == no_operand) form.repeats = static_cast<int>(std::max<index_t>(wanted / form.lanes, 1));
        // Along the slowest axis, neighbouring items of a stencil share their loads.
        for (int axis = 1; axis < form.axes() && form.repeats > 1; ++axis)
            if (items[axis] >= 4 * form.repeats || items[axis] > items[form.axis]) form.axis = axis;
    }
    result.span[0] = form.lanes;
    result.span[form.axis] *= form.repeats;
    result.work_items.extent =
        count_groups({items[0] + (form.realigned == no_operand ? 0 : form.lanes - 1), items[1], items[2]}, result.span);
    if (form.axes() > 1 && !s.shape.range.has_group_size())
        result.work_items.group = choose_group(s, result.work_items.extent);
}

inline void place_chunks(const situation& s, const triple& items, general_placement& result) {
    const triple unit = s.shape.range.has_group_size() ? s.shape.range.group
                                                       : triple{s.found.has_long_loops ? 1 : tuning::cache_line, 1, 1};
    const index_t most = s.found.has_long_loops ? tuning::chunk_items_with_loops : items.product();
    const index_t wanted = std::min(items_per_chunk(s, items.product()), most);
    result.span = chunk_of(items, wanted, unit);
    result.form.streamed = choose_streamed(s, items, items[0], tuning::streamed_row_bytes);
    const bool is_large = items.product() * s.found.operations >= tuning::chunk_operations;
    if (is_large && is_light(s.found) && items[0] <= std::min(tuning::chunk_short_row, result.span[0]))
        result.form.row_width = static_cast<int>(items[0]);
    if (result.form.row_width > 0 && result.form.axes() > 1 && items[0] <= tuning::block_thin_side &&
        result.provable.first[0] == 0 && has_packed_rows(s, s.all.size(), items[0]))
        result.form.channels = result.form.row_width;
    result.numbers[setting::chunk] = result.span;
    result.work_items.extent = count_groups(items, result.span);
    result.work_items.group = {1, 1, 1};
}

inline general_placement place_items(const situation& s) {
    const range_shape& range = s.shape.range;
    general_placement result{.form = {.rank = range.rank,
                                      .is_flat = !range.has_group_size() && can_flatten(s),
                                      .has_aliases = s.has_aliases},
                             .work_items = range};
    result.work_items.rank = result.form.axes();
    result.work_items.exact = false;
    result.form.is_narrow = can_narrow(s);
    result.positions = result.provable = items_of(s.shape, result.form.is_flat);
    result.numbers[setting::first] = result.provable.first;
    result.numbers[setting::end] = result.provable.end;
    // A stated group size leaves no choice of blocks.
    if (!result.form.is_flat && !range.has_group_size() && may_stage(s) &&
        is_light(s.found, tuning::block_operations) && place_blocks(s, result))
        return result;
    // Intel's compiler vectorises across work-items, which it can do for items that no loop over them could be.
    // Large variables lower its limit on groups, and only chunks can then take the size that was stated.
    result.form.is_spread =
        s.limits.is_cpu && s.device.is_intel && !is_light(s.found) && range.group.product() <= s.limits.max_group_size;
    (s.limits.is_cpu && !result.form.is_spread ? place_chunks : place_strips)(s, extent_of(result.provable), result);
    return result;
}

} // namespace ndsafe::detail::codegen
