#pragma once

#include <ndsafe/kernels/resize/job.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/resize/words_plan.hpp>

#include <algorithm>
#include <cstdint>

// The tiles of `column_walk`.

namespace ndsafe::detail {

/// The taps of `block` neighbouring outputs together.
inline index_t block_taps(const resize_plan& plan, index_t block) {
    return std::min<index_t>(plan.geometry.x.taps + plan.step_x.advance(block - 1), plan.geometry.x.source_size);
}

/// Roughly what an item of `column_walk` holds at once.
inline index_t column_registers(const resize_plan& plan, index_t run, index_t block) {
    const resize_variant& variant = plan.variant;
    const resize_geometry& g = plan.geometry;
    const index_t taps = block_taps(plan, block), blocks = run / block;
    const index_t kept = variant.spread > 0 ? (variant.spread + 1) * run : g.y.taps * run + taps * blocks;
    const index_t loaded =
        (divide_up(taps * variant.from.bytes, 4) * (g.z.taps + (variant.spread > 0 ? 1 : 0)) + 3) * blocks;
    return (kept * variant.lanes + taps * run) * (variant.real_bytes() / 4) + loaded;
}

inline index_t register_budget(const resize_plan& plan) {
    const column_walk_policy& policy = plan.policy->column;
    if (!plan.step_x.shrinks() || plan.variant.spread >= tuning::resize_few_taps) return policy.registers;
    return plan.variant.is_shifted ? policy.shifting_registers : policy.shrinking_registers;
}

/// Sets the run and the block that take fewest instructions per pixel, of those that fit in registers and in the widest
/// store. A larger block loads fewer taps, but gives each pixel more. When enlarging, a longer run always wins.
inline void choose_run(resize_plan& plan) {
    const column_walk_policy& policy = plan.policy->column;
    resize_variant& variant = plan.variant;
    const bool shrinks = plan.step_x.shrinks();
    index_t least = INT64_MAX;
    for (index_t run = 1; run == 1 || run * variant.to.bytes <= tuning::load_bytes; run *= 2) {
        if (!shrinks) least = INT64_MAX;
        for (index_t block = 1; block <= (variant.blends ? run : 1); block *= 2) {
            const bool is_close = block == 1 || plan.step_x.advance(block) * variant.from.bytes <= policy.block_bytes;
            if (run > 1 && (!is_close || column_registers(plan, run, block) > register_budget(plan))) continue;
            const index_t per_tap = run + 2 * plan.geometry.z.taps * run / block;
            const index_t per_row = block_taps(plan, block) * variant.lanes * per_tap + policy.row_instructions;
            const index_t cost = per_row * (tuning::load_bytes / run);
            if (cost >= least) continue;
            least = cost;
            variant.run = run;
            variant.block = block;
        }
    }
    // When shrinking, the loads of neighbouring items share a line only if their pixels are neighbours too. Then an
    // item may have any number of strips, so it takes as few as cover the row in as many tiles.
    variant.strip = shrinks ? variant.block : variant.run;
    const index_t strips_across = divide_up(plan.geometry.x.size, variant.strip * tuning::warp);
    variant.run = even_tile(strips_across, variant.run / variant.strip) * variant.strip;
}

inline resize_store column_store(const resize_plan& plan) {
    const resize_variant& variant = plan.variant;
    const index_t bytes = variant.strip * variant.to.bytes;
    if (!variant.to.is_dense || bytes > tuning::load_bytes) return resize_store::pixels;
    if (plan.destination_row_alignment % bytes == 0 && plan.geometry.x.size % variant.strip == 0)
        return resize_store::strips;
    const bool writes_little = plan.step_x.shrinks() && plan.step_y.shrinks();
    return writes_little ? resize_store::pixels : resize_store::lines;
}

/// Wide groups have fewer ragged ends to write, but leave more items idle at the end of a row, and registers unused.
inline index_t column_group(const resize_plan& plan) {
    const column_walk_policy& policy = plan.policy->column;
    if (plan.step_x.shrinks()) return tuning::warp;
    const bool is_heavy = column_registers(plan, plan.variant.run, plan.variant.block) > policy.registers / 2;
    const index_t items = divide_up(plan.geometry.x.size, plan.variant.run);
    index_t group = is_heavy ? policy.heavy_group : policy.group;
    const auto padded = [&](index_t size) { return round_up(items, size); };
    while (group > tuning::warp && 8 * padded(group / 2) < 7 * padded(group))
        group /= 2;
    return group;
}

/// What a band wastes matters more where arithmetic, and not memory, sets the pace.
inline index_t column_band(const resize_plan& plan) {
    const column_walk_policy& policy = plan.policy->column;
    if (plan.variant.spread > 0) return policy.band * plan.variant.spread;
    const index_t taps = plan.geometry.y.taps;
    const bool stores_lines = plan.variant.store == resize_store::lines;
    const bool is_bound_by_arithmetic =
        plan.variant.to.lane_bytes < 4 && (taps > 2 || plan.variant.to.bytes < 4 || stores_lines);
    const index_t band = taps == 1 ? policy.copy_band : policy.band * taps * (is_bound_by_arithmetic ? 2 : 1);
    return stores_lines ? std::max(band, policy.least_band) : band;
}

/// Shrinking is fastest as one wave of tall bands, if that fills the device. A second wave would be mostly idle.
inline std::int32_t choose_band(const resize_plan& plan, index_t most_rows, const device_limits& limits) {
    const column_walk_policy& policy = plan.policy->column;
    const resize_geometry& g = plan.geometry;
    const index_t columns = divide_up(g.x.size, g.x.tile) * g.z.size;
    const bool is_heavy = plan.variant.spread >= tuning::resize_few_taps;
    const index_t resident = is_heavy ? policy.heavy_wave_items : policy.wave_items;
    const index_t wave = limits.compute_units * divide_up(resident, plan.group), bands = wave / columns;
    if (plan.variant.spread > 0 && 4 * bands * columns >= 3 * wave) {
        const index_t height = std::max(divide_up(g.y.size, bands), plan.policy->band_leads * g.y.lead);
        if (height <= std::min(most_rows, policy.wave_bands * column_band(plan))) return even_tile(g.y.size, height);
    }
    const index_t items = plan.variant.spread > 0 ? policy.shrinking_items : policy.items;
    return band_height(plan, limits.compute_units * items / plan.group, std::min(column_band(plan), most_rows));
}

inline bool plan_column_walk(resize_plan& plan, const device_limits& limits) {
    const column_walk_policy& policy = plan.policy->column;
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.kernel = resize_kernel::column_walk;
    variant.skips_rows = plan.step_y.advance(1) > g.y.taps;
    if (plan.step_y.shrinks()) spread_rows(plan);
    choose_words(plan, variant.from.is_dense && variant.blends);
    choose_run(plan);
    variant.group = column_group(plan);
    g.x.window = g.x.taps = static_cast<std::int32_t>(block_taps(plan, variant.block));
    g.x.block = static_cast<std::int32_t>(variant.block);
    scale_for_subnormals(variant, g.z.taps > 1 ? g.z : g.x, g.y);
    variant.taps = {g.x.taps, g.y.taps, g.z.taps};
    variant.store = column_store(plan);
    const bool stores_lines = variant.store == resize_store::lines;
    const bool stores_vectors = stores_lines || variant.strip * variant.to.bytes == tuning::load_bytes;
    variant.streams = variant.accepts_ptx && stores_vectors && outgrows_cache(plan);

    // Local memory holds the lines to store, which are padded, and a recipe for each row of the band and one more.
    const index_t usable = usable_local_memory(limits);
    plan.group = fitting_group(std::min(variant.group, usable / (2 * policy.lines * tuning::load_bytes)), limits);
    if (plan.group < 1) return false;
    variant.group = plan.group;
    variant.rows = stores_lines ? std::min(policy.lines, plan.group) : 1;
    g.x.tile = static_cast<std::int32_t>(plan.group * variant.run);
    const index_t line_bytes = stores_lines ? g.x.tile * variant.to.bytes + 16 * (plan.group / variant.rows + 1) : 16;
    const index_t recipe_bytes = round_up(g.y.taps * std::max(g.y.spread, 1) * variant.real_bytes() + 4, 16);
    const index_t fitting_rows = (usable - variant.rows * line_bytes) / recipe_bytes - g.y.lead - 1;
    if (fitting_rows < 1) return false;
    g.y.tile = choose_band(plan, fitting_rows, limits);
    plan.local_bytes = (g.y.lead + g.y.tile + 1) * recipe_bytes;
    return true;
}

inline bool suits_column_walk(const resize_plan& plan) {
    const column_walk_policy& policy = plan.policy->column;
    const resize_geometry& g = plan.geometry;
    if (most_taps(g) <= tuning::resize_few_taps) return true;
    if (plan.step_z.shrinks() && plan.step_z.spread > policy.slice_reads) return false;
    const index_t narrow_taps = std::min(policy.tap_lanes / plan.variant.lanes, policy.narrow_taps);
    const index_t most_across = g.z.taps > 1                       ? policy.taps
                                : plan.variant.from.lane_bytes < 4 ? narrow_taps
                                                                   : policy.wide_taps;
    const index_t most_down = plan.step_y.shrinks() ? std::min<index_t>(g.y.taps, plan.step_y.advance(1)) : g.y.taps;
    return g.x.taps <= most_across && std::max<index_t>(most_down, g.z.taps) <= policy.taps &&
           column_registers(plan, 1, 1) <= 2 * policy.registers;
}

} // namespace ndsafe::detail
