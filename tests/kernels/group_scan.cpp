#include <ndsafe.hpp>

#include <support/random.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

// clang-format off
NDSAFE_MODULE(scan_maps,
    // The function x -> gain * x + bias. One that is all zeros is no identity, and their order matters.
    struct affine {
        std::uint32_t gain, bias;
    };
    NDSAFE_STRUCT(affine, gain, bias)

    inline affine then(affine a, affine b) { return {a.gain * b.gain, a.bias * b.gain + b.bias}; }
)
// clang-format on

namespace group_scan_tests {

namespace nd = ndsafe;
using std::uint32_t;

/// Checks what a kernel writes, on the device and on the host.
template <class Result, class Kernel, class T>
void check_both(const nd::nd_range<1>& range, const Kernel& kernel, const std::vector<T>& input,
                const std::vector<Result>& expected) {
    CAPTURE(range);
    std::vector<Result> on_host(expected.size());
    nd::launch(nd::host, range, kernel, on_host, input);
    CHECK(on_host == expected);

    const nd::queue& q = support::small_device();
    nd::array<Result> on_device(q, nd::extent{expected.size()});
    nd::launch(q, range, kernel, on_device, nd::array<T>(q, input));
    CHECK(on_device.to_vector() == expected);
}

TEST_CASE("a scan of structs keeps their order, in groups of any size" * doctest::test_suite("small")) {
    constexpr auto chain =
        NDSAFE_LAMBDA([](const scan_maps::affine& a, const scan_maps::affine& b) { return scan_maps::then(a, b); });
    constexpr auto kernel = NDSAFE_CLOSURE((chain), (nd::group<1> g, nd::out<nd::uint2> to, nd::in<uint32_t> from) {
        nd::shared<scan_maps::affine, 10, 5> with, without;
        const auto place = [&](nd::index<2> t) { return 50 * g.x() + t.x() + 10 * t.y(); };
        g.for_each(with.extent(), [&](nd::index<2> t) {
            with[t] = without[t] = {from[place(t)] | 1U, from[place(t)]};
        });
        g.scan(with, chain);
        g.exclusive_scan(without, {3, 7}, [](auto a, auto b) { return scan_maps::then(a, b); });
        g.for_each(with.extent(), [&](nd::index<2> t) { to[place(t)] = nd::uint2{with[t].bias, without[t].bias}; });
    });
    support::random_source random;
    std::vector<uint32_t> input(150);
    std::vector<nd::uint2> expected;
    uint32_t with = 0, without = 0;
    for (uint32_t& x : input) {
        x = static_cast<uint32_t>(random.bits());
        if (expected.size() % 50 == 0) with = 0, without = 7;
        with = with * (x | 1U) + x;
        expected.push_back({with, without});
        without = without * (x | 1U) + x;
    }
    for (const int size : {1, 7, 64}) // the last of the three groups has one item
        check_both(nd::nd_range<1>{{2 * size + 1}, {size}}, kernel, input, expected);
}

TEST_CASE("a scan takes an operation by name") {
    constexpr auto kernel = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<nd::int4> to, nd::in<int> from) {
        nd::shared<int, 16> sums, least;
        nd::shared<float, 16> most;
        nd::shared<std::uint16_t, 16> products;
        g.for_each([&](nd::item<1> i) {
            sums[i.local()] = least[i.local()] = from[i];
            most[i.local()] = from[i] % 9 == 0 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(-from[i]);
            products[i.local()] = static_cast<std::uint16_t>(from[i] | 1);
        });
        g.exclusive_scan(sums);
        g.exclusive_scan(least, sums[1] + 1, nd::minimum);
        g.scan(most, nd::maximum);
        g.scan(products, nd::product);
        g.for_each([&](nd::item<1> i) {
            const auto k = i.local();
            to[i] = nd::int4{sums[k], least[k], std::isnan(most[k]) ? 1 : static_cast<int>(most[k]), products[k]};
        });
    });
    support::random_source random;
    std::vector<int> input(16 * 5 + 3);
    std::vector<nd::int4> expected;
    int sum = 0, least = 0, most = 0;
    uint32_t product = 1;
    for (int& x : input) {
        x = static_cast<int>(random.between(1, 65'535));
        if (expected.size() % 16 == 0) sum = 0, least = x + 1, most = -x, product = 1;
        most = x % 9 == 0 ? 1 : std::max(most, -x);
        product *= static_cast<uint32_t>(x | 1);
        expected.push_back({sum, least, most, static_cast<int>(product % 65'536)});
        sum += x;
        least = std::min(least, x);
    }
    check_both(nd::nd_range<1>{{std::ssize(input)}, {16}}, kernel, input, expected);
}

TEST_CASE("an exclusive scan checks the sums that it stores, and no other") {
    constexpr auto kernel = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> to, nd::in<int> from) {
        nd::shared<int, 5> tile;
        g.for_each([&](nd::item<1> i) { tile[i.local()] = from[i]; });
        g.exclusive_scan(tile, -1, nd::sum);
        g.for_each([&](nd::item<1> i) { to[i] = tile[i.local()]; });
    });
    constexpr int top = std::numeric_limits<int>::max(), bottom = -top - 1;
    const nd::nd_range<1> range{{5}, {5}};
    check_both(range, kernel, std::vector{-top, 1, top, top, top}, std::vector{-1, bottom, -top, 0, top});

    const nd::queue& q = support::small_device();
    for (const std::vector<int>& input : {std::vector{bottom, 5, 0, 0, 0}, std::vector{1, 1, 0, top, 0}}) {
        std::vector<int> on_host(5);
        CHECK_THROWS_WITH_AS(nd::launch(nd::host, range, kernel, on_host, input), doctest::Contains("g.scan"),
                             nd::bounds_error);
        nd::array<int> on_device(q, {5});
        nd::launch(q, range, kernel, on_device, nd::array<int>(q, input));
        CHECK_THROWS_WITH_AS(q.finish(), doctest::Contains("g.scan"), nd::bounds_error);
    }
}

TEST_CASE("a scan's function reads other memory with checks, also under a watch for races") {
    // Finds the place of the greatest key so far. The input says where each key goes, so no proof can rule out a race.
    constexpr auto kernel = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> to, nd::in<int> from) {
        nd::shared<int, 8> keys, best;
        g.for_each([&](nd::item<1> i) {
            keys[from[i] & 7] = static_cast<int>(i.x());
            best[i.local()] = static_cast<int>(i.local().x()) + from[i] / 8;
        });
        g.scan(best, [&](int a, int b) { return keys[b] > keys[a] ? b : a; });
        g.for_each([&](nd::item<1> i) { to[i] = best[i.local()]; });
    });
    const nd::nd_range<1> range{{8}, {8}};
    check_both(range, kernel, std::vector{1, 4, 0, 7, 3, 2, 6, 5}, std::vector{0, 0, 2, 2, 2, 5, 5, 5});

    const nd::queue& q = support::small_device();
    const auto run = [&](const std::vector<int>& input) {
        nd::array<int> to(q, {8});
        nd::launch(q, range, kernel, to, nd::array<int>(q, input));
        q.finish();
    };
    CHECK_THROWS_AS(run({1, 4, 0, 7, 3, 2, 6, 6}), nd::race_error);
    CHECK_THROWS_WITH_AS(run({1, 4, 0, 7, 3, 2, 6, 13}), doctest::Contains("keys[8]"), nd::bounds_error);
}

} // namespace group_scan_tests
