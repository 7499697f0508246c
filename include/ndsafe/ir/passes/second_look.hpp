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

/// Whether a second kernel would make the same stores. The outcome of an atomic depends on who comes first.
inline bool suits_second_look(const body& code) {
    return !contains(code, code.root, opcode::atomic_update);
}

/// Whether it would store the very same bits too. A driver may fuse a product with a sum in just one of the kernels,
/// take another routine for a function, or give a NaN another payload.
inline bool repeats_its_bits(const body& code) {
    for (const id which : everything_in(code, code.root)) {
        const instruction& step = code[which];
        if (step.of->kind == type_kind::floating && (step.code == opcode::binary || step.code == opcode::math))
            return false;
    }
    return true;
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

    void raise_doubt() {
        const id stamp = given(watch_operand::stamps, doubt_stamp, "doubt_stamp");
        add({.code = opcode::store, .operands = {word_of(watch_operand::doubt, number(0)), stamp}});
    }

    void compare(id place, id value, const subject& of) {
        only_if(guards_of(place), [&] {
            for_each_scalar({place, value}, number(0), [&](const ids& scalars, id /*number*/) {
                const id stayed = bits_of(value_of(scalars[0]));
                const id agrees = binary(operation::equal, stayed, bits_of(value_of(scalars[1])));
                if (request_.is_screened) return only_if(unary(operation::logical_not, agrees), [&] { raise_doubt(); });
                check_race(agrees, fault_kind::race_of_items, of, coordinates_of(element_of(code, place), unit_), unit_,
                           {index(-1)});
            });
        });
    }
};

/// The kernel that checks what a lowered body has stored to some views. It writes none of the user's.
inline body second_look(body code, const watch_request& request) {
    const second_look_writer written{code, request};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
