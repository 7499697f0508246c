#include <ndsafe/ir/passes/repeats.hpp>

#include <ndsafe.hpp>
#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <vector>

namespace repeats_pass_tests {

namespace nd = ndsafe;
namespace ir = nd::detail::ir;
using support::lines_with;
using support::listing;

/// The body of the kernel that copies an expression.
ir::body copy_of(const nd::expression<unsigned>& source) {
    using namespace nd::detail;
    const operands all =
        copy_kernel(with_repeats_marked(source.parts()), dense_view(type_of<unsigned>, 1, shape_t::sizes(3)));
    return ir::remove_unused(ir::share_repeats(ir::lower(all, {}, true), all));
}

TEST_CASE("the second copy of an input at the item goes, and so do the markers") {
    const auto flipped = nd::map(NDSAFE_LAMBDA([](unsigned x) { return x ^ 5U; }), std::vector{1U, 2U, 3U});
    CHECK(listing(copy_of(flipped * flipped)) == R"(
same_extent `from`
same_extent `left`
same_extent `source`
same_extent `input1`
%1: uint32_t = element `input1` [own] [read_only]
%2: uint32_t = load `x` %1
%3: uint32_t = binary ^ %2, 5
same_extent `right`
%4: uint32_t = binary * %3, %3
same_extent `to`
%5: uint32_t = element `to` [own]
store %5, %4
)");
}

TEST_CASE("copies share an element only within one access to the view around them") {
    const auto flipped = nd::map(NDSAFE_LAMBDA([](unsigned x) { return x ^ 5U; }), std::vector{1U, 2U, 3U});
    CHECK(lines_with("^", copy_of(nd::gather(flipped * flipped, std::vector{2, 1, 0}) + flipped)) == R"(
%9: uint32_t = binary ^ %8, 5
%13: uint32_t = binary ^ %12, 5
)");
}

} // namespace repeats_pass_tests
