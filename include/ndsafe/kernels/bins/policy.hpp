#pragma once

#include <ndsafe/kernels/bins/roles.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <cstdint>

namespace ndsafe::detail::codegen {

/// The numbers that decide how a kernel of bins is shared out, as they are for a GPU. They only affect speed.
struct bin_policy {
    index_t group_items = 1024;         // the larger the groups, the fewer private bins there are to clear and flush
    index_t groups_per_unit = 2;        // that many fill a compute unit, at once or else in two even waves
    index_t strip_bytes = 64;           // of the widest view: enough in flight while other work-items are adding
    index_t most_copies = tuning::warp; // of a bin: one in each bank, so that a warp never collides
    index_t copied_bytes = 47 << 10;    // of all copies together: NVIDIA's 48 KB, less what its driver takes
    index_t most_bytes = 47 << 10;      // of the bins with one copy each
    index_t most_windows = 6;           // more turns through the items take longer than atomics in global memory
    index_t least_capacity = 64;        // so that all smaller numbers of bins share a kernel
    index_t items_per_total = 4;        // a group with fewer would spend its time clearing and flushing
    index_t least_items = 0;            // of a group
    index_t block_items = 0;            // whose bins a CPU finds before it adds any
};

inline bin_policy bin_policy_for(const device_limits& limits) {
    if (!limits.is_cpu) return {};
    return {.group_items = 1,
            .groups_per_unit = 8,      // evens out cores of unequal speed
            .most_copies = 8,          // so many additions to one bin then need not wait for each other's stores
            .copied_bytes = 132 << 10, // beyond this, copies slow random values more than they speed up equal ones
            .most_bytes = 1 << 20,     // about the second cache
            .least_items = 1 << 16,    // fewer do not repay waking another core
            .block_items = 128};       // few enough that one block's loads overlap the last one's additions
}

/// The work-items of a group, unless its items are heavy.
inline index_t largest_bin_group(const device_limits& limits) {
    const group_bounds bounds = group_bounds_of(limits);
    return power_of_two_below(std::min({bin_policy_for(limits).group_items, bounds.total, bounds.per_axis[0]}));
}

/// What a group does if its private bins have no room for all.
enum class bin_shortage : std::uint8_t {
    none,
    /// It runs its items once for each *window*, which is as many bins as fit.
    windows,
    /// Each total belongs to the first bin that asks for it. The others are flushed value by value, but a bin that
    /// gets many values is likely to be among the first.
    cache,
};

/// How a group keeps its private bins.
struct bin_table {
    index_t capacity = 1; // the totals that it has room for; except in a cache, one is spare, for the items with no bin
    index_t copies = 1;   // of each total, side by side
    bin_shortage shortage = bin_shortage::none;

    bool has_windows() const { return shortage == bin_shortage::windows; }
    bool is_cache() const { return shortage == bin_shortage::cache; }

    bool operator==(const bin_table&) const = default;
};

inline bin_table bin_table_for(index_t bins, const type& word, bin_rule rule, const device_limits& limits) {
    const bin_policy policy = bin_policy_for(limits);
    const index_t bytes = word.size * (rule == bin_rule::add_exactly ? 2 : 1);
    const index_t room = std::min(policy.most_bytes, limits.local_memory), fitting = room / bytes;
    if (bins > policy.most_windows * (fitting - 1))
        return {power_of_two_below(room / (bytes + type_of<int>.size)), 1, bin_shortage::cache};
    if (bins >= fitting) return {fitting, 1, bin_shortage::windows};
    const index_t rounded = power_of_two_above(std::max(bins, policy.least_capacity));
    const index_t capacity = std::min(rounded + 1, fitting);
    const index_t copies = std::min(policy.copied_bytes, room) / (capacity * bytes);
    return {capacity, power_of_two_below(std::min(copies, policy.most_copies))};
}

} // namespace ndsafe::detail::codegen
