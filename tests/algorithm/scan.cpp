#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/random.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace scan_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::message_of;
using support::queue;

template <class T>
std::vector<T> drawn(index_t count, index_t lowest, index_t highest) {
    support::random_source random;
    std::vector<T> numbers(static_cast<std::size_t>(count));
    for (T& number : numbers)
        number = static_cast<T>(random.between(lowest, highest));
    return numbers;
}

template <class Result, class T>
std::vector<Result> prefix_sums(const std::vector<T>& numbers, bool is_exclusive = false) {
    std::vector<Result> sums(numbers.size());
    const auto add = [](Result a, Result b) { return static_cast<Result>(a + b); };
    if (is_exclusive)
        std::exclusive_scan(numbers.begin(), numbers.end(), sums.begin(), Result{}, add);
    else
        std::inclusive_scan(numbers.begin(), numbers.end(), sums.begin(), add, Result{});
    return sums;
}

TEST_CASE("scans of ints of any size, in place too" * doctest::test_suite("small")) {
    // Small groups make small tiles, and so several levels to look back through.
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_group_size = 4; });
    for (const index_t size : {0, 1, 3, 4, 113, 1'027, 9'001}) {
        CAPTURE(size);
        const std::vector<int> numbers = drawn<int>(size, -1000, 1000);
        nd::array<int> a(q, numbers), sums(q, {size});
        nd::inclusive_scan(q, a, sums);
        CHECK(sums.to_vector() == prefix_sums<int>(numbers));
        nd::exclusive_scan(q, a, a);
        CHECK(a.to_vector() == prefix_sums<int>(numbers, true));
    }
}

TEST_CASE("a scan is one launch that fuses its source, however often the board is used") {
    const std::vector<int> numbers = drawn<int>(300'007, 0, 9);
    const nd::array<int> a(queue(), numbers);
    nd::array<std::int64_t> counts(queue(), a.extent());
    std::vector<int> flags(numbers.size());
    for (int round = 0; round < 300; ++round) {
        const support::activity seen{queue()};
        const index_t size = round % 50 == 0 ? a.size() : 20'000 + round;
        nd::exclusive_scan(queue(), a.slice({0}, {size}) > round % 9, counts.slice({0}, {size}));
        REQUIRE(seen.launches() == 1);
        REQUIRE(seen.allocations() == 0);
        flags.resize(static_cast<std::size_t>(size));
        for (std::size_t k = 0; k < flags.size(); ++k)
            flags[k] = numbers[k] > round % 9 ? 1 : 0;
        std::vector<std::int64_t> found(flags.size());
        nd::copy(queue(), counts.slice({0}, {size}), found);
        REQUIRE(found == prefix_sums<std::int64_t>(flags, true));
    }
}

TEST_CASE("each float prefix is as accurate as a sum, with the same bits every time") {
    support::random_source random;
    std::vector<float> numbers(2'000'003);
    for (float& number : numbers)
        number = static_cast<float>(random.real(0, 1));
    const nd::array<float> a(queue(), numbers);
    nd::array<float> sums(queue(), a.extent());
    nd::inclusive_scan(queue(), a, sums);
    const std::vector<float> first = sums.to_vector();
    const std::vector<double> exact = prefix_sums<double>(numbers);
    double worst = 0;
    for (std::size_t k = 0; k < exact.size(); ++k)
        worst = std::max(worst, std::abs(first[k] - exact[k]) / exact[k]);
    CHECK(worst < 1e-7);
    for (int again = 0; again < 3; ++again) {
        nd::inclusive_scan(queue(), a, sums);
        CHECK(sums.to_vector() == first);
    }
}

TEST_CASE("infinity and NaN reach the later prefixes only") {
    constexpr float inf = std::numeric_limits<float>::infinity();
    std::vector<float> numbers(20'000, 1), sums(numbers.size());
    numbers[100] = inf;
    numbers[15'000] = -inf;
    nd::inclusive_scan(queue(), numbers, sums);
    CHECK(sums[99] == 100);
    CHECK(sums[14'999] == inf);
    CHECK(std::isnan(sums[15'000]));
    CHECK(std::isnan(sums.back()));
    nd::exclusive_scan(queue(), std::vector{3.0F, 1.0F, 2.0F}, nd::view_of(sums).slice({0}, {3}), nd::minimum);
    CHECK(std::vector(sums.begin(), sums.begin() + 3) == std::vector{inf, 3.0F, 1.0F});
}

TEST_CASE("a prefix that does not fit is an error, unless it is not stored or both sides are unsigned") {
    constexpr int most = std::numeric_limits<int>::max();
    std::vector<int> numbers(10'000), sums(numbers.size());
    numbers[5] = numbers.back() = most;
    nd::exclusive_scan(queue(), numbers, sums);
    CHECK(sums.back() == most);
    CHECK(message_of<nd::bounds_error>([&] { nd::inclusive_scan(queue(), numbers, sums); }) ==
          "signed overflow in nd::inclusive_scan: the total does not fit in int32_t");

    const std::vector<std::uint8_t> bytes = drawn<std::uint8_t>(999, 0, 255);
    std::vector<std::uint8_t> wrapped(bytes.size());
    nd::inclusive_scan(queue(), bytes, wrapped);
    CHECK(wrapped == prefix_sums<std::uint8_t>(bytes));
}

/// The inclusive or exclusive scan of a few numbers.
template <class Stored, bool IsExclusive = false, class T, class Operation = nd::sum_t>
std::vector<Stored> scanned(const std::vector<T>& numbers, Operation operation = {}) {
    std::vector<Stored> results(numbers.size());
    if constexpr (IsExclusive)
        nd::exclusive_scan(queue(), numbers, results, operation);
    else
        nd::inclusive_scan(queue(), numbers, results, operation);
    return results;
}

TEST_CASE("results are converted to the destination's type, where converting the elements would spoil them") {
    CHECK(scanned<float>(std::vector{16'777'217, -16'777'216, 1}) == std::vector<float>{16'777'216, 1, 2});
    CHECK(scanned<float>(std::vector{1e-50, 1e50, 2.0}, nd::product) == std::vector<float>{0, 1, 2});
    CHECK(scanned<nd::half>(std::vector{16'777'217, -16'777'216})[1] == 1);
    CHECK(scanned<nd::float2>(std::vector<nd::int2>{{16'777'217, 1}, {-16'777'216, 1}})[1] == nd::float2{1, 2});
    CHECK(scanned<std::complex<float>>(std::vector<std::complex<double>>{{1e8 + 1, 1}, {-1e8, 1}})[1] ==
          std::complex{1.0F, 2.0F});
    CHECK(scanned<int, true>(std::vector<std::uint8_t>{255, 3, 5}, nd::minimum) ==
          std::vector{std::numeric_limits<int>::max(), 255, 3});

    const std::vector<unsigned> factors(3, 1U << 22U);
    CHECK(scanned<std::int64_t, true>(factors, nd::product).back() == std::int64_t{1} << 44);
    CHECK_THROWS_AS(scanned<std::int64_t>(factors, nd::product), nd::bounds_error);
    CHECK(scanned<int>(std::vector<std::uint64_t>{1, 2, 5}) == std::vector{1, 3, 8});
    CHECK_THROWS_AS(scanned<int>(std::vector<std::uint64_t>{1, ~std::uint64_t{0}, 5}), nd::bounds_error);
}

TEST_CASE("a source of another type may overlap the destination, which may be transposed") {
    nd::array<int> numbers(queue(), std::vector{3, 0, 5, 2});
    const support::activity seen{queue()};
    nd::exclusive_scan(queue(), numbers > 0, numbers);
    CHECK(seen.allocations() == 0);
    CHECK(numbers.to_vector() == std::vector{0, 1, 1, 2});
    nd::inclusive_scan(queue(), numbers.flip(0) > 0, numbers);
    CHECK(numbers.to_vector() == std::vector{1, 2, 3, 3});

    nd::array<nd::half> halves(queue(), std::vector{nd::half{1}, nd::half{2}});
    nd::inclusive_scan(queue(), halves, halves);
    CHECK(halves.to_vector()[1] == 3);

    nd::array<std::uint8_t, 2> bytes(queue(), {3, 2});
    nd::copy(queue(), std::vector<std::uint8_t>{1, 2, 3, 200, 100, 50}, bytes);
    nd::array<int, 2> sums(queue(), {2, 3});
    nd::inclusive_scan(queue(), bytes, sums.permute({1, 0}), nd::axis<0>);
    CHECK(sums.to_vector() == std::vector{1, 200, 3, 300, 6, 350});
}

TEST_CASE("an integral image of bytes, and a whole scan of a view with gaps") {
    constexpr index_t width = 301, height = 270;
    const std::vector<std::uint8_t> pixels = drawn<std::uint8_t>(width * height, 0, 255);
    nd::array<std::uint8_t, 2> image(queue(), {width, height});
    nd::copy(queue(), pixels, image);
    nd::array<double, 2> sums(queue(), image.extent());
    nd::inclusive_scan(queue(), image, sums, nd::axis<0>);
    nd::inclusive_scan(queue(), sums, sums, nd::axis<1>);
    std::vector<double> expected(pixels.size());
    for (index_t y = 0; y < height; ++y) {
        double row = 0;
        for (index_t k = y * width; k < (y + 1) * width; ++k)
            expected.data()[k] = (row += pixels.data()[k]) + (y > 0 ? expected.data()[k - width] : 0);
    }
    CHECK(sums.to_vector() == expected);

    std::vector<int> corner(6);
    nd::inclusive_scan(queue(), image.slice({0, 0}, {3, 2}), corner);
    CHECK(corner ==
          prefix_sums<int>(std::vector{pixels[0], pixels[1], pixels[2], pixels[301], pixels[302], pixels[303]}));
}

TEST_CASE("a fold keeps its order, and one that is not associative is taken from the left") {
    // Each pair is the map x -> a x + b, modulo 2^32.
    constexpr auto then = NDSAFE_LAMBDA([](nd::uint2 f, nd::uint2 g) { return nd::uint2{f.x * g.x, f.y * g.x + g.y}; });
    std::vector<nd::uint2> maps, expected(30'000), found(30'000);
    for (const unsigned number : drawn<unsigned>(30'000, 0, 1 << 30))
        maps.push_back({number | 1U, number >> 7U});
    std::inclusive_scan(maps.begin(), maps.end(), expected.begin(), then, nd::uint2{3, 4});
    nd::inclusive_scan(queue(), maps, found, nd::fold{nd::uint2{3, 4}, then});
    CHECK(found == expected);

    constexpr auto fade = NDSAFE_LAMBDA([](int total, int x) { return total / 2 + x; });
    const std::vector<int> numbers = drawn<int>(10'000, 0, 1000);
    std::vector<int> faded(numbers.size()), serial;
    for (int total = 64; const int number : numbers)
        serial.push_back(std::exchange(total, fade(total, number)));
    nd::exclusive_scan(queue(), numbers, faded, nd::fold{64, fade});
    CHECK(faded == serial);
}

TEST_CASE("a scan reads its source first, and refuses other extents") {
    const std::vector<int> numbers = drawn<int>(20'000, -9, 9);
    nd::array<int> a(queue(), numbers);
    CHECK(message_of<nd::argument_error>([&] { nd::inclusive_scan(queue(), a, a.slice({0}, {7})); }) ==
          "nd::inclusive_scan needs equal extents, but the source has 20000 and the destination 7; slice or reshape "
          "one of them");
    nd::inclusive_scan(queue(), a.flip(0), a);
    CHECK(a.to_vector() == prefix_sums<int>(std::vector(numbers.rbegin(), numbers.rend())));
}

TEST_CASE("a scan of more than 2^32 elements" * doctest::test_suite("large")) {
    constexpr index_t size = (index_t{1} << 32) + 100'003;
    nd::array<std::uint8_t> sums(queue(), {size});
    nd::exclusive_scan(queue(), nd::constant(sums.extent(), std::uint8_t{3}), sums);
    const auto expected = NDSAFE_LAMBDA([](nd::index<1> i) { return static_cast<std::uint8_t>(3 * i.x()); });
    CHECK(nd::reduce(queue(), sums != nd::generate(sums.extent(), expected)) == 0);
}

} // namespace scan_tests
