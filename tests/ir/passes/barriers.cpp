#include <ndsafe/ir/passes/barriers.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace barriers_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lowered_kernel;

/// The steps at the top of a group kernel that have effects, in order.
std::string outline_of(std::string_view statements) {
    lowered_kernel kernel{statements};
    const ir::body code = ir::place_barriers(ir::stop_after_faults(kernel.simplified(), kernel.terms, true));
    CHECK(ir::complaint_about(code) == "");
    std::string outline;
    for (const ir::id which : code.root.steps)
        if (!code[which].is_value() && !code[which].is_address() && code[which].code != ir::opcode::same_extent)
            outline +=
                ndsafe::detail::text(outline.empty() ? "" : " ", ir::opcode_names[static_cast<int>(code[which].code)],
                                     code[which].is(ir::mark::for_leader) ? "[for_leader]" : "");
    return outline;
}

TEST_CASE("a barrier follows each phase but the last, and each access to shared memory outside the phases") {
    CHECK(outline_of(R"(
        nd::shared<int, 32> tile;
        g.for_each([&](nd::item<1> i) { tile[i.local()] = from[i]; });
        const int first = tile[0];
        tile[1] = first;
        g.for_each([&](nd::item<1> i) { to[i] = tile[i.local()]; });)") ==
          "shared barrier branch barrier load barrier store[for_leader] barrier branch");
}

TEST_CASE("a join has its own barriers, and one work-item writes the result") {
    CHECK(outline_of("to[g] = g.sum([&](nd::item<1> i) { return from[i]; });") ==
          "variable branch join load check store[for_leader]");
}

TEST_CASE("where a loop may halt, a phase with checks tells the group of its faults") {
    CHECK(outline_of(R"(
        g.for_each([&](nd::item<1> i) { to[i] = from[to[i]]; });
        g.for_each([&](nd::item<1> i) { while (to[i] > 0) to[i] &= n; });)") == "branch share_fault barrier branch");
}

TEST_CASE("a phase that also polls tells the group only once every work-item has finished polling") {
    CHECK(outline_of("g.for_each([&](nd::item<1> i) { while (to[i] > 0) to[i] -= from[to[i]]; });") ==
          "branch barrier share_fault");
}

TEST_CASE("outside the phases, every work-item loads the old value that an atomic update gives") {
    CHECK(outline_of(R"(
        nd::shared_atomic<int, 1> next;
        next[0].fetch_add(int(g.x()));
        to[g] = next[0].fetch_add(1);)") ==
          "shared barrier atomic_update[for_leader] barrier atomic_load barrier atomic_update[for_leader] barrier "
          "store[for_leader]");
}

} // namespace barriers_pass_tests
