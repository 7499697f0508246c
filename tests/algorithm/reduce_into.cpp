#include <ndsafe.hpp>
#include <support/device.hpp>
#include <support/errors.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace nd = ndsafe;

NDSAFE_MODULE(
    reducer_helpers, template <class T> void combine_twice(nd::reducer<T> total, T value) {
        total.combine(value);
        total.combine(value);
    })

namespace reduce_into_tests {

constexpr auto relax = NDSAFE_LAMBDA(
    [](nd::item<2> i, nd::out<int, 2> next, nd::in<int, 2> now, nd::reducer<int> change, nd::reducer<int> largest) {
        const int value = now.clamped(i.x() - 1, i.y()) + now.clamped(i.x(), i.y() + 1);
        next[i] = value;
        largest.combine(value);
        if (value % 3 == 0) return;
        change.combine(value - now[i]);
    });

TEST_CASE("a stencil reduces as it writes, on a device and on the host") {
    constexpr std::size_t width = 301, height = 203;
    std::vector<int> start(width * height), expected(start.size());
    for (std::size_t k = 0; k < start.size(); ++k)
        start[k] = static_cast<int>(k * 7919 % 1009);
    std::int64_t expected_change = 0;
    for (std::size_t k = 0; k < start.size(); ++k) {
        expected[k] = start[k % width == 0 ? k : k - 1] + start[k + width < start.size() ? k + width : k];
        if (expected[k] % 3 != 0) expected_change += expected[k] - start[k];
    }
    const int expected_largest = *std::max_element(expected.begin(), expected.end());
    const nd::extent<2> size{width, height};

    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<int, 2> now(q, size), next(q, size);
        nd::copy(q, start, now);
        nd::array<std::int64_t> change(q, std::vector<std::int64_t>{99});
        std::vector<int> largest(1);
        nd::launch(q, nd::nd_range{size}, relax, next, now, nd::reduce_into(change, nd::sum),
                   nd::reduce_into(largest, nd::maximum));
        CHECK(next.to_vector() == expected);
        CHECK(change.to_vector()[0] == expected_change);
        CHECK(largest[0] == expected_largest);
    }
    std::vector<int> next(start.size()), largest(1);
    std::vector<std::int64_t> change{99};
    nd::launch(nd::host, nd::nd_range{size}, relax, nd::view_of(next, size), nd::view_of(start, size),
               nd::reduce_into(change), nd::reduce_into(largest, nd::maximum));
    CHECK(next == expected);
    CHECK(change[0] == expected_change);
    CHECK(largest[0] == expected_largest);
}

TEST_CASE("each item runs once, whatever the length and the overlap") {
    constexpr auto count = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from, nd::reducer<bool> odd) {
        odd.combine(from[i] % 2 == 1);
        to[i] = from[i] + 1;
    });
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        for (const nd::index_t size : {1, 50'001}) {
            nd::array<int> a(q, {size});
            nd::array<std::int64_t> odd(q, {1});
            for (int turn = 0; turn < 2; ++turn)
                nd::launch(q, nd::nd_range{a.extent()}, count, a, a, nd::reduce_into(odd));
            CHECK(a.to_vector() == std::vector<int>(static_cast<std::size_t>(size), 2));
            CHECK(odd.to_vector()[0] == size);
        }
    }
}

TEST_CASE("a sum is accurate however many values one item combines, in loops and helpers") {
    constexpr auto tenths = NDSAFE_LAMBDA([](nd::item<1>, int count, nd::reducer<float> total) {
        const auto add = [&](float value) { reducer_helpers::combine_twice(total, value); };
        for (int k = 0; k < count; ++k)
            add(0.1F);
    });
    const nd::queue& q = support::queue();
    std::vector<float> total(1);
    for (const auto& [items, count] : {std::pair{2, 4'000'000}, {40'000, 100}, {5, 0}}) {
        const double exact = 2.0 * items * count * double{0.1F};
        nd::launch(q, nd::nd_range{nd::extent{items}}, tenths, count, nd::reduce_into(total));
        CHECK(std::abs(total[0] - exact) <= 1e-6 * exact);
    }
    nd::launch(nd::host, nd::nd_range{nd::extent{2}}, tenths, 100'000, nd::reduce_into(total));
    CHECK(std::abs(total[0] - 40'000) <= 0.04);
}

TEST_CASE("a reducer takes vectors and halves, at a rank beyond the grid's") {
    constexpr auto corners = NDSAFE_LAMBDA([](nd::item<5> i, nd::reducer<nd::int2> least, nd::reducer<nd::half> count) {
        least.combine({static_cast<int>(i[3] - i[0]), static_cast<int>(i[1] + i[2] - i[4])});
        if (i[4] == 1) count.combine(nd::half{0.5F});
    });
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<nd::int2> least(q, {1});
        nd::array<nd::half, 2> count(q, {1, 1});
        nd::launch(q, nd::nd_range{nd::extent{9, 2, 5, 7, 3}}, corners, nd::reduce_into(least, nd::minimum),
                   nd::reduce_into(count));
        CHECK(least.to_vector()[0] == nd::int2{-8, -2});
        CHECK(float{count.to_vector()[0]} == 315);
    }
}

TEST_CASE("a launch that is watched only the first time gives the same bits each time") {
    constexpr auto shuffle = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<float> a, nd::reducer<float> product) {
        const nd::index_t k = i.x() + 256 * i.y(), place = k ^ (k >> 1);
        a[place] += 1;
        product.combine(1 + 1e-7F * static_cast<float>(place % 97));
    });
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<float> a(q, {256 * 128});
        std::vector<float> first(1), second(1);
        const nd::nd_range<2> range{{256, 128}};
        const auto source = [&] { return nd::source(q, range, shuffle, a, nd::reduce_into(first, nd::product)); };
        CHECK(source().find("`a` is watched for races once") != std::string::npos);
        nd::launch(q, range, shuffle, a, nd::reduce_into(first, nd::product));
        CHECK(source().find("`a` is proved free of races") != std::string::npos);
        nd::launch(q, range, shuffle, a, nd::reduce_into(second, nd::product));
        CHECK(first == second);
        CHECK(a.to_vector() == std::vector<float>(256 * 128, 2));
    }
}

TEST_CASE("a text can do nothing with a reducer but combine, and hand it on") {
    const auto problem_with = [](const std::string& statements) {
        return support::message_of<nd::source_error>(
            [&] { nd::lambda<void(nd::item<1>, nd::reducer<float>)>("[](auto i, auto total) {" + statements + "}"); });
    };
    CHECK(problem_with("const auto same = total; same.combine(1);") == "nothing was thrown");
    for (const char* const misuse :
         {"total += 1;", "total = total;", "total[i] = 1;", "total(1);", "total.size();", "total.combine();",
          "total.combine(i);", "total.combine(total);", "float x = total.combine(1);", "nd::reducer<float> other;",
          "nd::reducer<float> other{};", "nd::reducer<int> other = total;", "if (total == total) {}",
          "struct holder { nd::reducer<float> kept; };", "std::array all{total};"}) {
        CAPTURE(std::string{misuse});
        CHECK(problem_with(misuse) != "nothing was thrown");
    }
}

constexpr auto move = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> places, nd::reducer<int> total) {
    to[places[i]] = static_cast<int>(i.x());
    total.combine(places[i]);
});

TEST_CASE("races and bad indices are found, and a watched kernel combines each value once") {
    for (const bool is_cpu : {true, false}) {
        nd::device_limits limits = support::queue_with_schedule(is_cpu).limits();
        limits.compute_units = 1;
        const nd::queue q = support::queue().restricted_to(limits);
        for (const int size : {100, 10'000}) { // by the table of owners, and by a second look
            std::vector<int> places(static_cast<std::size_t>(size));
            std::iota(places.rbegin(), places.rend(), 0);
            nd::array<int> to(q, {size});
            nd::array<std::int64_t> total(q, {1});
            const auto launch = [&] {
                nd::launch(q, nd::nd_range{to.extent()}, move, to, nd::array<int>(q, places), nd::reduce_into(total));
                q.finish();
            };
            launch();
            CHECK(to.to_vector() == places);
            CHECK(total.to_vector()[0] == size * (size - 1) / 2);
            places[7] = places[8];
            CHECK_THROWS_AS(launch(), nd::race_error);
            places[7] = size;
            const std::string message = support::message_of<nd::bounds_error>(launch);
            CHECK(message.find("out-of-bounds write in the kernel at") == 0);
            CHECK(message.find("at item 7") != std::string::npos);
        }
    }
}

constexpr auto doubled = NDSAFE_LAMBDA(
    [](nd::item<1> i, nd::in<std::int64_t> from, nd::reducer<std::int64_t> total) { total.combine(from[i] * 2); });

TEST_CASE("overflow in an item, or in the total, is a fault") {
    const nd::queue& q = support::queue();
    std::vector<std::int64_t> total(1);
    const auto message_for = [&](const std::vector<std::int64_t>& values) {
        const nd::array<std::int64_t> from(q, values);
        return support::message_of<nd::bounds_error>(
            [&] { nd::launch(q, nd::nd_range{from.extent()}, doubled, from, nd::reduce_into(total)); });
    };
    CHECK(message_for({1, INT64_MAX, 1}).find("at item 1") != std::string::npos);
    const std::vector<std::int64_t> large(3, INT64_MAX / 4);
    CHECK(message_for(large).find("signed overflow in nd::sum") == 0);
    CHECK_THROWS_AS(nd::launch(nd::host, nd::nd_range{nd::extent{3}}, doubled, large, nd::reduce_into(total)),
                    nd::bounds_error);
}

TEST_CASE("an empty range leaves the identity, or is an error") {
    const nd::queue& q = support::queue();
    const nd::array<std::int64_t> none(q, {0});
    nd::array<std::int64_t> total(q, std::vector<std::int64_t>{7});
    const nd::nd_range range{none.extent()};
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::launch(q, range, doubled, none, nd::reduce_into(total, nd::minimum));
          }).find("nd::minimum of no elements has no answer") == 0);
    CHECK(total.to_vector()[0] == 7);
    nd::launch(q, range, doubled, none, nd::reduce_into(total, nd::product));
    CHECK(total.to_vector()[0] == 1);
}

TEST_CASE("the destination has one element, which tuning and showing the source leave alone") {
    const nd::queue& q = support::queue();
    nd::array<std::int64_t> values(q, std::vector<std::int64_t>{7, 8});
    CHECK(support::message_of<nd::argument_error>([&] { nd::reduce_into(values); }) ==
          "nd::reduce_into needs a destination of one element, but its extent is 2; slice it");
    const auto second = nd::reduce_into(values.slice({1}, {1}));
    const auto range = nd::tune(q, nd::nd_range{values.extent()}, doubled, values, second);
    CHECK(nd::source(q, range, doubled, values, second).find("nd_batch") != std::string::npos);
    CHECK(values.to_vector() == std::vector<std::int64_t>{7, 8});
    nd::launch(q, range, doubled, values, second); // it is written once every item has run
    CHECK(values.to_vector() == std::vector<std::int64_t>{7, 30});
}

} // namespace reduce_into_tests
