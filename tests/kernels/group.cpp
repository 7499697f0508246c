#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

// The oracle is the same kernel on the host, where it is plain C++.

namespace group_schedule_tests {

namespace nd = ndsafe;
using support::scrambled;

/// Runs a kernel that writes `Result`s of this extent and reads ints of the range's, on the device and on the host.
template <class Result, int Rank, int ResultRank, class Kernel>
void check_against_host(const nd::nd_range<Rank>& range, const nd::extent<ResultRank>& results, const Kernel& kernel) {
    CAPTURE(range);
    const std::vector<int> input = scrambled<int>(range.size());
    std::vector<Result> expected(static_cast<std::size_t>(results.size()));
    nd::launch(nd::host, range, kernel, nd::view_of(expected, results), nd::view_of(input, range.extent()));

    const nd::queue& q = support::small_device();
    nd::array<Result, ResultRank> actual(q, results);
    nd::launch(q, range, kernel, actual, nd::array<int, Rank>(q, range.extent(), input));
    CHECK(actual.to_vector() == expected);
}

constexpr auto group_sums = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<float> sums, nd::in<int> terms) {
    sums[g] = g.sum([&](nd::item<1> i) { return static_cast<float>(terms[i]); });
});

TEST_CASE("1 to 10 sum to 55 in groups of any size" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    const nd::array<int> terms(q, std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    for (const int size : {1, 5, 33, 48}) {
        const nd::nd_range<1> range{{10}, {size}};
        nd::array<float> sums(q, range.groups());
        nd::launch(q, range, group_sums, sums, terms);
        const std::vector<float> parts = sums.to_vector();
        CHECK(std::accumulate(parts.begin(), parts.end(), 0.0f) == 55);
    }
}

TEST_CASE("group reductions see only the items in range" * doctest::test_suite("small")) {
    constexpr auto summary = NDSAFE_LAMBDA([](nd::group<3> g, nd::out<nd::int4, 3> results, nd::in<int, 3> volume) {
        const int least = g.min([&](nd::item<3> i) { return volume[i] + 1; });
        const int most = g.max([&](nd::item<3> i) { return -volume[i] - least; });
        const int bits = g.reduce(
            0, [](int a, int b) { return a ^ b; }, [&](nd::item<3> i) { return volume[i]; });
        results[g] = nd::int4{least, most, bits, g.extent(0) * g.extent(1) * g.extent(2)};
    });
    const nd::nd_range<3> range{{13, 7, 5}, {4, 3, 2}};
    check_against_host<nd::int4>(range, range.groups(), summary);
}

TEST_CASE("work on both sides of a barrier, in a partial group" * doctest::test_suite("small")) {
    constexpr auto blur = NDSAFE_LAMBDA([](nd::group<2> g, nd::out<int, 2> result, nd::in<int, 2> image) {
        nd::shared<int, 10, 10> tile;
        g.for_each(tile.extent(), [&](nd::index<2> t) {
            tile[t] = image.clamped(g.origin().x() + t.x() - 1, g.origin().y() + t.y() - 1);
        });
        g.for_each([&](nd::item<2> i) {
            const auto x = i.local().x() + 1, y = i.local().y() + 1;
            result[i] = tile(x - 1, y) + 2 * tile(x + 1, y) + 3 * tile(x, y - 1) + 4 * tile(x, y + 1);
        });
    });
    for (const nd::extent<2> extent : {nd::extent{8, 5}, nd::extent{35, 29}})
        check_against_host<int>(nd::nd_range<2>{extent, {8, 8}}, extent, blur);
}

TEST_CASE("scan, per_item and group-level loops and returns" * doctest::test_suite("small")) {
    constexpr auto ranks = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> result, nd::in<int> terms) {
        if (g.x() == 1) return;
        nd::per_item<int> total{g, 3};
        for (int round = 0; round < 2; ++round) {
            nd::shared<int, 30> tile;
            tile[29] = round;
            g.for_each([&](nd::item<1> i) { tile[i.local().x() * 2] = terms[i]; });
            g.scan(tile);
            const int all = tile[29];
            g.for_each([&](nd::item<1> i) { total[i] += all - tile[i.local().x()]; });
        }
        g.for_each([&](nd::item<1> i) { result[i] = total[i]; });
    });
    check_against_host<int>(nd::nd_range<1>{{41}, {12}}, nd::extent{41}, ranks);
}

TEST_CASE("a launch so large that work-items take several items gives the same" * doctest::test_suite("small")) {
    constexpr auto mix = NDSAFE_LAMBDA([](nd::group<2> g, nd::out<int, 2> result, nd::in<int, 2> image) {
        nd::shared<int, 16, 8> tile;
        nd::per_item<nd::int2> own{g, nd::int2{1, 2}};
        g.for_each([&](nd::item<2> i) {
            tile[i.local()] = image[i];
            own[i].y += static_cast<int>(i.y());
        });
        g.scan(tile);
        const int least = g.min([&](nd::item<2> i) { return image[i] + 1; });
        g.for_each([&](nd::item<2> i) { result[i] = tile[i.local()] + least + own[i].x * own[i].y; });
    });
    const nd::nd_range<2> range{{67, 59}, {16, 8}};
    check_against_host<int>(range, range.extent(), mix);
}

TEST_CASE("the last of many narrow groups sums only its own items") {
    constexpr auto sums = NDSAFE_LAMBDA([](nd::group<2> g, nd::out<int, 2> results, nd::in<int, 2> image) {
        results[g] = g.sum([&](nd::item<2> i) { return image[i]; });
    });
    for (const int width : {3, 4}) {
        const nd::nd_range<2> range{{64 * width + 1, 64}, {width, 4}};
        check_against_host<int>(range, range.groups(), sums);
    }
}

TEST_CASE("groups of any shape reduce the items in range, however many a work-item takes") {
    constexpr auto summary = NDSAFE_LAMBDA([](nd::group<3> g, nd::out<nd::int2, 3> results, nd::in<int, 3> volume) {
        const int sum = g.sum([&](nd::item<3> i) { return volume[i] * static_cast<int>(i.local().z() + 1); });
        const int most = g.max([&](nd::item<3> i) { return -1 - volume[i]; });
        results[g] = nd::int2{sum, most};
    });
    for (const nd::extent<3> group :
         {nd::extent{8, 8, 4}, nd::extent{4, 4, 1}, nd::extent{3, 2, 2}, nd::extent{256, 1, 1}, nd::extent{5, 12, 3}}) {
        const nd::nd_range<3> range{{37, 25, 13}, group};
        check_against_host<nd::int2>(range, range.groups(), summary);
    }
}

template <class T>
constexpr auto histogram = NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<T> totals, nd::in<int> keys) {
    nd::shared_atomic<T, 8> bins;
    g.for_each([&](nd::item<1> i) {
        bins[keys[i] & 3].fetch_add(1);
        bins[4].fetch_max(static_cast<T>(keys[i]));
        bins[5].fetch_min(static_cast<T>(-keys[i]));
    });
    g.for_each(nd::extent<1>{4}, [&](nd::index<1> k) { totals[k].fetch_add(bins[k].load()); });
    totals[4].fetch_max(bins[4].load());
    totals[5].fetch_min(bins[5].load());
    totals[6].fetch_add(1);
});

TEST_CASE("atomics, in phases and once for a group" * doctest::test_suite("small")) {
    const nd::nd_range<1> range{{150}, {32}};
    check_against_host<int>(range, nd::extent{7}, histogram<int>);
    check_against_host<float>(range, nd::extent{7}, histogram<float>);
}

TEST_CASE("the whole group gets the old value of an update outside the phases" * doctest::test_suite("small")) {
    constexpr auto reserve = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> starts, nd::in<int> keys) {
        nd::shared_atomic<int, 1> next;
        g.for_each([&](nd::item<1> i) { next[0].fetch_add(1 + (keys[i] & 3)); });
        const int first = next[0].fetch_add(5);
        while (next[0].fetch_add(7) < first + 20)
            g.for_each([&](nd::item<1>) { next[0].fetch_add(1); });
        g.for_each([&](nd::item<1> i) { starts[i] = 1000 * first + next[0].load(); });
    });
    // Groups of 32 would be summed in vectors, by an instruction that Oclgrind lacks.
    check_against_host<int>(nd::nd_range<1>{{150}, {24}}, nd::extent{150}, reserve);
}

TEST_CASE("64-bit atomics") {
    const nd::nd_range<1> range{{150}, {32}};
    check_against_host<std::int64_t>(range, nd::extent{7}, histogram<std::int64_t>);
    check_against_host<double>(range, nd::extent{7}, histogram<double>);
}

TEST_CASE("a fault in one item stops the loops of its whole group") {
    constexpr auto wait_for_data = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> result, nd::in<int> data) {
        int found = 0;
        while (found == 0)
            found = g.min([&](nd::item<1> i) { return data[i.x()]; });
        result[g] = found;
    });
    const nd::queue& q = support::small_device();
    nd::array<int> result(q, {1});
    nd::launch(q, nd::nd_range<1>{{4}, {4}}, wait_for_data, result, nd::array<int>(q, std::vector{1, 2, 3}));
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).ends_with("data[3] with extent 3, at item 3"));
}

TEST_CASE("a group-level loop stops if a fault has made its limit enormous") {
    constexpr auto rounds =
        NDSAFE_LAMBDA([](nd::group<1> g, nd::out<std::size_t> to, std::size_t n, std::size_t parts) {
            const std::size_t share = n / parts;
            for (std::size_t k = 0; k < share - 1; ++k)
                g.for_each([&](nd::item<1> i) { to[i] = k; });
        });
    const nd::queue& q = support::small_device();
    nd::array<std::size_t> to(q, {10});
    nd::launch(q, nd::nd_range<1>{{10}, {4}}, rounds, to, 8, 0);
    CHECK_THROWS_AS(q.finish(), nd::bounds_error);
}

TEST_CASE("groups that return early leave alone those that run after them") {
    constexpr auto some = NDSAFE_LAMBDA([](nd::group<3> g, nd::out<int, 3> result, nd::in<int, 3> terms) {
        if (g.x() % 3 == 1) return;
        nd::shared<int, 4> tile;
        tile[1] = static_cast<int>(g.x());
        nd::per_item<int> own{g, tile[1] + tile[2]};
        g.for_each([&](nd::item<3> i) { result[i] = own[i] + tile[1] + terms[i]; });
    });
    const nd::nd_range<3> range{{10, 49, 38}, {1, 128, 1}};
    check_against_host<int>(range, range.extent(), some);
}

TEST_CASE("a CPU's group may fill local memory and still reduce") {
    constexpr auto full = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> sums) {
        nd::shared<int, 256> tile;
        g.for_each([&](nd::item<1> i) { tile[i.local()] = 2; });
        sums[g] = g.sum([&](nd::item<1> i) { return tile[i.local()]; });
    });
    const nd::queue q = support::device_with([](nd::device_limits& limits) {
        limits.is_cpu = true;
        limits.local_memory = 1024;
    });
    nd::array<int> sums(q, {2});
    nd::launch(q, nd::nd_range<1>{{100}, {64}}, full, sums);
    CHECK(sums.to_vector() == std::vector{128, 72});
}

TEST_CASE("too much local memory is refused with both numbers") {
    constexpr auto greedy = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<float> result) {
        nd::shared<float, 32768> tile;
        result[g] = tile[0];
    });
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.local_memory = 16384; });
    nd::array<float> result(q, {1});
    const support::activity activity{q};
    const std::string message = support::message_of<nd::limit_error>([&] {
        nd::launch(q, nd::nd_range<1>{{4}, {4}}, greedy, result);
    });
    CHECK(message.find("needs 131072 bytes of local memory, over the limit of 16384") != std::string::npos);
    CHECK(activity.builds() == 0);
}

TEST_CASE("groups keep their numbers when the range is split") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_groups[0] = 2; });
    nd::array<float> sums(q, {5});
    nd::launch(q, nd::nd_range<1>{{22}, {5}}, group_sums, sums,
               nd::array<int>(q, support::tabulate<int>(22, [](nd::index_t k) { return k; })));
    CHECK(sums.to_vector() == std::vector<float>{10, 35, 60, 85, 41});
}

TEST_CASE("items take their own branches in the phases of a group-level loop") {
    constexpr auto prefix_sums = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> sums, nd::in<int> terms) {
        nd::shared<int, 48> now, next;
        g.for_each([&](nd::item<1> i) { now[i.local()] = terms[i]; });
        for (int gap = 1; gap < 48; gap *= 2) {
            g.for_each([&](nd::item<1> i) {
                const auto x = i.local().x();
                next[x] = now[x] + (x >= gap ? now[x - gap] : 0);
            });
            g.for_each([&](nd::item<1> i) { now[i.local()] = next[i.local()]; });
        }
        g.for_each([&](nd::item<1> i) { sums[i] = now[i.local()]; });
    });
    const nd::nd_range<1> range{{100}, {48}};
    check_against_host<int>(range, range.extent(), prefix_sums);
}

TEST_CASE("padding items stay idle in phases that a group may skip") {
    constexpr auto count = NDSAFE_LAMBDA([](nd::group<2> g, nd::out<int, 2> result, nd::in<int, 2> image) {
        nd::per_item<int> carried{g, 1};
        if (image.size() == 0) return;
        g.for_each([&](nd::item<2> i) {
            result[i] = image[i];
            carried[i] = 0;
        });
        g.for_each([&](nd::item<2> i) { result[i] = image(i.x(), i.y()) / 2 + carried[i]; });
    });
    check_against_host<int>(nd::nd_range<2>{{5, 3}, {4, 2}}, nd::extent{5, 3}, count);
}

} // namespace group_schedule_tests
