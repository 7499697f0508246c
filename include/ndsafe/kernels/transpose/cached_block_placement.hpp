#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/transpose/block_placement.hpp>

#include <cstddef>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class cached_block_planner : block_planner {
public:
    cached_block_planner(const situation& s, const block_policy& policy, const box& items, index_t most,
                         cached_block_form& form)
        : block_planner{s, policy, items, most, form.block}, form_{form} {}

    void choose_rows() {
        if (s_.found.ignores_axes) lengthen_rows();
        block_.has_dense_rows = has_dense_crossed_rows();
        while (block_.has_dense_rows && lengthen_crossed_rows()) {
        }
        const std::size_t streamed = choose_streamed(s_, items_, block_.row_step(), policy_.streamed_row);
        if (streamed == no_operand || block_.holds(streamed)) return;
        form_.streamed = streamed;
        choose_overlap();
    }

private:
    cached_block_form& form_;
};

/// Returns false, leaving `result` as it was, if no view crosses or blocks would not pay.
inline bool place_cached_blocks(const situation& s, cached_block_form& form, placement& result) {
    const block_policy policy = block_policy_for(s.limits);
    const index_t most = largest_block(s, policy, result.provable, form.block);
    if (most < policy.least_items) return false;
    cached_block_planner{s, policy, result.provable, most, form}.choose_rows();
    place_blocks(form.block, policy.workers, result);
    return true;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
