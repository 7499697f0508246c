#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/range/device_limits.hpp>

namespace ndsafe::detail::codegen {

/// The numbers that decide how an item kernel is shared out. They only affect speed.
struct map_policy {
    index_t block_operations = 2000; // a heavier item hides the cost of its scattered accesses, and needs no blocks

    index_t strip_least_items = 0;    // in a smaller launch, strips would leave part of the device idle
    index_t strip_realigned_row = 12; // strips: in a shorter row, storing its ends by bytes costs more
    index_t diverging_width = 16;     // of a group with open loops: items in a square loop most alike

    index_t chunk_items_with_loops = 128; // their cost varies far more, and PoCL deals chunks in batches
    index_t chunk_short_row = 32;         // items: a vectorised loop would run only its scalar end
};

inline map_policy map_policy_for(const device_limits& limits) {
    return {.strip_least_items = limits.compute_units * 2048}; // the work-items that one compute unit runs at once
}

} // namespace ndsafe::detail::codegen
