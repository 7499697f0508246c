#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/strip_layout.hpp>
#include <ndsafe/kernels/rows/policy.hpp>
#include <ndsafe/kernels/rows/stages.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <cstddef>

// On a GPU, each row goes to a team of work-items in one group, and each of those holds a strip of it in registers.

namespace ndsafe::detail::codegen {

/// So many can be summed one after another within the stated error of a sum.
inline constexpr index_t most_row_lanes = 8;

struct row_team_form : base_form {
    strip_layout strip{}; // its axis is that of the rows
    shape_t group = shape_t::all(1);

    index_t team() const { return group[strip.axis]; }

    bool operator==(const row_team_form&) const = default;
};

inline variant place_row_teams(const situation& s, const base_form& base, placement& result) {
    const row_policy policy = row_policy_for(s.limits);
    const shape_t& extent = s.shape.range.extent;
    const int axis = longest_axis(s.shape.tile);
    const index_t length = extent[axis], widest = widest_element(s, s.all.size());
    const index_t lanes =
        axis > 0 ? 1 : std::min(choose_lanes(s, s.all.size(), false, length, 0).aligned, most_row_lanes);

    group_bounds bounds = group_bounds_of(s.limits);
    index_t shared_bytes = 1;
    for (const row_stage& stage : stages_of(s.all))
        if (stage.target + 1 < s.all.size())
            shared_bytes += s.all[reduction_roles{s.all, stage.target}.identity].of->size;
    bounds.total = power_of_two_below(std::min(bounds.total, s.limits.local_memory / shared_bytes));

    const index_t slots = std::max(policy.strip_bytes / std::max<index_t>(widest, 2), lanes);
    const index_t to_fill_device = policy.resident_items / (extent.product() / length);
    const index_t to_fill_sector =
        axis > 0 ? 1 : std::min(policy.team_bytes / (lanes * widest), power_of_two_below(length / policy.least_slots));
    const index_t wanted = std::max({divide_up(length, slots), to_fill_device, to_fill_sector});
    const index_t team = std::min(
        {power_of_two_above(std::min(wanted, length / lanes)), largest_team(extent, axis, s.limits), bounds.total});

    row_team_form form{base,
                       {.lanes = static_cast<int>(lanes),
                        .repeats = static_cast<int>(divide_up(length, team * lanes)),
                        .axis = axis,
                        .is_preloaded = true,
                        .has_aligned_memory = s.alignment >= tuning::load_bytes}};
    form.group[axis] = team;
    const index_t items = std::min(bounds.total, axis == 0 ? policy.group_items : tuning::group_items);
    for (int other = 0; other < std::min(form.rank, grid_rank); ++other)
        if (other != axis)
            form.group[other] = power_of_two_below(
                std::min({items / form.group.product(), power_of_two_above(extent[other]), bounds.per_axis[other]}));

    result.work_items = {form.rank, extent, form.group};
    result.work_items.extent[axis] = team;
    return variant{form};
}

} // namespace ndsafe::detail::codegen
