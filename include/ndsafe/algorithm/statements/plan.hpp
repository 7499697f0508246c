#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/launch/launch_checks.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

// Decides which statements share a *pass*: one kernel, in which each index goes through those statements in order.

namespace ndsafe::detail {

/// When a pass touches the elements of a view.
enum class timing : std::uint8_t {
    at_index,   // each at its own index
    any_time,   // at other indices too
    beforehand, // before the kernel starts: the source of a reduction within an expression
    afterwards, // once it has ended: the results of a reduction
};

struct view_use {
    const operand* view;
    timing when;
    bool is_write = false;
};

/// All that a plan needs to know of a statement.
struct statement_needs {
    domain over;
    lean_vector<view_use> uses{};
    std::optional<shape_t> tile{}; // of a reduction
    bool is_alone = false;         // it has kernels of its own
    index_t parts = 0;             // that it adds to the expression of a pass, at most
    index_t accumulator_bytes = 0;
};

/// The numbers of a pass's statements, in order.
using statement_pass = lean_vector<std::size_t>;

/// The most that one pass takes on. Every device keeps accumulators of this size in registers.
struct pass_limits {
    index_t parts = max_expression_parts - 2;
    index_t views = max_joined_views;
    index_t accumulator_bytes = 128;
};

/// Whether either view can stand for both in a kernel.
inline bool is_one_view(const operand& a, const operand& b) {
    return a.memory->root == b.memory->root && is_same_view(a, b) && same_type(*a.of, *b.of) &&
           a.memory->history == b.memory->history && a.memory->access == b.memory->access;
}

/// Where a use of memory may come, given an earlier one. Each is stricter than the one before.
enum class placing : std::uint8_t { anywhere, not_before, after };

inline placing placing_of(const view_use& earlier, const view_use& later) {
    if ((!earlier.is_write && !later.is_write) || !views_overlap(*earlier.view, *later.view)) return placing::anywhere;
    if (earlier.when == timing::afterwards || later.when == timing::beforehand) return placing::after;
    if (earlier.when == timing::beforehand || later.when == timing::afterwards) return placing::not_before;
    const bool meet_at_index =
        earlier.when == timing::at_index && later.when == timing::at_index && is_one_view(*earlier.view, *later.view);
    return meet_at_index ? placing::not_before : placing::after;
}

inline placing placing_of(const statement_needs& earlier, const statement_needs& later) {
    placing strictest = placing::anywhere;
    for (const view_use& first : earlier.uses)
        for (const view_use& second : later.uses)
            strictest = std::max(strictest, placing_of(first, second));
    return strictest;
}

/// A statement that writes what it reads at other indices needs a temporary, and so has kernels of its own too.
inline bool can_share_a_pass(const statement_needs& each) {
    for (const view_use& read : each.uses)
        for (const view_use& write : each.uses)
            if (!read.is_write && write.is_write && placing_of(read, write) == placing::after) return false;
    return !each.is_alone;
}

inline bool has_room(const statement_pass& pass, std::span<const statement_needs> all, const statement_needs& next,
                     const pass_limits& most) {
    if (!can_share_a_pass(all[pass[0]])) return false;
    index_t parts = next.parts, views = std::ssize(next.uses), bytes = next.accumulator_bytes;
    for (const std::size_t k : pass) {
        const statement_needs& each = all[k];
        if (each.over != next.over || (each.tile && next.tile && each.tile != next.tile)) return false;
        parts += each.parts;
        views += std::ssize(each.uses);
        bytes += each.accumulator_bytes;
    }
    return parts <= most.parts && views <= most.views && bytes <= most.accumulator_bytes;
}

/// Puts each statement into the first pass that has room for it and that gives the result of running them one by one.
/// So it may overtake statements with which it shares no memory.
inline lean_vector<statement_pass> plan_passes(std::span<const statement_needs> all, const pass_limits& most = {}) {
    lean_vector<statement_pass> passes;
    lean_vector<std::size_t> pass_of;
    for (std::size_t k = 0; k < all.size(); ++k) {
        std::size_t chosen = can_share_a_pass(all[k]) ? 0 : passes.size();
        for (std::size_t earlier = 0; earlier < k; ++earlier)
            if (const placing rule = placing_of(all[earlier], all[k]); rule != placing::anywhere)
                chosen = std::max(chosen, pass_of[earlier] + (rule == placing::after ? 1 : 0));
        while (chosen < passes.size() && !has_room(passes[chosen], all, all[k], most))
            ++chosen;
        if (chosen == passes.size()) passes.push_default();
        passes[pass_of.push_back(chosen)].push_back(k);
    }
    return passes;
}

} // namespace ndsafe::detail
