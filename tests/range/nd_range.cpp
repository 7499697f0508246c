#include <ndsafe/range/nd_range.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <sstream>
#include <type_traits>

namespace nd_range_tests {

namespace nd = ndsafe;

static_assert(nd::launch_range<nd::nd_range<2>> && !nd::launch_range<nd::extent<2>>);
static_assert(std::is_same_v<decltype(nd::nd_range{nd::extent{4, 5}}), nd::nd_range<2>>);
static_assert(std::is_same_v<decltype(nd::nd_range{nd::extent{4, 5}, nd::extent{2, 2}}), nd::nd_range<2>>);
static_assert(std::is_same_v<decltype(nd::nd_range{nd::global<8>, nd::local<4>}), nd::nd_range<1, nd::local_size<4>>>);
static_assert(!std::is_constructible_v<nd::nd_range<1, nd::local_size<4>>, nd::extent<1>>);
static_assert(!std::is_constructible_v<nd::nd_range<2>, nd::extent<3>>);
static_assert(nd::nd_range{nd::global<256, 256, 256>, nd::local<8, 8, 4>, nd::exact}.groups() ==
              nd::extent{32, 32, 64});

TEST_CASE("a range without a group size leaves it to the library") {
    const nd::nd_range<3> range{{300, 300, 301}};
    CHECK(range.extent() == nd::extent{300, 300, 301});
    CHECK(range.size() == 27'090'000);
    CHECK_FALSE(range.has_group_size());
    CHECK_THROWS_AS(range.groups(), nd::argument_error);
}

TEST_CASE("ranges are made from any integer type, with or without inner braces") {
    const std::size_t n = 1000;
    CHECK(nd::nd_range<1>{n} == nd::nd_range<1>{{1000}});
    CHECK(nd::nd_range<1>{n} == nd::nd_range{nd::global<1000>});
    CHECK(nd::nd_range<1>{{n}, {128}}.groups() == nd::extent{8});
    CHECK(nd::nd_range<2>{{short{7}, 9U}}.extent() == nd::extent{7, 9});
    CHECK(nd::nd_range{nd::extent{7, 9}, {2, 2}}.groups() == nd::extent{4, 5});
}

TEST_CASE("a group size in the type converts to one at run time") {
    const nd::nd_range typed{nd::extent{300, 300, 301}, nd::local<4, 8, 8>};
    const nd::nd_range<3> erased = typed;
    CHECK(erased == nd::nd_range<3>{{300, 300, 301}, {4, 8, 8}});
    CHECK(erased == nd::nd_range<3>{{300, 300, 301}, nd::local<4, 8, 8>});
    CHECK(typed.groups() == nd::extent{75, 38, 38});
}

TEST_CASE("options come in any order") {
    const nd::nd_range first{nd::extent{4096}, nd::local<2048>, nd::exact, nd::limits::cpu};
    CHECK(first == nd::nd_range{nd::extent{4096}, nd::local<2048>, nd::limits::cpu, nd::exact});
    CHECK(first == nd::nd_range{nd::global<4096>, nd::exact, nd::group_limits<2048, 2048, 1, 1>{}, nd::local<2048>});
}

TEST_CASE("exact refuses a group size that does not divide the extent") {
    CHECK_THROWS_WITH_AS((nd::nd_range{nd::extent{16}, nd::local<12>, nd::exact}),
                         "group size 12 does not divide extent 16 along axis x, as nd::exact demands; round the extent "
                         "up to whole groups, or leave nd::exact out to have the range padded",
                         nd::limit_error);
    CHECK_THROWS_WITH_AS((nd::nd_range<2>{{16, 10}, {4, 4}, nd::exact}), doctest::Contains("axis y"), nd::limit_error);
    CHECK(nd::nd_range{nd::extent{0}, nd::local<12>, nd::exact}.groups() == nd::extent{0});
}

TEST_CASE("a run-time group size obeys a profile only if the range names one") {
    CHECK(nd::nd_range<2>{{100, 100}, {64, 64}}.group_size() == nd::extent{64, 64});
    CHECK_THROWS_WITH_AS((nd::nd_range<2>{{100, 100}, {20, 40}, nd::limits::amd}),
                         doctest::Contains("20x40 = 800 exceeds the limit of 256"), nd::limit_error);
}

TEST_CASE("sizes that make no sense are refused") {
    CHECK_THROWS_AS((nd::nd_range<2>{{4, -1}}), nd::argument_error);
    CHECK_THROWS_AS((nd::nd_range<2>{{4, 4}, {-2, 2}}), nd::argument_error);
    CHECK_THROWS_WITH_AS((nd::nd_range<2>{{4, 4}, {0, 2}}), doctest::Contains("0x2 has no items"), nd::limit_error);
    CHECK_THROWS_AS((nd::nd_range<2>{{1LL << 32, 1LL << 32}}), nd::limit_error);
}

TEST_CASE("ranges print") {
    std::ostringstream out;
    out << nd::nd_range<2>{{4, 5}} << "; " << nd::nd_range{nd::extent{4, 5}, nd::local<2, 2>};
    CHECK(out.str() == "4x5; 4x5 in groups of 2x2");
}

} // namespace nd_range_tests
