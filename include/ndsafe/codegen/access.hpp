#pragma once

#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/checks.hpp>
#include <ndsafe/codegen/places.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <string>

// From a position in a view, a `shared` or an array to a guarded place.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The runtime binds a buffer of this size for an empty view, so that its "first element" can be read.
inline constexpr index_t stand_in_buffer_bytes = 4096;

/// The extent of an accessor or a `shared`.
inline values extent_of(builder& kernel, const value& target) {
    values sizes;
    for (int axis = 0; axis < target.of->count; ++axis)
        sizes.push_back(target.operand == no_operand ? kernel.number(target.of->shape[axis])
                                                     : kernel.input(target.operand, argument::source::extent,
                                                                    text("extent_", axis_names[axis]), axis));
    return sizes;
}

inline const std::string& pointer_to(builder& kernel, std::size_t view) {
    if (kernel.pointers[view].empty()) kernel.pointers[view] = kernel.fresh(kernel.found.views[view].name);
    return kernel.pointers[view];
}

inline value stride_of(builder& kernel, std::size_t view, int axis) {
    return kernel.input(view, argument::source::stride, text("stride_", axis_names[axis]), axis);
}

/// How many elements lie between `pointer_to` a view and the one at `position`. That points to the view's first, but
/// in a narrow kernel to the start of its memory, which saves a 64-bit addition at each access.
inline std::string offset_in_view(builder& kernel, std::size_t view, const values& position) {
    const auto term = [&](const value& number) { return kernel.is_narrow ? as_int(number.code) : number.code; };
    std::string sum = kernel.is_narrow ? term(kernel.input(view, argument::source::offset, "offset")) : "";
    for (int axis = 0; axis < std::ssize(position); ++axis) {
        sum += text(sum.empty() ? "" : " + ", term(position[static_cast<std::size_t>(axis)]));
        const index_t step = fixed_stride(kernel.all[view]);
        const index_t known = axis == 0 ? step : axis == 1 ? kernel.packed_row * std::abs(step) : 0;
        if (known != 0 && known != 1) sum += text(" * ", known);
        if (known == 0) sum += " * " + term(stride_of(kernel, view, axis));
    }
    return sum;
}

inline std::string offset_in_shape(const builder& kernel, const triple& shape, const values& position) {
    const auto term = [&](std::size_t axis) {
        return kernel.device.is_cpu ? position[axis].code : as_int(position[axis].code);
    };
    std::string sum = term(0);
    if (position.size() > 1) sum += text(" + ", term(1), " * ", shape[0]);
    if (position.size() > 2) sum += text(" + ", term(2), " * ", shape[0] * shape[1]);
    return sum;
}

/// A subscript that later statements cannot move. Where `ok` is given and fails, it is zero.
inline std::string fixed_offset(builder& kernel, const std::string& offset, const values& position,
                                const std::string& ok) {
    const bool is_stable = std::all_of(position.begin(), position.end(), [](const value& v) { return v.is_stable; });
    if (ok.empty() && is_stable) return bare(offset);
    return named(kernel, rvalue(type_of<index_t>, ok.empty() ? offset : text(ok, " ? ", offset, " : 0"), false), "at")
        .code;
}

inline void guard_halo(builder& kernel, value& place, const values& position) {
    const std::size_t view = place.operand;
    const values held{kernel.input(view, argument::source::held_first, "held_first"),
                      kernel.input(view, argument::source::held_end, "held_end")};
    const std::string condition =
        unproved_bounds(kernel, {infix(kernel, operation::subtract, position.back(), held[0])},
                        {infix(kernel, operation::subtract, held[1], held[0])});
    if (condition.empty()) return;
    place.guard = both(place.guard, emit_check(kernel, bare(condition), fault_kind::halo, kernel.found.views[view].name,
                                               position, held));
}

/// Calls the function behind a computed view, if `guard` holds.
inline value compute_element(walker& walk, std::size_t view, const values& position, std::size_t within,
                             const std::string& guard) {
    builder& kernel = walk.kernel;
    const value index{
        .of = &position_type(type_kind::index, kernel.all[view].rank), .axes = position, .within = within};
    const auto element = [&] { return load(kernel, walk.call(walk.operand_value(view + 1), {index})); };
    if (guard.empty()) return element();
    value result = new_variable(kernel, *kernel.all[view].of, kernel.found.views[view].name);
    kernel.block(text("if (", bare(guard), ")"), kernel.capture_conditional([&] { store(kernel, result, element()); }));
    return rvalue(*result.of, result.code, true);
}

/// The element of `target` at `position`, for use where `place.guard` holds.
inline value element_at(walker& walk, const value& target, value place, const values& position) {
    builder& kernel = walk.kernel;
    const std::size_t view = target.operand;
    place.is_place = true;
    if (view == no_operand) {
        place.space = memory_space::shared;
        place.storage = target.storage;
        const std::string offset = offset_in_shape(kernel, target.of->shape, position);
        place.code = text(target.code, "[", fixed_offset(kernel, offset, position, place.guard), "]");
        return place;
    }
    kernel.found.views[view].is_only_at_item = false;
    if (kernel.all[view].kind == operand_kind::computed)
        return compute_element(walk, view, position, view, place.guard);

    place.space = memory_space::global;
    place.operand = view;
    place.storage = target.of->kind == type_kind::in ? no_storage : written_views;
    if (kernel.all[view].is_slab) guard_halo(kernel, place, position);
    // A GPU reads the first element in place of a bad one, rather than branch around the load.
    place.is_readable = !kernel.device.is_cpu && target.of->kind == type_kind::in && !kernel.all[view].is_slab &&
                        place.of->size <= stand_in_buffer_bytes;
    const std::string offset = offset_in_view(kernel, view, position);
    place.code = text(pointer_to(kernel, view), "[",
                      fixed_offset(kernel, offset, position, place.is_readable ? place.guard : ""), "]");
    return place;
}

/// The numbers that locate the item's own element of a view.
inline values own_position(const builder& kernel, const value& item) {
    return {item.axes.begin(), item.axes.begin() + (kernel.is_flat ? 1 : item.of->count)};
}

/// The address of the item's own element of a view.
inline std::string own_address(builder& kernel, std::size_t view, const value& item) {
    return text(pointer_to(kernel, view), " + (", offset_in_view(kernel, view, own_position(kernel, item)), ")");
}

/// The element of a view at a position that is known to lie within an extent, which the view must then have.
inline value element_within(walker& walk, const value& target, const value& position) {
    builder& kernel = walk.kernel;
    const std::size_t view = target.operand;
    if (!kernel.found.follows(view, position.within)) kernel.found.extent_rules.push_back({view, position.within});

    const values numbers{position.axes.begin(), position.axes.begin() + position.of->count};
    kernel.found.views[view].is_only_at_item &= position.within == the_range;
    if (kernel.all[view].kind == operand_kind::computed)
        return compute_element(walk, view, numbers, position.within, "");
    value place{.of = target.of->element, .is_place = true, .is_whole_element = true};
    if (position.within != the_range) return element_at(walk, target, place, numbers);

    place.space = memory_space::global;
    place.operand = view;
    place.storage = target.of->kind == type_kind::in ? no_storage : written_views;
    place.code = kernel.staged[view];
    if (place.code.empty())
        place.code =
            text(pointer_to(kernel, view), "[", offset_in_view(kernel, view, own_position(kernel, position)), "]");
    return place;
}

inline value clamp_to(builder& kernel, const value& coordinate, const value& size) {
    if (is_proved(kernel, kernel.bound_of(coordinate), kernel.bound_of(size), true)) return coordinate;
    const value last = infix(kernel, operation::subtract, size, kernel.number(1));
    const value below_end = extreme(kernel, operation::minimum, coordinate, last);
    return pinned(kernel, extreme(kernel, operation::maximum, below_end, kernel.number(0)));
}

inline value element_or(walker& walk, const value& target, const values& position, const value& fallback) {
    builder& kernel = walk.kernel;
    const value place{.of = target.of->element};
    const std::string inside = unproved_bounds(kernel, position, extent_of(kernel, target), true);
    if (inside.empty()) return load(kernel, element_at(walk, target, place, position));
    value result = new_variable(kernel, *place.of, "t", &fallback);
    kernel.block(text("if (", bare(inside), ")"), kernel.capture_conditional([&] {
        store(kernel, result, load(kernel, element_at(walk, target, place, position)));
    }));
    return rvalue(*result.of, result.code, true);
}

/// The name by which the text knows what `n` stands for.
inline std::string spelled_name(const node& n) {
    if (n.kind == node_kind::name) return std::string{n.declared->name};
    if (n.first == nullptr || n.kind == node_kind::construct) return "an array";
    if (n.kind == node_kind::member) return text(spelled_name(*n.first), ".", n.first->of->fields[n.number].name);
    return spelled_name(*n.first) + (n.kind == node_kind::access || n.kind == node_kind::subscript ? "[]" : "");
}

inline value emit_access(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    const value target = walk.evaluate(*n.first);
    values position = walk.read_all(n.first->next);
    if (target.of->kind == type_kind::per_item) {
        const value& item = position[0];
        const values local{item.axes.begin() + item.of->count, item.axes.end()};
        const std::string slot = kernel.device.is_cpu ? offset_in_shape(kernel, kernel.group, local) : "nd_turn";
        return {.of = n.of, .code = text(target.code, "[", slot, "]"), .is_place = true, .storage = target.storage};
    }

    const value fallback = n.mode == access_mode::value_or ? position.back() : value{};
    if (n.mode == access_mode::value_or) position.pop_back();
    if (position[0].of->has_axes()) {
        const bool is_plain = n.mode == access_mode::checked || n.mode == access_mode::unchecked;
        if (is_plain && position[0].within != no_operand && target.operand != no_operand)
            return element_within(walk, target, position[0]);
        position = coordinates(kernel, position[0]);
    }
    for (value& coordinate : position) {
        coordinate = convert(kernel, coordinate, type_of<index_t>);
        if (!coordinate.is_stable) coordinate = pinned(kernel, coordinate);
    }
    if (n.mode == access_mode::value_or) return element_or(walk, target, position, fallback);

    value place{.of = n.of, .is_whole_element = true};
    if (n.mode != access_mode::unchecked) {
        const values extent = extent_of(kernel, target);
        const bool is_empty = target.operand != no_operand && kernel.all[target.operand].shape.extent.empty();
        if (n.mode == access_mode::clamped && !is_empty)
            for (std::size_t axis = 0; axis < position.size(); ++axis)
                position[axis] = clamp_to(kernel, position[axis], extent[axis]);
        else
            guard_bounds(kernel, place, spelled_name(*n.first), position, extent);
    }
    return element_at(walk, target, place, position);
}

/// An element of an array, a lane of a vector, or one number of an index, extent, item or group.
inline value emit_subscript(walker& walk, const node& n) {
    builder& kernel = walk.kernel;
    value whole = walk.evaluate(*n.first);
    if (whole.code.starts_with('(')) whole = named(kernel, whole, "t");
    value k = convert(kernel, walk.read(*n.first->next), type_of<index_t>);
    if (!k.is_stable) k = pinned(kernel, k);
    const int count = whole.of->count;
    const std::string ok = guard_bounds(kernel, whole, spelled_name(*n.first), {k}, {kernel.number(count)});
    if (!whole.of->has_axes()) return lane_of(kernel, whole, fixed_offset(kernel, k.code, {k}, ok));

    const values numbers = coordinates(kernel, whole);
    const interval known = kernel.bounds.always(kernel.bound_of(k));
    // In the interior a bad axis has no check either, only an obligation that keeps every item out.
    if (known.is_single() && known.low >= 0 && known.low < count) return numbers[static_cast<std::size_t>(known.low)];
    value result = kernel.number(0);
    for (int axis = 0; axis < count; ++axis)
        result = select(kernel, infix(kernel, operation::equal, k, kernel.number(axis)),
                        numbers[static_cast<std::size_t>(axis)], result);
    return result;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
