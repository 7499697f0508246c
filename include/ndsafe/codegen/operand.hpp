#pragma once

#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/type.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ndsafe::detail {

class definition;
struct storage; // the runtime's; the code generator never looks inside

enum class operand_kind : std::uint8_t {
    value,    // `bytes` of type `of`
    view,     // elements of type `of` at `shape` in `memory`
    function, // `code`, followed by the operands that it captures
    computed, // a view of extent `shape.extent` whose element at an index is the function that follows
};

/// One thing that a kernel is made from, with its C++ type erased.
///
/// A kernel and its arguments, or an expression, is a tree of operands, stored parents first. The code generator
/// inlines every function and computed view into one kernel, which is all that fusion amounts to.
struct operand {
    operand_kind kind = operand_kind::value;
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
    std::string bytes{};
};

using operands = std::vector<operand>;

/// The position after the operand at `position` and all that is part of it.
inline std::size_t next_sibling(const operands& all, std::size_t position) {
    return position + 1 + static_cast<std::size_t>(all[position].descendants);
}

/// A view's stride along x if kernels are specialised on it, and otherwise 0. Those from -1 to 4 are: flipped, dense,
/// and one channel of a few. Loops over them vectorise.
inline index_t fixed_stride(const operand& view) {
    const index_t stride = view.shape.extent[0] <= 1 ? 1 : view.shape.stride[0];
    return stride >= -1 && stride <= 4 ? stride : 0;
}

/// An array or a view.
template <class View>
operand operand_of(const View& view) {
    return {.kind = operand_kind::view,
            .of = &type_of<typename View::value_type>,
            .rank = View::rank,
            .shape = view.shape(),
            .memory = view.memory()};
}

/// Appends data, an index or an extent.
template <described T>
void append_value(operands& all, const T& value) {
    all.push_back({.of = &type_of<T>, .bytes = {reinterpret_cast<const char*>(&value), sizeof value}});
}

/// Appends `parent`, then calls `append_children`; what that appends becomes part of the parent.
template <class AppendChildren>
void append_parent(operands& all, operand parent, AppendChildren append_children) {
    const std::size_t position = all.size();
    all.push_back(std::move(parent));
    append_children();
    all[position].descendants = static_cast<int>(all.size() - position - 1);
}

} // namespace ndsafe::detail
