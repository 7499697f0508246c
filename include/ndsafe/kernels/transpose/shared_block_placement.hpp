#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/transpose/block_placement.hpp>
#include <ndsafe/kernels/transpose/local_rows.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class shared_block_planner : block_planner {
public:
    shared_block_planner(const situation& s, const block_policy& policy, const box& items, index_t most,
                         shared_block_form& form)
        : block_planner{s, policy, items, most, form.block}, form_{form} {
        choose_rows();
    }

    index_t local_bytes() const {
        index_t bytes = 0;
        for (std::size_t k = 0; k < s_.all.size(); ++k)
            if (block_.holds(k)) bytes += local_rows{form_, *s_.all[k].of, s_.found.views[k]}.bytes;
        return bytes;
    }

private:
    void choose_rows() {
        const bool has_strips = all_straight([](const operand& view, const view_usage& usage) {
            return can_move_in_bulk(view, usage) &&
                   (usage.is_written ? fixed_stride(view) == 1 : fixed_stride(view) != 0 || repeats_along_x(view));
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
        const index_t rounds = divide_up(block_.rows() * (block_.own_length() / form_.strip.lanes), form_.workers);
        const index_t items =
            std::min(policy_.in_flight / widest, ir::unrolled_operations / std::max<index_t>(s_.found.operations, 1));
        form_.strip.repeats = static_cast<int>(
            even_piece(rounds, std::clamp<index_t>(items / form_.strip.lanes, 1, tuning::items_in_flight)));
    }

    /// Whether strips this long would start in few banks of local memory, in rows that have no gaps to spread them.
    bool crowds_banks(index_t lanes) const {
        const int place =
            static_cast<int>(std::find(block_.order.values, block_.order.values + max_rank, 0) - block_.order.values);
        return block_.has_dense_rows && place < block_.crossed_axes && block_.extent[0] > lanes &&
               !all_crossed([&](const operand& view) {
                   const index_t strip = lanes * view.of->size;
                   return strip <= 4 || strip * block_.length(block_.order, place) % policy_.crowded_bytes != 0;
               });
    }

    /// Gives a work-item this many neighbours, if they can be aligned in each view that it writes.
    bool try_lanes(index_t lanes) {
        const auto word_of = [&](const operand& view) { return word_bytes(lanes * view.of->size, tuning::load_bytes); };
        const bool needs_shift = !all_straight([&](const operand& view, const view_usage& usage) {
            return !usage.is_written || has_aligned_items(view, word_of(view));
        });
        const index_t least = needs_shift && block_.period == 0 ? policy_.realigned_row : 1;
        if (block_.own_length() < least * lanes || block_.period % lanes != 0 ||
            (needs_shift && (written_ == no_operand || s_.alignment < word_of(s_.all[written_]))))
            return false;
        form_.strip.lanes = static_cast<int>(lanes);
        if (needs_shift) block_.realigned = written_;
        form_.strip.is_unaligned =
            block_.realigned != no_operand || !all_straight([&](const operand& view, const view_usage& /*usage*/) {
                return repeats_along_x(view) || has_aligned_items(view, word_of(view));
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
        form_.is_skewed = !all_crossed(is_aligned);
        block_.has_dense_rows = all_crossed([&](const operand& view) {
            return row() * view.of->size >= tuning::load_bytes || (!form_.is_skewed && row() * view.of->size % 4 == 0);
        });
    }

    shared_block_form& form_;
};

/// Returns false, leaving `result` as it was, if no view crosses or blocks would not pay.
inline bool place_shared_blocks(const situation& s, shared_block_form& form, placement& result) {
    const block_policy policy = block_policy_for(s.limits);
    form.workers = policy.workers;
    for (index_t most = largest_block(s, policy, result.provable, form.block); most >= policy.least_items; most /= 2) {
        shared_block_form tried = form;
        if (shared_block_planner{s, policy, result.provable, most, tried}.local_bytes() > s.limits.local_memory)
            continue;
        form = tried;
        place_blocks(form.block, form.workers, result);
        return true;
    }
    return false;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
