#include <ndsafe/language/group.hpp>
#include <ndsafe/language/per_item.hpp>
#include <ndsafe/language/shared.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace group_tests {

namespace nd = ndsafe;

// The last group of a 6x5 range in groups of 4x3: items (4, 3), (5, 3), (4, 4) and (5, 4).
constexpr nd::group<2> corner{{1, 1}, {4, 3}, {6, 5}};

static_assert(corner.origin() == nd::index{4, 3} && corner.extent() == nd::extent{2, 2} && corner.y() == 1);
static_assert(nd::detail::type_of<nd::shared<float, 18, 4>>.shape == nd::detail::triple{18, 4, 1});
static_assert(nd::detail::type_of<nd::shared_atomic<int, 256>>.count == 1);
static_assert(!std::is_copy_constructible_v<nd::shared<int, 4>> && !std::is_copy_constructible_v<nd::per_item<int>>);

TEST_CASE("a phase visits only the items in range") {
    std::vector<nd::index<2>> visited;
    corner.for_each([&](nd::item<2> i) {
        visited.push_back(i);
        CHECK(i.local() == nd::index{i.x() - 4, i.y() - 3});
        CHECK(i.extent(1) == 5);
    });
    CHECK(visited == std::vector<nd::index<2>>{{4, 3}, {5, 3}, {4, 4}, {5, 4}});
}

TEST_CASE("group reductions keep the phase's type") {
    const auto label = [](nd::item<2> i) { return static_cast<std::uint8_t>(20 * i.y() + i.x()); };
    static_assert(std::is_same_v<decltype(corner.sum(label)), std::uint8_t>);
    CHECK(corner.sum(label) == (64 + 65 + 84 + 85) % 256);
    CHECK(corner.min(label) == 64);
    CHECK(corner.max(label) == 85);
    CHECK(corner.reduce(
              1, [](auto a, auto b) { return a * b; }, [](nd::item<2> i) { return i.x(); }) == 400);
    CHECK(corner.min([](nd::item<2> i) { return nd::int2{i.x(), -i.y()}; }) == nd::int2{4, -4});
}

TEST_CASE("group minimum and maximum propagate NaN from any item") {
    for (const nd::index<2> poisoned : {nd::index{4, 3}, nd::index{5, 3}, nd::index{5, 4}}) {
        const auto value = [&](nd::item<2> i) {
            return i == poisoned ? std::numeric_limits<float>::quiet_NaN() : 1.0f;
        };
        CHECK(std::isnan(corner.min(value)));
        CHECK(std::isnan(corner.max(value)));
    }
}

TEST_CASE("shared memory starts zeroed, is checked, and scans in memory order") {
    nd::shared<int, 3, 2> tile;
    corner.for_each(tile.extent(), [&](nd::index<2> t) { tile[t] += static_cast<int>(1 + t.x() + 3 * t.y()); });
    corner.scan(tile);
    CHECK(tile(2, 0) == 6);
    CHECK(tile(0, 1) == 10);
    CHECK(tile(2, 1) == 21);
    CHECK_THROWS_AS(tile(3, 0), nd::bounds_error);
}

TEST_CASE("shared atomics and per-item values last across phases") {
    nd::shared_atomic<nd::index_t, 2> columns;
    nd::per_item<nd::index_t> kept{corner, 100};
    corner.for_each([&](nd::item<2> i) { kept[i] += i.x() * i.y(); });
    corner.for_each([&](nd::item<2> i) { columns[i.local().x()].fetch_add(kept[i]); });
    CHECK(columns[0].load() == 228);
    CHECK(columns[1].load() == 235);
}

} // namespace group_tests
