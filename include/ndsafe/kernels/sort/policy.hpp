#pragma once

#include <ndsafe/kernels/sort/form.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>

namespace ndsafe::detail::codegen {

/// The numbers that decide how a sort is shared out. They only affect speed.
struct sort_policy {
    index_t most_blocks; // of all lines at once: enough to even out the cores' shares, while the counts stay small

    // Short lines on a GPU.
    index_t resident_items;          // the work-items that the device runs in one wave
    index_t least_merge_group = 128; // unless a team needs more: a barrier holds up fewer
    index_t most_merge_group = 512;  // larger ones would have too few registers each
    index_t most_merged_items = 17;  // each doubling saves a round, but sorting them in registers takes their square
    index_t fewest_merged_items = 9; // while the device is not full, more work-items finish sooner

    // Lines whose blocks are merged and then joined.
    index_t joined_length = 4608;                 // of a block: the largest group with its fewest items
    index_t most_searches = resident_items * 128; // more take longer than passes
    index_t searches_at_once = 8;

    // Long lines on a GPU.
    index_t tile_items;         // more spread the work on each digit over more keys, but leave room for fewer groups
    index_t counted_items = 16; // loads in flight
    index_t summed_items = 8;   // likewise
    index_t least_columns = 4;  // that a group sums side by side: a sector

    // Loops.
    index_t ranked_length = 48;         // up to here, comparing all pairs takes less than a table of counts
    index_t cached_bytes = 128 << 10;   // of a line that, with its spare, stays in the second cache
    index_t gathered_bytes = 128;       // of each digit, so that all of them stay in the first cache
    index_t least_loop_elements = 8192; // fewer do not repay waking another core
};

inline sort_policy sort_policy_for(const sorted_elements& of, const device_limits& limits) {
    const index_t items_of_keys = of.key_bytes == 8 ? 16 : 24;
    return {.most_blocks = index_t{limits.compute_units} * (limits.is_cpu ? 4 : 12),
            .resident_items = index_t{limits.compute_units} * 1024,
            .tile_items = of.value_bytes > 0 ? 32 : items_of_keys};
}

} // namespace ndsafe::detail::codegen
