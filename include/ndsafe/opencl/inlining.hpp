#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>

// Decides which values are written out where they are used. The others get a constant of their own.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class inlining {
public:
    explicit inlining(const ir::body& code)
        : code_{code}, uses_{code}, lengths_{code}, is_inlined_{code}, is_fleeting_{code} {
        if (code.root.result != ir::id::none) ++uses_[code.root.result];
        for (ir::ids all = ir::everything_in(code, code.root); !all.empty(); all.pop_back())
            for (const ir::id input : ir::inputs_of(code[all.back()]))
                uses_[input] += repeats(all.back(), input) ? 2 : 1;
        visit(code.root);
    }

    bool operator()(ir::id which) const { return is_inlined_[which]; }
    bool is_used(ir::id which) const { return uses_[which] > 0; }

    /// Whether any check stands between an access and its place.
    static bool is_guarded(const ir::body& code, ir::id place) {
        const ir::instruction& part = code[place];
        if (!part.is_address()) return false;
        return part.guard != ir::id::none || (part.code != ir::opcode::element && is_guarded(code, part.operands[0]));
    }

private:
    using enum ir::opcode;

    /// Keeps lines readable, and within drivers' limits on nesting.
    static constexpr int longest_expression = 12;

    /// Whether its text may hold that of an input several times. A value that has parts taken from it counts too.
    bool repeats(ir::id user, ir::id input) const {
        const ir::instruction& step = code_[user];
        if (step.is_address())
            return uses_[user] > 1 || input == step.guard ||
                   (step.code != element && input == step.operands[0] && !code_[input].is_address());
        const bool is_from_floating = step.code == convert && step.of->is_integer() && !step.is(ir::mark::exact) &&
                                      code_[step.operands[0]].of->kind == type_kind::floating;
        return step.code == math || step.code == divisible || step.code == fits || step.code == atomic_update ||
               step.code == for_indices || step.code == per_item || step.guard != ir::id::none || is_from_floating ||
               step.is(ir::mark::by_float) || step.is(ir::mark::by_double);
    }

    static bool costs_nothing(const ir::instruction& step) {
        return step.is_address() || (step.code <= counter && step.code != parameter);
    }

    bool is_expression(const ir::instruction& step) const {
        if (step.code == load) return !is_guarded(code_, step.operands[0]);
        if (step.code == has_faulted || step.code == halted) return true;
        if (step.code != branch) return step.is_value() && step.code != parameter && step.code != bit_cast;
        for (const ir::region& side : step.regions)
            for (const ir::id inner : side.steps)
                if (!is_inlined_[inner]) return false;
        return step.of->kind != type_kind::none;
    }

    /// A *fleeting* value has a load in it, so it can move to its use only if no effect comes between them.
    void visit(const ir::region& part) {
        ir::ids waiting;
        const auto take = [&](ir::id input) {
            for (const ir::id fleeting : waiting)
                is_inlined_[input] |= fleeting == input;
        };
        for (const ir::id which : part.steps) {
            const ir::instruction& step = code_[which];
            for (const ir::id input : step.operands)
                if (!step.is_address()) take(input);
            for (const ir::region& inner : step.regions)
                visit(inner);
            is_fleeting_[which] = !step.is_value() && !step.is_address();
            lengths_[which] = costs_nothing(step) ? 0 : 1;
            for (const ir::id input : ir::inputs_of(step)) {
                is_fleeting_[which] |= is_inlined_[input] && is_fleeting_[input];
                lengths_[which] += is_inlined_[input] ? lengths_[input] : 0;
            }
            const bool is_pure = is_expression(step) || step.is_value() || step.is_address() || step.code == load;
            const bool may_move =
                is_expression(step) && uses_[which] == 1 && step.name.empty() && lengths_[which] <= longest_expression;
            is_inlined_[which] = costs_nothing(step) || step.code == same_extent || (may_move && !is_fleeting_[which]);
            if (may_move && !is_inlined_[which]) waiting.push_back(which);
            if ((!is_pure && step.code != same_extent) || waiting.size() > longest_expression * 4) waiting.clear();
        }
        if (part.result != ir::id::none) take(part.result);
    }

    const ir::body& code_;
    ir::table<int> uses_, lengths_;
    ir::table<bool> is_inlined_, is_fleeting_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
