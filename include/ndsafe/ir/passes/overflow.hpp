#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/proof.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline void mark_exact_in(body& code, const region& part, proof& terms, bool is_interior, bool is_step) {
    for (const id which : part.steps) {
        instruction& step = code[which];
        for (std::size_t k = 0; k < step.regions.size(); ++k)
            mark_exact_in(code, step.regions[k], terms, is_interior || step.is(mark::interior),
                          step.is(mark::counted) && k == loop_step);
        const bool can_grow =
            step.op == operation::add || step.op == operation::subtract || step.op == operation::multiply;
        if (step.code != opcode::binary || step.of->kind != type_kind::signed_integer || !can_grow ||
            step.is(mark::narrow))
            continue;
        const interval limits = values_of(*step.of);
        const term_id exact = terms.apply(step.op, code[step.operands[0]].bound, code[step.operands[1]].bound);
        const bool repays = is_step || (!terms.is_fixed(exact) && (step.of->size == 4 || terms.is_needed(step.bound)));
        step.set(mark::exact,
                 limits.contains(terms.always(exact)) || (is_interior && repays && terms.oblige_within(exact, limits)));
    }
}

/// Marks the signed arithmetic that cannot overflow. The rest is computed so that it wraps round, as the bounds assume:
/// overflow is undefined in C, and a driver's compiler could delete a clamp or a check because of it.
///
/// The interior rules out an overflow by an obligation where a compiler gains from knowing that: in a loop's step, and
/// in an `int` or an index that varies.
inline body rule_out_overflow(body code, proof& terms, bool is_interior) {
    mark_exact_in(code, code.root, terms, is_interior, false);
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
