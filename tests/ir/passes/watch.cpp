#include <ndsafe/ir/passes/watch.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>

namespace watch_pass_tests {

namespace ir = ndsafe::detail::ir;

/// The atomic operations of a watched body, without their operands.
std::string operations_in(const char* statements) {
    const support::lowered_kernel kernel{statements};
    const std::string all = support::lines_with(
        "nd_", ir::watch_for_races(kernel.code, {ir::find_subjects(kernel.code), kernel.all.size(), "the kernel"}));
    std::string names;
    for (std::size_t at = all.find("nd_"); at != std::string::npos; at = all.find("nd_", at + 1))
        names += all.substr(at, all.find(' ', at) - at + 1);
    return names;
}

TEST_CASE("each access claims its cell, an update just once, and only a plain store compares values") {
    CHECK(operations_in("to[from[i]] += 1;") == "nd_claim_in_launch ");
    CHECK(operations_in("to[from[i]] = to[i];") == "nd_claim_in_launch nd_compare_in_launch nd_claim_in_launch ");
}

TEST_CASE("a group's access to a view is watched between groups, and in a phase between its items too") {
    CHECK(operations_in("to[from[g.x()]] = 1;") == "nd_compare_in_launch nd_claim_in_launch ");
    CHECK(operations_in("g.for_each([&](auto i) { to[from[i]] += 1; });") == "nd_claim_in_launch nd_claim_in_phase ");
}

} // namespace watch_pass_tests
