#include <ndsafe/ir/passes/split_phases.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace split_phases_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::listing;
using support::lowered_kernel;

TEST_CASE("each phase gets a copy for the interior, with instructions of its own") {
    const lowered_kernel kernel{"g.for_each([&](nd::item<1> i) { to[i] = n; });"};
    CHECK(listing(ir::remove_unused(ir::split_phases(kernel.code))) == R"(
%1: bool = in_interior
%2: int64_t = binary * `origin_x` x, 32
branch %1 {
    for_items [interior] {
        %3: int64_t = items_in_range 0
        %4: int64_t = counter 0 %3
        %5: int64_t = binary + `x` %2, %4
        at_item %5
        same_extent `to`
        %6: int32_t = element `to` [own]
        store %6, n
    }
} {
    for_items {
        %7: int64_t = items_in_range 0
        %8: int64_t = counter 0 %7
        %9: int64_t = binary + `x` %2, %8
        at_item %9
        same_extent `to`
        %10: int32_t = element `to` [own]
        store %10, n
    }
}
)");
}

TEST_CASE("an item kernel stays as it is") {
    const lowered_kernel kernel{"to[i] = n;"};
    CHECK(listing(ir::split_phases(kernel.code)) == listing(kernel.code));
}

} // namespace split_phases_pass_tests
