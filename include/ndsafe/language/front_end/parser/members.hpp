#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/arguments.hpp>
#include <ndsafe/language/front_end/parser/type_names.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/access.hpp>
#include <ndsafe/language/front_end/typing/atomics.hpp>
#include <ndsafe/language/front_end/typing/calls.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/operators.hpp>
#include <ndsafe/language/front_end/typing/phases.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstddef>

// What follows a dot.

namespace ndsafe::detail::front_end {

/// Evaluates `whole` for its effects alone, if it has any.
constexpr node* array_size(workspace& work, node* whole, const type& result) {
    node* const size = make_integer(work, result, whole->of->count);
    return whole->has_effects ? comma(work, whole, size) : size;
}

/// A lambda written here may call its parameters `auto`.
constexpr node* parse_phase_argument(workspace& work, const type& parameter) {
    work.descend();
    node* const phase =
        work.at->kind == token_kind::left_bracket ? work.parse.lambda(work, parameter) : work.parse.assignment(work);
    work.ascend();
    return is_generic_lambda(*phase) ? work.reader->lambda_for(work, phase, make(work, node_kind::construct, parameter))
                                     : phase;
}

constexpr node* parse_for_each(workspace& work, node* group) {
    node* const first = work.at->kind == token_kind::left_brace ? parse_braces(work)
                                                                : parse_phase_argument(work, item_of(work, *group));
    if (!work.accept(token_kind::comma)) return for_each_item(work, group, first);
    if (first->of->kind != type_kind::extent)
        return refuse(work, *first, rule::type_is_not_allowed_here, given(*first->of));
    return for_each_index(work, group, first, parse_phase_argument(work, index_for(work, *first)));
}

constexpr node* parse_fold(workspace& work, node* group) {
    node* const identity = parse_initializer(work);
    work.expect(token_kind::comma);
    node* const combine = parse_phase_argument(work, *identity->of);
    work.expect(token_kind::comma);
    return group_fold(work, group, identity, combine, parse_phase_argument(work, item_of(work, *group)));
}

/// Takes `nd::sum`, `nd::product`, `nd::minimum` or `nd::maximum`, if one comes next.
constexpr operation accept_operation(workspace& work) {
    token* const start = work.at + (work.at->kind == token_kind::scope ? 1 : 0);
    if (library_at(work, start) != library::ndsafe) return operation::none;
    const word name = work.spelling(start[2]);
    const operation op = name == "sum"       ? operation::add
                         : name == "product" ? operation::multiply
                         : name == "minimum" ? operation::minimum
                         : name == "maximum" ? operation::maximum
                                             : operation::none;
    if (op != operation::none) work.at = start + 3;
    return op;
}

constexpr node* parse_scan(workspace& work, node* group, bool is_exclusive) {
    node* const tile = work.parse.assignment(work);
    if (tile->of->kind != type_kind::shared)
        return refuse(work, *tile, rule::type_is_not_allowed_here, given(*tile->of));
    const type& element = *tile->of->element;
    node* first = nullptr;
    if (is_exclusive) first = work.accept(token_kind::comma) ? parse_initializer(work) : make_zero(work, element);
    const operation op = work.accept(token_kind::comma) ? accept_operation(work) : operation::add;
    return group_scan(work, group, tile, first, op,
                      op == operation::none ? parse_phase_argument(work, element) : nullptr);
}

constexpr operation reduction_named(word name) {
    if (name == "sum") return operation::add;
    if (name == "min") return operation::minimum;
    return name == "max" ? operation::maximum : operation::none;
}

constexpr node* parse_phase(workspace& work, node* group, const token& member) {
    const word name = work.spelling(member);
    work.expect(token_kind::left_parenthesis);
    node* made = nullptr;
    if (name == "for_each")
        made = parse_for_each(work, group);
    else if (name == "reduce")
        made = parse_fold(work, group);
    else if (name == "scan" || name == "exclusive_scan")
        made = parse_scan(work, group, name != "scan");
    else if (reduction_named(name) != operation::none)
        made = group_reduce(work, reduction_named(name), group, parse_phase_argument(work, item_of(work, *group)));
    else
        made = refuse(work, member, rule::no_such_member, given(*group->of));
    work.expect(token_kind::right_parenthesis);
    return made;
}

/// `extent()` or `extent(axis)`
constexpr node* parse_extent(workspace& work, node* whole, const token& member) {
    node_list arguments = parse_arguments(work);
    node* const extent =
        make(work, node_kind::extent_of, work.keep({.kind = type_kind::extent, .count = whole->of->count}), whole);
    if (arguments.count == 0) return extent;
    return has_count(work, member, arguments, 1) ? subscript(work, extent, arguments.pop()) : extent;
}

constexpr node* parse_query(workspace& work, node_kind kind, node* whole, const token& member) {
    parse_no_arguments(work, member);
    work.mentions_groups = work.mentions_groups || kind == node_kind::local_index;
    return make(work, kind,
                kind == node_kind::size_of ? type_of<index_t>
                                           : work.keep({.kind = type_kind::index, .count = whole->of->count}),
                whole);
}

constexpr node* parse_axes_member(workspace& work, node* whole, const token& member) {
    const type& of = *whole->of;
    const word name = work.spelling(member);
    if (const int axis = lane_named(name); axis >= 0 && axis < of.count) {
        parse_no_arguments(work, member);
        return subscript_at(work, whole, axis);
    }
    if (of.kind >= type_kind::item && name == "extent") return parse_extent(work, whole, member);
    if (of.kind == type_kind::extent && name == "size") return parse_query(work, node_kind::size_of, whole, member);
    if (of.kind == type_kind::item && name == "local") return parse_query(work, node_kind::local_index, whole, member);
    if (of.kind == type_kind::group && name == "origin") return parse_query(work, node_kind::origin, whole, member);
    return of.kind == type_kind::group ? parse_phase(work, whole, member)
                                       : refuse(work, member, rule::no_such_member, given(of));
}

constexpr node* parse_sample(workspace& work, node* view, const token& member) {
    node* const position = parse_one_argument(work, member);
    const int rank = position->of->kind == type_kind::vector ? position->of->count : 1;
    if (view->of->kind == type_kind::out) return refuse(work, *view, rule::reading_an_out);
    if (rank != view->of->count) return refuse(work, *view, rule::wrong_rank, numbers(view->of->count, rank));
    return library_call(work, sampling_module, member, rank == 1 ? word{"sample_row"} : word{"sample_grid"},
                        {link(view, position), position, 2});
}

constexpr node* parse_view_member(workspace& work, node* whole, const token& member) {
    const word name = work.spelling(member);
    if (name == "clamped") return access(work, whole, parse_arguments(work), access_mode::clamped);
    if (name == "wrapped") return access(work, whole, parse_arguments(work), access_mode::wrapped);
    if (name == "mirrored") return access(work, whole, parse_arguments(work), access_mode::mirrored);
    if (name == "exclusive") return access(work, whole, parse_arguments(work), access_mode::exclusive);
    if (name == "unchecked") return access(work, whole, parse_arguments(work), access_mode::unchecked);
    if (name == "value_or") return access_or(work, whole, parse_arguments(work));
    if (name == "sample") return parse_sample(work, whole, member);
    if (name == "extent") return parse_extent(work, whole, member);
    if (name == "size") return parse_query(work, node_kind::size_of, whole, member);
    return refuse(work, member, rule::no_such_member, given(*whole->of));
}

constexpr node* parse_atomic_member(workspace& work, node* element, const token& member) {
    const word name = work.spelling(member);
    if (name == "load") {
        parse_no_arguments(work, member);
        return make(work, node_kind::atomic_load, *element->of, element);
    }
    if (name == "compare_exchange_strong") {
        node_list arguments = parse_arguments(work);
        if (!has_count(work, member, arguments, 2)) return placeholder(work);
        node* const expected = arguments.pop();
        return compare_exchange(work, element, expected, arguments.pop());
    }
    for (const atomic_member& known : atomic_members)
        if (name.view() == known.name)
            return atomic_update(work, known.op, name == "store" ? type_of<void> : *element->of, element,
                                 parse_one_argument(work, member));
    return refuse(work, *element, rule::atomic_needs_load_or_fetch);
}

constexpr node* parse_reducer_member(workspace& work, node* reducer, const token& member) {
    if (work.spelling(member) != "combine") return refuse(work, member, rule::no_such_member, given(*reducer->of));
    node* const value = initialize(work, parse_one_argument(work, member), *reducer->of->element);
    return with_effects(make_statement(work, node_kind::combine, link(reducer, value)));
}

constexpr node* parse_array_member(workspace& work, node* array, const token& member) {
    const word name = work.spelling(member);
    if (name == "at") return returned_element(work, array, parse_one_argument(work, member));
    if (name == "fill") return fill(work, array, parse_one_argument(work, member));
    if (name == "data" || name == "begin" || name == "end") return refuse(work, member, rule::pointers_are_not_allowed);
    if (name != "size" && name != "front" && name != "back")
        return refuse(work, member, rule::no_such_member, given(*array->of));
    parse_no_arguments(work, member);
    if (name == "size") return array_size(work, array, type_of<std::size_t>);
    return returned_element(work, array,
                            make_integer(work, type_of<index_t>, name == "front" ? 0 : array->of->count - 1));
}

/// `real` and `imag`, which give a part or set it.
constexpr node* parse_complex_member(workspace& work, node* whole, const token& member) {
    const int position = find_field(*whole->of, work.spelling(member));
    if (position < 0) return refuse(work, member, rule::no_such_member, given(*whole->of));
    const node_list arguments = parse_arguments(work);
    if (arguments.count == 0) return cast(work, member_at(work, whole, position), *whole->of->fields[0].of);
    whole->next = arguments.first;
    return library_call(work, complex_module, member, work.spelling(member),
                        {whole, arguments.last, arguments.count + 1});
}

constexpr node* parse_struct_member(workspace& work, node* whole, const token& member) {
    const int position = find_field(*whole->of, work.spelling(member));
    if (position >= 0) return member_at(work, whole, position);
    if (work.reader != nullptr && !work.has_failed())
        if (node* const call = work.reader->call_member(work, whole, member)) return call;
    const bool is_called = work.at->kind == token_kind::left_parenthesis;
    return refuse(work, member, is_called ? rule::member_function_needs_a_module : rule::no_such_member,
                  given(*whole->of));
}

constexpr node* parse_member(workspace& work, node* whole) {
    const token& member = work.expect_name();
    const type& of = *whole->of;
    if (is_atomic_element(*whole)) return parse_atomic_member(work, whole, member);
    if (is_complex(of)) return parse_complex_member(work, whole, member);
    if (of.kind == type_kind::reducer) return parse_reducer_member(work, whole, member);
    if (of.has_axes()) return parse_axes_member(work, whole, member);
    if (has_elements(of) && of.kind != type_kind::per_item) return parse_view_member(work, whole, member);
    if (of.kind == type_kind::array && !of.is_c_array) return parse_array_member(work, whole, member);
    return of.kind == type_kind::structure ? parse_struct_member(work, whole, member)
                                           : data_member(work, whole, member);
}

} // namespace ndsafe::detail::front_end
