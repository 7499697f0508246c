#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/block_shape.hpp>
#include <ndsafe/kernels/transpose/policy.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>

// How the rows of a launch's blocks are moved and run.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// What the plans of blocks on a CPU and a GPU have in common.
class block_planner {
protected:
    /// Shapes blocks of at most about `most` items, for a layout that knows its crossing views.
    block_planner(const situation& s, const block_policy& policy, const box& items, index_t most, block_layout& block)
        : s_{s}, policy_{policy}, first_{items.first}, items_{extent_of(items)}, block_{block} {
        block_.axes = std::max(s.shape.moving_axes(), grid_rank);
        // Rows that are written cost most at their ends, unless those are aligned.
        const bool has_unaligned_ends = written_ != no_operand && !block_.holds(written_) &&
                                        !has_aligned_rows(s.all[written_], item_order, 1, sector_);
        choose_block(items_, most, has_unaligned_ends ? policy.unaligned_bias : policy.bias, policy.fitted_items,
                     block_);
        choose_walk(items_, policy.far_neighbour, block_);
    }

    template <class Test>
    bool all_straight(Test test) const {
        for (std::size_t k = 0; k < s_.all.size(); ++k)
            if (s_.found.views[k].is_used() && !block_.holds(k) && !test(s_.all[k], s_.found.views[k])) return false;
        return true;
    }

    template <class Test>
    bool all_crossed(Test test) const {
        for (std::size_t k = 0; k < s_.all.size(); ++k)
            if (block_.holds(k) && !test(s_.all[k])) return false;
        return true;
    }

    /// Whether rows along the first `axes` of `order` could take in the next axis too, in a view with this `step`.
    bool carries_on(const operand& view, const axis_order& order, int axes, index_t step) const {
        const int next = order[axes];
        return items_[next] == 1 || (step != 0 && view.shape.stride[next] == step * block_.length(order, axes));
    }

    bool can_lengthen(const axis_order& order, int axes) const {
        return axes < s_.shape.moving_axes() && block_.is_whole[order[axes - 1]] &&
               (block_.extent[order[axes]] > 1 || items_[order[axes]] == 1);
    }

    void lengthen_rows() {
        const auto continues = [&](const operand& view, const view_usage& /*usage*/) {
            return carries_on(view, item_order, block_.row_axes, fixed_stride(view));
        };
        while (can_lengthen(item_order, block_.row_axes) && all_straight(continues))
            ++block_.row_axes;
    }

    bool lengthen_crossed_rows() {
        const auto continues = [&](const operand& view) {
            return carries_on(view, block_.order, block_.crossed_axes, 1);
        };
        if (!can_lengthen(block_.order, block_.crossed_axes) || !all_crossed(continues)) return false;
        ++block_.crossed_axes;
        return true;
    }

    bool has_dense_crossed_rows() const {
        return all_crossed([&](const operand& view) { return view.shape.stride[block_.order[0]] == 1; });
    }

    /// Whether each row of the launch starts at a multiple of `bytes` in this view, and every `step` along it too.
    bool has_aligned_rows(const operand& view, const axis_order& order, int axes, index_t bytes,
                          index_t step = 0) const {
        index_t bits = view.shape.offset_of(first_) | (block_.is_whole[order[axes - 1]] ? 0 : step);
        for (int place = axes; place < max_rank; ++place)
            if (items_[order[place]] > 1) bits |= view.shape.stride[order[place]];
        return (bits * view.of->size | s_.alignment) % bytes == 0;
    }

    bool has_aligned_items(const operand& view, index_t bytes) const {
        return fixed_stride(view) == 1 && has_aligned_rows(view, item_order, block_.row_axes, bytes, block_.row_step());
    }

    void choose_overlap() {
        const int axis = block_.row_axes - 1;
        if (written_ == no_operand || block_.holds(written_) || block_.extent[axis] >= items_[axis] ||
            s_.alignment < sector_ || has_aligned_items(s_.all[written_], sector_))
            return;
        const index_t period = sector_ / word_bytes(s_.all[written_].of->size, sector_);
        if (block_.row_step() < 2 * period) return;
        block_.period = period;
        block_.overlap = divide_up(period, block_.length(item_order, axis));
        block_.extent[axis] += block_.overlap;
        block_.realigned = written_;
    }

    const situation& s_;
    const block_policy& policy_;
    const shape_t first_, items_;
    block_layout& block_;
    const std::size_t written_ = sole_written(s_.found);
    const index_t sector_ = policy_.sector;
};

/// Marks the crossing views, and returns the most items that a block of them can have, or 0 if no view crosses.
inline index_t largest_block(const situation& s, const block_policy& policy, const box& items, block_layout& block) {
    const index_t bytes = find_crossed(s, policy, extent_of(items), block);
    return bytes == 0 ? 0 : std::min(policy.most_bytes / bytes, extent_of(items).product() / s.limits.compute_units);
}

/// Gives each block a work-group.
inline void place_blocks(const block_layout& block, index_t workers, placement& result) {
    shape_t& counts = result.numbers[setting::parts];
    for (int axis = 0; axis < max_rank; ++axis)
        counts[axis] = divide_up(extent_of(result.provable)[axis], block.step(axis));
    result.work_items = {1, shape_t::sizes(counts.product() * workers), shape_t::sizes(workers)};
    result.span = {}; // `first` counts blocks
    result.numbers[setting::first] = {};
    result.numbers[setting::first_item] = result.provable.first;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
