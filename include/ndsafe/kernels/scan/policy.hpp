#pragma once

#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>

#include <algorithm>

namespace ndsafe::detail::codegen {

/// The numbers that decide how scans, selections and segments are shared out. They only affect speed.
struct scan_policy {
    static constexpr index_t group_items = tuning::group_items;
    static constexpr index_t run_bytes = 112;      // of a work-item
    static constexpr index_t long_run_bytes = 176; // in a long row's scan, whose tiles wait in local memory
    static constexpr index_t most_lanes = 4;       // more would make the runs of narrow elements too long to unroll
    static constexpr index_t team_bytes = 32;      // that a team loads side by side: a sector
    static constexpr index_t columns = 32;         // side by side in a group, where lines run across memory
    static constexpr index_t least_radix = 8;      // of the look back, however small the team
    static constexpr int patience = 4096;          // polls: some milliseconds on a GPU, and a few tiles' time on a CPU
    static constexpr index_t cached_bytes = 32768; // of a tile on a CPU, which is read again from the first cache
    static constexpr index_t private_bytes = 256;  // of a tile on a GPU whose groups cannot share it
    static constexpr index_t walked_columns = 8;   // so many use enough of each cache line to be worth a core
};

/// Whether each line along `axis` is better walked by one work-item than cut into tiles. Walking reads each element
/// only once, and on a CPU takes neighbouring columns in vectors.
inline bool suits_walking(const shape_t& extent, int axis, const device_limits& limits) {
    const index_t length = extent[axis], lines = extent.product() / length;
    if (!limits.is_cpu || length > longest_accumulation * longest_accumulation) return false;
    return length <= longest_accumulation || lines >= 2 * index_t{limits.compute_units} ||
           (axis > 0 && extent[0] >= scan_policy::walked_columns);
}

} // namespace ndsafe::detail::codegen
