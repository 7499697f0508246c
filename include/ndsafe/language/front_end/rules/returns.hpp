#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// A lambda with a result returns one on every path.

namespace ndsafe::detail::front_end {

/// Whether a statement holds a `break` or a `continue` that leaves the loop or the switch around it.
constexpr bool jumps_out(const node& statement, node_kind jump) {
    if (statement.kind == jump) return true;
    if (statement.kind != node_kind::block && statement.kind != node_kind::branch &&
        (statement.kind != node_kind::select || jump == node_kind::break_out))
        return false;
    for (const node* child = statement.first; child != nullptr; child = child->next)
        if (jumps_out(*child, jump)) return true;
    return false;
}

constexpr bool can_complete(const node& statement);

constexpr bool block_can_complete(const node& block) {
    bool is_reachable = true;
    for (const node* child = block.first; child != nullptr; child = child->next)
        is_reachable = child->kind == node_kind::case_label || child->kind == node_kind::default_label ||
                       (is_reachable && can_complete(*child));
    return is_reachable;
}

constexpr bool loop_can_complete(const node& loop) {
    const node& body = *loop.first->next->next;
    if (jumps_out(body, node_kind::break_out)) return true;
    if (loop.first->is_constant && loop.first->constant != 0) return false;
    return loop.kind == node_kind::loop || can_complete(body) || jumps_out(body, node_kind::continue_on);
}

constexpr bool switch_can_complete(const node& body) {
    const node* label = body.first;
    while (label != nullptr && label->kind != node_kind::default_label)
        label = label->next;
    return label == nullptr || jumps_out(body, node_kind::break_out) || block_can_complete(body);
}

/// Whether control can reach what follows the statement.
constexpr bool can_complete(const node& statement) {
    switch (statement.kind) {
    case node_kind::block: return block_can_complete(statement);
    case node_kind::branch: {
        const node& yes = *statement.first->next;
        return yes.next == nullptr || can_complete(yes) || can_complete(*yes.next);
    }
    case node_kind::loop:
    case node_kind::do_loop: return loop_can_complete(statement);
    case node_kind::select: return switch_can_complete(*statement.first->next);
    default:
        return statement.kind != node_kind::return_from && statement.kind != node_kind::break_out &&
               statement.kind != node_kind::continue_on;
    }
}

constexpr void check_returns(workspace& work) {
    for (const function* lambda = work.newest_function; lambda != nullptr; lambda = lambda->previous)
        if (lambda->body != nullptr && lambda->result->kind != type_kind::none && can_complete(*lambda->body))
            work.fail_at(lambda->end_offset, rule::missing_return, "}");
}

} // namespace ndsafe::detail::front_end
