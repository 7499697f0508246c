#include <ndsafe/range/plan.hpp>

#include "../support/random.hpp"

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace plan_tests {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::grid_shape;
using nd::detail::range_plan;
using nd::detail::triple;

constexpr nd::device_limits nvidia{.max_local_size = {1024, 1024, 64}};

static_assert(nd::plan(nd::nd_range<1>{{1000}, {128}}, nvidia).padded_size == nd::extent{1024});

TEST_CASE("a plan pads to whole groups and prints") {
    std::ostringstream out;
    out << nd::plan(nd::nd_range<3>{{300, 300, 301}, {4, 8, 8}}, nvidia);
    CHECK(out.str() == "groups of 4x8x8, padded to 300x304x304, 1 enqueue");
    CHECK(nd::plan(nd::nd_range<3>{{4, 0, 4}}, nvidia).enqueues == 0);
}

TEST_CASE("automatic groups are wide, and follow thin shapes") {
    CHECK(nd::plan(nd::nd_range<1>{1'000'003}, nvidia).group_size == nd::extent{256});
    CHECK(nd::plan(nd::nd_range<2>{{1920, 1080}}, nvidia).group_size == nd::extent{64, 4});
    CHECK(nd::plan(nd::nd_range<2>{{100'000, 1}}, nvidia).group_size == nd::extent{256, 1});
    CHECK(nd::plan(nd::nd_range<2>{{3, 100'000}}, nvidia).group_size == nd::extent{4, 64});
    CHECK(nd::plan(nd::nd_range<2>{{33, 100'000}}, nvidia).padded_size.x() == 40);
    CHECK(nd::plan(nd::nd_range<3>{{1, 1, 100'000}}, nvidia).group_size == nd::extent{1, 1, 64});
    CHECK(nd::plan(nd::nd_range<1>{1000}, {.max_group_size = 12}).group_size == nd::extent{8});
    CHECK(nd::plan(nd::nd_range<1>{1000}, {.max_group_size = 1}).group_size == nd::extent{1});
}

TEST_CASE("a group above the total limit is refused with one that fits") {
    CHECK_THROWS_WITH_AS(nd::plan(nd::nd_range<2>{{640, 480}, {20, 40}}, {.max_group_size = 256}),
                         "group size 20x40 = 800 exceeds the limit of 256 on this device; 16x16 would fit, or leave "
                         "the group size out",
                         nd::limit_error);
}

TEST_CASE("a group above the limit of one axis is refused, naming the axis") {
    constexpr nd::device_limits limits{.max_group_size = 2048, .max_local_size = {1024, 1024, 64}};
    CHECK_THROWS_WITH_AS(nd::plan(nd::nd_range<3>{{4096, 4, 4}, {2048, 1, 1}}, limits),
                         doctest::Contains("2048 items along axis x, which exceeds the limit of 1024"),
                         nd::limit_error);
    CHECK(nd::plan(nd::nd_range<3>{{4096, 4, 4}, {1024, 2, 1}}, limits).group_size == nd::extent{1024, 2, 1});
}

TEST_CASE("a range that one enqueue cannot take is split") {
    CHECK(nd::plan(nd::nd_range<1>{{67'108'864}, {1}}, {.max_groups = {65535, 65535, 65535}}).enqueues == 1025);
    CHECK(nd::plan(nd::nd_range<1>{{3'000'000'000}, {1}}, nvidia).enqueues == 2);
    CHECK(nd::plan(nd::nd_range<1>{(1LL << 32) + 64}, nvidia).enqueues == 1);
    CHECK(nd::plan(nd::nd_range<1>{(1LL << 32) + 64}, {.address_bits = 32}).enqueues == 2);
}

TEST_CASE("padding that overflows, and limits that let nothing run, are refused") {
    CHECK_THROWS_AS(nd::plan(nd::nd_range<1>{{INT64_MAX}, {2}}, nvidia), nd::limit_error);
    CHECK_THROWS_WITH_AS(nd::plan(nd::nd_range<1>{8}, {.max_group_size = 0}), doctest::Contains("max_group_size is 0"),
                         nd::argument_error);
    CHECK_THROWS_AS(nd::plan(nd::nd_range<1>{8}, {.max_groups = {1, -1, 1}}), nd::argument_error);
}

nd::device_limits random_limits(support::random_source& random) {
    nd::device_limits limits;
    limits.max_group_size = random.one_of<index_t>({1, 2, 12, 100, 256, 1024, 8192});
    limits.address_bits = random.one_of({8, 16, 32, 64});
    for (int axis = 0; axis < 3; ++axis) {
        limits.max_local_size[axis] = random.one_of<index_t>({1, 3, 7, 64, 1024});
        limits.max_groups[axis] = random.one_of<index_t>({1, 2, 5, 65535, INT64_MAX});
    }
    return limits;
}

grid_shape random_range(support::random_source& random, index_t longest) {
    grid_shape range{.rank = static_cast<int>(random.between(1, 3)), .extent = {1, 1, 1}};
    const bool states_group = random.one_in(2);
    if (states_group) range.group = {1, 1, 1};
    range.exact = states_group && random.one_in(4);
    for (int axis = 0; axis < range.rank; ++axis) {
        range.extent[axis] = random.between(0, random.one_in(3) ? 4 : longest);
        if (states_group) range.group[axis] = random.between(1, random.one_in(4) ? 70 : 6);
        if (range.exact) range.extent[axis] -= range.extent[axis] % range.group[axis];
    }
    return range;
}

bool is_countable(index_t items, const nd::device_limits& limits) {
    return limits.address_bits == 64 || items >> limits.address_bits == 0;
}

bool is_legal_group(const triple& group, const nd::device_limits& limits) {
    for (int axis = 0; axis < 3; ++axis)
        if (group[axis] < 1 || group[axis] > limits.max_local_size[axis]) return false;
    return group.product() <= limits.max_group_size && is_countable(group.product(), limits);
}

bool is_legal_enqueue(const range_plan& plan, index_t k, const nd::device_limits& limits) {
    const auto [first, groups] = plan.enqueue(k);
    for (int axis = 0; axis < 3; ++axis) {
        if (groups[axis] < 1 || groups[axis] > limits.max_groups[axis]) return false;
        if ((first[axis] + groups[axis]) * plan.group[axis] > plan.padded[axis]) return false;
    }
    return groups.product() < (index_t{1} << 31) && is_countable(groups.product() * plan.group.product(), limits);
}

bool is_padded_least(const range_plan& plan, const triple& extent) {
    for (int axis = 0; axis < 3; ++axis) {
        const index_t padding = plan.padded[axis] - extent[axis];
        if (padding < 0 || padding >= plan.group[axis] || plan.padded[axis] % plan.group[axis] != 0) return false;
    }
    return true;
}

/// Runs the plan as a device would, with a guard, and counts the visits to each item.
std::vector<int> visits(const range_plan& plan, const triple& extent) {
    std::vector<int> counts(static_cast<std::size_t>(extent.product()));
    for (index_t k = 0; k < plan.enqueues; ++k) {
        const nd::detail::enqueue_box box = plan.enqueue(k);
        const auto begin = [&](int axis) { return box.first_group[axis] * plan.group[axis]; };
        const auto end = [&](int axis) { return begin(axis) + box.groups[axis] * plan.group[axis]; };
        for (index_t z = begin(2); z < end(2) && z < extent[2]; ++z)
            for (index_t y = begin(1); y < end(1) && y < extent[1]; ++y)
                for (index_t x = begin(0); x < end(0) && x < extent[0]; ++x)
                    ++counts[static_cast<std::size_t>(x + extent[0] * (y + extent[1] * z))];
    }
    return counts;
}

/// The refusal must offer, as in "; 16x16 would fit", a group that is legal and keeps the range exact.
void check_refusal(const grid_shape& range, const nd::device_limits& limits) {
    std::string message;
    try {
        nd::detail::make_plan(range, limits, "the test");
    } catch (const nd::limit_error& error) {
        message = error.what();
    }
    REQUIRE(message.find("; ") != std::string::npos);
    std::istringstream advice{message.substr(message.find("; ") + 2)};
    triple offered{1, 1, 1};
    for (int axis = 0; axis < range.rank; ++axis) {
        (advice >> offered[axis]).ignore();
        if (range.exact) REQUIRE(range.extent[axis] % offered[axis] == 0);
    }
    REQUIRE(is_legal_group(offered, limits));
}

TEST_CASE("any range under any limits is planned legally and visited once, or justly refused") {
    support::random_source random;
    for (index_t trial = 0; trial < support::cases(4000); ++trial) {
        CAPTURE(trial);
        const bool is_huge = random.one_in(2);
        const nd::device_limits limits = random_limits(random);
        const grid_shape range = random_range(random, is_huge ? 2'000'000 : 24);
        if (range.has_group_size() && !is_legal_group(range.group, limits)) {
            check_refusal(range, limits);
            continue;
        }
        const range_plan plan = nd::detail::make_plan(range, limits, "the test");
        REQUIRE(is_legal_group(plan.group, limits));
        REQUIRE((!range.has_group_size() || plan.group == range.group));
        REQUIRE(is_padded_least(plan, range.extent));
        REQUIRE((plan.enqueues == 0) == range.extent.empty());
        if (plan.enqueues == 0) continue;
        for (const index_t k : {index_t{0}, random.between(0, plan.enqueues - 1), plan.enqueues - 1})
            REQUIRE(is_legal_enqueue(plan, k, limits));
        if (!is_huge)
            REQUIRE(visits(plan, range.extent) ==
                    std::vector<int>(static_cast<std::size_t>(range.extent.product()), 1));
    }
}

} // namespace plan_tests
