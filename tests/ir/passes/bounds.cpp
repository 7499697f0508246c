#include <ndsafe/ir/passes/bounds.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace bounds_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::lowered_kernel;

/// The bounds, in any launch, of what the kernel's last statement stores.
std::pair<long long, long long> stored_by(std::string_view statements) {
    lowered_kernel kernel{statements};
    const ir::body code = ir::find_bounds(kernel.code, kernel.terms, false);
    ir::interval stored;
    for (const ir::id which : ir::everything_in(code, code.root))
        if (code[which].code == ir::opcode::store && code[code[which].operands[0]].code == ir::opcode::element)
            stored = kernel.terms.always(code[code[which].operands[1]].bound);
    return {static_cast<long long>(stored.low), static_cast<long long>(stored.high)};
}

TEST_CASE("bounds follow arithmetic, tables, early returns and counters") {
    using span = std::pair<long long, long long>;
    CHECK(stored_by("to[i] = (from[i] & 7) * 3 - 1;") == span{-1, 20});
    CHECK(stored_by("const int table[] = {4, 9, 6}; to[i] = table[from[i] & 1];") == span{4, 9});
    CHECK(stored_by("to[i] = [&] { if (n > 0) return 5; return 7; }();") == span{0, 7});
    CHECK(stored_by("for (int k = 2; k < 9; k += 3) to[i] = k;") == span{2, 8});
    CHECK(stored_by("to[i] = std::clamp(from[i] * n, 0, 99);") == span{0, 99});
}

TEST_CASE("what may wrap round, or is changed twice, may be anything") {
    const std::pair<long long, long long> any_int{INT32_MIN, INT32_MAX};
    CHECK(stored_by("to[i] = n + 1;") == any_int);
    CHECK(stored_by("for (int k = 0; k < 9; ++k) { if (n > 0) k -= n; to[i] = k; }") == any_int);
    CHECK(stored_by("for (int k = 0; k < 9; ++k, to[i] = k) {}") == any_int);
}

TEST_CASE("loops say how they count") {
    lowered_kernel kernel{"for (int k = 0; k < n; ++k) {} for (int k = 0; k <= n; ++k) {} "
                          "for (int k = 0; k < 9; k += n) {} for (int k = 0; k != n; ++k) {}"};
    CHECK(lines_with("loop", ir::find_bounds(kernel.code, kernel.terms, false)) == R"(
loop [counted] {
loop [counted] [may_wrap] {
loop [counted] [may_wrap] [may_stall] {
loop {
)");
}

TEST_CASE("the interior is where the checks that it lacks would pass") {
    lowered_kernel kernel{"to[i] = from[i.x() + n];"};
    kernel.simplified(true);
    CHECK(kernel.interior(0) == lowered_kernel::items);
    CHECK(kernel.interior(4) == support::items_between(0, 96));
    CHECK(kernel.interior(-2) == support::items_between(2, 100));
    CHECK(kernel.interior(100) == ndsafe::detail::box{});
}

} // namespace bounds_pass_tests
