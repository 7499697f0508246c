#pragma once

#include <ndsafe/core/index.hpp>

/// Every number that only affects speed, with its reason.
namespace ndsafe::detail::tuning {

// GPU schedule.
inline constexpr index_t load_bytes = 16;        // the widest load, and enough per work-item to hide latency
inline constexpr index_t items_in_flight = 8;    // the most that a work-item loads singly; past this, registers run out
inline constexpr index_t light_operations = 400; // a heavier item has enough of its own in flight, and needs registers
inline constexpr index_t strip_operations = 1000; // up to here, a few still gain by sharing work, as in a fused resize
inline constexpr index_t resident_items = 2048;   // that one compute unit runs at once
inline constexpr index_t group_items = 256; // no device runs fewer at full speed, and few kernels are held to fewer
inline constexpr index_t warp = 32;         // work-items that pay for both sides if they branch apart
inline constexpr index_t sector = 32; // bytes: writing a part of one takes several times as long as writing it all
inline constexpr index_t diverging_width = 16; // of a group with open loops: items in a square loop most alike

inline constexpr index_t strip_least_aligned = 8;  // bytes: narrower aligned loads lose to wide ones that are shifted
inline constexpr index_t strip_realigned_row = 12; // strips: in a shorter row, storing its ends by bytes costs more

// Group kernels on a GPU, whose work-items may each take several items.
inline constexpr index_t fold_turns = 8;            // the most; their loads are all in flight at once
inline constexpr index_t fold_least_workers = 32;   // a warp
inline constexpr index_t fold_items = 256;          // work-items per compute unit that must remain, to fill the device
inline constexpr index_t fold_resident_items = 256; // whose groups must fit in the local memory that one may have
inline constexpr index_t fold_carried_bytes = 128;  // of `per_item` values, which stay in registers

// Light group kernels, whose work-groups may each take several groups.
inline constexpr index_t group_run_items = 1024; // an H100 starts a work-group in the time that it reads 500 floats
inline constexpr index_t group_run_cpu_items = 16384; // far enough to fetch ahead
inline constexpr index_t group_run_operations = 64; // on a GPU, whose compiler would hoist more into too many registers
inline constexpr index_t group_run_workers = 4096;  // per compute unit that must remain: a few waves

// Blocks, for launches with transposed views.
inline constexpr index_t least_arranged = 2048;    // fewer items take less time than to rearrange their axes
inline constexpr index_t block_operations = 2000;  // a heavier item hides the cost of its scattered accesses
inline constexpr index_t block_least_items = 1024; // a smaller block fills few transactions, and they are all cached
inline constexpr index_t block_long_row = 256;     // bytes: views that agree on rows this long need no blocks
inline constexpr index_t block_thin_side = 8;      // up to here, an axis is a pixel's channels or the like

// Blocks on a GPU.
inline constexpr index_t block_bytes = 20480;        // leaves room for several groups on a compute unit
inline constexpr index_t block_fitted_items = 32768; // per compute unit; fewer do not repay a kernel for their shape
inline constexpr index_t block_item_bytes = 128;     // of a block for each work-item, whose loads are unrolled
inline constexpr index_t block_in_flight = 64;       // bytes of each straight view that a work-item loads at once
inline constexpr index_t block_bias = 2;             // longer rows of the written view make its overlap cheaper
inline constexpr index_t block_far_neighbour = 4;    // a neighbour that writes matters more than one that reads
inline constexpr index_t block_realigned_row = 8;    // strips: a shorter row is mostly its unaligned ends
inline constexpr index_t block_crowded_bytes = 32;   // strips a multiple of this apart use only four banks

// Blocks on a CPU.
inline constexpr index_t block_cpu_bytes = 288 << 10; // stays in the second cache, and has long runs along three axes
inline constexpr index_t block_cpu_fitted_items = 1 << 20; // as for a GPU
inline constexpr index_t block_cpu_bias = 4;       // it writes long rows, and reads a few lines from each of many
inline constexpr index_t block_streamed_row = 128; // bytes: a shorter row may hold no whole cache line

// CPU schedule.
inline constexpr index_t chunks_per_core = 32;         // evens out items of unequal cost
inline constexpr index_t chunk_items_with_loops = 128; // their cost varies far more, and PoCL deals chunks in batches
inline constexpr index_t chunk_operations = 200'000;   // less work than this does not repay waking another core
inline constexpr index_t chunk_short_row = 32;         // items: a vectorised loop would run only its scalar end
inline constexpr index_t cache_line = 64;
inline constexpr index_t prefetch_bytes = 4096;        // the next page, which the hardware will not fetch by itself
inline constexpr index_t prefetch_band_bytes = 131072; // of rows that are read together: two bands fit the second cache
inline constexpr index_t prefetch_rows = 6;            // ahead of an item kernel, where they are short or run backwards
inline constexpr index_t prefetch_layer_bytes = 32768; // of one layer of a tile; in more, the next rows are near enough
inline constexpr index_t prefetch_column_bytes = 1024; // ahead in each of several rows, which share the first cache
inline constexpr index_t vector_items = 16;            // a full vector of floats
inline constexpr index_t streamed_bytes = 16 << 20;    // a smaller output is likely to be read from the cache
inline constexpr index_t streamed_row_bytes = 4096;    // shorter rows are mostly their unaligned ends

// A work-item's loads in a reduction on a GPU.
inline constexpr index_t reduce_batch_bytes = 64;   // loaded at once
inline constexpr index_t reduce_batch_items = 64;   // the most in that batch, however narrow
inline constexpr index_t reduce_single_items = 16;  // the same if each is a load of its own
inline constexpr index_t reduce_unstaged_items = 8; // the same if they come through a gather, which needs registers
inline constexpr index_t reduce_loose_bytes = 32;   // of an unaligned strip: repays its extra word and its shifts
inline constexpr index_t reduce_loose_items = 24;   // the most in that strip, so that a batch has two
inline constexpr index_t reduce_short_row = 64;     // strips: in a longer row, a half-empty one wastes little
inline constexpr index_t reduce_ragged_batches = 2; // with no more, work-items would part ways at the last
inline constexpr index_t reduce_total_bytes = 64;   // for the totals of thin tiles, which stay in registers

// Sharing out a reduction on a GPU.
inline constexpr index_t reduce_resident_items = 1024; // per compute unit: few enough to run in one wave
inline constexpr index_t reduce_heavy_items = 512;     // the same where accumulators take many registers
inline constexpr index_t reduce_large_bytes = 1200;    // for each of those: from here on, more waves repay their trees
inline constexpr index_t reduce_wave_bytes = 300;      // for each work-item of such a wave
inline constexpr index_t reduce_most_waves = 8;        // more leave too many partial results
inline constexpr index_t reduce_uneven_waves = 8;      // partial tiles leave some work-items idle
inline constexpr index_t reduce_small_waves = 2;       // the same for an input that is not large
inline constexpr index_t reduce_least_items = 16;      // per work-item, to repay its share of the tree
inline constexpr index_t reduce_least_batches = 4;     // the same where there are many tiles, and so many trees
inline constexpr index_t reduce_large_batches = 2;     // the same for a large input, whose last wave matters more
inline constexpr index_t reduce_shortest_share = 12;   // coalescing is not worth a tree over fewer elements each
inline constexpr index_t reduce_shortest_strips = 3;   // or fewer strips each
inline constexpr index_t reduce_row_bytes = 256;       // that neighbours read: an unaligned run splits a third line
inline constexpr index_t reduce_crossed_side = 16;     // of a group that reads a transposed view: two sectors each way
inline constexpr double reduce_far_gain = 1.0625;      // that splitting a far axis must bring, as its reads scatter

// Reductions on a CPU, and on either.
inline constexpr index_t reduce_batch = 8;     // CPU loads between compensated additions
inline constexpr index_t reduce_long_row = 64; // a shorter CPU row does not repay merging its lanes
inline constexpr index_t reduce_few_rows = 8; // in a lower tile, combining a CPU's columns costs more than filling them
inline constexpr index_t reduce_least_unrolled = 4;   // a narrower row is too little for one batch
inline constexpr index_t reduce_least_rows = 64;      // per part of a tile, so that its partial results are few
inline constexpr index_t reduce_end_block = 16;       // columns at the end of a row: wider blocks repeat more of it
inline constexpr index_t reduce_column_bytes = 16384; // of CPU accumulators, which should stay in the first cache
inline constexpr index_t reduce_small_tile = 16;      // a tile of no more elements is one unrolled item
inline constexpr index_t reduce_many_columns = 64; // unless it is one wide, and this many side by side fill the loads

// Reductions by tiles with short rows.
inline constexpr index_t reduce_channel_bytes = 12;     // of a row that a GPU joins to the next: two fit in a strip
inline constexpr index_t reduce_cpu_channel_bytes = 32; // the same on a CPU
inline constexpr index_t reduce_channel_rows = 8;       // of a tile; fewer do not repay joining them
inline constexpr index_t reduce_channel_totals = 128;   // bytes, for all channels together
inline constexpr index_t reduce_layer_bytes = 256;      // in a tile with shorter rows, whole layers are added up first
inline constexpr index_t reduce_least_layers = 16;      // for each time that an accumulator is as large as an element
inline constexpr index_t reduce_layered_bytes = 128 << 10; // per compute unit; less does not repay another launch

} // namespace ndsafe::detail::tuning
