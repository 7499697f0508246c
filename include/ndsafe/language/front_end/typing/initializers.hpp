#pragma once

#include <ndsafe/core/pair.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>
#include <initializer_list>
#include <utility>

// Braces. The parser leaves them as an untyped `construct`, which becomes a value once its type is known.

namespace ndsafe::detail::front_end {

constexpr bool is_braced_list(const node& written) {
    return written.written == written_as::braces && written.of->kind == type_kind::none;
}

constexpr node_list items_of(const node& list) {
    return {.first = list.first, .count = static_cast<int>(list.number)};
}

/// Whether braces list the parts of such a value. A half and a complex number are structs only to the device.
constexpr bool has_parts(const type& of) {
    return of.kind == type_kind::array || (of.kind == type_kind::structure && !is_half(of) && !is_complex(of));
}

constexpr int find_field(const type& structure, word name) {
    for (int k = 0; k < structure.count; ++k)
        if (word{structure.fields[k].name} == name) return k;
    return -1;
}

constexpr node* from_list(workspace& work, const node& list, const type& to);

/// Converts an expression or braces, as `T x = written` does.
constexpr node* initialize(workspace& work, node* written, const type& to) {
    return is_braced_list(*written) ? from_list(work, *written, to) : convert(work, written, to);
}

constexpr node* default_value(workspace& work, const type& of, int offset);

/// The value of a part of an array or a struct that its braces leave out.
constexpr node* default_part(workspace& work, const type& whole, int position, int offset) {
    if (whole.kind == type_kind::array) return default_value(work, *whole.element, offset);
    if (is_pair(whole)) return default_value(work, *whole.fields[position].of, offset);
    if (!whole.has_initializers) return make_zero(work, *whole.fields[position].of);
    if (work.reader != nullptr)
        if (node* const value = work.reader->default_member(work, whole, position, offset)) return value;
    work.fail_at(offset, rule::struct_needs_every_member_initialized, word{whole.name}, given(whole));
    return placeholder(work);
}

/// Makes an array or a struct of its first parts, and of the default values of the others.
constexpr node* complete_aggregate(workspace& work, node_list parts, const type& of, int offset) {
    if (has_hidden_defaults(of))
        for (int weight = 0; parts.count < of.count && weight <= max_nodes && !work.has_failed();
             weight += parts.last->weight)
            parts.push(default_part(work, of, parts.count, offset));
    return make(work, node_kind::construct, of, parts.first);
}

constexpr node* call_constructor(workspace& work, const node_list& arguments, const type& of, int offset) {
    if (work.reader != nullptr)
        if (node* const made = work.reader->call_constructor(work, arguments, of, offset)) return made;
    work.fail_at(offset,
                 arguments.count == 0 ? rule::struct_needs_every_member_initialized
                                      : rule::struct_constructors_do_not_run_on_the_device,
                 word{of.name}, given(of));
    return placeholder(work);
}

/// The value of `T{}`.
constexpr node* default_value(workspace& work, const type& of, int offset) {
    if (of.is_accessor()) work.fail_at(offset, rule::expected_an_initializer, "this view");
    if (!has_hidden_defaults(of)) return make_zero(work, of);
    work.descend();
    node* const made =
        of.is_aggregate ? complete_aggregate(work, {}, of, offset) : call_constructor(work, {}, of, offset);
    work.ascend();
    made->written = written_as::braces;
    return made;
}

/// Builds an array or a struct from as many of `items` as it has room for. The braces of a part may be left out,
/// but not in a pair, whose constructor makes each part from one value.
constexpr node* take_aggregate(workspace& work, node_list& items, const type& to, int offset) {
    if (!to.is_aggregate) {
        work.fail_at(offset, rule::struct_constructors_do_not_run_on_the_device, word{to.name}, given(to));
        return placeholder(work);
    }
    node_list parts;
    work.descend();
    while (parts.count < to.count && items.count > 0 && !work.has_failed()) {
        const type& part = to.kind == type_kind::array ? *to.element : *to.fields[parts.count].of;
        const node& next = *items.first;
        if (next.written == written_as::designator) {
            const int named = to.kind == type_kind::structure ? find_field(to, word{next.spelling}) : -1;
            if (named < parts.count) work.fail_at(next.offset, rule::no_such_member, word{next.spelling}, given(to));
            parts.push(named == parts.count ? initialize(work, items.pop()->first, part)
                                            : default_part(work, to, parts.count, offset));
        } else if (has_parts(part) && part.is_aggregate && !is_pair(to) && !is_braced_list(next) &&
                   !same_type(*next.of, part)) {
            parts.push(take_aggregate(work, items, part, offset));
        } else {
            parts.push(initialize(work, items.pop(), part));
        }
    }
    work.ascend();
    return complete_aggregate(work, parts, to, offset);
}

/// Builds a vector, an index or an extent from one value for each lane or axis.
constexpr node* take_lanes(workspace& work, node_list& items, const type& to, int offset) {
    if (items.count != to.count) {
        work.fail_at(offset, rule::wrong_argument_count, "the constructor", numbers(to.count, items.count));
        return placeholder(work);
    }
    node_list lanes;
    while (items.count > 0)
        lanes.push(to.kind == type_kind::vector ? convert(work, items.pop(), *to.element)
                                                : to_coordinate(work, items.pop()));
    return make(work, node_kind::construct, to, lanes.first);
}

/// Whether one value in braces or parentheses is the whole object, and not its first part.
constexpr bool is_whole(const node& item, const type& to) {
    if (is_braced_list(item) || item.written == written_as::designator) return false;
    return !has_parts(to) || same_type(*item.of, to);
}

/// The value of `T(items...)`.
constexpr node* construct(workspace& work, node_list items, const type& to, int offset) {
    if (items.count == 1 && is_whole(*items.first, to)) return cast(work, items.pop(), to);
    if (!is_plain_value(to) && !to.holds_views) {
        work.fail_at(offset, rule::type_is_not_allowed_here, "this value", given(to));
        return placeholder(work);
    }
    if (items.count == 0) return default_value(work, to, offset);
    if (!to.is_aggregate) return call_constructor(work, items, to, offset);
    if (to.is_scalar()) return refuse(work, *items.first, rule::too_many_initializers, given(to));
    node* const made = to.kind == type_kind::array || to.kind == type_kind::structure
                           ? take_aggregate(work, items, to, offset)
                           : take_lanes(work, items, to, offset);
    return items.count == 0 ? made : refuse(work, *items.first, rule::too_many_initializers, given(to));
}

constexpr node* from_list(workspace& work, const node& list, const type& to) {
    node_list items = items_of(list);
    // A std::array is a struct around a C array, so braces that come first belong to that C array.
    if (to.kind == type_kind::array && !to.is_c_array && items.count > 0 && is_braced_list(*items.first)) {
        if (items.count > 1) return refuse(work, *items.first->next, rule::too_many_initializers, given(to));
        items = items_of(*items.first);
    }
    // Braces put a constructor's arguments in order, but it may read a choice only once all of them have been
    // evaluated.
    bool orders_call = !to.is_aggregate && items.count > 1;
    for (const node* item = items.first; orders_call && item != nullptr; item = item->next)
        orders_call = item->category != value_category::choice;
    // That of a pair takes references, and so reads any variable only then.
    bool is_ordered = true;
    for (const node* item = items.first; is_pair(to) && item != nullptr; item = item->next)
        is_ordered = is_ordered && item->category == value_category::value;
    node* const made = construct(work, items, to, list.offset);
    if ((made->kind == node_kind::construct && is_ordered) || orders_call) made->written = written_as::braces;
    return made;
}

constexpr const type& make_array_type(workspace& work, const type& element, std::int64_t count, bool is_c_array) {
    if (!element.is_data()) work.fail_at(work.at->offset, rule::type_is_not_allowed_here, "an array", given(element));
    if (work.has_failed()) return type_of<int[1]>;
    const std::int64_t most = max_array_bytes / element.size;
    if (count < 1 || count > most) work.fail_on(*work.at, rule::array_size_is_out_of_range, numbers(most, count));
    int dimensions = 0;
    for (const type* inner = &element; inner->kind == type_kind::array; inner = inner->element)
        if (++dimensions == max_nesting)
            work.fail_on(*work.at, rule::nesting_is_too_deep, numbers(max_nesting, max_nesting + 1));
    return work.has_failed() ? type_of<int[1]> : work.keep(array_type(element, static_cast<int>(count), is_c_array));
}

/// What is left of `room` after the members of a type at all levels, or a negative number, as also if they nest
/// too deep. An array counts once.
constexpr int room_after_members(const type& of, int room, int depth = 0) {
    if (depth > max_nesting) return -1;
    if (of.kind == type_kind::array) return room_after_members(*of.element, room, depth + 1);
    for (int k = 0; of.kind == type_kind::structure && k < of.count && room >= 0; ++k)
        room = room_after_members(*of.fields[k].of, room - 1, depth + 1);
    return room;
}

constexpr const type& keep_struct(workspace& work, const type& made, int offset) {
    if (made.size > max_array_bytes || room_after_members(made, max_members) < 0)
        work.fail_at(offset, rule::struct_is_too_large, word{made.name}, numbers(max_members, 0));
    return work.has_failed() ? type_of<std::pair<int, int>> : work.keep(made);
}

/// A pair or a complex number, as `like` is, with these members.
constexpr const type& instance_like(workspace& work, const type& like, const type& first, const type& second) {
    for (const type* member : {&first, &second})
        if (is_pair(like) ? !member->is_data() || member->is_c_array : member->kind != type_kind::floating)
            work.fail_at(work.at->offset, rule::type_is_not_allowed_here, "this type", given(*member));
    if (work.has_failed()) return like;
    if (is_complex(like)) return complex_type(first);
    field* const members = work.parameter_lists.make()->allocate(2);
    members[0] = {"first", &first};
    members[1] = second_of_pair(first, second);
    return keep_struct(work, pair_type(members), work.at->offset);
}

/// The type that `nd::index{x, y}`, `std::array{a, b}` or `std::pair{a, b}` has. `pattern` gives only the template.
constexpr const type& deduce_from(workspace& work, const node_list& items, const type& pattern) {
    if (items.count == 1 && items.first->of->kind == pattern.kind && items.first->of->identity == pattern.identity)
        return *items.first->of;
    if (pattern.kind == type_kind::structure) {
        if (items.count == 0 || (items.count == 1 && is_pair(pattern)))
            work.fail_on(*work.at, rule::expected_an_initializer);
        if (work.has_failed()) return pattern;
        node* const second = items.count > 1 ? items.first->next : items.first;
        return instance_like(work, pattern, *typed_value_of(work, items.first)->of, *typed_value_of(work, second)->of);
    }
    if (pattern.kind == type_kind::array) {
        if (items.count > 0) typed_value_of(work, items.first);
        return make_array_type(work, items.count > 0 ? *items.first->of : type_of<int>, items.count, false);
    }
    const int rank = items.count == 1 && items.first->of->has_axes() ? items.first->of->count : items.count;
    if (rank < 1 || rank > max_rank) work.fail_on(*work.at, rule::array_size_is_out_of_range, numbers(max_rank, rank));
    return work.has_failed() ? type_of<int> : work.keep({.kind = pattern.kind, .count = rank});
}

} // namespace ndsafe::detail::front_end
