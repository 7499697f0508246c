#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/ir/argument.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/range/group_size.hpp>

#include <bit>
#include <cstdint>

// A schedule places work-items and groups along as many axes as a launch has. Where those are more than the grid's
// three, the axes from z on are *folded* onto its last: the groups are numbered along it, and so are the work-items of
// each group. A kernel starts by taking the two numbers apart (`unfolded_ids`), and from there on no axis is special.

namespace ndsafe::detail::codegen {

inline bool is_folded(const placement& placed) {
    return placed.work_items.rank > grid_rank;
}

/// What divides a number below 2^31 by `divisor` with one multiplication: a factor, and a shift in the upper half.
inline index_t packed_reciprocal(index_t divisor) {
    if (divisor > INT32_MAX) return 0;
    const auto shift = static_cast<index_t>(std::bit_width(static_cast<std::uint64_t>(divisor - 1)));
    return shift << 32 | divide_up(index_t{1} << (31 + shift), divisor);
}

/// The grid that runs a placement. One that is folded must have a group size, and gets the numbers that unfold it.
inline grid_shape fold_onto_grid(placement& placed) {
    range_shape range = placed.work_items;
    if (!is_folded(placed)) return to_grid(range);
    const shape_t groups = count_groups(range.extent, range.group);
    placed.numbers[setting::group_count] = groups;
    placed.numbers[setting::group_size] = range.group;
    for (int axis = 2; axis < range.rank; ++axis) {
        placed.numbers[setting::count_reciprocal][axis] = packed_reciprocal(groups[axis]);
        placed.numbers[setting::size_reciprocal][axis] = packed_reciprocal(range.group[axis]);
    }
    range.extent = times(groups, range.group);
    return to_grid(range);
}

} // namespace ndsafe::detail::codegen
