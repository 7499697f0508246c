#pragma once

#include <ndsafe/kernels/sort/form.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>

#include <cstdlib>

namespace ndsafe::detail::codegen {

inline index_t knob(const char* name, index_t usual) {
    const char* given = std::getenv(name);
    return given ? std::atol(given) : usual;
}

/// The numbers that decide how a sort is shared out. They only affect speed.
struct sort_policy {
    index_t most_blocks; // of all lines at once: enough to even out the cores' shares, while the counts stay small

    // Short lines on a GPU.
    index_t resident_items;                         // the work-items that the device runs in one wave
    index_t least_merge_group = knob("K_LMG", 128); // unless a team needs more: a barrier holds up fewer
    index_t most_merge_group = knob("K_MMG", 512);  // larger ones would have too few registers each
    index_t most_merged_items =
        knob("K_MMI", 17); // each doubling saves a round, but sorting them in registers takes their square
    index_t fewest_merged_items = knob("K_FMI", 9); // while the device is not full, more work-items finish sooner

    // Lines whose blocks are merged and then joined.
    index_t joined_length = knob("K_JL", 4608);
    index_t most_searches = resident_items * knob("K_MS", 128);
    index_t searches_at_once = knob("K_SO", 8);

    // Long lines on a GPU.
    index_t tile_items =
        knob("K_TI", 32); // more spread the work on each digit over more keys, and write longer stretches
    index_t counted_items = knob("K_CI", 16); // loads in flight
    index_t summed_items = 8;                 // likewise
    index_t least_columns = 4;                // that a group sums side by side: a sector

    // Loops.
    index_t ranked_length = knob("K_RL", 48);       // up to here, comparing all pairs takes less than a table of counts
    index_t cached_bytes = knob("K_CB", 128 << 10); // of a line that, with its spare, stays in the second cache
    index_t gathered_bytes = knob("K_GB", 128);     // of each digit, so that all of them stay in the first cache
    index_t least_loop_elements = 8192;             // fewer do not repay waking another core
};

inline sort_policy sort_policy_for(const device_limits& limits) {
    return {.most_blocks = index_t{limits.compute_units} * knob("K_B", limits.is_cpu ? 4 : 12),
            .resident_items = index_t{limits.compute_units} * 1024};
}

} // namespace ndsafe::detail::codegen
