#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/random.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>
#include <support/tile_sums.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

namespace reduce_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::scrambled;
using support::tabulate;
using support::tile_sums;

constexpr float nan = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();

struct span_of {
    int low, high;
    bool operator==(const span_of&) const = default;
};
NDSAFE_STRUCT(span_of, low, high)

void check_tile_sums(const nd::queue& q, const nd::extent<3>& extent, const nd::extent<3>& tile) {
    INFO(extent, " by ", tile);
    const std::vector<int> elements = scrambled<int>(extent.size());
    const nd::array<int, 3> volume(q, extent, elements);
    CHECK(nd::reduce(q, volume, nd::sum, nd::tiles{tile}).to_vector() == tile_sums(elements, extent, tile));
}

TEST_CASE("sums of any length" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    for (const index_t length : {0, 1, 1000, 9973}) {
        const std::vector<int> terms = scrambled<int>(length);
        CHECK(nd::reduce(q, nd::array<int>(q, terms)) == std::accumulate(terms.begin(), terms.end(), std::int64_t{0}));
    }
    CHECK(nd::reduce(q, nd::array<float>(q, tabulate<float>(4099, [](index_t k) { return k; }))) == 4099 * 2049);
}

TEST_CASE("integers add up in 64 bits") {
    const nd::queue& q = support::queue();
    constexpr int most = std::numeric_limits<int>::max();
    CHECK(nd::reduce(q, std::vector{most, most, most, most}) == std::int64_t{4} * most);
    CHECK(nd::reduce(q, std::vector<std::int8_t>(100'003, -128)) == -128 * 100'003);
    CHECK(nd::reduce(q, nd::array<int>(q, std::vector<int>(16'777'217, 1))) == 16'777'217);
    CHECK(nd::reduce(q, std::vector{-3, 100'000, 100'000}, nd::product) == -30'000'000'000);
}

TEST_CASE("floating sums keep their stated accuracy, and their bits") {
    const nd::queue& q = support::queue();
    const index_t n = 100'000'000;
    const float tenths = nd::reduce(q, nd::constant(nd::extent{n}, 0.1f));
    CHECK(std::abs(tenths - 1e7) <= 1e-6 * 1e7);

    // One large term among terms that it would swallow.
    std::vector<double> terms(3'000'017, 0x1p-54);
    terms[5] = 1;
    const nd::array<double> on_device(q, terms);
    const double sum = nd::reduce(q, on_device);
    CHECK(std::abs(sum - (1 + 3'000'016 * 0x1p-54)) <= 2e-15);
    CHECK(std::bit_cast<std::uint64_t>(nd::reduce(q, on_device)) == std::bit_cast<std::uint64_t>(sum));
}

TEST_CASE("infinities and NaN propagate") {
    const nd::queue& q = support::small_device();
    std::vector<float> terms = scrambled<float>(5000);
    terms[77] = infinity;
    CHECK(nd::reduce(q, terms) == infinity);
    CHECK(nd::reduce(q, terms, nd::maximum) == infinity);
    terms[4000] = -infinity;
    CHECK(std::isnan(nd::reduce(q, terms)));
    CHECK(nd::reduce(q, terms, nd::minimum) == -infinity);
    terms[4999] = terms[300] = nan;
    CHECK(std::isnan(nd::reduce(q, terms, nd::minimum)));
    CHECK(std::isnan(nd::reduce(q, terms, nd::maximum)));
    CHECK(nd::reduce(q, terms, nd::arg_max).index.x() == 300);
}

TEST_CASE("the position of an extreme is the first, in the view's own coordinates" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    std::vector<int> elements(std::size_t{40} * 30 * 3, 7);
    elements[40 * 5 + 33] = elements[40 * 9 + 2] = elements[40 * 80] = -1;
    const nd::array<int, 3> volume(q, {40, 30, 3}, elements);
    CHECK(nd::reduce(q, volume, nd::arg_min) == nd::extremum<int, 3>{-1, {33, 5, 0}});
    CHECK(nd::reduce(q, volume.permute({2, 1, 0}), nd::arg_min) == nd::extremum<int, 3>{-1, {2, 20, 0}});
    CHECK(nd::reduce(q, volume, nd::arg_min, nd::tiles{40, 30, 2}).to_vector() ==
          std::vector<nd::extremum<int, 3>>{{-1, {33, 5, 0}}, {-1, {0, 20, 2}}});
}

TEST_CASE("small tiles give the position of their first extreme") {
    const nd::queue& q = support::small_device();
    const nd::array<float, 2> image(q, {3, 3}, std::vector<float>{1, 5, 2, 5, 0, 2, -4, -3, -infinity});
    CHECK(nd::reduce(q, image, nd::arg_max, nd::tiles{2, 2}).to_vector() ==
          std::vector<nd::extremum<float, 2>>{{5, {1, 0}}, {2, {2, 0}}, {-3, {1, 2}}, {-infinity, {2, 2}}});
}

TEST_CASE("vectors reduce lane by lane, and structs by a fold") {
    const nd::queue& q = support::small_device();
    const std::vector pixels = tabulate<nd::uchar3>(3000, [](index_t k) {
        return nd::uchar3{255, k % 2, k % 200 + 3};
    });
    CHECK(nd::reduce(q, pixels) == nd::ulong3{255 * 3000, 1500, 15 * (19900 + 600)});
    CHECK(nd::reduce(q, pixels, nd::minimum) == nd::uchar3{255, 0, 3});
    CHECK(nd::reduce(q, std::vector<nd::float4>(999, {1, -2, 0.5, 0})) == nd::float4{999, -1998, 499.5, 0});

    constexpr auto hull = NDSAFE_LAMBDA([](span_of a, span_of b) {
        return span_of{std::min(a.low, b.low), std::max(a.high, b.high)};
    });
    const std::vector spans = tabulate<span_of>(70'001, [](index_t k) {
        return span_of{static_cast<int>(k % 977) - 5, static_cast<int>(k)};
    });
    CHECK(nd::reduce(q, spans, nd::fold(span_of{1 << 30, 0}, hull)) == span_of{-5, 70'000});
    CHECK(nd::reduce(q, std::vector{1, 2, 8, 2},
                     nd::fold(0, nd::lambda<int(int, int)>{"[](int a, int b) { return a ^ b; }"})) == 9);
}

TEST_CASE("tiles may be any size, and partial at the edges" * doctest::test_suite("small")) {
    check_tile_sums(support::small_device(), {21, 10, 7}, {4, 3, 5});
    check_tile_sums(support::small_device(), {200, 9, 2}, {150, 2, 9});
    check_tile_sums(support::small_device(), {101, 23, 5}, {2, 3, 2});
}

TEST_CASE("tiles of random shapes") {
    support::random_source random;
    for (index_t k = 0; k < support::cases(10); ++k) {
        const auto size = [&](index_t most) {
            return random.one_of({index_t{1}, random.between(1, 9), random.between(1, most), most});
        };
        const index_t x = size(4096), y = size(400'000 / x), z = size(400'000 / x / y);
        check_tile_sums(support::small_device(), {x, y, z}, {size(x + 1), size(y + 1), size(z + 1)});
    }
}

TEST_CASE("tiles of one element widen a view in any order") {
    const nd::queue& q = support::small_device();
    const std::vector<std::int16_t> elements = scrambled<std::int16_t>(index_t{70} * 45);
    const nd::array<std::int16_t, 2> image(q, {70, 45}, elements);
    CHECK(nd::reduce(q, image.flip(0).permute({1, 0}), nd::sum, nd::tiles{1, 1}).to_vector() ==
          tabulate<std::int64_t>(image.size(), [&](index_t k) { return elements.data()[69 - k / 45 + k % 45 * 70]; }));
}

TEST_CASE("tiles may be larger than any extent") {
    const nd::queue& q = support::small_device();
    const nd::array<int, 3> volume(q, {2, 1, 3}, std::vector{1, 2, 3, 4, 5, 6});
    const index_t huge = index_t{1} << 62;
    CHECK(nd::reduce(q, volume, nd::sum, nd::tiles{huge, huge, 2}).to_vector() == std::vector<std::int64_t>{10, 11});
    CHECK_THROWS_AS(nd::tiles(2, -1), nd::argument_error);
}

TEST_CASE("an axis drops out of the rank") {
    const nd::queue& q = support::small_device();
    const nd::extent extent{68, 40, 300};
    const std::vector<int> elements = scrambled<int>(extent.size());
    const nd::array<int, 3> volume(q, extent, elements);
    const nd::array<std::int64_t, 2> along_x = nd::reduce(q, volume, nd::sum, nd::axis<0>);
    CHECK(along_x.extent() == nd::extent{40, 300});
    CHECK(along_x.to_vector() == tile_sums(elements, extent, {68, 1, 1}));
    CHECK(nd::reduce(q, volume, nd::sum, nd::axis<1>).to_vector() == tile_sums(elements, extent, {1, 40, 1}));
    CHECK(nd::reduce(q, volume, nd::sum, nd::axis<2>).to_vector() == tile_sums(elements, extent, {1, 1, 300}));

    nd::array<std::int64_t, 2> turned(q, {40, 68});
    nd::reduce(q, volume.permute({1, 2, 0}).flip(1), nd::sum, nd::axis<1>, turned);
    CHECK(turned.permute({1, 0}).to_vector() == tile_sums(elements, extent, {1, 1, 300}));
}

TEST_CASE("a result can stay on the device, even in an array that is being read") {
    const nd::queue& q = support::small_device();
    nd::array<float> values(q, tabulate<float>(3000, [](index_t) { return 2; })), scalars(q, {3});
    const support::activity activity{q};
    nd::reduce(q, values, nd::sum, scalars.slice({1}, {1}));
    nd::reduce(q, values, nd::sum, values.slice({0}, {1}));
    CHECK(activity.transferred_bytes() == 0);
    CHECK(scalars.to_vector() == std::vector<float>{0, 6000, 0});
    CHECK(values.slice({0}, {2}).to_vector() == std::vector<float>{6000, 2});
}

TEST_CASE("nothing sums to zero, and has no minimum") {
    const nd::queue& q = support::small_device();
    const nd::array<int, 2> empty(q, {2, 0});
    CHECK(nd::reduce(q, empty, nd::product) == 1);
    CHECK(nd::reduce(q, empty, nd::product, nd::axis<1>).to_vector() == std::vector<std::int64_t>{1, 1});
    CHECK(nd::reduce(q, empty, nd::minimum, nd::axis<0>).size() == 0);
    CHECK_THROWS_AS(nd::reduce(q, empty, nd::minimum), nd::argument_error);
    CHECK_THROWS_AS(nd::reduce(q, empty, nd::arg_max, nd::axis<1>), nd::argument_error);
    CHECK_THROWS_AS(nd::tiles(4, 0), nd::argument_error);
}

TEST_CASE("a destination of the wrong extent is refused and untouched") {
    const nd::queue& q = support::small_device();
    nd::array<std::int64_t> sums(q, std::vector<std::int64_t>{7, 7});
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::reduce(q, nd::array<int>(q, {10}), nd::sum, nd::tiles{4}, sums);
          }) == "nd::reduce of extent 10 gives extent 3, but the destination's is 2");
    CHECK(sums.to_vector() == std::vector<std::int64_t>{7, 7});
}

TEST_CASE("reductions work under any legal limits") {
    for (const index_t group_limit : {12, 1}) {
        const nd::queue q = support::device_with([&](nd::device_limits& limits) {
            limits.max_group_size = group_limit;
            limits.max_groups[0] = limits.max_groups[1] = 3;
            limits.local_memory = 40;
            limits.fp64 = false;
        });
        CHECK(nd::reduce(q, std::vector<int>(1000, 1)) == 1000);
        CHECK(nd::reduce(q, std::vector<float>(1000, 0.5f)) == 500);
        check_tile_sums(q, {21, 10, 7}, {4, 3, 5});
        check_tile_sums(q, {7, 9, 2}, {2, 9, 1}); // a pass that gave each column a work-item would never finish
    }
}

TEST_CASE("a fused chain is one launch with no temporary, and raises its fault") {
    const nd::queue& q = support::small_device();
    constexpr auto square = NDSAFE_LAMBDA([](double x) { return x * x; });
    const nd::array<double> field(q, std::vector<double>{1, 2, 3});
    const nd::array<int> neighbour(q, tabulate<int>(30'000, [](index_t k) { return k % 3; })),
        bad(q, std::vector{0, 3});
    const support::activity activity{q};
    CHECK(nd::reduce(q, nd::map(square, nd::gather(field, neighbour))) == 140'000);
    CHECK(activity.launches() == 1);
    CHECK(activity.allocations() == 0);
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::reduce(q, nd::map(square, nd::gather(field, bad)));
          }).ends_with("[3] with extent 3, at item 1"));
}

} // namespace reduce_tests
