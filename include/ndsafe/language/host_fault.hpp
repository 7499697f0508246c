#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/fault.hpp>

namespace ndsafe::detail {

/// Local memory is not a parameter. Position 0 is free to say so, since that is the item or the group.
inline constexpr int local_memory_parameter = 0;

/// A bad access by a kernel that runs on the host. It is thrown at the access, so a debugger stops there, and the
/// launch that catches it adds what only a launch knows.
struct host_fault : bounds_error {
    host_fault(const type& accessor, int position, const shape_t& index, const shape_t& extent)
        : bounds_error{"out-of-bounds access in a kernel on the host"}, accessed{&accessor}, parameter{position},
          record{.index = index, .extent = extent} {}

    const type* accessed;
    int parameter; // or `local_memory_parameter`
    fault_record record;
    bool has_item = false;
};

/// Calls `work(item)`, and marks any fault in it with that item.
template <class Work, class Item>
auto run_item(Work& work, Item item) {
    try {
        return work(item);
    } catch (host_fault& fault) {
        fault.record.item = item.axes();
        fault.has_item = true;
        throw;
    }
}

} // namespace ndsafe::detail
