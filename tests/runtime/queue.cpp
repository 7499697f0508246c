#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include "../support/device.hpp"
#include "../support/environment.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <string>
#include <utility>

namespace queue_tests {

namespace nd = ndsafe;
namespace compute = boost::compute;
using doctest::Contains;

TEST_CASE("a queue reports its device's name and limits" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const compute::device device = q.native().get_device();
    CHECK(q.name() == device.name());
    CHECK(q.limits().max_group_size == static_cast<nd::index_t>(device.max_work_group_size()));
    CHECK(q.limits().max_allocation == static_cast<nd::index_t>(device.max_memory_alloc_size()));
    CHECK(q.limits().local_memory == static_cast<nd::index_t>(device.local_memory_size()));
    CHECK(q.limits().fp64 == device.supports_extension("cl_khr_fp64"));
}

TEST_CASE("NDSAFE_DEVICE takes part of a name in any case, and no match is an error that lists the devices") {
    const std::string name = support::queue().name();
    {
        const support::scoped_variable device{"NDSAFE_DEVICE", nd::detail::lower_case(name.substr(1))};
        CHECK(nd::queue{}.name() == name);
    }
    const support::scoped_variable device{"NDSAFE_DEVICE", "abacus"};
    CHECK_THROWS_WITH_AS(nd::queue{}, Contains("NDSAFE_DEVICE=abacus matches no device"), nd::device_error);
    CHECK_THROWS_WITH_AS(nd::queue{}, Contains(name.c_str()), nd::device_error);
}

TEST_CASE("NDSAFE_SCHEDULE forces a schedule") {
    for (const std::string& name : {std::string{"cpu"}, std::string{"gpu"}}) {
        const support::scoped_variable schedule{"NDSAFE_SCHEDULE", name};
        CHECK(nd::queue{}.limits().is_cpu == (name == "cpu"));
    }
    const support::scoped_variable schedule{"NDSAFE_SCHEDULE", "fast"};
    CHECK_THROWS_WITH_AS(nd::queue{}, Contains("use gpu or cpu"), nd::argument_error);
}

TEST_CASE("queues made for one device share a context but not their order") {
    const nd::queue a, b{a.native().get_device()};
    CHECK(a.native().get_context() == b.native().get_context());
    CHECK(a.native() != b.native());
}

TEST_CASE("an adopted queue is given back, and is one queue however often it is adopted") {
    const compute::device device = support::queue().native().get_device();
    const compute::context context{device};
    const compute::command_queue commands{context, device};
    const nd::queue a{commands}, b{commands};
    CHECK(a.native() == commands);
    CHECK(&a.stream() == &b.stream());
}

TEST_CASE("null and out-of-order queues and null devices are refused") {
    CHECK_THROWS_AS(nd::queue{compute::command_queue{}}, nd::argument_error);
    CHECK_THROWS_AS(nd::queue{compute::device{}}, nd::argument_error);
    const compute::command_queue& native = support::queue().native();
    const compute::command_queue unordered{native.get_context(), native.get_device(),
                                           compute::command_queue::enable_out_of_order_execution};
    CHECK_THROWS_WITH_AS(nd::queue{unordered}, Contains("out-of-order"), nd::argument_error);
}

TEST_CASE("a restricted queue is the same queue with limits that are never higher") {
    const nd::queue& q = support::queue();
    nd::device_limits wanted = q.limits();
    wanted.max_group_size = 12;
    wanted.local_memory *= 2;
    const nd::queue rehearsal = q.restricted_to(wanted);
    CHECK(rehearsal.native() == q.native());
    CHECK(rehearsal.limits().max_group_size == 12);
    CHECK(rehearsal.limits().local_memory == q.limits().local_memory);
    CHECK(rehearsal.restricted_to(q.limits()).limits().max_group_size == 12);
    CHECK(q.limits().max_group_size > 12);

    wanted.max_local_size[2] = 0;
    CHECK_THROWS_WITH_AS(static_cast<void>(q.restricted_to(wanted)), Contains("max_local_size"), nd::argument_error);
}

TEST_CASE("an array outlives the queue that it was made on") {
    const nd::array<int> numbers{support::queue_in_another_context(), support::sequence(100)};
    CHECK(numbers.to_vector() == support::sequence(100));
}

} // namespace queue_tests
