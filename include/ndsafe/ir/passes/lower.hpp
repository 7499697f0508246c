#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/passes/lower/lowering.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// The body of the kernel at position 0, whose arguments follow it. `group` is the size of a group kernel's groups.
///
/// Every function and every computed view is inlined, which is all that fusion amounts to, and every access is checked.
inline body lower(const operands& all, const triple& group, bool has_doubles) {
    body code;
    lowering walk{all, code, has_doubles};
    walk.where = all[0].code->where();
    const meaning& kernel = walk.bind_operand(0, {}, type_of<void>);
    const variable* parameter = kernel.callee->parameters;
    if (parameter->of->kind == type_kind::group) code.group = group;
    meanings arguments{walk.blamed = current_position(walk, parameter->of->kind, parameter->of->count)};
    for (std::size_t k = next_sibling(all, 0); k < all.size(); k = next_sibling(all, k)) {
        parameter = parameter->next;
        arguments.push_back(walk.bind_operand(k, parameter->name, *parameter->of));
        if (is_users_text(walk.where)) arguments.back().kernels_name = parameter->name;
    }
    walk.call(kernel, arguments);
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
