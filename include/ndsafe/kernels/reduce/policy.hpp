#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/range/device_limits.hpp>

// The numbers that decide how a pass of a reduction is shared out. They only affect speed.

namespace ndsafe::detail::codegen {

/// For the teams of a GPU.
struct team_policy {
    index_t resident_items = 0;     // the work-items that the device runs in one wave
    index_t heavy_items = 0;        // the same where accumulators take many registers
    index_t light_total_bytes = 24; // the largest accumulator that does not

    // A work-item's loads.
    index_t batch_bytes = 64;     // loaded at once
    index_t held_bytes = 192;     // of all views together, which stay in registers
    index_t batch_items = 64;     // the most in that batch, however narrow
    index_t single_items = 16;    // the same if each is a load of its own
    index_t gathered_items = 8;   // the same if they come through a gather, which needs registers
    index_t stencil_items = 4;    // the same for a stencil, of which NVIDIA's driver makes slow code at 8
    index_t unaligned_bytes = 32; // of an unaligned strip: repays its extra word and its shifts
    index_t unaligned_items = 24; // the most in that strip, so that a batch has two
    index_t short_row = 64;       // strips: in a longer row, a half-empty one wastes little
    index_t partial_batches = 2;  // with no more, work-items would part ways at the last
    index_t total_bytes = 64;     // for the totals of the tiles of one strip, which stay in registers

    // Sharing out the tiles.
    index_t large_bytes = 1200;  // for each resident work-item: from here on, more waves repay their trees
    index_t wave_bytes = 300;    // for each work-item of such a wave
    index_t most_waves = 8;      // more leave too many partial results
    index_t uneven_waves = 8;    // partial tiles leave some work-items idle
    index_t small_waves = 2;     // the same for an input that is not large
    index_t least_items = 16;    // per work-item, to repay its share of the tree
    index_t least_batches = 4;   // the same where there are many tiles, and so many trees
    index_t large_batches = 2;   // the same for a large input, whose last wave matters more
    index_t shortest_share = 12; // coalescing is not worth a tree over fewer elements each
    index_t shortest_strips = 3; // or fewer strips each
    index_t row_bytes = 256;     // that neighbours read: an unaligned run splits a third line
    index_t crossed_side = 16;   // of a group that reads a transposed view: two sectors each way
    double far_gain = 1.0625;    // that splitting a far axis must bring, as its reads scatter
};

/// For the cells of a CPU.
struct cell_policy {
    index_t batch = 8;          // loads between compensated additions
    index_t long_row = 64;      // a shorter row does not repay merging its lanes
    index_t few_rows = 8;       // in a lower tile, combining the columns costs more than filling them
    index_t least_unrolled = 4; // a narrower row is too little for one batch
    index_t least_rows = 64;    // per part of a tile, so that its partial results are few
    index_t end_block = 16;     // columns at the end of a row: wider blocks repeat more of it
};

struct reduce_policy {
    // Rows as short as a pixel's channels are joined, each to the next.
    index_t channel_row_bytes;     // the longest such row
    index_t channel_element_bytes; // its largest element
    index_t channel_rows = 8;      // of a tile; fewer do not repay joining them
    index_t channel_totals = 128;  // bytes, for all channels together

    team_policy teams{};
    cell_policy cells{};
};

inline reduce_policy reduce_policy_for(const device_limits& limits) {
    if (limits.is_cpu) return {.channel_row_bytes = 32, .channel_element_bytes = 32}; // two rows fit in a cache line
    return {.channel_row_bytes = 12,                                                  // two rows fit in a strip
            .channel_element_bytes = 3, // elements of a word or more load well singly
            .teams = {.resident_items = limits.compute_units * 1024, .heavy_items = limits.compute_units * 512}};
}

} // namespace ndsafe::detail::codegen
