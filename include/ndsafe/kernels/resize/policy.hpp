#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/opencl/target.hpp>

// What the resize kernels and their plans are tuned by, with the reason beside each number.

namespace ndsafe::detail {

struct column_walk_policy {
    index_t taps = 8;                 // along y and z; more would not fit in registers
    index_t wide_taps = 12;           // along x; beyond this, loading each anew overruns the cache
    index_t narrow_taps = 24;         // the same for lanes that share a word
    index_t slice_reads = 3;          // of each slice of a volume; more overrun the shared cache
    index_t tap_lanes = 64;           // beyond this, converting each anew costs more than barriers
    index_t registers = 150;          // leaves three warps for each scheduler
    index_t shrinking_registers = 70; // reading mostly, it needs more warps to hide latency
    index_t shifting_registers = 100; // the same where cutting up words is most of the work
    index_t block_bytes = 32;         // of source between neighbouring items; more splits each load
    index_t row_instructions = 30;    // that a source row costs an item, however short its run
    index_t group = 128;              // has few ragged ends to write
    index_t heavy_group = 64;         // fills a compute unit despite many registers
    index_t lines = 4;                // written at once, which shares the cost of aligning them
    index_t items = 1024;             // per compute unit: a few waves, so that the last matters little
    index_t shrinking_items = 640;    // the same when shrinking, where short bands read rows twice
    index_t wave_items = 512;         // that are sure to run at once on a compute unit when shrinking
    index_t heavy_wave_items = 384;   // the same with the registers that Lanczos takes
    index_t wave_bands = 3;           // how many times taller a band may be for the sake of one wave
    index_t band = 8;                 // rows per task and kept row, to repay filling those
    index_t copy_band = 4;            // the same with one tap, which keeps nothing
    index_t least_band = 16;          // repays starting a task that stores whole lines
    index_t rows_ahead = 3;           // fetched early when enlarging, to cover the memory's latency
    index_t shrinking_rows_ahead = 2; // its rows are longer, and more lines in flight are slower
};

struct plane_walk_policy {
    index_t group = 256;          // makes a plane large beside the taps that it shares with the next
    index_t items = 512;          // that run at once on a compute unit
    index_t registers = 92;       // for an item's sums, and the words and weights that it has in flight
    index_t item_lanes = 12;      // of an image, whose planes are wide enough with these
    index_t item_bytes = 400;     // of local memory, so that those items fit
    index_t batch = 4;            // the most source rows in flight
    index_t rows_ahead = 3;       // fetched early; more push each other out of the cache
    index_t rows = 4;             // that share each weight along x
    index_t row_lanes = 16;       // the most of those rows together
    index_t steep_rows = 6;       // for each output row; with more, the filter along x matters little
    index_t unrolled_taps = 8;    // in flight from local memory, or half as many of four rows
    index_t row_cost = 8;         // of an output row, however small, in lanes for each item
    double gap_step = 0.125;      // this near a multiple of 4 pixels apart, items share banks
    index_t most_registers = 128; // in all, so that those items fit
    index_t waves = 4;            // with more, a wave that is not full matters little
    bool unrolls = true;          // its loops over taps, a few turns at a time
};

/// Of `row_ring` and `single_row`.
struct cpu_resize_policy {
    index_t ring_bytes = 32768;       // of `row_ring`: stays in the first cache
    index_t ring_rows_ahead = 2;      // a tile's rows are too short for the hardware to fetch them early
    index_t single_row_bytes = 32768; // long runs of the source, from a row that stays in the first cache
    index_t single_row_tap_lanes = 5; // from here on, a vector of taps beats shuffling each
    index_t shuffled_vectors = 4;     // per vector of a CPU row; more are no faster than single loads
    index_t tasks_per_core = 8;       // evens out the cores, and leaves the bands tall
};

struct resize_policy {
    column_walk_policy column{};
    plane_walk_policy plane{};
    cpu_resize_policy cpu{};
    index_t band_leads = 2;   // the least height of a band, in rows that only start its sums
    bool accepts_ptx = false; // of compute capability 8, which packs and picks bytes in fewer instructions
};

constexpr resize_policy resize_policy_for(const codegen::target& device) {
    resize_policy policy;
    policy.accepts_ptx = !device.is_cpu && device.compute_capability >= 8;
    policy.plane.unrolls = !device.quirks.breaks_partial_unrolling;
    return policy;
}

} // namespace ndsafe::detail
