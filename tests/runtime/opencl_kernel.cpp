#include <ndsafe/core/struct.hpp>
#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/raw_kernel/opencl_kernel.hpp>

#include "../support/device.hpp"
#include "../support/errors.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace opencl_kernel_tests {

namespace nd = ndsafe;
namespace compute = boost::compute;
using doctest::Contains;
using support::sequence;

constexpr const char* unguarded = R"(
    kernel void visit(global int* visits, int width, int height) {
        visits[get_global_id(0) + width * (get_global_id(1) + height * get_global_id(2))] += 1;
    }
    kernel void visit_row(global int* visits) { visits[get_global_id(0)] += 1; }
    kernel void add(global float* sum, global const float* x, float y) {
        sum[get_global_id(0)] = x[get_global_id(0)] + y;
    })";

constexpr const char* grouped = R"(
    kernel void reverse(global int* x, local int* tile) {
        tile[get_local_id(0)] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }
    __attribute__((reqd_work_group_size(4, 1, 1))) kernel void fours(global int* x) {
        local int tile[1024];
        tile[x[0] % 1024] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0) + 1] = get_local_id(0) + tile[x[0] % 7];
    })";

constexpr const char* typed = R"(
    typedef float real;
    typedef struct { int id; float2 position; } point;
    kernel void place(global point* points, constant real* heights, float3 shift) {
        points[0].position = (float2)(shift.z, heights[0]);
    })";

struct point {
    int id;
    nd::float2 position;
};
NDSAFE_STRUCT(point, id, position)

struct pair {
    int a, b;
};
NDSAFE_STRUCT(pair, a, b)

const nd::opencl_kernel<nd::inout<int>, int, int> visit{unguarded, "visit"};
const nd::opencl_kernel<nd::inout<int>> visit_row{unguarded, "visit_row"};
const nd::opencl_kernel<nd::out<float>, nd::in<float>, float> add{unguarded, "add"};
const nd::opencl_kernel<nd::inout<int>, nd::local_memory<int>> reverse{grouped, "reverse"};
const nd::opencl_kernel<nd::inout<int>> fours{grouped, "fours"};
const nd::opencl_kernel<nd::out<point>, nd::in<float>, nd::float3> place{typed, "place"};

nd::queue restricted(void (*change)(nd::device_limits&)) {
    nd::device_limits limits = support::queue().limits();
    change(limits);
    return support::queue().restricted_to(limits);
}

template <int Rank>
void check_each_item_runs_once(const nd::queue& q, const nd::nd_range<Rank>& range) {
    nd::array<int> visits{q, range.size() + 200};
    if constexpr (Rank == 1) nd::launch(q, range, visit_row, visits);
    if constexpr (Rank == 3) nd::launch(q, range, visit, visits, range.shape().extent[0], range.shape().extent[1]);
    std::vector<int> expected(static_cast<std::size_t>(range.size()), 1);
    expected.resize(expected.size() + 200);
    CHECK(visits.to_vector() == expected);
}

TEST_CASE("exactly the range runs, although the kernel has no guard" * doctest::test_suite("small")) {
    check_each_item_runs_once(support::queue(), nd::nd_range<1>{{16}, {12}});
    check_each_item_runs_once(support::queue(), nd::nd_range<1>{{268}});
    check_each_item_runs_once(support::queue(), nd::nd_range<3>{{5, 3, 3}, {2, 1, 2}});
    check_each_item_runs_once(support::queue(), nd::nd_range<3>{{4, 0, 1}});
    check_each_item_runs_once(restricted([](auto& limits) { limits.max_groups[0] = 2; }), nd::nd_range<1>{{64}, {12}});
}

TEST_CASE("a kernel that could tell is never run in parts") {
    const nd::queue& q = support::queue();
    nd::array<int> x{q, sequence(6)};
    const nd::local_memory<int> tile{6};
    CHECK_THROWS_WITH_AS(
        nd::launch(q, nd::nd_range<1>{{6}, {4}}, reverse, x, tile),
        "group size 4 does not divide extent 6, and the kernel \"reverse\" cannot run in parts because "
        "it uses local; round the extent up to whole groups, and guard the kernel or pad its arrays",
        nd::limit_error);
    const nd::queue narrow = restricted([](auto& limits) { limits.max_groups[0] = 1; });
    CHECK_THROWS_WITH_AS(nd::launch(narrow, nd::nd_range<1>{{6}, {3}}, reverse, x, tile),
                         Contains("more than one enqueue can take, and the kernel \"reverse\" cannot run in parts "
                                  "because it uses local; use a smaller range"),
                         nd::limit_error);
    CHECK(x.to_vector() == sequence(6));

    nd::launch(q, nd::nd_range<1>{{6}, {6}}, reverse, x, tile);
    CHECK(x.to_vector() == std::vector{5, 4, 3, 2, 1, 0});
}

// It has a byte-order mark and CRLF line ends, and is right only for groups of GROUP.
constexpr const char* mixed = "\xEF\xBB\xBF#define SYNC() \\\r\n barrier(CLK_LOCAL_MEM_FENCE)\r\n"
                              R"(
    kernel void sum(global const int* x, global int* sums) {
        local int tile[GROUP];
        tile[get_local_id(0)] = x[get_global_id(0)];
        for (int half_size = GROUP / 2; half_size > 0; half_size /= 2) {
            SYNC();
            if (get_local_id(0) < half_size) tile[get_local_id(0)] += tile[get_local_id(0) + half_size];
        }
        if (get_local_id(0) == 0) sums[get_group_id(0)] = tile[0];
    }
    kernel void count(global int* x) {
    #if GROUP == 64 && defined(__OPENCL_VERSION__)
        const int sum = get_global_id(0);
    #else
        const int sum = get_local_id(1);
    #endif
        x[sum] = sum;
    }
    kernel void last(global int* x) { x[get_global_id(0)] = get_global_size(0) - 1; })";

TEST_CASE("a kernel that can tell its group size runs only with one that is stated, and is offered no other") {
    const nd::queue& q = support::queue();
    const nd::opencl_kernel<nd::in<int>, nd::out<int>> sum{mixed, "sum", "-D GROUP=64"};
    const nd::array<int> x{q, sequence(128)};
    nd::array<int> sums{q, 2};
    CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range<1>{{128}}, sum, x, sums),
                         "the kernel \"sum\" may depend on its group size, because it uses local; state the size that "
                         "it was written for, as in nd::nd_range{extent, nd::local<...>}",
                         nd::argument_error);
    const nd::queue small = restricted([](auto& limits) { limits.max_group_size = 32; });
    const nd::queue narrow = restricted([](auto& limits) { limits.max_local_size[0] = 32; });
    const auto check_no_offer = [&](const nd::queue& on, int items, auto... options) {
        const std::string message = support::message_of<nd::limit_error>([&] {
            nd::launch(on, nd::nd_range<1>{{items}, {64}, options...}, sum, x, sums);
        });
        INFO(message);
        CHECK(message.starts_with("group size 64"));
        CHECK(message.find("would fit") == message.npos);
        CHECK(message.find("leave the group size out") == message.npos);
    };
    check_no_offer(q, 100);
    check_no_offer(q, 100, nd::exact);
    check_no_offer(q, 128, nd::group_limits<32>{});
    check_no_offer(small, 128);
    check_no_offer(narrow, 128);
    CHECK(sums.to_vector() == std::vector{0, 0});

    nd::launch(q, nd::nd_range<1>{{128}, {64}}, sum, x, sums);
    CHECK(sums.to_vector() == std::vector{2016, 6112});
}

TEST_CASE("a kernel is not judged by its neighbours, or by branches that are not compiled") {
    const nd::queue& q = support::queue();
    const nd::opencl_kernel<nd::out<int>> count{mixed, "count", "-D GROUP=64"}, last{mixed, "last", "-D GROUP=64"};
    nd::array<int> x{q, 7};
    nd::launch(q, nd::nd_range<1>{{7}, {4}}, count, x);
    CHECK(x.to_vector() == sequence(7));

    CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range<1>{{6}, {4}}, last, x),
                         Contains("it uses get_global_size; 3 would fit"), nd::limit_error);
    nd::launch(q, nd::nd_range<1>{{7}}, last, x);
    CHECK(x.to_vector() == std::vector(7, 6));
}

TEST_CASE("a range must have the axes that the kernel uses") {
    nd::array<int> x{support::queue(), 4};
    CHECK_THROWS_WITH_AS(nd::launch(support::queue(), nd::nd_range<2>{{2, 2}}, visit, x, 2, 2),
                         Contains("uses axis z, but the range has rank 2; give it a range of rank 3"),
                         nd::argument_error);
    nd::launch(support::queue(), nd::nd_range<3>{{2, 2, 1}}, visit, x, 2, 2);
    CHECK(x.to_vector() == std::vector(4, 1));
}

TEST_CASE("a required group size is used, and no other is accepted") {
    const nd::queue& q = support::queue();
    nd::array<int> x{q, 9};
    nd::launch(q, nd::nd_range<1>{{8}}, fours, x);
    CHECK(x.to_vector() == std::vector{0, 0, 1, 2, 3, 0, 1, 2, 3});
    CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range<1>{{8}, {2}}, fours, x), Contains("requires groups of 4x1x1"),
                         nd::limit_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range<1>{{7}}, fours, x), Contains("round the extent up"),
                         nd::limit_error);
}

TEST_CASE("every limit is checked before the driver sees the launch") {
    const nd::queue& q = support::queue();
    const nd::nd_range<1> one{{1}};
    nd::array<int> x{q, 9};
    const support::activity activity{q};

    const nd::queue small = restricted([](auto& limits) {
        limits.local_memory = 1024;
        limits.max_group_size = 256;
        limits.address_bits = 32;
    });
    CHECK_THROWS_WITH_AS(nd::launch(small, one, reverse, x, nd::local_memory<int>{32768}),
                         Contains("needs 131072 bytes of local memory"), nd::limit_error);
    CHECK_THROWS_WITH_AS(nd::launch(small, nd::nd_range<1>{{4}}, fours, x), Contains("allows 1024"), nd::limit_error);
    CHECK_THROWS_WITH_AS(nd::launch(small, nd::nd_range<3>{{20, 40, 1}, {20, 40, 1}}, visit, x, 0, 0),
                         Contains("800 exceeds the limit of 256"), nd::limit_error);
    CHECK_THROWS_WITH_AS(nd::launch(small, nd::nd_range<1>{{nd::index_t{1} << 32}}, visit_row, x),
                         Contains("32-bit global ids"), nd::limit_error);
    CHECK_THROWS_AS(nd::local_memory<int>{-1}, nd::argument_error);

    const auto constant_bytes = q.native().get_device().get_info<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    if (constant_bytes < cl_ulong{1} << 26U)
        CHECK_THROWS_WITH_AS(
            nd::launch(q, one, place, nd::array<point>{q, 1}, nd::array<float>{q, constant_bytes}, nd::float3{}),
            Contains("bytes of constant memory"), nd::limit_error);
    CHECK(activity.launches() == 0);
}

template <class... Parameters, class... Arguments>
doctest::String refusal(const char* source, const char* name, Arguments... arguments) {
    const nd::opencl_kernel<Parameters...> kernel{source, name};
    return support::message_of<nd::argument_error>(
               [&] { nd::launch(support::queue(), nd::nd_range<1>{{1}}, kernel, arguments...); })
        .c_str();
}

TEST_CASE("the signature is checked against the source") {
    const nd::view<float> floats;
    CHECK(refusal<nd::out<float>, nd::in<float>, int>(unguarded, "add", floats, floats, 2) ==
          "parameter 3 of the kernel \"add\" is \"float y\", but its nd::opencl_kernel declares int32_t; make the two "
          "agree");
    CHECK(refusal<nd::out<float>>(unguarded, "add", floats) == Contains("has 3 parameters"));
    CHECK(refusal<std::uint64_t, nd::in<float>, float>(unguarded, "add", 1, floats, 2) ==
          Contains("\"global float* sum\""));
    CHECK(refusal<nd::in<float>, nd::out<float>, float>(unguarded, "add", floats, floats, 2) ==
          Contains("global const float* x"));
    CHECK(refusal<nd::out<int>, nd::out<int>>(grouped, "reverse", nd::view<int>{}, nd::view<int>{}) ==
          Contains("local int* tile"));
}

TEST_CASE("a pointer that the kernel writes through cannot take a const array") {
    const nd::array<float> fixed{support::queue(), 1}, x{support::queue(), 1};
    CHECK(refusal<nd::in<float>, nd::in<float>, float>(unguarded, "add", nd::view_of(fixed), nd::view_of(x), 2) ==
          "the kernel \"add\" writes through parameter 1, \"global float* sum\", but its nd::opencl_kernel declares "
          "nd::in<float>; declare nd::out or nd::inout, and pass an array that is not const");
    CHECK(fixed.to_vector() == std::vector{0.0f});
}

TEST_CASE("images and samplers are said to be unsupported, whatever is declared for them") {
    if (support::queue().native().get_device().get_info<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE) return;
    constexpr const char* source = R"(
        typedef sampler_t filter;
        kernel void image(read_only image2d_t picture) {}
        kernel void sampler(sampler_t how) {}
        kernel void renamed(filter how) {})";
    CHECK(refusal<nd::in<float>>(source, "image", nd::view<float>{}) == Contains("images are not supported"));
    CHECK(refusal<>(source, "image") == Contains("images are not supported"));
    CHECK(refusal<int>(source, "sampler", 0) == Contains("samplers are not supported"));
    CHECK(refusal<int>(source, "renamed", 0) == Contains("samplers are not supported"));
}

TEST_CASE("typedefs and structs are checked too, and three-lane values are padded") {
    const nd::queue& q = support::queue();
    nd::array<point> points{q, 1};
    nd::launch(q, nd::nd_range<1>{{1}}, place, points, nd::array{q, std::array{9.0f}}, nd::float3{1.0f, 2.0f, 3.0f});
    CHECK(points.to_vector()[0].position == nd::float2{3.0f, 9.0f});

    CHECK(refusal<nd::out<point>, nd::in<int>, nd::float3>(typed, "place", nd::view<point>{}, nd::view<int>{},
                                                           nd::float3{}) == Contains("parameter 2"));
    CHECK(refusal<nd::out<pair>, nd::in<float>, nd::float3>(typed, "place", nd::view<pair>{}, nd::view<float>{},
                                                            nd::float3{}) == Contains("of 8 bytes"));
}

TEST_CASE("views must be whole, contiguous, on the device and apart") {
    const nd::queue& q = support::queue();
    const nd::nd_range<1> range{{2}};
    nd::array<float> x{q, sequence<float>(4)}, y{q, 4};
    std::vector<float> host(4);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, add, y.slice(1, 2), x, 1), Contains("argument 1 (sum)"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, add, y, x.flip(0), 1), Contains("not contiguous"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, add, y, nd::view_of(host), 1), Contains("host memory"),
                         nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, add, x, x, 1), Contains("overlaps argument 1"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, add, nd::array<float>{support::queue_in_another_context(), 2}, x, 1),
                         Contains("another OpenCL context"), nd::argument_error);
    CHECK(y.to_vector() == host);
}

TEST_CASE("bad source, names and options are source errors") {
    const auto run = [](const char* source, const char* name, const char* options) {
        nd::launch(support::queue(), nd::nd_range<1>{{1}}, nd::opencl_kernel<>{source, name, options});
    };
    CHECK_THROWS_WITH_AS(run("kernel void f() { missing = 1; }", "f", ""), Contains("missing"), nd::source_error);
    CHECK_THROWS_WITH_AS(run(unguarded, "subtract", ""), Contains("no kernel named \"subtract\""), nd::source_error);
    CHECK_THROWS_AS(run("", "f", ""), nd::source_error);
    CHECK_THROWS_AS(run(unguarded, "add", "-cl-no-such-option"), nd::source_error);
}

TEST_CASE("a built Boost.Compute kernel is checked and split like source") {
    const nd::queue& q = support::queue();
    compute::program program = compute::program::create_with_source(
        "kernel void fill(global int* x) { x[get_global_id(0)] = VALUE; }", q.native().get_context());
    program.build("-DVALUE=7");
    const compute::kernel built{program, "fill"};
    const nd::opencl_kernel<nd::out<int>> fill{built};

    nd::array<int> x{q, 4};
    nd::launch(q, nd::nd_range<1>{{3}, {2}}, fill, x);
    CHECK(x.to_vector() == std::vector{7, 7, 7, 0});
    CHECK_THROWS_AS(nd::launch(q, nd::nd_range<1>{{1}}, nd::opencl_kernel<std::int64_t>{built}, 1), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::launch(support::queue_in_another_context(), nd::nd_range<1>{{1}}, fill, x),
                         Contains("built in another OpenCL context"), nd::argument_error);
    CHECK_THROWS_AS(nd::opencl_kernel<>{compute::kernel{}}, nd::argument_error);
}

TEST_CASE("an event has a duration only on a profiling queue") {
    const nd::queue timed{nd::profiling};
    nd::array<int> visits{timed, 100'012};
    const nd::nd_range<1> range{{visits.size()}};
    const auto start = std::chrono::steady_clock::now();
    const std::chrono::nanoseconds duration = nd::launch(timed, range, visit_row, visits).duration();
    CHECK(duration.count() > 0);
    CHECK(duration <= std::chrono::steady_clock::now() - start);
    CHECK(nd::launch(timed, nd::nd_range<1>{{0}}, visit_row, visits).duration().count() == 0);

    const nd::event plain = nd::launch(support::queue(), range, visit_row, visits);
    plain.native().wait();
    CHECK_THROWS_WITH_AS(static_cast<void>(plain.duration()), Contains("nd::profiling"), nd::argument_error);
    CHECK(visits.to_vector() == std::vector(100'012, 2));
}

} // namespace opencl_kernel_tests
