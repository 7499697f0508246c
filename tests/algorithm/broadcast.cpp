#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/sequence.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace broadcast_tests {

namespace nd = ndsafe;
using nd::index_t;
using ints = std::vector<int>;

/// The numbers from `first` up.
nd::array<int, 3> counted(const nd::queue& q, const nd::extent<3>& sizes, int first = 0) {
    return {q, sizes, support::sequence(sizes.size(), first)};
}

ints tabulated(const nd::extent<3>& sizes, const std::function<int(int, int, int)>& element) {
    ints all;
    for (int z = 0; z < sizes[2]; ++z)
        for (int y = 0; y < sizes[1]; ++y)
            for (int x = 0; x < sizes[0]; ++x)
                all.push_back(element(x, y, z));
    return all;
}

TEST_CASE("each axis of length 1 broadcasts, in copies and reductions") {
    const nd::extent sizes{132, 50, 6};
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        const auto whole = counted(q, sizes);
        for (int kept = 0; kept < 7; ++kept) {
            const int w = (kept & 1) != 0 ? 132 : 1, h = (kept & 2) != 0 ? 50 : 1, d = (kept & 4) != 0 ? 6 : 1;
            INFO(w, "x", h, "x", d, is_cpu ? " on a CPU" : " on a GPU");
            const auto difference = whole - counted(q, {w, h, d}, 7);
            const ints expected = tabulated(sizes, [&](int x, int y, int z) {
                return x + 132 * (y + 50 * z) - (7 + x % w + w * (y % h + h * (z % d)));
            });
            CHECK(difference.extent() == sizes);
            CHECK(nd::evaluate(q, difference).to_vector() == expected);
            if (kept == 1 || kept == 6)
                CHECK(nd::reduce(q, difference) == std::accumulate(expected.begin(), expected.end(), index_t{0}));
        }
    }
}

TEST_CASE("several inputs stretch one another, within one kernel" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const auto row = counted(q, {4, 1, 1}, 1), column = counted(q, {1, 3, 1}, 10), pile = counted(q, {1, 1, 2}, 100);
    const support::activity seen{q};
    CHECK(nd::evaluate(q, (row.flip(0) * column + 1) * pile).to_vector() ==
          tabulated({4, 3, 2}, [](int x, int y, int z) { return ((4 - x) * (10 + y) + 1) * (100 + z); }));
    CHECK(seen.launches() == 1);

    const ints on_host{5, 6, 7};
    const auto digits = NDSAFE_LAMBDA([](int a, int b, int c) { return 100 * a + 10 * b + c; });
    CHECK(nd::evaluate(q, nd::map(digits, row, nd::view_of(on_host, nd::extent{1, 3, 1}), 9)).to_vector() ==
          tabulated({4, 3, 1}, [](int x, int y, int) { return 100 * (1 + x) + 10 * (5 + y) + 9; }));
}

TEST_CASE("extents that do not broadcast are refused, and an empty axis stays empty") {
    const nd::queue& q = support::queue();
    const auto grid = counted(q, {4, 3, 1});
    CHECK(support::message_of<nd::argument_error>([&] {
              grid + counted(q, {2, 1, 5});
          }) == "operator+ needs equal extents, but has 4x3x1 and 2x1x5; slice or reshape one, as only an axis of "
                "length 1 broadcasts");
    CHECK(support::message_of<nd::argument_error>([&] {
              grid + nd::array<int>(q, {4});
          }).ends_with("4x3x1 and 4; slice or reshape one, as only a single element broadcasts to a higher rank"));
    CHECK(nd::evaluate(q, grid + counted(q, {1, 3, 0})).extent() == nd::extent{4, 3, 0});
    const index_t large = index_t{1} << 40;
    CHECK_THROWS_AS(nd::constant(nd::extent{large, 1}, 1) + nd::constant(nd::extent{1, large}, 1), nd::limit_error);
}

TEST_CASE("a broadcast part of the destination is read first") {
    const nd::queue& q = support::queue();
    auto x = counted(q, {132, 50, 6});
    nd::copy(q, x - x.slice({0, 0, 0}, {1, 50, 6}), x);
    CHECK(x.to_vector() == tabulated(x.extent(), [](int column, int, int) { return column; }));
    nd::copy(q, x - x.slice({0, 3, 2}, {132, 1, 1}), x);
    CHECK(x.to_vector() == ints(132 * 50 * 6, 0));
}

TEST_CASE("a costly input is computed once for each of its own elements") {
    const nd::queue& q = support::queue();
    const auto grid = counted(q, {40, 3, 1}), column = counted(q, {1, 3, 1});
    const auto picked = nd::gather(ints{30, 20, 10}, column);
    nd::array<int, 3> result(q, grid.extent());
    const support::activity seen{q};
    nd::copy(q, grid + picked, result);
    CHECK(seen.launches() == 2);
    CHECK(result.to_vector() == tabulated(grid.extent(), [](int x, int y, int) { return x + 40 * y + 30 - 10 * y; }));
    CHECK(nd::reduce(q, grid + picked) == 119 * 60 + 40 * 60);

    // Evaluating it must not wait until the destination has changed.
    nd::copy(q, grid + nd::gather(result.reshape(nd::extent{120}), column), result);
    CHECK(result.to_vector() == tabulated(grid.extent(), [](int x, int y, int) { return x + 40 * y + 30 + y; }));
}

TEST_CASE("a long chain is evaluated first only where that repays a launch") {
    const nd::queue& q = support::queue();
    const auto column = counted(q, {1, 1024, 1});
    auto chain = column + 1;
    for (int k = 0; k < 7; ++k)
        chain = chain + 1;
    for (const int width : {4, 1024}) {
        const auto row = counted(q, {width, 1, 1});
        const support::activity seen{q};
        const ints sums = nd::evaluate(q, row + chain).to_vector();
        CHECK(seen.launches() == (width == 4 ? 1 : 2));
        CHECK(sums == tabulated({width, 1024, 1}, [](int x, int y, int) { return x + y + 8; }));
    }
}

} // namespace broadcast_tests
