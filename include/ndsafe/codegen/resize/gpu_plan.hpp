#pragma once

#include <ndsafe/codegen/resize/job.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

// Chooses a GPU's resize kernel and its tiles. Each planner returns false if the device is too small.

namespace ndsafe::detail {

inline index_t fitting_group(index_t wanted, const device_limits& limits) {
    return std::min({wanted, limits.max_group_size, limits.max_local_size[0]});
}

/// The taps of `block` neighbouring outputs together.
inline index_t block_taps(const resize_axis& axis, const resize_step& step, index_t block) {
    return std::min<index_t>(axis.taps + step.advance(block - 1), axis.source_size);
}

/// Loads narrow lanes in whole words if `are_adjacent`, even where pixels start in the middle of one.
inline void choose_words(resize_plan& plan, bool are_adjacent) {
    resize_variant& variant = plan.variant;
    variant.is_shifted = are_adjacent && variant.alignment < 4 && plan.source_alignment >= 4;
    variant.word_bytes = variant.is_shifted ? 4 : std::max(variant.lane_bytes, std::min<index_t>(variant.alignment, 4));
}

/// No float is as large as 2^149, so the passes that come first and last each take part of it.
inline void scale_for_subnormals(const resize_variant& variant, resize_axis& first, resize_axis& last) {
    if (!variant.reads_subnormals()) return;
    first.exponent = 100;
    last.exponent = 49;
}

inline bool shrinks_along_x(const resize_plan& plan) {
    return plan.step_x.numerator > plan.step_x.denominator;
}

/// The block within a run that takes fewest instructions: a larger one loads fewer taps, but gives each pixel more.
inline index_t cheapest_block(const resize_plan& plan, index_t run) {
    const auto cost = [&](index_t block) {
        return block_taps(plan.geometry.x, plan.step_x, block) * (run + 3 * plan.geometry.z.taps * run / block);
    };
    index_t best = 1;
    for (index_t block = 2; block <= run && plan.variant.blends; block *= 2)
        if (cost(block) < cost(best) && plan.step_x.advance(block) * plan.variant.pixel_bytes() <= tuning::load_bytes) best = block;
    return best;
}

/// Whether more than a quarter of the items would fall beyond the row.
inline bool wastes_items(const resize_axis& x, index_t tile) {
    return 4 * index_t{x.size} < 3 * divide_up(x.size, tile) * tile;
}

/// The pixels of a row that one item takes: enough for the widest store, if its registers allow.
inline index_t column_run(const resize_plan& plan) {
    const resize_variant& variant = plan.variant;
    const resize_geometry& g = plan.geometry;
    const bool shrinks = shrinks_along_x(plan);
    const auto fits = [&](index_t run) {
        const index_t block = cheapest_block(plan, run), taps = block_taps(g.x, plan.step_x, block);
        const index_t reals = (g.y.taps * run + taps * run / block) * variant.lanes + taps * run;
        const index_t loaded = (divide_up(taps * variant.pixel_bytes(), 4) * g.z.taps + 2) * run / block;
        return run * variant.pixel_bytes() <= tuning::load_bytes && !(shrinks && wastes_items(g.x, run * tuning::warp)) &&
               reals * divide_up(variant.real_bytes(), 4) + loaded <= (shrinks ? tuning::walk_shrinking_registers : tuning::walk_registers);
    };
    index_t run = shrinks ? 1 : 4 / std::gcd(variant.pixel_bytes(), index_t{4});
    while (fits(2 * run))
        run *= 2;
    return run;
}

inline resize_store column_store(const resize_plan& plan) {
    const resize_variant& variant = plan.variant;
    const resize_geometry& g = plan.geometry;
    const index_t bytes = variant.strip * variant.pixel_bytes();
    if (!variant.dense_destination || bytes > tuning::load_bytes) return resize_store::pixels;
    if (plan.destination_row_alignment % bytes == 0 && g.x.size % variant.strip == 0) return resize_store::strips;
    const auto area = [](index_t x, index_t y, index_t z) { return static_cast<double>(x * y) * static_cast<double>(z); };
    const bool writes_little = 100 * area(g.x.source_size, g.y.source_size, g.z.source_size) > area(g.x.size, g.y.size, g.z.size) * static_cast<double>(tuning::walk_staged_percent * tuning::walk_staged_percent / 100);
    return writes_little ? resize_store::pixels : resize_store::staged;
}

inline bool plan_column_walk(resize_plan& plan, const device_limits& limits) {
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.schedule = resize_schedule::column_walk;
    walk_where_it_grows_most(plan);
    choose_words(plan, variant.dense_source && variant.blends);
    variant.run = column_run(plan);
    variant.block = cheapest_block(plan, variant.run);
    // When shrinking, the loads of neighbouring items share a line only if their pixels are neighbours too.
    variant.strip = shrinks_along_x(plan) ? variant.block : variant.run;
    g.x.taps = static_cast<std::int32_t>(block_taps(g.x, plan.step_x, variant.block));
    g.x.block = static_cast<std::int32_t>(variant.block);
    scale_for_subnormals(variant, g.z.taps > 1 ? g.z : g.x, g.y);
    variant.taps = {g.x.taps, g.y.taps, g.z.taps};
    variant.skips_rows = plan.step_y.advance(1) > g.y.taps;
    variant.store = column_store(plan);
    const bool is_staged = variant.store == resize_store::staged;
    const bool stores_vectors = is_staged || variant.strip * variant.pixel_bytes() == tuning::load_bytes;
    variant.streams = variant.accepts_ptx && stores_vectors && outgrows_cache(plan);

    // Local memory holds the staged lines, each with a vector to spare, and a recipe for each row of the band.
    const index_t usable = usable_local_memory(limits);
    const index_t wanted = wastes_items(g.x, tuning::walk_group * variant.run) ? tuning::warp : tuning::walk_group;
    plan.group = fitting_group(std::min(wanted, usable / (2 * tuning::walk_lines * tuning::load_bytes)), limits);
    if (plan.group < 1) return false;
    variant.group = plan.group;
    variant.rows = is_staged ? std::min(tuning::walk_lines, plan.group) : 1;
    g.x.tile = static_cast<std::int32_t>(plan.group * variant.run);
    const index_t line_bytes = is_staged ? g.x.tile * variant.pixel_bytes() + 32 : 16;
    const index_t recipe_bytes = divide_up(g.y.taps * variant.real_bytes() + 4, 16) * 16;
    const index_t fitting_rows = (usable - variant.rows * line_bytes) / recipe_bytes;
    if (fitting_rows < 1) return false;
    g.y.tile = band_height(g, limits.compute_units * tuning::walk_items / plan.group, std::min(tuning::walk_band, fitting_rows));
    plan.local_bytes = g.y.tile * recipe_bytes;
    return true;
}

inline bool plan_row_stack(resize_plan& plan, const device_limits& limits) {
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.schedule = resize_schedule::row_stack;
    choose_words(plan, true);
    const index_t word_lanes = variant.word_bytes / variant.lane_bytes;
    variant.run = std::clamp<index_t>(tuning::stack_lanes / word_lanes, 1, tuning::stack_words);

    // A tile is as wide as the group reads at once, unless its taps need more or local memory has less.
    const auto words_of = [&](index_t pixels) { return divide_up(pixels * variant.lanes, word_lanes); };
    const auto fitting_words = [&] {
        return usable_local_memory(limits) / (variant.rows * variant.real_bytes() * word_lanes);
    };
    const index_t wanted_words = std::max(tuning::stack_group * variant.run, words_of(4 * index_t{g.x.taps}));
    const auto is_too_tall = [&] {
        const index_t tasks = divide_up(words_of(g.x.source_size), wanted_words) * (g.y.size / variant.rows) * g.z.size;
        return fitting_words() < wanted_words || tasks * tuning::stack_group < limits.compute_units * tuning::stack_items;
    };
    for (variant.rows = tuning::stack_rows; variant.rows > 1 && is_too_tall();)
        variant.rows /= 2;
    const index_t pixels = std::min(wanted_words, fitting_words()) * word_lanes / variant.lanes;
    if (pixels < g.x.taps) return false;
    g.x.tile = even_tile(g.x.size, plan.step_x.outputs_within(pixels - g.x.taps));
    g.pitch = static_cast<std::int32_t>(words_of(plan.step_x.advance(g.x.tile - 1) + g.x.taps));
    plan.local_bytes = g.pitch * word_lanes * variant.rows * variant.real_bytes();
    const index_t warps = divide_up(g.pitch, tuning::warp * variant.run);
    plan.group = fitting_group(std::min(warps * tuning::warp, tuning::group_items), limits);

    // Spreading reads each source row once, but its sums stay in registers, so that an item can take only one turn.
    const index_t fresh_rows = std::min<index_t>(plan.step_y.advance(1), g.y.source_size);
    const bool spreads = plan.step_y.spread <= tuning::resize_few_taps && g.z.taps == 1 && plan.group == warps * tuning::warp &&
                         100 * g.y.taps >= tuning::stack_shared_percent * fresh_rows;
    if (spreads) {
        variant.spread = plan.step_y.spread;
        g.y.spread = static_cast<std::int32_t>(variant.spread);
        g.y.lead = static_cast<std::int32_t>(divide_up(variant.spread - 1, variant.rows) * variant.rows);
        g.y.taps = static_cast<std::int32_t>(fresh_rows);
    }
    const index_t height = band_height(g, limits.compute_units * tuning::stack_items / plan.group, tuning::stack_band * variant.rows * variant.spread);
    g.y.tile = static_cast<std::int32_t>(divide_up(height, variant.rows) * variant.rows);
    scale_for_subnormals(variant, g.y, g.x);
    variant.taps = {0, 0, g.z.taps == 1 ? 1 : 0};
    return true;
}

inline bool plan_for_gpu(resize_plan& plan, const device_limits& limits) {
    if (most_taps(plan.geometry) <= (shrinks_along_x(plan) ? tuning::walk_taps : std::max(tuning::walk_taps, tuning::resize_few_taps))) return plan_column_walk(plan, limits);
    return plan.variant.dense_source && plan_row_stack(plan, limits);
}

} // namespace ndsafe::detail
