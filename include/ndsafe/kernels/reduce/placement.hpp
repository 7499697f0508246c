#pragma once

#include <ndsafe/kernels/reduce/cell_placement.hpp>
#include <ndsafe/kernels/reduce/team_placement.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// How one pass of a reduction is shared out. Every reduction is by tiles: a whole array is one tile, and an axis is a
// tile that is one element thick. A tile too large for one group is split into parts, which the next pass combines.

namespace ndsafe::detail::codegen {

/// Whether rows are too short to fill a load, as a pixel's channels are, but run on from one to the next. A kernel then
/// takes them as one row, whose x runs past the extent, and keeps a total for each channel.
inline bool should_join_rows(const situation& s) {
    const std::size_t end = reduction_roles{s.all}.results;
    const index_t width = s.shape.range.extent[0];
    const auto is_reversed = [](const operand& part) { return fixed_stride(part) < 0; };
    return has_channels(s.shape.range.extent, s.shape.tile, widest_element(s, end), s.limits) && s.found.ignores_axes &&
           is_light(s.found) && is_all_stageable(s, end) && s.shape.number_steps == triple{} &&
           has_packed_rows(s, end, width) && std::none_of(s.all.data(), s.all.data() + end, is_reversed) &&
           width * s.all[reduction_roles{s.all}.identity].of->size <= tuning::reduce_channel_totals;
}

/// The shape's tile is no larger than its extent, which is not empty.
inline general_placement place_reduction(const situation& s) {
    const range_shape& range = s.shape.range;
    const bool is_shuffled = s.shape.number_steps != triple{};
    general_placement result{.form = {.rank = range.rank,
                                      .is_flat = s.shape.tile == range.extent && !is_shuffled && can_flatten(s),
                                      .is_shuffled = is_shuffled},
                             .work_items = {}};
    triple extent = extent_of(items_of(s.shape, result.form.is_flat));
    triple tile = result.form.is_flat ? extent : s.shape.tile;
    const bool joins_rows = should_join_rows(s);
    if (joins_rows) {
        result.form.channels = static_cast<int>(extent[0]);
        result.form.tile_channels = static_cast<int>(tile[0]);
        tile = {extent[0] * tile[1], 1, tile[2]};
        extent = {extent[0] * extent[1], 1, extent[2]};
    }
    result.form.is_narrow = can_narrow(s) && extent[longest_axis(extent)] < INT32_MAX / 4; // padded tiles reach further
    result.positions.end = extent;
    result.numbers[setting::tile] = tile;
    result.numbers[setting::elements] = extent;
    result.numbers[setting::base][0] = s.shape.base;
    result.numbers[setting::number_step] = s.shape.number_steps;
    (s.limits.is_cpu ? place_cells : place_teams)(s, extent, tile, result);
    if (joins_rows)
        result.partials = {divide_up(range.extent[0], s.shape.tile[0]), result.partials[0], result.partials[2]};
    return result;
}

} // namespace ndsafe::detail::codegen
