#pragma once

#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/core/type.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace ndsafe::detail {

class definition;
// The runtime's; the code generator never looks inside.
struct storage;
struct shortcut;

enum class operand_kind : std::uint8_t {
    value,    // `bytes` of type `of`
    view,     // elements of type `of` at `shape` in `memory`
    function, // `code`, followed by the operands that it captures
    computed, // a view of extent `shape.extent` whose element at an index is the function that follows
};

/// Values of `operand::element_wise_cost`. A user's function has an unknown one.
inline constexpr std::int8_t not_element_wise = -2, unknown_cost = -1, no_cost = 0, operator_cost = 1, maths_cost = 16;

/// One thing that a kernel is made from, with its C++ type erased.
///
/// A kernel and its arguments, or an expression, is a tree of operands, stored parents first. The code generator
/// inlines every function and computed view into one kernel, which is all that fusion amounts to.
struct operand {
    operand_kind kind = operand_kind::value;
    bool is_constant = false; // of a value: it is compiled into the kernel, and is no argument
    /// Of a computed view that only combines its inputs' elements at its own index: roughly how many operations that
    /// takes, and 0 if it is next to free and cannot fail.
    std::int8_t element_wise_cost = not_element_wise;
    /// Of a view that has no memory, as one stage of a kernel leaves it in a variable for the next: which, from 1.
    std::uint8_t variable = 0;
    /// Of a piece of a user's expression that starts past its first layer. A kernel's items are then not the user's.
    bool is_shifted = false;
    const type* of = nullptr; // of the value or the elements
    int rank = 0;
    int descendants = 0; // how many of the operands that follow are part of this one
    layout shape{};
    /// Of a slab of a partitioned array: only [held_first, held_end) of the last axis is in memory, although `shape`
    /// has the whole array's extent and an offset to match.
    bool is_slab = false;
    index_t held_first = 0;
    index_t held_end = 0;
    std::shared_ptr<storage> memory{};
    std::shared_ptr<const definition> code{};
    std::shared_ptr<const shortcut> faster{}; // of a computed view; most have none
    std::string bytes{};

    bool has_shape() const { return kind == operand_kind::view || kind == operand_kind::computed; }
};

using operands = lean_vector<operand>;

/// A tree of operands, or a single one, for the length of a call.
struct operand_span : std::span<const operand> {
    operand_span(const operands& all) : span{all.data(), all.size()} {}
    operand_span(const operand& only) : span{&only, 1} {}
};

/// The position after the operand at `position` and all that is part of it.
inline std::size_t next_sibling(const operands& all, std::size_t position) {
    return position + 1 + static_cast<std::size_t>(all[position].descendants);
}

/// The position after the operands that a kernel's parameter takes, which begin at `position`. A struct of views takes
/// an argument for each member, and a reducer takes two functions.
inline std::size_t after_argument(const operands& all, std::size_t position, const type& parameter) {
    if (parameter.kind == type_kind::reducer) position = next_sibling(all, position);
    if (!parameter.holds_views) return next_sibling(all, position);
    for (int k = 0; k < parameter.count; ++k)
        position = after_argument(all, position, *parameter.fields[k].of);
    return position;
}

/// `next_sibling`, and for a kernel the position after its arguments.
inline std::size_t end_of_call(const operands& all, std::size_t position) {
    const operand& callee = all[position];
    std::size_t end = next_sibling(all, position);
    for (int k = 1; callee.kind == operand_kind::function && k < callee.of->count; ++k)
        end = after_argument(all, end, *callee.of->fields[k].of);
    return end;
}

/// A view's stride along x if kernels are specialised on it, and otherwise 0. Those from -1 to 4 are: flipped, dense,
/// and one channel of a few. Loops over them vectorise.
inline index_t fixed_stride(const operand& view) {
    const index_t stride = view.shape.extent[0] <= 1 ? 1 : view.shape.stride[0];
    return stride >= -1 && stride <= 4 ? stride : 0;
}

/// Whether a view has one element for each row. Kernels are specialised on that too.
inline bool repeats_along_x(const operand& view) {
    return view.shape.repeats_along(0);
}

/// A view whose axes of length 1 repeat their element, so that it has this rank and extent.
inline operand stretched_view(operand view, int rank, const shape_t& extent) {
    for (int axis = 0; axis < max_rank; ++axis)
        if (view.shape.extent[axis] != extent[axis]) view.shape.stride[axis] = 0;
    view.shape.extent = extent;
    view.rank = rank;
    return view;
}

/// The layers from `begin` up to `end` along `axis` of a view or a slab, or of a computed view whose views are all cut
/// alike.
inline operand slab_of(operand part, int axis, index_t begin, index_t end) {
    if (part.kind == operand_kind::view) part.shape.offset += begin * part.shape.stride[axis];
    part.shape.extent[axis] = end - begin;
    part.is_slab = false;
    return part;
}

/// Makes a blank operand stand for an array or a view, for as long as that lasts.
template <class View>
void borrow_view(operand& part, const View& view) {
    part.kind = operand_kind::view;
    part.of = &type_of<typename View::value_type>;
    part.rank = View::rank;
    part.shape = view.shape();
    part.memory = borrowed(view.memory().get());
}

/// An array or a view, whose memory it keeps alive.
template <class View>
operand operand_of(const View& view) {
    operand result;
    borrow_view(result, view);
    result.memory = view.memory();
    return result;
}

/// The same as a tree of one operand.
template <class View>
operands view_parts(const View& view) {
    operands parts;
    borrow_view(parts.push_default(), view);
    parts[0].memory = view.memory();
    return parts;
}

inline void append_parts(operands& all, operand_span parts) {
    all.append(parts.data(), parts.data() + parts.size());
}

inline operands sole_part(operand part) {
    operands parts;
    parts.push_back(std::move(part));
    return parts;
}

/// Appends data, an index or an extent.
template <described T>
void append_value(operands& all, const T& value) {
    operand& part = all.push_default();
    part.of = &type_of<T>;
    part.bytes.assign(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
void append_constant(operands& all, T value) {
    append_value(all, value);
    all.back().is_constant = true;
}

/// Appends a function, then calls `append_captures`; what that appends becomes part of it.
template <class AppendCaptures>
void append_code(operands& all, const type& signature, std::shared_ptr<const definition> code,
                 AppendCaptures append_captures) {
    const std::size_t position = all.size();
    operand& part = all.push_default();
    part.kind = operand_kind::function;
    part.of = &signature;
    part.code = std::move(code);
    append_captures();
    all[position].descendants = static_cast<int>(all.size() - position - 1);
}

} // namespace ndsafe::detail
