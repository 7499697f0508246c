#pragma once

#include <ndsafe/kernels/map/policy.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/strip_layout.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

// How a GPU shares out the items of a launch: each work-item takes a strip of them.

namespace ndsafe::detail::codegen {

struct strip_form : base_form {
    bool is_spread = false; // it runs on a CPU, with a work-item for each item
    strip_layout strip{};
    std::size_t realigned = no_operand; // the written view to whose alignment the strips of each row are shifted

    bool operator==(const strip_form&) const = default;
};

/// The group for GPU work-items along several axes.
inline shape_t choose_group(const situation& s, const map_policy& policy, const shape_t& work_items, int axes) {
    group_bounds bounds = group_bounds_of(s.limits);
    const index_t room = std::min(bounds.total, tuning::group_items);
    const index_t width = work_items[0];
    shape_t group = shape_t::all(1);
    const auto fill_from = [&](int first_axis) {
        for (int axis = first_axis; axis < axes; ++axis)
            group[axis] = std::min({room / group.product(), work_items[axis], bounds.along(axis, group)});
        return group;
    };
    // Short rows are taken whole, so that no memory transaction is split between groups. With many axes, x is often a
    // lattice's directions or the like.
    const bool takes_rows = !s.found.reads_coordinates || (axes > grid_rank && width < tuning::warp);
    if (takes_rows && width <= std::min(room, bounds.per_axis[0])) return fill_from(0);
    if (s.found.has_open_loops && work_items[1] >= policy.diverging_width)
        bounds.per_axis[0] = std::min(bounds.per_axis[0], policy.diverging_width);
    group = to_shape(pick_group({width, work_items[1], work_items[2]}, bounds));
    return fill_from(grid_rank);
}

/// Takes lanes that are unaligned in the views that are read, if the written views allow it. Those must be aligned,
/// unless there is only one: the strips of each row can then be shifted to suit it.
inline void try_unaligned_lanes(const situation& s, const map_policy& policy, index_t lanes, index_t starts,
                                const box& items, strip_form& form) {
    const std::size_t written = sole_written(s.found);
    bool is_aligned = starts % lanes == 0;
    for (std::size_t k = 0; k < s.all.size(); ++k)
        is_aligned &= !s.found.views[k].is_written || can_load_lanes(s.all[k], lanes, s.alignment, form.is_flat);
    if (!is_aligned) {
        if (written == no_operand || s.has_aliases || s.found.views[written].is_read ||
            fixed_stride(s.all[written]) != 1 ||
            !std::has_single_bit(static_cast<std::size_t>(s.all[written].of->size)) ||
            s.all[written].of->size != s.all[written].of->alignment || items.first[0] != 0 ||
            items.end[0] < policy.strip_realigned_row * lanes)
            return;
        form.realigned = written;
    }
    form.strip.is_unaligned = true;
    form.strip.lanes = static_cast<int>(lanes);
}

inline strip_form place_strips(const situation& s, const map_policy& policy, strip_form form, placement& result) {
    const shape_t items = extent_of(result.provable);
    const bool is_worth_strips =
        !form.is_spread && is_light(s.found, tuning::strip_operations) && items.product() >= policy.strip_least_items;
    form.strip.is_preloaded = is_worth_strips && may_load_first(s);
    if (is_worth_strips) {
        form.strip.has_aligned_memory = s.alignment >= tuning::load_bytes;
        const bool has_long_rows = items[0] >= 4 * tuning::load_bytes;
        const index_t starts = result.provable.first[0] | (has_long_rows ? 0 : items[0]);
        const bool may_widen = form.strip.is_preloaded && is_light(s.found);
        const lane_choice lanes =
            may_widen ? choose_lanes(s, s.all.size(), form.is_flat, starts, tuning::load_bytes) : lane_choice{};
        form.strip.lanes = static_cast<int>(lanes.aligned);
        if (lanes.prefers_unaligned())
            try_unaligned_lanes(s, policy, power_of_two_below(lanes.unaligned), starts, result.provable, form);
        const index_t widest = widest_element(s, s.all.size());
        const index_t wanted =
            std::min(tuning::load_bytes / widest,
                     is_light(s.found) ? tuning::items_in_flight : ir::unrolled_operations / tuning::strip_operations);
        if (form.realigned == no_operand)
            form.strip.repeats = static_cast<int>(std::max<index_t>(wanted / form.strip.lanes, 1));
        // Along the slowest axis, neighbouring items of a stencil share their loads. Those beyond z are mostly a batch.
        const auto is_long = [&](int axis) { return items[axis] >= 4 * form.strip.repeats; };
        for (int axis = 1; axis < form.axes() && form.strip.repeats > 1; ++axis) {
            if (axis >= grid_rank && form.strip.axis > 0 && is_long(form.strip.axis)) break;
            if (is_long(axis) || items[axis] > items[form.strip.axis]) form.strip.axis = axis;
        }
    }
    result.span[0] = form.strip.lanes;
    result.span[form.strip.axis] *= form.strip.repeats;
    shape_t covered = items;
    if (form.realigned != no_operand) covered[0] += form.strip.lanes - 1;
    result.work_items.extent = count_groups(covered, result.span);
    if (form.axes() > 1 && !s.shape.range.has_group_size())
        result.work_items.group = choose_group(s, policy, result.work_items.extent, form.axes());
    return form;
}

} // namespace ndsafe::detail::codegen
