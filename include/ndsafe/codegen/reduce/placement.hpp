#pragma once

#include <ndsafe/codegen/reduce/cell_placement.hpp>
#include <ndsafe/codegen/reduce/team_placement.hpp>

#include <cstdint>

// How one pass of a reduction is shared out. Every reduction is by tiles: a whole array is one tile, and an axis is a
// tile that is one element thick. A tile too large for one group is split into parts, which the next pass combines.

namespace ndsafe::detail::codegen {

/// The shape's tile is no larger than its extent, which is not empty.
inline placement place_reduction(const situation& s) {
    const range_shape& range = s.shape.range;
    const bool is_shuffled = s.shape.number_steps != triple{};
    placement result{.form = {.rank = range.rank,
                              .is_flat = s.shape.tile == range.extent && !is_shuffled && can_flatten(s),
                              .is_shuffled = is_shuffled},
                     .work_items = {}};
    const triple extent = extent_of(items_of(s.shape, result.form.is_flat));
    const triple tile = result.form.is_flat ? extent : s.shape.tile;
    result.form.is_narrow = can_narrow(s) && extent[longest_axis(extent)] < INT32_MAX / 4; // padded tiles reach further
    result.positions.end = extent;
    result.numbers[setting::tile] = tile;
    result.numbers[setting::elements] = extent;
    result.numbers[setting::base][0] = s.shape.base;
    result.numbers[setting::number_step] = s.shape.number_steps;
    (s.limits.is_cpu ? place_cells : place_teams)(s, extent, tile, result);
    return result;
}

} // namespace ndsafe::detail::codegen
