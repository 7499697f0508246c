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
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

namespace histogram_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::random_source;
using support::tabulate;
using counts = std::vector<std::int64_t>;

constexpr float infinity = std::numeric_limits<float>::infinity(),
                not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class T>
constexpr bool is_floating = !std::is_integral_v<T>;

template <class T>
long double exactly(T element) {
    return static_cast<std::conditional_t<is_floating<T>, double, T>>(element);
}

/// NumPy's `linspace`, in the type of the elements if they are floating.
template <class T>
std::vector<long double> edges_of(index_t bins, double low, double high) {
    return tabulate<long double>(bins + 1, [&](index_t k) {
        const volatile double offset = static_cast<double>(k) * ((high - low) / static_cast<double>(bins));
        const double edge = k == bins ? high : std::min(low + offset, high);
        return exactly(static_cast<std::conditional_t<is_floating<T>, T, double>>(edge));
    });
}

template <class T>
counts on_host(const std::vector<T>& elements, index_t bins, double low, double high) {
    const std::vector<long double> edges = edges_of<T>(bins, low, high);
    counts found(static_cast<std::size_t>(bins));
    for (const T element : elements) {
        const long double x = exactly(element);
        if (std::isfinite(x) && x >= edges.front() && x <= edges.back())
            ++found.data()[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
    }
    return found;
}

/// Elements at the edges, next to them, between them and beyond them, and the type's ends.
template <class T>
std::vector<T> awkward_elements(random_source& random, index_t size, const std::vector<long double>& edges) {
    const long double lowest = exactly(std::numeric_limits<T>::lowest()),
                      highest = exactly(std::numeric_limits<T>::max());
    return tabulate<T>(size, [&](index_t) {
        long double x = edges.data()[random.between(0, std::ssize(edges) - 1)];
        const long double step = is_floating<T> ? x * exactly(std::numeric_limits<T>::epsilon()) * 0.6L : 1;
        x += random.one_in(3) ? random.real(-0.1, 0.1) * (edges.back() - edges.front()) : step * random.between(-2, 2);
        if (random.one_in(50)) x = random.one_of({lowest, highest, 0.0L});
        x = std::isnan(x) ? 0 : std::clamp(x, lowest, highest);
        return static_cast<T>(static_cast<std::conditional_t<is_floating<T>, double, T>>(x));
    });
}

template <class T>
void check_bins(const nd::queue& q, random_source& random, index_t size, index_t bins, double low, double high) {
    const std::vector<T> elements = awkward_elements<T>(random, size, edges_of<T>(bins, low, high));
    INFO(size, " ", nd::detail::name_of(nd::detail::type_of<T>), " in ", bins, " bins from ", low, " to ", high);
    CHECK(nd::histogram(q, elements, bins, low, high).to_vector() == on_host(elements, bins, low, high));
}

/// Ranges of any place and width that are about 2^`least_power` to 2^`most_power` in size.
template <class T>
void check_ranges(index_t rounds, index_t most_bins, int least_power, int most_power) {
    random_source random;
    for (index_t round = 0; round < support::cases(rounds); ++round) {
        const double size = std::ldexp(1.0, static_cast<int>(random.between(least_power, most_power)));
        const double low = size * random.one_of({0.0, -1.0, 1.0, random.real(-1, 1)});
        const double width = size * random.one_of({1.0, 2.0, random.real(0.01, 2), std::exp2(random.real(-40, 0))});
        const index_t bins = random.one_of({random.between(1, 10), random.between(1, most_bins), most_bins});
        check_bins<T>(support::small_device(), random, random.between(1, 5000), bins, low, low + width);
    }
}

TEST_CASE("a bin holds its lower edge, and the last one its upper edge too" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const std::vector<float> elements{-0.0F, 0,       0.5,       1,        2.5,       3,
                                      4,     -1e-30F, 4.000001F, infinity, -infinity, not_a_number};
    CHECK(nd::histogram(q, elements, 4, 0, 4).to_vector() == counts{3, 1, 1, 2});
    CHECK(nd::histogram(q, elements, 2, -1, -0.0).to_vector() == counts{0, 3});
    CHECK(nd::histogram(q, std::vector<std::int8_t>{-128, -3, -2, 0, 1, 2, 3}, 2, -2.5, 2).to_vector() == counts{1, 3});
    CHECK(nd::histogram(q, std::vector<float>{}, 3, 0, 1).to_vector() == counts{0, 0, 0});
}

TEST_CASE("the edges of a histogram are rounded as NumPy's are") {
    const nd::queue& q = support::small_device();
    const auto tenth = [](index_t k) { return static_cast<double>(k) / 10; };
    CHECK(nd::histogram(q, tabulate<float>(11, tenth), 10, 0, 1).to_vector() == counts{1, 1, 1, 1, 1, 1, 1, 1, 1, 2});
    CHECK(nd::histogram(q, tabulate<double>(11, tenth), 10, 0, 1).to_vector() == counts{1, 1, 2, 0, 1, 2, 1, 0, 1, 2});
    CHECK(nd::histogram(q, std::vector{0.7F, 0.1F}, 2, 0.7, 0.9).to_vector() == counts{1, 0});
    CHECK(nd::histogram(q, std::vector{0.7F, 0.1F}, 2, 0, 0.1).to_vector() == counts{0, 1});
}

TEST_CASE("a histogram of any range agrees with the host") {
    check_ranges<float>(60, 64, -100, 130);
    check_ranges<int>(60, 64, 0, 33);
    check_ranges<std::uint8_t>(30, 300, 0, 9);
}

TEST_CASE("a histogram of any type and any number of bins agrees with the host" * doctest::test_suite("large")) {
    check_ranges<float>(60, 1000, -149, 130);
    check_ranges<double>(60, 256, -40, 40);
    check_ranges<double>(60, 256, -900, 1020);
    check_ranges<nd::half>(60, 256, -26, 17);
    check_ranges<std::int8_t>(60, 256, 0, 9);
    check_ranges<std::int16_t>(60, 256, 0, 20);
    check_ranges<std::uint32_t>(60, 256, 0, 34);
    check_ranges<std::int64_t>(60, 256, 0, 65);
    check_ranges<std::uint64_t>(60, 256, 50, 65);
    random_source random;
    for (const index_t bins : {index_t{10'000}, index_t{65'536}, nd::max_histogram_bins}) {
        check_bins<float>(support::queue(), random, 300'000, bins, -1, 1.7);
        check_bins<int>(support::queue(), random, 300'000, bins, -1e9, 2e9);
    }
}

TEST_CASE("a histogram keeps within a device's limits" * doctest::test_suite("small")) {
    const nd::queue q = support::device_with([](nd::device_limits& limits) {
        limits.local_memory = 256;
        limits.max_group_size = 12;
        limits.max_groups[0] = 2;
        limits.compute_units = 4;
        limits.fp64 = false;
    });
    random_source random;
    for (const index_t bins : {20, 200, 500})
        check_bins<float>(q, random, 3000, bins, -0.3, 7.1);
}

TEST_CASE("a histogram fuses its source, and checks it") {
    const nd::queue& q = support::small_device();
    const nd::array<int, 2> grid(q, {301, 500}, support::scrambled<int>(301 * 500));
    const auto source = grid.slice({1, 2}, {290, 490}).flip(0) * 3;
    nd::array<std::int64_t> found(q, {30});
    const support::activity activity{q};
    nd::histogram(q, source, 30, 10, 280, found);
    CHECK(activity.launches() == 2); // the first clears the counts
    CHECK(found.to_vector() == on_host(nd::evaluate(q, source).to_vector(), 30, 10, 280));

    nd::histogram(q, grid.slice({1, 2}, {290, 490}).flip(0) * (1 << 30), 30, 10, 280, found);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).starts_with("signed overflow"));
    nd::histogram(q, nd::gather(std::vector{1, 2}, std::vector{0, 2, 1}), 30, 10, 280, found);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) ==
          "out-of-bounds read in nd::gather: source[2] with extent 2, at item 1");
}

TEST_CASE("a histogram counts the elements for which a mask is true") {
    CHECK(nd::histogram(support::queue(), nd::cast<int>(std::vector{1, 5, 7}) > 2, 2, 0, 1).to_vector() ==
          counts{1, 2});
}

TEST_CASE("a histogram overwrites any view, a host range, or its own source") {
    const nd::queue& q = support::queue();
    const std::vector<float> elements{0, 1, 1, 2, 2, 2};
    nd::array<std::int64_t> whole(q, counts(5, -1));
    nd::histogram(q, elements, 3, 0, 3, whole.slice({1}, {3}).flip(0));
    CHECK(whole.to_vector() == counts{-1, 3, 2, 1, -1});
    nd::histogram(q, whole, 5, -1, 4, whole);
    CHECK(whole.to_vector() == counts{2, 0, 1, 1, 1});
    counts host(3, 9);
    nd::histogram(q, elements, 3, 0, 3, host);
    CHECK(host == counts{1, 2, 3});
}

TEST_CASE("bad bins are an argument_error") {
    const std::vector<float> elements{1};
    const auto refusal = [&](index_t bins, double low, double high) {
        return support::message_of<nd::argument_error>(
            [&] { nd::histogram(support::queue(), elements, bins, low, high); });
    };
    CHECK(refusal(0, 0, 1) == "nd::histogram needs from 1 to 1048576 bins, but was given 0");
    CHECK(refusal(-3, 0, 1).ends_with("-3"));
    CHECK(refusal(index_t{1} << 40, 0, 1).ends_with("count into more with nd::scatter and nd::sum"));
    CHECK(refusal(4, 2, 1.5) ==
          "nd::histogram needs a range of finite width whose low end is below its high end, but was given 2 to 1.5");
    CHECK(refusal(4, 1, 1).ends_with("1 to 1"));
    CHECK(refusal(4, 0, infinity).ends_with("0 to inf"));
    CHECK(refusal(4, not_a_number, 1).ends_with("nan to 1"));
    CHECK(refusal(4, -1e308, 1e308).ends_with("-1e+308 to 1e+308"));
    counts three(3);
    CHECK(support::message_of<nd::argument_error>([&] { nd::histogram(support::queue(), elements, 4, 0, 1, three); }) ==
          "nd::histogram has 4 bins, but the destination has extent 3");
}

TEST_CASE("a bin of a histogram counts past 2^32" * doctest::test_suite("large")) {
    constexpr index_t size = (index_t{1} << 32) + 100'003;
    const auto is_last =
        NDSAFE_CLOSURE((size), (nd::index<1> i) { return static_cast<std::uint8_t>(i.x() >= size - 3); });
    CHECK(nd::histogram(support::queue(), nd::generate(nd::extent{size}, is_last), 2, 0, 2).to_vector() ==
          counts{size - 3, 3});
}

} // namespace histogram_tests
