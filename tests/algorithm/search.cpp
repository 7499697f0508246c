#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/random.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace search_tests {

namespace nd = ndsafe;
using nd::index_t;
using places = std::vector<index_t>;

template <class Expression>
places found(const Expression& search) {
    return nd::evaluate(support::queue(), search).to_vector();
}

/// Checks both bounds against the standard library's. `order` is nothing, or `nd::descending`.
template <class T, class Value, class... Order>
void check_bounds(std::vector<T> sorted, const std::vector<Value>& values, Order... order) {
    const auto is_before = [](long double a, long double b) {
        return std::isnan(b) ? !std::isnan(a) : sizeof...(Order) > 0 ? a > b : a < b;
    };
    std::stable_sort(sorted.begin(), sorted.end(), is_before);
    places lower, upper;
    for (const Value value : values) {
        lower.push_back(std::lower_bound(sorted.begin(), sorted.end(), value, is_before) - sorted.begin());
        upper.push_back(std::upper_bound(sorted.begin(), sorted.end(), value, is_before) - sorted.begin());
    }
    CAPTURE(sorted.size());
    const nd::array<T> on_device(support::queue(), sorted);
    const auto both =
        nd::lower_bound(on_device, values, order...) * 10'000 + nd::upper_bound(on_device, values, order...);
    for (std::size_t k = 0; k < lower.size(); ++k) // one kernel finds both
        lower[k] = lower[k] * 10'000 + upper[k];
    CHECK(found(both) == lower);
}

TEST_CASE("bounds among floats of any number, with zeros of both signs and NaN" * doctest::test_suite("small")) {
    constexpr float inf = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
    support::random_source random;
    const auto draw = [&](int count) {
        std::vector<float> numbers;
        while (std::ssize(numbers) < count)
            numbers.push_back(random.one_in(4) ? random.one_of({0.0F, -0.0F, inf, -inf, nan, -nan})
                                               : static_cast<float>(random.between(-20, 20)));
        return numbers;
    };
    for (const int size : {0, 1, 2, 3, 4, 5, 7, 8, 9, 63, 64, 65, 1000, 4095, 4096}) {
        check_bounds(draw(size), draw(203));
        check_bounds(draw(size), draw(203), nd::descending);
    }
    check_bounds(draw(5), draw(0));
}

TEST_CASE("integers of different types compare by value") {
    const std::vector<std::int8_t> small{-128, -1, 0, 0, 5, 127};
    const std::vector<std::uint64_t> large{0, 5, 127, 128, 255, UINT64_MAX};
    check_bounds(small, large);
    check_bounds(large, small, nd::descending);
}

enum class level : std::int8_t { low = -1, middle, high };

TEST_CASE("a single value gives one element, and halves and enums have an order") {
    const std::vector<nd::half> halves{nd::half{-1.0F}, nd::half{0.5F}, nd::half{0.5F}, nd::half{std::nanf("")}};
    CHECK(found(nd::upper_bound(halves, 0.5)) == places{3});
    CHECK(found(nd::lower_bound(std::vector{level::low, level::high}, level::middle)) == places{1});
    CHECK_THROWS_WITH_AS(nd::lower_bound(halves, 1e300), doctest::Contains("nd::lower_bound"), nd::argument_error);
}

TEST_CASE("the result has the extent of the values, and either side may be any view or expression") {
    const nd::queue& q = support::queue();
    const nd::array<int> falling(q, std::vector{50, 40, 30, 20, 10, 0});
    const nd::array<int, 2> grid(q, {3, 2}, std::vector{0, 15, 30, 45, 60, -1});
    const auto search = nd::lower_bound(falling.flip(0) + 1, grid.permute({1, 0}));
    CHECK(search.extent() == nd::extent{2, 3});
    CHECK(found(search) == places{0, 5, 2, 6, 3, 0});
    CHECK(nd::reduce(q, search) == 16);
}

TEST_CASE("elements that are not in order give places within their size") {
    support::random_source random;
    std::vector<float> numbers(1001);
    for (float& x : numbers)
        x = static_cast<float>(random.real(-1, 1));
    for (const index_t place : found(nd::lower_bound(numbers, numbers)))
        CHECK((place >= 0 && place <= 1001));
}

TEST_CASE("more than 2^32 elements are searched, and a few values leave them unevaluated") {
    constexpr index_t size = (index_t{1} << 33) + 5, edge = index_t{1} << 32;
    const auto thirds = NDSAFE_LAMBDA([](nd::index<1> i) { return i.x() / 3; });
    const places values{-1, 0, edge / 3 - 1, edge / 3, edge / 3 + 1, size / 3, size};
    for (const index_t count : {edge - 2, edge - 1, edge, size}) {
        places expected;
        for (const index_t value : values)
            expected.push_back(std::min(3 * value + 3, count));
        CHECK(found(nd::upper_bound(nd::generate(nd::extent{count}, thirds), values)) == expected);
    }
}

TEST_CASE("a costly or nested input is evaluated once") {
    const nd::queue& q = support::queue();
    places numbers(3000);
    for (index_t k = 0; index_t & number : numbers)
        number = k++;
    const nd::array<index_t> ramp(q, numbers);
    nd::expression<index_t> nested = nd::lower_bound(ramp, ramp);
    for (int depth = 0; depth < 20; ++depth) // fused, each element would take 12^21 reads
        nested = nd::lower_bound(nested, ramp);
    CHECK(found(nested) == numbers);

    const auto gathers = [&](const auto& search) {
        const nd::detail::operands run = nd::detail::as_if_unnested(q, search.parts(), search.size());
        return run[nd::detail::input_position(0)].kind == nd::detail::operand_kind::computed;
    };
    CHECK_FALSE(gathers(nd::lower_bound(nd::gather(ramp, ramp), ramp.slice({0}, {1000}))));
    CHECK(gathers(nd::lower_bound(nd::gather(ramp, ramp), 7)));
}

} // namespace search_tests
