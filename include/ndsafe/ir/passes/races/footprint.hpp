#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/counting.hpp>
#include <ndsafe/ir/passes/races/slice.hpp>
#include <ndsafe/ir/passes/races/values.hpp>

#include <algorithm>

// Runs a slice of a body on unknowns in place of numbers, to learn where its accesses go and on what condition. It
// takes both sides of each branch, and keeps a bool that says whether the item really gets there.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// An access, as any item makes it. One in a loop stands for all turns, unless those were followed one by one.
struct touch {
    id access;
    linear happens;
    lean_vector<linear> coordinates;
    linear first_byte;           // within the element
    lean_vector<linear> members; // in a phase: the coordinates of the item or the index that makes it
    int phase;                   // counts the phases as they are met, from 1
};

class footprint : public symbolic_values {
public:
    footprint(const body& code, const subject& of, const slice& part, const known_launch& launch)
        : symbolic_values{code, launch}, is_access_{code}, slice_{part}, writes_{count_writes(code)},
          declared_if_{code}, follows_turns_{(launch.known & the_turns_of_loops) != 0}, item_{positions_} {
        for (const id access : of.accesses)
            is_access_[access] = true;
        run(code.root);
    }

    lean_vector<touch> touches;

    const lean_vector<linear>& unit() const { return positions_; }

private:
    static constexpr int most_turns = 64, most_steps = 20'000;

    /// How many jumps of each kind have been met, of those that leave the construct at hand.
    struct jumps {
        int breaks = 0, continues = 0, leaves = 0;
        bool operator==(const jumps&) const = default;
    };

    void run(const region& part) {
        for (const id which : part.steps)
            if (slice_.runs[which]) run(which);
    }

    void run(id which) {
        ++steps_;
        const instruction& step = code_[which];
        if (is_access_[which] && !is_here_.is(0)) note(which);
        if (step.code == opcode::branch) return run_branch(which);
        if (step.code == opcode::loop) return run_loop(step);
        if (step.code == opcode::switch_on) return run_switch(step);
        if (step.code == opcode::scope) return run_scope(which);
        if (step.is_phase()) return run_phase(step);
        if (step.code >= opcode::case_label) return run_jump(which);
        if (!slice_.counts[which] || step.is_address()) return;
        if (step.code == opcode::store) return assign(step.operands[0], values_[step.operands[1]]);
        if (step.code == opcode::counter) return run_counter(which);
        if (step.code == opcode::at_item) return void(item_ = sums_of(step.operands));
        if (step.code == opcode::variable) {
            declared_if_[which] = is_here_;
            values_[which] = !step.of->is_scalar()   ? any(*step.of, {here_})
                             : step.operands.empty() ? linear{}
                                                     : values_[step.operands[0]];
        } else {
            values_[which] = value_of(which);
        }
    }

    lean_vector<linear> sums_of(const ids& values, std::size_t first = 0) const {
        lean_vector<linear> sums;
        for (std::size_t k = first; k < values.size(); ++k)
            sums.push_back(values_[values[k]]);
        return sums;
    }

    void note(id access) {
        linear first_byte;
        id place = code_[access].operands[0];
        for (; place != element_of(code_, place); place = code_[place].operands[0]) {
            const instruction& part = code_[place];
            first_byte = part.code == opcode::lane
                             ? first_byte + values_[part.operands[1]] * part.of->size
                             : first_byte + code_[part.operands[0]].of->fields[part.axis()].offset;
        }
        const instruction& element = code_[place];
        lean_vector<linear> coordinates = sums_of(element.operands, element.code == opcode::slot ? 1 : 0);
        touches.push_back(
            {access, is_here_, element.is(mark::own) ? item_ : coordinates, first_byte, members_, phases_});
    }

    /// Only scalar variables are followed. Any other is a new unknown after each change.
    void assign(id place, const linear& value) {
        const id whole = code_.whole_of(place);
        if (code_[whole].code != opcode::variable || !code_[whole].of->is_scalar())
            values_[whole] = any(*code_[whole].of, {here_});
        else
            values_[whole] =
                (is_here_ - declared_if_[whole]).is(0) ? value : numbers.choice(is_here_, value, values_[whole]);
    }

    void run_branch(id which) {
        const instruction& step = code_[which];
        const linear before = is_here_, condition = values_[step.operands[0]];
        const jumps earlier = jumps_;
        linear after;
        for (std::size_t side = 0; side < 2; ++side) {
            const linear is_taken = side == 0 ? condition : linear{1} - condition;
            if (is_taken.is(0)) continue;
            is_here_ = numbers.both(before, is_taken);
            run(step.regions[side]);
            after = after + is_here_;
        }
        is_here_ = jumps_ == earlier ? before : after;
        if (slice_.counts[which] && step.of->kind != type_kind::none)
            values_[which] =
                numbers.choice(condition, values_[step.regions[0].result], values_[step.regions[1].result]);
    }

    linear perhaps(const linear& condition) { return numbers.both(condition, any(type_of<bool>, {here_})); }

    void run_jump(id which) {
        const instruction& step = code_[which];
        if (step.code == opcode::case_label || step.code == opcode::default_label) {
            const linear enters = step.code == opcode::default_label
                                      ? perhaps(switch_entered_)
                                      : numbers.both(switch_entered_, numbers.is_zero(selector_ + -step.number));
            is_here_ = numbers.either(is_here_, enters);
            return;
        }
        if (step.code == opcode::leave && slice_.counts[which] && !step.operands.empty())
            returned_ = numbers.choice(is_here_, values_[step.operands[0]], returned_);
        if (step.code == opcode::continue_on) has_continued_ = has_continued_ + is_here_;
        ++(step.code == opcode::leave       ? jumps_.leaves
           : step.code == opcode::break_out ? jumps_.breaks
                                            : jumps_.continues);
        is_here_ = {};
    }

    void run_switch(const instruction& step) {
        const jumps earlier = jumps_;
        const linear outer_selector = std::exchange(selector_, values_[step.operands[0]]);
        const linear outer_entered = std::exchange(switch_entered_, std::exchange(is_here_, {}));
        run(step.regions[0]);
        jumps_.breaks = earlier.breaks;
        is_here_ = jumps_ == earlier ? switch_entered_ : perhaps(switch_entered_);
        selector_ = outer_selector;
        switch_entered_ = outer_entered;
    }

    void run_scope(id which) {
        const linear before = is_here_, outer = std::exchange(returned_, any(*code_[which].of, {here_}));
        const type* const outer_type = std::exchange(returned_type_, code_[which].of);
        const jumps earlier = jumps_;
        run(code_[which].regions[0]);
        values_[which] = std::exchange(returned_, outer);
        returned_type_ = outer_type;
        is_here_ = before;
        jumps_ = earlier;
    }

    void run_counter(id which) {
        const linear& size = values_[code_[which].operands[0]];
        const linear counter = numbers.any({0, std::max<wide>(numbers.bounds_of(size).high - 1, 0)}, {here_});
        is_here_ = numbers.both(is_here_, numbers.is_at_least_zero(size - counter + -1));
        values_[which] = members_.push_back(counter);
    }

    void run_phase(const instruction& step) {
        if (step.code == opcode::join) values_[step.operands[0]] = any(*code_[step.operands[0]].of, {here_});
        if (step.code == opcode::join || step.code == opcode::scan) return;
        const linear before = is_here_;
        ++phases_;
        here_ = varies::by_member;
        run(step.regions[0]);
        here_ = varies::by_unit;
        members_.clear();
        is_here_ = before;
    }

    void run_turn(const instruction& loop) {
        const linear before = is_here_, outer = std::exchange(has_continued_, {});
        const jumps earlier = jumps_;
        run(loop.regions[loop_body]);
        jumps_.continues = earlier.continues;
        is_here_ = jumps_ == earlier ? before : is_here_ + has_continued_;
        has_continued_ = outer;
        run(loop.regions[loop_step]);
    }

    /// Follows the turns for as long as the test is known to pass. Returns whether that was all of them.
    bool run_known_turns(const instruction& loop) {
        for (int turn = 0; follows_turns_ && turn < most_turns && steps_ < most_steps; ++turn) {
            if (turn > 0 || !loop.is(mark::test_last)) {
                const region& test = loop.regions[loop_test];
                if (contains(code_, test, opcode::store)) return false; // it must not count twice
                run(test);
                if (!values_[test.result].is(1)) return values_[test.result].is(0);
            }
            run_turn(loop);
            if (is_here_.is(0)) return true;
        }
        return false;
    }

    void run_loop(const instruction& loop) {
        const linear before = is_here_;
        const jumps earlier = jumps_;
        if (!run_known_turns(loop)) {
            const counting counts = find_counting(code_, loop, writes_);
            const linear first = counts.counter == id::none ? linear{} : values_[counts.counter];
            forget_what_changes(loop);
            if (counts.counter != id::none) count_from(first, loop, counts);
            if (!loop.is(mark::test_last)) {
                run(loop.regions[loop_test]);
                is_here_ = numbers.both(is_here_, values_[loop.regions[loop_test].result]);
            }
            run_turn(loop);
            if (loop.is(mark::test_last)) run(loop.regions[loop_test]);
            forget_what_changes(loop);
            if (jumps_.leaves != earlier.leaves) returned_ = any(*returned_type_, {here_});
        }
        jumps_.breaks = earlier.breaks;
        is_here_ = jumps_ == earlier ? before : perhaps(before);
    }

    /// Makes each variable that the loop sets a new unknown, so that one turn stands for any.
    void forget_what_changes(const instruction& loop) {
        for (const region& part : loop.regions)
            for (const id which : everything_in(code_, part)) {
                if (!slice_.counts[which] || code_[which].code != opcode::store) continue;
                const id whole = code_.whole_of(code_[which].operands[0]);
                const inputs given = numbers.origin_of(values_[whole]).given;
                values_[whole] = any(*code_[whole].of, {here_, given, the_turns_of_loops});
            }
    }

    /// Says that the counter is `first` and a whole number of steps, if the step is a constant and it cannot wrap.
    void count_from(const linear& first, const instruction& loop, const counting& counts) {
        const std::size_t noted = touches.size();
        run(loop.regions[loop_test]);
        run(loop.regions[loop_step]);
        touches.resize(noted);
        const linear step = values_[counts.step];
        const interval limits = numbers.bounds_of(values_[counts.limit]), firsts = numbers.bounds_of(first);
        forget_what_changes(loop);

        const type& of = *code_[counts.counter].of;
        const origin from{here_, numbers.origin_of(first).given, numbers.origin_of(step).given};
        const wide reach = step.constant - (counts.is_strict ? 1 : 0);
        const interval reached = counts.rises ? interval{firsts.low, std::max(firsts.high, limits.high + reach)}
                                              : interval{std::min(firsts.low, limits.low - reach), firsts.high};
        const bool cannot_wrap = (of.kind == type_kind::signed_integer && same_type(of, *code_[counts.step].of)) ||
                                 values_of(of).contains(reached);
        if (!step.is_constant() || step.constant <= 0 || !cannot_wrap)
            return void(values_[counts.counter] = any(of, from));
        const linear counter = numbers.any(reached, from), turns = numbers.any({0, unbounded.high}, from);
        values_[counts.counter] =
            numbers.defined(counter, {{equal(counter, first + turns * (counts.rises ? 1 : -1) * step.constant)}});
    }

    table<bool> is_access_;
    const slice& slice_;
    const table<int> writes_;
    table<linear> declared_if_; // what `is_here_` was where each variable was declared
    bool follows_turns_;

    linear is_here_{1};
    linear has_continued_, switch_entered_, selector_, returned_;
    const type* returned_type_ = nullptr;
    jumps jumps_;
    lean_vector<linear> item_, members_;
    int phases_ = 0, steps_ = 0;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
