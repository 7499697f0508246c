#include <ndsafe/ir/passes/halting.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string_view>

namespace halting_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::listing;
using support::lowered_kernel;

ir::body stopped(std::string_view statements, ir::site_set doubted = 0) {
    lowered_kernel kernel{statements};
    kernel.doubted = doubted;
    return ir::stop_after_faults(kernel.simplified(), kernel.terms, kernel.code.has_groups());
}

TEST_CASE("a counted loop over data polls once, for all its turns") {
    CHECK(listing(stopped("const int end = from[i]; for (int k = 0; k < end; ++k) {}")) == R"(
same_extent `from`
%1: int32_t = element `from` [own] [read_only]
%2: int32_t = load `end` %1
%3: int32_t = variable `k` 0
%4: int32_t = load %3
%5: bool = binary < %4, %2
%6: uint64_t = convert %2
%7: uint64_t = convert %4
%8: uint64_t = binary - %6, %7
%9: bool = binary < %4, %2
%10: uint64_t = select %9, %8, 0
%11: bool = halted %10
%12: bool = unary ! %11
branch %12 {
    loop [counted] {
        %13: int32_t = load %3
        %14: bool = binary < %13, %2
        yield %14
    } {} {
        %15: int32_t = load %3
        %16: int32_t = binary + %15, 1
        store %3, %16
    }
} {}
)");
}

TEST_CASE("a loop whose end may move polls on each turn") {
    CHECK(lines_with("halted", stopped("for (int k = 0; k != from[i]; ++k) {}")) == "\n%6: bool = halted 1\n");
    CHECK(lines_with("halted", stopped("for (int k = 0; k < to[i]; ++k) to[i] += n;")) == "\n%6: bool = halted 1\n");
    CHECK(lines_with("halted", stopped("const int end = count[0].load(); for (int k = 0; k < end; ++k) {}")) ==
          "\n%6: bool = halted 1\n");
}

TEST_CASE("a loop that data has no say in does not poll, but stops after its own item's fault") {
    CHECK(lines_with("halted", stopped("for (int k = 0; k < n; ++k) to[i] += from[k];")) == "\n");
    CHECK(lines_with("has_faulted", stopped("for (int k = 0; k < n; ++k) to[i] += from[k];")) != "\n");
    CHECK(lines_with("halted", stopped("for (int k = 0; k < (from[i] & 255); ++k) {}")) == "\n");
    CHECK(lines_with("halted", stopped("for (unsigned k = 0; k != 5U; ++k) {}")) == "\n");
}

TEST_CASE("a check on arithmetic stops just the loops that its failure could keep going") {
    CHECK(lines_with("halted", stopped("for (int k = 0; k != n; ++k) {}")) == "\n%4: bool = halted 1\n");
    CHECK(lines_with("has_faulted", stopped("for (int k = 0; k < n; ++k) to[i] += from[i];")) == "\n");
    CHECK(lines_with("has_faulted", stopped("for (int k = 0; k <= n; ++k) {}")) == "\n");
    constexpr ir::site_set all = ~ir::site_set{0};
    CHECK(lines_with("has_faulted", stopped("for (int k = 0; k <= n; ++k) {}", all)) == "\n%4: bool = has_faulted\n");
    CHECK(lines_with("halted", stopped("g.x(); for (int k = 0; k <= n; ++k) {}", all)) ==
          "\n%4: bool = group_halted\n");
}

TEST_CASE("a group leaves its loops together, and its phases heed each other's faults") {
    CHECK(lines_with("halted", stopped("for (int k = 0; k < from[g.x()]; ++k) {}")) == "\n%8: bool = group_halted\n");
    CHECK(lines_with("halted", stopped("g.for_each(nd::extent<1>{from[g.x()]}, [&](nd::index<1>) {});")) == R"(
%10: bool = halted %9 [in_concert]
%13: bool = halted %12 [in_concert]
)");
}

} // namespace halting_pass_tests
