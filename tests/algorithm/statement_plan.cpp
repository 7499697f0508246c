#include <ndsafe/algorithm/statements/plan.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

namespace statement_plan_tests {

using namespace ndsafe::detail;

/// Views of memory that nothing touches.
class memory_map {
    int elements_[40]{};

    operand at(int first) const { return host_operand(type_of<int>, 1, shape_t::sizes(10), elements_ + first); }

public:
    const operand a = at(0), b = at(10), c = at(20), d = at(30), across_a_and_b = at(5);
};

constexpr domain ten{1, shape_t::sizes(10)};

statement_needs writes(const operand& to, const operand& from, timing when = timing::at_index) {
    return {.over = ten, .uses = {{&from, when}, {&to, timing::at_index, true}}, .parts = 10};
}

statement_needs reduces(const operand& to, const operand& from, ndsafe::index_t tile = 10) {
    return {.over = ten,
            .uses = {{&from, timing::at_index}, {&to, timing::afterwards, true}},
            .tile = shape_t::sizes(tile),
            .accumulator_bytes = 8};
}

/// The numbers of the statements, with a space between passes.
std::string plan(const std::vector<statement_needs>& all, const pass_limits& most = {}) {
    std::string listed;
    for (const statement_pass& pass : plan_passes(all, most))
        for (const std::size_t k : pass)
            listed += text(k == pass.front() && !listed.empty() ? " " : "", k);
    return listed;
}

TEST_CASE("statements that meet only at the same index of the same view share a pass") {
    const memory_map m;
    CHECK(plan({}) == "");
    CHECK(plan({writes(m.a, m.b), writes(m.b, m.a), writes(m.a, m.a), reduces(m.c, m.a), reduces(m.d, m.b)}) ==
          "01234");
    CHECK(plan({writes(m.c, m.a), writes(m.d, m.across_a_and_b, timing::any_time)}) == "01");
}

TEST_CASE("any other overlap with a write starts a pass") {
    const memory_map m;
    CHECK(plan({writes(m.a, m.c), writes(m.d, m.a, timing::any_time)}) == "0 1");
    CHECK(plan({writes(m.d, m.a, timing::any_time), writes(m.a, m.c)}) == "0 1");
    CHECK(plan({writes(m.a, m.c), writes(m.d, m.across_a_and_b)}) == "0 1");
    CHECK(plan({writes(m.a, m.c), writes(m.across_a_and_b, m.c)}) == "0 1");
    CHECK(plan({writes(m.d, m.c), writes(m.a, m.a, timing::any_time), writes(m.b, m.a)}) == "0 1 2");
}

TEST_CASE("results come after a pass, and reductions within expressions before it") {
    const memory_map m;
    CHECK(plan({writes(m.a, m.c, timing::any_time), reduces(m.c, m.a)}) == "01");
    CHECK(plan({reduces(m.c, m.a), writes(m.b, m.c)}) == "0 1");
    CHECK(plan({reduces(m.c, m.a), reduces(m.c, m.b)}) == "0 1");
    CHECK(plan({writes(m.a, m.b, timing::beforehand), writes(m.b, m.b, timing::beforehand)}) == "01");
    CHECK(plan({writes(m.a, m.c), writes(m.b, m.a, timing::beforehand)}) == "0 1");
}

TEST_CASE("a statement overtakes only those that it shares nothing with") {
    const memory_map m;
    statement_needs other_extent = writes(m.c, m.d), alone = writes(m.c, m.d);
    other_extent.over.extent[0] = 5;
    alone.is_alone = true;
    CHECK(plan({writes(m.a, m.a), other_extent, writes(m.b, m.a)}) == "02 1");
    CHECK(plan({writes(m.a, m.a), alone, writes(m.b, m.d)}) == "02 1");
    CHECK(plan({writes(m.a, m.a), alone, writes(m.d, m.a)}) == "0 1 2");
    CHECK(plan({reduces(m.b, m.a), reduces(m.c, m.a, 2), reduces(m.d, m.a)}) == "02 1");
}

TEST_CASE("a pass takes on only so much") {
    const memory_map m;
    const std::vector<statement_needs> copies(3, writes(m.a, m.b));
    CHECK(plan(copies, {.parts = 20}) == "01 2");
    CHECK(plan(copies, {.views = 4}) == "01 2");
    CHECK(plan({reduces(m.b, m.a), reduces(m.c, m.a), reduces(m.d, m.a)}, {.accumulator_bytes = 16}) == "01 2");
}

} // namespace statement_plan_tests
