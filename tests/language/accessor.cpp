#include <ndsafe/language/accessor.hpp>
#include <ndsafe/language/item.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

namespace accessor_tests {

namespace nd = ndsafe;
using nd::detail::layout;
using nd::detail::shape_t;

static_assert(std::is_same_v<decltype(std::declval<nd::in<float>>()[0]), const float&>);
static_assert(std::is_same_v<decltype(std::declval<const nd::inout<float, 2>>()(0, 0)), float&>);
static_assert(nd::detail::type_of<nd::out<int, 3>>.kind == nd::detail::type_kind::out);
static_assert(nd::detail::type_of<nd::atomic<double, 2>>.count == 2);
static_assert(nd::atomic_element<unsigned> && !nd::atomic_element<short> && !nd::atomic_element<nd::int2>);

constexpr std::array<int, 6> values{10, 11, 12, 20, 21, 22};
constexpr nd::in<int, 2> table{values.data(), layout::dense(shape_t::sizes(3, 2)), 1};

TEST_CASE("an accessor takes coordinates, an index or an item") {
    CHECK(table(2, 1U) == 22);
    CHECK(table[nd::index{1, 0}] == 11);
    CHECK(table[{1, 1}] == 21);
    CHECK(table[nd::item<2>{{0, 1}, {0, 0}, {3, 2}}] == 20);
    CHECK(table.unchecked(nd::index{1, 1}) == 21);
    CHECK(table.extent() == nd::extent{3, 2});
    CHECK(table.extent(1) == 2);
    CHECK(table.size() == 6);
}

TEST_CASE("each axis is checked by itself") {
    CHECK_THROWS_AS(table(3, 0), nd::bounds_error);
    CHECK_THROWS_AS(table(-1, 1), nd::bounds_error);
    CHECK_THROWS_AS(table(0, 2), nd::bounds_error);
    CHECK_THROWS_AS(table(std::size_t{0} - 1, 1), nd::bounds_error);
}

TEST_CASE("clamped and value_or accept any position") {
    CHECK(table.clamped(-5, 9) == 20);
    CHECK(table.clamped(nd::index{7, -1}) == 12);
    CHECK(table.value_or(-1, 3, 0) == -1);
    CHECK(table.value_or(-1, nd::index{2, 0}) == 12);

    const nd::in<int> empty{nullptr, layout::dense(shape_t::sizes(0)), 1};
    CHECK(empty.value_or(7, 0) == 7);
    CHECK_THROWS_AS(empty.clamped(0), nd::bounds_error);
}

TEST_CASE("writes follow the layout") {
    std::array<int, 5> memory{};
    const nd::out<int> backwards{memory.data(), {4, shape_t::sizes(3), shape_t::position(-2)}, 1};
    for (int k = 0; k < 3; ++k)
        backwards[k] = k + 1;
    CHECK(memory == std::array{3, 0, 2, 0, 1});
}

TEST_CASE("atomic updates give the old value, wrap, and propagate NaN") {
    int count = std::numeric_limits<int>::max();
    const nd::atomic<int> counts{&count, layout{}, 1};
    CHECK(counts[0].fetch_add(1) == std::numeric_limits<int>::max());
    CHECK(counts[0].fetch_max(3) == std::numeric_limits<int>::min());
    CHECK(counts[0].fetch_min(5) == 3);
    CHECK(counts[0].load() == 3);

    float least = 1.0f;
    const nd::atomic<float> minima{&least, layout{}, 1};
    minima[0].fetch_min(std::numeric_limits<float>::quiet_NaN());
    minima[0].fetch_min(0.0f);
    CHECK(std::isnan(least));
}

} // namespace accessor_tests
