#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/races/access_rewriter.hpp>

#include <algorithm>
#include <string>

// A cheaper watch for a kernel that reads nothing that it writes. It can have a race only if some value that it stored
// is not the one that stayed. So the kernel runs unwatched, and a second one works out each store again and compares,
// which takes no atomics and no table. Where each item stores once, a difference is the race. Elsewhere an item may
// have overwritten its own value, so the second look is only a *screen*, and a difference calls in the table of owners.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// The most stores to a view that one run of a region can make. Any more than one count as two.
inline int most_stores(const body& code, const region& part, const subject& of) {
    int total = 0;
    for (const id which : part.steps) {
        int inner = 0;
        for (const region& side : code[which].regions)
            inner = std::max(inner, most_stores(code, side, of));
        const bool is_store =
            code[which].code == opcode::store && code[code.whole_of(code[which].operands[0])].view == of.view;
        total += is_store ? 1 : code[which].code == opcode::loop ? 2 * inner : inner;
    }
    return std::min(total, 2);
}

/// Whether a second kernel is certain to compute the same bits. A driver may fuse a product with a sum in just one of
/// them, or take another routine for a function.
inline bool repeats_its_bits(const body& code) {
    bool multiplies = false, adds = false;
    for (const id which : everything_in(code, code.root)) {
        const instruction& step = code[which];
        if (step.of->kind != type_kind::floating) continue;
        if (step.code == opcode::math) return false;
        multiplies |= step.op == operation::multiply || step.op == operation::divide;
        adds |= step.op == operation::add || step.op == operation::subtract;
    }
    return !(multiplies && adds);
}

/// Whether any difference that a second look finds in a subject is a race.
inline bool is_second_look_conclusive(const body& code, const subject& of) {
    // An exclusive store could still overwrite what the others have stored.
    const auto is_exclusive = [&](id which) { return code[which].view == of.view && code[which].is(mark::exclusive); };
    const ids all = everything_in(code, code.root);
    return !code.has_groups() && repeats_its_bits(code) && most_stores(code, code.root, of) == 1 &&
           std::none_of(all.begin(), all.end(), is_exclusive);
}

class second_look_writer : access_rewriter {
public:
    second_look_writer(body& copy, const watch_request& request) : access_rewriter{copy, request} {
        for (const id which : everything_in(code, code.root))
            makes_nans_ |= code[which].of->kind == type_kind::floating && code[which].is_value() &&
                           code[which].code >= opcode::unary && code[which].code <= opcode::convert;
        rewrite(std::exchange(code.root.steps, {}));
    }

private:
    void rewrite(const ids& steps) {
        for (const id which : steps) {
            instruction& step = code[which];
            for (region& inner : step.regions)
                inner.steps = statements([&] { rewrite(inner.steps); }).steps;
            const std::size_t view = step.writes() ? code[code.whole_of(step.operands[0])].view : no_operand;
            if (view == no_operand && step.code != opcode::print) current().steps.push_back(which);
            const subject* const of = std::find_if(request_.subjects.begin(), request_.subjects.end(),
                                                   [&](const subject& each) { return each.view == view; });
            if (of != request_.subjects.end()) compare(step.operands[0], step.operands[1], *of);
        }
    }

    /// Arithmetic may give a NaN any payload, so there one is as good as another.
    id is_same(id stayed, id stored) {
        const id has_same_bits = binary(operation::equal, bits_of(stayed), bits_of(stored));
        if (request_.is_screened || !makes_nans_ || type_of_value(stayed).kind != type_kind::floating)
            return has_same_bits;
        const auto is_nan = [&](id value) { return binary(operation::not_equal, value, value); };
        return binary(operation::logical_or, has_same_bits, both(is_nan(stayed), is_nan(stored)));
    }

    void raise_doubt() {
        const id stamp = given(watch_operand::stamps, doubt_stamp, "doubt_stamp");
        add({.code = opcode::store, .operands = {word_of(watch_operand::doubt, number(0)), stamp}});
    }

    void compare(id place, id value, const subject& of) {
        only_if(guards_of(place), [&] {
            for_each_scalar({place, value}, number(0), [&](const ids& scalars, id /*number*/) {
                const id agrees = is_same(value_of(scalars[0]), value_of(scalars[1]));
                if (request_.is_screened) return only_if(unary(operation::logical_not, agrees), [&] { raise_doubt(); });
                check_race(agrees, fault_kind::race_of_items, of, coordinates_of(element_of(code, place), unit_), unit_,
                           {index(-1)});
            });
        });
    }

    bool makes_nans_ = false;
};

/// The kernel that checks what a lowered body has stored to some views. It writes none of the user's.
inline body second_look(body code, const watch_request& request) {
    const second_look_writer written{code, request};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
