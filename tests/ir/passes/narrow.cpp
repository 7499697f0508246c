#include <ndsafe/ir/passes/narrow.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <cstdint>

namespace narrow_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::lowered_kernel;

TEST_CASE("positions are computed in 32 bits, unless they come from memory or would outgrow that") {
    lowered_kernel kernel{"to[i] = int((i.x() + n) / 2 + i.x() * i.x() + nd::index_t{from[i]} * 2);"};
    CHECK(lines_with("binary", ir::narrow(kernel.simplified(), kernel.terms)) == R"(
%2: int64_t = binary + x, %1 [narrow]
%3: int64_t = binary / %2, 2 [narrow]
%4: int64_t = binary * x, x
%5: int64_t = binary + %3, %4
%9: int64_t = binary * %8, 2
%10: int64_t = binary + %5, %9
)");

    const auto fits = [&](int n) {
        kernel.interior(n);
        return kernel.terms.fits_32_bits(lowered_kernel::items, {kernel.all, {}});
    };
    CHECK(fits(INT32_MAX - 99));
    CHECK_FALSE(fits(INT32_MAX - 98));
}

} // namespace narrow_pass_tests
