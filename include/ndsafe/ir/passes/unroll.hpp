#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/program.hpp>

#include <algorithm>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Roughly how many operations the text of a region has, once its loops are unrolled.
inline index_t operations_in(const body& code, const region& part) {
    index_t total = part.weight;
    for (const id which : part.steps)
        for (const region& inner : code[which].regions)
            total += operations_in(code, inner) *
                     (code[which].is(mark::unrolled) ? static_cast<index_t>(code[which].number) : 1);
    return total;
}

inline void unroll_in(body& code, const region& part, bool is_group_level) {
    for (const id which : part.steps) {
        instruction& step = code[which];
        index_t operations = 0;
        for (const region& inner : step.regions) {
            unroll_in(code, inner, is_group_level && !step.is_phase());
            if (step.code == opcode::loop) operations += operations_in(code, inner);
        }
        step.set(mark::unrolled, step.code == opcode::loop && !is_group_level && step.number <= unrolled_turns &&
                                     step.number * std::max<index_t>(operations, 1) <= unrolled_operations);
    }
}

/// Marks the short loops for a driver to unroll.
inline body unroll_short_loops(body code) {
    unroll_in(code, code.root, code.has_groups());
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
