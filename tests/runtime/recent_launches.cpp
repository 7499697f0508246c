#include <ndsafe.hpp>

#include <support/sequence.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace recent_launches_tests {

namespace nd = ndsafe;
using support::sequence;

constexpr auto added =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from, int amount) { to[i] = from[i] + amount; });
constexpr auto shifted =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from, int by) { to[i] = from[i.x() + by]; });

TEST_CASE("each launch has its own extent, offset and stride, however many have gone before") {
    const nd::queue& q = support::small_device();
    const nd::array<int> from(q, sequence(40'000));
    for (int round = 0; round < 2; ++round)
        for (const int size : {3, 5000, 4999})
            for (const int offset : {0, 1, 4})
                for (const int stride : {1, 5, 7}) {
                    nd::array<int> to(q, {size});
                    const auto part = from.slice({offset}, {size * stride}).step({stride});
                    nd::launch(q, nd::nd_range<1>{size}, added, to, part, round);
                    std::vector<int> expected = sequence(size);
                    for (int& number : expected)
                        number = offset + number * stride + round;
                    REQUIRE(to.to_vector() == expected);
                }
}

TEST_CASE("a proof does not outlive the integer or the extent that it was made for") {
    const nd::queue& q = support::small_device();
    const nd::array<int> from(q, sequence(5010));
    nd::array<int> to(q, {5000});
    const auto run = [&](int size, int by) {
        nd::launch(q, nd::nd_range{to.extent()}, shifted, to, from.slice({0}, {size}), by).wait();
    };
    for (int round = 0; round < 2; ++round) {
        run(5010, 10);
        CHECK(to.to_vector() == sequence(5000, 10));
        CHECK_THROWS_AS(run(5010, 11), nd::bounds_error);
        run(5010, 10);
        CHECK_THROWS_AS(run(5009, 10), nd::bounds_error);
        CHECK_THROWS_AS(run(5010, -1), nd::bounds_error);
    }
}

TEST_CASE("a proof does not outlive a captured table") {
    const nd::queue& q = support::small_device();
    const nd::array<int> from(q, sequence(110));
    nd::array<int> to(q, {100});
    const auto run = [&](std::array<int, 2> steps) {
        const auto kernel = NDSAFE_CLOSURE((steps), (nd::item<1> i, nd::out<int> out, nd::in<int> in) {
            out[i] = in[i.x() + steps[0]] + in[i.x() + steps[1]];
        });
        nd::launch(q, nd::nd_range{to.extent()}, kernel, to, from).wait();
    };
    run({0, 10});
    CHECK_THROWS_AS(run({0, 11}), nd::bounds_error);
}

TEST_CASE("an integer that outgrows 32 bits between launches gets the wide variant") {
    constexpr auto scaled =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<std::int64_t> to, int factor) { to[i] = (i.x() + factor) / 2; });
    const nd::queue& q = support::queue_with_schedule(false);
    nd::array<std::int64_t> to(q, {4});
    for (const int factor : {1, INT32_MAX, 3, INT32_MAX}) {
        nd::launch(q, nd::nd_range{to.extent()}, scaled, to, factor);
        CHECK(to.to_vector()[3] == (std::int64_t{3} + factor) / 2);
    }
}

TEST_CASE("a changed floating value reaches the kernel") {
    const nd::queue& q = support::queue();
    nd::array<float> x(q, std::vector{1.0f, 2.0f});
    for (const float factor : {2.0f, 2.0f, 3.0f})
        nd::copy(q, factor * x, x);
    CHECK(x.to_vector() == std::vector{12.0f, 24.0f});
}

TEST_CASE("aliases are found anew in a launch of the same sizes") {
    constexpr auto twice = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from) {
        to[i] = from[i] + 1;
        to[i] = from[i] + 1;
    });
    const nd::queue& q = support::small_device();
    nd::array<int> a(q, sequence(5000)), b(q, {5000});
    const nd::nd_range range{a.extent()};
    nd::launch(q, range, twice, b, a);
    nd::launch(q, range, twice, a, a);
    CHECK(b.to_vector() == sequence(5000, 1));
    CHECK(a.to_vector() == sequence(5000, 2));

    nd::launch(q, range, shifted, b, a, 0);
    CHECK_THROWS_AS(nd::launch(q, range, shifted, a, a, 0), nd::argument_error);
}

TEST_CASE("swapped arrays, and new ones in the place of freed ones, are bound anew") {
    const nd::queue& q = support::queue();
    nd::array<int> now(q, {4}), next(q, {4});
    const nd::nd_range range{now.extent()};
    for (int step = 0; step < 5; ++step) {
        nd::launch(q, range, added, next, now, 1);
        std::swap(now, next);
    }
    CHECK(now.to_vector() == std::vector{5, 5, 5, 5});

    std::vector<boost::compute::buffer> kept; // so that the next array cannot have the same buffer
    for (int step = 0; step < 4; ++step) {
        const nd::array<int> fresh(q, sequence(4, step));
        kept.push_back(fresh.buffer());
        nd::launch(q, range, added, next, fresh, 0);
        CHECK(next.to_vector() == sequence(4, step));
    }
}

TEST_CASE("memory of another context is refused in a launch of the same sizes") {
    const nd::queue q = support::queue_in_another_context(), other = support::queue_in_another_context();
    nd::array<int> to(q, {4}), from(q, {4}), foreign_to(other, {4}), foreign_from(other, {4});
    const nd::nd_range range{to.extent()};
    nd::launch(q, range, added, to, from, 1);
    CHECK_THROWS_AS(nd::launch(q, range, added, foreign_to, foreign_from, 1), nd::argument_error);
}

TEST_CASE("a restricted queue plans for itself") {
    const nd::queue& q = support::queue_with_schedule(false);
    nd::device_limits limits = q.limits();
    limits.max_group_size = 16;
    limits.max_groups[0] = 2;
    const nd::queue small = q.restricted_to(limits);
    nd::array<int> to(q, {64}), from(q, sequence(64));

    nd::launch(q, nd::nd_range<1>{{64}, {32}}, added, to, from, 0);
    CHECK_THROWS_AS(nd::launch(small, nd::nd_range<1>{{64}, {32}}, added, to, from, 0), nd::limit_error);
    nd::launch(q, nd::nd_range<1>{{64}, {16}}, added, to, from, 0);
    for (const int amount : {1, 1, 2}) {
        const support::activity activity{q};
        nd::launch(small, nd::nd_range<1>{{64}, {16}}, added, to, from, amount);
        CHECK(activity.launches() == 2);
        CHECK(to.to_vector() == sequence(64, amount));
    }
}

TEST_CASE("reductions of the same elements by other tiles are placed anew") {
    const nd::queue& q = support::queue();
    const nd::array<int> ones(q, std::vector<int>(6000, 1));
    for (const int tile : {1000, 3000, 1000, 6000})
        CHECK(nd::reduce(q, ones, nd::sum, nd::tiles{tile}).to_vector() ==
              std::vector<std::int64_t>(static_cast<std::size_t>(6000 / tile), tile));
    CHECK(nd::reduce(q, ones) == 6000);
}

} // namespace recent_launches_tests
