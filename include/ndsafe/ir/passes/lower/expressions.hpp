#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/access.hpp>
#include <ndsafe/ir/passes/lower/arithmetic.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>
#include <ndsafe/ir/passes/lower/phases.hpp>

// One function for each kind of expression that needs more than a line.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline meaning lower_conversion(walker& walk, const node& n, bool has_doubles) {
    if (n.of->kind == type_kind::none) return walk.evaluate(*n.first), meaning{};
    // `float half = 0.5;` must work on a device without doubles.
    const bool is_negated = n.first->kind == node_kind::unary && n.first->op == operation::negate;
    const node& literal = is_negated ? *n.first->first : *n.first;
    if (has_doubles || literal.kind != node_kind::floating_literal ||
        !(same_type(*n.of, type_of<float>) || is_half(*n.of)))
        return convert(walk, walk.read(*n.first), *n.of);
    const id single = walk.floating(type_of<float>, literal.spelling);
    return walk.value(convert_data(walk, unary(walk, is_negated ? operation::negate : operation::none, single), *n.of));
}

/// `?:`, of which only the chosen side has its effects.
inline meaning lower_conditional(walker& walk, const node& n) {
    if (&n == walk.choice) return walk.evaluate(*walk.chosen);
    const id condition = walk.read(*n.first).data;
    const node &yes = *n.first->next, &no = *yes.next;
    if (walk.code[condition].code == opcode::integer) return walk.read(walk.code.is_constant(condition, 0) ? no : yes);

    const bool needs_variable = !n.of->is_data() && n.of->kind != type_kind::none;
    const meaning chosen = needs_variable ? walk.variable_of(*n.of, "chosen") : meaning{};
    const auto side = [&](const node& expression) {
        return walk.nest([&] {
            const meaning result = walk.read(expression);
            if (needs_variable) walk.store(chosen, result);
            return n.of->is_data() ? result.data : id::none;
        });
    };
    const region first = side(yes);
    const id branch = walk.branch(condition, first, side(no));
    return n.of->is_data() ? walk.value(branch) : walk.load(chosen);
}

/// A member or a subscript. That of `c ? a[j] : a[k]` reads only this part of an element, as it does in C++, since
/// other items may be writing the rest.
inline meaning lower_part(walker& walk, const node& n, meaning (*lower)(walker&, const node&)) {
    const node* whole = n.first;
    while (whole->kind == node_kind::member || whole->kind == node_kind::subscript)
        whole = whole->first;
    const node& fork = whole == walk.choice ? *walk.chosen : *whole;
    if (fork.kind != node_kind::conditional || fork.category != value_category::choice || !fork.of->is_data())
        return lower(walk, n);

    const id condition = walk.read(*fork.first).data;
    const auto side = [&](const node* chosen) {
        return walk.nest([&] {
            const node *const outer = std::exchange(walk.choice, whole), *const outer_side =
                                                                             std::exchange(walk.chosen, chosen);
            const id part = walk.load(lower_part(walk, n, lower)).data;
            walk.choice = outer;
            walk.chosen = outer_side;
            return part;
        });
    };
    const region first = side(fork.first->next);
    return walk.value(walk.branch(condition, first, side(fork.first->next->next)));
}

inline id lower_logical(walker& walk, const node& n) {
    const id left = walk.read(*n.first).data;
    const bool is_and = n.op == operation::logical_and;
    const region settled = builder::giving(walk.integer(type_of<bool>, is_and ? 0 : 1));
    const region right = walk.nest([&] { return walk.read(*n.first->next).data; });
    return walk.branch(left, is_and ? right : settled, is_and ? settled : right);
}

/// Assignment, `op=`, `++` and `--`. The right side is evaluated first, as in C++17.
inline meaning lower_assignment(walker& walk, const node& n) {
    // The `=` of a class takes a reference, and so copies only once the left side has been evaluated.
    const node& source = *n.first->next;
    const bool copies_last = n.kind == node_kind::assign && n.first->has_effects && !source.of->is_scalar() &&
                             source.category == value_category::place;
    meaning right = copies_last ? walk.evaluate(source) : walk.read(source);
    meaning place = walk.evaluate(*n.first);
    if (copies_last) right = walk.load(right);
    place.stored = right.data;
    if (!place.is_place)
        throw source_error{text(walk.where, " assigns to ", spelled_name(*n.first), ", which is fixed on a device")};
    if (n.kind == node_kind::assign) return walk.store(place, right), place;
    const meaning old = walk.load(place);
    const meaning changed = binary(walk, n.op, convert(walk, old, *n.computed_in), right);
    walk.store(place, convert(walk, changed, *place.of));
    return n.kind == node_kind::post_update ? old : place;
}

inline ids data_of(const meanings& values) {
    ids all;
    for (const meaning& each : values)
        all.push_back(each.data);
    return all;
}

inline meaning lower_construction(walker& walk, const node& n) {
    if (n.of->holds_views) return walk.struct_of_views(*n.of, walk.read_all(n.first));
    ids parts = data_of(walk.read_all(n.first));
    if (n.of->is_scalar()) return walk.value(parts.empty() ? walk.zero(*n.of) : convert_data(walk, parts[0], *n.of));
    if (n.of->has_axes()) {
        for (id& part : parts)
            part = walk.convert(part, type_of<index_t>);
        parts.resize(to_size(n.of->count), walk.index(0));
        return {.of = n.of, .axes = parts};
    }
    if (n.of->kind == type_kind::vector && parts.size() == 1) parts.assign(to_size(n.of->count), parts[0]);
    return walk.value(walk.add({opcode::assemble, n.of, std::move(parts)}));
}

/// The extent of anything that has one.
inline ids sizes_of(walker& walk, const meaning& whole) {
    if (whole.of->kind == type_kind::extent) return whole.axes;
    if (whole.of->kind == type_kind::group) return whole.numbers(2);
    if (whole.of->kind != type_kind::item) return extent_of(walk, whole);
    ids sizes;
    for (int axis = 0; axis < whole.of->count; ++axis)
        sizes.push_back(walk.add({.code = opcode::argument,
                                  .of = &type_of<index_t>,
                                  .number = 1,
                                  .name = setting_name(setting::whole, axis),
                                  .source = argument::of(setting::whole, axis)}));
    return sizes;
}

inline meaning lower_local_index(walker& walk, const node& n) {
    const meaning item = walk.read(*n.first);
    if (std::ssize(item.axes) == item.of->count)
        throw source_error{text(walk.where, " asks for local() of an item that is in no group's phase")};
    return {.of = n.of, .axes = item.numbers(1)};
}

inline meaning lower_member(walker& walk, const node& n) {
    const meaning whole = walk.evaluate(*n.first);
    if (whole.members != nullptr) return (*whole.members)[to_size(n.number)];
    // A member of a struct that was assembled from values is that value, so a constant stays one.
    const instruction& made = walk.code[whole.data];
    if (made.code == opcode::assemble && n.number < std::ssize(made.operands))
        return walk.value(made.operands[to_size(n.number)]);
    return {n.of, walk.add({.code = opcode::member, .of = n.of, .operands = {whole.data}, .number = n.number}), true};
}

inline void lower_swap(walker& walk, const node& n) {
    const meaning a = walk.evaluate(*n.first), b = walk.evaluate(*n.first->next);
    const meaning old = walk.load(a);
    walk.store(a, walk.load(b));
    walk.store(b, old);
}

inline void lower_print(walker& walk, const node& n) {
    ids arguments;
    for (const node* a = n.first; a != nullptr; a = a->next) {
        // A device promotes a float by itself, and may have no double to promote it to.
        const bool is_promoted_float = a->kind == node_kind::convert && same_type(*a->first->of, type_of<float>) &&
                                       a->of->kind == type_kind::floating;
        arguments.push_back(walk.read(is_promoted_float ? *a->first : *a).data);
    }
    walk.add({.code = opcode::print, .operands = std::move(arguments)});
}

/// Gives whether the element had the bits of `expected`, which otherwise gets its value.
inline id lower_compare_exchange(walker& walk, instruction update, const meaning& expected) {
    const id guess = update.operands.push_back(walk.load(expected).data), old = walk.write(std::move(update));
    const type& bits = expected.of->size == 8 ? type_of<std::uint64_t> : type_of<std::uint32_t>;
    const id guessed_bits = walk.add({opcode::bit_cast, &bits, {guess}});
    const id is_same = walk.binary(operation::equal, guessed_bits, walk.add({opcode::bit_cast, &bits, {old}}));
    walk.branch(walk.unary(operation::logical_not, is_same),
                walk.nest([&] { return walk.store(expected, walk.value(old)), id::none; }));
    return is_same;
}

inline meaning lower_atomic_update(walker& walk, const node& n) {
    // The right side of `+=` is evaluated first, but the object of a member call is.
    const bool is_operator = n.of->kind == type_kind::none && n.op != operation::none;
    id operand = is_operator ? walk.read(*n.first->next).data : id::none;
    const meaning place = walk.evaluate(*n.first);
    operand = convert_data(walk, is_operator ? operand : walk.read(*n.first->next).data, *place.of);
    if (n.op == operation::subtract)
        operand = place.of->is_integer() ? walk.binary(operation::subtract, walk.zero(*place.of), operand)
                                         : walk.unary(operation::negate, operand);
    const instruction update{.code = opcode::atomic_update,
                             .of = place.of,
                             .operands = {place.data, operand},
                             .op = n.op == operation::subtract ? operation::add : n.op};
    const id result = n.op == operation::equal
                          ? lower_compare_exchange(walk, update, walk.evaluate(*n.first->next->next))
                          : walk.write(update);
    return n.of->kind == type_kind::none ? meaning{} : walk.value(result);
}

inline meaning lower_call(walker& walk, const node& n) {
    const meaning callee = walk.evaluate(*n.first);
    meanings arguments;
    const variable* parameter = callee.callee->parameters;
    for (const node* a = n.first->next; a != nullptr; a = a->next, parameter = parameter->next) {
        const bool is_alias = parameter->is_reference && a->category == value_category::place;
        arguments.push_back(is_alias ? walk.evaluate(*a) : walk.read(*a));
    }
    return walk.call(callee, arguments);
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
