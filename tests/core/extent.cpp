#include <ndsafe/core/extent.hpp>

#include <doctest/doctest.h>

#include <cstdint>

namespace extent_tests {

namespace nd = ndsafe;

static_assert(nd::extent{300, 300, 301}.size() == 27'090'000);
static_assert(nd::extent<2>{}.size() == 0 && nd::extent{4, 0, 4}.size() == 0);
static_assert(nd::extent{7}.axes() == nd::detail::shape_t{7, 1, 1, 1, 1, 1});
static_assert(nd::extent<2>::from_axes({4, 5, 6, 7, 8, 9}) == nd::extent{4, 5});

TEST_CASE("an extent refuses a negative size") {
    CHECK_THROWS_WITH_AS((nd::extent{4, -1}), "extent 4x-1 has a negative size; sizes start at 0", nd::argument_error);
}

TEST_CASE("an extent refuses a product that overflows, even beside a zero") {
    constexpr std::int64_t big = std::int64_t{1} << 32;
    CHECK(nd::extent{big, big / 4}.size() == std::int64_t{1} << 62);
    CHECK_THROWS_AS((nd::extent{big, big / 2}), nd::limit_error);
    CHECK_THROWS_AS((nd::extent{big, big, 0}), nd::limit_error);
}

} // namespace extent_tests
