#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// Where phases, local memory and local indices may stand. A phase that is a statement of the kernel's own body is
// reached by every item of the group, which is why no barrier can diverge.

namespace ndsafe::detail::front_end {

constexpr bool is_phase(const node& candidate) {
    return candidate.kind >= node_kind::for_each_item && candidate.kind <= node_kind::group_scan;
}

constexpr bool first_parameter_is(const function& root, type_kind kind) {
    return root.parameters != nullptr && root.parameters->of->kind == kind;
}

class placement_check {
public:
    constexpr placement_check(workspace& work, const function& root)
        : work_{work}, is_group_kernel_{first_parameter_is(root, type_kind::group)} {
        visit(*root.body, role::statement, is_group_kernel_);
    }

    /// Checks a part of a module, which any kernel may use.
    constexpr placement_check(workspace& work, const node& part) : work_{work}, is_group_kernel_{true} {
        visit(part, role::statement, false);
    }

private:
    enum class role : std::uint8_t { statement, right_hand_side, operand };

    static constexpr role role_of_child(const node& parent, role parents, int position) {
        switch (parent.kind) {
        case node_kind::block: return role::statement;
        case node_kind::branch:
        case node_kind::select: return position > 0 ? role::statement : role::operand;
        case node_kind::loop:
        case node_kind::do_loop: return position == 2 ? role::statement : role::operand;
        case node_kind::declare: return parents == role::statement ? role::right_hand_side : role::operand;
        case node_kind::assign:
        case node_kind::update:
            return parents == role::statement && position == 1 ? role::right_hand_side : role::operand;
        case node_kind::convert: return parents == role::operand ? role::operand : role::right_hand_side;
        default: return role::operand;
        }
    }

    constexpr void visit(const node& visited, role its_role, bool is_group_level) {
        if (visited.kind >= node_kind::local_index) check(visited, its_role, is_group_level);
        if (visited.kind == node_kind::lambda && !visited.defined->is_sealed)
            visit(*visited.defined->body, role::statement, false);
        int position = 0;
        for (const node* child = visited.first; child != nullptr; child = child->next, ++position)
            if (child->weight > 1 || child->kind >= node_kind::lambda)
                visit(*child, role_of_child(visited, its_role, position), is_group_level);
    }

    constexpr void check(const node& visited, role its_role, bool is_group_level) {
        if (is_phase(visited) && !is_group_level)
            refuse(work_, *visited.first, rule::phase_cannot_start_inside_a_phase_or_helper);
        else if (is_phase(visited) && its_role == role::operand)
            refuse(work_, *visited.first, rule::phase_must_be_a_whole_statement_or_right_hand_side);
        else if (visited.kind == node_kind::local_index && !is_group_kernel_)
            refuse(work_, *visited.first, rule::local_index_needs_a_group_kernel);
        else if (visited.kind == node_kind::declare && !is_group_level && is_group_storage(*visited.declared->of) &&
                 !visited.declared->is_reference)
            refuse(work_, visited, rule::must_be_declared_at_group_level);
    }

    workspace& work_;
    bool is_group_kernel_;
};

} // namespace ndsafe::detail::front_end
