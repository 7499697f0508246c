#pragma once

#include <ndsafe/codegen/access.hpp>
#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/atomics.hpp>
#include <ndsafe/codegen/collectives.hpp>
#include <ndsafe/codegen/library_calls.hpp>
#include <ndsafe/codegen/phases.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstdint>
#include <string>

// One function for each kind of expression that needs more than a line, and the switch that picks among them.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline value emit_conversion(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    if (n.of->kind == type_kind::none) {
        walk.evaluate(*n.first);
        return {};
    }
    // `float half = 0.5;` must work on a device without doubles.
    const bool is_negated = n.first->kind == node_kind::unary && n.first->op == operation::negate;
    const node& literal = is_negated ? *n.first->first : *n.first;
    if (!kernel.device.has_doubles && literal.kind == node_kind::floating_literal && same_type(*n.of, type_of<float>))
        return unary(kernel, is_negated ? operation::negate : operation::none,
                     floating_constant(kernel, *n.of, literal.spelling));
    return convert(kernel, walk.read(*n.first), *n.of);
}

/// `condition ? yes() : no()`, where only the chosen side may have its effects.
template <class Yes, class No>
value choose(builder& kernel, const type& of, const value& condition, Yes yes, No no) {
    if (kernel.is_always(condition, true)) return yes();
    if (kernel.is_always(condition, false)) return no();
    value a, b;
    std::string yes_lines = kernel.capture_conditional([&] { a = yes(); });
    std::string no_lines = kernel.capture_conditional([&] { b = no(); });
    if (of.is_data() && yes_lines.empty() && no_lines.empty()) return select(kernel, condition, a, b);

    value result;
    if (of.kind != type_kind::none) {
        result = new_variable(kernel, of, "chosen");
        yes_lines += kernel.capture([&] { store(kernel, result, a); });
        no_lines += kernel.capture([&] { store(kernel, result, b); });
        if (of.is_integer())
            result.bound = kernel.bounds.choice(kernel.bound_of(condition), kernel.bound_of(a), kernel.bound_of(b));
        result.is_stable = true;
    }
    kernel.block(text("if (", bare(condition.code), ")"), yes_lines);
    if (!no_lines.empty()) kernel.block("else", no_lines);
    return load(kernel, result);
}

inline value emit_logical(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    const value left = walk.read(*n.first);
    if (kernel.is_always(left, n.op == operation::logical_or)) return left;
    if (kernel.is_always(left, n.op == operation::logical_and)) return walk.read(*n.first->next);
    value right;
    const std::string effects = kernel.capture_conditional([&] { right = walk.read(*n.first->next); });
    if (effects.empty()) return infix(kernel, n.op, left, right);
    const value result = new_variable(kernel, type_of<bool>, "holds", &left);
    kernel.block(text("if (", n.op == operation::logical_and ? "" : "!", result.code, ")"),
                 effects + kernel.capture([&] { store(kernel, result, right); }));
    return rvalue(type_of<bool>, result.code, true);
}

/// Assignment, `op=`, `++` and `--`. The right side is evaluated first, as in C++17.
inline value emit_assignment(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    value right = walk.read(*n.first->next);
    if (walker::has_effects(*n.first)) right = frozen(kernel, right);
    value place = walk.evaluate(*n.first);
    if (!place.is_place)
        throw source_error{text(kernel.where, " assigns to ", spelled_name(*n.first), ", which is fixed on a device")};
    if (n.kind == node_kind::assign) {
        store(kernel, place, right);
        return place;
    }
    value old = load(kernel, place);
    if (n.kind == node_kind::post_update) old = named(kernel, old, "old");
    store(kernel, place, convert(kernel, binary(kernel, n.op, convert(kernel, old, *n.computed_in), right), *place.of));
    return n.kind == node_kind::post_update ? old : place;
}

inline value emit_construction(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    values parts = walk.read_all(n.first);
    if (n.of->is_scalar()) {
        if (!parts.empty()) return convert(kernel, parts[0], *n.of);
        return n.of->kind == type_kind::floating ? floating_constant(kernel, *n.of, "0")
                                                 : integer_constant(kernel, *n.of, 0);
    }
    const auto count = static_cast<std::size_t>(n.of->count);
    if (n.of->has_axes()) {
        for (value& part : parts)
            part = convert(kernel, part, type_of<index_t>);
        parts.resize(count, kernel.number(0));
        return {.of = n.of, .axes = parts};
    }
    if (n.of->kind == type_kind::vector && parts.size() == 1) parts.assign(count, pinned(kernel, parts[0]));
    return assemble(kernel, *n.of, parts);
}

inline values extent_for(builder& kernel, const value& v) {
    if (v.of->kind == type_kind::extent) return v.axes;
    if (v.of->kind == type_kind::group) return axes_of(v, 2);
    if (v.of->kind != type_kind::item) return extent_of(kernel, v);
    values sizes;
    for (int axis = 0; axis < v.of->count; ++axis)
        sizes.push_back(kernel.input(setting::whole, axis));
    return sizes;
}

inline value emit_local_index(walker& walk, const node& n) {
    const value item = walk.read(*n.first);
    if (std::ssize(item.axes) == item.of->count)
        throw source_error{text(walk.kernel.where, " asks for local() of an item that is in no group's phase")};
    return {.of = n.of, .axes = axes_of(item, 1)};
}

inline value emit_swap(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    const value a = walk.evaluate(*n.first), b = walk.evaluate(*n.first->next);
    const value old = named(kernel, load(kernel, a), "old");
    store(kernel, a, load(kernel, b));
    store(kernel, b, old);
    return {};
}

inline value emit_print(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    std::string arguments{n.first->spelling};
    for (const node* a = n.first->next; a != nullptr; a = a->next) {
        const bool is_promoted_float = a->kind == node_kind::convert && same_type(*a->first->of, type_of<float>) &&
                                       a->of->kind == type_kind::floating;
        arguments += ", " + (a->kind == node_kind::string_literal
                                 ? std::string{a->spelling}
                                 : frozen(kernel, walk.read(is_promoted_float ? *a->first : *a)).code);
    }
    kernel.found.prints = true;
    kernel.line(kernel.is_replicated() ? "if (nd_rank == 0) " : "", "printf(", arguments, ");");
    return {};
}

inline value emit_atomic_update(walker& walk, const node& n) {
    const value place = walk.evaluate(*n.first);
    return atomic_update(walk.kernel, n.op, place, pinned(walk.kernel, walk.read(*n.first->next)));
}

inline value emit_call(walker& walk, const node& n) {
    const value callee = walk.evaluate(*n.first);
    values arguments;
    const variable* parameter = callee.callee->parameters;
    for (const node* a = n.first->next; a != nullptr; a = a->next, parameter = parameter->next) {
        if (walker::has_effects(*a))
            for (value& earlier : arguments)
                if (!earlier.is_place) earlier = frozen(walk.kernel, earlier);
        const bool is_alias = parameter->is_reference && a->category == value_category::place;
        arguments.push_back(is_alias ? walk.evaluate(*a) : walk.read(*a));
    }
    return walk.call(callee, arguments);
}

inline value emit_phase(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    const values arguments = walk.read_all(n.first);
    const value& group = arguments[0];
    if (n.kind == node_kind::group_reduce) {
        const auto combine = [&](const value& a, const value& b) { return binary(kernel, n.op, a, b); };
        return group_reduction{walk, *n.of, group, combine}.write(arguments[1]);
    }
    if (n.kind == node_kind::group_fold) {
        const value identity = pinned(kernel, arguments[1]);
        const auto combine = [&](const value& a, const value& b) {
            return convert(kernel, walk.call(arguments[2], {a, b}), *n.of);
        };
        return combine(identity, group_reduction{walk, *n.of, group, combine}.write(arguments[3]));
    }
    if (n.kind == node_kind::for_each_item) for_each_item(walk, group, arguments[1]);
    if (n.kind == node_kind::for_each_index) for_each_index(walk, arguments[1], arguments[2]);
    if (n.kind == node_kind::group_scan) scan_shared(kernel, arguments[1]);
    return {};
}

/// Any expression but a lambda, which needs to know its frame.
inline value emit_expression(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    const auto child = [&](int k) {
        return walk.read(k == 0 ? *n.first : k == 1 ? *n.first->next : *n.first->next->next);
    };
    switch (n.kind) {
    case node_kind::integer_literal: return integer_constant(kernel, *n.of, n.number);
    case node_kind::floating_literal: return floating_constant(kernel, *n.of, n.spelling);
    case node_kind::name: return walk.binding(*n.declared);
    case node_kind::convert: return emit_conversion(walk, n);
    case node_kind::unary: return unary(kernel, n.op, child(0));
    case node_kind::binary: {
        const values sides = walk.read_all(n.first);
        return binary(kernel, n.op, sides[0], sides[1]);
    }
    case node_kind::logical: return emit_logical(walk, n);
    case node_kind::conditional:
        return choose(
            kernel, *n.of, child(0), [&] { return child(1); }, [&] { return child(2); });
    case node_kind::comma: walk.evaluate(*n.first); return walk.evaluate(*n.first->next);
    case node_kind::assign:
    case node_kind::update:
    case node_kind::post_update: return emit_assignment(walk, n);
    case node_kind::member: return member_of(kernel, walk.evaluate(*n.first), n.number);
    case node_kind::subscript: return emit_subscript(walk, n);
    case node_kind::construct: return emit_construction(walk, n);
    case node_kind::access: return emit_access(walk, n);
    case node_kind::extent_of: return {.of = n.of, .axes = extent_for(kernel, child(0))};
    case node_kind::size_of: return product_of(kernel, extent_for(kernel, child(0)));
    case node_kind::local_index: return emit_local_index(walk, n);
    case node_kind::origin: return {.of = n.of, .axes = axes_of(child(0), 1)};
    case node_kind::math: return library_call(kernel, n.spelling, *n.of, walk.read_all(n.first));
    case node_kind::saturate: return saturate(kernel, child(0), *n.of);
    case node_kind::swap: return emit_swap(walk, n);
    case node_kind::print: return emit_print(walk, n);
    case node_kind::atomic_update: {
        kernel.reads_atomics = true;
        return emit_atomic_update(walk, n);
    }
    case node_kind::atomic_load: kernel.reads_atomics = true; return atomic_load(kernel, walk.evaluate(*n.first));
    case node_kind::call: return emit_call(walk, n);
    default: return emit_phase(walk, n);
    }
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
