#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Whether an instruction matters although nothing uses its result. Its regions have been pruned.
inline bool has_effects(const body& code, const instruction& step) {
    if (step.is_value() || step.is_address() || step.code == opcode::load) return false;
    if (step.code != opcode::branch) return true;
    for (const region& side : step.regions)
        for (const id inner : side.steps)
            if (has_effects(code, code[inner])) return true;
    return false;
}

inline void prune(body& code, region& part, table<bool>& is_used) {
    if (part.result != id::none) is_used[part.result] = true;
    for (std::size_t k = part.steps.size(); k-- > 0;) {
        instruction& step = code[part.steps[k]];
        if (!is_used[part.steps[k]] && !has_effects(code, step)) continue;
        is_used[part.steps[k]] = true;
        for (region& inner : step.regions)
            prune(code, inner, is_used);
        for (const id input : inputs_of(step))
            is_used[input] = true;
    }
    part.steps.erase_if([&](id step) { return !is_used[step]; });
}

/// Takes out the values and loads that nothing uses.
inline body remove_unused(body code) {
    table<bool> is_used{code};
    prune(code, code.root, is_used);
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
