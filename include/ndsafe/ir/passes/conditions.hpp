#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/proof.hpp>

// What the tests on the way to some point of a body say about its integers. Where `k < n` has held, `k + 1` cannot
// overflow, whatever else is known of the two.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// It is told of a body's instructions in the order of the text. The body has its bounds.
class known_conditions {
public:
    known_conditions(const body& code, proof& terms)
        : code_{code}, terms_{terms}, tighter_{code, term_id::none}, same_as_{code, id::none},
          last_load_{code, id::none} {}

    /// The term of an integer at this point.
    term_id term_of(id value) {
        term_id known = tighter_[value] != term_id::none ? tighter_[value] : code_[value].bound;
        for (const limit& each : limits_)
            if (known != term_id::none && each.subject == subject_of(value))
                known = each.is_upper ? terms_.between(known, terms_.apply(operation::minimum, known, each.term))
                                      : terms_.between(terms_.apply(operation::maximum, known, each.term), known);
        return known;
    }

    /// Takes note of an instruction, before any regions that it has.
    void pass(id which) {
        const instruction& step = code_[which];
        if (step.code == opcode::loop || step.is_phase()) // a later turn reads what an earlier one wrote
            for (const id inner : everything_in(code_, {{which}}))
                note_write(code_[inner]);
        note_write(step);
        if (!step.of->is_integer() || step.bound == term_id::none) return;
        if (step.code == opcode::load && code_[step.operands[0]].code == opcode::variable) {
            id& last = last_load_[step.operands[0]];
            same_as_[which] = last = last == id::none ? which : last;
        }
        if (step.code == opcode::convert && code_[step.operands[0]].of->is_integer()) pass_conversion(which);
        if (step.code == opcode::binary && step.guard == id::none && !limits_.empty()) {
            const term_id a = term_of(step.operands[0]), b = term_of(step.operands[1]);
            if (a != code_[step.operands[0]].bound || b != code_[step.operands[1]].bound)
                tighter_[which] = terms_.apply(step.op, a, b, values_of(*step.of));
        }
    }

    /// From here on, a bool is known to have this outcome.
    void learn(id condition, bool outcome) {
        const instruction& test = code_[condition];
        if (test.bound == term_id::none) return; // it cannot run
        if (test.code == opcode::unary) learn(test.operands[0], !outcome);
        if (test.code == opcode::binary && test.op >= operation::less && test.op <= operation::greater_equal)
            learn_order(test, outcome);
        // This is `&&` if its second side is false, and `||` if its first is true.
        if (test.code == opcode::branch && code_.is_constant(test.regions[outcome ? 1 : 0].result, outcome ? 0 : 1)) {
            learn(test.operands[0], outcome);
            learn(test.regions[outcome ? 0 : 1].result, outcome);
        }
    }

    /// How much has been learned, for `forget_since`.
    std::size_t size() const { return limits_.size(); }
    void forget_since(std::size_t earlier_size) { limits_.resize(earlier_size); }

private:
    /// The most or the least that a value can be.
    struct limit {
        id subject = id::none;
        bool is_upper = false;
        term_id term = term_id::none;
    };

    /// One of all the instructions that are known to give the same number.
    id subject_of(id value) const { return same_as_[value] == id::none ? value : same_as_[value]; }

    void note_write(const instruction& step) {
        const bool totals = step.is_phase() && !step.operands.empty();
        if (step.writes() || totals) last_load_[step.operands[0]] = id::none;
    }

    void pass_conversion(id which) {
        const id from = code_[which].operands[0];
        const interval limits = values_of(*code_[which].of);
        if (limits.contains(values_of(*code_[from].of))) same_as_[which] = subject_of(from);
        if (const term_id known = term_of(from); known != code_[from].bound)
            tighter_[which] = terms_.plus(known, 0, limits);
    }

    void learn_order(const instruction& test, bool outcome) {
        const bool is_less = (test.op <= operation::less_equal) == outcome;
        const int gap = (test.op == operation::less || test.op == operation::greater) == outcome ? 1 : 0;
        const id low = test.operands[is_less ? 0 : 1], high = test.operands[is_less ? 1 : 0];
        if (!code_[low].of->is_integer()) return;
        const term_id most = terms_.plus(term_of(high), -gap), least = terms_.plus(term_of(low), gap);
        limits_.push_back({subject_of(low), true, most});
        limits_.push_back({subject_of(high), false, least});
    }

    const body& code_;
    proof& terms_;
    table<term_id> tighter_; // than the bound, from what was known where it was computed
    table<id> same_as_;
    table<id> last_load_; // of a variable: the first since it was last written
    lean_vector<limit> limits_;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
