#include <ndsafe/ir/passes/forwarding.hpp>

#include <ndsafe.hpp>
#include <support/device.hpp>
#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace forwarding_tests {

namespace nd = ndsafe;
namespace ir = nd::detail::ir;

TEST_CASE("an input of several statements is loaded once, and what one has stored is not loaded at all") {
    const nd::queue& q = support::queue();
    nd::array<unsigned> a(q, {3}), b(q, {3}), c(q, {3});
    const nd::detail::statements both{nd::assign(b, a + a).statement(), nd::assign(c, a * b).statement()};
    const nd::detail::operands all = nd::detail::planned_statements{q, both}.fused({0, 1}).kernel();
    const ir::body code = ir::remove_unused(ir::forward_elements(ir::lower(all, {}, true), all));
    CHECK(support::lines_with("%", code) == R"(
%1: uint32_t = element `view1` [own]
%2: uint32_t = load %1
%3: uint32_t = binary + %2, %2
%4: uint32_t = element `view2` [own]
store %4, %3
%5: uint32_t = binary * %2, %3
%6: uint32_t = element `view3` [own]
store %6, %5
)");
}

} // namespace forwarding_tests
