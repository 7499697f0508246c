#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/group/policy.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>

// How the groups of a launch are shared out among work-groups, and their items among work-items.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct group_form : base_form {
    shape_t group = shape_t::all(1);
    bool is_loop = false;  // one work-item runs a whole group, as on a CPU
    bool has_runs = false; // a work-group takes several groups in turn
    int turns = 1;         // the items that each work-item of a GPU takes
    int axis = 0;          // along which those lie

    shape_t work_group() const {
        if (is_loop) return shape_t::all(1);
        shape_t size = group;
        size[axis] /= turns;
        return size;
    }

    bool operator==(const group_form&) const = default;
};

/// Gives each work-item of a GPU several items of a light kernel. More groups then run at once, each has fewer
/// work-items to wait for, and the items of one work-item share their loads.
inline void fold_group(const situation& s, const group_policy& policy, index_t groups, group_form& form) {
    const survey& found = s.found;
    const index_t items = form.group.product(), room = s.limits.local_memory / policy.fold_resident_items;
    const auto pays = [&](int axis, index_t turns) {
        const index_t workers = items / turns;
        if (form.group[axis] % turns != 0 || (axis == 0 && form.group[0] < turns * tuning::warp)) return false;
        return turns <= policy.fold_turns && workers >= policy.fold_least_workers &&
               turns * found.operations <= ir::unrolled_operations &&
               turns * found.carried_bytes <= policy.fold_carried_bytes &&
               found.shared_bytes + items * found.joined_bytes <= room * workers &&
               groups * workers >= s.limits.compute_units * policy.fold_items;
    };
    for (int axis = form.rank - 1; axis >= 0 && !found.has_long_phases; --axis)
        for (int turns = 2 * form.turns; pays(axis, turns); turns *= 2) {
            form.turns = turns;
            form.axis = axis;
        }
}

/// How many groups along x one work-group runs, one after another. Starting one takes longer than a light group.
inline index_t groups_in_run(const situation& s, const group_policy& policy, const shape_t& groups,
                             const shape_t& workers) {
    if (!is_light(s.found, policy.run_operations)) return 1;
    const index_t wanted = policy.run_items / s.shape.range.group.product();
    const index_t at_once = policy.run_workers / workers.product();
    const index_t spare = groups.product() / (s.limits.compute_units * std::max<index_t>(at_once, 1));
    return even_piece(groups[0], std::max<index_t>(std::min(wanted, spare), 1));
}

inline group_form share_out_groups(const situation& s, placement& result) {
    const group_policy policy = group_policy_for(s.limits);
    const range_shape& range = s.shape.range;
    group_form form{
        {.rank = range.rank, .is_narrow = can_narrow(s), .has_aliases = s.has_aliases}, range.group, policy.is_loop};
    for (int axis = 0; axis < max_rank; ++axis)
        result.provable.end[axis] = range.extent[axis] / range.group[axis];
    result.positions.end = count_groups(range.extent, range.group);
    result.span = {}; // `first` counts work-groups
    if (!form.is_loop) fold_group(s, policy, result.positions.end.product(), form);
    const shape_t workers = form.work_group();
    const index_t run = groups_in_run(s, policy, result.positions.end, workers);
    form.has_runs = run > 1;
    result.numbers[setting::chunk][0] = run;
    result.numbers[setting::end] = result.positions.end;
    if (workers != range.group || run > 1)
        result.work_items = {range.rank, times(count_groups(result.positions.end, shape_t::sizes(run)), workers),
                             workers};
    return form;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
