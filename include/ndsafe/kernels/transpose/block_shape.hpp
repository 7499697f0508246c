#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/block_form.hpp>
#include <ndsafe/kernels/transpose/policy.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

// Which views cross a launch, and the extent and order of its blocks.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The axes of a view, fastest first, if it crosses these items, and otherwise `item_order`.
inline axis_order crossing_order(const operand& view, const shape_t& items, index_t long_row_bytes) {
    const axis_order order = layout{0, items, view.shape.stride}.order(), own = layout::dense(items).order();
    const bool has_long_rows = order[0] == own[0] && items[own[0]] * view.of->size >= long_row_bytes;
    return order == own || has_long_rows || view.shape.repeats() ? item_order : order;
}

/// Marks the views that cross as the first such view does. Returns the bytes that they hold for one item.
inline index_t find_crossed(const situation& s, const block_policy& policy, const shape_t& items, block_layout& block) {
    index_t bytes = 0;
    for (std::size_t k = 0; k < std::min(s.all.size(), block_layout::most_views); ++k) {
        if (!can_move_in_bulk(s.all[k], s.found.views[k])) continue;
        const axis_order order = crossing_order(s.all[k], items, policy.long_row);
        if (order == item_order || (bytes > 0 && order != block.order)) continue;
        block.order = order;
        block.crossed |= std::uint64_t{1} << k;
        bytes += s.all[k].of->size;
    }
    return bytes;
}

/// The items of a block that follow each other in some order.
struct block_run {
    index_t length = 1;
    int last_axis = 0;

    block_run(const block_layout& block, const shape_t& items, const axis_order& order) {
        for (int place = 0; place < block.axes; ++place) {
            last_axis = order[place];
            length *= block.extent[last_axis];
            if (block.extent[last_axis] < items[last_axis]) break;
        }
    }
};

/// One side of a block, of about `wanted` items. A short axis is taken whole, or in even pieces. Each side makes
/// another kernel, so only an axis of channels or a large launch gets one that `is_fitted`.
inline index_t block_side(index_t size, index_t wanted, bool is_fitted) {
    if (!is_fitted && size > tuning::most_channels) return wanted;
    if (size <= wanted + wanted / 4) return size;
    if (size >= 8 * wanted) return wanted;
    return round_up(even_piece(size, wanted), std::max(wanted / 4, std::min<index_t>(wanted, 4)));
}

/// Doubles the shorter run of a block until it would pass `most` items. That of the items should be `bias` times as
/// long as that of the crossing views.
inline void choose_block(const shape_t& items, index_t most, index_t bias, index_t fitted_items, block_layout& block) {
    shape_t wanted = shape_t::all(1);
    const auto grow = [&](const block_run& run) {
        const int axis = run.last_axis;
        shape_t larger = block.extent;
        larger[axis] = block_side(items[axis], 2 * wanted[axis], items.product() >= fitted_items);
        if (block.extent[axis] >= items[axis] || larger.product() > most) return false;
        wanted[axis] *= 2;
        block.extent = larger;
        return true;
    };
    for (bool has_grown = true; has_grown;) {
        const block_run own{block, items, item_order}, other{block, items, block.order};
        has_grown = own.length <= other.length * bias ? grow(own) || grow(other) : grow(other) || grow(own);
    }
    for (int axis = 0; axis < max_rank; ++axis)
        block.is_whole[axis] = block.extent[axis] == items[axis];
}

/// Blocks that share a cache line should run close together in time, so the axes that end the two runs go first.
inline void choose_walk(const shape_t& items, index_t far_neighbour, block_layout& block) {
    const shape_t counts = count_groups(items, block.extent);
    int first = block_run{block, items, item_order}.last_axis;
    int second = block_run{block, items, block.order}.last_axis;
    if (counts[first] > far_neighbour * counts[second]) std::swap(first, second);
    if (second == first) second = first == 0 ? 1 : 0;
    block.walk = order_starting({first, second});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
