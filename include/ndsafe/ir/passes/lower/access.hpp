#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/arithmetic.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>

#include <string>

// From a position in a view, a `shared` or an array to a guarded place. Every check is made here, and later passes take
// out those that cannot fail.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// One of the numbers that describe a view.
inline id number_of_view(walker& walk, std::size_t view, argument::source what, std::string_view label, int axis = 0) {
    return walk.add({.code = opcode::argument,
                     .of = &type_of<index_t>,
                     .number = walk.all[view].shape.extent.empty() ? 0 : 1,
                     .name = text(walk.code.view_names[view], "_", label),
                     .source = {what, view, axis}});
}

/// The extent of an accessor or a `shared`.
inline ids extent_of(walker& walk, const meaning& target) {
    ids sizes;
    for (int axis = 0; axis < target.of->count; ++axis)
        sizes.push_back(target.view == no_operand ? walk.index(target.of->shape[axis])
                                                  : number_of_view(walk, target.view, argument::source::extent,
                                                                   text("extent_", axis_names[axis]), axis));
    return sizes;
}

inline id is_within(walker& walk, const ids& index, const ids& extent, bool may_stray = false) {
    id all = id::none;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
        const id test = walk.add({opcode::within, &type_of<bool>, {index[axis], extent[axis]}});
        walk.code[test].set(mark::may_stray, may_stray);
        all = walk.both(all, test);
    }
    return all;
}

inline id check_bounds(walker& walk, std::string name, const ids& index, const ids& extent) {
    return walk.check(is_within(walk, index, extent), fault_kind::read, std::move(name), index, extent);
}

/// Checks that this device holds the layer of a slab that `position` lies in.
inline id check_halo(walker& walk, std::size_t view, const ids& position) {
    const ids held{number_of_view(walk, view, argument::source::held_first, "held_first"),
                   number_of_view(walk, view, argument::source::held_end, "held_end")};
    const id layer = walk.binary(operation::subtract, position.back(), held[0]);
    const id is_held = is_within(walk, {layer}, {walk.binary(operation::subtract, held[1], held[0])});
    return walk.check(is_held, fault_kind::halo, walk.code.view_names[view], position, held);
}

/// Calls the function behind a computed view, if `guard` holds.
inline meaning compute_element(walker& walk, std::size_t view, const ids& position, std::size_t within, id guard) {
    const meaning index{
        .of = &position_type(type_kind::index, walk.all[view].rank), .axes = position, .within = within};
    const auto element = [&] { return walk.load(walk.call(walk.operand_meaning(view + 1), {index})).data; };
    if (guard == id::none) return walk.value(element());
    const region computed = walk.nest(element);
    return walk.value(walk.branch(guard, computed, walk.nest([&] { return walk.zero(*walk.all[view].of); })));
}

inline meaning place_in_view(walker& walk, const meaning& target, ids position, id guard) {
    const type& of = *target.of->element;
    instruction made{.code = opcode::element,
                     .of = &of,
                     .operands = std::move(position),
                     .guard = guard,
                     .name = walk.code.view_names[target.view],
                     .view = target.view};
    made.set(mark::own, made.operands.empty());
    made.set(mark::read_only, target.of->kind == type_kind::in);
    return {&of, walk.add(std::move(made)), true};
}

/// Says that the view has the extent of `within`. With no such extent, it only says that the view is indexed freely.
inline void note_extent(walker& walk, std::size_t view, std::size_t within) {
    walk.add({.code = opcode::same_extent, .name = walk.code.view_names[view], .view = view, .within = within});
}

/// The element of `target` at `position`, for use where `guard` holds.
inline meaning element_at(walker& walk, const meaning& target, ids position, id guard = id::none) {
    const std::size_t view = target.view;
    if (view == no_operand) {
        position.insert(position.begin(), target.data);
        return {target.of->element, walk.add({opcode::slot, target.of->element, std::move(position), guard}), true};
    }
    if (walk.all[view].kind == operand_kind::computed) {
        note_extent(walk, view, no_operand);
        return compute_element(walk, view, position, view, guard);
    }
    if (walk.all[view].is_slab) guard = walk.both(guard, check_halo(walk, view, position));
    return place_in_view(walk, target, std::move(position), guard);
}

/// The element of a view at a position that is known to lie within an extent, which the view must then have.
inline meaning element_within(walker& walk, const meaning& target, const meaning& position) {
    note_extent(walk, target.view, position.within);
    if (walk.all[target.view].kind == operand_kind::computed)
        return compute_element(walk, target.view, position.numbers(), position.within, id::none);
    return position.within == the_range ? place_in_view(walk, target, {}, id::none)
                                        : element_at(walk, target, position.numbers());
}

inline id clamp_to(walker& walk, id coordinate, id size) {
    const id last = walk.binary(operation::subtract, size, walk.index(1));
    return extreme(walk, operation::maximum, extreme(walk, operation::minimum, coordinate, last), walk.index(0));
}

/// Wraps or mirrors a coordinate. A negative one is counted from the other side, which cannot overflow.
inline id repeat_within(walker& walk, id coordinate, id size, bool mirrors) {
    const id is_before = walk.binary(operation::less, coordinate, walk.index(0));
    const id distance = extreme(walk, operation::maximum, coordinate, walk.unary(operation::bit_not, coordinate));
    const id rest = walk.binary(operation::remainder, distance, size);
    id is_reversed = is_before;
    if (mirrors) {
        const id repeats = walk.binary(operation::divide, distance, size);
        is_reversed = walk.convert(walk.binary(operation::bit_and, repeats, walk.index(1)), type_of<bool>);
    }
    const id last = walk.binary(operation::subtract, size, walk.index(1));
    return walk.select(is_reversed, walk.binary(operation::subtract, last, rest), rest);
}

/// The coordinate within `size`, which is not 0, that any other stands for. The interior needs none of the work.
inline id fold_into(walker& walk, id coordinate, id size, access_mode mode) {
    const bool clamps = mode == access_mode::clamped;
    const id is_inside = clamps ? walk.add({opcode::known_within, &type_of<bool>, {coordinate, size}})
                                : is_within(walk, {coordinate}, {size}, true);
    return walk.branch(is_inside, builder::giving(coordinate), walk.nest([&] {
        return clamps ? clamp_to(walk, coordinate, size)
                      : repeat_within(walk, coordinate, size, mode == access_mode::mirrored);
    }));
}

/// The name by which the text knows what `n` stands for.
inline std::string spelled_name(const node& n) {
    if (n.kind == node_kind::name) return std::string{n.declared->name};
    if (n.first == nullptr || n.kind == node_kind::construct) return "an array";
    if (n.kind == node_kind::member) return text(spelled_name(*n.first), ".", n.first->of->fields[n.number].name);
    return spelled_name(*n.first) + (n.kind == node_kind::access || n.kind == node_kind::subscript ? "[]" : "");
}

/// Checks a position in a view or a `shared`, which the text at hand knows as `name`.
inline id check_access(walker& walk, const meaning& target, const std::string& name, const ids& position,
                       const ids& extent) {
    const id guard = check_bounds(walk, name, position, extent);
    if (target.kernels_name != name) walk.code.sites.back().argument = target.kernels_name;
    return guard;
}

inline meaning accessed_element(walker& walk, const node& n) {
    const meaning target = walk.evaluate(*n.first);
    meanings given = walk.read_all(n.first->next);
    if (target.of->kind == type_kind::per_item) return element_at(walk, target, given[0].numbers(1));
    const id fallback = n.mode == access_mode::value_or ? given.back().data : id::none;
    if (n.mode == access_mode::value_or) given.pop_back();

    const bool is_plain = n.mode < access_mode::clamped;
    if (is_plain && given[0].within != no_operand && target.view != no_operand)
        return element_within(walk, target, given[0]);
    ids position = given[0].of->has_axes() ? given[0].numbers() : ids{};
    for (std::size_t axis = position.size(); axis < given.size(); ++axis)
        position.push_back(walk.convert(given[axis].data, type_of<index_t>));
    if (n.mode == access_mode::unchecked) return element_at(walk, target, position);

    const ids extent = extent_of(walk, target);
    if (n.mode == access_mode::value_or) {
        const id is_inside = is_within(walk, position, extent, true);
        const region inside = walk.nest([&] { return walk.load(element_at(walk, target, position)).data; });
        return walk.value(walk.branch(is_inside, inside, builder::giving(fallback)));
    }
    if (is_plain || (target.view != no_operand && walk.all[target.view].shape.extent.empty()))
        return element_at(walk, target, position, check_access(walk, target, spelled_name(*n.first), position, extent));
    for (std::size_t axis = 0; axis < position.size(); ++axis)
        position[axis] = fold_into(walk, position[axis], extent[axis], n.mode);
    return element_at(walk, target, position);
}

inline meaning lower_access(walker& walk, const node& n) {
    meaning element = accessed_element(walk, n);
    if (element.is_place) walk.code[element.data].set(mark::exclusive, is_vouched_for(n.mode));
    return element;
}

/// An element of an array, a lane of a vector, or one number of an index, extent, item or group.
inline meaning lower_subscript(walker& walk, const node& n) {
    const meaning whole = walk.evaluate(*n.first);
    const id k = walk.convert(walk.read(*n.first->next).data, type_of<index_t>);
    const int count = whole.of->count;
    const instruction& known = walk.code[k];
    const bool is_good = known.code == opcode::integer && known.number >= 0 && known.number < count;
    const id guard = is_good ? id::none : check_bounds(walk, spelled_name(*n.first), {k}, {walk.index(count)});
    if (is_good && whole.of->has_axes()) return {n.of, whole.axes[to_size(known.axis())], whole.is_place};
    if (is_good && walk.code[whole.data].code == opcode::assemble)
        return walk.value(lane_of(walk, whole.data, known.axis()));
    if (!whole.of->has_axes()) return {n.of, walk.add({opcode::lane, n.of, {whole.data, k}, guard}), true};

    const ids numbers = walk.load(whole).numbers();
    id picked = walk.index(0);
    for (int axis = 0; axis < count; ++axis)
        picked = walk.select(walk.binary(operation::equal, k, walk.index(axis)), numbers[to_size(axis)], picked);
    return walk.value(picked);
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
