#include <ndsafe/core/index.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <type_traits>

namespace index_tests {

namespace nd = ndsafe;

static_assert(!std::is_constructible_v<nd::index<1>, float> && !std::is_constructible_v<nd::index<1>, bool>);
static_assert(!std::is_constructible_v<nd::index<2>, int>);
static_assert(nd::index<3>{} == nd::index{0, 0, 0});
static_assert(nd::detail::divide_up(INT64_MAX, 2) == std::int64_t{1} << 62);

TEST_CASE("an index mixes integer types, may be negative, and prints") {
    const nd::index position{std::int8_t{-1}, 2U, std::size_t{1} << 40U};
    CHECK(position.x() == -1);
    CHECK(position[1] == 2);
    std::ostringstream out;
    out << position;
    CHECK(out.str() == "(-1, 2, 1099511627776)");
}

TEST_CASE("an index refuses a missing axis and a value that has wrapped") {
    CHECK_THROWS_WITH_AS((nd::index{1, 2}[2]), "axis 2 does not exist in rank 2", nd::bounds_error);
    CHECK_THROWS_AS((nd::index{1, 2}[-1]), nd::bounds_error);
    CHECK_THROWS_WITH_AS(nd::index{std::size_t{0} - 1}, doctest::Contains("18446744073709551615"), nd::argument_error);
}

} // namespace index_tests
