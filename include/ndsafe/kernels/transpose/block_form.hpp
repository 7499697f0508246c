#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/kernels/parts/strip_layout.hpp>
#include <ndsafe/kernels/schedule.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

// A view *crosses* a launch if it is indexed by the item, but lies in memory in another order than the items, as a
// transposed one does. Items are then taken in *blocks*, which are long runs in both orders. A block of each crossing
// view is held close by while its items run. The other views are *straight*.

namespace ndsafe::detail::codegen {

inline constexpr axis_order item_order = natural_order;

/// The order that starts with these axes, none of them twice, and has the others after them as they come.
inline axis_order order_starting(std::initializer_list<int> first) {
    axis_order order;
    int* next = std::copy(first.begin(), first.end(), order.values);
    for (int axis = 0; axis < max_rank; ++axis)
        if (std::find(first.begin(), first.end(), axis) == first.end()) *next++ = axis;
    return order;
}

/// The shape of a kernel's blocks. Their *rows* run along the first few axes of an order.
struct block_layout {
    static constexpr std::size_t most_views = 64;

    std::uint64_t crossed = 0;          // a bit for each view that is held
    axis_order order = item_order;      // the axes of those views, fastest first
    int axes = grid_rank;               // that its kernel has a corner along
    shape_t extent = shape_t::all(1);   // of a block
    axis_mask is_whole{};               // whether it spans the launch along each axis
    axis_order walk = item_order;       // the order in which blocks are numbered
    int row_axes = 1;                   // in one row of the items
    int crossed_axes = 1;               // in one row of the crossing views
    bool has_dense_rows = false;        // the crossing views have no gaps in a row, so it moves as words or vectors
    std::size_t realigned = no_operand; // the written view to whose alignment the start of each row is shifted
    /// Blocks may overlap along the last axis of the items' rows. Each row then passes from one block to the next where
    /// the written view's address is a multiple of `period` elements, so that no two write parts of one sector.
    index_t period = 0;
    index_t overlap = 0;

    bool holds(std::size_t view) const { return view < most_views && (crossed >> view & 1U) != 0; }

    /// From one block to the next.
    index_t step(int axis) const { return extent[axis] - (axis == row_axes - 1 ? overlap : 0); }

    /// The number of items along the first `axes` of an order.
    index_t length(const axis_order& of, int axes) const {
        return axes == 0 ? 1 : length(of, axes - 1) * extent[of[axes - 1]];
    }

    index_t rows() const { return extent.product() / length(item_order, row_axes); }

    /// The number of items between the starts of two blocks along a row.
    index_t row_step() const { return length(item_order, row_axes - 1) * step(row_axes - 1); }

    /// The most items of one row that are a block's own.
    index_t own_length() const { return period == 0 ? row_step() : round_up(row_step(), period); }

    bool operator==(const block_layout&) const = default;
};

/// On a CPU, a work-item runs one block, which stays in its cache.
struct cached_block_form : base_form {
    block_layout block{};
    std::size_t streamed = no_operand; // the view that is written past the cache

    bool operator==(const cached_block_form&) const = default;
};

/// On a GPU, a work-group runs one block, which it shares in local memory.
struct shared_block_form : base_form {
    block_layout block{};
    index_t workers = 1;
    strip_layout strip{.is_preloaded = true}; // of the straight views
    bool is_skewed = false;                   // dense rows of the crossing views may start anywhere within a word

    bool operator==(const shared_block_form&) const = default;
};

} // namespace ndsafe::detail::codegen
