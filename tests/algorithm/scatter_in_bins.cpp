#include <ndsafe.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

// Many values and a small destination. scatter_sum.cpp tests the accuracy of such sums.

namespace scatter_in_bins_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::tabulate;
using ints = std::vector<int>;

constexpr auto plus = [](auto a, auto b) { return a + b; };
constexpr auto least = [](auto a, auto b) { return std::min(a, b); };
constexpr auto greatest = [](auto a, auto b) { return std::max(a, b); };

/// Some bins get most of the values, and the last gets none.
template <class T, class Operation, class Combine>
void check_combining(Operation operation, Combine combine) {
    support::random_source random;
    const index_t bins = random.between(3, 60), size = random.between(1024, 3000);
    const auto any_value = [&](index_t) { return random.between(std::is_signed_v<T> ? -50 : 0, 50); };
    const std::vector<T> values = tabulate<T>(size, any_value);
    const ints indices = tabulate<int>(size, [&](index_t) { return random.between(0, random.between(0, bins - 2)); });
    std::vector<T> found = tabulate<T>(bins, any_value), expected = found;
    nd::scatter(support::queue(), values, indices, found, operation);
    for (std::size_t k = 0; k < values.size(); ++k)
        expected.data()[indices[k]] = static_cast<T>(combine(expected.data()[indices[k]], values[k]));
    CHECK(found == expected);
}

TEST_CASE("many values combine in a small destination" * doctest::test_suite("small")) {
    check_combining<int>(nd::sum, plus);
    check_combining<float>(nd::sum, plus);
    check_combining<float>(nd::maximum, greatest);
}

/// Each of two bins gets its own end of the type 2000 times, and then what takes that back.
template <class T>
void check_overflow() {
    constexpr T most = std::numeric_limits<T>::max();
    const nd::queue& q = support::queue();
    const std::vector<T> values =
        tabulate<T>(8000, [](index_t k) { return (k < 4000) == (k % 2 == 0) ? most : -most; });
    const ints indices = tabulate<int>(8000, [](index_t k) { return k % 2; });
    std::vector<T> bins{most, -most - 1};
    nd::scatter(q, values, indices, bins, nd::sum);
    CHECK(bins == std::vector<T>{most, -most - 1});

    // These sums wrap round to where they started.
    const std::vector<T> quarters(8192, most / 2 + 1);
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::scatter(q, quarters, ints(8192, 1), bins, nd::sum);
          }).starts_with("signed overflow in nd::scatter: the total does not fit"));
}

TEST_CASE("a signed sum of many values overflows only if its total does") {
    check_overflow<int>();
    check_overflow<std::int8_t>();
}

TEST_CASE("many values of any type combine in a small destination" * doctest::test_suite("large")) {
    check_combining<std::uint8_t>(nd::sum, plus);
    check_combining<std::int16_t>(nd::sum, plus);
    check_combining<std::int64_t>(nd::sum, plus);
    check_combining<std::uint64_t>(nd::sum, plus);
    check_combining<double>(nd::sum, plus);
    check_combining<std::int8_t>(nd::maximum, greatest);
    check_combining<std::uint16_t>(nd::minimum, least);
    check_combining<std::uint32_t>(nd::maximum, greatest);
    check_combining<std::int64_t>(nd::minimum, least);
    check_combining<std::uint64_t>(nd::minimum, least);
    check_combining<double>(nd::minimum, least);
    check_overflow<std::int64_t>();
}

TEST_CASE("infinities and NaN propagate among many values") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    std::vector<float> values(2000, 1);
    const ints indices = tabulate<int>(2000, [](index_t k) { return k % 4; });
    values[400] = values[801] = infinity;
    values[1201] = -infinity;
    values[1002] = std::numeric_limits<float>::quiet_NaN();
    std::vector<float> sums{0, 0, 0, 0, -0.0F}, peaks = sums;
    nd::scatter(support::queue(), values, indices, sums, nd::sum);
    nd::scatter(support::queue(), values, indices, peaks, nd::maximum);
    CHECK((sums[0] == infinity && std::isnan(sums[1]) && std::isnan(sums[2]) && sums[3] == 500));
    CHECK((peaks[0] == infinity && peaks[1] == infinity && std::isnan(peaks[2]) && peaks[3] == 1));
    std::vector<float> troughs(4, 5);
    nd::scatter(support::queue(), values, indices, troughs, nd::minimum);
    CHECK((troughs[0] == 1 && troughs[1] == -infinity && std::isnan(troughs[2]) && troughs[3] == 1));
    CHECK((std::signbit(sums[4]) && std::signbit(peaks[4])));
}

TEST_CASE("many values go to any view, and a bad index among them is reported" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    std::vector<nd::int2> indices = tabulate<nd::int2>(1200, [](index_t k) { return nd::int2{k % 3, k % 2}; });
    indices[700] = {3, 0}; // which would have the number of (0, 1)
    nd::array<std::uint32_t, 2> whole(q, {3, 4});
    nd::scatter(q, nd::constant(nd::extent{1200}, 1U), indices, whole.slice({1, 1}, {2, 3}).permute({1, 0}), nd::sum);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) ==
          "out-of-bounds write in nd::scatter: destination(3, 0) with extent 3x2, at item 700");
    CHECK(whole.to_vector() == std::vector<std::uint32_t>{0, 0, 0, 0, 200, 200, 0, 199, 200, 0, 200, 200});
}

} // namespace scatter_in_bins_tests
