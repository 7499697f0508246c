#pragma once

#include <ndsafe/codegen/tuning.hpp>

/// The numbers that only affect the speed of a resize, each with its reason.
namespace ndsafe::detail::tuning {

inline constexpr index_t walk_group = 128;
inline constexpr index_t walk_heavy_group = 64;
inline constexpr index_t walk_shrinking_group = 32;
inline constexpr index_t walk_registers = 150;
inline constexpr index_t walk_shrinking_registers = 70;
inline constexpr index_t walk_shifting_registers = 100;
inline constexpr index_t walk_deep_registers = 70;
inline constexpr index_t walk_band = 8;
inline constexpr index_t walk_least_band = 16;
inline constexpr index_t walk_shrinking_band = 8;
inline constexpr index_t walk_items = 1024;
inline constexpr index_t walk_lines = 4;
inline constexpr index_t walk_taps = 8;
inline constexpr index_t walk_tap_lanes = 64;
inline constexpr index_t x_shrink_ahead = 2;
inline constexpr index_t band_leads = 2;
inline constexpr index_t walk_shrinking_items = 1024;
inline constexpr index_t walk_narrow_taps = 24;
inline constexpr index_t walk_wide_taps = 12;
inline constexpr index_t walk_block_bytes = 32;
inline constexpr index_t walk_row_instructions = 30;
inline constexpr index_t x_ahead = 3;
inline constexpr index_t stack_steep = 8;
inline constexpr index_t stack_rows = 4;
inline constexpr index_t stack_loads = 8;
inline constexpr index_t stack_fetched_rows = 32;
inline constexpr index_t stack_lanes = 8;
inline constexpr index_t stack_words = 4;
inline constexpr index_t stack_group = 128;
inline constexpr index_t stack_items = 1024;
inline constexpr index_t stack_band = 4;
inline constexpr index_t slab_bytes = 16 << 20;
inline constexpr index_t slab_most_bytes = 60 << 20;
inline constexpr index_t slab_least_pixels = 8192;
inline constexpr index_t slab_sum_cost = 6;
inline constexpr index_t slab_growing_taps = 6;
inline constexpr index_t slab_reread_percent = 190;

} // namespace ndsafe::detail::tuning
