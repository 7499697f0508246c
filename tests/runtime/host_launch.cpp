#include <ndsafe.hpp>

#include "../support/errors.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace host_launch_tests {

namespace nd = ndsafe;

constexpr int gather_line = __LINE__ + 1;
constexpr auto gather = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<double> next, nd::in<double> now,
                                         nd::in<int> neighbour) { next[i] = now[neighbour[i]]; });

constexpr auto label = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<int, 2> cells, std::uint8_t first) {
    cells[i] += static_cast<int>(first + i.x() + 10 * i.y());
});

constexpr auto centre = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<int> values, nd::out<int> sums, int slot) {
    nd::shared<int, 2> totals;
    const int total = g.sum([&](nd::item<1> i) { return values[i]; });
    totals[slot] = total;
    sums[g] = totals[0];
    g.for_each([&](nd::item<1> i) { values[i] -= total / static_cast<int>(g.extent(0)); });
});

TEST_CASE("an item kernel runs once for each item of a host view, whatever the group size") {
    std::vector<int> cells(6);
    nd::launch(nd::host, nd::nd_range<2>{{2, 3}, {12, 2}}, label, nd::view_of(cells, nd::extent{3, 2}).permute({1, 0}),
               100);
    CHECK(cells == std::vector{100, 110, 120, 101, 111, 121});
}

TEST_CASE("a group kernel runs on the host, with a partial last group") {
    std::vector<int> values{1, 2, 3, 10, 20}, sums(2);
    nd::launch(nd::host, nd::nd_range{nd::extent{5}, nd::local<3>}, centre, values, sums, 0);
    CHECK(values == std::vector{-1, 0, 1, -5, 5});
    CHECK(sums == std::vector{6, 30});
}

TEST_CASE("a closure runs on the host, and an empty range does nothing") {
    const float step = 0.25f;
    const auto add = NDSAFE_CLOSURE((step), (nd::item<1>, nd::atomic<float> total) { total[0].fetch_add(step); });
    std::vector<float> total(1);
    nd::launch(nd::host, nd::nd_range<1>{0}, add, total);
    nd::launch(nd::host, nd::nd_range<1>{10}, add, total).wait();
    CHECK(total[0] == 2.5f);
}

TEST_CASE("a bad access on the host names the kernel, the view, the index and the item") {
    std::vector<double> next(3);
    const std::vector<double> now{1, 2, 3};
    const std::vector<int> neighbour{0, 3, 1};
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::launch(nd::host, nd::nd_range<1>{3}, gather, next, now, neighbour);
          }) == "out-of-bounds read in the kernel at host_launch.cpp:" + std::to_string(gather_line) +
                    ": now[3] with extent 3, at item 1");

    std::vector<int> values(5), sums(2);
    CHECK_THROWS_WITH_AS(nd::launch(nd::host, nd::nd_range<1>{{5}, {3}}, centre, values, sums, 2),
                         doctest::Contains("totals[2] with extent 2, at group 0"), nd::bounds_error);
}

TEST_CASE("the host refuses what a device refuses, and changes nothing") {
    std::vector<int> cells(6), sums(2);
    const auto grid = nd::view_of(cells, nd::extent{3, 2});
    CHECK_THROWS_AS(nd::launch(nd::host, nd::nd_range<2>{{3, 2}}, label, grid, 256), nd::argument_error);
    CHECK_THROWS_AS(nd::launch(nd::host, nd::nd_range<2>{{2, 2}}, label, grid, 1), nd::argument_error);
    CHECK_THROWS_AS(nd::launch(nd::host, nd::nd_range<1>{6}, centre, cells, sums, 0), nd::argument_error);
    CHECK_THROWS_AS(nd::launch(nd::host, nd::nd_range<1>{{6}, {2}}, centre, cells, sums, 0), nd::argument_error);
    CHECK_THROWS_WITH_AS(
        nd::launch(nd::host, nd::nd_range<1>{{6}, {3}}, centre, cells, nd::view_of(cells).slice({1}, {2}), 0),
        doctest::Contains("overlap"), nd::argument_error);
    CHECK(cells == std::vector<int>(6));
}

TEST_CASE("the host refuses device memory") {
    nd::array<int, 2> cells(nd::queue{}, {3, 2});
    CHECK_THROWS_WITH_AS(nd::launch(nd::host, nd::nd_range<2>{{3, 2}}, label, cells, 0),
                         doctest::Contains("argument 1 is in device memory"), nd::argument_error);
}

} // namespace host_launch_tests
