#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/transpose/block_form.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

// The pieces of text that find a block and its items, on a GPU and a CPU alike. An item is `nd_into_x` past the
// block's corner `nd_from_x`, and so on.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Declares this group's corner, and `nd_size_x` and so on for how much of its block is in range.
inline std::string block_bounds(kernel_text& kernel, const block_layout& block) {
    constexpr const char* whole = "const $int nd_from_$a = $first_item;\nconst int nd_size_$a = $size;\n";
    constexpr const char* part = R"(
const $int nd_from_$a = $first_item + ($int)($number) * $step;
const int nd_size_$a = min($end - nd_from_$a, ($int)$size);
)";
    std::string bounds = along(kernel, 0, "const u$int nd_block_number = $first + ($int)$group_id(0);\n");
    std::string rest = "nd_block_number";
    index_t split_axes = std::count(block.is_whole.values, block.is_whole.values + block.axes, false);
    for (int place = 0; place < block.axes; ++place) {
        const int axis = block.walk[place];
        const bool is_split = !block.is_whole[axis], is_last = !is_split || --split_axes == 0;
        const std::string count = is_last ? "" : along(kernel, axis, "(u$int)$parts");
        bounds += along(kernel, axis, is_split ? part : whole,
                        {{"size", block.extent[axis]},
                         {"step", block.step(axis)},
                         {"number", is_last ? rest : text(rest, " % ", count)}});
        if (!is_last) rest += " / " + count;
    }
    return bounds;
}

/// Joins what `piece` gives for the axes of `order` from the place `first` up to `end`.
inline std::string for_places(kernel_text& kernel, const axis_order& order, int first, int end,
                              std::string_view separator, std::string_view piece) {
    return for_axes(end - first, separator, [&](int k) { return along(kernel, order[first + k], piece); });
}

/// How many items of a row are in range.
inline std::string row_length(kernel_text& kernel, const axis_order& order, int axes) {
    return for_places(kernel, order, 0, axes, " * ", "nd_size_$a");
}

/// Declares `nd_into_x` and so on for these places of `order`, from a number that counts along them.
inline std::string unflattened(const block_layout& block, const axis_order& order, int first, int end,
                               const std::string& number) {
    int last = first; // the axis that takes any excess
    for (int place = first; place < end; ++place)
        if (block.extent[order[place]] > 1) last = place;
    std::string lines, rest = text("(uint)(", number, ")");
    for (int place = first; place < end; ++place) {
        const int axis = order[place];
        const index_t size = block.extent[axis];
        const std::string next = place < last ? text("(", rest, " / ", size, ")") : "";
        lines += text("const int nd_into_", axis_names[axis], " = ",
                      place > last    ? "0"
                      : place == last ? rest
                                      : text(rest, " - ", next, " * ", size),
                      ";\n");
        rest = next;
    }
    return lines;
}

/// Declares `nd_head` and `nd_tail`: how far along a row of items its aligned part starts, and where the block's own
/// ends. `across` is the row's coordinate along its other axes.
inline std::string row_span(kernel_text& kernel, const block_layout& block, index_t lanes, const char* across) {
    const std::string length = row_length(kernel, item_order, block.row_axes);
    if (block.realigned == no_operand) return text("const int nd_head = 0, nd_tail = ", length, ";");
    const index_t size = kernel.all[block.realigned].of->size, even = size & -size;
    const index_t period = std::max(block.period, lanes);
    index_t inverse = 1; // of the size's odd part
    while ((inverse * (size / even) - 1) % period != 0)
        inverse += 2;
    const std::string start =
        address_at(kernel, block.realigned, [&](int axis) { return axis < block.row_axes ? "nd_from_$a" : across; });
    const std::string passed =
        text(block.row_step(), " + (int)((uint)(nd_head - ", block.row_step() % period, ") % ", period, ")");
    return text("const int nd_head = -(uint)((size_t)(", start, ") / ", even, ") * ", inverse, " % ", period, ";\n",
                "const int nd_tail = ", block.period == 0 ? length : text("min(", length, ", ", passed, ")"), ";");
}

/// Where along a row a block's own items begin.
inline std::string own_start(kernel_text& kernel, const block_layout& block) {
    return block.period == 0 ? "0" : along(kernel, block.row_axes - 1, "(nd_from_$a == $first_item ? 0 : nd_head)");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
