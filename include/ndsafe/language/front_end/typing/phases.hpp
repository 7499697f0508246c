#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <initializer_list>

// The types of a group's member functions that run phases. The rules for using them are in `rules/`.

namespace ndsafe::detail::front_end {

/// Whether `callee` is a function that takes `count` values of type `parameter`.
constexpr bool takes(workspace& work, const node& callee, const type& parameter, int count) {
    const type& signature = *callee.of;
    if (signature.kind != type_kind::function)
        refuse(work, callee, rule::type_is_not_allowed_here, given(signature));
    else if (signature.count != count)
        refuse(work, callee, rule::wrong_argument_count, numbers(signature.count, count));
    for (int k = 0; k < count && !work.has_failed(); ++k)
        if (!same_type(*signature.fields[k].of, parameter) || signature.fields[k].passed == passing::by_reference)
            refuse(work, callee, rule::no_conversion, types(*signature.fields[k].of, parameter));
    return !work.has_failed();
}

constexpr bool can_be_summed(const type& of) {
    return of.is_integer() || of.kind == type_kind::floating || of.kind == type_kind::vector;
}

constexpr const type& item_of(workspace& work, const node& group) {
    return work.keep({.kind = type_kind::item, .count = group.of->count});
}

constexpr const type& index_for(workspace& work, const node& extent) {
    return work.keep({.kind = type_kind::index, .count = extent.of->count});
}

constexpr node* make_phase(workspace& work, node_kind kind, const type& result, node* children) {
    work.mentions_groups = true;
    return make_invocation(work, kind, result, children);
}

constexpr node* for_each_item(workspace& work, node* group, node* phase) {
    if (!takes(work, *phase, item_of(work, *group), 1)) return placeholder(work);
    return make_phase(work, node_kind::for_each_item, type_of<void>, link(group, phase));
}

constexpr node* for_each_index(workspace& work, node* group, node* extent, node* phase) {
    if (!takes(work, *phase, index_for(work, *extent), 1)) return placeholder(work);
    return make_phase(work, node_kind::for_each_index, type_of<void>, link(group, extent, phase));
}

constexpr node* group_reduce(workspace& work, operation op, node* group, node* phase) {
    if (!takes(work, *phase, item_of(work, *group), 1)) return placeholder(work);
    const type& result = *phase->of->element;
    if (!can_be_summed(result) || (result.is_enum() && op == operation::add))
        return refuse(work, *phase, rule::type_is_not_allowed_here, given(result));
    node* const made = make_phase(work, node_kind::group_reduce, result, link(group, phase));
    made->op = op;
    return made;
}

/// Whether `combine` makes one value of this type from two.
constexpr bool combines(workspace& work, const node& combine, const type& of) {
    if (!takes(work, combine, of, 2)) return false;
    if (!same_type(*combine.of->element, of) && !are_compatible_vectors(*combine.of->element, of))
        refuse(work, combine, rule::return_types_differ, types(of, *combine.of->element));
    return !work.has_failed();
}

constexpr node* group_fold(workspace& work, node* group, node* identity, node* combine, node* phase) {
    if (!takes(work, *phase, item_of(work, *group), 1)) return placeholder(work);
    const type& result = *phase->of->element;
    if (!result.is_data()) return refuse(work, *phase, rule::type_is_not_allowed_here, given(result));
    if (!combines(work, *combine, result)) return placeholder(work);
    group->next = link(initialize(work, identity, result), combine, phase);
    return make_phase(work, node_kind::group_fold, result, group);
}

/// A signed product is left to a lambda, whose checks are on each call. One by name would promise to fault only if a
/// result does not fit.
constexpr bool scans_by_name(operation op, const type& element) {
    if (!can_be_summed(element)) return false;
    if (op == operation::minimum || op == operation::maximum) return true;
    const bool is_signed = (element.is_scalar() ? element : *element.element).kind == type_kind::signed_integer;
    return !element.is_enum() && (op == operation::add || !is_signed);
}

/// `first` is null for an inclusive scan, and `combine` unless `op` is none.
constexpr node* group_scan(workspace& work, node* group, node* tile, node* first, operation op, node* combine) {
    const type& element = *tile->of->element;
    if (combine != nullptr && !combines(work, *combine, element)) return placeholder(work);
    if (combine == nullptr && !scans_by_name(op, element))
        return refuse(work, *tile, rule::scan_needs_a_lambda_to_combine_these_elements, given(element));
    ++tile->root->modifications;
    node_list children;
    for (node* const child : {group, tile, first != nullptr ? initialize(work, first, element) : nullptr, combine})
        if (child != nullptr) children.push(child);
    node* const made = make_phase(work, node_kind::group_scan, type_of<void>, children.first);
    made->op = op;
    return made;
}

} // namespace ndsafe::detail::front_end
