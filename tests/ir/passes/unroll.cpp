#include <ndsafe/ir/passes/unroll.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace unroll_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::lowered_kernel;

std::string loops_of(std::string_view statements) {
    return lines_with("loop", ir::unroll_short_loops(lowered_kernel{statements}.simplified()));
}

TEST_CASE("a loop is unrolled if it has few turns, and is small once the loops in it are") {
    CHECK(loops_of("for (int k = 0; k < 32; ++k) to[i] += k;") == "\nloop [counted] [unrolled] {\n");
    CHECK(loops_of("for (int k = 0; k < 33; ++k) to[i] += k;") == "\nloop [counted] {\n");
    CHECK(loops_of("for (int j = 0; j < 32; ++j) for (int k = 0; k < 32; ++k) to[i] += k;") == R"(
loop [counted] {
loop [counted] [unrolled] {
)");
}

TEST_CASE("a loop over phases is not") {
    CHECK(loops_of("for (int k = 0; k < 2; ++k) g.for_each([&](nd::item<1> i) { to[i] += k; });") ==
          "\nloop [counted] {\n");
}

} // namespace unroll_pass_tests
