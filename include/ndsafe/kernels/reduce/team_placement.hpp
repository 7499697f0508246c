#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/strip_layout.hpp>
#include <ndsafe/kernels/reduce/policy.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <cstdint>

// How a GPU shares out a pass of a reduction: into strips, each tile's strips among work-items, and those among groups.

namespace ndsafe::detail::codegen {

struct team_form : reduction_form {
    strip_layout strip{};
    shape_t group = shape_t::all(1);
    shape_t team = shape_t::all(1);    // the work-items of a group that share a tile
    axis_mask is_one_turn{};           // whether a work-item needs no loop along each axis
    int tile_width = 0;                // if tiles are so narrow that a strip covers several side by side
    bool has_partial_strips = false;   // most strips would pass the end of their tile
    bool has_adjacent_repeats = false; // as a stencil's then share their loads; otherwise the work-items take turns

    bool operator==(const team_form&) const = default;
};

class team_planner {
public:
    team_planner(const situation& s, const team_policy& policy, const reduction_form& form)
        : s_{s}, policy_{policy}, form_{form} {}

    team_form place(const shape_t& extent, const shape_t& own_tile, placement& result) {
        if (is_light(s_.found) && may_load_first(s_)) choose_strip(extent, own_tile);
        const bool has_several_tiles = form_.tile_width > 0;
        shape_t tile = own_tile;
        if (has_several_tiles) tile[0] = strip_.lanes;
        const shape_t tiles = count_groups(extent, tile), steps = count_groups(tile, shape_t::sizes(strip_.lanes));

        // Every work-item has several elements, so that each pass leaves fewer than it read.
        const index_t neighbours = power_of_two_below(policy_.row_bytes / (strip_.lanes * widest_));
        const index_t shortest = std::max(policy_.shortest_share, strip_.lanes * policy_.shortest_strips);
        shape_t fewest = coalescing_parts(steps, tiles[0], neighbours, power_of_two_below(tile.product() / shortest));
        const int crossed = form_.is_flat ? 0 : crossed_axis(extent, tile);
        if (crossed > 0) {
            fewest = shape_t::sizes(policy_.crossed_side);
            fewest[crossed] = policy_.crossed_side;
        }
        const shape_t parts =
            interleaved_parts(steps, fewest, power_of_two_below(tile.product() / share_of(extent, tile)));
        const shape_t turns = count_groups(steps, parts);
        strip_ = repeated(turns);
        form_.has_adjacent_repeats = is_stencil() && strip_.axis > 0 && strip_.repeats > 1;
        form_.has_partial_strips |= strip_.is_unaligned && !has_several_tiles &&
                                    (strip_.axis > 0 || turns[0] <= policy_.partial_batches * strip_.repeats);

        form_.group =
            reduction_group(parts, tiles, has_several_tiles ? neighbours : std::max(neighbours, tuning::warp), crossed,
                            (has_several_tiles ? strip_.lanes : form_.channels) * accumulator_bytes_);
        for (int axis = 0; axis < max_rank; ++axis) {
            form_.team[axis] = std::min(form_.group[axis], parts[axis]);
            form_.is_split[axis] = parts[axis] > 1;
            form_.is_one_turn[axis] = parts[axis] >= steps[axis] && axis != strip_.axis;
        }
        result.is_last_pass = form_.is_last_pass = form_.team == parts;
        result.partials = times(count_groups(extent, own_tile), count_groups(parts, form_.team));
        result.work_items = {form_.axes(), times(tiles, parts), form_.group};
        result.numbers[setting::tile] = tile;
        result.numbers[setting::parts] = parts;
        result.numbers[setting::end] = result.work_items.extent;
        return form_;
    }

private:
    bool is_stencil() const { return is_kernel(s_) && s_.found.reads_coordinates; }

    /// Gives a work-item several tiles side by side, if they are too narrow to fill a load. Returns whether it has.
    bool try_several_tiles(index_t extent, const shape_t& tile, lane_choice lanes) {
        const index_t most = std::min({extent, policy_.total_bytes / roles_.lifted(s_.all).size,
                                       s_.limits.local_memory / 2 / accumulator_bytes_});
        lanes.aligned = std::min(lanes.aligned, power_of_two_below(most));
        lanes.unaligned = std::min(lanes.unaligned, most);
        const bool is_unaligned = lanes.prefers_unaligned() || lanes.aligned % tile[0] != 0;
        const index_t tiles = (is_unaligned ? lanes.unaligned : lanes.aligned) / tile[0];
        if (form_.axes() == 1 || tiles < 2 || (tile[0] > 1 && tile[0] * lanes.narrowest >= tuning::strip_least_aligned))
            return false;
        strip_.is_unaligned = is_unaligned;
        form_.tile_width = static_cast<int>(tile[0]);
        strip_.lanes =
            static_cast<int>(tile[0] * (is_unaligned ? even_piece(divide_up(extent, tile[0]), tiles) : tiles));
        return true;
    }

    /// Cuts the rows of a tile into strips. A short row has a power of two of them, which a team can share evenly.
    void choose_row_lanes(index_t extent, index_t width, lane_choice lanes) {
        lanes.aligned =
            width < extent ? word_bytes(width, lanes.aligned) : std::min(lanes.aligned, power_of_two_below(width));
        lanes.unaligned = std::min({lanes.unaligned, width, policy_.unaligned_items});
        const bool is_short = width <= policy_.short_row * lanes.unaligned;
        const bool is_even = power_of_two_above(divide_up(width, lanes.aligned)) * lanes.aligned == width;
        strip_.is_unaligned = lanes.prefers_unaligned() || (is_short && !is_even && lanes.unaligned > 1);
        form_.has_partial_strips = strip_.is_unaligned && is_short;
        strip_.lanes = static_cast<int>(form_.has_partial_strips
                                            ? divide_up(width, power_of_two_above(divide_up(width, lanes.unaligned)))
                                        : strip_.is_unaligned ? power_of_two_below(lanes.unaligned)
                                                              : lanes.aligned);
    }

    /// The same for joined rows, of which a strip has a whole number.
    void choose_channel_lanes(index_t extent, index_t width, const lane_choice& lanes) {
        const index_t rows = std::max<index_t>(std::min(lanes.unaligned, policy_.unaligned_items) / form_.channels, 1);
        choose_row_lanes(extent / form_.channels, width / form_.channels, {1, rows, 1});
        strip_.lanes *= form_.channels;
        strip_.is_unaligned = true;
    }

    /// Chooses the lanes of the strip that a work-item loads at once, and the most repeats.
    void choose_strip(const shape_t& extent, const shape_t& tile) {
        lane_choice lanes = choose_lanes(s_, roles_.results, form_.is_flat,
                                         form_.axes() > 1 ? extent[0] : items_of(s_.shape, form_.is_flat).first[0],
                                         policy_.unaligned_bytes);
        if (form_.has_effects) lanes.unaligned = 1; // stores are aligned, and unaligned strips overlap
        if (form_.channels > 1)
            choose_channel_lanes(extent[0], tile[0], lanes);
        else if (!try_several_tiles(extent[0], tile, lanes))
            choose_row_lanes(extent[0], tile[0], lanes);
        const index_t items = strip_.lanes > 1                           ? policy_.batch_items
                              : is_stencil()                             ? policy_.stencil_items
                              : can_move_all_in_bulk(s_, roles_.results) ? policy_.single_items
                                                                         : policy_.gathered_items;
        strip_.is_preloaded = true;
        strip_.has_aligned_memory = s_.alignment >= tuning::load_bytes;
        index_t item_bytes = 0;
        for (std::size_t k = 0; k < roles_.results; ++k)
            if (can_move_in_bulk(s_.all[k], s_.found.views[k])) item_bytes += s_.all[k].of->size;
        const index_t most =
            std::min({items, policy_.batch_bytes / widest_, policy_.held_bytes / std::max<index_t>(item_bytes, 1)});
        strip_.repeats = static_cast<int>(power_of_two_below(most / strip_.lanes));
    }

    /// The strip, with the axis that it repeats along and how often, if a work-item has `turns` along each.
    strip_layout repeated(const shape_t& turns) const {
        strip_layout strip = strip_;
        strip.axis = longest_axis(turns, form_.tile_width > 0 ? 1 : 0);
        if (turns[strip.axis] <= 4 * strip.repeats)
            strip.repeats = static_cast<int>(even_piece(turns[strip.axis], strip.repeats));
        return strip;
    }

    /// How well `parts` work-items would share a tile of `steps`: by how few of their loads are idle, and how many are
    /// in flight together.
    double merit_of(const shape_t& steps, const shape_t& parts) const {
        const auto most = static_cast<double>(strip_.repeats);
        shape_t turns = count_groups(steps, parts);
        const strip_layout strip = repeated(turns);
        turns[strip.axis] = round_up(turns[strip.axis], strip.repeats);
        const double busy = static_cast<double>(steps.product()) / static_cast<double>(times(turns, parts).product());
        return busy * (most + strip.repeats);
    }

    /// Doubles the work-items that share a tile until there are `wanted`. Near axes go first, unless they share it
    /// worse.
    shape_t interleaved_parts(const shape_t& steps, shape_t parts, index_t wanted) const {
        while (parts.product() < wanted) {
            shape_t best = parts;
            double to_beat = 0;
            for (int axis = 0; axis < max_rank; ++axis) {
                shape_t doubled = parts;
                doubled[axis] *= 2;
                const double merit = parts[axis] < steps[axis] ? merit_of(steps, doubled) : 0;
                if (merit <= to_beat) continue;
                best = doubled;
                to_beat = merit * policy_.far_gain;
            }
            if (best == parts) break;
            parts = best;
        }
        return parts;
    }

    /// The fewest work-items to share a tile, of `most`, so that `neighbours` of them read adjacent memory.
    static shape_t coalescing_parts(const shape_t& steps, index_t tiles_across, index_t neighbours, index_t most) {
        // A short row is read in one go, even if that leaves some work-items idle.
        const index_t whole_row = power_of_two_above(steps[0]);
        const index_t along_x = std::min(whole_row <= 2 * neighbours ? whole_row : neighbours, most);
        const index_t along_y = std::min({neighbours / (2 * along_x * tiles_across), steps[1], most / along_x});
        return shape_t::sizes(along_x, power_of_two_below(along_y));
    }

    /// The axis along which some view of the source is dense, if that is not x and a tile is long along it, or else 0.
    int crossed_axis(const shape_t& extent, const shape_t& tile) const {
        for (std::size_t k = 0; k < roles_.results; ++k) {
            if (!can_move_in_bulk(s_.all[k], s_.found.views[k]) || s_.all[k].shape.repeats()) continue;
            const int axis = layout{0, extent, s_.all[k].shape.stride}.order()[0];
            if (axis > 0 && std::min(tile[0], tile[axis]) >= 4 * policy_.crossed_side) return axis;
        }
        return 0;
    }

    /// A group first takes `least_width` neighbours in memory, to coalesce; after that, as much of it as possible works
    /// on one tile. Along each axis it has a power of two of a tile's `parts`, or all the parts of several `tiles`.
    shape_t reduction_group(const shape_t& parts, const shape_t& tiles, index_t least_width, int crossed,
                            index_t totals_bytes) const {
        const group_bounds bounds = group_bounds_of(s_.limits);
        const index_t room = std::max<index_t>(
            std::min({tuning::group_items, bounds.total, s_.limits.local_memory / totals_bytes - 1}), 1);
        shape_t group = shape_t::all(1);
        const auto grow = [&](int axis, index_t ceiling) {
            const index_t most = std::min({ceiling, bounds.along(axis, group), room / (group.product() / group[axis])});
            const index_t together = most / parts[axis];
            // A few tiles are shared evenly, as the last group would be a large part of them all.
            const index_t size = together == 0
                                     ? power_of_two_below(most)
                                     : parts[axis] * (tiles[axis] < 4 * together ? even_piece(tiles[axis], together)
                                                                                 : power_of_two_below(together));
            group[axis] = std::max(group[axis], size);
        };
        if (crossed > 0) grow(crossed, policy_.crossed_side);
        grow(0, least_width);
        if (is_stencil()) grow(1, parts[1]); // a stencil's rows share their loads
        if (2 * group[0] <= least_width) grow(1, 2 * least_width / group[0]);
        for (int axis = 0; axis < max_rank; ++axis)
            grow(axis, parts[axis]);
        for (int axis = 0; axis < max_rank; ++axis)
            grow(axis, room);
        return group;
    }

    /// Equal shares finish together, and are best run in one wave. Where they may not, a large input has many waves, so
    /// that the last matters little.
    index_t waves_for(index_t bytes_each, bool has_many_tiles) const {
        const bool is_large = bytes_each >= policy_.large_bytes, has_several_tiles = form_.tile_width > 0;
        if (has_many_tiles && !has_several_tiles) return is_large ? policy_.uneven_waves : policy_.small_waves;
        const bool is_even = !has_several_tiles && strip_.lanes > 1 && !strip_.is_unaligned;
        return is_large && !is_even ? std::min(bytes_each / policy_.wave_bytes, policy_.most_waves) : 1;
    }

    /// How many elements a work-item should take.
    index_t share_of(const shape_t& extent, const shape_t& tile) const {
        const index_t resident = policy_.resident_items;
        // A user's kernel that has no wide loads hides their latency behind other work-items, as it would in a map.
        if (is_kernel(s_) && strip_.lanes == 1)
            return std::clamp<index_t>(extent.product() / (resident * policy_.most_waves), strip_.repeats,
                                       longest_accumulation / 2);
        const index_t bytes_each = extent.product() / resident * widest_;
        // Large accumulators leave room for fewer work-items, and make each tree cost more.
        const bool is_heavy = tile == extent && accumulator_bytes_ > policy_.light_total_bytes;
        const index_t workers = is_heavy ? policy_.heavy_items : resident * waves_for(bytes_each, tile != extent);
        const index_t batches = tile == extent                      ? 1
                                : bytes_each >= policy_.large_bytes ? policy_.large_batches
                                                                    : policy_.least_batches;
        const index_t least = std::max(policy_.least_items, batches * strip_.lanes * strip_.repeats);
        return std::clamp(extent.product() / workers, least,
                          longest_accumulation / 2 * (form_.tile_width > 0 ? strip_.lanes : 1));
    }

    const situation& s_;
    const team_policy& policy_;
    const reduction_roles roles_{s_.all};
    const index_t widest_ = widest_element(s_, roles_.results); // of the source's elements, in bytes
    const index_t accumulator_bytes_ = s_.all[roles_.identity].of->size;
    team_form form_;
    strip_layout& strip_ = form_.strip;
};

} // namespace ndsafe::detail::codegen
