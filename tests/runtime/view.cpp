#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/memory/view.hpp>

#include "../support/device.hpp"
#include "../support/random.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <concepts>
#include <limits>
#include <utility>
#include <vector>

namespace view_tests {

namespace nd = ndsafe;
using doctest::Contains;
using nd::index_t;
using support::sequence;

template <class From, class U>
concept regroups = requires(From from) { from.template as<U>(); };

static_assert(std::convertible_to<nd::array<int>&, nd::view<int>>);
static_assert(std::convertible_to<nd::view<int>, nd::view<const int>>);
static_assert(!std::convertible_to<const nd::array<int>&, nd::view<int>>);
static_assert(!std::convertible_to<nd::view<const int>, nd::view<int>>);
static_assert(std::same_as<decltype(std::declval<const nd::array<int>&>().flip(0)), nd::view<const int>>);
static_assert(std::same_as<decltype(std::declval<const nd::view<int>&>().flip(0)), nd::view<int>>);
static_assert(std::same_as<decltype(nd::view<const int>{}.as<nd::int2>()), nd::view<const nd::int2>>);
static_assert(regroups<nd::view<nd::float4>, nd::float3> && !regroups<nd::view<float>, nd::int4>);

TEST_CASE("each operation picks the right elements of an array" * doctest::test_suite("small")) {
    const nd::array<int, 2> table(support::queue(), {4, 3}, sequence(12));
    CHECK(table.slice({1, 1}, {2, 2}).to_vector() == std::vector{5, 6, 9, 10});
    CHECK(table.slice({0, 1}, {4, 1}).to_vector() == std::vector{4, 5, 6, 7});
    CHECK(table.step({3, 2}).to_vector() == std::vector{0, 3, 8, 11});
    CHECK(table.permute({1, 0}).slice({0, 0}, {3, 2}).to_vector() == std::vector{0, 4, 8, 1, 5, 9});
    CHECK(table.flip(1).step({4, 1}).to_vector() == std::vector{8, 4, 0});
    CHECK(table.reshape(nd::extent{2, 6}).step({2, 2}).to_vector() == std::vector{0, 4, 8});
    CHECK(table.as<nd::int2>().slice({1, 2}, {1, 1}).to_vector() == std::vector{nd::int2{10, 11}});
}

/// A volume whose operations move the values themselves.
struct model {
    nd::extent<3> extent;
    std::vector<int> values;

    template <class Source>
    model remapped(const nd::extent<3>& sizes, Source source) const {
        model result{sizes, {}};
        for (index_t k = 0; k < sizes.size(); ++k) {
            const nd::index<3> at = source(k % sizes.x(), k / sizes.x() % sizes.y(), k / sizes.x() / sizes.y());
            result.values.push_back(
                values[static_cast<std::size_t>(at.x() + extent.x() * (at.y() + extent.y() * at.z()))]);
        }
        return result;
    }
};

void change_both(support::random_source& random, nd::view<int, 3>& view, model& expected) {
    const index_t w = expected.extent.x(), h = expected.extent.y(), d = expected.extent.z();
    switch (random.between(0, 4)) {
    case 0: {
        const nd::index<3> o{random.between(0, w / 2), random.between(0, h / 2), random.between(0, d / 2)};
        const nd::extent<3> sizes{w - o.x(), random.between((h - o.y()) / 2, h - o.y()), d - o.z()};
        view = view.slice(o, sizes);
        expected = expected.remapped(sizes, [&](auto x, auto y, auto z) {
            return nd::index{o.x() + x, o.y() + y, o.z() + z};
        });
        break;
    }
    case 1:
        view = view.step({2, 1, 3});
        expected = expected.remapped({(w + 1) / 2, h, (d + 2) / 3}, [](auto x, auto y, auto z) {
            return nd::index{2 * x, y, 3 * z};
        });
        break;
    case 2:
        view = view.permute({1, 2, 0});
        expected = expected.remapped({h, d, w}, [](auto x, auto y, auto z) { return nd::index{z, x, y}; });
        break;
    case 3:
        view = view.flip(1);
        expected = expected.remapped({w, h, d}, [&](auto x, auto y, auto z) { return nd::index{x, h - 1 - y, z}; });
        break;
    default:
        try {
            view = view.reshape(w % 2 == 0 ? nd::extent{2, w / 2, h * d} : nd::extent{1, w * h, d});
            expected.extent = view.extent();
        } catch (const nd::argument_error&) {
            CHECK(!view.shape().is_dense());
        }
    }
}

TEST_CASE("chains of operations agree with moving the values") {
    support::random_source random;
    for (index_t round = 0; round < support::cases(300); ++round) {
        const nd::extent<3> sizes{random.between(1, 8), random.between(1, 8), random.between(1, 8)};
        std::vector<int> values = sequence(sizes.size());
        nd::view<int, 3> view = nd::view_of(values, sizes);
        model expected{sizes, values};
        for (int step = 0; step < 5; ++step) {
            change_both(random, view, expected);
            REQUIRE(view.extent() == expected.extent);
            REQUIRE(view.to_vector() == expected.values);
        }
    }
}

TEST_CASE("bad operations are refused with their numbers") {
    constexpr index_t huge = std::numeric_limits<index_t>::max();
    std::vector<int> values = sequence(12);
    const auto table = nd::view_of(values, nd::extent{4, 3});
    CHECK_THROWS_WITH_AS(table.slice({3, 0}, {2, 1}), Contains("2x1 at (3, 0) does not lie within extent 4x3"),
                         nd::argument_error);
    CHECK_THROWS_AS(table.slice({0, -1}, {1, 1}), nd::argument_error);
    CHECK_THROWS_AS(table.slice({huge, 0}, {huge, 1}), nd::argument_error);
    CHECK_THROWS_WITH_AS(table.step({1, 0}), Contains("axis 1 is 0"), nd::argument_error);
    CHECK(table.step({huge, huge}).to_vector() == std::vector{0});
    CHECK_THROWS_WITH_AS(table.permute({1, 1}), Contains("(1, 1)"), nd::argument_error);
    CHECK_THROWS_WITH_AS(table.flip(2), Contains("axis 2"), nd::argument_error);
    CHECK_THROWS_WITH_AS(table.reshape(nd::extent{5, 2}), Contains("12 and 10 elements"), nd::argument_error);
    CHECK_THROWS_WITH_AS(table.flip(0).reshape(nd::extent{12}), Contains("not evenly spaced"), nd::argument_error);
}

TEST_CASE("regrouping needs whole, adjacent and aligned lanes") {
    const nd::array<float, 2> table(support::queue(), {12, 2}, sequence<float>(24));
    CHECK(table.as<nd::float3>().as<nd::float4>().extent() == nd::extent{3, 2});
    CHECK(table.slice({4, 1}, {4, 1}).as<nd::float4>().as<float>().to_vector() == sequence<float>(4, 16));
    CHECK_THROWS_WITH_AS(table.as<nd::float8>(), Contains("x has 12 lanes, which 8 does not divide"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(table.slice({1, 0}, {4, 1}).as<nd::float4>(), Contains("misaligned"), nd::argument_error);
    CHECK_THROWS_WITH_AS(table.slice({0, 0}, {8, 2}).as<nd::float8>(), Contains("stride of 12"), nd::argument_error);
    CHECK_THROWS_WITH_AS(table.flip(0).as<nd::float2>(), Contains("not adjacent"), nd::argument_error);

    alignas(16) float lanes[5]{};
    CHECK_THROWS_WITH_AS(nd::view_of(std::span{lanes + 1, 4}).as<nd::float4>(), Contains("aligned to 16 bytes"),
                         nd::argument_error);
}

} // namespace view_tests
