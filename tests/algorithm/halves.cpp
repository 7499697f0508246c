#include <ndsafe.hpp>

#include "support/errors.hpp"
#include "support/half_oracle.hpp"
#include "support/random.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace half_element_tests {

namespace nd = ndsafe;
using halves = std::vector<nd::half>;
using floats = std::vector<float>;
using doubles = std::vector<double>;

constexpr float infinity = std::numeric_limits<float>::infinity(),
                not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class Left, class Right>
using sum_of = typename decltype(std::declval<Left>() + std::declval<Right>())::value_type;

static_assert(std::same_as<sum_of<nd::array<nd::half>, nd::array<nd::half>>, float>);
static_assert(std::same_as<sum_of<nd::array<nd::half>, double>, float>);
static_assert(std::same_as<sum_of<nd::array<int>, nd::half>, float>);
static_assert(std::same_as<sum_of<nd::array<double>, nd::array<nd::half>>, double>);
static_assert(std::same_as<sum_of<nd::array<nd::float4>, nd::half>, nd::float4>);
static_assert(std::same_as<nd::reduce_result<halves, nd::sum_t>, float>);
static_assert(std::same_as<nd::reduce_result<halves, nd::maximum_t>, nd::half>);

doubles values_of(const halves& numbers) {
    doubles values;
    for (const nd::half number : numbers)
        values.push_back(support::value_of(number));
    return values;
}

/// Of both signs, so that their bits are in another order than their values.
halves random_halves(std::size_t count) {
    support::random_source random;
    halves numbers(count);
    for (nd::half& number : numbers)
        number = random.real(-50, 100);
    return numbers;
}

TEST_CASE("halves are computed as floats, and a copy rounds those") {
    const nd::queue& q = support::small_device();
    const halves host = random_halves(20'003);
    const nd::array<nd::half> a(q, host);
    nd::array<nd::half> result(q, a.extent());
    nd::copy(q, -a.flip(0) + a * nd::half{0.5}, result);
    doubles expected;
    for (std::size_t k = 0; k < host.size(); ++k)
        expected.push_back(support::nearest_half(float{host[k]} / 2 - float{host[host.size() - 1 - k]}));
    CHECK(values_of(result.to_vector()) == expected);
}

TEST_CASE("a copy converts between floats and halves, also from and to a plain host range") {
    const nd::queue& q = support::queue();
    nd::array<nd::half, 2> square(q, {2, 2});
    nd::copy(q, floats{1, 2049, -1e6F, 0x1p-24F}, square);
    floats back(4);
    nd::copy(q, square.permute({1, 0}), back);
    CHECK(back == floats{1, -infinity, 2048, 0x1p-24F});
}

TEST_CASE("a cast takes the value of a half, and saturates as from a float") {
    const nd::queue& q = support::queue();
    CHECK(nd::evaluate(q, nd::cast<std::int8_t>(halves{-1.75, 300, -infinity, not_a_number})).to_vector() ==
          std::vector<std::int8_t>{-1, 127, -128, 0});
    CHECK(values_of(nd::evaluate(q, nd::cast<nd::half>(std::vector{-3, 2051, 70'000})).to_vector()) ==
          doubles{-3, 2052, infinity});
}

TEST_CASE("single values become halves where they fit") {
    const nd::queue& q = support::queue();
    const auto scaled = NDSAFE_LAMBDA([](float x, nd::half scale) -> nd::half { return x * scale; });
    const halves source{1.5, -2};
    const auto picked = nd::gather(source, std::vector{1, 7, 0}, nd::fill_with(0.25));
    CHECK(values_of(nd::evaluate(q, nd::map(scaled, picked, 3)).to_vector()) == doubles{-6, 0.75, 4.5});
    CHECK_THROWS_AS(nd::map(scaled, source, 1e5), nd::argument_error);
    CHECK_THROWS_AS(nd::map(scaled, source, 1e-9), nd::argument_error);
    CHECK_THROWS_AS(nd::gather(source, std::vector{0}, nd::fill_with(65'520)), nd::argument_error);
}

TEST_CASE("a sum of halves is as accurate as one of floats") {
    const nd::queue& q = support::small_device();
    constexpr std::size_t width = 301, height = 700;
    const halves host = random_halves(width * height);
    const nd::array<nd::half, 2> grid(q, {width, height}, host);
    doubles columns(width);
    for (std::size_t k = 0; k < host.size(); ++k)
        columns[k % width] += support::value_of(host[k]);
    CHECK(nd::reduce(q, grid) == doctest::Approx(std::accumulate(columns.begin(), columns.end(), 0.0)).epsilon(1e-6));

    halves rounded(width);
    nd::reduce(q, grid, nd::sum, nd::axis<1>, rounded);
    const floats sums = nd::reduce(q, grid, nd::sum, nd::tiles{1, height}).to_vector();
    for (std::size_t x = 0; x < width; ++x) {
        CHECK(sums[x] == doctest::Approx(columns[x]).epsilon(1e-6));
        CHECK(support::value_of(rounded[x]) == support::nearest_half(sums[x]));
    }
}

TEST_CASE("a product of halves may leave their range, and one of none is 1") {
    const nd::queue& q = support::queue();
    CHECK(nd::reduce(q, halves{1024, -1024, 3}, nd::product) == -3 * 0x1p20F);
    halves result(1);
    nd::reduce(q, halves{}, nd::product, result);
    CHECK(values_of(result) == doubles{1});
}

TEST_CASE("halves are ordered by their values, and NaN propagates") {
    const nd::queue& q = support::queue();
    halves host = random_halves(5000);
    host[77] = host[4000] = -60;
    CHECK(support::value_of(nd::reduce(q, host, nd::minimum)) == -60);
    CHECK(nd::reduce(q, host, nd::arg_min) == nd::extremum<nd::half, 1>{-60, nd::index{77}});
    host[1234] = host[4321] = not_a_number;
    CHECK(std::isnan(support::value_of(nd::reduce(q, host, nd::minimum))));
    CHECK(nd::reduce(q, host, nd::arg_min).index.x() == 1234);
}

TEST_CASE("a fold's trial judges halves by their values") {
    const nd::queue& q = support::queue();
    const halves host = random_halves(3000);
    // Its order shows, but by only a few roundings.
    const auto decay = NDSAFE_LAMBDA([](nd::half a, nd::half b) -> nd::half { return 0.96875F * a + b; });
    CHECK(nd::reduce(q, host, nd::fold(0, decay)) == std::accumulate(host.begin(), host.end(), nd::half{0}, decay));
    CHECK_THROWS_AS(nd::fold(1e6, decay), nd::argument_error);

    // Rounding alone does not make it serial, in which a sum of halves would stop at 4,096.
    const auto add = NDSAFE_LAMBDA([](nd::half a, nd::half b) -> nd::half { return a + b; });
    halves terms;
    for (int k = 0; k < 8192; ++k)
        terms.push_back(1 + k % 1024 / 1024.0);
    CHECK(support::value_of(nd::reduce(q, terms, nd::fold(0, add))) == doctest::Approx(12'284).epsilon(0.05));
}

TEST_CASE("halves scatter, and are rounded once however many meet") {
    const nd::queue& q = support::queue();
    halves bins{0.5, -1, 7};
    nd::scatter(q, nd::constant(nd::extent{3000}, nd::half{1}), std::vector<int>(3000, 1), bins, nd::sum);
    CHECK(values_of(bins) == doubles{0.5, 3000, 7});
    nd::scatter(q, halves{-2, -3, 9}, std::vector{0, 0, 2}, bins, nd::minimum);
    CHECK(values_of(bins) == doubles{-3, 3000, 7});
    nd::scatter(q, halves{4}, std::vector{1}, bins);
    CHECK(values_of(bins) == doubles{-3, 4, 7});
}

/// Blending `floats` gives `exact`, which rounding may have moved by a little. A half is within one rounding of that.
void check_blend(const halves& blended, const floats& exact) {
    REQUIRE(blended.size() == exact.size());
    int mistakes = 0;
    for (std::size_t k = 0; k < exact.size(); ++k)
        mistakes += std::abs(support::value_of(blended[k]) - exact[k]) <= std::abs(exact[k]) * 0x1p-11 + 1e-4 ? 0 : 1;
    CHECK(mistakes == 0);
}

TEST_CASE("halves are resized as floats") {
    const nd::queue& q = support::small_device();
    const nd::array<nd::half, 2> image(q, {131, 90}, random_halves(131 * 90));
    const auto wide = nd::evaluate(q, nd::cast<float>(image));
    const auto check = [&](const nd::extent<2>& size, const nd::interpolation& method) {
        check_blend(nd::evaluate(q, nd::interpolate(image, size, method)).to_vector(),
                    nd::evaluate(q, nd::interpolate(wide, size, method)).to_vector());
    };
    check({200, 150}, nd::cubic);
    check({20, 17}, nd::area);
}

struct reading {
    std::array<nd::half, 2> levels;
    std::uint16_t count;
};
NDSAFE_STRUCT(reading, levels, count)

TEST_CASE("pixels of halves are weighted by their alpha") {
    using pixel = std::array<nd::half, 2>;
    std::vector<pixel> source;
    for (int k = 0; k < 64 * 32; ++k) // the colour of a transparent pixel counts for nothing
        source.insert(source.end(), {{-3, 0.5}, {infinity, 0}});
    const nd::array<pixel, 2> image(support::small_device(), {64, 64}, source);
    const auto means =
        nd::evaluate(support::small_device(), nd::interpolate(image, {32, 32}, nd::area, nd::alpha_weighted));
    CHECK(means.to_vector() == std::vector<pixel>(32 * 32, {-3, 0.25}));
}

TEST_CASE("a struct's halves are blended as numbers, beside integers of their size") {
    const nd::queue& q = support::queue();
    const std::vector<reading> source{{{-1, 1000}, 10}, {{4, 0.5}, 20}};
    const reading sampled = nd::evaluate(q, nd::sample(source, halves{0.5})).to_vector()[0];
    const reading resized = nd::evaluate(q, nd::interpolate(source, {1}, nd::area)).to_vector()[0];
    for (const reading& mean : {sampled, resized}) {
        CHECK(values_of({mean.levels[0], mean.levels[1]}) == doubles{1.5, 500.25});
        CHECK(mean.count == 15);
    }
}

} // namespace half_element_tests
