#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/races/access_rewriter.hpp>

#include <algorithm>
#include <string>

// A cheaper watch for a kernel that scatters. If each item stores to a view once and nobody reads it, the launch has a
// race exactly if some item's value is not the one that stayed. So the kernel runs unwatched, and a second kernel works
// out each store again and compares. That takes no atomics and no table.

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
inline bool is_repeatable(const body& code) {
    bool multiplies = false, adds = false;
    for (const id which : everything_in(code, code.root)) {
        const instruction& step = code[which];
        if (step.code == opcode::atomic_load || step.code == opcode::atomic_update) return false;
        if (step.of->kind != type_kind::floating) continue;
        if (step.code == opcode::math) return false;
        multiplies |= step.op == operation::multiply || step.op == operation::divide;
        adds |= step.op == operation::add || step.op == operation::subtract;
    }
    return !(multiplies && adds);
}

/// Whether a second look finds the races of a subject, given that the kernel reads nothing that it writes.
inline bool suits_second_look(const body& code, const subject& of) {
    // An exclusive store could still overwrite what the others have stored.
    const auto is_exclusive = [&](id which) { return code[which].view == of.view && code[which].is(mark::exclusive); };
    const ids all = everything_in(code, code.root);
    return !code.has_groups() && is_repeatable(code) && most_stores(code, code.root, of) == 1 &&
           std::none_of(all.begin(), all.end(), is_exclusive);
}

class second_look_writer : access_rewriter {
public:
    second_look_writer(body& copy, const lean_vector<subject>& subjects, std::string where)
        : access_rewriter{copy, std::move(where)}, subjects_{subjects} {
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
            for (const subject& of : subjects_)
                if (of.view == view) compare(step.operands[0], step.operands[1], of);
        }
    }

    /// Arithmetic may give a NaN any payload, so there one is as good as another.
    id is_same(id stayed, id stored) {
        const id has_same_bits = binary(operation::equal, bits_of(stayed), bits_of(stored));
        if (!makes_nans_ || type_of_value(stayed).kind != type_kind::floating) return has_same_bits;
        const auto is_nan = [&](id value) { return binary(operation::not_equal, value, value); };
        return binary(operation::logical_or, has_same_bits, both(is_nan(stayed), is_nan(stored)));
    }

    void compare(id place, id value, const subject& of) {
        only_if(guards_of(place), [&] {
            for_each_scalar({place, value}, number(0), [&](const ids& scalars, id /*number*/) {
                check_race(is_same(value_of(scalars[0]), value_of(scalars[1])), fault_kind::race_of_items, of,
                           coordinates_of(element_of(code, place), unit_), unit_, {index(-1)});
            });
        });
    }

    const lean_vector<subject>& subjects_;
    bool makes_nans_ = false;
};

/// The kernel that checks what a lowered body has stored to these subjects. It writes nothing.
inline body second_look(body code, const lean_vector<subject>& subjects, std::string where) {
    const second_look_writer written{code, subjects, std::move(where)};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
