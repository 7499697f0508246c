#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/sort/form.hpp>
#include <ndsafe/kernels/sort/merges.hpp>
#include <ndsafe/kernels/sort/policy.hpp>
#include <ndsafe/kernels/sort/tiles.hpp>
#include <ndsafe/opencl/target.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace ndsafe::detail::codegen {

/// How some lines are sorted.
struct sort_plan {
    sort_job job{};                   // for as many lines as go at once
    lean_vector<sort_form> kernels{}; // of each pass, in order
    index_t passes = 1;
    index_t spare_elements = 0;
    index_t count_bytes = 0;
};

/// How many groups run a kernel for a job.
inline index_t groups_of(const sort_form& form, const sort_job& job) {
    if (form.kernel == sort_kernel::join_blocks) return divide_up(job.lines * job.length, form.group);
    if (form.kernel == sort_kernel::sum_counts) return job.lines * divide_up(count_columns, form.group / job.team);
    return divide_up(job.lines, job.lines_per_group) * job.blocks;
}

/// Plans the sort of so many `lines`, each of two elements or more.
class sort_planner {
public:
    sort_planner(const sorted_elements& of, index_t length, index_t lines, const device_limits& limits,
                 const target& device)
        : of_{of}, length_{length}, lines_{lines}, limits_{limits}, device_{device} {}

    sort_plan plan() const {
        if (std::optional<sort_plan> merged = in_merges(1)) return std::move(*merged);
        if (std::optional<sort_plan> joined = in_joined_merges()) return std::move(*joined);
        const bool has_room_for_counts = limits_.max_allocation >= 2 * count_row_bytes;
        if (const index_t items = tile_items(); items > 0 && has_room_for_counts) return in_tiles(items);
        const bool is_short = length_ <= (limits_.is_cpu ? policy_.cached_bytes / of_.bytes() : sort_radix);
        return is_short || !has_room_for_counts ? in_loops_over_lines() : in_loops_over_blocks();
    }

private:
    index_t largest_group() const {
        const group_bounds bounds = group_bounds_of(limits_);
        return power_of_two_below(std::min(bounds.total, bounds.per_axis[0]));
    }

    /// Each line is cut into so many `blocks`.
    std::optional<sort_plan> in_merges(index_t blocks) const {
        if (limits_.is_cpu) return {};
        const index_t length = divide_up(length_, blocks);
        const index_t most_slots = usable_local_memory(limits_) / merged_slot_bytes(of_);
        const index_t most_group = std::min(largest_group(), policy_.most_merge_group);
        const bool is_full = lines_ * length_ >= policy_.resident_items * policy_.fewest_merged_items;
        const index_t wanted_items = is_full ? policy_.most_merged_items : policy_.fewest_merged_items;
        const index_t team = std::min(power_of_two_above(divide_up(length, wanted_items)), most_group);
        // Only a few numbers of items are used, so that lines of many lengths share a kernel.
        const index_t needed = std::max(divide_up(length, team), is_full ? 1 : wanted_items);
        const index_t items = needed <= 3 ? 3 : round_up(needed - 1, 4) + 1;
        if (items > policy_.most_merged_items || team * items > most_slots) return {};

        const index_t group =
            std::max(team, power_of_two_below(std::min({policy_.least_merge_group, most_group, most_slots / items})));
        return sort_plan{.job = {.length = length_,
                                 .lines = lines_,
                                 .lines_per_group = blocks > 1 ? 1 : group / team,
                                 .blocks = blocks,
                                 .block_length = length,
                                 .team = static_cast<std::uint32_t>(team)},
                         .kernels = {{sort_kernel::merge_lines, of_, group, items}}};
    }

    std::optional<sort_plan> in_joined_merges() const {
        const index_t blocks = divide_up(length_, policy_.joined_length);
        if (lines_ * length_ > policy_.most_searches / blocks) return {};
        std::optional<sort_plan> plan = in_merges(blocks);
        if (!plan) return {};
        plan->kernels.push_back(
            {sort_kernel::join_blocks, of_, std::min(largest_group(), tuning::group_items), policy_.searches_at_once});
        plan->spare_elements = lines_ * length_;
        return plan;
    }

    /// It is 0 or less if the device cannot sort in tiles.
    index_t tile_items() const {
        if (limits_.is_cpu || largest_group() < sort_radix) return 0;
        const index_t room = usable_local_memory(limits_) - bytes_beside_tile(device_, of_);
        return std::min(policy_.tile_items, room / (sort_radix * of_.widest()));
    }

    sort_plan in_tiles(index_t items) const {
        sort_plan plan = in_blocks(sort_radix * items);
        plan.job.team = static_cast<std::uint32_t>(std::min(
            power_of_two_above(divide_up(plan.job.blocks, policy_.summed_items)), sort_radix / policy_.least_columns));
        plan.kernels = {{sort_kernel::count_tiles, keys_only(), sort_radix, policy_.counted_items},
                        {sort_kernel::sum_counts, {}, sort_radix, policy_.summed_items},
                        {sort_kernel::move_tiles, of_, sort_radix, items}};
        return plan;
    }

    sort_plan in_loops_over_blocks() const {
        sort_plan plan = in_blocks(limits_.is_cpu ? policy_.least_loop_elements : sort_radix);
        // A GPU would reserve the memory to gather in for every work-item that it could run.
        const index_t gathered = limits_.is_cpu ? power_of_two_below(policy_.gathered_bytes / of_.bytes()) : 1;
        plan.kernels = {{sort_kernel::count_loop, keys_only()},
                        {sort_kernel::sum_counts},
                        {sort_kernel::move_loop, of_, 1, gathered}};
        return plan;
    }

    /// Blocks that are a whole number of `unit`s long.
    sort_plan in_blocks(index_t unit) const {
        constexpr index_t longest_block = index_t{1} << 31; // so that its counts fit in 32 bits
        const index_t most_blocks = std::min(policy_.most_blocks, limits_.max_allocation / (2 * count_row_bytes));
        const index_t lines = even_piece(lines_, most_blocks);
        const index_t block_length = round_up(std::min(divide_up(length_, most_blocks / lines), longest_block), unit);
        const index_t blocks = divide_up(length_, block_length);
        return {.job = {.length = length_, .lines = lines, .blocks = blocks, .block_length = block_length},
                .passes = std::max<index_t>(of_.key_bytes, 2), // an even number
                .spare_elements = lines * length_,
                .count_bytes = lines * (blocks + 1) * count_row_bytes};
    }

    sort_plan in_loops_over_lines() const {
        const index_t per_group =
            std::max(divide_up(lines_, policy_.most_blocks), policy_.least_loop_elements / length_);
        return {.job = {.length = length_, .lines = lines_, .lines_per_group = per_group},
                .kernels = {{sort_kernel::loop_lines, of_, 1, policy_.ranked_length}},
                .spare_elements = length_ <= policy_.ranked_length ? 0 : divide_up(lines_, per_group) * length_};
    }

    /// Sorts with any values share the kernels that count.
    sorted_elements keys_only() const { return {of_.key_bytes, of_.is_floating}; }

    const sorted_elements of_;
    const index_t length_, lines_;
    const device_limits& limits_;
    const target& device_;
    const sort_policy policy_ = sort_policy_for(of_, limits_);
};

} // namespace ndsafe::detail::codegen
