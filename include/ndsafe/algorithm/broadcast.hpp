#pragma once

#include <ndsafe/algorithm/constant.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

// Brings the inputs of an element-wise operation to one extent, by *stretching* their axes of length 1.
//
// A view is stretched by a stride of 0. One that is computed element-wise takes the new extent, and has its inputs
// stretched in turn. The kernel then looks at no position, and keeps its wide loads. Anything else is read through a
// view that puts 0 in the index. If it is costly, that view has a shortcut, by which it is evaluated first.

namespace ndsafe::detail {

inline bool is_single(const operand& input) {
    return input.kind == operand_kind::value || input.shape.size() == 1;
}

/// The domain that both broadcast to. A value has rank 0, and one element may stand beside any higher rank.
inline domain common_domain(const char* where, const domain& a, const domain& b) {
    if (a == b) return a;
    domain common{std::max(a.rank, b.rank), a.extent};
    bool agree = a.rank == b.rank || (a.rank < b.rank ? a : b).extent.product() == 1;
    for (int axis = 0; axis < max_rank; ++axis) {
        if (a.extent[axis] == 1) common.extent[axis] = b.extent[axis];
        agree &= b.extent[axis] == 1 || b.extent[axis] == common.extent[axis];
    }
    if (!agree)
        throw argument_error{
            text(where, " needs equal extents, but has ", join(a.extent, a.rank, "x"), " and ",
                 join(b.extent, b.rank, "x"), "; slice or reshape one, as only ",
                 a.rank == b.rank ? "an axis of length 1 broadcasts" : "a single element broadcasts to a higher rank")};
    check_sizes(common.extent, common.rank);
    return common;
}

/// A view of extent `over` that reads `source` at 0 along its axes of length 1.
inline operands repeated_elements(const domain& over, const operands& source) {
    int long_axes = 0;
    for (int axis = 0; axis < source[0].rank; ++axis)
        if (source[0].shape.extent[axis] != 1) long_axes |= 1 << axis;
    const auto write = [&] {
        std::string position;
        for (int axis = 0; axis < source[0].rank; ++axis)
            position += text(axis == 0 ? "" : ", ", (long_axes >> axis & 1) != 0 ? text("i[", axis, "]") : "0");
        return text("[](nd::index<Rank> i) { return source(", position, "); }");
    };
    operands parts = computed_view({"a broadcast", write, long_axes}, *source[0].of, over, {{"source", source}});
    parts[0].element_wise_cost = no_cost;
    return parts;
}

/// Appends the view or computed view at `position`, stretched to `over`.
inline void append_stretched(operands& result, const operands& all, std::size_t position, const domain& over) {
    const auto tree_at = [&](std::size_t k) { return operands{all.begin() + k, all.begin() + next_sibling(all, k)}; };
    const operand& root = all[position];
    if (root.kind == operand_kind::view) return append_parts(result, stretched_view(root, over.rank, over.extent));
    if (root.element_wise_cost < 0) return append_parts(result, repeated_elements(over, tree_at(position)));

    const std::size_t start = result.size();
    result.push_back(root).shape = layout::dense(over.extent);
    result.push_back(all[position + 1]);
    for (std::size_t k = input_position(position); k < next_sibling(all, position); k = next_sibling(all, k)) {
        if (all[k].has_shape() && all[k].rank == root.rank && all[k].shape.extent == root.shape.extent)
            append_stretched(result, all, k, over);
        else
            append_parts(result, tree_at(k));
    }
    for (const std::size_t k : {start, start + 1})
        result[k].descendants = static_cast<int>(result.size() - k - 1);
}

/// Whether to evaluate `input` first, rather than again for each of `size` elements. Only speed depends on it.
inline bool is_costly_to_repeat(const operands& input, index_t size) {
    constexpr index_t free_operations = 4;         // these hide behind the kernel's loads
    constexpr index_t launch_operations = 1 << 22; // take as long as a launch
    constexpr index_t single_operations = 64;      // compilers take the work for one element out of their loops
    index_t operations = 0;
    for (const operand& part : input) {
        if (part.kind != operand_kind::computed) continue;
        if (part.element_wise_cost < 0 && !is_single(input[0])) return true;
        operations += part.element_wise_cost < 0 ? single_operations : part.element_wise_cost;
    }
    return operations > free_operations && size >= launch_operations / operations;
}

/// A value, a view or a computed view with the extent `over`, which is the `common_domain` of it and something else.
inline operands broadcast(const domain& over, const operands& input) {
    if (input[0].kind == operand_kind::value) return repeated_value(over, input);
    const bool is_costly = is_costly_to_repeat(input, over.extent.product());
    if (is_costly || is_single(input[0])) {
        operands parts = repeated_elements(over, input);
        if (is_costly)
            parts[0].faster = share(new shortcut{.input_reads = 1, .evaluate = evaluated, .is_broadcast = true});
        return parts;
    }
    operands parts;
    parts.reserve(input.size());
    append_stretched(parts, input, 0, over);
    return parts;
}

} // namespace ndsafe::detail
