#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/ir/instruction.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline void split_phases_in(body& code, region& part) {
    for (id& which : part.steps) {
        instruction& step = code[which];
        if (step.code != opcode::for_items && step.code != opcode::for_indices) {
            for (region& inner : step.regions)
                split_phases_in(code, inner);
            continue;
        }
        const region edge{{which}};
        region choice;
        builder build{code, choice};
        const region interior = build.nest([&] { return build.add_copy_of(edge); });
        code[interior.steps[0]].set(mark::interior);
        which = build.branch(code.root.steps[0], interior, edge);
    }
}

/// Gives each phase of a group kernel a copy for the groups in the interior, which later passes can then simplify.
/// The choice is made around each phase and not once for the kernel, so that the barriers stay outside it.
inline body split_phases(body code) {
    if (!code.has_groups()) return code;
    code.root.steps.insert(code.root.steps.begin(), code.add({opcode::in_interior, &type_of<bool>}));
    split_phases_in(code, code.root);
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
