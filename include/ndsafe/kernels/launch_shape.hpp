#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/range/group_size.hpp>

namespace ndsafe::detail {

/// The items that a launch runs.
struct launch_shape {
    range_shape range;
    shape_t first{};                // the items are `first` up to `first + range.extent`
    shape_t whole{};                // the extent that items report, if the launch is only a part of it
    shape_t tile = shape_t::all(1); // of a reduction
    index_t base = 0;               // the number that a reduction gives its first element
    shape_t number_steps{};         // from each element's number to its neighbours', unless they simply count up

    const shape_t& full_extent() const { return whole == shape_t{} ? range.extent : whole; }

    /// The axes that a kernel steps along. Those beyond the grid's cost it some work, so it leaves out any at the end
    /// that have length 1.
    int moving_axes() const {
        int axes = range.rank;
        while (axes > grid_rank && full_extent()[axes - 1] == 1)
            --axes;
        return axes;
    }
};

} // namespace ndsafe::detail
