#pragma once

#include <ndsafe/core/index.hpp>

/// The numbers that choose the route of a resize, each with its reason. Those of its kernels are in `resize_policy`.
namespace ndsafe::detail::tuning {

inline constexpr index_t resize_table_bytes = 4 << 20; // beyond this, computing weights beats reading them
inline constexpr index_t resize_least_rows = 4;        // with fewer, a table is as large as the output
inline constexpr index_t resize_least_layer = 1 << 15; // elements: a smaller part of a batch does not repay a launch
inline constexpr index_t resize_few_taps = 6;          // Lanczos when enlarging; more would not fit in registers
inline constexpr index_t resize_taps_per_item = 4096;  // beyond this, several launches cost less than one long loop

// A volume in two passes.
inline constexpr index_t plane_tap_lanes = 500; // of one output and radius; with more, a volume is faster in two passes
inline constexpr index_t slab_most_bytes = 32 << 20; // where a slab would be mostly overlap; with the pool, under 64 MB
inline constexpr index_t slab_least_pixels = 8192;   // per compute unit; fewer do not repay a second launch
inline constexpr index_t slab_reread_percent = 190;  // reading the source less often costs less than a second pass
inline constexpr index_t slab_sum_cost = 6;          // of a byte of sums, in bytes of the source that are read again

} // namespace ndsafe::detail::tuning
