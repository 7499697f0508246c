#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/ir/passes/repeats.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

// Finds the computed inputs that an expression holds more than once, and marks them for `ir::share_repeats`.

namespace ndsafe::detail {

/// Apart from the operands that are part of them.
inline bool is_same_operand(const operand& a, const operand& b) {
    return a.descendants == b.descendants && a.code == b.code && a.memory == b.memory && a.kind == b.kind &&
           a.of == b.of && a.rank == b.rank && a.shape == b.shape && a.bytes == b.bytes && a.is_slab == b.is_slab &&
           a.held_first == b.held_first && a.held_end == b.held_end && a.variable == b.variable;
}

/// The input of a filter is passed over: it is read at other indices, and may be evaluated by itself.
inline std::size_t next_input(const operands& all, std::size_t position) {
    return all[position].faster ? next_sibling(all, position) : position + 1;
}

/// The position of the first copy of the operand at `position`, or `no_operand` if it repeats nothing. A function of
/// just one value or view, such as a scalar's broadcast or a cast, costs too little to count.
inline std::size_t earlier_copy(const operands& all, std::size_t position) {
    const operand& part = all[position];
    if (part.kind != operand_kind::computed || (part.descendants == 2 && !all[position + 2].code && !part.faster))
        return no_operand;
    for (std::size_t k = 1; k < position; k = next_input(all, k))
        if (std::equal(&part, &part + 1 + part.descendants, &all[k], is_same_operand)) return k;
    return no_operand;
}

inline bool has_repeats(const operands& source) {
    for (std::size_t k = 0; k < source.size(); k = next_input(source, k))
        if (earlier_copy(source, k) != no_operand) return true;
    return false;
}

NDSAFE_DETAIL_COLD_BEGIN

/// Appends the tree at `position`, with a marker around each part of it that has a first copy in `firsts`.
inline void append_marked(operands& result, const operands& all, std::size_t position,
                          const lean_vector<std::size_t>& firsts) {
    const operand& root = all[position];
    const std::size_t start = result.size();
    if (firsts[position] == no_operand) {
        result.push_back(root);
    } else {
        result.push_back({.kind = operand_kind::computed, .of = root.of, .rank = root.rank, .shape = root.shape});
        const auto write = [] { return std::string{ir::marker_text}; };
        const operands source = sole_part(root);
        const capture captures[]{{"source", source}};
        append_builtin(result, {ir::marker_name, write, static_cast<int>(firsts[position])},
                       {*root.of, position_type(type_kind::index, root.rank)}, captures, {{"T", root.of}});
    }
    const std::size_t children = result.size();
    for (std::size_t k = position + 1; k < next_sibling(all, position); k = next_sibling(all, k))
        append_marked(result, all, k, firsts);
    for (std::size_t k = start; k < children; ++k)
        result[k].descendants = static_cast<int>(result.size() - k - 1);
}

/// The same expression, in which an input that is used twice at one index is computed once. It must have no markers.
inline operands with_repeats_marked(const operands& source) {
    lean_vector<std::size_t> firsts(source.size(), no_operand);
    for (std::size_t k = 0; k < source.size();) {
        const std::size_t first = firsts[k] = earlier_copy(source, k);
        if (first != no_operand) firsts[first] = first;
        k = first != no_operand ? next_sibling(source, k) : next_input(source, k);
    }
    operands marked;
    marked.reserve(2 * source.size());
    append_marked(marked, source, 0, firsts);
    return marked;
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
