#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/races/footprint.hpp>
#include <ndsafe/ir/solver.hpp>

#include <algorithm>

// Proves that no two rivals meet on a view or a `shared`. For each pair of its accesses, one of them a store, it asks
// whether two rivals could both make theirs and touch the same bytes, and the solver has to show that they cannot.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Whether two values are computed alike, in a few exact steps, from constants and arguments alone.
inline bool are_one_constant(const body& code, id a, id b, int most_steps = 4) {
    const instruction &one = code[a], &other = code[b];
    const bool is_exact = one.code <= opcode::argument || one.code == opcode::convert || one.code == opcode::assemble ||
                          one.code == opcode::unary || (one.code == opcode::binary && one.of->is_integer());
    return is_exact && most_steps >= 0 && one.code == other.code && one.op == other.op && one.number == other.number &&
           one.spelling == other.spelling && one.source == other.source && same_type(*one.of, *other.of) &&
           std::equal(one.operands.begin(), one.operands.end(), other.operands.begin(), other.operands.end(),
                      [&](id p, id q) { return are_one_constant(code, p, q, most_steps - 1); });
}

/// Two loads may meet, and so may two stores of the same bits, such as flags.
inline bool may_meet(const body& code, const instruction& a, const instruction& b) {
    if (!a.writes() || !b.writes()) return !a.writes() && !b.writes();
    return are_one_constant(code, a.operands[1], b.operands[1]);
}

/// The constraints under which two touches race. The second is made by a rival, who has unknowns of its own for
/// whatever may differ between the two.
class meeting {
public:
    meeting(const body& code, const footprint& all, rivals between, const touch& a, const touch& b)
        : numbers_{all.numbers}, least_own_{between == rivals::units ? varies::by_unit : varies::by_member},
          is_defined_(2 * all.numbers.size()) {
        const bool by_unit = between == rivals::units;
        const lean_vector<linear>&one = by_unit ? all.unit() : a.members, &other = by_unit ? all.unit() : b.members;
        const std::size_t axes = by_unit ? positions_in(code).size() : one.size();
        alternatives differ;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            differ.push_back({below(one[axis], of_rival(other[axis]))});
            if (&a != &b) differ.push_back({below(of_rival(other[axis]), one[axis])});
        }
        for (std::size_t axis = 0; axis < std::min(a.coordinates.size(), b.coordinates.size()); ++axis)
            system.facts.push_back(equal(a.coordinates[axis], of_rival(b.coordinates[axis])));
        const auto end_of = [&](const touch& t) { return t.first_byte + code[code[t.access].operands[0]].of->size; };
        system.facts.push_back(below(a.first_byte, of_rival(end_of(b))));
        system.facts.push_back(below(of_rival(b.first_byte), end_of(a)));
        system.facts.push_back(equal(a.happens, {1}));
        system.facts.push_back(equal(of_rival(b.happens), {1}));
        system.choices.push_back(differ);

        for (const constraints& side : differ)
            define_unknowns(side[0].sum);
        for (const constraint& fact : constraints{system.facts})
            define_unknowns(fact.sum);
    }

    constraint_system system;
    inputs wanted = 0;

private:
    linear of_rival(const linear& sum) const {
        linear result{sum.constant};
        for (const bool takes_own : {false, true})
            for (const auto& [unknown, factor] : sum.terms)
                if ((numbers_[unknown].from.how >= least_own_) == takes_own)
                    result.terms.push_back({takes_own ? unknown + numbers_.size() : unknown, factor});
        return result;
    }

    void define_unknowns(const linear& sum) {
        for (lean_vector<linear::term> pending = sum.terms; !pending.empty();) {
            const std::size_t unknown = pending.back().unknown;
            pending.pop_back();
            if (std::exchange(is_defined_[unknown], true)) continue;
            const unknowns::unknown& known = numbers_[unknown % numbers_.size()];
            wanted |= known.from.wanted;
            system.facts.push_back(at_most({known.bounds.low}, linear::of_unknown(unknown)));
            system.facts.push_back(at_most(linear::of_unknown(unknown), {known.bounds.high}));
            if (known.definition.empty()) continue;
            for (constraints& side : system.choices.push_back(known.definition))
                for (constraint& fact : side) {
                    if (unknown >= numbers_.size()) fact.sum = of_rival(fact.sum);
                    pending.append(fact.sum.terms.begin(), fact.sum.terms.end());
                }
        }
    }

    const unknowns& numbers_;
    varies least_own_;
    lean_vector<bool> is_defined_;
};

struct race_finding {
    bool is_proved = true;
    inputs wanted = 0; // if not: those that a further try should know
    index_t cases = 0; // that the solver has looked at
};

/// Tries to prove that a subject has no race, with what is known of the launch.
inline race_finding rule_out_races(const body& code, const subject& of, const slice& part, const known_launch& launch) {
    // These keep a proof to a fraction of the time that the driver takes to build a kernel.
    constexpr index_t most_cases = 8000, most_cases_of_a_pair = 400;
    const footprint all{code, of, part, launch};
    index_t effort = most_cases;
    for (const touch& a : all.touches)
        for (const touch* b = &a; b != all.touches.end(); ++b) {
            if (of.between == rivals::members && a.phase != b->phase) break;
            if (may_meet(code, code[a.access], code[b->access])) continue;
            meeting pair{code, all, of.between, a, *b};
            const index_t granted = std::min(effort, most_cases_of_a_pair);
            index_t left = granted;
            const bool is_impossible = std::move(pair.system).is_impossible(left);
            effort -= granted - left;
            if (!is_impossible) return {false, pair.wanted, most_cases - effort};
        }
    return {.cases = most_cases - effort};
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
