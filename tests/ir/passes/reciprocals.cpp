#include <ndsafe/ir/passes/reciprocals.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace reciprocals_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::lowered_kernel;

TEST_CASE("only a divisor that is fixed for the launch gives way to its reciprocal") {
    lowered_kernel kernel{"to[i] = (from[i] & 255) / n ^ from[i] / n ^ from[i] / 3 ^ n / (int(i.x() % 9) + 1);"};
    const ir::body code = kernel.simplified(true);
    CHECK(lines_with("binary /", ir::use_reciprocals(code, kernel.terms, true)) == R"(
%4: int32_t = binary / %3, n [by_float]
%7: int32_t = binary / %6, n [by_double]
%11: int32_t = binary / %10, 3
%16: int32_t = binary / n, %15
)");
    CHECK(lines_with("[by_", ir::use_reciprocals(code, kernel.terms, false)) ==
          "\n%4: int32_t = binary / %3, n [by_float]\n");
}

} // namespace reciprocals_pass_tests
