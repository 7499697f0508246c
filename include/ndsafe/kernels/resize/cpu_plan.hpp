#pragma once

#include <ndsafe/kernels/resize/job.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/resize/vectors.hpp>

#include <algorithm>
#include <cstdint>

// Chooses a CPU's resize kernel and its tiles. Each planner returns false if local memory is too small.

namespace ndsafe::detail {

/// How many vectors of the source hold the first taps of one vector of the output, or 0 if shuffling would not pay.
inline index_t shuffled_vectors(const resize_plan& plan) {
    const cpu_resize_policy& policy = plan.policy->cpu;
    const index_t lanes = plan.variant.lanes;
    const index_t further_pixels = lanes == 3 ? 5 : widest_vector / lanes - 1;
    const index_t vectors = divide_up((plan.step_x.advance(further_pixels) + 1) * lanes, widest_vector);
    const index_t most = std::clamp<index_t>(widest_vector / lanes / 2, 1, policy.shuffled_vectors);
    const bool is_close = vectors <= most && plan.step_x.advance(1) <= policy.shuffled_vectors;
    return plan.variant.from.is_dense && is_close ? vectors : 0;
}

inline bool plan_row_ring(resize_plan& plan, const device_limits& limits) {
    const cpu_resize_policy& policy = plan.policy->cpu;
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.kernel = resize_kernel::row_ring;
    walk_where_taps_repeat(plan);
    variant.taps = {g.x.taps, g.y.taps, g.z.taps};
    variant.run = shuffled_vectors(plan);
    // Beside the ring, shuffling needs recipes, which are as large as two rows more than their taps, and a source row.
    const index_t rows = g.y.taps + (variant.run == 0 ? 0 : g.x.taps + 2 + plan.step_x.advance(1));
    const index_t slack = (g.x.taps * variant.lanes + (variant.run + 2) * widest_vector) * variant.real_bytes();
    const index_t column_bytes = rows * variant.lanes * variant.real_bytes();
    const index_t wanted = std::max(policy.ring_bytes / column_bytes, tuning::cache_line);
    const index_t fitting = std::min(wanted, (usable_local_memory(limits) - slack) / column_bytes);
    const index_t width = fitting / tuning::cache_line * tuning::cache_line; // so that tiles share no line
    if (width <= 0) return false;

    g.x.tile = static_cast<std::int32_t>(width);
    g.pitch = static_cast<std::int32_t>(width * variant.lanes);
    plan.local_bytes = width * column_bytes + slack;
    g.y.tile = band_height(plan, limits.compute_units * policy.tasks_per_core, g.y.size);
    variant.streams = outgrows_cache(plan);
    return true;
}

inline bool plan_single_row(resize_plan& plan, const device_limits& limits) {
    const cpu_resize_policy& policy = plan.policy->cpu;
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.kernel = resize_kernel::single_row;
    // Local memory holds a shrunk source row and the means of an output row, each with a vector to spare.
    const index_t column_bytes = variant.lanes * variant.real_bytes(), spare = widest_vector * variant.real_bytes();
    const index_t wanted = std::max(policy.single_row_bytes / column_bytes, 2 * index_t{g.x.taps});
    const index_t pixels = std::min(wanted, (usable_local_memory(limits) / 2 - spare) / column_bytes);
    if (pixels < g.x.taps) return false;
    g.x.tile = even_tile(g.x.size, plan.step_x.outputs_within(pixels - g.x.taps));
    g.y.tile = band_height(plan, limits.compute_units * policy.tasks_per_core, g.y.size);
    g.pitch = static_cast<std::int32_t>(pixels * variant.lanes + widest_vector);
    plan.local_bytes = 2 * (pixels * column_bytes + spare);

    const index_t taps_at_once = widest_vector / variant.lanes, turns = divide_up(g.x.taps, taps_at_once);
    g.x.taps = static_cast<std::int32_t>(turns * taps_at_once);
    variant.run = turns == 1 ? 1 : 0;
    variant.taps = {0, 0, g.z.taps == 1 ? 1 : 0};
    return true;
}

/// Only the pass along y and z runs in wide vectors, so it goes first if it leaves fewer rows for the other.
inline bool plan_for_cpu(resize_plan& plan, const device_limits& limits) {
    const resize_geometry& g = plan.geometry;
    const bool sheds_rows = plan.step_y.pixels() * plan.step_z.pixels() > 1;
    const bool reads_all = plan.step_x.advance(1) <= 2 * g.x.taps;
    const bool shuffles =
        shuffled_vectors(plan) > 0 && g.x.taps * plan.variant.lanes < plan.policy->cpu.single_row_tap_lanes;
    const bool shrinks = plan.variant.blends && plan.variant.from.is_dense && sheds_rows && reads_all && !shuffles;
    if (most_taps(g) <= tuning::resize_few_taps && !shrinks) return plan_row_ring(plan, limits);
    return plan.variant.from.is_dense && plan_single_row(plan, limits);
}

} // namespace ndsafe::detail
