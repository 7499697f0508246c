#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>

namespace ndsafe::detail::codegen {

/// The numbers that decide how rows are shared out. They only affect speed.
struct row_policy {
    index_t resident_items;    // the work-items that the device runs in one wave
    index_t strip_bytes = 64;  // of the widest view: enough in flight, and enough to repay the trees
    index_t most_bytes = 256;  // of a strip's elements, beyond which they leave the registers
    index_t team_bytes = 32;   // that a team loads side by side: a sector
    index_t least_slots = 4;   // of a strip, even if that leaves a team less than a sector
    index_t group_items = 128; // unless a team needs more: a barrier holds up fewer
    index_t least_columns = 8; // side by side in a group, where rows run across memory: a sector of floats

    index_t cached_bytes = 64 << 10; // of a row on a CPU: a few of them stay in the second cache
};

inline row_policy row_policy_for(const device_limits& limits) {
    return {.resident_items = limits.compute_units * 1024};
}

/// The largest team for rows along `axis`.
inline index_t largest_team(const shape_t& extent, int axis, const device_limits& limits) {
    const group_bounds bounds = group_bounds_of(limits);
    const index_t columns = axis == 0 ? 1 : std::min(extent[0], row_policy_for(limits).least_columns);
    return power_of_two_below(std::min(std::min(bounds.total, tuning::group_items) / columns, bounds.per_axis[axis]));
}

/// Whether rows of elements of this `size` fit in a GPU's registers, or in a CPU's cache.
inline bool can_hold_rows(const shape_t& extent, int axis, index_t size, const device_limits& limits) {
    const row_policy policy = row_policy_for(limits);
    if (limits.is_cpu) return axis == 0 && size <= tuning::cache_line && extent[0] <= policy.cached_bytes / size;
    const index_t slots = policy.most_bytes / std::max<index_t>(size, 4);
    const bool is_on_grid = axis < 2 || extent.product(grid_rank) == 1; // and so not folded with other axes
    return is_on_grid && axis < grid_rank && extent[axis] <= slots * largest_team(extent, axis, limits);
}

} // namespace ndsafe::detail::codegen
