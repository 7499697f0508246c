#include <ndsafe/ir/solver.hpp>

#include <support/random.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

namespace solver_tests {

namespace ir = ndsafe::detail::ir;
using ir::linear;
using ndsafe::index_t;

constexpr int reach = 3; // each of the three unknowns lies within this of 0

bool is_impossible(ir::constraint_system system) {
    index_t effort = 100;
    return std::move(system).is_impossible(effort);
}

bool has_solution(const ir::constraint_system& system) {
    bool found = false;
    constexpr index_t side = 2 * reach + 1;
    ndsafe::detail::for_each_position(ndsafe::detail::triple{side, side, side}, [&](const auto& at) {
        const auto all_hold = [&](const ir::constraints& facts) {
            return std::all_of(facts.begin(), facts.end(), [&](const ir::constraint& fact) {
                ir::wide sum = fact.sum.constant;
                for (const auto& [unknown, factor] : fact.sum.terms)
                    sum += factor * (at[static_cast<int>(unknown)] - reach);
                return fact.is_equation ? sum == 0 : sum >= 0;
            });
        };
        found |= all_hold(system.facts) &&
                 std::all_of(system.choices.begin(), system.choices.end(),
                             [&](const auto& sides) { return std::any_of(sides.begin(), sides.end(), all_hold); });
    });
    return found;
}

TEST_CASE("a system is never called impossible if a search finds a solution, and nearly always if none does") {
    support::random_source random;
    const auto any_constraint = [&] {
        linear sum{random.between(-6, 6)};
        for (std::size_t unknown = 0; unknown < 3; ++unknown)
            if (!random.one_in(3)) sum = sum + linear::of_unknown(unknown) * random.between(-5, 5);
        return ir::constraint{sum, random.one_in(4)};
    };
    int impossible = 0, seen = 0;
    for (index_t count = 0; count < support::cases(1000); ++count) {
        ir::constraint_system system;
        for (std::size_t unknown = 0; unknown < 3; ++unknown)
            for (const int sign : {-1, 1})
                system.facts.push_back(ir::at_most(linear::of_unknown(unknown) * sign, {reach}));
        for (index_t k = random.between(1, 3); k > 0; --k)
            system.facts.push_back(any_constraint());
        for (index_t k = random.between(0, 2); k > 0; --k)
            system.choices.push_back({{any_constraint()}, {any_constraint(), any_constraint()}});
        const bool is_solvable = has_solution(system), is_refuted = is_impossible(system);
        REQUIRE_FALSE((is_solvable && is_refuted));
        impossible += is_solvable ? 0 : 1;
        seen += is_refuted ? 1 : 0;
    }
    CHECK(impossible > 200);
    CHECK(seen > impossible * 9 / 10);
}

TEST_CASE("it sees what holds only of integers, however large the numbers") {
    const linear x = linear::of_unknown(0), y = linear::of_unknown(1);
    const ir::wide pitch = ir::wide{1} << 62;
    CHECK(is_impossible({{ir::equal(x * 6 + y * 10, {3})}, {}}));
    CHECK(is_impossible({{ir::equal(x, y * pitch), ir::below({0}, x), ir::below(x, {pitch})}, {}}));
    CHECK_FALSE(is_impossible({{ir::equal(x, y * pitch), ir::below({0}, x), ir::at_most(x, {pitch})}, {}}));
}

} // namespace solver_tests
