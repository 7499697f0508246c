#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <ostream>

namespace ndsafe {

namespace detail {

/// NVIDIA's driver sign-extends group numbers from 32 bits, and PoCL counts the groups of an enqueue in 32 bits.
inline constexpr index_t most_groups_per_enqueue = (index_t{1} << 31) - 1;

} // namespace detail

/// What a device can take. The defaults describe a small GPU. Memory is in bytes.
struct device_limits {
    /// Items in one group.
    index_t max_group_size = 1024;
    /// Items along each axis of one group.
    index_t max_local_size[3] = {1024, 1024, 1024};
    /// Groups along each axis of one enqueue. A larger range is split.
    index_t max_groups[3] = {detail::most_groups_per_enqueue, detail::most_groups_per_enqueue,
                             detail::most_groups_per_enqueue};
    index_t local_memory = index_t{32} << 10;
    index_t max_allocation = index_t{1} << 30;
    index_t global_memory = index_t{4} << 30;
    int address_bits = 64;
    bool fp64 = true;
    bool is_cpu = false;
    int compute_units = 1;

    constexpr bool operator==(const device_limits&) const = default;
};

/// Prints one limit on each line.
inline std::ostream& operator<<(std::ostream& out, const device_limits& limits) {
    const auto per_axis = [](const index_t(&sizes)[3]) { return detail::join(sizes, 3, "x"); };
    return out << "max_group_size  " << limits.max_group_size << '\n'
               << "max_local_size  " << per_axis(limits.max_local_size) << '\n'
               << "max_groups      " << per_axis(limits.max_groups) << '\n'
               << "local_memory    " << limits.local_memory << " bytes\n"
               << "max_allocation  " << limits.max_allocation << " bytes\n"
               << "global_memory   " << limits.global_memory << " bytes\n"
               << "address_bits    " << limits.address_bits << '\n'
               << "fp64            " << (limits.fp64 ? "yes" : "no") << '\n'
               << "is_cpu          " << (limits.is_cpu ? "yes" : "no") << '\n'
               << "compute_units   " << limits.compute_units << '\n';
}

namespace detail {

/// Drivers count a few bytes of their own, and of alignment, towards a kernel's local memory.
inline index_t usable_local_memory(const device_limits& limits) {
    return limits.local_memory - 256;
}

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_limit(const char* name, index_t value) {
    throw argument_error{text("device_limits::", name, " is ", value, ", which lets nothing run; the least is 1")};
}

/// Refuses limits under which not even one item could run.
constexpr void check_limits(const device_limits& limits) {
    if (limits.max_group_size < 1) refuse_limit("max_group_size", limits.max_group_size);
    if (limits.address_bits < 1) refuse_limit("address_bits", limits.address_bits);
    if (limits.compute_units < 1) refuse_limit("compute_units", limits.compute_units);
    for (int axis = 0; axis < 3; ++axis) {
        if (limits.max_local_size[axis] < 1) refuse_limit("max_local_size", limits.max_local_size[axis]);
        if (limits.max_groups[axis] < 1) refuse_limit("max_groups", limits.max_groups[axis]);
    }
}

} // namespace detail

} // namespace ndsafe
