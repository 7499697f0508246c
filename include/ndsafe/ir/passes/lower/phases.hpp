#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/arithmetic.hpp>
#include <ndsafe/ir/passes/lower/exact_sums.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>

// A group and its phases.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// The item, or the group, at the position that the skeleton has come to.
inline meaning current_position(walker& walk, type_kind kind, int rank) {
    meaning unit{.of = &position_type(kind, rank), .within = kind == type_kind::group ? the_groups : the_range};
    for (int axis = 0; axis < rank; ++axis)
        unit.axes.push_back(walk.add({.code = opcode::position, .of = &type_of<index_t>, .number = axis}));
    if (kind != type_kind::group) return unit;
    for (int axis = 0; axis < rank; ++axis) {
        unit.axes.push_back(
            walk.binary(operation::multiply, unit.axes[to_size(axis)], walk.index(walk.code.group[axis])));
        walk.code[unit.axes.back()].name = text("origin_", axis_names[axis]);
    }
    for (int axis = 0; axis < rank; ++axis)
        unit.axes.push_back(walk.add({.code = opcode::items_in_range, .of = &type_of<index_t>, .number = axis}));
    return unit;
}

inline id counter_below(walker& walk, id size, int axis) {
    return walk.add({.code = opcode::counter, .of = &type_of<index_t>, .operands = {size}, .number = axis});
}

/// What each item of a group does in a phase. Its result, if it `gives` one, is the function's.
inline region item_phase(walker& walk, const meaning& group, const meaning& phase, const type& gives) {
    return walk.nest([&] {
        const int rank = group.of->count;
        meaning item{.of = &position_type(type_kind::item, rank), .within = the_range};
        ids local;
        for (int axis = 0; axis < rank; ++axis) {
            const id size = walk.add({.code = opcode::items_in_range, .of = &type_of<index_t>, .number = axis});
            local.push_back(counter_below(walk, size, axis));
            item.axes.push_back(walk.binary(operation::add, group.numbers(1)[to_size(axis)], local.back()));
            walk.code[item.axes.back()].name = axis_names[axis];
        }
        item.axes.append(local.begin(), local.end());
        walk.blamed = item;
        // A view's own elements have no coordinates, so this is how the skeleton learns the item's.
        walk.add({.code = opcode::at_item, .operands = item.numbers()});
        const id result = convert(walk, walk.call(phase, {item}), gives).data;
        walk.blamed = group;
        return result;
    });
}

inline void lower_for_indices(walker& walk, const meaning& extent, const meaning& phase) {
    instruction made{opcode::for_indices};
    for (const id size : extent.numbers())
        made.operands.push_back(extreme(walk, operation::maximum, size, walk.index(0)));
    made.regions.push_back(walk.nest([&] {
        meaning index{.of = &position_type(type_kind::index, extent.of->count)};
        for (int axis = 0; axis < extent.of->count; ++axis)
            index.axes.push_back(counter_below(walk, made.operands[to_size(axis)], axis));
        walk.call(phase, {index});
        return id::none;
    }));
    made.operands.push_back(product_of(walk, made.operands));
    walk.add(std::move(made));
}

/// Combines two values of one type: by the operation of `n`, or by a function.
inline id combined(walker& walk, const node& n, const meanings& arguments, id a, id b) {
    if (n.op != operation::none) return wrapping(walk, n.op, a, b);
    const meaning& function = n.kind == node_kind::group_fold ? arguments[2] : arguments.back();
    const type& of = walk.type_of_value(a);
    return convert(walk, walk.call(function, {walk.value(a), walk.value(b)}), of).data;
}

/// The phase that follows a scan of signed integers, and checks its sums.
inline void check_scan(walker& walk, const meaning& tile) {
    const id pairs = walk.index(tile.of->shape.product() - 1);
    const auto element = [&](id number) {
        ids operands{tile.data};
        for (int axis = 0; axis < tile.of->count; ++axis) {
            const id size = walk.index(tile.of->shape[axis]);
            const bool is_last = axis + 1 == tile.of->count;
            operands.push_back(is_last ? number : walk.binary(operation::remainder, number, size));
            if (!is_last) number = walk.binary(operation::divide, number, size);
        }
        return walk.load(walk.add({opcode::slot, tile.of->element, std::move(operands)}));
    };
    walk.add({.code = opcode::for_indices,
              .operands = {pairs, pairs},
              .regions = {walk.nest([&] {
                  const id first = counter_below(walk, pairs, 0), earlier = element(first);
                  check_prefix_sums(walk, earlier, element(walk.binary(operation::add, first, walk.index(1))));
                  return id::none;
              })}});
}

inline void lower_scan(walker& walk, const node& n, const meanings& arguments, region combine) {
    const meaning& tile = arguments[1];
    ids operands{tile.data};
    if (arguments.size() > 2 && arguments[2].of->is_data()) operands.push_back(arguments[2].data);
    walk.add({.code = opcode::scan, .operands = std::move(operands), .regions = {std::move(combine)}});
    if (n.op == operation::add && has_signed_lanes(*tile.of->element)) check_scan(walk, tile);
}

inline meaning lower_phase(walker& walk, const node& n) {
    const meanings arguments = walk.read_all(n.first);
    const meaning& group = arguments[0];
    const auto combine = [&](const type& of) {
        return walk.nest([&] {
            const id first = walk.add({.code = opcode::parameter, .of = &of, .number = 0, .name = "a"});
            return combined(walk, n, arguments, first,
                            walk.add({.code = opcode::parameter, .of = &of, .number = 1, .name = "b"}));
        });
    };
    if (n.kind == node_kind::for_each_index) lower_for_indices(walk, arguments[1], arguments[2]);
    if (n.kind == node_kind::for_each_item)
        walk.add({.code = opcode::for_items, .regions = {item_phase(walk, group, arguments[1], type_of<void>)}});
    if (n.kind == node_kind::group_scan) lower_scan(walk, n, arguments, combine(*arguments[1].of->element));
    if (n.kind != node_kind::group_reduce && n.kind != node_kind::group_fold) return {};

    const region each = item_phase(walk, group, arguments.back(), *n.of);
    const exact_sum sum{walk, *n.of};
    const bool is_exact =
        n.kind == node_kind::group_reduce && n.op == operation::add && may_overflow_in_group(walk.code, each.result);
    const type& kept = is_exact ? sum.words() : *n.of;
    const id total = walk.variable_of(kept, "total").data;
    walk.add({.code = opcode::for_items,
              .operands = {total},
              .regions = {is_exact ? sum.widened(each) : each, combine(kept)}});
    walk.add({.code = opcode::join, .operands = {total}, .regions = {combine(kept)}});
    const id result = is_exact ? sum.narrowed(walk.load(total)) : walk.load(total);
    return walk.value(n.kind == node_kind::group_fold ? combined(walk, n, arguments, arguments[1].data, result)
                                                      : result);
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
