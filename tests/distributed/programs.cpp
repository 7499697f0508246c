// Statements and reducers on any group: the devices of one process, or MPI ranks.

#include "../support/sequence.hpp"
#include "group.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace group_program_tests {

namespace nd = ndsafe;
using doctest::Contains;

constexpr auto spread =
    NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> next, nd::in<int, 2> now, nd::reducer<int> total) {
        const int value = now.clamped(i.x(), i.y() - 1) - now.clamped(i.x(), i.y() + 1) + static_cast<int>(i.y());
        next[i] = value;
        total.combine(value * value);
    });

TEST_CASE("statements and reducers on a group give what one device would, and halos follow their writes") {
    const nd::device_group group = group_tests::make_group();
    const nd::extent size{37, 101};
    std::vector<int> u0 = support::sequence(size.size()), v0(u0.size());
    nd::partitioned<int, 2> u(group, size, nd::halo{1}), v(group, size, nd::halo{1});
    const std::vector<int> step{3};
    std::vector<int> most(1);
    std::vector<std::int64_t> total(1), expected(1);
    nd::run(group, nd::assign(u, u0), nd::assign(v, 0));
    for (int turn = 0; turn < 2; ++turn) {
        nd::launch(group, nd::nd_range{size}, spread, v, u, nd::reduce_into(total));
        nd::launch(nd::host, nd::nd_range{size}, spread, nd::view_of(v0, size), nd::view_of(u0, size),
                   nd::reduce_into(expected));
        CHECK(total == expected);
        const auto [sum] = nd::run(group, nd::assign(u, u + v * nd::view_of(step)), nd::reduce(u),
                                   nd::assign(most, nd::reduce(u - v, nd::maximum)));
        int expected_most = INT32_MIN;
        for (std::size_t k = 0; k < u0.size(); ++k)
            expected_most = std::max(expected_most, (u0[k] += 3 * v0[k]) - v0[k]);
        CHECK(sum == std::accumulate(u0.begin(), u0.end(), std::int64_t{0}));
        CHECK(most[0] == expected_most);
    }
    nd::run(group, nd::assign(u, u + v), nd::assign(v, u - v));
    CHECK(v.to_vector() == u0);
}

TEST_CASE("a kernel with a reducer reads a lazy reduction on a group") {
    constexpr auto add =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::in<int> a, nd::reducer<int> total) { total.combine(a[i]); });
    const nd::device_group group = group_tests::make_group();
    nd::partitioned<int> u(group, 4);
    nd::copy(group, std::vector{1, 7, 2, 3}, u);
    std::vector<std::int64_t> total(1);
    nd::launch(group, nd::nd_range{u.extent()}, add, nd::reduce(u, nd::maximum) - u, nd::reduce_into(total));
    CHECK(total[0] == 15);
}

TEST_CASE("a reducer on a group takes rows that start anywhere") {
    constexpr auto count = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> a, nd::reducer<int> total) {
        total.combine(a[i]);
        a[i] += 1;
    });
    for (const auto change : {+[](nd::device_limits& limits) { limits.is_cpu = true; },
                              +[](nd::device_limits& limits) { limits.is_cpu = false; }}) {
        const nd::device_group group = group_tests::make_group(change);
        nd::partitioned<int> a(group, {10'007});
        std::vector<std::int64_t> total(1);
        for (int turn = 0; turn < 2; ++turn)
            nd::launch(group, nd::nd_range{a.extent()}, count, a, nd::reduce_into(total));
        CHECK(total[0] == 10'007);
        CHECK(a.to_vector() == std::vector<int>(10'007, 2));
    }
}

TEST_CASE("a group refuses one device's array as a destination, before any statement runs") {
    const nd::device_group group = group_tests::make_group();
    nd::partitioned<int, 2> u(group, {4, 8}, nd::halo{1}), v(group, {4, 8});
    nd::array<std::int64_t> total(group.queues().front(), {1});
    const Contains cause{"on a device group writes to an nd::partitioned or to host memory"};
    CHECK_THROWS_WITH_AS(nd::run(group, nd::assign(v, 1), nd::assign(total, nd::reduce(v))), cause, nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(group, nd::nd_range{u.extent()}, spread, v, u, nd::reduce_into(total)), cause,
                         nd::argument_error);
    CHECK(v.to_vector() == std::vector<int>(32));
}

TEST_CASE("a group refuses a reduction that it cannot cut, before any statement runs") {
    const nd::device_group group = group_tests::make_group();
    nd::partitioned<int, 2> u(group, {4, 8}), row(group, {4, 1});
    CHECK_THROWS_WITH_AS(nd::run(group, nd::assign(u, 1), nd::reduce(nd::reduce(u, nd::sum, nd::tiles{4, 2}))),
                         Contains("needs tiles that take one layer"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::run(group, nd::assign(u, 1), nd::assign(u, u - nd::reduce(u * row, nd::maximum))),
                         Contains("their last axes must agree"), nd::argument_error);
    CHECK(u.to_vector() == std::vector<int>(32));
}

TEST_CASE("a float total of a shared pass on a group goes to a half") {
    const nd::device_group group = group_tests::make_group();
    nd::partitioned<float> u(group, 100);
    std::vector<nd::half> total(1);
    nd::run(group, nd::assign(u, 1.5f), nd::assign(total, nd::reduce(u)));
    CHECK(float(total[0]) == 150);
}

TEST_CASE("a fault in an expression on a group names no wrong item") {
    const nd::device_group group = group_tests::make_group();
    nd::partitioned<int> u(group, 60), v(group, 60);
    std::vector<int> divisors(60, 1);
    divisors.back() = 0;
    nd::copy(group, divisors, u);
    std::string message;
    try {
        nd::copy(group, 5 / u, v);
        group.finish();
    } catch (const nd::bounds_error& error) {
        message = error.what();
    }
    CHECK((message.ends_with("5 / 0") || message.ends_with("5 / 0, at item 59")));
}

} // namespace group_program_tests
