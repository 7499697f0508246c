#include <ndsafe.hpp>

#include "support/random.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace complex_element_tests {

namespace nd = ndsafe;
using namespace std::complex_literals;
using single = std::complex<float>;
using precise = std::complex<double>;
using singles = std::vector<single>;

template <class Left, class Right>
using product_of = typename decltype(std::declval<Left>() * std::declval<Right>())::value_type;

template <class Left, class Right>
concept multiplies = requires(Left left, Right right) { left* right; };

static_assert(std::same_as<product_of<nd::array<single>, double>, single>);
static_assert(std::same_as<product_of<precise, nd::array<single>>, single>);
static_assert(std::same_as<product_of<nd::array<nd::half>, precise>, single>);
static_assert(std::same_as<product_of<nd::array<int>, precise>, precise>);
static_assert(std::same_as<product_of<nd::array<single>, nd::array<double>>, precise>);
static_assert(std::same_as<product_of<nd::array<long>, nd::array<single>>, single>);
static_assert(!multiplies<nd::array<single>, nd::float2> && !multiplies<nd::array<nd::float2>, single>);
static_assert(!nd::reduces<nd::maximum_t, single> && !nd::reduces<nd::arg_min_t, precise>);

/// They lie on the unit circle, so that a product of many stays in range.
singles random_turns(std::size_t count) {
    support::random_source random;
    singles turns(count);
    for (single& turn : turns)
        turn = single{std::polar(1.0, random.real(-1, 2))};
    return turns;
}

TEST_CASE("complex numbers combine with each other and with real ones") {
    const nd::queue& q = support::small_device();
    const singles host = random_turns(10'001);
    const nd::array<single> z(q, host);
    const auto weights = nd::cast<nd::half>(nd::constant(z.extent(), 3));
    const singles result = nd::evaluate(q, (-z * z.flip(0) + weights) / (z - 2.0i)).to_vector();
    double worst = 0;
    for (std::size_t k = 0; k < host.size(); ++k) {
        const precise a = host[k], b = host[host.size() - 1 - k];
        worst = std::max(worst, std::abs(precise{result[k]} - (-a * b + 3.0) / (a - 2.0i)));
    }
    CHECK(worst < 2e-6);
    CHECK_THROWS_AS(z - 1e300i, nd::argument_error);
}

TEST_CASE("real numbers and other precisions convert to complex ones") {
    const nd::queue& q = support::queue();
    const auto turned = NDSAFE_LAMBDA([](precise a, precise b, precise c) {
        return precise{a.real() - b.imag() + c.real(), a.imag() + b.real() + c.imag()};
    });
    const auto picked = nd::gather(singles{{1, 2}}, std::vector{0, 5}, nd::fill_with(0.5));
    const auto sum = nd::map(turned, picked, std::vector{10, 20}, 100);
    CHECK(nd::evaluate(q, nd::cast<single>(sum)).to_vector() == singles{{101, 12}, {100.5, 20}});
    CHECK(nd::evaluate(q, nd::cast<single>(std::vector{-3})).to_vector() == singles{{-3, 0}});
}

TEST_CASE("complex numbers add up accurately, whole and along an axis") {
    const nd::queue& q = support::small_device();
    constexpr std::size_t width = 3000, height = 40;
    const singles host = random_turns(width * height);
    const nd::array<single, 2> grid(q, {width, height}, host);
    const singles rows = nd::reduce(q, grid, nd::sum, nd::axis<0>).to_vector();
    precise total = 0;
    for (std::size_t y = 0; y < height; ++y) {
        const precise row = std::accumulate(&host[y * width], &host[y * width] + width, precise{},
                                            [](precise sum, single term) { return sum + precise{term}; });
        CHECK(std::abs(precise{rows[y]} - row) < 1e-6 * width);
        total += row;
    }
    CHECK(std::abs(precise{nd::reduce(q, grid)} - total) < 1e-6 * width * height);
}

TEST_CASE("a product of complex numbers is not one of each part") {
    const nd::queue& q = support::queue();
    const singles host = random_turns(5000);
    precise exact = 1;
    for (const single factor : host)
        exact *= precise{factor};
    CHECK(std::abs(precise{nd::reduce(q, host, nd::product)} - exact) < 1e-3);
    CHECK(nd::reduce(q, singles{}, nd::product) == single{1});
    const auto multiply = NDSAFE_LAMBDA([](precise a, precise b) { return a * b; });
    CHECK(std::abs(nd::reduce(q, host, nd::fold(2.0i, multiply)) - 2.0i * exact) < 1e-11);
}

TEST_CASE("a scatter adds both parts, even of values that it overwrites") {
    const nd::queue& q = support::queue();
    nd::array<single> bins(q, singles{{1, 2}, {10, 20}, {100, 200}});
    nd::scatter(q, bins * 1.0if, std::vector{2, 0, 2}, bins, nd::sum);
    CHECK(bins.to_vector() == singles{{-19, 12}, {10, 20}, {-102, 301}});
}

struct echo {
    single amplitude;
    nd::half strength;
};
NDSAFE_STRUCT(echo, amplitude, strength)

TEST_CASE("complex numbers are blended part by part, also as members") {
    const nd::queue& q = support::queue();
    CHECK(nd::evaluate(q, nd::sample(singles{{1, 8}, {5, -4}}, std::vector{0.25F})).to_vector() == singles{{2, 5}});

    const std::vector<echo> echoes{{{1, 8}, 3}, {{5, -4}, 1}, {{7, 7}, 0}, {{9, 9}, 0}};
    const std::vector<echo> means =
        nd::evaluate(q, nd::interpolate(echoes, {2}, nd::area, nd::alpha_weighted)).to_vector();
    CHECK(means[0].amplitude == single{2, 5});
    CHECK(float{means[0].strength} == 2);
    CHECK(means[1].amplitude == single{});
}

TEST_CASE("text that is read at run time can be given the operators of complex numbers") {
    constexpr const nd::detail::type& signature = nd::detail::type_of<single(single)>;
    const char* const square = "[](std::complex<float> z) { return z * z; }";
    CHECK_NOTHROW(nd::detail::define(square, "square", signature, {}, {}, nd::detail::library_modules<single>));
    CHECK_THROWS_AS(nd::detail::define(square, "square", signature), nd::source_error);
}

} // namespace complex_element_tests
