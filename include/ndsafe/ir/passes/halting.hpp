#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/passes/counting.hpp>
#include <ndsafe/ir/proof.hpp>

#include <algorithm>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class loop_stopper {
public:
    loop_stopper(body& code, const proof& terms, bool runs_in_concert)
        : code_{code}, terms_{terms}, runs_in_concert_{runs_in_concert}, is_used_{find_used(code)} {
        for (const id which : everything_in(code, code.root)) {
            const instruction& step = code[which];
            can_meet_bad_data_ |= step.code == opcode::check || step.code == opcode::parameter ||
                                  (step.accesses() && step.code != opcode::store &&
                                   code[code.whole_of(step.operands[0])].code == opcode::element);
            reads_atomics_ |=
                is_used_[which] && (step.code == opcode::atomic_load || step.code == opcode::atomic_update);
        }
        visit(code.root, code.has_groups());
    }

private:
    /// Loops of at most this many turns need not stop, counting those of the loops in them that do not. One
    /// over data has fewer of its own.
    static constexpr index_t few_turns = 1 << 16, few_turns_over_data = 256;

    /// Returns the most turns of any nest of loops in the region that does not stop.
    wide visit(region& part, bool is_group_level) {
        builder build{code_, part};
        wide most = 1;
        for (const id which : std::exchange(part.steps, {})) {
            instruction& step = code_[which];
            if (step.code == opcode::check) note_check(step);
            wide nested = 1;
            for (region& inner : step.regions)
                nested = std::max(nested, visit(inner, is_group_level && !step.is_phase()));
            id turns = step.code == opcode::for_indices ? stop_phase(build, step) : id::none;
            if (step.code != opcode::loop)
                most = std::max(most, nested);
            else if (step.number * nested <= few_turns && (step.number <= few_turns_over_data || !has_data_limit(step)))
                most = std::max(most, step.number * nested);
            else
                turns = stop_loop(build, step, is_group_level && runs_in_concert_);
            if (turns == id::none)
                part.steps.push_back(which);
            else
                build.branch(build.unary(operation::logical_not, halted(build, turns)), {{which}});
        }
        return most;
    }

    /// Arithmetic on data can spoil only what counts as data anyway, and a loop that depends on data polls for faults.
    /// So such a check costs other loops nothing.
    void note_check(const instruction& check) {
        const instruction& test = code_[check.operands[0]];
        const auto is_data = [&](id value) {
            return code_[value].bound == term_id::none || terms_.is_swayed(code_[value].bound);
        };
        const bool is_doubted =
            test.code == opcode::fits && std::none_of(test.operands.begin(), test.operands.end(), is_data);
        has_doubted_checks_ |= is_doubted;
        has_checks_ |= is_doubted || !code_.checks_arithmetic(check);
    }

    bool is_counted(const instruction& loop) const {
        return loop.is(mark::counted) && code_[loop.regions[loop_test].result].code == opcode::binary;
    }

    /// Data may have chosen a step of zero without being part of its bounds.
    bool has_data_limit(const instruction& loop) const {
        return !is_counted(loop) || loop.is(mark::may_stall) || terms_.is_swayed(loop.bound);
    }

    id halted(builder& build, id turns) const {
        const id test = build.add({opcode::halted, &type_of<bool>, {turns}});
        code_[test].set(mark::in_concert, runs_in_concert_);
        return test;
    }

    /// Puts a `break` before the loop's body, for when `test` gives true.
    template <class Test>
    void stop_if(instruction& loop, Test test) {
        region stop;
        builder build{code_, stop};
        const id stops = test(build);
        build.branch(stops, build.nest([&] { return build.add({opcode::break_out}), id::none; }));
        ids& steps = loop.regions[loop_body].steps;
        steps.insert(steps.begin(), stop.steps.begin(), stop.steps.end());
    }

    /// Returns how many turns the loop is about to have, if it is enough to poll once for all of them.
    id stop_loop(builder& before, instruction& loop, bool is_in_concert) {
        const bool is_swayed = has_data_limit(loop);
        loop.set(mark::open, !is_counted(loop) || loop.is(mark::may_stall) || (is_swayed && loop.is(mark::may_wrap)));
        if (!can_meet_bad_data_) return id::none;

        const bool is_from_data = is_swayed || may_leave(loop.regions[loop_body], true);
        if ((is_from_data || has_doubted_checks_) && is_in_concert) { // the whole group must leave together
            region& test = loop.regions[loop_test];
            builder build{code_, test};
            test.result = build.both(
                test.result, build.unary(operation::logical_not, build.add({opcode::group_halted, &type_of<bool>})));
        } else if (loop.is(mark::open) || (is_from_data && ((is_swayed && reads_atomics_) || may_move_limit(loop)))) {
            stop_if(loop, [&](builder& build) { return halted(build, build.integer(type_of<std::uint64_t>, 1)); });
        } else {
            // Any earlier fault, such as a division by zero, may have made the limit enormous.
            if (has_checks_ && !is_in_concert)
                stop_if(loop, [](builder& build) { return build.add({opcode::has_faulted, &type_of<bool>}); });
            if (is_from_data) return turns_ahead(before, loop);
        }
        return id::none;
    }

    id stop_phase(builder& before, instruction& phase) const {
        phase.set(mark::stops, has_checks_ && phase.number > few_turns);
        if (!can_meet_bad_data_ || phase.number <= few_turns_over_data ||
            !terms_.is_swayed(code_[phase.operands.back()].bound))
            return id::none;
        // The product may have wrapped round, but not unless one of the sizes is large.
        id turns = phase.operands.back();
        for (std::size_t axis = 0; phase.operands.size() > 2 && axis + 1 < phase.operands.size(); ++axis)
            turns = before.binary(operation::bit_or, turns, phase.operands[axis]);
        return before.convert(turns, type_of<std::uint64_t>);
    }

    id turns_ahead(builder& before, const instruction& loop) {
        const instruction& test = code_[before.add_copy_of(loop.regions[loop_test])];
        const bool rises = test.op <= operation::less_equal;
        const id low = test.operands[rises ? 0 : 1], high = test.operands[rises ? 1 : 0];
        const id end = before.convert(high, type_of<std::uint64_t>);
        const id distance = before.binary(operation::subtract, end, before.convert(low, type_of<std::uint64_t>));
        const id starts = before.binary(operation::less, low, high);
        return before.select(starts, distance, before.zero(type_of<std::uint64_t>));
    }

    /// Whether a `break` or a `return` may end the loop that this region lies in.
    bool may_leave(const region& part, bool breaks) const {
        for (const id which : part.steps) {
            const instruction& step = code_[which];
            if (step.code == opcode::leave || (breaks && step.code == opcode::break_out)) return true;
            for (const region& inner : step.regions)
                if (step.code != opcode::scope && may_leave(inner, breaks && step.code == opcode::branch)) return true;
        }
        return false;
    }

    /// Whether a counted loop's test does anything but read, or reads something beside its counter that the loop
    /// writes.
    bool may_move_limit(const instruction& loop) const {
        ids written;
        for (const region& part : loop.regions)
            for (const id which : everything_in(code_, part))
                if (code_[which].writes()) written.push_back(code_.whole_of(code_[which].operands[0]));
        const id counter = code_[loop.regions[loop_test].result].operands[0];
        for (const id which : everything_in(code_, loop.regions[loop_test])) {
            const instruction& step = code_[which];
            if (step.writes() || step.code == opcode::print || step.is_phase()) return true;
            if (step.code != opcode::load || &step == &without_conversion(code_, counter)) continue;
            const id read = code_.whole_of(step.operands[0]);
            for (const id whole : written) // views may be aliases of each other
                if (whole == read || (code_[whole].code == opcode::element && code_[read].code == opcode::element &&
                                      !code_[read].is(mark::read_only)))
                    return true;
        }
        return false;
    }

    body& code_;
    const proof& terms_;
    bool runs_in_concert_;
    table<bool> is_used_;
    bool can_meet_bad_data_ = false;
    bool reads_atomics_ = false;      // so its data may come from items that are still running
    bool has_checks_ = false;         // so far
    bool has_doubted_checks_ = false; // among those, on arithmetic that does not depend on data
};

/// Makes the loops that bad data could keep going stop after a fault, in this kernel or in an earlier one. A loop that
/// knows how many turns it will have polls once before it starts, and any other on each turn. A group `runs_in_concert`
/// if several work-items run it, which must then agree.
inline body stop_after_faults(body code, const proof& terms, bool runs_in_concert) {
    const loop_stopper stopped{code, terms, runs_in_concert};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
