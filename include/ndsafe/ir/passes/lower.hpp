#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/passes/lower/lowering.hpp>
#include <ndsafe/ir/passes/lower/reducers.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Binds a kernel's parameter to the operand at `next`, or a struct of views to one for each member, and moves on.
inline meaning bind_parameter(lowering& walk, std::size_t& next, const std::string& name, const type& of) {
    if (of.holds_views) {
        meanings members;
        for (int k = 0; k < of.count; ++k)
            members.push_back(bind_parameter(walk, next, text(name, ".", of.fields[k].name), *of.fields[k].of));
        return walk.struct_of_views(of, std::move(members));
    }
    const std::size_t position = std::exchange(next, next_sibling(walk.all, next));
    meaning bound = walk.bind_operand(position, name, of);
    if (is_users_text(walk.where)) bound.kernels_name = walk.code.view_names[position];
    return bound;
}

/// The same for a reducer, whose running total joins `totals`.
inline meaning bind_reducer(lowering& walk, std::size_t& next, const variable& parameter,
                            lean_vector<item_total>& totals) {
    meaning adding = bind_parameter(walk, next, {}, type_of<void>);
    adding.data = walk.variable_of(*adding.of->element, parameter.name).data;
    adding.of = parameter.of;
    totals.push_back({adding.data, bind_parameter(walk, next, {}, type_of<void>)});
    return adding;
}

/// The body of the kernel at position 0, whose arguments follow it. `group` is the size of a group kernel's groups.
/// The body gives the accumulators of its reducers as a `tuple`, if that is given, and otherwise drops them.
///
/// Every function and every computed view is inlined, which is all that fusion amounts to, and every access is checked.
inline body lower(const operands& all, const shape_t& group, bool has_doubles, const type* tuple = nullptr) {
    body code;
    lowering walk{all, code, has_doubles};
    walk.where = all[0].code->where();
    const meaning& kernel = walk.bind_operand(0, {}, type_of<void>);
    const variable* parameter = kernel.callee->parameters;
    if (parameter->of->kind == type_kind::group) code.group = group;
    meanings arguments{walk.blamed = current_position(walk, parameter->of->kind, parameter->of->count)};
    lean_vector<item_total> totals;
    for (std::size_t k = next_sibling(all, 0); (parameter = parameter->next) != nullptr;)
        arguments.push_back(parameter->of->kind == type_kind::reducer
                                ? bind_reducer(walk, k, *parameter, totals)
                                : bind_parameter(walk, k, std::string{parameter->name}, *parameter->of));
    walk.call(kernel, arguments);
    if (tuple != nullptr) code.root.result = tuple_of_totals(walk, {totals.data(), totals.size()}, *tuple);
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
