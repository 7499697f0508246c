#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace checks_tests {

namespace nd = ndsafe;
using support::tabulate;

/// The message of the fault that the queue holds, without the part that says where the kernel is.
std::string fault_of(const nd::queue& q) {
    std::string message = support::message_of<nd::bounds_error>([&] { q.finish(); });
    const std::size_t from = message.find(" in the kernel at checks.cpp:");
    return from == std::string::npos ? message : message.erase(from, message.find(": ", from) - from);
}

constexpr auto propagate = NDSAFE_LAMBDA(
    [](nd::item<1> i, nd::out<float> next, nd::in<float> now, nd::in<int> neighbour) { next[i] = now[neighbour[i]]; });

TEST_CASE("a bad read names the view, the index, the extent and the item" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    const nd::index_t n = 3000;
    const nd::array<float> now(q, tabulate<float>(1000, [](nd::index_t k) { return k + 1; }));
    nd::array<float> next(q, {n});
    for (const int bad : {1000, -1, 2'000'000'000}) {
        const nd::array<int> neighbour(q, tabulate<int>(n, [&](nd::index_t k) { return k == 17 ? bad : k % 1000; }));
        nd::launch(q, nd::nd_range<1>{n}, propagate, next, now, neighbour);
        CHECK(fault_of(q) == "out-of-bounds read: now[" + std::to_string(bad) + "] with extent 1000, at item 17");
        CHECK(next.to_vector() == tabulate<float>(n, [](nd::index_t k) { return k == 17 ? 0 : k % 1000 + 1; }));
    }
}

TEST_CASE("items past the end of a short source read none of its neighbours") {
    constexpr auto take = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from) { to[i] = from[i.x()]; });
    const nd::queue& q = support::small_device();
    const nd::array<int> whole(q, std::vector{1, 2, 3, 4, 5, 6, 7, 8});
    nd::array<int> to(q, {8});
    nd::launch(q, nd::nd_range<1>{8}, take, to, whole.slice({0}, {3}));
    CHECK(fault_of(q).starts_with("out-of-bounds read: from["));
    CHECK(to.to_vector() == std::vector{1, 2, 3, 0, 0, 0, 0, 0});
    nd::launch(q, nd::nd_range<1>{8}, take, to, whole);
    CHECK(to.to_vector() == whole.to_vector());
}

TEST_CASE("an empty view has no element to read") {
    const nd::queue& q = support::small_device();
    nd::array<float> next(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, propagate, next, nd::array<float>(q, {0}), nd::array<int>(q, {1}));
    CHECK(fault_of(q) == "out-of-bounds read: now[0] with extent 0, at item 0");
}

TEST_CASE("a bad write is dropped, although it would land within the array" * doctest::test_suite("small")) {
    constexpr auto shift = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> to, int by) { to(i.x() + by, i.y()) = 1; });
    const nd::queue& q = support::small_device();
    nd::array<int, 2> whole(q, {6, 1});
    nd::launch(q, nd::nd_range<2>{{3, 1}}, shift, whole.slice({1, 0}, {3, 1}), 1);
    CHECK(fault_of(q) == "out-of-bounds write: to(3, 0) with extent 3x1, at item (2, 0)");
    CHECK(whole.to_vector() == std::vector{0, 0, 1, 1, 0, 0});
}

TEST_CASE("the item of a fault is the user's, however the range was run") {
    constexpr auto look_up = NDSAFE_LAMBDA(
        [](nd::item<3> i, nd::out<int, 3> to, nd::in<int, 3> keys, nd::in<int> table) { to[i] = table[keys[i]]; });
    const nd::queue& q = support::small_device();
    const nd::array<int, 3> keys(q, {5, 4, 3}, tabulate<int>(60, [](nd::index_t k) { return k == 53 ? 9 : 0; }));
    nd::array<int, 3> to(q, keys.extent());
    nd::launch(q, nd::nd_range{keys.extent()}, look_up, to, keys, nd::array<int>(q, {1}));
    CHECK(fault_of(q) == "out-of-bounds read: table[9] with extent 1, at item (3, 2, 2)");
}

TEST_CASE("the interior never hides a fault") {
    constexpr auto window =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> sums, nd::in<int> terms, int scale, int from, int to) {
            int sum = 0;
            for (int k = from; k < to; ++k)
                sum += terms[i.x() * scale + k];
            sums[i] = sum;
        });
    const nd::queue& q = support::small_device();
    const nd::index_t n = 300;
    const nd::array<int> padded(q, std::vector<int>(3 * n, 1));
    nd::array<int> sums(q, {n});
    for (const int scale : {1, 0, -1, 2}) {
        for (const int from : {0, -1, -70, 5}) {
            for (const int to : {1, 2, 40, -100}) {
                nd::launch(q, nd::nd_range<1>{n}, window, sums, padded.slice({n}, {n}), scale, from, to);
                const bool is_bad =
                    from < to && (from + std::min(0, scale) * (n - 1) < 0 || to + std::max(0, scale) * (n - 1) > n);
                INFO(scale, " ", from, " ", to);
                CHECK(fault_of(q).starts_with(is_bad ? "out-of-bounds read: terms[" : "nothing"));
            }
        }
    }
}

TEST_CASE("a test for the edge holds wherever the edge really is") {
    constexpr auto rotate = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from) {
        const auto k = i.x() + 3;
        to[i] = i.x() < 10 ? -1 : from[k >= from.size() ? k - from.size() : k];
    });
    const nd::queue& q = support::small_device();
    for (const nd::index_t size : {5000, 4000, 2502}) {
        const nd::array<int> from(q, tabulate<int>(size, [](nd::index_t k) { return k; }));
        for (const nd::index_t n : {12, 5000}) {
            nd::array<int> to(q, {n});
            nd::launch(q, nd::nd_range<1>{n}, rotate, to, from);
            CHECK(to.to_vector() == tabulate<int>(n, [&](nd::index_t k) { return k < 10 ? -1 : (k + 3) % size; }));
        }
    }
    nd::array<int> to(q, {5000});
    nd::launch(q, nd::nd_range<1>{5000}, rotate, to, nd::array<int>(q, {2501}));
    CHECK(fault_of(q) == "out-of-bounds read: from[2501] with extent 2501, at item 4999");
}

TEST_CASE("64-bit arithmetic on the item stays exact when it outgrows 32 bits") {
    constexpr auto scaled = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::index_t> to, nd::in<int> table, int by) {
        to[i] = (i.x() + by) / 2 + table.value_or(0, i.x() + by + by + 2);
    });
    const nd::queue& q = support::small_device();
    const nd::array<int> table(q, std::vector{7, 7, 7});
    nd::array<nd::index_t> to(q, {3});
    nd::launch(q, nd::nd_range<1>{3}, scaled, to, table, 0);
    CHECK(to.to_vector() == std::vector<nd::index_t>{7, 0, 1});
    nd::launch(q, nd::nd_range<1>{3}, scaled, to, table, std::numeric_limits<int>::max());
    CHECK(to.to_vector() == std::vector<nd::index_t>{(1 << 30) - 1, 1 << 30, 1 << 30});
}

TEST_CASE("a counter that wraps round is still checked") {
    constexpr auto wrap = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> sums, nd::in<int> terms, int end) {
        int sum = 0;
        // NOLINTNEXTLINE(bugprone-too-small-loop-variable): it is meant to wrap
        for (std::int8_t k = 0; k < end; k += 100)
            sum += terms[k];
        sums[i] = sum;
    });
    const nd::queue& q = support::small_device();
    nd::array<int> sums(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, wrap, sums, nd::array<int>(q, {120}), 120);
    CHECK(fault_of(q) == "out-of-bounds read: terms[-56] with extent 120, at item 0");
}

TEST_CASE("a counter that an earlier call has moved is still checked") {
    constexpr auto walk = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> sums, nd::in<int> terms) {
        int k = 0, sum = 0;
        const auto advance = [&](int step) {
            for (; k < 8; k += step) {
                if (step > 0) sum += terms[k];
                if (k == -3) break;
            }
        };
        advance(-1);
        advance(1);
        sums[i] = sum;
    });
    const nd::queue& q = support::small_device();
    nd::array<int> sums(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, walk, sums, nd::array<int>(q, {8}));
    CHECK(fault_of(q) == "out-of-bounds read: terms[-3] with extent 8, at item 0");
}

TEST_CASE("checks that cannot fail are not emitted") {
    constexpr auto proved = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<std::uint8_t> bytes) {
        int counts[16];
        for (int k = 0; k < 16; ++k)
            counts[k] = k / 3;
        to[i] = counts[bytes[i] >> 4] ^ counts[i.x() % 16];
    });
    const nd::queue& q = support::small_device();
    nd::array<int> to(q, {8});
    nd::array<float> next(q, {8});
    const nd::array<std::uint8_t> bytes(q, {8});
    CHECK(nd::source(q, nd::nd_range<1>{8}, proved, to, bytes).find("nd_check") == std::string::npos);
    CHECK(nd::source(q, nd::nd_range<1>{8}, propagate, next, nd::array<float>(q, {8}), to).find("nd_check") !=
          std::string::npos);
}

TEST_CASE("local arrays and integer divisors are checked" * doctest::test_suite("small")) {
    constexpr auto risky = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, int k, int dividend, int divisor) {
        int table[3] = {5, 6};
        to[i] = table[k] + dividend / divisor;
    });
    const nd::queue& q = support::small_device();
    nd::array<int> to(q, {1});
    const auto outcome = [&](int k, int dividend, int divisor) {
        nd::launch(q, nd::nd_range<1>{1}, risky, to, k, dividend, divisor);
        const std::string fault = fault_of(q);
        return fault + " -> " + std::to_string(to.to_vector()[0]);
    };
    CHECK(outcome(2, 7, -2) == "nothing was thrown -> -3");
    CHECK(outcome(3, 8, 2) == "out-of-bounds read: table[3] with extent 3, at item 0 -> 4");
    CHECK(outcome(1, 8, 0) == "integer division by zero: 8 / 0, at item 0 -> 6");
    CHECK(outcome(0, std::numeric_limits<int>::min(), -1) ==
          "integer division overflows: -2147483648 / -1, at item 0 -> 5");
}

constexpr auto follow = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> ends, nd::in<int> next) {
    int k = 0;
    while (next[k] >= 0)
        k = next[k];
    ends[i] = k;
});

TEST_CASE("a loop that a bad read would keep going stops") {
    const nd::queue& q = support::small_device();
    nd::array<int> ends(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, follow, ends, nd::array<int>(q, std::vector{1, 99}));
    CHECK(fault_of(q) == "out-of-bounds read: next[99] with extent 2, at item 0");
}

TEST_CASE("a counted loop stops if a fault has spoiled its step or its limit") {
    constexpr auto spoiled = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<std::uint64_t> to, int count, int parts) {
        const int share = count / parts;
        std::uint64_t mixed = 1;
        for (int k = 0; k < count; k += share)
            mixed = mixed * mixed + 1;
        for (std::uint64_t k = 0; k < static_cast<std::uint64_t>(share) - 1; ++k)
            mixed = mixed * mixed + k;
        to[i] = mixed;
    });
    const nd::queue& q = support::small_device();
    nd::array<std::uint64_t> to(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, spoiled, to, 8, 0);
    CHECK(fault_of(q) == "integer division by zero: 8 / 0, at item 0");
}

TEST_CASE("a loop that an earlier kernel's fault would keep going stops, and others finish") {
    constexpr auto bad_copy =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from) { to[i] = from[i.x() + 5]; });
    const nd::queue& q = support::small_device();
    const nd::array<int> good(q, std::vector{1, 2, -1});
    nd::array<int> spoiled(q, {1}), lost(q, {1}), found(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, bad_copy, spoiled, good);
    nd::launch(q, nd::nd_range<1>{1}, follow, lost, spoiled);
    nd::launch(q, nd::nd_range<1>{1}, follow, found, good);
    CHECK(fault_of(q) == "out-of-bounds read: from[5] with extent 3, at item 0");
    CHECK(found.to_vector() == std::vector{2});
}

TEST_CASE("clamped and value_or are right at the edges and within them" * doctest::test_suite("small")) {
    constexpr auto neighbours = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> to, nd::in<int, 2> from) {
        to[i] = from.clamped(i.x() - 2, i.y() + 1) + from.value_or(-1'000'000, i.x() + 1, i.y() - 1);
    });
    const nd::queue& q = support::small_device();
    const nd::index_t w = 131, h = 17;
    const nd::array<int, 2> from(q, {w, h}, tabulate<int>(w * h, [](nd::index_t k) { return k; }));
    nd::array<int, 2> to(q, from.extent());
    nd::launch(q, nd::nd_range{from.extent()}, neighbours, to, from);
    CHECK(to.to_vector() == tabulate<int>(w * h, [&](nd::index_t k) {
              const nd::index_t x = k % w, y = k / w;
              return std::max<nd::index_t>(x - 2, 0) + w * std::min(y + 1, h - 1) +
                     (x + 1 < w && y > 0 ? k + 1 - w : -1'000'000);
          }));
}

} // namespace checks_tests
