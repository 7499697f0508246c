#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/bounds.hpp>
#include <ndsafe/ir/passes/races/access_rewriter.hpp>

#include <algorithm>

// How much of the table of owners a subject needs.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// The store that is certain to follow a load and to change the same place, as in `a[k] += 1`, or none.
inline id store_after(const body& code, const ids& steps, std::size_t load) {
    for (std::size_t k = load + 1; k < steps.size(); ++k) {
        const instruction& step = code[steps[k]];
        if (step.code == opcode::store && step.operands[0] == code[steps[load]].operands[0]) return steps[k];
        if (step.code >= opcode::loop || (step.code == opcode::branch && step.of->kind == type_kind::none)) break;
    }
    return id::none;
}

inline void find_updates(const body& code, const region& part, table<bool>& is_update) {
    for (std::size_t k = 0; k < part.steps.size(); ++k) {
        const instruction& step = code[part.steps[k]];
        for (const region& inner : step.regions)
            find_updates(code, inner, is_update);
        if (step.code != opcode::load || !code[step.operands[0]].is_address()) continue;
        if (const id store = store_after(code, part.steps, k); store != id::none)
            is_update[part.steps[k]] = is_update[store] = true;
    }
}

/// The loads and stores that pair up like that. They race with any rival, whatever the value.
inline table<bool> find_updates(const body& code) {
    table<bool> is_update{code};
    find_updates(code, code.root, is_update);
    return is_update;
}

inline index_t widest_scalar(const type& of) {
    if (of.kind != type_kind::structure) return of.is_scalar() ? of.size : widest_scalar(*of.element);
    index_t widest = 1;
    for (int k = 0; k < of.count; ++k)
        widest = std::max(widest, widest_scalar(*of.fields[k].of));
    return widest;
}

/// The words of a cell: one for the owner, and one for each 32 bits of a value, if values have to be compared.
inline index_t words_in_cell(const body& code, const subject& of, const table<bool>& is_update) {
    index_t words = 1;
    for (const id access : of.accesses)
        if (code[access].writes() && !is_update[access])
            words = std::max(words, 1 + divide_up(widest_scalar(*code[code[access].operands[0]].of), 4));
    return words;
}

inline constexpr index_t most_words_in_cell = 3;

/// The most cells of these subjects that one item, or one group, can touch. It is vast unless the text bounds the
/// loops.
inline double most_cells_touched(const body& lowered, const lean_vector<subject>& subjects) {
    proof terms;
    const body code = find_bounds(lowered, terms, false);
    const table<id> parents = find_parents(code);
    const table<bool> is_update = find_updates(code);
    double total = 0;
    for (const subject& each : subjects)
        for (const id access : each.accesses) {
            if (code[access].writes() && is_update[access]) continue;
            auto count = static_cast<double>(scalars_in(*code[code[access].operands[0]].of));
            for (id around = parents[access]; around != id::none; around = parents[around]) {
                const instruction& outer = code[around];
                if (outer.code == opcode::for_items) count *= static_cast<double>(code.group.product());
                if (outer.code == opcode::for_indices || outer.code == opcode::loop) // whose test runs once more
                    count *= static_cast<double>(outer.number + 1);
            }
            total += count;
        }
    return total;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
