#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/passes/conditions.hpp>
#include <ndsafe/ir/proof.hpp>
#include <ndsafe/ir/real_interval.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class arithmetic_prover {
public:
    arithmetic_prover(body& code, proof& terms, site_set doubted)
        : code_{code}, terms_{terms}, doubted_{doubted}, known_{code, terms}, reals_{code} {
        visit(code.root);
    }

private:
    void visit(const region& part) {
        const std::size_t outer = known_.size();
        for (const id which : part.steps) {
            const instruction& step = code_[which];
            known_.pass(which);
            if (step.of->kind == type_kind::floating) reals_[which] = real_bounds(step);
            if (step.code == opcode::check) prove(step);
            if (step.code == opcode::case_label || step.code == opcode::default_label) known_.forget_since(outer);
            if (step.code == opcode::branch)
                visit_branch(which);
            else if (step.code == opcode::loop && !step.is(mark::test_last))
                visit_loop(step);
            else
                for (const region& inner : step.regions)
                    visit(inner);
        }
        known_.forget_since(outer);
    }

    void visit_branch(id which) {
        const instruction& step = code_[which];
        const region &yes = step.regions[0], &no = step.regions[1];
        for (const bool outcome : {true, false}) {
            const std::size_t outer = known_.size();
            known_.learn(step.operands[0], outcome);
            visit(outcome ? yes : no);
            known_.forget_since(outer);
        }
        if (ends_in_jump(yes) != ends_in_jump(no)) known_.learn(step.operands[0], ends_in_jump(no));
        if (step.of->kind == type_kind::floating) reals_[which] = hull(reals_[yes.result], reals_[no.result]);
    }

    void visit_loop(const instruction& loop) {
        const std::size_t outer = known_.size();
        visit(loop.regions[loop_test]);
        known_.learn(loop.regions[loop_test].result, true);
        visit(loop.regions[loop_body]);
        visit(loop.regions[loop_step]);
        known_.forget_since(outer);
    }

    bool ends_in_jump(const region& part) const {
        if (part.steps.empty()) return false;
        const opcode last = code_[part.steps.back()].code;
        return last == opcode::leave || last == opcode::break_out || last == opcode::continue_on;
    }

    real_interval real_bounds(const instruction& step) {
        const auto operand = [&](std::size_t k) {
            return k < step.operands.size() ? reals_[step.operands[k]] : real_interval{};
        };
        if (step.code == opcode::floating) return real_literal(step.spelling);
        if (step.code == opcode::unary) return negated(operand(0));
        if (step.code == opcode::binary) return apply(step.op, operand(0), operand(1));
        if (step.code == opcode::math) return apply(step.spelling, operand(0), operand(1));
        if (step.code == opcode::select)
            return step.op == operation::none ? hull(operand(1), operand(2)) : apply(step.op, operand(2), operand(1));
        if (step.code != opcode::convert) return {};
        if (code_[step.operands[0]].bound == term_id::none)
            return operand(0).is_finite() ? rounded_from(operand(0).low, operand(0).high) : real_interval{};
        const interval whole = terms_.always(known_.term_of(step.operands[0]));
        return rounded_from(static_cast<double>(whole.low), static_cast<double>(whole.high));
    }

    void prove(const instruction& check) {
        instruction& test = code_[check.operands[0]];
        const bool can_run = test.bound != term_id::none;
        if (test.code == opcode::fits && can_run && holds(test, site_set_of(check.number)))
            test.bound = terms_.constant(1);
    }

    bool holds(const instruction& test, site_set site) {
        const id a = test.operands[0], b = test.operands[1];
        if (code_[a].of->kind == type_kind::floating) return reals_[a].truncates_into(values_of(*code_[b].of));
        const auto is_within = [&](term_id number, const interval& limits) {
            return limits.contains(terms_.always(number)) ||
                   ((doubted_ & site) == 0 && terms_.assume_within(number, limits, site));
        };
        const term_id left = known_.term_of(a), right = known_.term_of(b);
        if (test.op == operation::none) return is_within(left, values_of(*code_[b].of));
        if (test.op == operation::shift_left || test.op == operation::shift_right)
            return is_within(right, {0, 8 * code_[a].of->size - 1});
        return is_within(terms_.apply(test.op, left, right), values_of(*code_[a].of));
    }

    body& code_;
    proof& terms_;
    site_set doubted_;
    known_conditions known_;
    table<real_interval> reals_;
};

/// Gives the term of `true` to each test on arithmetic that cannot fail. So it does to one that the sizes and arguments
/// of a launch will probably rule out, unless its check is among the `doubted`; `terms` then has that as an assumption,
/// which must hold for the whole launch. The body has its bounds.
inline body prove_arithmetic(body code, proof& terms, site_set doubted) {
    const arithmetic_prover proved{code, terms, doubted};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
