#define CL_USE_DEPRECATED_OPENCL_1_2_APIS // clCreateCommandQueue, which driver.cpp counts
#include <ndsafe.hpp>

#include "../support/device.hpp"
#include "../support/sequence.hpp"
#include "driver.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace failure_tests {

namespace nd = ndsafe;
namespace compute = boost::compute;
using doctest::Contains;

constexpr auto look_up =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> found, nd::in<int> table) { found[i] = table[table[i]]; });

const nd::opencl_kernel<nd::inout<int>> negate{"kernel void negate(global int* x) { x[get_global_id(0)] *= -1; }",
                                               "negate"};

/// Uses every kind of driver call, and says whether the results were right.
bool does_a_bit_of_everything(const nd::queue& q) {
    constexpr int size = 600'000; // enough to be staged, or mapped
    static const std::vector<int> numbers = support::sequence(size);
    const nd::array<int> table{q, numbers};
    nd::array<int> found{q, size};
    const nd::nd_range range{found.extent()};
    nd::launch(q, range, look_up, found, table);
    if (found.to_vector() != numbers) return false;
    nd::launch(q, range, negate, found).wait();
    return nd::reduce(q, found) == -std::int64_t{size} * (size - 1) / 2;
}

/// Fails the `nth` call of `function`, which must give a typed error or no harm, and leave the queue usable.
bool survives(const compute::context& context, bool is_cpu, const char* function, int nth, int status) {
    const std::string injected = nd::detail::text("call ", nth, " of ", function, " fails with ", status);
    INFO(injected);
    const compute::device device = context.get_device();
    const compute::command_queue commands{clCreateCommandQueue(context, device.id(), 0, nullptr), false};
    const auto make_queue = [&] {
        const nd::queue q{commands};
        nd::device_limits limits = q.limits();
        limits.is_cpu = is_cpu;
        return q.restricted_to(limits);
    };
    std::optional<nd::queue> q;
    driver::fail(function, nth, status);
    try {
        q = make_queue();
        const bool is_right = does_a_bit_of_everything(*q);
        CHECK(is_right);
    } catch (const nd::error& failure) {
        CHECK(std::string{failure.what()}.size() > 20);
    }
    const bool was_reached = driver::has_failed();
    CHECK(does_a_bit_of_everything(q ? *q : make_queue()));
    return was_reached;
}

TEST_CASE("each call to the driver may fail without a wrong result, a leak or a broken queue") {
    const compute::device device = support::queue().native().get_device();
    const int handles_before = driver::live_handles();
    int injected = 0;
    {
        const compute::context context{device};
        const nd::queue keeps_the_programs{
            compute::command_queue{clCreateCommandQueue(context, device.id(), 0, nullptr), false}};
        for (const bool is_cpu : {true, false})
            for (const char* function :
                 {"clGetDeviceInfo", "clCreateBuffer", "clCreateKernel", "clGetKernelWorkGroupInfo", "clSetKernelArg",
                  "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clEnqueueWriteBuffer", "clEnqueueFillBuffer",
                  "clEnqueueMapBuffer", "clEnqueueMarkerWithWaitList", "clFinish", "clWaitForEvents"})
                for (int nth = 1; survives(context, is_cpu, function, nth, CL_OUT_OF_HOST_MEMORY); ++nth)
                    ++injected;
    }
    for (const char* function : {"clCreateProgramWithSource", "clBuildProgram"})
        for (int nth = 1; survives(compute::context{device}, true, function, nth, CL_OUT_OF_HOST_MEMORY); ++nth)
            ++injected;
    MESSAGE(injected, " failures were injected");
    CHECK(injected > 100);
    CHECK(driver::live_handles() == handles_before);
}

TEST_CASE("each failure has the type and the words that fit it") {
    const nd::queue q;
    const nd::array<int> table{q, 8};
    nd::array<int> found{q, 8};
    const auto launch = [&] { return nd::launch(q, nd::nd_range{found.extent()}, look_up, found, table); };

    driver::fail("clCreateCommandQueue", 1, CL_OUT_OF_HOST_MEMORY);
    CHECK_THROWS_AS(nd::queue{}, nd::device_error);
    driver::fail("clCreateBuffer", 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK_THROWS_WITH_AS((nd::array<int>{q, 100}), Contains("could not allocate 400 bytes"), nd::limit_error);
    driver::fail("clBuildProgram", 1, CL_BUILD_PROGRAM_FAILURE);
    CHECK_THROWS_AS(launch(), nd::source_error);
    driver::fail("clEnqueueNDRangeKernel", 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK_THROWS_WITH_AS(launch(), Contains("out of memory"), nd::limit_error);
    driver::fail("clEnqueueNDRangeKernel", 1, CL_INVALID_WORK_GROUP_SIZE);
    CHECK_THROWS_WITH_AS(launch(), Contains("use a smaller one"), nd::limit_error);
    const nd::opencl_kernel<nd::out<int>> grouped{"kernel void f(global int* x) { x[get_local_id(0)] = 1; }", "f"};
    driver::fail("clEnqueueNDRangeKernel", 1, CL_INVALID_WORK_GROUP_SIZE);
    CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range<1>{{8}, {8}}, grouped, found), Contains("so adapt the kernel"),
                         nd::limit_error);
    CHECK(driver::has_failed());
}

TEST_CASE("a command that ends with a negative status is a device error that names the kernel") {
    const nd::queue q;
    nd::array<int> numbers{q, 8};
    const nd::nd_range range{numbers.extent()};

    nd::launch(q, range, negate, numbers);
    driver::fail(q.stream().features.finish_reports_failure ? "clFinish" : "clWaitForEvents", 1, CL_OUT_OF_RESOURCES);
    CHECK_THROWS_WITH_AS(q.finish(), Contains("the kernel \"negate\""), nd::device_error);

    nd::launch(q, range, look_up, numbers, nd::array<int>{q, 8});
    driver::fail("clEnqueueReadBuffer", 1, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK_THROWS_WITH_AS(numbers.to_vector(), Contains("the kernel at failures.cpp"), nd::device_error);
    CHECK(driver::has_failed());
}

TEST_CASE("a fault outlasts a failure to read or to clear it") {
    const nd::queue q;
    const nd::array<int> table{q, std::vector{5}};
    for (const char* function : {"clEnqueueReadBuffer", "clEnqueueFillBuffer"}) {
        nd::launch(q, nd::nd_range{table.extent()}, look_up, nd::array<int>{q, 1}, table);
        driver::fail(function, 1, CL_OUT_OF_HOST_MEMORY);
        CHECK_THROWS_AS(q.finish(), nd::device_error);
        CHECK_THROWS_AS(q.finish(), nd::bounds_error);
        CHECK(driver::has_failed());
    }
}

TEST_CASE("only a wait asks the driver for an event, and a reduction for no buffer") {
    const nd::queue q;
    const nd::array<int> table{q, 100'000};
    nd::array<int> found{q, table.extent()};
    const auto step = [&] {
        nd::launch(q, nd::nd_range{found.extent()}, look_up, found, table);
        return nd::reduce(q, found);
    };
    step();
    const int events_before = driver::events_made();
    driver::fail("clCreateBuffer", 1, CL_OUT_OF_HOST_MEMORY);
    CHECK(step() == 0);
    CHECK(!driver::has_failed());
    CHECK(driver::events_made() <= events_before + 1);
}

} // namespace failure_tests
