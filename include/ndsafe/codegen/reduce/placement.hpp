#pragma once

#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/sharing.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdlib>

// How one pass of a reduction is shared out. Every reduction is by tiles: a whole array is one tile, and an axis is a
// tile that is one element thick. A tile too large for one group is split into parts, which the next pass combines.

namespace ndsafe::detail::codegen {

/// The positions of a reduction's operands. A value in place of `lift` or `finish` means that there is none.
struct reduction_roles {
    std::size_t source = 0, results, partials, identity, lift, merge, combine, finish;

    explicit reduction_roles(const operands& all)
        : results{next_sibling(all, 0)}, partials{results + 1}, identity{partials + 1}, lift{identity + 1},
          merge{next_sibling(all, lift)}, combine{next_sibling(all, merge)}, finish{next_sibling(all, combine)} {}
};

/// The error of a compensated sum grows with the square of its length, so no accumulator takes more terms than this.
inline constexpr index_t longest_accumulation = 8192;

inline index_t power_of_two_above(index_t n) {
    return static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

inline triple times(const triple& a, const triple& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}

inline int longest_axis(const triple& sizes, int from = 0) {
    int longest = from;
    for (int axis = from + 1; axis < 3; ++axis)
        if (sizes[axis] > sizes[longest]) longest = axis;
    return longest;
}

/// How many GPU work-items share a tile along each axis. They take its `steps` in turn, so that their loads coalesce.
inline triple interleaved_parts(const triple& steps, index_t wanted, index_t least_along_x) {
    triple parts{1, 1, 1};
    for (int axis = 0; axis < 3; ++axis) {
        index_t count = std::min(power_of_two_below(steps[axis]), std::max<index_t>(wanted / parts.product(), 1));
        // With few steps each, an uneven share would leave many work-items idle.
        if (steps[axis] % count != 0 && steps[axis] < 4 * count) count = std::max<index_t>(count / 4, 1);
        parts[axis] = axis > 0 ? count : std::max(count, least_along_x);
    }
    return parts;
}

/// A group first takes `least_width` neighbours in memory, to coalesce; after that, as much of it as possible works on
/// one tile. Along each axis it has a power of two of a tile's `parts`, or all the parts of several `tiles`.
inline triple reduction_group(const situation& s, const triple& parts, const triple& tiles, index_t least_width,
                              index_t accumulator_bytes) {
    const group_bounds bounds = group_bounds_of(s.limits);
    const index_t room =
        std::max<index_t>(std::min({tuning::group_items, bounds.total, s.limits.local_memory / accumulator_bytes}), 1);
    triple group{1, 1, 1};
    const auto grow = [&](int axis, index_t ceiling) {
        const index_t most = std::min({ceiling, bounds.per_axis[axis], room / (group.product() / group[axis])});
        const index_t together = most / parts[axis];
        // A few tiles are shared evenly, as the last group would be a large part of them all.
        const index_t size = together == 0
                                 ? power_of_two_below(most)
                                 : parts[axis] * (tiles[axis] < 4 * together ? even_piece(tiles[axis], together)
                                                                             : power_of_two_below(together));
        group[axis] = std::max(group[axis], size);
    };
    grow(0, least_width);
    if (2 * group[0] <= least_width) grow(1, tuning::reduce_x_block * least_width / group[0]);
    for (int axis = 0; axis < 3; ++axis)
        grow(axis, parts[axis]);
    for (int axis = 0; axis < 3; ++axis)
        grow(axis, room);
    return group;
}

/// Chooses the lanes of the strip that a work-item loads at once, and the most repeats.
inline void choose_strip(const situation& s, const triple& extent, const triple& tile, variant& form) {
    const reduction_roles roles{s.all};
    const bool is_thin = tile[0] == 1 && form.axes() > 1;
    const index_t width = is_thin ? extent[0] : tile[0];
    const index_t starts = is_thin               ? extent[0]
                           : form.axes() > 1     ? tile[0] | extent[0]
                           : tile[0] < extent[0] ? tile[0]
                                                 : 0;
    const index_t most = std::min(width, is_thin ? tuning::reduce_total_bytes / s.all[roles.identity].of->size : width);
    lane_choice lanes = choose_lanes(s, roles.results, form.is_flat, starts, tuning::reduce_loose_bytes);
    lanes.aligned = std::min(lanes.aligned, power_of_two_below(most));
    lanes.loose = std::min(lanes.loose, most);
    const bool is_short = width <= tuning::reduce_short_row * lanes.loose;
    const bool is_uneven =
        is_short && !is_thin &&
        (width % lanes.aligned != 0 || !std::has_single_bit(static_cast<std::uint64_t>(width / lanes.aligned)));
    form.is_staged = true;
    form.is_loose = lanes.is_aligned_enough ? is_uneven && lanes.loose > 1 : lanes.loose > lanes.aligned;
    form.is_ragged = form.is_loose && is_short && !is_thin;
    // A short row is cut into as many strips as a team can share evenly.
    const index_t strips = divide_up(width, lanes.loose);
    lanes.loose =
        is_short ? divide_up(width, is_thin ? strips : power_of_two_above(strips)) : power_of_two_below(lanes.loose);
    form.lanes = static_cast<int>(form.is_loose ? lanes.loose : lanes.aligned);
    form.has_tile_per_lane = is_thin && form.lanes > 1;
    const index_t items = form.lanes > 1                       ? tuning::reduce_batch_items
                          : is_all_stageable(s, roles.results) ? tuning::reduce_single_items
                                                               : tuning::reduce_unstaged_items;
    const index_t batch = std::min(form.is_ragged ? tuning::reduce_ragged_items : items,
                                   tuning::reduce_batch_bytes / widest_element(s, roles.results));
    form.repeats = static_cast<int>(power_of_two_below(batch / form.lanes));
}

inline void place_teams(const situation& s, const triple& extent, const triple& own_tile, placement& result) {
    const reduction_roles roles{s.all};
    variant& form = result.form;
    if (is_light(s.found)) choose_strip(s, extent, own_tile, form);
    const index_t totals = form.has_tile_per_lane ? form.lanes : 1;
    const triple tile = times(own_tile, {totals, 1, 1});

    // Equal shares of one tile finish together, and are best run in one wave. Otherwise more, smaller shares even out.
    const index_t waves = form.has_tile_per_lane ? tuning::reduce_thin_waves
                          : tile != extent       ? tuning::reduce_uneven_waves
                          : form.lanes == 1      ? 2
                                                 : tuning::reduce_x_waves;
    const index_t workers = s.limits.compute_units * tuning::reduce_resident_items * waves;
    const index_t least =
        std::max<index_t>(tuning::reduce_least_items, index_t{form.lanes} * form.repeats * tuning::reduce_x_least);
    const index_t each = std::clamp(extent.product() / workers, least, longest_accumulation / 2);
    const index_t per_row =
        power_of_two_below(tuning::reduce_row_bytes / (form.lanes * widest_element(s, roles.results)));
    const index_t most_sharing = power_of_two_below(
        tile.product() / std::max<index_t>(tuning::reduce_shortest_share, form.lanes * tuning::reduce_x_share));
    const triple steps{divide_up(tile[0], form.lanes), tile[1], tile[2]};
    // A short row is read in one go, even if that idles some.
    const index_t whole_row = power_of_two_above(steps[0]);
    const index_t along_x = std::min(whole_row <= 2 * per_row ? whole_row : per_row, most_sharing);
    const triple parts = interleaved_parts(steps, power_of_two_below(tile.product() / each), along_x);
    form.axis = longest_axis(count_groups(steps, parts), form.has_tile_per_lane ? 1 : 0);
    form.is_ragged |= form.is_loose && form.axis > 0 && !form.has_tile_per_lane;
    const index_t turns = divide_up(steps[form.axis], parts[form.axis]);
    form.repeats = static_cast<int>(turns > 2 * form.repeats ? form.repeats : even_piece(turns, form.repeats));

    const triple work_items = times(count_groups(extent, tile), parts);
    form.group = reduction_group(s, parts, count_groups(extent, tile),
                                 form.has_tile_per_lane ? per_row : std::max(per_row, tuning::warp),
                                 totals * s.all[roles.identity].of->size);
    for (int axis = 0; axis < 3; ++axis) {
        form.team[axis] = std::min(form.group[axis], parts[axis]);
        form.is_split[axis] = parts[axis] > 1 ? 1 : 0;
    }
    form.is_last_pass = form.team == parts;
    result.partials = count_groups(work_items, form.team);
    if (form.has_tile_per_lane) result.partials[0] = extent[0];
    result.work_items = {form.axes(), work_items, form.group};
    result.numbers[setting::tile] = tile;
    result.numbers[setting::parts] = parts;
    result.numbers[setting::end] = work_items;
}

/// How many accumulators a CPU work-item has.
inline index_t column_count(const type& accumulator) {
    return power_of_two_below(tuning::reduce_column_bytes / accumulator.size);
}

/// A CPU work-item keeps a row of accumulators, so that its loops vectorise. Either each stands for one column of some
/// tiles, or, where a tile is a few long rows, they take the elements of a row in turn. A *cell* is a part of a tile.
inline void place_cells(const situation& s, const triple& extent, const triple& tile, placement& result) {
    variant& form = result.form;
    const reduction_roles roles{s.all};
    const index_t columns = column_count(*s.all[roles.identity].of);
    // One cache line at a time keeps the reads in order, for the prefetcher. A gather is faster unvectorised.
    const index_t per_line =
        power_of_two_below(tuning::cache_line / std::max(widest_element(s, roles.results), s.all[0].of->size));
    const auto has_gaps = [](const operand& part) { return std::abs(fixed_stride(part)) != 1; };
    const bool is_contiguous =
        is_all_stageable(s, roles.results) && std::none_of(s.all.data(), s.all.data() + roles.results, has_gaps);
    const index_t lanes = is_contiguous ? std::min(per_line, columns) : 1;
    const index_t wanted = std::max<index_t>(items_per_chunk(s, extent.product()), 1024);
    const triple tiles = count_groups(extent, tile);
    const bool has_few_rows = tile[1] * tile[2] < tuning::reduce_batch;
    triple part{}, at_once{1, 1, 1};
    if (tile[0] > columns ||
        (has_few_rows && tile[0] >= std::max(tuning::reduce_long_row, lanes * tuning::reduce_batch))) {
        form.lanes = static_cast<int>(lanes);
        part = chunk_of(tile, std::min(wanted, longest_accumulation * lanes), {lanes * tuning::reduce_batch, 1, 1});
    } else {
        at_once = chunk_of({tiles[0], 1, 1}, columns / tile[0], at_once);
        const index_t rows = std::clamp<index_t>(wanted / (at_once[0] * tile[0]), 64, longest_accumulation);
        part = chunk_of(tile, rows * tile[0], {tile[0], 1, 1});
        form.axis = form.axes() == 1 ? -1 : part[1] >= tuning::reduce_batch ? 1 : longest_axis(part, 1);
    }
    form.repeats = is_light(s.found) && form.axis >= 0 ? tuning::reduce_batch : 1;

    const triple parts = count_groups(tile, part);
    result.partials = times(tiles, parts);
    form.is_last_pass = parts.product() == 1;
    result.span = chunk_of(result.partials, wanted / std::min(part.product(), tile.product()), at_once);
    result.work_items = {form.axes(), count_groups(result.partials, result.span), {1, 1, 1}};
    result.numbers[setting::parts] = parts;
    result.numbers[setting::part] = part;
    result.numbers[setting::chunk] = result.span;
    result.numbers[setting::at_once] = at_once;
    result.numbers[setting::end] = result.partials;
}

/// The shape's tile is no larger than its extent, which is not empty.
inline placement place_reduction(const situation& s) {
    const range_shape& range = s.shape.range;
    placement result{.form = {.rank = range.rank, .is_flat = s.shape.tile == range.extent && can_flatten(s)},
                     .work_items = {}};
    const triple extent = extent_of(items_of(s.shape, result.form.is_flat));
    const triple tile = result.form.is_flat ? extent : s.shape.tile;
    result.form.is_narrow = can_narrow(s) && extent[longest_axis(extent)] < INT32_MAX / 4; // padded tiles reach further
    result.positions.end = extent;
    result.numbers[setting::tile] = tile;
    result.numbers[setting::elements] = extent;
    result.numbers[setting::base][0] = s.shape.base;
    (s.limits.is_cpu ? place_cells : place_teams)(s, extent, tile, result);
    return result;
}

} // namespace ndsafe::detail::codegen
