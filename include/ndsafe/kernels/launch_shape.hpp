#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/range/group_size.hpp>

namespace ndsafe::detail {

/// The items that a launch runs.
struct launch_shape {
    range_shape range;
    triple first{0, 0, 0}; // the items are `first` up to `first + range.extent`
    triple whole{0, 0, 0}; // the extent that items report, if the launch is only a part of it
    triple tile{1, 1, 1};  // of a reduction
    index_t base = 0;      // the number that a reduction gives its first element
    triple number_steps{}; // from each element's number to its neighbours', unless they simply count up

    const triple& full_extent() const { return whole == triple{0, 0, 0} ? range.extent : whole; }
};

} // namespace ndsafe::detail
