#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <array>
#include <string>
#include <vector>

namespace launch_tests {

namespace nd = ndsafe;
using support::message_of;

constexpr auto doubled =
    NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> to, nd::in<int, 2> from) { to[i] = 2 * from[i]; });
constexpr auto mirrored =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from) { to[i] = from[from.size() - 1 - i.x()]; });

bool contains(const std::string& whole, const std::string& part) {
    return whole.find(part) != std::string::npos;
}

struct padded {
    int id;
    nd::float2 at;
    bool operator==(const padded&) const = default;
};
NDSAFE_STRUCT(padded, at, id)

TEST_CASE("a view indexed by the item must have the range's extent") {
    const nd::queue& q = support::queue();
    nd::array<int, 2> to(q, {2, 2}, std::vector{1, 2, 3, 4});
    const nd::array<int, 2> from(q, {2, 3});
    CHECK(contains(message_of<nd::argument_error>([&] { nd::launch(q, nd::nd_range{to.extent()}, doubled, to, from); }),
                   "indexes `from` by the item, so its extent 2x3 must be the range's, 2x2"));
    CHECK(to.to_vector() == std::vector{1, 2, 3, 4});
}

TEST_CASE("a written view may not overlap another, but may interleave with it") {
    const nd::queue& q = support::queue();
    nd::array<int> all(q, std::vector{1, 2, 3, 4, 5, 6});
    const nd::nd_range<1> three{3};
    CHECK(contains(message_of<nd::argument_error>([&] { nd::launch(q, nd::nd_range<1>{6}, mirrored, all, all); }),
                   "writes `to`, which overlaps `from`"));
    CHECK_THROWS_AS(nd::launch(q, three, mirrored, all.slice({0}, {3}), all.slice({2}, {3})), nd::argument_error);
    nd::launch(q, three, mirrored, all.step({2}), all.slice({1}, {5}).step({2}));
    CHECK(all.to_vector() == std::vector{6, 2, 4, 4, 2, 6});
}

TEST_CASE("a group of 800 on a device that takes 256 is refused before anything is built") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_group_size = 256; });
    nd::array<int, 2> image(q, {40, 40});
    const support::activity activity{q};
    const std::string message = message_of<nd::limit_error>([&] {
        nd::launch(q, nd::nd_range<2>{image.extent(), {20, 40}}, doubled, image, image);
    });
    CHECK(contains(message, "20x40 = 800 exceeds the limit of 256 on \"" + q.name()));
    CHECK(activity.builds() + activity.launches() == 0);
}

TEST_CASE("a group kernel needs a group size") {
    constexpr auto number = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<nd::index_t> numbers) { numbers[g] = g.x(); });
    const nd::queue& q = support::queue();
    nd::array<nd::index_t> numbers(q, {3});
    CHECK(contains(message_of<nd::argument_error>([&] { nd::launch(q, nd::nd_range<1>{3}, number, numbers); }),
                   "needs a group size"));
    CHECK(contains(message_of<nd::argument_error>([&] {
                       nd::launch(q, nd::nd_range<1>{{3}, {2}}, number, numbers);
                   }),
                   "its extent 3 must be the range's groups, 2"));
}

TEST_CASE("captured values and tables are arguments: 99 launches, one build") {
    const nd::queue& q = support::queue();
    nd::array<int> sums(q, {4});
    const support::activity activity{q};
    for (int step = 1; step <= 99; ++step) {
        std::array<int, 3000> table{};
        table[2999] = step;
        const nd::index<2> corner{step, 1000};
        nd::launch(q, nd::nd_range<1>{4},
                   NDSAFE_CLOSURE((step, table, corner),
                                  (nd::item<1> i, nd::inout<int> total) {
                                      total[i] +=
                                          step + table[static_cast<std::size_t>(i.x() * corner.y() + 999) % 3000];
                                  }),
                   sums);
    }
    CHECK(activity.builds() == 1);
    CHECK(sums.to_vector() == std::vector{4950, 4950, 9900, 4950});
}

TEST_CASE("a struct with padding has one layout on both sides" * doctest::test_suite("small")) {
    constexpr auto shift = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<padded> points, bool swaps, padded by) {
        points[i].id += by.id;
        points[i].at += swaps ? nd::float2{by.at.y, by.at.x} : by.at;
    });
    const nd::queue& q = support::queue();
    nd::array<padded> points(q, std::vector<padded>{{1, {2, 3}}, {4, {5, 6}}});
    nd::launch(q, nd::nd_range<1>{2}, shift, points, true, padded{10, {20, 30}});
    CHECK(points.to_vector() == std::vector<padded>{{11, {32, 23}}, {14, {35, 26}}});
}

TEST_CASE("floats work on a device without doubles, and a real double is named") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.fp64 = false; });
    nd::array<float> x(q, std::vector{3.0f});
    nd::launch(q, nd::nd_range<1>{1}, NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> a) {
                   const float half = -0.5;
                   a[i] *= half;
               }),
               x);
    CHECK(x.to_vector() == std::vector{-1.5f});
    const auto widen = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> a) { a[i] = static_cast<float>(a[i] * 0.1); });
    CHECK(contains(message_of<nd::limit_error>([&] { nd::launch(q, nd::nd_range<1>{1}, widen, x); }), "uses double"));
}

TEST_CASE("the source keeps the user's names and builds nothing") {
    const nd::queue& q = support::queue();
    nd::array<int> to(q, {3}), from(q, {3});
    const support::activity activity{q};
    const std::string source = nd::source(q, nd::nd_range<1>{3}, mirrored, to, from);
    CHECK(contains(source, "global const int* restrict from_"));
    CHECK(contains(source, "launch.cpp:"));
    CHECK(activity.builds() == 0);
}

TEST_CASE("a kernel with more local variables than a stack holds is refused") {
    const nd::queue& q = support::queue();
    nd::array<int> to(q, {1});
    const nd::lambda<void(nd::item<1>, nd::out<int>)> huge{
        "[](nd::item<1> i, nd::out<int> to) { int a[100000]; int b[100000]; to[i] = a[5] + b[i.x()]; }"};
    CHECK(contains(message_of<nd::limit_error>([&] { nd::launch(q, nd::nd_range<1>{1}, huge, to); }),
                   "800000 bytes of local variables"));
}

TEST_CASE("a kernel's own limit on groups guides the automatic size, and is blamed for a stated one") {
    constexpr auto tabled = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, int first) {
        int table[20'000];
        for (int k = 0; k < 20'000; ++k)
            table[k] = first + k;
        to[i] = table[i.x()];
    });
    const nd::queue& q = support::queue_with_schedule(false);
    nd::array<int> to(q, {300});
    nd::launch(q, nd::nd_range<1>{300}, tabled, to, 7);
    CHECK(to.to_vector().back() == 306);
    // Only a CPU's stack is certain to hold this kernel to small groups.
    if ((q.native().get_device().type() & CL_DEVICE_TYPE_CPU) == 0) return;
    const std::string message = message_of<nd::limit_error>([&] {
        nd::launch(q, nd::nd_range<1>{{300}, {64}}, tabled, to, 0);
    });
    CHECK(contains(message, "group size 64 exceeds the limit of 26"));
    CHECK(contains(message, "the kernel at launch.cpp:"));
}

TEST_CASE("two views of one buffer see each other's writes, although their elements' types differ") {
    constexpr auto rewrite =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> reals, nd::in<int> bits, nd::out<int> changes) {
            const int before = bits[i];
            reals[i] = 1.0F;
            changes[i] = bits[i] - before;
        });
    const nd::queue& q = support::queue();
    const nd::extent<1> size{5000};
    const boost::compute::buffer memory{q.native().get_context(), 4 * 5000};
    nd::copy(q, std::vector<int>(5000, 2), nd::view_of<int>(memory, size));
    nd::array<int> changes(q, size);
    nd::launch(q, nd::nd_range{size}, rewrite, nd::view_of<float>(memory, size), nd::view_of<int>(memory, size),
               changes);
    CHECK(changes.to_vector() == std::vector<int>(5000, 0x3f800000 - 2));
}

} // namespace launch_tests
