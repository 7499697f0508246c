#include <ndsafe.hpp>
#include <support/device.hpp>
#include <support/environment.hpp>
#include <support/errors.hpp>
#include <support/printed.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace run_tests {

namespace nd = ndsafe;
using numbers = std::vector<int>;

numbers pattern(nd::index_t count, int seed) {
    numbers made(static_cast<std::size_t>(count));
    for (std::size_t k = 0; k < made.size(); ++k)
        made[k] = static_cast<int>((k * 7919 + static_cast<std::size_t>(seed) * 104729) % 201) - 100;
    return made;
}

template <class Function>
numbers combined(const numbers& a, const numbers& b, Function function) {
    numbers made(a.size());
    std::transform(a.begin(), a.end(), b.begin(), made.begin(), function);
    return made;
}

std::int64_t total(const numbers& a) {
    return std::accumulate(a.begin(), a.end(), std::int64_t{0});
}

numbers reversed(const numbers& a) {
    return {a.rbegin(), a.rend()};
}

TEST_CASE("a solver's update is one pass, which reads each array once and does not wait") {
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        for (const nd::index_t size : {100'003, 100'000}) {
            numbers x0 = pattern(size, 1), r0 = pattern(size, 2);
            const numbers p0 = pattern(size, 3);
            nd::array<int> x(q, x0), r(q, r0);
            const nd::array<int> p(q, p0), step(q, numbers{3});
            nd::array<std::int64_t> rr(q, {1});
            const support::activity since{q};
            const std::tuple<> nothing =
                nd::run(q, nd::assign(x, x + step * p), nd::assign(r, r - step * x), nd::assign(rr, nd::reduce(r * r)));
            static_cast<void>(nothing);
            CHECK(since.launches() <= 2); // the second only combines partial sums
            CHECK(since.transferred_bytes() == 0);
            x0 = combined(x0, p0, [](int a, int b) { return a + 3 * b; });
            r0 = combined(r0, x0, [](int a, int b) { return a - 3 * b; });
            CHECK(x.to_vector() == x0);
            CHECK(r.to_vector() == r0);
            CHECK(rr.to_vector()[0] == total(combined(r0, r0, std::multiplies{})));
        }
    }
}

TEST_CASE("several reductions are one pass, and each keeps its accuracy") {
    std::vector<float> values(1'000'001, 0.1F);
    values[777] = -5;
    values[900'001] = 8;
    double sum = 0, squares = 0;
    for (const float value : values) {
        sum += value;
        squares += value * value;
    }
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        const nd::array<float> x(q, values);
        const auto statistics = [&] {
            return nd::run(q, nd::reduce(x, nd::minimum), nd::reduce(x, nd::arg_max), nd::reduce(x), nd::reduce(x * x));
        };
        const support::activity since{q};
        const auto first = statistics();
        CHECK(since.launches() <= 2);
        CHECK(std::get<0>(first) == -5);
        CHECK(std::get<1>(first) == nd::extremum<float, 1>{8, 900'001});
        CHECK(std::abs(std::get<2>(first) - sum) < 1e-6 * sum);
        CHECK(std::abs(std::get<3>(first) - squares) < 1e-6 * squares);
        CHECK((statistics() == first));
    }
}

TEST_CASE("assignments alone are one kernel, in which an expression after a write is no repeat of one before it") {
    const nd::queue& q = support::queue();
    const numbers a0 = pattern(1000, 1), b0 = pattern(1000, 2);
    nd::array<int> a(q, a0), b(q, b0), before(q, a.extent()), after(q, a.extent());
    const auto product = a * b;
    const support::activity since{q};
    nd::run(q, nd::assign(before, product), nd::assign(a, b), nd::assign(b, before), nd::assign(after, product));
    CHECK(since.launches() == 1);
    const numbers first = combined(a0, b0, std::multiplies{});
    CHECK(before.to_vector() == first);
    CHECK(a.to_vector() == b0);
    CHECK(b.to_vector() == first);
    CHECK(after.to_vector() == combined(b0, first, std::multiplies{}));
}

TEST_CASE("any other overlap gives what the statements would one by one") {
    const nd::queue& q = support::queue();
    const numbers a0 = pattern(1000, 1), b0 = pattern(1000, 2);
    nd::array<int> a(q, a0), b(q, b0);
    SUBCASE("a read at other indices, after a write and before one") {
        nd::run(q, nd::assign(a, a + b), nd::assign(b, a.flip(0)), nd::assign(a, a + a));
        const numbers sum = combined(a0, b0, std::plus{});
        CHECK(b.to_vector() == reversed(sum));
        CHECK(a.to_vector() == combined(sum, sum, std::plus{}));
    }
    SUBCASE("a statement that overlaps itself") {
        nd::run(q, nd::assign(a, a.flip(0)), nd::assign(b, a + b));
        CHECK(b.to_vector() == combined(reversed(a0), b0, std::plus{}));
    }
    SUBCASE("a result that an earlier statement reads, and that a later one does") {
        nd::array<int> most(q, numbers{5});
        const auto [sum] = nd::run(q, nd::assign(a, a + most), nd::assign(most, nd::reduce(a, nd::maximum)),
                                   nd::assign(b, b + most), nd::reduce(b));
        CHECK(a.to_vector() == combined(a0, a0, [](int x, int) { return x + 5; }));
        CHECK(most.to_vector()[0] == 105);
        CHECK(sum == total(b0) + 105'000);
    }
    SUBCASE("a reduction within an expression sees the statements before it, and none after") {
        const auto least = nd::reduce(a, nd::minimum);
        nd::run(q, nd::assign(b, b - least), nd::assign(a, a - least), nd::assign(b, b - least));
        CHECK(a.to_vector() == combined(a0, a0, [](int x, int) { return x + 100; }));
        CHECK(b.to_vector() == combined(b0, b0, [](int x, int) { return x + 100; }));
    }
    SUBCASE("a scalar, and a part of an array") {
        nd::run(q, nd::assign(a.slice({1}, {999}), 7), nd::assign(b, a + a), nd::assign(a, 1));
        numbers expected(1000, 14);
        expected[0] = 2 * a0[0];
        CHECK(b.to_vector() == expected);
        CHECK(a.to_vector() == numbers(1000, 1));
    }
    SUBCASE("host memory on either side") {
        numbers kept(1000);
        const auto [sum] = nd::run(q, nd::assign(kept, a + b), nd::assign(a, nd::view_of(kept) + b), nd::reduce(a));
        CHECK(kept == combined(a0, b0, std::plus{}));
        CHECK(sum == total(a0) + 2 * total(b0));
    }
}

TEST_CASE("reductions along the same axis share a pass, and results come back from any pass") {
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        const numbers start = pattern(70 * 90, 4);
        nd::array<int, 2> image(q, {70, 90});
        nd::copy(q, start, image);
        nd::array<int> least(q, {70});
        nd::array<std::int64_t, 2> sums(q, {70, 1});
        const auto [before, after] = nd::run(q, nd::reduce(image), nd::assign(image, image + image),
                                             nd::assign(least, nd::reduce(image, nd::minimum, nd::axis<1>)),
                                             nd::assign(sums, nd::reduce(image, nd::sum, nd::axis<1>, nd::keep)),
                                             nd::reduce(least, nd::maximum));
        numbers expected_least(70, 1000);
        std::vector<std::int64_t> expected_sums(70);
        for (std::size_t k = 0; k < start.size(); ++k) {
            expected_least[k % 70] = std::min(expected_least[k % 70], 2 * start[k]);
            expected_sums[k % 70] += 2 * std::int64_t{start[k]};
        }
        CHECK(before == total(start));
        CHECK(least.to_vector() == expected_least);
        CHECK(sums.to_vector() == expected_sums);
        CHECK(after == *std::max_element(expected_least.begin(), expected_least.end()));
    }
}

TEST_CASE("narrow sums, folds and empty arrays keep their meaning beside other statements") {
    const nd::queue& q = support::queue();
    const nd::array<std::int8_t> bytes(q, std::vector<std::int8_t>(70'000, -128));
    const nd::array<unsigned> digits(q, std::vector<unsigned>{1, 2, 3, 4});
    const nd::array<float> none(q, {0});
    const auto [narrow, most, decimal, bits, sum, zero] =
        nd::run(q, nd::reduce(bytes), nd::reduce(bytes, nd::maximum),
                nd::reduce(digits, nd::fold{0U, NDSAFE_LAMBDA([](unsigned a, unsigned b) { return 10 * a + b; })}),
                nd::reduce(digits, nd::fold{8U, NDSAFE_LAMBDA([](unsigned a, unsigned b) { return a | b; })}),
                nd::reduce(digits), nd::reduce(none));
    CHECK(narrow == -128 * 70'000);
    CHECK(most == -128);
    CHECK(decimal == 1234);
    CHECK(bits == 15);
    CHECK(sum == 10);
    CHECK(zero == 0);
}

TEST_CASE("many reductions of bytes take as many passes as they need") {
    const nd::queue& q = support::queue();
    const nd::array<std::uint8_t> bytes(q, std::vector<std::uint8_t>{3, 9, 4});
    const auto most = nd::reduce(bytes, nd::maximum);
    [&]<std::size_t... K>(std::index_sequence<K...>) {
        const auto results = nd::run(q, (static_cast<void>(K), most)...);
        CHECK((std::get<K>(results) + ...) == 9 * 48);
    }(std::make_index_sequence<48>{});
}

TEST_CASE("a total that does not fit is still a fault") {
    const nd::queue& q = support::queue();
    const nd::array<std::int64_t> large(q, std::vector<std::int64_t>(3, INT64_MAX / 2));
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::run(q, nd::reduce(large, nd::minimum), nd::reduce(large));
          }).find("signed overflow in nd::sum") != std::string::npos);
}

long run(const nd::queue& /*q*/, long count) {
    return count;
}

TEST_CASE("a program's own function called run is still the one that it calls") {
    CHECK(run(support::queue(), 3) == 3);
}

TEST_CASE("a bad statement changes nothing") {
    const nd::queue& q = support::queue();
    nd::array<int> a(q, numbers{1, 2, 3}), shorter(q, {2});
    CHECK(support::message_of<nd::argument_error>([&] { nd::run(q, nd::assign(a, a + a), nd::assign(shorter, a)); }) ==
          "nd::assign needs equal extents, but the source has 3 and the destination 2; slice or reshape one of them");
    const nd::queue other = support::queue_in_another_context();
    const nd::array<int> foreign(other, {2});
    CHECK_THROWS_AS(nd::run(q, nd::assign(a, a + a), nd::assign(shorter, foreign)), nd::argument_error);
    CHECK(a.to_vector() == numbers{1, 2, 3});
}

TEST_CASE("NDSAFE_TRACE shows which statements share a pass, and the scratch") {
    const support::scoped_variable tracing{"NDSAFE_TRACE", "1"};
    const nd::queue q;
    nd::array<int> a(q, {1000}), b(q, {1000}), c(q, {1000});
    const std::string printed =
        support::printed_by([&] { nd::run(q, nd::assign(a, a + a), nd::assign(c, c.flip(0)), nd::assign(b, a + b)); });
    const std::size_t second = printed.find("ndsafe: nd::run: statement 2 of 3 by itself over 1000\n");
    CHECK(printed.find("ndsafe: nd::run: statements 1 and 3 of 3 in one pass over 1000\n") == 0);
    CHECK(printed.find("launch of the statements of nd::run") < second);
    CHECK(printed.find("ndsafe: scratch of 4000 bytes\n", second) != std::string::npos);
}

} // namespace run_tests
