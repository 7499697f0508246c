#pragma once

#include <ndsafe/core/index.hpp>

/// Every number that only affects speed, with its reason.
namespace ndsafe::detail::tuning {

// Loops in kernels.
inline constexpr index_t unrolled_turns = 32;        // covers filter windows, lattice directions and matrix tiles
inline constexpr index_t unrolled_operations = 4000; // beyond this, build time and instruction misses cost more

// GPU schedule.
inline constexpr index_t load_bytes = 16;        // the widest load and store
inline constexpr index_t items_in_flight = 4;    // per work-item: enough loads at once to hide memory latency
inline constexpr index_t narrow_in_flight = 8;   // the same for 1- and 2-byte elements that cannot be loaded together
inline constexpr index_t light_operations = 400; // a heavier item has enough of its own in flight, and needs registers
inline constexpr index_t resident_items = 2048;  // that one compute unit runs at once
inline constexpr index_t warp = 32;              // work-items that pay for both sides if they branch apart

// CPU schedule.
inline constexpr index_t chunks_per_core = 32;       // evens out items of unequal cost
inline constexpr index_t chunk_operations = 200'000; // less work than this does not repay waking another core
inline constexpr index_t cache_line = 64;
inline constexpr index_t streamed_items = 16; // per store that bypasses the cache: a full vector of floats
inline constexpr index_t streamed_bytes = index_t{16} << 20; // a smaller output is likely to be read from the cache
inline constexpr index_t streamed_row_bytes = 1024;          // shorter rows are mostly their unaligned ends

// Reductions.
inline constexpr index_t reduce_group = 256;          // a deeper tree costs more barriers than it saves partial results
inline constexpr index_t reduce_batch_bytes = 64;     // loaded at once by a GPU work-item
inline constexpr index_t reduce_batch = 8;            // loads between compensated additions
inline constexpr index_t reduce_least_items = 16;     // per GPU work-item, to repay its share of the tree
inline constexpr index_t reduce_row_bytes = 128;      // that neighbouring GPU work-items read together: one transaction
inline constexpr index_t reduce_lanes = 32;           // independent sums along a CPU row: two vectors hide add latency
inline constexpr index_t reduce_column_bytes = 16384; // of CPU accumulators, which should stay in the first cache

} // namespace ndsafe::detail::tuning
