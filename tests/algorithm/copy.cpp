#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/guarded_view.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace copy_tests {

namespace nd = ndsafe;
using ints = std::vector<int>;

TEST_CASE("copy moves elements between host and device, with any strides" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    ints host{1, 2, 3, 4, 5, 6};
    nd::array<int, 2> grid(q, {3, 2});
    nd::copy(q, host, grid.flip(0));
    host.assign(6, 0); // the device must already have the old values
    CHECK(grid.to_vector() == ints{3, 2, 1, 6, 5, 4});

    nd::copy(q, grid.permute({1, 0}), host);
    CHECK(host == ints{3, 6, 2, 5, 1, 4});
    nd::copy(q, grid * 10, nd::view_of(host, nd::extent{3, 2}).flip(1));
    CHECK(host == ints{60, 50, 40, 30, 20, 10});
    nd::copy(q, nd::view_of(host).flip(0), host);
    CHECK(host == ints{10, 20, 30, 40, 50, 60});
    CHECK(nd::evaluate(q, nd::view_of(host).step({2})).to_vector() == ints{10, 30, 50});
}

TEST_CASE("a copy that overlaps reads its source first") {
    const nd::queue& q = support::queue();
    constexpr int size = 20'001;
    ints expected = support::scrambled<int>(size);
    nd::array<int> line(q, expected);
    nd::copy(q, line.slice({0}, {size - 1}), line.slice({1}, {size - 1}));
    expected.insert(expected.begin(), expected.front());
    expected.pop_back();
    REQUIRE(line.to_vector() == expected);

    nd::copy(q, line + line.flip(0), line);
    CHECK(line.to_vector() ==
          support::tabulate<int>(size, [&](nd::index_t k) { return expected.begin()[k] + expected.rbegin()[k]; }));
}

TEST_CASE("an update in place makes no temporary") {
    const nd::queue& q = support::queue();
    nd::array<int> x(q, ints{1, 2, 3}), y(q, ints{10, 20, 30});
    const support::activity since{q};
    nd::copy(q, x + y, x);
    CHECK(since.launches() == 1);
    CHECK(since.allocations() == 0);
    CHECK(x.to_vector() == ints{11, 22, 33});

    nd::copy(q, x + x.slice({0}, {1}), x); // the broadcast element is itself overwritten
    CHECK(x.to_vector() == ints{22, 33, 44});
}

TEST_CASE("a copy between different extents is refused, and changes nothing") {
    const nd::queue& q = support::queue();
    const ints old{1, 2, 3, 4, 5, 6};
    nd::array<int, 2> wide(q, {3, 2}, old), tall(q, {2, 3});
    CHECK(support::message_of<nd::argument_error>([&] { nd::copy(q, tall, wide); }) ==
          "nd::copy needs equal extents, but the source has 2x3 and the destination 3x2; slice or reshape one of them");
    CHECK_THROWS_AS(nd::copy(q, ints(5), wide), nd::argument_error);
    CHECK(wide.to_vector() == old);

    ints host(7, 9);
    CHECK_THROWS_AS(nd::copy(q, wide, host), nd::argument_error);
    CHECK(host == ints(7, 9));
}

TEST_CASE("a copy of no elements does nothing") {
    const nd::queue& q = support::queue();
    nd::array<float, 3> from(q, {4, 0, 4}), to(q, {4, 0, 4});
    std::vector<float> host;
    const support::activity since{q};
    nd::copy(q, from * 2, to);
    nd::copy(q, from.flip(0), host);
    nd::copy(q, host, to);
    CHECK(nd::evaluate(q, from + to).extent() == nd::extent{4, 0, 4});
    CHECK(since.launches() == 0);
}

TEST_CASE("a fault leaves a host destination as it was") {
    const nd::queue& q = support::queue();
    const nd::array<int> divisors(q, ints{1, 0, 2});
    ints host{7, 7, 7};
    CHECK_THROWS_AS(nd::copy(q, 10 / divisors, host), nd::bounds_error);
    CHECK(host == ints{7, 7, 7});
}

TEST_CASE("strided transfers pass through staging that is smaller than they are") {
    const nd::queue tight = support::device_with([](nd::device_limits& limits) { limits.max_allocation = 100; });
    const ints values = support::scrambled<int>(60 * 3 * 2);
    nd::array<int, 3> volume(support::queue(), {60, 3, 2});
    nd::copy(tight, values, volume.flip(0).flip(1).flip(2));
    CHECK(volume.to_vector() == ints(values.rbegin(), values.rend()));
    ints back(values.size());
    nd::copy(tight, volume.flip(0).flip(1).flip(2), back);
    CHECK(back == values);
}

TEST_CASE("doubles can be copied on a device that cannot compute with them") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.fp64 = false; });
    const nd::array<double> values(q, std::vector{0.1, 0.2, 0.3});
    CHECK(nd::evaluate(q, values.flip(0)).to_vector() == std::vector{0.3, 0.2, 0.1});
    CHECK_THROWS_AS(nd::evaluate(q, values * 2), nd::limit_error);
}

template <class T, int Rank>
void check_random_copy(support::random_source& random, const nd::extent<Rank>& extent) {
    const nd::queue q = support::random_device(random);
    const auto element = [&] { return T(static_cast<int>(random.between(0, 100))); };
    support::guarded_view<T, Rank> from{q, random, extent, element}, to{q, random, extent, element};
    INFO(extent, " of ", nd::detail::name_of(nd::detail::type_of<T>), "\n", q.limits());
    nd::copy(q, from.view, to.view);
    to.expect(from.elements());
    REQUIRE(to.matches_model());
    REQUIRE(from.matches_model());
}

TEST_CASE("random views copy exactly, and touch nothing around them") {
    support::random_source random;
    for (auto remaining = support::cases(3); remaining > 0; --remaining) {
        check_random_copy<std::uint8_t>(random, support::random_extent<2>(random, 60, 200));
        check_random_copy<nd::uchar3>(random, support::random_extent<2>(random, 60, 100));
        check_random_copy<float>(random, nd::extent{random.between(1, 9), random.between(900, 3000)});
        check_random_copy<double>(random, support::random_extent<3>(random, 10, 40));
        check_random_copy<nd::float8>(random, support::random_extent<3>(random, 1, 30));
    }
}

} // namespace copy_tests
