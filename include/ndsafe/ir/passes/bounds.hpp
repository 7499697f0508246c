#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/passes/counting.hpp>
#include <ndsafe/ir/proof.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class bounds_finder {
public:
    bounds_finder(body& code, proof& terms, bool is_interior)
        : code_{code}, terms_{terms}, writes_{count_writes(code)}, is_interior_{is_interior} {
        visit(code.root);
    }

private:
    void visit(const region& part) {
        for (const id which : part.steps) {
            instruction& step = code_[which];
            step.bound = bound_for(step);
            const bool is_whole = step.of->is_integer() || step.of->kind == type_kind::boolean;
            const bool is_place = step.is_address() || step.code == opcode::variable;
            if (step.bound == term_id::none && is_whole && !is_place) step.bound = terms_.unknown(*step.of);
        }
    }

    term_id of(id value) const { return code_[value].bound; }
    bool is_always(id condition, wide outcome) const {
        return interval{outcome, outcome}.contains(terms_.always(of(condition)));
    }

    /// Visits the instruction's regions too. Gives no term if nothing is known.
    term_id bound_for(instruction& step) {
        const auto operand = [&](std::size_t k) { return of(step.operands[k]); };
        switch (step.code) {
        case opcode::integer: return terms_.constant(step.number);
        case opcode::argument: return of_argument(step);
        case opcode::position: return terms_.position(step.axis(), std::max<index_t>(code_.group[step.axis()], 1));
        case opcode::items_in_range:
            return is_interior_ ? terms_.constant(code_.group[step.axis()])
                                : terms_.between(terms_.constant(1), terms_.constant(code_.group[step.axis()]));
        case opcode::counter: return terms_.between(terms_.constant(0), terms_.plus(operand(0), -1));
        case opcode::unary:
            return step.op == operation::logical_not ? terms_.apply(operation::subtract, terms_.constant(1), operand(0))
                                                     : term_id::none;
        case opcode::binary: return of_binary(step);
        case opcode::convert:
            return step.of->is_integer() && operand(0) != term_id::none
                       ? terms_.plus(operand(0), 0, values_of(*step.of))
                       : term_id::none;
        case opcode::select: return of_select(step);
        case opcode::within: return truth_if(is_proved(operand(0), operand(1), step.is(mark::may_stray)));
        case opcode::known_within: return terms_.constant(is_proved(operand(0), operand(1), true) ? 1 : 0);
        case opcode::divisible:
            return truth_if(terms_.always(operand(1)).high < -1 ||
                            is_proved(terms_.plus(operand(1), -1), terms_.constant(unbounded.high), false));
        case opcode::math: return step.spelling == "abs" && step.of->is_integer() ? of_magnitude(step) : term_id::none;
        case opcode::assemble: return of_table(step);
        case opcode::lane: return step.of->is_integer() ? operand(0) : term_id::none;
        case opcode::load: return of_load(code_[step.operands[0]]);
        case opcode::store: return code_[step.operands[0]].bound = term_id::none; // a counter has moved on
        case opcode::check: return operand(0);
        case opcode::branch: return of_branch(step);
        case opcode::loop: return of_loop(step);
        case opcode::scope: return of_scope(step);
        case opcode::leave:
            if (returned_ != term_id::none) returned_ = terms_.either(returned_, operand(0));
            return term_id::none;
        case opcode::for_indices: step.number = terms_.always(of(step.operands.back())).magnitude(); [[fallthrough]];
        case opcode::switch_on:
        case opcode::for_items:
        case opcode::join:
        case opcode::scan: visit_regions(step); return term_id::none;
        case opcode::floating:
        case opcode::string:
        case opcode::parameter:
        case opcode::in_interior:
        case opcode::fits:
        case opcode::bit_cast:
        case opcode::element:
        case opcode::slot:
        case opcode::member:
        case opcode::variable:
        case opcode::shared:
        case opcode::per_item:
        case opcode::atomic_load:
        case opcode::atomic_update:
        case opcode::same_extent:
        case opcode::at_item:
        case opcode::print:
        case opcode::barrier:
        case opcode::has_faulted:
        case opcode::halted:
        case opcode::group_halted:
        case opcode::share_fault:
        case opcode::case_label:
        case opcode::default_label:
        case opcode::break_out:
        case opcode::continue_on: break;
        }
        return term_id::none;
    }

    void visit_regions(const instruction& step) {
        const bool outer = std::exchange(is_interior_, is_interior_ || step.is(mark::interior));
        for (const region& inner : step.regions)
            visit(inner);
        is_interior_ = outer;
    }

    /// Whether `0 <= index < limit` needs no test here.
    bool is_proved(term_id index, term_id limit, bool may_stray) {
        return terms_.is_always_below(index, limit) || (is_interior_ && terms_.oblige(index, limit, may_stray));
    }

    term_id truth_if(bool is_certain) { return is_certain ? terms_.constant(1) : term_id::none; }

    term_id of_argument(const instruction& step) {
        if (step.source.from == argument::source::extent || step.source.is(setting::whole))
            return terms_.extent(step.source, static_cast<index_t>(step.number));
        const bool is_table = step.of->kind == type_kind::array;
        const type& integer = is_table ? *step.of->element : *step.of;
        return integer.is_integer() ? terms_.given(integer, step.source, is_table ? step.of->count : 1) : term_id::none;
    }

    term_id of_binary(const instruction& step) {
        const term_id a = of(step.operands[0]), b = of(step.operands[1]);
        if (a == term_id::none) return term_id::none;
        const term_id result = terms_.apply(step.op, a, b, values_of(*step.of));
        if (step.guard != id::none && !is_always(step.guard, 1)) return terms_.fallible(result);
        return is_interior_ && step.of->kind == type_kind::boolean ? terms_.assume_usual(result) : result;
    }

    term_id choice(id condition, id yes, id no) {
        const bool has_terms = code_[yes].of->is_scalar() && of(yes) != term_id::none;
        return has_terms ? terms_.choice(of(condition), of(yes), of(no)) : term_id::none;
    }

    term_id of_select(const instruction& step) {
        const id yes = step.operands[1], no = step.operands[2];
        if (step.op != operation::none && step.of->is_integer()) return terms_.apply(step.op, of(yes), of(no));
        return choice(step.operands[0], yes, no);
    }

    /// A side that cannot run gets no terms, and so makes no obligations.
    term_id of_branch(const instruction& step) {
        const id condition = step.operands[0];
        const region &yes = step.regions[0], &no = step.regions[1];
        const bool may_take = !is_always(condition, 0), may_skip = !is_always(condition, 1);
        if (may_take) visit(yes);
        if (may_skip) visit(no);
        if (yes.result == id::none) return term_id::none;
        return may_take && may_skip ? choice(condition, yes.result, no.result) : of(may_take ? yes.result : no.result);
    }

    term_id of_magnitude(const instruction& step) {
        const term_id number = of(step.operands[0]), zero = terms_.constant(0);
        const interval limits = values_of(*step.of);
        const term_id larger =
            terms_.apply(operation::maximum, number, terms_.apply(operation::subtract, zero, number, limits));
        return terms_.always(number).low > limits.low ? terms_.between(zero, larger) : larger;
    }

    term_id of_table(const instruction& step) {
        if (step.of->kind == type_kind::structure || !step.of->element->is_integer()) return term_id::none;
        term_id all = std::ssize(step.operands) < step.of->count ? terms_.constant(0) : of(step.operands[0]);
        for (const id part : step.operands)
            all = terms_.either(all, of(part));
        return all;
    }

    term_id of_load(const instruction& place) {
        if (place.bound == term_id::none || place.guard == id::none || is_always(place.guard, 1)) return place.bound;
        return terms_.fallible(terms_.either(place.bound, terms_.constant(0)));
    }

    term_id of_scope(const instruction& step) {
        const term_id outer = std::exchange(returned_, step.of->is_integer() ? terms_.constant(0) : term_id::none);
        visit(step.regions[0]);
        return std::exchange(returned_, outer);
    }

    /// The counter has bounds within the body, and within the step until that changes it.
    term_id of_loop(instruction& loop) {
        visit(loop.regions[loop_test]);
        const counting counts = find_counting(code_, loop, writes_);
        term_id counter = term_id::none;
        loop.number = unbounded.high;
        if (counts.counter != id::none) {
            visit(loop.regions[loop_step]); // for the bounds of the step
            code_[counts.counter].bound = counter = of_counter(loop, counts);
        }
        visit(loop.regions[loop_body]);
        visit(loop.regions[loop_step]);
        return counter;
    }

    term_id of_counter(instruction& loop, const counting& counts) {
        const instruction& counter = code_[counts.counter];
        const term_id first = counter.operands.empty() ? terms_.constant(0) : of(counter.operands[0]);
        const term_id step = of(counts.step);
        const interval steps = terms_.always(step);
        if (steps.low < 1 && terms_.is_from_data(step)) return term_id::none;
        loop.set(mark::counted);
        loop.set(mark::may_stall, steps.low < 1);
        loop.set(mark::may_wrap, !counts.is_strict || counter.of->size < 4 || !interval{1, 1}.contains(steps) ||
                                     counter.of->size < code_[counts.limit].of->size);

        const term_id last = terms_.plus(of(counts.limit), !counts.is_strict ? 0 : counts.rises ? -1 : 1);
        const term_id inside = counts.rises ? terms_.between(first, last) : terms_.between(last, first);
        // If a step can wrap round, the counter can come back from the other end of its type.
        const operation advance = counts.rises ? operation::add : operation::subtract;
        const term_id stepped = terms_.apply(advance, inside, step, values_of(*counter.of));
        const term_id reached =
            terms_.both(inside, terms_.apply(counts.rises ? operation::minimum : operation::maximum, stepped, last));
        const term_id advances = terms_.apply(operation::greater, step, terms_.constant(0));
        // One that can wrap round or stand still may never get to its limit.
        const interval counted = terms_.always(reached);
        if (steps.low > 0 && values_of(*counter.of).contains(apply(advance, terms_.always(inside), steps)))
            loop.number = counted.high - counted.low + 1;
        return terms_.choice(advances, reached, terms_.unknown(*counter.of, false));
    }

    body& code_;
    proof& terms_;
    const table<int> writes_;
    bool is_interior_;
    term_id returned_ = term_id::none; // by the innermost scope so far, if it gives an integer
};

/// Gives each integer and each bool its term in `terms`. A test that cannot fail gets the term of `true`. In the
/// interior so does one that the launch can rule out, and `terms` then has that as an obligation. Loops and phases
/// learn how many turns they can have.
inline body find_bounds(body code, proof& terms, bool is_interior) {
    const bounds_finder found{code, terms, is_interior};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
