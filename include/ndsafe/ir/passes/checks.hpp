#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/proof.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class known_outcomes {
public:
    known_outcomes(body& code, const proof& terms) : code_{code}, terms_{terms}, replacements_{code, id::none} {
        simplify(code.root);
    }

private:
    void follow(id& used) const {
        if (used != id::none && body::place_of(used) < original_size_ && replacements_[used] != id::none)
            used = replacements_[used];
    }

    void simplify(region& part) {
        ids kept;
        add_steps(std::exchange(part.steps, {}), part, kept);
        part.steps = std::move(kept);
        follow(part.result);
    }

    void add_steps(const ids& steps, region& part, ids& kept) {
        for (const id which : steps) {
            instruction& step = code_[which];
            for (id& used : step.operands)
                follow(used);
            follow(step.guard);
            if (step.guard != id::none && code_.is_constant(step.guard, 1)) step.guard = id::none;

            const bool chooses = step.code == opcode::branch || step.code == opcode::select;
            if (chooses && code_[step.operands[0]].code == opcode::integer) {
                const std::size_t side = code_.is_constant(step.operands[0], 0) ? 1 : 0;
                if (step.code == opcode::branch) {
                    part.weight += step.regions[side].weight;
                    add_steps(step.regions[side].steps, part, kept);
                }
                follow(replacements_[which] =
                           step.code == opcode::branch ? step.regions[side].result : step.operands[1 + side]);
            } else if (const id decides = operand_that_decides(step); decides != id::none) {
                replacements_[which] = decides;
            } else {
                for (region& inner : step.regions)
                    simplify(inner);
                kept.push_back(which);
                if (is_known(step)) replacements_[which] = kept.push_back(constant_for(step));
            }
        }
    }

    /// What a check that cannot fail, or an `&` with one side true, comes down to.
    id operand_that_decides(const instruction& step) const {
        if (step.code == opcode::check && code_.is_constant(step.operands[0], 1)) return step.operands[0];
        for (std::size_t side = 0; side < 2 && step.code == opcode::binary && step.op == operation::logical_and; ++side)
            if (code_.is_constant(step.operands[side], 1)) return step.operands[1 - side];
        return id::none;
    }

    bool is_known(const instruction& step) const {
        const bool is_result = step.is_value() || step.code == opcode::load || step.code == opcode::branch;
        return is_result && step.code != opcode::integer && step.of->is_scalar() && step.bound != term_id::none &&
               terms_.always(step.bound).is_single();
    }

    id constant_for(const instruction& step) {
        return code_.add(
            {.code = opcode::integer, .of = step.of, .number = terms_.always(step.bound).low, .bound = step.bound});
    }

    body& code_;
    const proof& terms_;
    const std::size_t original_size_ = code_.size();
    table<id> replacements_;
};

/// Takes out the checks that cannot fail and the branches that cannot run, and puts a constant in place of each value
/// that has only one. The body has its bounds.
inline body remove_proved_checks(body code, const proof& terms) {
    const known_outcomes simplified{code, terms};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
