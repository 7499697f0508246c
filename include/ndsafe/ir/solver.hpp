#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/linear.hpp>

#include <cstddef>
#include <utility>

// Shows that linear constraints have no solution in integers, much as Pugh's Omega test does: it solves the equations
// exactly, eliminates the unknowns of the inequalities one by one, and tries each side of an alternative. It never
// calls a system impossible that has a solution, but may fail to see that one has none.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class constraint_system {
public:
    constraints facts;
    lean_vector<alternatives> choices; // the first is tried first

    /// Each case that it looks at is taken from `effort`, and it gives up when that is spent.
    bool is_impossible(index_t& effort) && {
        if (--effort < 0) return false;
        if (!simplify() || constraint_system{facts, {}}.has_contradiction()) return true;
        // Parts that share no unknown are independent, and trying them together would multiply their cases.
        while (!choices.empty())
            if (take_first_part().fails_in_each_case(effort)) return true;
        return false;
    }

    constraint_system() = default;
    constraint_system(constraints known, lean_vector<alternatives> open)
        : facts{std::move(known)}, choices{std::move(open)} {}

private:
    static constexpr std::size_t most_facts = 256; // elimination can square their number at each step

    bool fails_in_each_case(index_t& effort) const {
        for (const constraints& side : choices[0]) {
            constraint_system narrower{facts, {choices.begin() + 1, choices.end()}};
            narrower.facts.append(side.begin(), side.end());
            if (!std::move(narrower).is_impossible(effort)) return false;
        }
        return true;
    }

    /// Divides a constraint by the common factor of its terms, rounding it in. Returns false if it cannot hold.
    static bool normalise(constraint& fact) {
        wide common = 0;
        for (const linear::term& each : fact.sum.terms)
            for (wide other = each.factor < 0 ? -each.factor : each.factor; other != 0 && common != 1;)
                other = std::exchange(common, other) % other;
        if (common == 0) return fact.is_equation ? fact.sum.constant == 0 : fact.sum.constant >= 0;
        if (common == 1) return true;
        if (fact.is_equation && fact.sum.constant % common != 0) return false;
        fact.sum.constant = floor_of(fact.sum.constant, common);
        for (linear::term& each : fact.sum.terms)
            each.factor /= common;
        return true;
    }

    /// The same for each, dropping those that always hold.
    static bool normalise(constraints& all) {
        for (constraint& fact : all)
            if (!normalise(fact)) return false;
        all.erase_if([](const constraint& fact) { return fact.sum.is_constant(); });
        return true;
    }

    /// Adds `change` to an unknown. A constraint whose numbers would grow too large is dropped, which is always safe.
    static void shift(constraints& all, std::size_t unknown, const linear& change) {
        for (constraint& fact : all)
            if (const wide factor = fact.sum.factor_of(unknown); factor != 0)
                fact.sum = can_multiply(factor, change.magnitude()) && can_multiply(fact.sum.magnitude(), 1)
                               ? weighted_sum(1, fact.sum, factor, change)
                               : linear{};
    }

    /// Takes one step of Euclid's algorithm on the factors of an equation. If one is 1, its unknown is then gone.
    void reduce(const linear& equation) {
        const linear::term* least = equation.terms.begin();
        const auto size = [](const linear::term& each) { return each.factor < 0 ? -each.factor : each.factor; };
        for (const linear::term& each : equation.terms)
            if (size(each) <= size(*least)) least = &each;
        const std::size_t unknown = least->unknown;
        linear change{-equation.constant / least->factor};
        for (const linear::term& each : equation.terms)
            if (&each != least || size(each) == 1) change.terms.push_back({each.unknown, -each.factor / least->factor});
        shift(facts, unknown, change);
        for (alternatives& choice : choices)
            for (constraints& side : choice)
                shift(side, unknown, change);
    }

    static bool is_settled(const alternatives& choice) {
        for (const constraints& side : choice)
            if (side.empty()) return true;
        return choice.size() == 1;
    }

    /// Solves the equations, and settles each choice that has one side left. Returns false on a contradiction.
    bool simplify() {
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (constraint& fact : facts)
                while (fact.is_equation && !fact.sum.is_constant()) {
                    if (!normalise(fact)) return false;
                    reduce(fact.sum);
                }
            if (!normalise(facts)) return false;
            for (alternatives& choice : choices) {
                choice.erase_if([](constraints& side) { return !normalise(side); });
                if (choice.empty()) return false;
                if (choice.size() == 1) facts.append(choice[0].begin(), choice[0].end());
                has_changed |= choice.size() == 1;
            }
            choices.erase_if(is_settled);
        }
        return true;
    }

    /// Moves the first choice into a system of its own, with all that shares an unknown with it, however indirectly.
    constraint_system take_first_part() {
        lean_vector<bool> is_inside;
        const auto joins = [&](const linear& sum, bool is_forced) {
            bool is_joined = is_forced;
            for (const linear::term& each : sum.terms) {
                if (each.unknown >= is_inside.size()) is_inside.resize(each.unknown + 1);
                is_joined |= is_inside[each.unknown];
            }
            for (const linear::term& each : sum.terms)
                is_inside[each.unknown] |= is_joined;
            return is_joined;
        };
        const auto choice_joins = [&](const alternatives& choice, bool is_forced) {
            for (const constraints& side : choice)
                for (const constraint& fact : side)
                    is_forced = joins(fact.sum, is_forced);
            return is_forced;
        };
        constraint_system part;
        for (std::size_t size = SIZE_MAX; size != part.facts.size() + part.choices.size();) {
            size = part.facts.size() + part.choices.size();
            choices.erase_if([&](alternatives& choice) {
                if (!choice_joins(choice, part.choices.empty())) return false;
                return choice_joins(part.choices.push_back(std::move(choice)), true);
            });
            facts.erase_if([&](constraint& fact) {
                if (!joins(fact.sum, false)) return false;
                return part.facts.push_back(std::move(fact)), true;
            });
        }
        return part;
    }

    /// 1 if two sums have the same terms, -1 if they have opposite ones, and otherwise 0.
    static int likeness(const linear& a, const linear& b) {
        const linear::term *left = a.terms.begin(), *right = b.terms.begin(), *const end = a.terms.end();
        if (left == end || end - left != b.terms.end() - right) return 0;
        const int sign = left->factor == right->factor ? 1 : -1;
        for (; left != end; ++left, ++right)
            if (left->unknown != right->unknown || left->factor != sign * right->factor) return 0;
        return sign;
    }

    /// Adds an inequality, keeping only the tighter of two that are alike. Two that leave one value are an equation.
    /// Returns false on a contradiction.
    static bool add_inequality(constraints& all, constraint added) {
        if (!normalise(added)) return false;
        for (constraint& known : all) {
            const int sign = likeness(known.sum, added.sum);
            const wide slack = added.sum.constant - sign * known.sum.constant;
            if (sign == 0 || (sign < 0 && slack > 0 && !known.is_equation)) continue;
            if (slack < 0 && (sign < 0 || known.is_equation)) return false;
            known.is_equation |= sign < 0;
            if (slack >= 0) return true;
            known.sum = {};
        }
        if (!added.sum.is_constant()) all.push_back(std::move(added));
        return true;
    }

    /// The unknown that gives the fewest new inequalities. Eliminating one loses nothing about integers if all its
    /// factors of one sign are 1, so those come first.
    std::size_t easiest_unknown() const {
        struct uses {
            std::size_t count[2]{};
            bool has_large[2]{};
        };
        lean_vector<uses> all;
        for (const constraint& fact : facts)
            for (const linear::term& each : fact.sum.terms) {
                if (each.unknown >= all.size()) all.resize(each.unknown + 1);
                uses& of = all[each.unknown];
                ++of.count[each.factor < 0 ? 0 : 1];
                of.has_large[each.factor < 0 ? 0 : 1] |= each.factor > 1 || each.factor < -1;
            }
        std::size_t best = 0, least = SIZE_MAX;
        for (const uses& of : all) {
            const std::size_t cost =
                of.count[0] * of.count[1] + (of.has_large[0] && of.has_large[1] ? most_facts * most_facts : 0);
            if (of.count[0] + of.count[1] == 0 || cost >= least) continue;
            best = static_cast<std::size_t>(&of - all.begin());
            least = cost;
        }
        return best;
    }

    /// Fourier-Motzkin elimination: each lower bound of an unknown must be at most each upper bound.
    bool has_contradiction() && {
        for (constraint& fact : std::exchange(facts, {}))
            if (!add_inequality(facts, std::move(fact))) return true;
        while (simplify()) {
            if (facts.empty() || facts.size() > most_facts) return false;
            const std::size_t unknown = easiest_unknown();
            constraints bounds;
            facts.erase_if([&](constraint& fact) {
                if (fact.sum.factor_of(unknown) == 0) return false;
                return bounds.push_back(std::move(fact)), true;
            });
            for (const constraint& lower : bounds)
                for (const constraint& upper : bounds) {
                    const wide p = -upper.sum.factor_of(unknown), q = lower.sum.factor_of(unknown);
                    if (p > 0 && q > 0 && facts.size() <= most_facts && can_multiply(p, lower.sum.magnitude()) &&
                        can_multiply(q, upper.sum.magnitude()) &&
                        !add_inequality(facts, {weighted_sum(p, lower.sum, q, upper.sum)}))
                        return true;
                }
        }
        return true;
    }
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
