#pragma once

#include <ndsafe/codegen/resize/column_walk.hpp>
#include <ndsafe/codegen/resize/row_ring.hpp>
#include <ndsafe/codegen/resize/tiles.hpp>
#include <ndsafe/codegen/resize/variant.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

// Chooses a resize kernel and cuts the output into its tasks.

namespace ndsafe::detail {

/// A resize as far as its views and tables settle it. Planning fills in the rest of `variant` and `geometry`.
struct resize_plan {
    resize_variant variant;
    resize_geometry geometry;
    // Source pixels per output along x.
    index_t step_numerator = 1;
    index_t step_denominator = 1;
    // That the address of the first pixel of every row is a multiple of.
    index_t source_row_alignment = 1;
    index_t destination_row_alignment = 1;

    index_t group = 1;
    index_t groups = 1;
    index_t local_bytes = 0;
};

inline std::string resize_source(const resize_variant& variant) {
    if (variant.schedule == resize_schedule::column_walk) return column_walk_source(variant);
    return variant.schedule == resize_schedule::row_ring ? row_ring_source(variant) : resize_tiles_source(variant);
}

/// The furthest apart that the first taps of two outputs can be, if the outputs are `pixels` apart.
inline index_t source_advance(const resize_plan& plan, index_t pixels) {
    return divide_up(pixels * plan.step_numerator, plan.step_denominator);
}

/// Drivers count a few bytes of their own, and of alignment, towards a kernel's local memory.
inline index_t usable_local_memory(const device_limits& limits) {
    return limits.local_memory - 256;
}

inline bool outgrows_cache(const resize_plan& plan) {
    const resize_geometry& g = plan.geometry;
    const index_t row_bytes = g.x.size * plan.variant.pixel_bytes();
    return row_bytes >= tuning::streamed_row_bytes && row_bytes * g.y.size * g.z.size >= tuning::streamed_bytes;
}

inline index_t fitting_group(index_t wanted, const device_limits& limits) {
    return std::min({wanted, limits.max_group_size, limits.max_local_size[0]});
}

/// Tall bands waste least on filling the window, as long as there remain `wanted` tasks.
inline std::int32_t band_height(const resize_geometry& g, index_t across, index_t wanted, index_t most) {
    const index_t bands = divide_up(wanted, across * g.z.size);
    const index_t height = std::clamp<index_t>(g.y.size / bands, 1, most);
    return static_cast<std::int32_t>(divide_up(g.y.size, divide_up(g.y.size, height)));
}

/// The pixels of a row that one item takes: enough for the widest store, if its registers and loads allow.
inline index_t column_run(const resize_plan& plan) {
    const resize_variant& variant = plan.variant;
    const triple& taps = variant.taps;
    const index_t registers = (taps[1] * variant.lanes + taps[0]) * divide_up(variant.real_bytes(), 4);
    const index_t loads = taps[0] * taps[2] * (variant.pixel_bytes() / variant.alignment);
    const index_t whole_word = 4 / variant.alignment; // narrower stores cost more than any loads
    const index_t nearby = tuning::resize_item_spacing /
                           (std::max<index_t>(plan.step_numerator / plan.step_denominator, 1) * variant.pixel_bytes());
    const index_t run = std::min({tuning::load_bytes / variant.alignment, tuning::resize_registers / registers,
                                  std::max(std::min(tuning::resize_loads / loads, nearby), whole_word)});
    return power_of_two_within(std::max<index_t>(run, 1));
}

/// Returns the tasks along x.
inline index_t plan_column_walk(resize_plan& plan, const device_limits& limits) {
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.run = column_run(plan);
    variant.is_packed = variant.dense_destination && g.x.size % variant.run == 0 &&
                        plan.destination_row_alignment >= run_word_bytes(variant);
    variant.streams =
        variant.accepts_ptx && variant.run * variant.pixel_bytes() == tuning::load_bytes && outgrows_cache(plan);

    const index_t across = divide_up(g.x.size, variant.run);
    g.y.tile = band_height(g, across, limits.compute_units * tuning::resident_items, tuning::resize_band * g.y.taps);
    plan.group = fitting_group(tuning::resize_group, limits);
    return across;
}

/// How many vectors of the source hold the first taps of one vector of the output, or 0 if shuffling would not pay.
inline index_t shuffled_vectors(const resize_plan& plan) {
    const index_t lanes = plan.variant.lanes;
    const index_t further_pixels = lanes == 3 ? 5 : widest_vector / lanes - 1;
    const index_t vectors = divide_up((source_advance(plan, further_pixels) + 1) * lanes, widest_vector);
    const index_t most = std::clamp<index_t>(widest_vector / lanes / 2, 1, tuning::resize_shuffled_vectors);
    const bool is_close = vectors <= most && source_advance(plan, 1) <= tuning::resize_shuffled_vectors;
    return plan.variant.dense_source && is_close ? vectors : 0;
}

/// Returns the tasks along x, or 0 if local memory is too small.
inline index_t plan_row_ring(resize_plan& plan, const device_limits& limits) {
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.run = shuffled_vectors(plan);
    // Beside the ring, shuffling needs recipes, which are as large as two rows more than their taps, and a source row.
    const index_t rows = g.y.taps + (variant.run == 0 ? 0 : g.x.taps + 2 + source_advance(plan, 1));
    const index_t slack = (g.x.taps * variant.lanes + (variant.run + 2) * widest_vector) * variant.real_bytes();
    const index_t column_bytes = rows * variant.lanes * variant.real_bytes();
    const index_t fitting = std::min(tuning::resize_ring_bytes, usable_local_memory(limits) - slack) / column_bytes;
    const index_t width = fitting / tuning::cache_line * tuning::cache_line; // so that tiles share no line
    if (width <= 0) return 0;

    g.x.tile = static_cast<std::int32_t>(width);
    g.pitch = static_cast<std::int32_t>(width * variant.lanes);
    plan.local_bytes = width * column_bytes + slack;
    const index_t across = divide_up(g.x.size, width);
    g.y.tile = band_height(g, across, limits.compute_units * tuning::chunks_per_core, g.y.size);
    variant.streams = outgrows_cache(plan);
    return across;
}

/// Returns the tasks along x, or 0 if local memory is too small.
inline index_t plan_tiles(resize_plan& plan, const device_limits& limits) {
    resize_variant& variant = plan.variant;
    resize_geometry& g = plan.geometry;
    variant.taps = {0, 0, 0};
    variant.is_packed = !limits.is_cpu;
    variant.run =
        limits.is_cpu ? widest_vector : std::min(plan.source_row_alignment, tuning::load_bytes) / variant.lane_bytes;
    if (!limits.is_cpu) variant.run = std::min(variant.run, tuning::resize_load_lanes);

    // A row of the tile holds its pixels, a partial run at each end, and padding that makes its pitch odd in `units`.
    const index_t unit = std::max<index_t>(variant.run, 4), slack = 4 * unit;
    const auto pixels_in = [&](index_t bytes) { return (bytes / variant.real_bytes() - slack) / variant.lanes; };
    const index_t usable = usable_local_memory(limits);
    const index_t least = g.x.taps + 2, budget = std::min(tuning::resize_tile_bytes, usable);
    index_t rows = limits.is_cpu ? 1 : tuning::resize_tile_rows;
    while (rows > 1 && (pixels_in(budget / rows) < 8 * least || rows >= 2 * g.y.size))
        rows /= 2;
    const index_t pixels = std::min(std::max(pixels_in(budget / rows), 2 * least), pixels_in(usable));
    if (pixels < least) return 0;

    const index_t most_width =
        (pixels - least) * plan.step_denominator / std::max(plan.step_numerator, plan.step_denominator) + 1;
    const index_t across = divide_up(g.x.size, most_width);
    g.x.tile = static_cast<std::int32_t>(divide_up(g.x.size, across));
    g.y.tile = static_cast<std::int32_t>(rows);
    g.pitch = static_cast<std::int32_t>((((pixels * variant.lanes + slack) / unit - 1) | 1) * unit);
    plan.local_bytes = rows * g.pitch * variant.real_bytes();
    const index_t tasks = across * divide_up(g.y.size, rows) * g.z.size;
    const bool fills_device = tasks * tuning::resize_group >= limits.compute_units * tuning::resident_items;
    if (!limits.is_cpu) plan.group = fitting_group(tuning::resize_group * (fills_device ? 1 : 2), limits);
    return divide_up(g.x.size, g.x.tile);
}

inline resize_schedule choose_resize_schedule(const resize_plan& plan, const device_limits& limits) {
    const resize_geometry& g = plan.geometry;
    if (std::max({g.x.taps, g.y.taps, g.z.taps}) > tuning::resize_few_taps) return resize_schedule::tiles;
    if (!limits.is_cpu) return resize_schedule::column_walk;
    // Only the pass along y and z runs in wide vectors, so it goes first if it leaves fewer rows for the other.
    const bool sheds_rows = index_t{g.y.source_size} * g.z.source_size > index_t{g.y.size} * g.z.size;
    const bool reads_all = source_advance(plan, 1) <= 2 * g.x.taps;
    return plan.variant.blends && plan.variant.dense_source && sheds_rows && reads_all && shuffled_vectors(plan) == 0
               ? resize_schedule::tiles
               : resize_schedule::row_ring;
}

/// Completes `plan`, unless no kernel can do the job within `limits`.
inline std::optional<resize_plan> plan_resize(resize_plan plan, const device_limits& limits) {
    resize_geometry& g = plan.geometry;
    const resize_schedule schedule = plan.variant.schedule = choose_resize_schedule(plan, limits);
    // The kernels that walk along y filter each source row once, which saves most along the axis that grows most.
    const bool grows_most_along_z = index_t{g.z.size} * g.y.source_size > index_t{g.y.size} * g.z.source_size;
    if (schedule != resize_schedule::tiles && grows_most_along_z && g.z.size > 1) std::swap(g.y, g.z);
    plan.variant.taps = {g.x.taps, g.y.taps, g.z.taps};
    plan.variant.is_cpu = limits.is_cpu;
    if (schedule == resize_schedule::tiles && !plan.variant.dense_source) return std::nullopt;
    const index_t across = schedule == resize_schedule::column_walk ? plan_column_walk(plan, limits)
                           : schedule == resize_schedule::row_ring  ? plan_row_ring(plan, limits)
                                                                    : plan_tiles(plan, limits);
    const index_t down = divide_up(g.y.size, g.y.tile), tasks = across * down * g.z.size;
    if (tasks == 0 || tasks > INT32_MAX) return std::nullopt;

    g.tasks_across = static_cast<std::uint32_t>(across);
    g.tasks_down = static_cast<std::uint32_t>(down);
    g.tasks = static_cast<std::uint32_t>(tasks);
    plan.groups = schedule == resize_schedule::tiles ? tasks : divide_up(tasks, plan.group);
    return plan;
}

} // namespace ndsafe::detail
