#pragma once

#include <ndsafe/core/index.hpp>

/// The numbers that only affect speed and that several families of kernels share, each with its reason. A family keeps
/// its own in its policy.
namespace ndsafe::detail::tuning {

// GPUs.
inline constexpr index_t load_bytes = 16;        // the widest load, and enough per work-item to hide latency
inline constexpr index_t items_in_flight = 8;    // the most that a work-item loads singly; past this, registers run out
inline constexpr index_t light_operations = 400; // a heavier item has enough of its own in flight, and needs registers
inline constexpr index_t strip_operations = 1000; // up to here, a few still gain by sharing work, as in a fused resize
inline constexpr index_t strip_least_aligned = 8; // bytes: narrower aligned loads lose to wide ones that are shifted
inline constexpr index_t group_items = 256; // no device runs fewer at full speed, and few kernels are held to fewer
inline constexpr index_t warp = 32;         // work-items that pay for both sides if they branch apart

// CPUs.
inline constexpr index_t cache_line = 64;
inline constexpr index_t vector_items = 16;          // a full vector of floats
inline constexpr index_t chunks_per_core = 32;       // evens out items of unequal cost
inline constexpr index_t chunk_operations = 200'000; // less work than this does not repay waking another core
inline constexpr index_t column_bytes = 16384;       // of a row of accumulators, which should stay in the first cache
inline constexpr index_t prefetch_bytes = 4096;      // the next page, which the hardware will not fetch by itself
inline constexpr index_t streamed_bytes = 16 << 20;  // a smaller output is likely to be read from the cache
inline constexpr index_t streamed_row_bytes = 4096;  // shorter rows are mostly their unaligned ends

// The axes of a launch.
inline constexpr index_t least_arranged = 2048; // fewer items take less time than to rearrange their axes
inline constexpr index_t most_channels = 8;     // up to here, an axis is a pixel's channels or the like

// The choice of passes for a reduction.
inline constexpr index_t reduce_small_tile = 16;   // a tile of no more elements is one unrolled item
inline constexpr index_t reduce_many_columns = 64; // unless it is one wide, and this many side by side fill the loads

} // namespace ndsafe::detail::tuning
