#include <ndsafe/ir/passes/unused.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace unused_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::listing;
using support::lowered_kernel;

TEST_CASE("values, loads and branches that nothing uses go, and checks stay") {
    const lowered_kernel kernel{"const int a = from[i] & 2, b = n > 0 ? a : 3, c = from[5];"};
    CHECK(listing(ir::remove_unused(kernel.code)) == R"(
same_extent `from`
%1: bool = within 5, from_extent_x
%2: bool = check %1, 5, x, from_extent_x
)");
}

} // namespace unused_pass_tests
