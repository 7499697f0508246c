#include <ndsafe/ir/passes/checks.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace checks_pass_tests {

using support::lines_with;
using support::listing;
using support::lowered_kernel;

TEST_CASE("a check goes if types and constants prove it, and stays if its index comes from memory") {
    lowered_kernel kernel{"int table[8] = {n}; table[from[i] & 7] = 1; to[from[i]] = table[0];"};
    CHECK(lines_with("check", kernel.simplified(true)) == "\n%14: bool = check %13, %12, x, to_extent_x\n");
}

TEST_CASE("only the interior loses its checks, its tests for the edge and its clamps") {
    lowered_kernel kernel{"if (i.x() == 0) return; to[i] = from[i.x() - 1] ^ from.clamped(i.x() + 1);"};
    CHECK(listing(kernel.simplified(true)) == R"(
scope {
    %1: int64_t = binary - x, 1
    %2: int32_t = element `from` %1 [read_only]
    %3: int32_t = load %2
    %4: int64_t = binary + x, 1
    %5: int32_t = element `from` %4 [read_only]
    %6: int32_t = load %5
    %7: int32_t = binary ^ %3, %6
    same_extent `to`
    %8: int32_t = element `to` [own]
    store %8, %7
}
)");
    CHECK(lines_with("branch", kernel.simplified(false)) == "\nbranch %1 {\n");
    CHECK(lines_with("check", kernel.simplified(false)) == "\n%4: bool = check %3, %2, x, from_extent_x\n");
}

TEST_CASE("a side whose result is known keeps its effects") {
    lowered_kernel kernel{"to[i] = n > 0 && (count[0].fetch_add(1), false);"};
    CHECK(lines_with("atomic_update", kernel.simplified()) != "\n");
    CHECK(lines_with("store", kernel.simplified()) == "\nstore %5, 0\n");
}

} // namespace checks_pass_tests
