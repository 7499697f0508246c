#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/proof.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Marks the arithmetic and the tests on 64-bit positions that can be done in 32 bits, which is all that a GPU computes
/// with natively. Where that depends on the launch, `terms` gets a condition that the whole launch must meet.
inline body narrow(body code, proof& terms) {
    for (const id which : everything_in(code, code.root)) {
        instruction& step = code[which];
        const bool shifts = step.op == operation::shift_left || step.op == operation::shift_right;
        if (step.code != opcode::within && (step.code != opcode::binary || shifts || step.guard != id::none)) continue;
        const instruction &a = code[step.operands[0]], &b = code[step.operands[1]];
        step.set(mark::narrow, same_type(*a.of, type_of<index_t>) && terms.narrow(a.bound) && terms.narrow(b.bound) &&
                                   terms.narrow(step.bound));
    }
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
