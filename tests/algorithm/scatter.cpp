#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace scatter_tests {

namespace nd = ndsafe;
using ints = std::vector<int>;

TEST_CASE("scatter writes only the elements that it is sent to" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    nd::array<int, 2> grid(q, {2, 2}, ints{1, 2, 3, 4});
    nd::scatter(q, ints{10, 20}, std::vector<nd::int2>{{0, 0}, {1, 1}}, grid.flip(0));
    CHECK(grid.to_vector() == ints{1, 10, 20, 4});
}

TEST_CASE("scatter takes a host destination, and inputs that overlap it") {
    const nd::queue& q = support::queue();
    ints host{5, 6, 7};
    nd::scatter(q, ints{1}, ints{2}, host);
    CHECK(host == ints{5, 6, 1});
    nd::array<int> cycle(q, ints{1, 2, 0});
    nd::scatter(q, cycle, cycle, cycle);
    CHECK(cycle.to_vector() == ints{0, 1, 2});
}

template <class T, class Operation, class Combine>
void check_combining(Operation operation, Combine combine) {
    const nd::queue& q = support::queue();
    const std::vector<T> values = support::scrambled<T>(300);
    const ints indices = support::tabulate<int>(300, [](nd::index_t k) { return k * k % 7; });
    std::vector<T> expected(7, 3);
    nd::array<T> bins(q, expected);
    nd::scatter(q, values, indices, bins, operation);
    for (std::size_t k = 0; k < values.size(); ++k) {
        T& bin = expected[static_cast<std::size_t>(indices[k])];
        bin = static_cast<T>(combine(bin, values[k]));
    }
    CHECK(bins.to_vector() == expected);
}

TEST_CASE("values combine with each other and with the old contents") {
    const auto plus = [](auto a, auto b) { return a + b; };
    const auto least = [](auto a, auto b) { return std::min(a, b); };
    const auto greatest = [](auto a, auto b) { return std::max(a, b); };
    check_combining<float>(nd::sum, plus);
    check_combining<std::uint8_t>(nd::sum, plus);
    check_combining<std::int16_t>(nd::maximum, greatest);
    check_combining<std::int64_t>(nd::minimum, least);
    check_combining<double>(nd::maximum, greatest);
}

TEST_CASE("vectors combine lane by lane") {
    const nd::queue& q = support::queue();
    const std::vector<nd::int3> values{{1, 20, -3}, {4, 5, 6}, {7, -8, 9}};
    std::vector<nd::int3> sums(2, nd::int3(100));
    nd::scatter(q, values, ints{1, 0, 1}, sums, nd::sum);
    CHECK(sums == std::vector<nd::int3>{{104, 105, 106}, {108, 112, 106}});

    // Each lane of these values is computed from another lane of the destination.
    const auto turned = NDSAFE_LAMBDA([](nd::int3 v) { return nd::int3{v[2], v[0], v[1]}; });
    nd::array<nd::int3> peaks(q, values);
    nd::scatter(q, nd::map(turned, peaks), ints{0, 0, 2}, peaks, nd::maximum);
    CHECK(peaks.to_vector() == std::vector<nd::int3>{{6, 20, 20}, {4, 5, 6}, {9, 7, 9}});
    nd::scatter(q, nd::map(turned, values), ints{1, 1, 3}, peaks, nd::minimum);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) ==
          "out-of-bounds write in nd::scatter: destination[3] with extent 3, at item 2");
    CHECK(peaks.to_vector()[1] == nd::int3{-3, 1, 5});
}

TEST_CASE("one whole value wins a collision") {
    const nd::queue& q = support::queue();
    const nd::extent extent{500, 400};
    const auto uniform = NDSAFE_LAMBDA([](nd::index<2> i) { return nd::long16(1 + i.x() + 500 * i.y()); });
    const auto target = NDSAFE_LAMBDA([](nd::index<2> i) { return i.x() % 4; });
    nd::array<nd::long16> winners(q, {5});
    nd::scatter(q, nd::generate(extent, uniform), nd::generate(extent, target), winners);
    const std::vector<nd::long16> result = winners.to_vector();
    for (std::size_t k = 0; k < 4; ++k) {
        CHECK(result[k] == nd::long16(result[k][0]));
        CHECK((result[k][0] - 1) % 4 == k);
    }
    CHECK(result[4] == nd::long16(0));
}

TEST_CASE("a bad index is a bounds_error, and nothing around the destination changes" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    nd::array<int> whole(q, ints{1, 2, 3, 4});
    nd::scatter(q, ints{9}, ints{2}, whole.slice({1}, {2}), nd::sum);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) ==
          "out-of-bounds write in nd::scatter: destination[2] with extent 2, at item 0");
    CHECK(whole.to_vector() == ints{1, 2, 3, 4});

    nd::array<nd::int2> pairs(q, {3});
    nd::scatter(q, std::vector<nd::int2>{{1, 1}}, ints{-1}, pairs.slice({1}, {2}));
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) ==
          "out-of-bounds write in nd::scatter: destination[-1] with extent 2, at item 0");
    CHECK(pairs.to_vector()[0] == nd::int2{0, 0});
}

TEST_CASE("scatter needs one index for each value") {
    nd::array<int> destination(support::queue(), ints{1, 2});
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::scatter(support::queue(), ints{7, 8}, ints{0}, destination);
          }) == "nd::scatter needs one index for each value, but the values have extent 2 and the indices 1");
    CHECK(destination.to_vector() == ints{1, 2});
}

} // namespace scatter_tests
