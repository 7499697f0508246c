#include <ndsafe/ir/passes/overflow.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <cstdint>

namespace overflow_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::lowered_kernel;

constexpr const char* sums = "const int small = (from[i] & 255) + 1, any = from[i] + 2, varying = int(i.x()) + n;"
                             "to[i] = small ^ any ^ varying;";

TEST_CASE("a sum is exact if its bounds fit its type") {
    lowered_kernel kernel{sums};
    CHECK(lines_with("binary +", ir::rule_out_overflow(kernel.simplified(), kernel.terms, false)) == R"(
%4: int32_t = binary + `small` %3, 1 [exact]
%9: int32_t = binary + `any` %6, 2
%11: int32_t = binary + `varying` %10, n
)");
}

TEST_CASE("the interior has only the items whose own sums fit") {
    lowered_kernel kernel{sums};
    CHECK(lines_with("binary +", ir::rule_out_overflow(kernel.simplified(true), kernel.terms, true)) == R"(
%4: int32_t = binary + `small` %3, 1 [exact]
%9: int32_t = binary + `any` %6, 2
%11: int32_t = binary + `varying` %10, n [exact]
)");
    CHECK(kernel.interior(INT32_MAX - 99) == lowered_kernel::items);
    CHECK(kernel.interior(INT32_MAX - 98).end[0] == 99);
}

} // namespace overflow_pass_tests
