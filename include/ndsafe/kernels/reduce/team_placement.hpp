#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

// How a GPU shares out a pass of a reduction: into strips, each tile's strips among work-items, and those among groups.

namespace ndsafe::detail::codegen {

inline index_t power_of_two_above(index_t n) {
    return static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

/// Gives a work-item several tiles side by side, if they are too thin to fill a load. Returns whether it has.
inline bool choose_thin_lanes(const situation& s, index_t extent, const triple& tile, lane_choice lanes,
                              general_form& form) {
    const reduction_roles roles{s.all};
    const index_t most = std::min({extent, tuning::reduce_total_bytes / roles.lifted(s.all).size,
                                   s.limits.local_memory / 2 / s.all[roles.identity].of->size});
    lanes.aligned = std::min(lanes.aligned, power_of_two_below(most));
    lanes.loose = std::min(lanes.loose, most);
    const bool is_loose = lanes.prefers_loose() || lanes.aligned % tile[0] != 0;
    const index_t tiles = (is_loose ? lanes.loose : lanes.aligned) / tile[0];
    if (form.axes() == 1 || tiles < 2 || (tile[0] > 1 && tile[0] * lanes.narrowest >= tuning::strip_least_aligned))
        return false;
    form.is_loose = is_loose;
    form.tile_width = static_cast<int>(tile[0]);
    form.lanes = static_cast<int>(tile[0] * (is_loose ? even_piece(divide_up(extent, tile[0]), tiles) : tiles));
    return true;
}

/// Cuts the rows of a tile into strips. A short row has a power of two of them, which a team can share evenly.
inline void choose_row_lanes(index_t extent, index_t width, lane_choice lanes, general_form& form) {
    lanes.aligned =
        width < extent ? word_bytes(width, lanes.aligned) : std::min(lanes.aligned, power_of_two_below(width));
    lanes.loose = std::min({lanes.loose, width, tuning::reduce_loose_items});
    const bool is_short = width <= tuning::reduce_short_row * lanes.loose;
    const bool is_even = power_of_two_above(divide_up(width, lanes.aligned)) * lanes.aligned == width;
    form.is_loose = lanes.prefers_loose() || (is_short && !is_even && lanes.loose > 1);
    form.is_ragged = form.is_loose && is_short;
    form.lanes = static_cast<int>(form.is_ragged  ? divide_up(width, power_of_two_above(divide_up(width, lanes.loose)))
                                  : form.is_loose ? power_of_two_below(lanes.loose)
                                                  : lanes.aligned);
}

/// The same for joined rows, of which a strip has a whole number.
inline void choose_channel_lanes(index_t extent, index_t width, const lane_choice& lanes, general_form& form) {
    const index_t rows = std::max<index_t>(std::min(lanes.loose, tuning::reduce_loose_items) / form.channels, 1);
    choose_row_lanes(extent / form.channels, width / form.channels, {1, rows, 1}, form);
    form.lanes *= form.channels;
    form.is_loose = true;
}

/// Chooses the lanes of the strip that a work-item loads at once, and the most repeats.
inline void choose_strip(const situation& s, const triple& extent, const triple& tile, general_form& form) {
    const std::size_t end = reduction_roles{s.all}.results;
    const lane_choice lanes =
        choose_lanes(s, end, form.is_flat, form.axes() > 1 ? extent[0] : 0, tuning::reduce_loose_bytes);
    if (form.channels > 1)
        choose_channel_lanes(extent[0], tile[0], lanes, form);
    else if (!choose_thin_lanes(s, extent[0], tile, lanes, form))
        choose_row_lanes(extent[0], tile[0], lanes, form);
    const index_t items = form.lanes > 1             ? tuning::reduce_batch_items
                          : is_all_stageable(s, end) ? tuning::reduce_single_items
                                                     : tuning::reduce_unstaged_items;
    form.is_staged = true;
    form.repeats = static_cast<int>(
        power_of_two_below(std::min(items, tuning::reduce_batch_bytes / widest_element(s, end)) / form.lanes));
}

/// The axis that a work-item's strips repeat along, and how often, if it has `turns` along each.
inline void choose_repeats(const triple& turns, general_form& form) {
    form.axis = longest_axis(turns, form.tile_width > 0 ? 1 : 0);
    if (turns[form.axis] <= 4 * form.repeats)
        form.repeats = static_cast<int>(even_piece(turns[form.axis], form.repeats));
}

/// How well `parts` work-items would share a tile of `steps`: by how few of their loads are idle, and how many are in
/// flight together.
inline double merit_of(const triple& steps, const triple& parts, general_form form) {
    const auto most = static_cast<double>(form.repeats);
    triple turns = count_groups(steps, parts);
    choose_repeats(turns, form);
    turns[form.axis] = round_up(turns[form.axis], form.repeats);
    const double busy = static_cast<double>(steps.product()) / static_cast<double>(times(turns, parts).product());
    return busy * (most + form.repeats);
}

/// Doubles the work-items that share a tile until there are `wanted`. Near axes go first, unless they share it worse.
inline triple interleaved_parts(const triple& steps, triple parts, index_t wanted, const general_form& form) {
    while (parts.product() < wanted) {
        triple best = parts;
        double to_beat = 0;
        for (int axis = 0; axis < 3; ++axis) {
            triple doubled = parts;
            doubled[axis] *= 2;
            const double merit = parts[axis] < steps[axis] ? merit_of(steps, doubled, form) : 0;
            if (merit <= to_beat) continue;
            best = doubled;
            to_beat = merit * tuning::reduce_far_gain;
        }
        if (best == parts) break;
        parts = best;
    }
    return parts;
}

/// The fewest work-items to share a tile, of `most`, so that `neighbours` of them read adjacent memory.
inline triple coalescing_parts(const triple& steps, index_t tiles_across, index_t neighbours, index_t most) {
    const index_t whole_row = power_of_two_above(steps[0]); // a short one is read in one go, even if that idles some
    const index_t along_x = std::min(whole_row <= 2 * neighbours ? whole_row : neighbours, most);
    const index_t along_y = std::min({neighbours / (2 * along_x * tiles_across), steps[1], most / along_x});
    return {along_x, power_of_two_below(along_y), 1};
}

/// The axis along which some view of the source is dense, if that is not x and a tile is long along it, or else 0.
inline int crossed_axis(const situation& s, const triple& extent, const triple& tile) {
    for (std::size_t k = 0; k < reduction_roles{s.all}.results; ++k) {
        if (!is_stageable(s.all[k], s.found.views[k])) continue;
        const int axis = axis_at(layout{0, extent, s.all[k].shape.stride}.order(), 0);
        if (axis > 0 && std::min(tile[0], tile[axis]) >= 4 * tuning::reduce_crossed_side) return axis;
    }
    return 0;
}

/// A group first takes `least_width` neighbours in memory, to coalesce; after that, as much of it as possible works on
/// one tile. Along each axis it has a power of two of a tile's `parts`, or all the parts of several `tiles`.
inline triple reduction_group(const situation& s, const triple& parts, const triple& tiles, index_t least_width,
                              int crossed, index_t accumulator_bytes) {
    const group_bounds bounds = group_bounds_of(s.limits);
    const index_t room = std::max<index_t>(
        std::min({tuning::group_items, bounds.total, s.limits.local_memory / accumulator_bytes - 1}), 1);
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
    if (crossed > 0) grow(crossed, tuning::reduce_crossed_side);
    grow(0, least_width);
    if (2 * group[0] <= least_width) grow(1, 2 * least_width / group[0]);
    for (int axis = 0; axis < 3; ++axis)
        grow(axis, parts[axis]);
    for (int axis = 0; axis < 3; ++axis)
        grow(axis, room);
    return group;
}

/// Equal shares finish together, and are best run in one wave. Where they may not, a large input has many waves, so
/// that the last matters little.
inline index_t waves_for(index_t bytes_each, bool has_many_tiles, const general_form& form) {
    const bool is_large = bytes_each >= tuning::reduce_large_bytes, is_thin = form.tile_width > 0;
    if (has_many_tiles && !is_thin) return is_large ? tuning::reduce_uneven_waves : tuning::reduce_small_waves;
    const bool is_even = !is_thin && form.lanes > 1 && !form.is_loose;
    return is_large && !is_even ? std::min(bytes_each / tuning::reduce_wave_bytes, tuning::reduce_most_waves) : 1;
}

/// How many elements a work-item should take.
inline index_t share_of(const situation& s, const triple& extent, const triple& tile, const general_form& form) {
    const index_t resident = s.limits.compute_units * tuning::reduce_resident_items;
    const index_t bytes_each = extent.product() / resident * widest_element(s, reduction_roles{s.all}.results);
    // Large accumulators leave room for fewer work-items, and make each tree cost more.
    const bool is_heavy = tile == extent && s.all[reduction_roles{s.all}.identity].of->size > tuning::load_bytes;
    const index_t workers = is_heavy ? s.limits.compute_units * tuning::reduce_heavy_items
                                     : resident * waves_for(bytes_each, tile != extent, form);
    const index_t batches = tile == extent                             ? 1
                            : bytes_each >= tuning::reduce_large_bytes ? tuning::reduce_large_batches
                                                                       : tuning::reduce_least_batches;
    const index_t least = std::max(tuning::reduce_least_items, batches * form.lanes * form.repeats);
    return std::clamp(extent.product() / workers, least,
                      longest_accumulation / 2 * (form.tile_width > 0 ? form.lanes : 1));
}

inline void place_teams(const situation& s, const triple& extent, const triple& own_tile, general_placement& result) {
    const reduction_roles roles{s.all};
    general_form& form = result.form;
    if (is_light(s.found)) choose_strip(s, extent, own_tile, form);
    const bool is_thin = form.tile_width > 0;
    const triple tile{is_thin ? form.lanes : own_tile[0], own_tile[1], own_tile[2]};
    const triple tiles = count_groups(extent, tile), steps{divide_up(tile[0], form.lanes), tile[1], tile[2]};

    // Every work-item has several elements, so that each pass leaves fewer than it read.
    const index_t neighbours =
        power_of_two_below(tuning::reduce_row_bytes / (form.lanes * widest_element(s, roles.results)));
    const index_t shortest = std::max(tuning::reduce_shortest_share, form.lanes * tuning::reduce_shortest_strips);
    triple fewest = coalescing_parts(steps, tiles[0], neighbours, power_of_two_below(tile.product() / shortest));
    const int crossed = form.is_flat ? 0 : crossed_axis(s, extent, tile);
    if (crossed > 0) {
        fewest = {tuning::reduce_crossed_side, 1, 1};
        fewest[crossed] = tuning::reduce_crossed_side;
    }
    const triple parts =
        interleaved_parts(steps, fewest, power_of_two_below(tile.product() / share_of(s, extent, tile, form)), form);
    const triple turns = count_groups(steps, parts);
    choose_repeats(turns, form);
    form.is_ragged |=
        form.is_loose && !is_thin && (form.axis > 0 || turns[0] <= tuning::reduce_ragged_batches * form.repeats);

    form.group = reduction_group(s, parts, tiles, is_thin ? neighbours : std::max(neighbours, tuning::warp), crossed,
                                 (is_thin ? form.lanes : form.channels) * s.all[roles.identity].of->size);
    for (int axis = 0; axis < 3; ++axis) {
        form.team[axis] = std::min(form.group[axis], parts[axis]);
        form.is_split[axis] = parts[axis] > 1 ? 1 : 0;
        form.is_one_turn[axis] = parts[axis] >= steps[axis] && axis != form.axis ? 1 : 0;
    }
    form.is_last_pass = form.team == parts;
    result.partials = times(count_groups(extent, own_tile), count_groups(parts, form.team));
    result.work_items = {form.axes(), times(tiles, parts), form.group};
    result.numbers[setting::tile] = tile;
    result.numbers[setting::parts] = parts;
    result.numbers[setting::end] = result.work_items.extent;
}

} // namespace ndsafe::detail::codegen
