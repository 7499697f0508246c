#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/block_form.hpp>

#include <algorithm>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// How a GPU's block of one crossing view lies in local memory: as rows of elements, or of the words that hold them.
/// Odd pitches, and a gap after each strip along x, spread neighbouring work-items over its banks.
struct local_rows {
    bool is_by_words;
    int axes;        // in one row
    index_t units;   // in one row
    shape_t pitch{}; // along the other axes, in units
    bool has_gaps = false;
    index_t size; // in units
    index_t bytes;

    local_rows(const shared_block_form& form, const type& element, const view_usage& usage)
        : is_by_words{form.block.has_dense_rows && is_below_word(element) && !usage.is_written},
          axes{is_by_words ? form.block.crossed_axes : 1}, units{form.block.length(form.block.order, axes)} {
        const block_layout& block = form.block;
        if (is_by_words) units = divide_up(units * element.size + (form.is_skewed ? 4 - element.alignment : 0), 4);
        size = units;
        for (int axis = block.axes - 1; axis >= 0; --axis) {
            if (block.extent[axis] == 1 || std::count(block.order.values, block.order.values + axes, axis) > 0)
                continue;
            pitch[axis] = size | 1;
            has_gaps = axis == 0 && form.strip.lanes > 1 && block.extent[0] > form.strip.lanes;
            size = pitch[axis] * block.extent[axis] + (has_gaps ? block.extent[0] / form.strip.lanes : 0);
        }
        bytes = size * (is_by_words ? 4 : element.size);
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
