#pragma once

#include <ndsafe/core/index.hpp>

/// The numbers that only affect the speed of resizes, each with its reason.
namespace ndsafe::detail::tuning {

// Resizing on a GPU by `column_walk`.
inline constexpr index_t walk_taps = 8;                 // along y and z; more would not fit in registers
inline constexpr index_t walk_wide_taps = 12;           // along x; beyond this, loading each anew overruns the cache
inline constexpr index_t walk_narrow_taps = 24;         // the same for lanes that share a word
inline constexpr index_t walk_slice_reads = 3;          // of each slice of a volume; more overrun the shared cache
inline constexpr index_t walk_tap_lanes = 64;           // beyond this, converting each anew costs more than barriers
inline constexpr index_t walk_registers = 150;          // leaves three warps for each scheduler
inline constexpr index_t walk_shrinking_registers = 70; // reading mostly, it needs more warps to hide latency
inline constexpr index_t walk_shifting_registers = 100; // the same where cutting up words is most of the work
inline constexpr index_t walk_block_bytes = 32;         // of source between neighbouring items; more splits each load
inline constexpr index_t walk_row_instructions = 30;    // that a source row costs an item, however short its run
inline constexpr index_t walk_group = 128;              // has few ragged ends to write
inline constexpr index_t walk_heavy_group = 64;         // fills a compute unit despite many registers
inline constexpr index_t walk_lines = 4;                // written at once, which shares the cost of aligning them
inline constexpr index_t walk_items = 1024;           // per compute unit: a few waves, so that the last matters little
inline constexpr index_t walk_shrinking_items = 640;  // the same when shrinking, where short bands read rows twice
inline constexpr index_t walk_wave_items = 512;       // that are sure to run at once on a compute unit when shrinking
inline constexpr index_t walk_heavy_wave_items = 384; // the same with the registers that Lanczos takes
inline constexpr index_t walk_wave_bands = 3;         // how many times taller a band may be for the sake of one wave
inline constexpr index_t walk_band = 8;               // rows per task and kept row, to repay filling those
inline constexpr index_t walk_copy_band = 4;          // the same with one tap, which keeps nothing
inline constexpr index_t walk_least_band = 16;        // repays starting a task that stages its lines
inline constexpr index_t walk_rows_ahead = 3;         // fetched early when enlarging, to cover the memory's latency
inline constexpr index_t walk_shrinking_rows_ahead = 2; // its rows are longer, and more lines in flight are slower

// Resizing on a GPU by `plane_walk`.
inline constexpr index_t plane_group = 256;       // makes a plane large beside the taps that it shares with the next
inline constexpr index_t plane_items = 512;       // that run at once on a compute unit
inline constexpr index_t plane_registers = 92;    // for an item's sums, and the words and weights that it has in flight
inline constexpr index_t plane_item_lanes = 12;   // of an image, whose planes are wide enough with these
inline constexpr index_t plane_item_bytes = 400;  // of local memory, so that those items fit
inline constexpr index_t plane_batch = 4;         // the most source rows in flight
inline constexpr index_t plane_rows_ahead = 3;    // fetched early; more push each other out of the cache
inline constexpr index_t plane_rows = 4;          // that share each weight along x
inline constexpr index_t plane_row_lanes = 16;    // the most of those rows together
inline constexpr index_t plane_steep_rows = 6;    // for each output row; with more, the filter along x matters little
inline constexpr index_t plane_unrolled_taps = 8; // in flight from local memory, or half as many of four rows
inline constexpr index_t plane_tap_lanes = 500; // of one output and radius; with more, a volume is faster in two passes
inline constexpr index_t plane_row_cost = 8;    // of an output row, however small, in lanes for each item
inline constexpr double plane_gap_step = 0.125; // this near a multiple of 4 pixels apart, items share banks
inline constexpr index_t plane_most_registers = 128; // in all, so that those items fit
inline constexpr index_t plane_waves = 4;            // with more, a wave that is not full matters little

// Resizing on a CPU.
inline constexpr index_t ring_bytes = 32768;        // of `row_ring`: stays in the first cache
inline constexpr index_t ring_rows_ahead = 2;       // a tile's rows are too short for the hardware to fetch them early
inline constexpr index_t single_row_bytes = 32768;  // long runs of the source, from a row that stays in the first cache
inline constexpr index_t single_row_tap_lanes = 5;  // from here on, a vector of taps beats shuffling each
inline constexpr index_t resize_tasks_per_core = 8; // evens out the cores, and leaves the bands tall

// Resizing on either.
inline constexpr index_t resize_table_bytes = 4 << 20;  // beyond this, computing weights beats reading them
inline constexpr index_t resize_cached_bytes = 8 << 20; // of all the tables that a queue keeps
inline constexpr index_t resize_cached_tables = 32;     // the levels of an image pyramid, down and up
inline constexpr index_t resize_least_rows = 4;         // with fewer, a table is as large as the output
inline constexpr index_t resize_few_taps = 6;           // Lanczos when enlarging; more would not fit in registers
inline constexpr index_t resize_shuffled_vectors = 4;   // per vector of a CPU row; more are no faster than single loads
inline constexpr index_t resize_taps_per_item = 4096;   // beyond this, several launches cost less than one long loop
inline constexpr index_t band_leads = 2;                // the least height of a band, in rows that only start its sums
inline constexpr index_t slab_bytes = 16 << 20;      // of sums between two passes: stays in the cache, and in the pool
inline constexpr index_t slab_most_bytes = 32 << 20; // where a slab would be mostly overlap; with the pool, under 64 MB
inline constexpr index_t slab_least_pixels = 8192;   // per compute unit; fewer do not repay a second launch
inline constexpr index_t slab_reread_percent = 190;  // reading the source less often costs less than a second pass
inline constexpr index_t slab_sum_cost = 6;          // of a byte of sums, in bytes of the source that are read again

// A resize within a chain.
inline constexpr index_t stage_cpu_bytes = 8 << 20; // of a slab: stays in a CPU's last cache
inline constexpr index_t stage_least_cost = 8;      // operations for each element; with fewer, a GPU fuses it faster
inline constexpr index_t stage_work = 128 << 10;    // operations per compute unit; fewer do not repay a second launch
inline constexpr index_t stage_cpu_work = 16 << 10; // the same on a CPU

} // namespace ndsafe::detail::tuning
