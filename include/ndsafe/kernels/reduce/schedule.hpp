#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/reduce/cell_placement.hpp>
#include <ndsafe/kernels/reduce/column_cells.hpp>
#include <ndsafe/kernels/reduce/policy.hpp>
#include <ndsafe/kernels/reduce/row_cells.hpp>
#include <ndsafe/kernels/reduce/steps.hpp>
#include <ndsafe/kernels/reduce/team_placement.hpp>
#include <ndsafe/kernels/reduce/teams.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

// How one pass of a reduction is shared out. Every reduction is by tiles: a whole array is one tile, and an axis is a
// tile that is one element thick. A tile too large for one group is split into parts, which the next pass combines.

namespace ndsafe::detail::codegen {

/// Whether the source writes memory or prints.
inline bool has_effects(const situation& s) {
    const view_usage* const views = s.found.views.data();
    const auto is_written = [](const view_usage& usage) { return usage.is_written; };
    return s.found.prints || std::any_of(views, views + reduction_roles{s.all}.results, is_written);
}

/// Whether a whole reduction can take its elements as one row. The watch for races reads the coordinates of a kernel
/// that writes away from the item, and must not change the order in which its values are combined.
inline bool is_one_row(const situation& s) {
    const view_usage* const views = s.found.views.data();
    const auto may_race = [](const view_usage& usage) { return usage.is_written && !usage.is_only_at_item; };
    return s.shape.tile == s.shape.range.extent && can_flatten(s) &&
           std::none_of(views, views + reduction_roles{s.all}.results, may_race);
}

/// Whether rows are too short to fill a load, as a pixel's channels are, but run on from one to the next. A kernel then
/// takes them as one row, whose x runs past the extent, and keeps a total for each channel.
inline bool should_join_rows(const situation& s, const reduce_policy& policy) {
    const std::size_t end = reduction_roles{s.all}.results;
    const index_t width = s.shape.range.extent[0];
    const auto is_reversed = [](const operand& part) { return fixed_stride(part) < 0; };
    return has_channels(s.shape.range.extent, s.shape.tile, widest_element(s, end), s.limits) && s.found.ignores_axes &&
           is_light(s.found) && can_move_all_in_bulk(s, end) && s.shape.number_steps == shape_t{} &&
           has_packed_rows(s, end, width) && std::none_of(s.all.data(), s.all.data() + end, is_reversed) &&
           width * s.all[reduction_roles{s.all}.identity].of->size <= policy.channel_totals;
}

NDSAFE_DETAIL_COLD inline generated_kernel write_kernel(const cell_form& form, const ir::program& lowered,
                                                        const operands& all, const target& device) {
    return form.axis == 0 ? row_cell_writer{lowered, all, device, form}.write()
                          : column_cell_writer{lowered, all, device, form}.write();
}

/// The shape's tile is no larger than its extent, which is not empty.
inline placement place_reduction(const situation& s) {
    const range_shape& range = s.shape.range;
    const bool is_shuffled = s.shape.number_steps != shape_t{};
    const reduce_policy policy = reduce_policy_for(s.limits);
    reduction_form form{
        {.rank = s.shape.moving_axes(), .is_flat = !is_shuffled && is_one_row(s), .has_aliases = s.has_aliases},
        is_shuffled};
    form.has_broadcast = has_broadcast_along_x(s);
    form.has_effects = has_effects(s);
    placement result;
    const box items = items_of(s.shape, form.is_flat); // only a kernel's may start anywhere, as on a device group
    shape_t extent = extent_of(items);
    shape_t tile = form.is_flat ? extent : s.shape.tile;
    const bool joins_rows = !form.has_effects && should_join_rows(s, policy);
    if (joins_rows) {
        form.channels = static_cast<int>(extent[0]);
        form.tile_channels = static_cast<int>(tile[0]);
        tile[0] = extent[0] * std::exchange(tile[1], 1);
        extent[0] *= std::exchange(extent[1], 1);
    }
    form.is_narrow = can_narrow(s) && extent[longest_axis(extent)] < INT32_MAX / 4; // padded tiles reach further
    // A folded grid numbers its groups in one integer, and may have a work-item for each element of whole tiles.
    if (form.axes() > grid_rank && form.is_narrow)
        form.is_narrow = times(count_groups(extent, tile), tile).product() < INT32_MAX / 2;
    result.positions = joins_rows ? box{.end = extent} : items;
    result.provable = result.positions;
    result.numbers[setting::tile] = tile;
    result.numbers[setting::first_item] = result.positions.first;
    result.numbers[setting::elements] = result.positions.end;
    result.numbers[setting::base][0] = s.shape.base;
    result.numbers[setting::number_step] = s.shape.number_steps;
    result.form = s.limits.is_cpu ? variant{place_cells(s, policy.cells, {form}, extent, tile, result)}
                                  : variant{team_planner{s, policy.teams, form}.place(extent, tile, result)};
    if (joins_rows) result.partials[1] = std::exchange(result.partials[0], divide_up(range.extent[0], s.shape.tile[0]));
    return result;
}

NDSAFE_DETAIL_ENTRY_DATA schedule reduce_schedule{lower_reduction, place_reduction,
                                                  traits_of_all<cell_form, team_form>};

} // namespace ndsafe::detail::codegen
