#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/proof.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// No device divides integers fast, and a CPU not in vectors, so a 32-bit divisor that stays the same gives way to its
/// reciprocal. Moving the dividend half a unit from zero puts the quotient further from any integer than rounding can
/// move it, if the real type has four bits to spare. `number` becomes the sign of the lowest dividend.
inline body use_reciprocals(body code, const proof& terms, bool has_fast_doubles) {
    for (const id which : everything_in(code, code.root)) {
        instruction& step = code[which];
        const bool divides = step.op == operation::divide || step.op == operation::remainder;
        if (step.code != opcode::binary || !divides || !step.of->is_integer() || step.of->size != 4 ||
            step.guard != id::none)
            continue;
        const interval dividend = terms.always(code[step.operands[0]].bound);
        const term_id divisor = code[step.operands[1]].bound;
        if (!terms.is_fixed(divisor) || terms.always(divisor).is_single()) continue;
        const bool fits_float = dividend.magnitude() < 1 << 19;
        step.set(fits_float ? mark::by_float : mark::by_double, fits_float || has_fast_doubles);
        step.number = dividend.low < 0 ? -1 : 1;
    }
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
