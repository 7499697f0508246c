#pragma once

#include <ndsafe/codegen/tuning.hpp>

/// The numbers that only affect the speed of a resize, each with its reason.
namespace ndsafe::detail::tuning {

// Resizing on a GPU by `column_walk`.
inline constexpr index_t walk_taps = 8;                 // along y and z; more would not fit in registers
inline constexpr index_t walk_wide_taps = 12;           // along x; beyond this, loading each anew overruns the cache
inline constexpr index_t walk_narrow_taps = 24;         // the same for lanes that share a word
inline constexpr index_t walk_tap_lanes = 64;           // beyond this, converting each anew costs more than barriers
inline constexpr index_t walk_registers = 150;          // leaves three warps for each scheduler
inline constexpr index_t walk_shrinking_registers = 70; // reading mostly, it needs more warps to hide latency
inline constexpr index_t walk_shifting_registers = 100; // the same where cutting up words is most of the work
inline constexpr index_t walk_block_bytes = 32;         // of source between neighbouring items; more splits each load
inline constexpr index_t walk_row_instructions = 30;    // that a source row costs an item, however short its run
inline constexpr index_t walk_group = 128;              // has few ragged ends to write
inline constexpr index_t walk_heavy_group = 64;         // fills a compute unit despite many registers
inline constexpr index_t walk_lines = 4;                // written at once, which shares the cost of aligning them
inline constexpr index_t walk_items = 1024;          // per compute unit: a few waves, so that the last matters little
inline constexpr index_t walk_shrinking_items = 640; // the same when shrinking, where short bands read rows twice
inline constexpr index_t walk_band = 8;              // rows per task and kept row, to repay filling those
inline constexpr index_t walk_least_band = 16;       // repays starting a task that stages its lines
inline constexpr index_t walk_rows_ahead = 3;        // fetched early when enlarging, to cover the memory's latency
inline constexpr index_t walk_shrinking_rows_ahead = 2; // its rows are longer, and more lines in flight are slower

// Resizing on a GPU by `row_stack`.
inline constexpr index_t stack_rows = 4;          // share each weight along x, and make one wide local load
inline constexpr index_t stack_steep_factor = 8;  // beyond this, half as many rows leave more tasks
inline constexpr index_t stack_lanes = 8;         // per item and row; more would not fit in registers
inline constexpr index_t stack_words = 4;         // the same for wide lanes
inline constexpr index_t stack_loads = 8;         // words that an item has in flight
inline constexpr index_t stack_group = 128;       // makes a tile wide beside the taps that it shares with the next
inline constexpr index_t stack_band = 4;          // stacks per task and open sum, to repay starting those
inline constexpr index_t stack_fetched_rows = 32; // fetched early; more push each other out of the cache

// Resizing on a CPU.
inline constexpr index_t ring_bytes = 32768;        // of `row_ring`: stays in the first cache
inline constexpr index_t ring_rows_ahead = 2;       // a tile's rows are too short for the hardware to fetch them early
inline constexpr index_t single_row_bytes = 32768;  // long runs of the source, from a row that stays in the first cache
inline constexpr index_t single_row_tap_lanes = 5;  // from here on, a vector of taps beats shuffling each
inline constexpr index_t resize_tasks_per_core = 8; // evens out the cores, and leaves the bands tall

// Resizing on either.
inline constexpr index_t band_leads = 2;             // the least height of a band, in rows that only start its sums
inline constexpr index_t slab_bytes = 16 << 20;      // of sums between two passes: stays in the cache, and in the pool
inline constexpr index_t slab_most_bytes = 60 << 20; // for slices so large that a slab would be mostly overlap
inline constexpr index_t slab_least_pixels = 8192;   // per compute unit; fewer do not repay a second launch
inline constexpr index_t slab_reread_percent = 190;  // reading the source less often costs less than a second pass
inline constexpr index_t slab_sum_cost = 6;          // of a byte of sums, in bytes of the source that are read again

} // namespace ndsafe::detail::tuning
