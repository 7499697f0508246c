#pragma once

#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/sharing.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

// A view *crosses* a launch if it is indexed by the item, but is dense along another axis than x, as a transposed one
// is. Items are then taken in blocks that are long along both axes.

namespace ndsafe::detail::codegen {

/// The axis along which a view crosses, or 0.
inline int crossing_axis(const operand& view) {
    if (view.kind != operand_kind::view || std::abs(fixed_stride(view)) == 1) return 0;
    for (int axis = 1; axis < view.rank; ++axis)
        if (view.shape.extent[axis] > 1 && std::abs(view.shape.stride[axis]) == 1) return axis;
    return 0;
}

/// The axis of the first view that crosses, or 0. A stated group size leaves no choice of blocks.
inline int crossing_axis(const situation& s) {
    if (s.shape.range.has_group_size()) return 0;
    for (const extent_rule& rule : s.found.extent_rules) {
        if (rule.within != the_range) continue;
        if (const int axis = crossing_axis(s.all[rule.view]); axis > 0) return axis;
    }
    return 0;
}

/// Chooses a GPU's blocks, and the views that a group reads along `axis` into local memory. Returns the group.
inline triple place_blocks(const situation& s, const triple& items, int axis, variant& form) {
    const index_t widest = widest_element(s, s.all.size());
    index_t bytes = 0;
    for (std::size_t k = 0; k < std::min<std::size_t>(s.all.size(), 64) && !s.has_aliases; ++k) {
        const view_usage& usage = s.found.views[k];
        if (!is_stageable(s.all[k], usage) || usage.is_written || crossing_axis(s.all[k]) != axis) continue;
        form.crossed |= std::uint64_t{1} << k;
        form.is_x_furthest =
            items[3 - axis] > 1 && std::abs(s.all[k].shape.stride[3 - axis]) < std::abs(s.all[k].shape.stride[0]);
        bytes += s.all[k].of->size;
    }
    const group_bounds bounds = group_bounds_of(s.limits);
    const index_t room = std::min(bounds.total, tuning::group_items);
    const index_t side = widest < 4 ? tuning::crossing_narrow_side : tuning::crossing_side;
    const index_t repeats = side * side / tuning::group_items;
    if (2 * room * repeats * bytes > s.limits.local_memory) form.crossed = 0; // padding may double a block

    const index_t width = form.crossed != 0 ? side : tuning::crossing_direct_width;
    const index_t longest = power_of_two_below(room * repeats / std::min(width, items[0]));
    const index_t length = items[axis] < 4 * longest ? even_piece(items[axis], longest) : longest;
    form.axis = axis;
    form.repeats = static_cast<int>(even_piece(length, repeats));
    triple group{1, 1, 1};
    const triple wanted{items[0], axis == 1 ? divide_up(length, form.repeats) : items[1],
                        axis == 2 ? divide_up(length, form.repeats) : items[2]};
    group[axis] = std::min({wanted[axis], room, bounds.per_axis[axis]});
    if (form.is_x_furthest && 2 * length <= side) { // rows this short are made up with their neighbours in memory
        const index_t most = std::min(room / group[axis] / tuning::warp, bounds.per_axis[3 - axis]);
        group[3 - axis] = even_piece(items[3 - axis], std::max<index_t>(most, 1));
    }
    for (const int other : {0, 3 - axis}) {
        const index_t most = std::min(room / (group.product() / group[other]), bounds.per_axis[other]);
        group[other] = std::max(group[other], wanted[other] <= most ? wanted[other] : power_of_two_below(most));
    }
    if (form.crossed != 0) form.group = group;
    return group;
}

} // namespace ndsafe::detail::codegen
