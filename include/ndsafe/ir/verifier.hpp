#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/printer.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Finds the first way in which a body breaks the rules in instruction.hpp.
class verifier {
public:
    explicit verifier(const body& code) : code_{code}, is_visible_{code}, is_placed_{code} { visit(code.root, {}); }

    std::string complaint;

private:
    /// What a jump would leave.
    struct surroundings {
        bool can_break = false, can_continue = false, is_in_phase = false;
        const type* scope = nullptr;
    };

    void require(bool holds, const instruction& step, const char* rule) {
        if (!holds && complaint.empty()) complaint = text(opcode_names[static_cast<int>(step.code)], ": ", rule);
    }

    void visit(const region& part, const surroundings& around) {
        for (const id which : part.steps) {
            const instruction& step = code_[which];
            require(!std::exchange(is_placed_[which], true), step, "it stands in two places");
            for (const id used : step.operands)
                require(used != id::none && is_visible_[used], step, "an operand is not in scope");
            require(step.guard == id::none || (is_visible_[step.guard] && is_bool(step.guard)), step, "a bad guard");
            if (!complaint.empty()) return;
            check_types(step);
            check_place(step, around);
            for (const region& inner : step.regions)
                visit(inner, inside(step, around));
            is_visible_[which] = true;
        }
        if (part.result != id::none) require(is_visible_[part.result], code_[part.result], "a result is not in scope");
        for (const id which : part.steps)
            is_visible_[which] = false;
    }

    static surroundings inside(const instruction& step, surroundings around) {
        if (step.is_phase()) return {.is_in_phase = true};
        if (step.code == opcode::scope) return {.is_in_phase = around.is_in_phase, .scope = step.of};
        around.can_break |= step.code == opcode::loop || step.code == opcode::switch_on;
        around.can_continue |= step.code == opcode::loop;
        return around;
    }

    void check_place(const instruction& step, const surroundings& around) {
        require(step.code != opcode::break_out || around.can_break, step, "there is nothing to leave");
        require(step.code != opcode::continue_on || around.can_continue, step, "there is no loop");
        if (step.code == opcode::leave)
            require(around.scope != nullptr &&
                        same_type(*around.scope, step.operands.empty() ? type_of<void> : operand(step, 0)),
                    step, "it does not suit its scope");
        const bool is_collective = step.is_phase() || step.code == opcode::barrier || step.code == opcode::group_halted;
        require(!is_collective || (code_.has_groups() && !around.is_in_phase), step, "only a whole group can do it");
    }

    const type& operand(const instruction& step, std::size_t k) const { return *code_[step.operands[k]].of; }
    bool is_bool(id which) const { return which != id::none && code_[which].of->kind == type_kind::boolean; }

    void check_types(const instruction& step) {
        const auto agree = [&](const type& a, const type& b) { require(same_type(a, b), step, "the types differ"); };
        if (step.code == opcode::binary) {
            if (step.op != operation::shift_left && step.op != operation::shift_right)
                agree(operand(step, 0), operand(step, 1));
            agree(*step.of, gives_bool(step.op) ? type_of<bool> : operand(step, 0));
        }
        if (step.code == opcode::fits && step.op >= operation::add && step.op <= operation::multiply)
            agree(operand(step, 0), operand(step, 1));
        if (step.code == opcode::select || step.code == opcode::branch || step.code == opcode::check)
            require(is_bool(step.operands[0]), step, "it needs a bool");
        if (step.code == opcode::loop) require(is_bool(step.regions[loop_test].result), step, "it needs a bool");
        for (std::size_t side = 0; side < 2; ++side) {
            if (step.code == opcode::select) agree(*step.of, operand(step, side + 1));
            if (step.code == opcode::within) agree(type_of<index_t>, operand(step, side));
            if (step.code == opcode::branch) {
                const id result = step.regions[side].result;
                agree(*step.of, result == id::none ? type_of<void> : *code_[result].of);
            }
        }
        if (step.writes()) {
            agree(operand(step, 0), operand(step, 1));
            const instruction& whole = code_[code_.whole_of(step.operands[0])];
            require(!whole.is_value() && !whole.accesses() && !whole.is(mark::read_only), step,
                    "it cannot write there");
        }
        if (step.code == opcode::load) agree(*step.of, operand(step, 0));
    }

    const body& code_;
    table<bool> is_visible_, is_placed_;
};

/// What is wrong with a body, or nothing.
inline std::string complaint_about(const body& code) {
    return verifier{code}.complaint;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
