#include "group.hpp"

#include <doctest/doctest.h>

#include <vector>

namespace group_tests {

namespace nd = ndsafe;

/// Every device there is, on any platform; with only one, two queues on it.
nd::device_group make_group(void (*change)(nd::device_limits&)) {
    static const std::vector<nd::queue> all = [] {
        std::vector<nd::queue> queues;
        for (const boost::compute::device& device : nd::devices())
            queues.emplace_back(device);
        if (queues.size() == 1) queues.emplace_back();
        return queues;
    }();
    std::vector<nd::queue> queues;
    for (const nd::queue& q : all)
        queues.push_back(restricted(q, change));
    return nd::device_group{queues};
}

TEST_CASE("a group takes a list of queues, and weights") {
    const nd::queue q;
    CHECK(nd::device_group{q}.size() == 1);
    CHECK(nd::device_group{{q, q}, {1, 3}}.weights() == std::vector{1.0, 3.0});
    CHECK_THROWS_AS(nd::device_group{std::vector<nd::queue>{}}, nd::argument_error);
}

TEST_CASE("a device that is too slow to help gets no weight") {
    CHECK(nd::detail::weights_from({300, 10, 100}) == std::vector{0.75, 0.0, 0.25});
}

TEST_CASE("each device has its own plan, and none starts unless all can") {
    const std::vector<nd::queue> queues = make_group().queues();
    const nd::device_group group{queues[0], restricted(queues[1], [](nd::device_limits& limits) {
                                     limits.max_group_size = 12;
                                     limits.fp64 = false;
                                 })};
    constexpr auto count = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> visits) { visits[i] += 1; });
    nd::partitioned<float> visits(group, 1001);
    nd::launch(group, nd::nd_range{visits.extent()}, count, visits);
    nd::launch(group, nd::nd_range{visits.extent(), nd::local<7>, nd::exact}, count, visits);
    CHECK_THROWS_WITH_AS(nd::launch(group, nd::nd_range{visits.extent(), nd::local<64>}, count, visits),
                         doctest::Contains("limit of 12"), nd::limit_error);
    constexpr auto third = NDSAFE_LAMBDA([](float x) { return static_cast<float>(x / 3.0); });
    CHECK_THROWS_WITH_AS(nd::copy(group, nd::map(third, visits), visits), doctest::Contains("double"), nd::limit_error);
    CHECK(visits.to_vector() == std::vector(1001, 2.0f));
}

} // namespace group_tests
