#pragma once

#include <ndsafe/kernels/resize/job.hpp>
#include <ndsafe/kernels/resize/plane_walk.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/resize/words_plan.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

// The tiles of `plane_walk`.

namespace ndsafe::detail {

/// Whether the taps of one output leave most of a plane for those of others. A filter of a larger `radius` keeps more
/// sums open, and so has smaller planes.
inline bool has_room_in_plane(const shape_t& taps, index_t lanes, index_t radius) {
    return taps[0] * std::min(taps[1], taps[2]) * lanes * std::max<index_t>(radius, 1) <= tuning::plane_tap_lanes;
}

/// The tile of outputs whose taps lie within `held` elements of the source that start at a multiple of `grain`, or 0 if
/// not even one's do.
inline std::int32_t tile_within(const resize_axis& axis, const resize_step& step, index_t held, index_t grain = 1) {
    const index_t whole = held / grain * grain, spare = whole - (grain - 1) - axis.taps;
    if (whole >= axis.source_size) return even_tile(axis.size, whole);
    return spare < 0 ? 0 : even_tile(axis.size, step.outputs_within(spare));
}

class plane_planner {
public:
    plane_planner(const resize_plan& plan, const device_limits& limits) : plan_{plan}, limits_{limits} {
        variant_.kernel = resize_kernel::plane_walk;
        if (has_depth() && (g_.y.taps == 1 || plan_.step_z.pixels() > plan_.step_y.pixels())) swap_y_and_z(plan_);
        choose_words(plan_, false);
        if (variant_.from.lane_bytes < 4 && plan_.source_row_alignment >= 4 &&
            g_.x.source_size * variant_.from.bytes % 4 == 0)
            variant_.word_bytes = 4;
        if (plan_.step_y.shrinks()) spread_rows(plan_);
        scale_for_subnormals(variant_, g_.y, g_.x);
        variant_.taps = {g_.x.taps <= policy_.unrolled_taps ? g_.x.taps : 0, 0, g_.z.taps};
        const bool is_steep = !has_depth() && plan_.step_y.advance(1) > policy_.steep_rows;
        variant_.rows = is_steep ? 1 : std::clamp<index_t>(policy_.row_lanes / variant_.lanes, 1, policy_.rows);
        const double step = plan_.step_x.pixels();
        constexpr index_t all_banks = 128;
        if (step > 2 && std::abs(std::remainder(step, 4)) < policy_.gap_step)
            variant_.gap_period = all_banks / sum_alignment(variant_);
    }

    /// Tries each shape of plane that fits in registers.
    std::optional<resize_plan> best() {
        const index_t most = fitting_group(policy_.group, limits_);
        for (index_t group = power_of_two_within(most); group >= std::min(tuning::warp, most / 2 + 1); group /= 2) {
            plan_.group = variant_.group = group;
            variant_.team = has_depth() ? std::min(tuning::warp, group) : group;
            // Only an item's last word may pass the end of a row, and a row must be whole vectors of sums.
            if (variant_.team * word_lanes() < std::max<index_t>(variant_.lanes * word_grain(variant_), 4)) break;
            consider_runs();
        }
        return best_;
    }

private:
    bool has_depth() const { return g_.z.taps > 1; }
    index_t word_lanes() const { return variant_.word_bytes / variant_.from.lane_bytes; }

    void consider_runs() {
        // An item should have the words and weights of two source rows in flight.
        const index_t room = policy_.registers - 2 * variant_.spread;
        const index_t most = has_depth() ? room : policy_.item_lanes / word_lanes();
        const index_t words = std::clamp<index_t>(room / (sum_registers(variant_) + 2), 1, most);
        const index_t most_run = divide_up(g_.x.source_size * variant_.lanes, variant_.team * word_lanes());
        const index_t most_depth = has_depth() ? divide_up(g_.z.source_size, plan_.group / variant_.team) : 1;
        for (index_t depth = 1; depth <= std::min(words, most_depth); depth += depth / 4 + 1)
            for (index_t run = std::min(words / depth, most_run); run > 0; run = run * 2 / 3)
                consider(run, depth);
    }

    void consider(index_t run, index_t depth) {
        const index_t row_lanes = variant_.team * run * word_lanes(), slices = depth * plan_.group / variant_.team;
        g_.x.tile = tile_within(g_.x, plan_.step_x, row_lanes / variant_.lanes, word_grain(variant_));
        g_.z.tile = has_depth() ? tile_within(g_.z, plan_.step_z, slices) : 1;
        const index_t pixels = round_up(divide_up(row_lanes, variant_.lanes), 4);
        const index_t pitch = pixels + (variant_.gap_period > 0 ? pixels / variant_.gap_period : 0);
        plan_.local_bytes =
            ((has_depth() ? slices * row_lanes : 0) + round_up(g_.z.tile, variant_.rows) * pitch * variant_.lanes) *
            variant_.real_bytes();
        const index_t room = std::min(usable_local_memory(limits_), plan_.group * policy_.item_bytes);
        if (g_.x.tile == 0 || g_.z.tile == 0 || plan_.local_bytes > room) return;
        variant_.run = run;
        variant_.depth = depth;

        // Each band starts with rows that only fill its sums, and a wave of tasks takes as long when it is not full.
        const index_t planes = divide_up(g_.x.size, g_.x.tile) * divide_up(g_.z.size, g_.z.tile);
        const index_t wave = limits_.compute_units * divide_up(policy_.items, plan_.group);
        for (index_t waves = 1; waves <= policy_.waves; waves *= 2) {
            g_.y.tile = static_cast<std::int32_t>(divide_up(g_.y.size, std::max<index_t>(waves * wave / planes, 1)));
            const index_t rows =
                divide_up(planes * divide_up(g_.y.size, g_.y.tile), wave) * (g_.y.tile + g_.y.lead + 1);
            const index_t cost = rows * ((2 * run * word_lanes() + 1) * depth + policy_.row_cost);
            if (best_ && cost > least_cost_) continue;
            least_cost_ = cost;
            best_ = plan_;
        }
    }

    resize_plan plan_;
    resize_variant& variant_ = plan_.variant;
    const plane_walk_policy& policy_ = plan_.policy->plane;
    resize_geometry& g_ = plan_.geometry;
    const device_limits& limits_;
    std::optional<resize_plan> best_;
    index_t least_cost_ = 0;
};

} // namespace ndsafe::detail
