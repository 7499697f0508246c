#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>

namespace ndsafe::detail {

/// What spares work on a computed view whose first capture is its input, such as a resize or a sample.
struct shortcut {
    double input_reads;                                       // for each element of the fused form
    operand (*evaluate)(const queue&, const operands& input); // to a new device view

    /// A faster way to write the view out, if it has one. The destination may be a slab that starts at a multiple of
    /// `slab_grain`. The input may be replaced by an evaluated copy, which then serves the next slab too.
    std::function<void(const queue&, operands& input, const operand& destination)> write{};
    index_t fused_cost = 0; // in operations for each element

    bool is_broadcast = false;     // the view only repeats its input, which is worth evaluating first
    bool has_costly_input = false; // which is worth evaluating first even if it holds no filter

    static constexpr index_t slab_grain = 16;
};

/// Whether there is a faster way to write `part` out.
inline bool has_shortcut(const operand& part) {
    return part.faster != nullptr && part.faster->write != nullptr;
}

/// Shortcuts cannot read the slabs of partitioned arrays.
inline bool has_slabs(const operands& all) {
    return std::any_of(all.begin(), all.end(), [](const operand& part) { return part.is_slab; });
}

/// Where the input of the view at `position` is: after the view and its function.
inline std::size_t input_position(std::size_t position) {
    return position + 2;
}

inline operands shortcut_input(const operands& all, std::size_t position) {
    const std::size_t first = input_position(position);
    return {all.begin() + first, all.begin() + next_sibling(all, first)};
}

/// Appends to a tree that is being copied, in place of the operand `replaced` and all that is part of it.
inline void append_in_place_of(operands& copy, const operand& replaced, operand_span parts) {
    for (std::size_t k = 0; k < copy.size(); ++k)
        if (next_sibling(copy, k) > copy.size()) copy[k].descendants += parts[0].descendants - replaced.descendants;
    append_parts(copy, parts);
}

/// A view that has the type and extent of a computed one, and no memory yet.
inline operand stand_in_for(const operand& computed) {
    return {.kind = operand_kind::view, .of = computed.of, .rank = computed.rank, .shape = computed.shape};
}

} // namespace ndsafe::detail
