#include <ndsafe/ir/passes/lower.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace lower_pass_tests {

using support::lines_with;
using support::listing;
using support::lowered_kernel;

TEST_CASE("an own element needs only equal extents, and any other access is checked") {
    CHECK(listing(lowered_kernel{"to[i] = from[i.x() + n];"}.code) == R"(
%1: int64_t = convert n
%2: bool = fits + x, %1
%3: bool = check %2, x, %1, x
%4: int64_t = binary + x, %1
%5: bool = within %4, from_extent_x
%6: bool = check %5, %4, x, from_extent_x
%7: int32_t = element `from` %4 if %6 [read_only]
%8: int32_t = load %7
same_extent `to`
%9: int32_t = element `to` [own]
store %9, %8
)");
}

TEST_CASE("calls are inlined, references vanish, and only what changes is a variable") {
    CHECK(listing(lowered_kernel{R"(
        const auto add = [](int& sum, int term) { sum |= term; };
        const int twice = 2 ^ n;
        int total = 1;
        add(total, twice);)"}
                      .code) == R"(
%1: int32_t = binary ^ `twice` 2, n
%2: int32_t = variable `total` 1
%3: int32_t = load %2
%4: int32_t = binary | %3, %1
store %2, %4
)");
}

TEST_CASE("a function with an early return is a scope, and && is a branch") {
    CHECK(listing(lowered_kernel{"to[i] = [&] { if (n > 0 && n < 9) return 1; return 2; }();"}.code) == R"(
%1: int32_t = scope {
    %2: bool = binary > n, 0
    %3: bool = branch %2 {
        %4: bool = binary < n, 9
        yield %4
    } {
        yield 0
    }
    branch %3 {
        leave 1
    } {}
    leave 2
}
same_extent `to`
%5: int32_t = element `to` [own]
store %5, %1
)");
}

TEST_CASE("vectors come apart into their lanes, and a division is guarded") {
    CHECK(lines_with("binary", lowered_kernel{"to[i] = (nd::int2{n, 4} / n).y;"}.code) == R"(
%4: int32_t = binary / n, n if %3
%7: int32_t = binary / 4, n if %6
)");
}

TEST_CASE("a check knows whether it guards a write") {
    const lowered_kernel kernel{"to[i.x() | 1] = from[n];"};
    REQUIRE(kernel.code.sites.size() == 2);
    CHECK(kernel.code.sites[0].kind == ndsafe::detail::fault_kind::read);
    CHECK(kernel.code.sites[1].kind == ndsafe::detail::fault_kind::write);
}

} // namespace lower_pass_tests
