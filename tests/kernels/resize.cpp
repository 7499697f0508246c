#include <ndsafe.hpp>

#include <support/device.hpp>

#include <doctest/doctest.h>

namespace resize_schedule_tests {

namespace nd = ndsafe;

/// Whether the plan for a linear resize of floats walks along z, in place of y.
bool walks_along_z(bool is_cpu, const nd::extent<3>& from, const nd::extent<3>& to) {
    using namespace nd::detail;
    const nd::queue& q = support::queue_with_schedule(is_cpu);
    const operand source = scratch_view(q, type_of<float>, 3, from.axes());
    const operand destination = scratch_view(q, type_of<float>, 3, to.axes());
    const resize_request request{from.axes(), to.axes(), nd::linear, false};
    const resize_policy policy = resize_policy_for({.is_cpu = is_cpu});
    const auto format = tabled_format(source, destination, request, q.limits());
    const auto plan =
        format ? plan_resize(describe_resize(source, destination, *format, request, policy), q.limits()) : std::nullopt;
    REQUIRE(plan.has_value());
    return plan && plan->swaps_y_and_z;
}

TEST_CASE("a resize of a volume walks along the axis that it enlarges most") {
    for (const bool is_cpu : {true, false}) {
        CAPTURE(is_cpu);
        CHECK(walks_along_z(is_cpu, {20, 20, 10}, {20, 22, 60}));
        CHECK_FALSE(walks_along_z(is_cpu, {20, 10, 20}, {20, 60, 22}));
    }
}

} // namespace resize_schedule_tests
