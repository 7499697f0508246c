#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>

namespace ndsafe::detail::codegen {

/// The numbers that decide the blocks of a launch with crossing views. They only affect speed.
struct block_policy {
    index_t workers;        // the work-items that run one block
    index_t most_bytes;     // that a block holds
    index_t fitted_items;   // a smaller launch does not repay a kernel for its own shape
    index_t sector;         // bytes: writing a part of one takes several times as long as writing it all
    index_t bias;           // how much longer the rows of the items should be than those of the crossing views
    index_t unaligned_bias; // the same if the written view's rows are unaligned
    index_t far_neighbour;  // crossing rows are walked first if the items' have this many times their blocks

    index_t least_items = 1024; // a smaller block fills few transactions, and they are all cached
    index_t long_row = 256;     // bytes: views that agree on rows this long need no blocks
    index_t streamed_row = 128; // bytes: a shorter row may hold no whole cache line
    index_t in_flight = 64;     // bytes of each straight view that a work-item loads at once
    index_t realigned_row = 8;  // strips: a shorter row is mostly its unaligned ends
    index_t crowded_bytes = 32; // strips a multiple of this apart use only four banks
};

inline block_policy block_policy_for(const device_limits& limits) {
    if (limits.is_cpu)
        return {.workers = 1,
                // Stays in the second cache, and has long runs along three axes.
                .most_bytes = std::min<index_t>(288 << 10, limits.local_memory),
                .fitted_items = limits.compute_units << 20,
                .sector = tuning::cache_line,
                .bias = 4, // it writes long rows, and reads a few lines from each of many
                .unaligned_bias = 4,
                .far_neighbour = 0}; // always, as its prefetcher has begun those rows
    const group_bounds bounds = group_bounds_of(limits);
    const index_t workers = power_of_two_below(std::min({tuning::group_items, bounds.total, bounds.per_axis[0]}));
    return {.workers = workers,
            // Leaves room for several groups on a compute unit. Each work-item's loads are unrolled.
            .most_bytes = std::min<index_t>(20480, workers * 128),
            .fitted_items = limits.compute_units * 32768,
            .sector = 32,
            .bias = 1,
            .unaligned_bias = 2, // longer rows of the written view make its overlap cheaper
            .far_neighbour = 4}; // a neighbour that writes matters more than one that reads
}

} // namespace ndsafe::detail::codegen
