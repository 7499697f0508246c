#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/modules/library.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// The plain builders: they link nodes and keep the tree within its limits, but check no types.

namespace ndsafe::detail::front_end {

/// Makes the arguments siblings.
constexpr node* link(node* first, node* second, node* third = nullptr) {
    first->next = second;
    second->next = third;
    return first;
}

constexpr void refuse_size(workspace& work, const node& made) {
    if (made.depth > max_depth) work.fail_on(*work.at, rule::chain_is_too_long, numbers(max_depth, made.depth));
    if (made.weight > max_nodes)
        work.fail_on(*work.at, rule::too_large_once_lambdas_are_inlined, numbers(max_nodes, made.weight));
}

/// Counts `part` as lying `levels` below `whole`.
constexpr void absorb(node& whole, const node& part, int levels) {
    if (part.depth + levels > whole.depth) whole.depth = part.depth + levels;
    if (whole.weight <= max_nodes) whole.weight += part.weight; // past the limit it could overflow
    if (part.has_effects) whole.has_effects = true;
}

constexpr node* make(workspace& work, node_kind kind, const type& of, node* children = nullptr) {
    node* const made = work.nodes.make();
    made->kind = kind;
    made->of = &of;
    made->first = children;
    made->offset = children != nullptr ? children->offset : work.at->offset;
    for (const node* child = children; child != nullptr; child = child->next)
        absorb(*made, *child, 1);
    if (made->depth > max_depth || made->weight > max_nodes) refuse_size(work, *made);
    return made;
}

constexpr node* make_operation(workspace& work, node_kind kind, operation op, const type& of, node* children) {
    node* const made = make(work, kind, of, children);
    made->op = op;
    return made;
}

constexpr node* make_statement(workspace& work, node_kind kind, node* children = nullptr) {
    return make(work, kind, type_of<void>, children);
}

constexpr node* with_effects(node* made) {
    made->has_effects = true;
    return made;
}

constexpr node* with_constant(node* made, std::int64_t value) {
    made->is_constant = true;
    made->constant = value;
    return made;
}

constexpr node* make_integer(workspace& work, const type& of, std::int64_t value) {
    node* const made = make(work, node_kind::integer_literal, of);
    made->number = value;
    return with_constant(made, value);
}

constexpr node* make_floating(workspace& work, const type& of, word spelling) {
    node* const made = make(work, node_kind::floating_literal, of);
    made->spelling = spelling.view();
    return made;
}

constexpr node* negated(workspace& work, node* operand) {
    return make_operation(work, node_kind::unary, operation::negate, *operand->of, operand);
}

constexpr node* make_zero(workspace& work, const type& of) {
    if (of.kind == type_kind::floating) return make_floating(work, of, "0.0");
    return of.is_scalar() ? make_integer(work, of, 0) : make(work, node_kind::construct, of);
}

constexpr variable* make_variable(workspace& work, word name, const type& of) {
    variable* const made = work.variables.make();
    made->name = name.view();
    made->of = &of;
    made->id = work.variable_count++;
    return made;
}

constexpr node* make_name(workspace& work, variable* named) {
    node* const made = make(work, node_kind::name, *named->of);
    made->declared = made->root = named;
    made->category = value_category::place;
    made->is_read_only = named->is_const;
    made->is_write_only = named->is_write_only;
    return named->is_constant ? with_constant(made, named->constant) : made;
}

constexpr node* make_declare(workspace& work, variable* declared, node* value) {
    node* const made = make_statement(work, node_kind::declare, value);
    made->declared = made->root = declared;
    return made;
}

/// Makes `part` a place if `whole` is one, with the same permissions.
constexpr node* as_part_of(const node& whole, node* part) {
    part->category = whole.category;
    part->root = whole.root;
    part->is_read_only = whole.is_read_only;
    part->is_write_only = whole.is_write_only;
    return part;
}

/// The local lambda that an expression of function type stands for, or null for a captured or a sealed function.
constexpr const function* local_lambda(const node& callee) {
    if (callee.kind == node_kind::name) return callee.declared->defined;
    return callee.defined != nullptr && callee.defined->is_sealed ? nullptr : callee.defined;
}

constexpr bool is_generic_lambda(const node& callee) {
    return callee.of->kind == type_kind::function && local_lambda(callee) != nullptr &&
           local_lambda(callee)->generic != nullptr;
}

/// Makes a node that runs the functions among its children.
constexpr node* make_invocation(workspace& work, node_kind kind, const type& of, node* children) {
    node* const made = make(work, kind, of, children);
    for (const node* child = children; child != nullptr; child = child->next)
        if (child->of->kind == type_kind::function && local_lambda(*child) != nullptr)
            absorb(*made, *local_lambda(*child)->body, 2);
    if (made->depth > max_depth || made->weight > max_nodes) refuse_size(work, *made);
    return made;
}

/// What to call an expression in a message.
constexpr word name_in(const node& culprit) {
    return culprit.root != nullptr ? word{culprit.root->name} : word{"this value"};
}

/// Stands in for an expression that has been refused.
constexpr node* placeholder(workspace& work) {
    return make_integer(work, type_of<int>, 0);
}

constexpr node* refuse(workspace& work, const node& culprit, rule broken, const mismatch& details = {}) {
    work.fail_at(culprit.offset, broken, name_in(culprit), details);
    return placeholder(work);
}

constexpr node* refuse(workspace& work, const token& culprit, rule broken, const mismatch& details = {}) {
    work.fail_on(culprit, broken, details);
    return placeholder(work);
}

/// The call of a module's operator, or null if the operands have none. `right` may be null.
constexpr node* overloaded(workspace& work, const token& sign, node* left, node* right) {
    return work.reader->call_operator(work, work.spelling(sign), sign.offset, left,
                                      {right, right, right != nullptr ? 1 : 0});
}

/// The call of a function of the library's own `module`, which `place` stands for.
constexpr node* library_call(workspace& work, std::uint64_t module, const token& place, word name,
                             const node_list& arguments) {
    node* const made =
        work.reader != nullptr ? work.reader->call_library(work, module, place, name, arguments) : nullptr;
    return made != nullptr ? made : refuse(work, place, rule::no_overload_takes_these_arguments);
}

/// For a rule that names one type.
constexpr mismatch given(const type& culprit) {
    return types(culprit, culprit);
}

constexpr bool has_count(workspace& work, const token& callee, const node_list& arguments, int count) {
    if (arguments.count != count) work.fail_on(callee, rule::wrong_argument_count, numbers(count, arguments.count));
    return arguments.count == count;
}

} // namespace ndsafe::detail::front_end
