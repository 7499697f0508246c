#include <ndsafe.hpp>

#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace scatter_sum_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::tabulate;

const nd::queue& without_doubles() {
    static const auto* const q =
        support::for_good(support::device_with([](nd::device_limits& limits) { limits.fp64 = false; }));
    return *q;
}

/// A compensated sum in `long double`, and the sum of the magnitudes.
struct exact_sum {
    long double sum = 0, error = 0, magnitudes = 0;

    void add(long double term) {
        const long double next = sum + term;
        error += std::abs(sum) >= std::abs(term) ? (sum - next) + term : (term - next) + sum;
        sum = next;
        magnitudes += std::abs(term);
    }

    template <class T>
    bool admits(T found) const {
        return std::abs(found - (sum + error)) <= (sizeof(T) == 4 ? 1e-6L : 2e-15L) * magnitudes;
    }
};

/// Terms of both signs and many sizes, after one that would swallow each of them.
template <class T>
std::vector<T> awkward_terms(index_t count) {
    return tabulate<T>(count, [](index_t k) {
        const T small = std::numeric_limits<T>::epsilon() / static_cast<T>(3 + k * k % 11);
        return k < 40 ? static_cast<T>(k % 3) - T{0.75} : (k % 5 == 0 ? -small : small);
    });
}

/// Scatters into `used` of `bins` elements, which all start as `old`. Returns how many elements are then wrong.
template <class T>
index_t wrong_bins(const nd::queue& q, const std::vector<T>& values, index_t used, index_t bins, T old) {
    const std::vector<int> indices =
        tabulate<int>(std::ssize(values), [&](index_t k) { return k % used * 7919 % bins; });
    std::vector<T> found(static_cast<std::size_t>(bins), old);
    nd::scatter(q, values, indices, found, nd::sum);

    std::vector<exact_sum> expected(found.size(), {old, 0, std::abs(old)});
    for (std::size_t k = 0; k < values.size(); ++k)
        expected[static_cast<std::size_t>(indices[k])].add(values[k]);
    index_t wrong = 0;
    for (std::size_t k = 0; k < found.size(); ++k)
        wrong += expected[k].admits(found[k]) ? 0 : 1;
    return wrong;
}

template <class T>
void check_accuracy(const nd::queue& q) {
    const std::vector<T> values = awkward_terms<T>(20'000);
    for (const index_t bins : {3, 400'000}) {
        INFO(bins, " bins");
        CHECK(wrong_bins(q, values, 3, bins, T{1}) == 0);
        CHECK(wrong_bins(q, values, 9000, bins, T{0}) == 0);
    }
    const std::vector<T> subnormal(1000, 3 * std::numeric_limits<T>::denorm_min());
    CHECK(wrong_bins(q, subnormal, 2, 3, T{0}) == 0);
    CHECK(wrong_bins(q, std::vector<T>(1000, std::numeric_limits<T>::lowest() / 1024), 2, 3, T{0}) == 0);
}

TEST_CASE("a floating sum by scatter is as accurate as a reduction") {
    check_accuracy<float>(support::queue());
    check_accuracy<double>(support::queue());
    check_accuracy<float>(without_doubles());
}

TEST_CASE("a sum of floats by scatter goes on past 2^24" * doctest::test_suite("large")) {
    const nd::extent count{40'000'000};
    for (const nd::queue& q : {support::queue(), without_doubles()}) {
        nd::array<float> bin(q, {1});
        nd::scatter(q, nd::constant(count, 1.0f), nd::constant(count, 0), bin, nd::sum);
        CHECK(bin.to_vector()[0] == 4e7f);
    }
}

template <class T>
void check_special_values(const nd::queue& q) {
    constexpr T infinity = std::numeric_limits<T>::infinity(), most = std::numeric_limits<T>::max();
    std::vector<T> bins{0, 0, 0, -infinity, 0, -T{0}};
    nd::scatter(q,
                std::vector<T>{1, infinity, infinity, -infinity, 2, std::numeric_limits<T>::quiet_NaN(), 5, most, most},
                std::vector{0, 0, 1, 1, 2, 2, 3, 4, 4}, bins, nd::sum);
    CHECK(bins[0] == infinity);
    CHECK(std::isnan(bins[1]));
    CHECK(std::isnan(bins[2]));
    CHECK(bins[3] == -infinity);
    CHECK(bins[4] == infinity);
    CHECK(std::signbit(bins[5]));
}

TEST_CASE("infinities and NaN propagate through a sum by scatter") {
    check_special_values<float>(support::queue());
    check_special_values<double>(support::queue());
    check_special_values<float>(without_doubles());
}

TEST_CASE("a sum by scatter takes any view, and reports a bad index") {
    const nd::queue& q = support::queue();
    for (const int depth : {4, 4000}) {
        nd::array<float, 3> whole(q, {7, 6, depth});
        const auto view = whole.slice({1, 1, 1}, {5, 4, depth - 1}).flip(0).permute({2, 0, 1});
        const std::vector<nd::int3> indices{{0, 0, 0}, {2, 4, 3}, {0, 5, 0}, {0, 0, 0}, {1, 2, 1}};
        nd::scatter(q, std::vector<float>{1, 2, 4, 8, 16}, indices, view, nd::sum);
        CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) ==
              "out-of-bounds write in nd::scatter: destination(0, 5, 0) with extent " + std::to_string(depth - 1) +
                  "x5x4, at item 2");
        std::vector<float> expected(static_cast<std::size_t>(whole.size()));
        expected[5 + 7 * (1 + 6 * 1)] = 9;
        expected[1 + 7 * (4 + 6 * 3)] = 2;
        expected[3 + 7 * (2 + 6 * 2)] = 16;
        CHECK(whole.to_vector() == expected);
    }
}

TEST_CASE("a sum by scatter needs little memory beside its arrays") {
    constexpr index_t bins = 100'000;
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_allocation = 4 * bins; });
    CHECK(wrong_bins(q, awkward_terms<float>(60'000), 50'000, bins, 1.0f) == 0);

    // A slot for each bin would take two turns, of two launches each.
    const support::activity activity{q};
    CHECK(wrong_bins(q, awkward_terms<float>(100), 50, bins, 1.0f) == 0);
    CHECK(activity.launches() == 3);
}

TEST_CASE("on a GPU, a sum by scatter into many bins takes turns in memory that the queue keeps") {
    constexpr index_t bins = 4'500'000, count = 1'100'000;
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.is_cpu = false; });
    const std::vector<float> values = awkward_terms<float>(count);
    CHECK(wrong_bins(q, values, count / 2, bins, 1.0f) == 0);

    const nd::array<float> on_device(q, values);
    const nd::array<int> indices(q, tabulate<int>(count, [](index_t k) { return k == 9 ? -1 : 4 * k; }));
    nd::array<float> sums(q, {bins});
    const support::activity activity{q};
    nd::scatter(q, on_device, indices, sums, nd::sum);
    CHECK(activity.allocations() == 0);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).ends_with("at item 9"));
}

} // namespace scatter_sum_tests
