#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// Reaching into things: members, lanes, axes, and the elements of arrays, views and local memory.

namespace ndsafe::detail::front_end {

constexpr node* member_at(workspace& work, node* structure, int position) {
    node* const made = make(work, node_kind::member, *structure->of->fields[position].of, structure);
    made->number = position;
    as_part_of(*structure, made);
    // The elements of a view are no part of the struct that holds it.
    if (made->of->is_accessor())
        made->root = make_variable(work, word{structure->of->fields[position].name}, *made->of);
    return made;
}

/// An element of an array or a vector, or an axis of an index, an extent, an item or a group.
constexpr node* subscript(workspace& work, node* whole, node* position) {
    const type& of = *whole->of;
    node* const children = link(whole, to_coordinate(work, position));
    if (of.has_axes()) return make(work, node_kind::subscript, type_of<index_t>, children);
    node* const made = make(work, node_kind::subscript, *of.element, children);
    made->type_is_guessed = whole->type_is_guessed;
    return as_part_of(*whole, made);
}

constexpr node* subscript_at(workspace& work, node* whole, int position) {
    return subscript(work, whole, make_integer(work, type_of<index_t>, position));
}

/// 0 for "x", and so on to 3 for "w"; or else -1.
constexpr int lane_named(word name) {
    if (name.size != 1) return -1;
    if (name.text[0] == 'w') return 3;
    return name.text[0] >= 'x' && name.text[0] <= 'z' ? name.text[0] - 'x' : -1;
}

/// `whole.name`
constexpr node* data_member(workspace& work, node* whole, const token& name) {
    const type& of = *whole->of;
    if (of.kind == type_kind::structure) {
        const int position = find_field(of, work.spelling(name));
        if (position >= 0) return member_at(work, whole, position);
    } else if (of.kind == type_kind::vector && of.count <= 4) {
        const int lane = lane_named(work.spelling(name));
        if (lane >= 0 && lane < of.count) return subscript_at(work, whole, lane);
    }
    return refuse(work, name, rule::no_such_member, given(of));
}

/// The children of an access after the first: one index, or one integer for each axis.
constexpr node_list access_position(workspace& work, const node& elements, node_list arguments) {
    const type& of = *elements.of;
    node_list position;
    if (of.kind == type_kind::per_item) {
        if (arguments.count != 1 || arguments.first->of->kind != type_kind::item)
            refuse(work, elements, rule::per_item_is_indexed_only_by_the_item);
        return arguments;
    }
    if (arguments.count == 1 && is_braced_list(*arguments.first)) arguments = items_of(*arguments.first);
    if (const type& lanes = arguments.count == 1 ? *arguments.first->of : type_of<void>;
        lanes.kind == type_kind::vector && lanes.element->is_integer())
        arguments.push(make(work, node_kind::convert, work.keep({.kind = type_kind::index, .count = lanes.count}),
                            typed_value_of(work, arguments.pop())));
    const bool is_index = arguments.count == 1 && is_position(*arguments.first->of);
    const int rank = is_index ? arguments.first->of->count : arguments.count;
    if (rank != of.count) refuse(work, elements, rule::wrong_rank, numbers(of.count, rank));
    while (arguments.count > 0)
        position.push(is_index ? arguments.pop() : to_coordinate(work, arguments.pop()));
    return position;
}

/// An element of a view or of local memory.
constexpr node* access(workspace& work, node* elements, const node_list& arguments, access_mode mode) {
    elements->next = access_position(work, *elements, arguments).first;
    node* const made = make(work, node_kind::access, *elements->of->element, elements);
    made->mode = mode;
    made->category = value_category::place;
    made->root = elements->root;
    made->is_read_only = elements->of->kind == type_kind::in;
    made->is_write_only = elements->of->kind == type_kind::out;
    return made;
}

/// `elements.value_or(fallback, position...)`
constexpr node* access_or(workspace& work, node* elements, node_list arguments) {
    const type& of = *elements->of;
    if (of.kind == type_kind::out) return refuse(work, *elements, rule::reading_an_out);
    if (of.kind == type_kind::atomic || of.kind == type_kind::shared_atomic)
        return refuse(work, *elements, rule::atomic_needs_load_or_fetch);
    if (arguments.count == 0) return refuse(work, *elements, rule::wrong_rank, numbers(of.count, 0));
    node* const fallback = initialize(work, arguments.pop(), *of.element);
    node_list position = access_position(work, *elements, arguments);
    position.push(fallback);
    elements->next = position.first;
    node* const made = make(work, node_kind::access, *of.element, elements);
    made->mode = access_mode::value_or;
    return made;
}

/// An element that a member function gives by reference, which does not keep a temporary alive.
constexpr node* returned_element(workspace& work, node* whole, node* position) {
    node* const made = subscript(work, whole, position);
    if (made->category == value_category::value && !whole->of->is_c_array && !whole->of->has_axes())
        made->category = value_category::choice;
    return made;
}

/// `whole[position]`
constexpr node* brackets(workspace& work, node* whole, node* position) {
    const type& of = *whole->of;
    if (has_elements(of)) return access(work, whole, {position, position, 1}, access_mode::checked);
    if (of.kind == type_kind::array || of.kind == type_kind::vector || of.has_axes())
        return returned_element(work, whole, position);
    if (work.reader != nullptr)
        if (node* const call =
                work.reader->call_operator(work, word{"["}, whole->offset, whole, {position, position, 1}))
            return call;
    return refuse(work, *whole, rule::type_is_not_allowed_here, given(of));
}

} // namespace ndsafe::detail::front_end
