#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>

namespace ndsafe::detail::codegen {

/// The numbers that decide how a group kernel is shared out. They only affect speed.
struct group_policy {
    bool is_loop; // one work-item runs a whole group, as loops

    // A work-group may take a *run* of light groups, one after another.
    index_t run_operations; // the most that an item of such a group has
    index_t run_items;      // in one run
    index_t run_workers;    // the work-items that must remain for each compute unit

    // A work-item of a GPU may take several items in turn, which *folds* its group.
    index_t fold_turns = 8;            // the most; their loads are all in flight at once
    index_t fold_least_workers = 32;   // a warp
    index_t fold_items = 256;          // work-items per compute unit that must remain, to fill the device
    index_t fold_resident_items = 256; // whose groups must fit in the local memory that one may have
    index_t fold_carried_bytes = 128;  // of `per_item` values, which stay in registers
};

inline group_policy group_policy_for(const device_limits& limits) {
    if (limits.is_cpu)
        return {.is_loop = true,
                .run_operations = tuning::strip_operations,
                .run_items = 16384, // far enough to fetch ahead
                .run_workers = tuning::chunks_per_core};
    return {.is_loop = false,
            .run_operations = 64, // the compiler would hoist more into too many registers
            .run_items = 1024,    // an H100 starts a work-group in the time that it reads 500 floats
            .run_workers = 4096}; // a few waves
}

} // namespace ndsafe::detail::codegen
