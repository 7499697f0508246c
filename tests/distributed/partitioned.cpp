// These hold for any group: the devices of one process, or MPI ranks.

#include "../support/sequence.hpp"
#include "group.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace group_tests {

namespace nd = ndsafe;
using doctest::Contains;
using nd::index_t;
using support::sequence;

constexpr auto mix = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> next, nd::in<int, 2> now, int reach) {
    const int around = now.clamped(i.x(), i.y() - reach) + 3 * now.clamped(i.x() + 1, i.y() + reach);
    next[i] = (around + static_cast<int>(i.y() * i.extent(1))) % 1009;
});

const nd::device_group& devices() {
    static const nd::device_group shared = make_group();
    return shared;
}

/// Compares several steps of `mix` with the same steps on the host.
void check_steps(const nd::device_group& group, const nd::extent<2>& size, int reach) {
    std::vector<int> now = sequence(size.size()), next = now;
    nd::partitioned<int, 2> u(group, size, nd::halo{reach}), v(group, size, nd::halo{reach + 1});
    nd::copy(group, now, u);
    for (int step = 0; step < 4; ++step) {
        nd::launch(group, nd::nd_range{size}, mix, v, u, reach);
        nd::launch(nd::host, nd::nd_range{size}, mix, nd::view_of(next, size), nd::view_of(now, size), reach);
        std::swap(u, v);
        std::swap(now, next);
    }
    CHECK(u.to_vector() == now);
}

TEST_CASE("a stencil gives what it gives on the host, however the array is cut") {
    check_steps(devices(), {33, 20}, 1);
    check_steps(devices(), {33, 7}, 5); // halos wider than the slabs
    check_steps(devices(), {33, 2}, 1); // more devices than layers
    check_steps(devices(), {33, 1}, 1);
    check_steps(devices(), {33, 0}, 1);
    check_steps(devices(), {0, 5}, 1);

    nd::device_group uneven = make_group();
    std::vector<double> weights = sequence<double>(uneven.size());
    weights.back() += 0.5;
    uneven.set_weights(weights);
    check_steps(uneven, {33, 20}, 2);
}

TEST_CASE("an array larger than one allocation is held in several slabs on each device") {
    const nd::device_group small = make_group([](nd::device_limits& limits) { limits.max_allocation = 33 * 4 * 7; });
    check_steps(small, {33, 50}, 1);
    CHECK_THROWS_WITH_AS((nd::partitioned<int, 2>(small, {33, 50}, nd::halo{4})), Contains("a halo of 4"),
                         nd::limit_error);
}

TEST_CASE("only stale halos cross between devices, and only for a kernel that reads them") {
    const nd::extent size{100, 30};
    nd::partitioned<int, 2> u(devices(), size, nd::halo{1}), v(devices(), size, nd::halo{1});
    const auto bytes_moved_by = [](auto work) {
        const auto total = [] {
            index_t bytes = 0;
            for (const nd::queue& q : devices().queues())
                bytes += q.stream().counters.transferred_bytes;
            return bytes;
        };
        const index_t before = total();
        work();
        return total() - before;
    };
    const auto step = [&] { nd::launch(devices(), nd::nd_range{size}, mix, v, u, 1); };
    CHECK(bytes_moved_by(step) == 0);
    CHECK(bytes_moved_by([&] { nd::copy(devices(), v + v, u); }) == 0);

    // Each cut has a layer going each way, and each of those goes down and up.
    const index_t cuts_touched = devices().queues().size() > 1 ? 2 * (devices().size() - 1)
                                                               : (devices().rank() > 0 ? 1 : 0) +
                                                                     (devices().rank() + 1 < devices().size() ? 1 : 0);
    CHECK(bytes_moved_by(step) == cuts_touched * 2 * 100 * 4);
    CHECK(bytes_moved_by(step) == 0);
}

TEST_CASE("copies take expressions, global indices and strided host views") {
    const nd::extent size{4, 9};
    nd::partitioned<int, 2> u(devices(), size);
    constexpr auto number = NDSAFE_LAMBDA([](nd::index<2> i) { return static_cast<int>(i.x() + 4 * i.y()); });
    nd::copy(devices(), nd::generate(size, number), u);
    CHECK(u.to_vector() == sequence(36));

    std::vector<int> host = sequence(36, 100), flipped(36);
    nd::copy(devices(), nd::view_of(host, size) - u - u, u);
    nd::copy(devices(), u, nd::view_of(flipped, size).flip(0).flip(1));
    CHECK(flipped == sequence(36, 65));
    nd::copy(devices(), u + nd::generate(size, number), host);
    CHECK(host == std::vector(36, 100));
}

TEST_CASE("a copy that reads its destination elsewhere is as if it read first") {
    const nd::device_group small = make_group([](nd::device_limits& limits) { limits.max_allocation = 64; });
    nd::partitioned<int> u(small, 60, nd::halo{1});
    nd::partitioned<std::int64_t> before(small, 60); // is cut more finely
    std::vector<std::int64_t> positions = sequence<std::int64_t>(60, -1);
    positions[0] = 0;
    nd::copy(small, sequence(60), u);
    nd::copy(small, positions, before);
    nd::copy(small, nd::gather(u, before), u);
    CHECK(u.to_vector() == std::vector<int>(positions.begin(), positions.end()));
}

TEST_CASE("reductions combine the pieces of every device") {
    const nd::extent size{5, 11};
    std::vector<int> values = sequence(55);
    values[38] = values[53] = 1000;
    nd::partitioned<int, 2> u(devices(), size, nd::halo{1});
    nd::copy(devices(), values, u);
    CHECK(nd::reduce(devices(), u) == std::accumulate(values.begin(), values.end(), 0));
    CHECK(nd::reduce(devices(), u, nd::arg_max).index == nd::index{3, 7});

    const nd::lambda<int(int, int)> either{"[](int a, int b) { return a ^ b; }"};
    CHECK(nd::reduce(devices(), u, nd::fold(0, either)) ==
          std::accumulate(values.begin(), values.end(), 0, std::bit_xor{}));

    nd::partitioned<float> tenths(devices(), 3'000'001), one(devices(), 1), none(devices(), 0);
    nd::copy(devices(), nd::constant(tenths.extent(), 0.1f), tenths);
    CHECK(nd::reduce(devices(), tenths) == doctest::Approx(3'000'001 * double{0.1f}).epsilon(1e-6));
    CHECK(nd::reduce(devices(), one + 2) == 2);
    CHECK(nd::reduce(devices(), none) == 0);
}

TEST_CASE("a fold over several devices gives the serial result") {
    const std::vector<int> values = sequence(55);
    nd::partitioned<int> u(devices(), 55), none(devices(), 0);
    nd::copy(devices(), values, u);
    const auto check = [&](const auto& function) {
        CHECK(nd::reduce(devices(), u, nd::fold(9, function)) ==
              std::accumulate(values.begin(), values.end(), 9, function));
        CHECK(nd::reduce(devices(), none, nd::fold(9, function)) == 9);
    };
    check(NDSAFE_LAMBDA([](int a, int b) { return a + b; }));
    check(NDSAFE_LAMBDA([](int a, int b) { return b % 10 == 7 ? b : (a % 10 == 7 ? a : b); }));
    check(NDSAFE_LAMBDA([](int a, int b) { return (3 * a + b) % 1009; }));
}

TEST_CASE("a fault on any device is one error everywhere, and the group goes on") {
    const nd::extent size{33, 12};
    nd::partitioned<int, 2> u(devices(), size, nd::halo{1}), v(devices(), size);
    if (devices().size() > 1) {
        std::vector<int> host(33 * 12, 7);
        nd::launch(devices(), nd::nd_range{size}, mix, v, u, 2);
        CHECK_THROWS_WITH_AS(nd::copy(devices(), v, host), Contains("read beyond the halo"), nd::bounds_error);
        CHECK(host == std::vector(33 * 12, 7));
    }
    constexpr auto past_the_end =
        NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> next, nd::in<int, 2> now) { next[i] = now(0, i.y() + 1); });
    nd::launch(devices(), nd::nd_range{size}, past_the_end, v, u);
    CHECK_THROWS_WITH_AS(nd::reduce(devices(), v), Contains("now(0, 12) with extent 33x12"), nd::bounds_error);
    check_steps(devices(), size, 1);
}

TEST_CASE("an overflow on any device is an error everywhere, and a sum is one just if its true value does not fit") {
    constexpr std::int64_t highest = INT64_MAX;
    std::vector<std::int64_t> terms(60, highest);
    std::fill(terms.begin() + 30, terms.end(), -highest);
    terms.back() = 0;
    nd::partitioned<std::int64_t> u(devices(), 60), v(devices(), 60);
    nd::copy(devices(), terms, u);
    CHECK(nd::reduce(devices(), u) == highest);
    CHECK_THROWS_WITH_AS(nd::reduce(devices(), u + 1), Contains("9223372036854775807 + 1"), nd::bounds_error);
    terms.back() = 1;
    nd::copy(devices(), terms, u);
    CHECK_THROWS_WITH_AS(nd::reduce(devices(), u), Contains("nd::sum: the total does not fit"), nd::bounds_error);

    constexpr auto count_from =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<std::int64_t> to, std::int64_t first) { to[i] = first + i.x(); });
    nd::launch(devices(), nd::nd_range<1>{60}, count_from, v, highest - 58);
    CHECK_THROWS_WITH_AS(v.to_vector(), Contains(" + 59 does not fit in int64_t, at item 59"), nd::bounds_error);
}

TEST_CASE("a kernel may read the neighbours in an array that it writes only where that is proved free of races") {
    constexpr auto relax = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<int, 2> u, int colour, int reach) {
        if ((i.x() + i.y()) % 2 == colour)
            u[i] = 1 + u.value_or(0, i.x(), i.y() - reach) + u.value_or(0, i.x(), i.y() + reach);
    });
    const nd::nd_range<2> range{{5, 12}};
    nd::partitioned<int, 2> u(devices(), range.extent(), nd::halo{2});
    std::vector<int> expected(60);
    for (int step = 0; step < 4; ++step) {
        nd::launch(devices(), range, relax, u, step % 2, 1);
        nd::launch(nd::host, range, relax, nd::view_of(expected, range.extent()), step % 2, 1);
    }
    CHECK_THROWS_WITH_AS(nd::launch(devices(), range, relax, u, 0, 2), Contains("may race on `u`"), nd::argument_error);
    CHECK(u.to_vector() == expected);
}

TEST_CASE("work that cannot be partitioned is refused, and changes nothing") {
    const nd::extent size{33, 12};
    const nd::nd_range range{size};
    const nd::queue& q = devices().queues().front();
    nd::partitioned<int, 2> u(devices(), size, nd::halo{1}), v(devices(), size);
    nd::array<int, 2> plain{q, size};
    const nd::view<int, 2> whole = u;

    constexpr auto mirror = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> x) { x(i.x(), 11 - i.y()) = 1; });
    CHECK_THROWS_WITH_AS(nd::launch(devices(), range, mirror, v), Contains("only by the item"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(devices(), range, mix, plain, u, 1), Contains("must be an nd::partitioned"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(devices(), range, mix, u, u, 1), Contains("overlaps"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(devices(), range, mix, v, whole.flip(0), 1), Contains("pass it whole"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(devices(), nd::nd_range<2>{{33, 11}}, mix, v, u, 1),
                         Contains("last axes must agree"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(devices(), nd::nd_range<2>{{32, 12}}, mix, v, u, 1), Contains("32x12"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(make_group(), range, mix, v, u, 1), Contains("another device group"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, mix, v, u, 1), Contains("in place of the queue"), nd::argument_error);
    CHECK_THROWS_AS(whole.to_vector(), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::copy(devices(), u, plain), Contains("one device's array"), nd::argument_error);
    CHECK_THROWS_AS(nd::copy(devices(), sequence(5), v), nd::argument_error);
    CHECK_THROWS_AS((nd::partitioned<int>(devices(), 5, nd::halo{-1})), nd::argument_error);
    CHECK(v.to_vector() == std::vector(33 * 12, 0));
}

TEST_CASE("weights are checked, and arrays keep the ones that they were made with") {
    nd::device_group group = make_group();
    const auto count = static_cast<std::size_t>(group.size());
    CHECK(group.weights() == std::vector(count, 1.0));
    CHECK_THROWS_AS(group.set_weights(std::vector(count + 1, 1.0)), nd::argument_error);
    CHECK_THROWS_AS(group.set_weights(std::vector(count, 0.0)), nd::argument_error);
    CHECK_THROWS_AS(group.set_weights(std::vector(count, -1.0)), nd::argument_error);

    const nd::partitioned<int> before(group, 100);
    group.set_weights(sequence<double>(group.size(), 1));
    nd::partitioned<int> after(group, 100);
    if (count > 1)
        CHECK_THROWS_WITH_AS(nd::copy(group, before, after), Contains("before making any of them"), nd::argument_error);
}

TEST_CASE("balancing gives weights that add up to 1 and work") {
    nd::device_group group = make_group([](nd::device_limits& limits) { limits.max_allocation = 1 << 20; });
    group.balance();
    CHECK(std::accumulate(group.weights().begin(), group.weights().end(), 0.0) == doctest::Approx(1));
    check_steps(group, {33, 20}, 1);

    std::size_t calls = 0;
    group.balance([&](const nd::queue&) { ++calls; });
    CHECK(calls > group.queues().size());
}

TEST_CASE("an input that is used twice is right on every device") {
    const std::vector<int> terms = sequence(60);
    nd::partitioned<int, 2> u(devices(), {6, 10}), v(devices(), {6, 10});
    nd::copy(devices(), terms, u);
    const auto next = u + 1;
    nd::copy(devices(), next * next, v);
    std::vector<int> squares = terms;
    for (int& term : squares)
        term = (term + 1) * (term + 1);
    CHECK(v.to_vector() == squares);
    CHECK(nd::reduce(devices(), next * next) == std::accumulate(squares.begin(), squares.end(), index_t{0}));
}

TEST_CASE("halves and complex numbers are copied and summed across devices") {
    nd::partitioned<nd::half, 2> halves(devices(), {6, 100});
    nd::copy(devices(), sequence<float>(600), halves);
    std::vector<float> back(600);
    nd::copy(devices(), halves, back);
    CHECK(back == sequence<float>(600));
    constexpr float total = 599 * 600 / 2;
    CHECK(nd::reduce(devices(), nd::cast<std::complex<float>>(halves)) == std::complex{total, 0.0F});
}

TEST_CASE("operators, maths and broadcasts are cut along the last axis") {
    const nd::extent size{4, 9};
    nd::partitioned<int, 2> u(devices(), size), column(devices(), {1, 9}), row(devices(), {4, 1});
    nd::copy(devices(), sequence(36), u);
    nd::copy(devices(), sequence(9), column);
    const std::vector<int> weights{-1, 2, -3, 4}, table = sequence(9, 100);
    const auto on_host = nd::view_of(weights, nd::extent{4, 1});
    std::vector<int> expected(36);
    for (std::size_t k = 0; k < 36; ++k)
        expected[k] = static_cast<int>(k - k / 4) * weights[k % 4];
    nd::copy(devices(), (u - column) * on_host, u);
    CHECK(u.to_vector() == expected);
    CHECK(nd::reduce(devices(), nd::abs(u) > column) == 35); // all but the first

    // Each device evaluates its own layers of a costly input.
    for (std::size_t k = 0; k < 36; ++k)
        expected[k] += table[k / 4];
    nd::copy(devices(), u + nd::gather(table, column), u);
    CHECK(u.to_vector() == expected);

    CHECK_THROWS_WITH_AS(nd::copy(devices(), u * row, u), Contains("in host memory"), nd::argument_error);
    CHECK(u.to_vector() == expected);
}

TEST_CASE("a lane of a partitioned array is read, written and filled") {
    nd::partitioned<nd::int2, 2> pairs(devices(), {3, 8}, nd::halo{1});
    nd::fill(devices(), pairs, 5);
    nd::copy(devices(), sequence(24), pairs.lane(1));
    constexpr auto add_above = NDSAFE_LAMBDA(
        [](nd::item<2> i, nd::inout<int, 2> to, nd::in<int, 2> from) { to[i] += from.clamped(i.x(), i.y() - 1); });
    nd::launch(devices(), nd::nd_range{pairs.extent()}, add_above, pairs.lane(0), pairs.lane(1));
    std::vector<nd::int2> expected;
    for (int k = 0; k < 24; ++k)
        expected.emplace_back(5 + (k < 3 ? k : k - 3), k);
    CHECK(pairs.to_vector() == expected);
    CHECK(nd::reduce(devices(), pairs.lane(1)) == 23 * 12);
}

TEST_CASE("a group computes the reductions within an expression") {
    const nd::extent size{3, 8};
    nd::partitioned<int, 2> x(devices(), size), y(devices(), size);
    nd::copy(devices(), sequence(size.size()), x);
    const auto rows = nd::reduce(x, nd::maximum, nd::axis<0>, nd::keep);
    const auto columns = nd::reduce(x - rows, nd::maximum, nd::axis<1>, nd::keep);
    nd::copy(devices(), 1000 * nd::reduce(x, nd::maximum) + 10 * rows + columns, y);
    std::vector<int> expected;
    for (int k = 0; k < size.size(); ++k)
        expected.push_back(23'000 + 10 * (k / 3 * 3 + 2) + k % 3 - 2);
    CHECK(y.to_vector() == expected);
    CHECK(nd::reduce(devices(), x - rows, nd::minimum) == -2);

    std::vector<nd::extremum<int, 2>> peaks(8);
    nd::copy(devices(), nd::reduce(x, nd::arg_max, nd::axis<0>), peaks);
    CHECK(peaks[7].index == nd::index{2, 7});
    CHECK_THROWS_WITH_AS(nd::reduce(devices(), nd::reduce(x, nd::maximum, nd::tiles{3, 2}), nd::minimum),
                         Contains{"needs tiles that take one layer of that axis or all of it"}, nd::argument_error);
}

} // namespace group_tests
