#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/environment.hpp>
#include <support/errors.hpp>
#include <support/printed.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace race_guard_tests {

namespace nd = ndsafe;
using nd::detail::contains;
using support::queue;

template <class... Arguments>
std::string race_in(const nd::queue& q, Arguments&&... arguments) {
    return support::message_of<nd::race_error>([&] { nd::launch(q, arguments...).wait(); });
}

/// Whether a message names these two, in either order.
bool names(const std::string& message, const std::string& one, const std::string& other, const std::string& element) {
    INFO(message);
    const auto has = [&](const std::string& a, const std::string& b) {
        return contains(message, ": " + a + " and " + b + " both use " + element);
    };
    return message.starts_with("data race in the kernel at ") && (has(one, other) || has(other, one));
}

constexpr auto count = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> bins, nd::in<int> at) { bins[at[i]] += 1; });
constexpr auto place =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<double> to, nd::in<double> from, nd::in<int> at) { to[at[i]] = from[i]; });

std::vector<int> reversed(int size) {
    std::vector<int> numbers(static_cast<std::size_t>(size));
    std::iota(numbers.rbegin(), numbers.rend(), 0);
    return numbers;
}

TEST_CASE("a race_error names the view, the element, both items and the way out, and the queue goes on") {
    nd::array<int> bins(queue(), {8}), at(queue(), std::vector{0, 5, 2, 5, 1});
    const std::string message = race_in(queue(), nd::nd_range{at.extent()}, count, bins, at);
    CHECK(names(message, "item 1", "item 3", "bins[5]"));
    CHECK(message.ends_with("use nd::atomic"));

    nd::array<int> fresh(queue(), {3}), apart(queue(), std::vector{2, 0});
    nd::launch(queue(), nd::nd_range{apart.extent()}, count, fresh, apart);
    CHECK(fresh.to_vector() == std::vector{1, 0, 1});
}

TEST_CASE("a read of what another item writes is a race, although the value stays the same") {
    constexpr auto smooth =
        NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<float, 2> a) { a[i] = i.x() == 4 && i.y() == 2 ? a(3, 1) : 0.0f; });
    nd::array<float, 2> a(queue(), {6, 5});
    for (int run = 0; run < 2; ++run)
        CHECK(names(race_in(queue(), nd::nd_range{a.extent()}, smooth, a), "item (4, 2)", "item (3, 1)", "a(3, 1)"));
}

TEST_CASE("groups race with each other, and items or indices within a phase") {
    constexpr auto meet = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> to, nd::in<int> at, int where) {
        nd::shared<int, 16> tile;
        if (where == 0) to[at[g.x()]] = static_cast<int>(g.x());
        if (where == 1) g.for_each([&](nd::item<1> i) { tile[g.x() == 1 ? at[i.local()] : i.local().x()] += 1; });
        g.for_each(nd::extent{4}, [&](nd::index<1> k) { tile[where == 2 ? at[k] : k.x()] += 1; });
    });
    for (const bool is_cpu : {false, true}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<int> to(q, {16}), at(q, std::vector{7, 9, 3, 9});
        const nd::nd_range range{nd::extent{16}, nd::local<4>};
        CHECK(names(race_in(q, range, meet, to, at, 0), "group 1", "group 3", "to[9]"));
        CHECK(names(race_in(q, range, meet, to, at, 1), "item 5", "item 7", "tile[9] in one phase"));
        CHECK(names(race_in(q, range, meet, to, at, 2), "index 1", "index 3", "tile[9] in one phase"));
        CHECK(race_in(q, range, meet, to, at, 3) == "nothing was thrown");
    }
}

TEST_CASE("writes race only if their bits differ, whether a table or a second look finds that") {
    for (const int size : {100, 5000}) {
        const nd::queue& q = support::small_device();
        std::vector<int> targets = reversed(size);
        targets[70] = targets[3];
        std::vector<double> values(targets.size(), 0.0);
        nd::array<double> to(q, {size});
        const nd::array<int> at(q, targets);
        const nd::nd_range range{at.extent()};
        CHECK(contains(nd::source(q, range, place, to, nd::array<double>(q, values), at), "second look") ==
              (size == 5000));
        const auto race_with = [&](double one, double other) {
            values[3] = one;
            values[70] = other;
            return race_in(q, range, place, to, nd::array<double>(q, values), at);
        };
        CHECK(race_with(NAN, NAN) == "nothing was thrown");
        CHECK(race_with(2.5, 2.5) == "nothing was thrown");
        CHECK(contains(race_with(0.0, -0.0), nd::detail::text("both use to[", size - 4, "]")));
        CHECK(contains(race_with(std::nan("1"), std::nan("2")), "data race"));
        CHECK(contains(race_with(1.0, std::nextafter(1.0, 2.0)), "data race"));
    }
}

TEST_CASE("an item may change its mind about an element that no other touches") {
    constexpr auto twice = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::uchar3> to, nd::in<int> at) {
        to[at[i]] = {1, 2, 3};
        to[at[i]].y = 7;
    });
    nd::array<nd::uchar3> to(queue(), {2});
    nd::launch(queue(), nd::nd_range<1>{{2}}, twice, to, nd::array<int>(queue(), std::vector{1, 0}));
    CHECK(to.to_vector() == std::vector(2, nd::uchar3{1, 7, 3}));
    CHECK(contains(race_in(queue(), nd::nd_range<1>{{2}}, twice, to, nd::array<int>(queue(), {2})), "both use to[0]"));
}

TEST_CASE("a part of a choice is all that is read, and the value of an assignment is not read back") {
    constexpr auto shift = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<nd::int2> a, nd::inout<int> flags) {
        a[i].x = (i.x() < 2 ? a[i.x() + 1] : i.x() < 9 ? a[0] : a[1]).y;
        flags[i.x() / 3] = flags[1 + i.x() / 3] = 1;
    });
    nd::array<nd::int2> a(queue(), std::vector<nd::int2>{{0, 4}, {0, 5}, {0, 6}});
    nd::array<int> flags(queue(), {2});
    nd::launch(queue(), nd::nd_range{a.extent()}, shift, a, flags);
    CHECK(a.to_vector() == std::vector<nd::int2>{{5, 4}, {6, 5}, {4, 6}});
    CHECK(flags.to_vector() == std::vector{1, 1});
}

TEST_CASE("the table is as large as the launch needs, and does not stay large") {
    const nd::queue q = support::queue_in_another_context();
    nd::array<int> bins(q, {1 << 20}), few(q, std::vector{7, 900'000, 12, 900'000});
    CHECK(names(race_in(q, nd::nd_range{few.extent()}, count, bins, few), "item 1", "item 3", "bins[900000]"));
    CHECK(q.stream().owners.bytes() < 4096);

    const nd::array<int> all(q, reversed(1 << 20));
    nd::launch(q, nd::nd_range{all.extent()}, count, bins, all);
    CHECK(q.stream().owners.bytes() >= 8 << 20);
    for (int run = 0; run < 2 * 255; ++run)
        nd::launch(q, nd::nd_range<1>{3}, count, bins, few.slice({0}, {3}));
    CHECK(q.stream().owners.bytes() < 4096);
    CHECK(bins.slice({12}, {1}).to_vector()[0] > 2 * 255);
}

TEST_CASE("exclusive drops the watch and keeps the bounds check, and unchecked drops both") {
    constexpr auto vouch = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> a, nd::inout<int> b, nd::in<int> at) {
        a.exclusive(at[i]) += 1;
        b.unchecked(at[i] % 2) += 1;
    });
    nd::array<int> a(queue(), {2}), b(queue(), {2}), at(queue(), std::vector{1, 0});
    const std::string source = nd::source(queue(), nd::nd_range{at.extent()}, vouch, a, b, at);
    CHECK(contains(source, "`a` needs no watch"));
    CHECK_FALSE(contains(source, "owners"));
    nd::launch(queue(), nd::nd_range{at.extent()}, vouch, a, b, at);
    CHECK(a.to_vector() == std::vector{1, 1});
    const nd::array<int> outside(queue(), std::vector{3, 0});
    CHECK_THROWS_AS(nd::launch(queue(), nd::nd_range{at.extent()}, vouch, a, b, outside).wait(), nd::bounds_error);

    std::vector<int> host_a(2), host_b(2), host_at{3, 0};
    CHECK_THROWS_AS(nd::launch(nd::host, nd::nd_range{at.extent()}, vouch, host_a, host_b, host_at), nd::bounds_error);
}

TEST_CASE("the table of owners is reused past the end of its stamps, with no false alarm and no missed race") {
    nd::array<int> bins(queue(), {3}), orders[]{{queue(), std::vector{0, 1, 2}}, {queue(), std::vector{2, 0, 1}}};
    const nd::nd_range range{bins.extent()};
    nd::launch(queue(), range, count, bins, orders[0]);
    const auto* const table = queue().stream().owners.buffer().get();
    // The later cells are next touched, by other items, exactly when their stamp has come round again.
    nd::array<int> other(queue(), {3}), few(queue(), std::vector{0});
    for (int run = 0; run < 254; ++run)
        nd::launch(queue(), nd::nd_range{few.extent()}, count, other, few);
    nd::launch(queue(), range, count, bins, orders[1]);
    CHECK(bins.to_vector() == std::vector{2, 2, 2});
    CHECK(queue().stream().owners.buffer().get() == table);
    CHECK(contains(race_in(queue(), range, count, bins, nd::array<int>(queue(), {3})), "data race"));
}

TEST_CASE("arrays that fill the device are watched a window at a time") {
    constexpr int size = 30'000;
    const nd::queue own = support::queue_in_another_context();
    nd::device_limits limits = own.limits();
    limits.global_memory = 2 * size * nd::index_t{sizeof(int)};
    const nd::queue q = own.restricted_to(limits);
    std::vector<int> targets = reversed(size);
    nd::array<int> bins(q, targets), at(q, targets);
    nd::launch(q, nd::nd_range{at.extent()}, count, bins, at);
    CHECK(q.stream().owners.bytes() <= limits.global_memory / 4);
    std::vector<int> expected = targets;
    for (int& each : expected)
        ++each;
    CHECK(bins.to_vector() == expected);

    targets[10] = targets[0];
    nd::copy(q, targets, at);
    CHECK(names(race_in(q, nd::nd_range{at.extent()}, count, bins, at), "item 0", "item 10", "bins[29999]"));

    at = {};
    const nd::array<int> as_large(q, {size});
    CHECK(q.stream().owners.bytes() == 0);
}

TEST_CASE("another thread that uses what raced gets the race_error too") {
    nd::array<int> bins(queue(), {1}), at(queue(), {2});
    nd::launch(queue(), nd::nd_range{at.extent()}, count, bins, at);
    std::string seen;
    std::thread{[&] { seen = support::message_of<nd::race_error>([&] { return bins.to_vector(); }); }}.join();
    CHECK(names(seen, "item 0", "item 1", "bins[0]"));
    CHECK_THROWS_AS(queue().finish(), nd::race_error);
}

TEST_CASE("the trace says how each written view is kept free of races") {
    const support::scoped_variable tracing{"NDSAFE_TRACE", "1"};
    const nd::queue q;
    constexpr auto both = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> own, nd::out<int> far, nd::in<int> at) {
        own[i] = 1;
        far[at[i]] = at[i];
    });
    nd::array<int> own(q, {2}), far(q, {2}), at(q, {2});
    const std::string trace =
        support::printed_by([&] { nd::launch(q, nd::nd_range{at.extent()}, both, own, far, at); });
    CHECK(contains(trace, "`own` is proved free of races, as each item keeps to its own element"));
    CHECK(contains(trace, "`far` is watched for races on each launch, as its accesses depend on memory"));
}

} // namespace race_guard_tests
