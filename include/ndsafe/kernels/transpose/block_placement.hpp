#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/block_shape.hpp>
#include <ndsafe/kernels/transpose/local_rows.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <cstddef>

// How the rows of a launch's blocks are moved and run.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class block_planner {
public:
    /// Makes blocks of at most about `most` items, for a variant that knows its crossing views.
    block_planner(const situation& s, const box& items, index_t most, general_form& form)
        : s_{s}, first_{items.first}, items_{extent_of(items)}, form_{form}, block_{form.block} {
        // Rows that are written cost most at their ends, unless those are aligned.
        const bool has_loose_ends = written_ != no_operand && !block_.holds(written_) &&
                                    !has_aligned_rows(s.all[written_], item_order, 1, sector_);
        const index_t bias = s.limits.is_cpu ? tuning::block_cpu_bias : has_loose_ends ? tuning::block_bias : 1;
        choose_block(items_, most, bias,
                     s.limits.compute_units *
                         (s.limits.is_cpu ? tuning::block_cpu_fitted_items : tuning::block_fitted_items),
                     block_);
        choose_walk(items_, s.limits.is_cpu, block_);
        s.limits.is_cpu ? choose_cpu_rows() : choose_gpu_rows();
    }

    index_t local_bytes() const {
        index_t bytes = 0;
        for (std::size_t k = 0; k < s_.all.size() && !s_.limits.is_cpu; ++k)
            if (block_.holds(k)) bytes += local_rows{form_, *s_.all[k].of, s_.found.views[k]}.bytes;
        return bytes;
    }

private:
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
    bool carries_on(const operand& view, const triple& order, int axes, index_t step) const {
        const int next = axis_at(order, axes);
        return items_[next] == 1 || (step != 0 && view.shape.stride[next] == step * block_.length(order, axes));
    }

    bool can_lengthen(const triple& order, int axes) const {
        return axes < form_.rank && block_.is_whole[axis_at(order, axes - 1)] != 0 &&
               (block_.extent[axis_at(order, axes)] > 1 || items_[axis_at(order, axes)] == 1);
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
        return all_crossed([&](const operand& view) { return view.shape.stride[axis_at(block_.order, 0)] == 1; });
    }

    /// Whether each row of the launch starts at a multiple of `bytes` in this view, and every `step` along it too.
    bool has_aligned_rows(const operand& view, const triple& order, int axes, index_t bytes, index_t step = 0) const {
        index_t bits = view.shape.offset_of(first_) | (block_.is_whole[axis_at(order, axes - 1)] != 0 ? 0 : step);
        for (int place = axes; place < 3; ++place)
            if (items_[axis_at(order, place)] > 1) bits |= view.shape.stride[axis_at(order, place)];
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
        form_.realigned = written_;
    }

    void choose_cpu_rows() {
        if (s_.found.ignores_axes) lengthen_rows();
        block_.has_dense_rows = has_dense_crossed_rows();
        while (block_.has_dense_rows && lengthen_crossed_rows()) {
        }
        const std::size_t streamed = choose_streamed(s_, items_, block_.row_step(), tuning::block_streamed_row);
        if (streamed == no_operand || block_.holds(streamed)) return;
        form_.streamed = streamed;
        choose_overlap();
    }

    void choose_gpu_rows() {
        const bool has_strips = all_straight([](const operand& view, const view_usage& usage) {
            return is_stageable(view, usage) && (usage.is_written ? fixed_stride(view) == 1 : fixed_stride(view) != 0);
        });
        const index_t widest = widest_element(s_, s_.all.size());
        if (has_strips) {
            lengthen_rows();
            choose_overlap();
        }
        choose_words();
        if (has_strips) {
            const auto is_wide = [](const operand& view, const view_usage& /*usage*/) {
                return !is_below_word(*view.of);
            };
            index_t lanes = all_straight(is_wide) ? 1 : power_of_two_below(tuning::load_bytes / widest);
            while (lanes > 1 && (crowds_banks(lanes) || !try_lanes(lanes)))
                lanes /= 2;
        }
        const index_t rounds = divide_up(block_.rows() * (block_.own_length() / form_.lanes), form_.group[0]);
        const index_t items = std::min(tuning::block_in_flight / widest,
                                       ir::unrolled_operations / std::max<index_t>(s_.found.operations, 1));
        form_.repeats =
            static_cast<int>(even_piece(rounds, std::clamp<index_t>(items / form_.lanes, 1, tuning::items_in_flight)));
    }

    /// Whether strips this long would start in few banks of local memory, in rows that have no gaps to spread them.
    bool crowds_banks(index_t lanes) const {
        const int place =
            static_cast<int>(std::find(block_.order.values, block_.order.values + 3, 0) - block_.order.values);
        return block_.has_dense_rows && place < block_.crossed_axes && block_.extent[0] > lanes &&
               !all_crossed([&](const operand& view) {
                   const index_t strip = lanes * view.of->size;
                   return strip <= 4 || strip * block_.length(block_.order, place) % tuning::block_crowded_bytes != 0;
               });
    }

    /// Gives a work-item this many neighbours, if they can be aligned in each view that it writes.
    bool try_lanes(index_t lanes) {
        const auto word_of = [&](const operand& view) { return word_bytes(lanes * view.of->size, tuning::load_bytes); };
        const bool needs_shift = !all_straight([&](const operand& view, const view_usage& usage) {
            return !usage.is_written || has_aligned_items(view, word_of(view));
        });
        const index_t least = needs_shift && block_.period == 0 ? tuning::block_realigned_row : 1;
        if (block_.own_length() < least * lanes || block_.period % lanes != 0 ||
            (needs_shift && (written_ == no_operand || s_.alignment < word_of(s_.all[written_]))))
            return false;
        form_.lanes = static_cast<int>(lanes);
        if (needs_shift) form_.realigned = written_;
        form_.is_loose =
            form_.realigned != no_operand || !all_straight([&](const operand& view, const view_usage& /*usage*/) {
                return has_aligned_items(view, word_of(view));
            });
        return true;
    }

    /// Narrow elements come into a block as the words that hold its rows, which are joined if that may align them.
    void choose_words() {
        // A word of a view that is updated in place may hold elements that another group is writing.
        bool is_written = false;
        for (std::size_t k = 0; k < s_.all.size(); ++k)
            is_written |= block_.holds(k) && s_.found.views[k].is_written;
        if (!s_.has_whole_words || (s_.has_aliases && is_written) || !has_dense_crossed_rows()) return;
        const auto row = [&] { return block_.length(block_.order, block_.crossed_axes); };
        const auto is_aligned = [&](const operand& view) {
            return has_aligned_rows(view, block_.order, block_.crossed_axes, 4, row());
        };
        while (!all_crossed(is_aligned) && lengthen_crossed_rows()) {
        }
        block_.is_skewed = !all_crossed(is_aligned);
        block_.has_dense_rows = all_crossed([&](const operand& view) {
            return row() * view.of->size >= tuning::load_bytes || (!block_.is_skewed && row() * view.of->size % 4 == 0);
        });
    }

    const situation& s_;
    const triple first_, items_;
    general_form& form_;
    block_form& block_;
    const std::size_t written_ = sole_written(s_.found);
    const index_t sector_ = s_.limits.is_cpu ? tuning::cache_line : tuning::sector;
};

/// Returns false, having changed nothing, if no view crosses or blocks would not pay.
inline bool place_blocks(const situation& s, general_placement& result) {
    const triple items = extent_of(result.provable);
    general_form start = result.form;
    const index_t bytes = find_crossed(s, items, start.block);
    if (bytes == 0) return false;
    const group_bounds bounds = group_bounds_of(s.limits);
    const index_t workers =
        s.limits.is_cpu ? 1 : power_of_two_below(std::min({tuning::group_items, bounds.total, bounds.per_axis[0]}));
    start.group = {workers, 1, 1};
    start.is_staged = true;

    const index_t room = s.limits.is_cpu ? std::min(tuning::block_cpu_bytes, s.limits.local_memory)
                                         : std::min(tuning::block_bytes, workers * tuning::block_item_bytes);
    for (index_t most = std::min(room / bytes, items.product() / s.limits.compute_units);
         most >= tuning::block_least_items; most /= 2) {
        general_form form = start;
        if (block_planner{s, result.provable, most, form}.local_bytes() > s.limits.local_memory) continue;
        triple& counts = result.numbers[setting::parts];
        for (int axis = 0; axis < 3; ++axis)
            counts[axis] = divide_up(items[axis], form.block.step(axis));
        result.form = form;
        result.work_items = {1, {counts.product() * workers, 1, 1}, form.group};
        result.span = {0, 0, 0}; // `first` counts blocks
        result.numbers[setting::first] = {0, 0, 0};
        result.numbers[setting::first_item] = result.provable.first;
        return true;
    }
    return false;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
