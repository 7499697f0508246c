#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/ir/instruction.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Whether this is the choice between the two copies of a phase.
inline bool is_split_phase(const body& code, const instruction& step) {
    return step.code == opcode::branch && code[step.operands[0]].code == opcode::in_interior;
}

inline bool leaves_a_total(const body& code, const instruction& split) {
    for (const id which : everything_in(code, split.regions[0]))
        if (code[which].code == opcode::for_items) return !code[which].operands.empty();
    return false;
}

/// Only the leader would get the old value from an update, so every work-item loads that first. Returns the update.
inline instruction& load_before_update(builder& build, instruction& step) {
    const instruction update = std::exchange(step, {opcode::atomic_load, step.of, {step.operands[0]}});
    build.add({opcode::barrier});
    return build.code[build.add(update)];
}

inline void place_barriers_in(body& code, region& part, const table<bool>& is_used, bool shares_faults) {
    builder build{code, part};
    for (const id which : std::exchange(part.steps, {})) {
        instruction& step = code[which];
        part.steps.push_back(which);
        bool needs_barrier = step.code == opcode::shared;
        if (is_split_phase(code, step)) {
            if (shares_faults && contains(code, {{which}}, opcode::check)) {
                // Other work-items may still be polling what this one is about to write.
                if (contains(code, {{which}}, opcode::halted)) build.add({opcode::barrier});
                build.add({opcode::share_fault});
            }
            needs_barrier = !leaves_a_total(code, step); // the `join` that follows has its own
        } else if (step.accesses()) {
            const opcode storage = code[code.whole_of(step.operands[0])].code;
            const bool gives_old = step.code == opcode::atomic_update && is_used[which];
            instruction& access = gives_old ? load_before_update(build, step) : step;
            access.set(mark::for_leader, access.writes() && (storage == opcode::shared || storage == opcode::element));
            needs_barrier = access.is(mark::for_leader) || storage == opcode::shared;
        } else if (!step.is_phase()) {
            step.set(mark::for_leader, step.code == opcode::print);
            for (region& inner : step.regions)
                place_barriers_in(code, inner, is_used, shares_faults);
        }
        if (needs_barrier) build.add({opcode::barrier});
    }
}

/// For a group that several work-items run. Each of them runs the code outside the phases, so its effects are left to
/// one leader. A barrier follows each phase, and each access out there to memory that the work-items share.
inline body place_barriers(body code) {
    const bool shares_faults =
        contains(code, code.root, opcode::halted) || contains(code, code.root, opcode::group_halted);
    place_barriers_in(code, code.root, find_used(code), shares_faults);
    if (!code.root.steps.empty() && code[code.root.steps.back()].code == opcode::barrier) code.root.steps.pop_back();
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
