#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/fused.hpp"
#include "support/guarded_view.hpp"
#include "support/resize_oracle.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace alpha_weighted_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::fused;

struct color {
    std::uint8_t r, g, b, a;
    bool operator==(const color&) const = default;
};
NDSAFE_STRUCT(color, r, g, b, a)

struct masked {
    nd::float2 flow;
    std::int16_t level;
    bool is_valid;
    bool operator==(const masked&) const = default;
};
NDSAFE_STRUCT(masked, flow, level, is_valid)

template <class T, int Rank>
std::vector<T> values_of(const nd::expression<T, Rank>& elements) {
    return nd::evaluate(support::queue(), elements).to_vector();
}

/// In every `clear_period` or so, one pixel is transparent and one is partly so. The others are opaque.
template <class Lane, int Lanes>
nd::vec<Lane, Lanes> random_pixel(support::random_source& random, index_t clear_period) {
    nd::vec<Lane, Lanes> pixel{};
    for (int k = 0; k < Lanes; ++k)
        pixel[k] = std::is_integral_v<Lane> ? static_cast<Lane>(random.bits()) : static_cast<Lane>(random.real(0, 1));
    const Lane opaque = std::is_integral_v<Lane> ? std::numeric_limits<Lane>::max() : 1;
    const index_t kind = random.between(1, clear_period);
    pixel[Lanes - 1] = kind == 1 ? Lane{0} : kind == 2 ? pixel[Lanes - 1] : opaque;
    return pixel;
}

/// The lanes of all pixels, with each but the last multiplied by that.
template <class Lane, int Lanes>
std::vector<double> premultiplied(const std::vector<nd::vec<Lane, Lanes>>& pixels) {
    std::vector<double> lanes;
    for (const auto& pixel : pixels)
        for (int k = 0; k < Lanes; ++k)
            lanes.push_back(static_cast<double>(pixel[k]) *
                            (k + 1 < Lanes ? static_cast<double>(pixel[Lanes - 1]) : 1));
    return lanes;
}

/// Compares with exact means of premultiplied lanes. The error of the sums counts for more where alpha is less.
template <class Lane, int Lanes>
void check_close(const std::vector<nd::vec<Lane, Lanes>>& actual, const std::vector<double>& means) {
    using limits = std::numeric_limits<Lane>;
    const double top = limits::is_integer ? static_cast<double>(limits::max()) : 1, half = limits::is_integer ? 0.5 : 0;
    const double error = top * (sizeof(Lane) >= (limits::is_integer ? 4 : 8) ? 1e-12 : 2e-6);
    const auto is_near = [&](Lane found, double exact, double tolerance) {
        const double held =
            std::clamp(exact, static_cast<double>(limits::lowest()), static_cast<double>(limits::max()));
        return std::abs(static_cast<double>(found) - held) <= half + tolerance;
    };
    REQUIRE(actual.size() * Lanes == means.size());
    index_t wrong = 0;
    for (const double* mean = means.data(); const auto& pixel : actual) {
        const double alpha = mean[Lanes - 1];
        wrong += is_near(pixel[Lanes - 1], alpha, error) ? 0 : 1;
        for (int k = 0; k + 1 < Lanes; ++k) {
            const double exact = alpha > 0 ? mean[k] / alpha : 0;
            const double tolerance = error * (top + std::abs(exact)) / std::max(alpha, error);
            wrong += (pixel[Lanes - 1] <= 0 ? pixel[k] == 0 : is_near(pixel[k], exact, tolerance)) ? 0 : 1;
        }
        mean += Lanes;
    }
    CHECK(wrong == 0);
}

/// Resizes between random views, with canaries around them.
template <class Lane, int Lanes, int Rank>
void check_random_resize(support::random_source& random, index_t most) {
    const nd::interpolation method =
        random.one_of({nd::linear, nd::cubic, nd::area, nd::antialiased_linear, nd::antialiased_cubic, nd::lanczos});
    const nd::queue q = support::random_device(random);
    const auto from = support::random_extent<Rank>(random, 1, most), to = support::random_extent<Rank>(random, 1, most);
    INFO(std::string{method.name}, " of ", Lanes, " lanes of ", sizeof(Lane), " bytes from ", from, " to ", to, "\n",
         q.limits());
    const index_t period = random.one_of({2, 3, 500});
    const auto pixel = [&] { return random_pixel<Lane, Lanes>(random, period); };
    support::guarded_view<nd::vec<Lane, Lanes>, Rank> source{q, random, from, pixel}, destination{q, random, to, pixel};
    const bool corners = (method == nd::linear || method == nd::cubic) && random.one_in(3);
    const auto resize = corners ? nd::interpolate(source.view, to, method, nd::alpha_weighted, nd::align_corners)
                                : nd::interpolate(source.view, to, method, nd::alpha_weighted);
    nd::copy(q, random.one_in(4) ? fused(resize) : resize, destination.view);

    check_close(destination.actual(), support::resized(premultiplied(source.elements()), Lanes, from.axes(), to.axes(),
                                                       method.name, corners));
    destination.expect(destination.actual());
    CHECK(destination.matches_model());
}

/// Resizes a whole array by the schedule of a CPU or a GPU, and returns how many launches that took.
template <class Lane, int Lanes, int Rank>
index_t check_resize(bool is_cpu, const nd::extent<Rank>& from, const nd::extent<Rank>& to,
                     const nd::interpolation& method, index_t clear_period = 3) {
    INFO(std::string{method.name}, " from ", from, " to ", to, std::string{is_cpu ? " on a CPU" : " on a GPU"});
    using pixel = nd::vec<Lane, Lanes>;
    const nd::queue q = support::device_with([&](nd::device_limits& limits) { limits.is_cpu = is_cpu; });
    support::random_source random;
    const auto pixels =
        support::tabulate<pixel>(from.size(), [&](index_t) { return random_pixel<Lane, Lanes>(random, clear_period); });
    const nd::array<pixel, Rank> source(q, from, pixels);
    nd::array<pixel, Rank> destination(q, to);
    const support::activity since{q};
    nd::interpolate(q, source, destination, method, nd::alpha_weighted);
    const index_t launches = since.launches();
    check_close(destination.to_vector(),
                support::resized(premultiplied(pixels), Lanes, from.axes(), to.axes(), method.name));
    return launches;
}

TEST_CASE("a transparent pixel lends its neighbours no colour, if alpha is a weight") {
    const nd::queue& q = support::queue();
    const color red{255, 0, 0, 255}, clear{0, 255, 0, 0};
    const nd::array<color, 2> image(q, {2, 2}, std::vector{red, red, red, clear});
    // The mean alpha is 191.25. Pillow rounds after each axis, and so gives 192.
    CHECK(values_of(nd::interpolate(image, {1, 1}, nd::antialiased_linear, nd::alpha_weighted))[0] ==
          color{255, 0, 0, 191});
    CHECK(values_of(nd::interpolate(image, {1, 1}, nd::antialiased_linear))[0] == color{191, 64, 0, 191});
    CHECK(values_of(nd::interpolate(image, {2, 2}, nd::linear, nd::alpha_weighted)) ==
          std::vector{red, red, red, color{}});
    CHECK(values_of(nd::interpolate(image, {2, 2}, nd::nearest, nd::alpha_weighted)) == image.to_vector());
}

TEST_CASE("each resize kernel weights by alpha, in one launch" * doctest::test_suite("small")) {
    for (const bool is_cpu : {true, false}) {
        CHECK(check_resize<std::uint8_t, 4>(is_cpu, nd::extent{19, 5}, nd::extent{76, 20}, nd::linear) == 1);
        CHECK(check_resize<std::uint8_t, 4>(is_cpu, nd::extent{91, 15}, nd::extent{9, 5}, nd::lanczos) == 1);
        CHECK(check_resize<float, 4>(is_cpu, nd::extent{91, 15}, nd::extent{7, 4}, nd::antialiased_cubic) == 1);
    }
}

TEST_CASE("opaque rows are right among others") {
    check_resize<std::uint8_t, 4>(true, nd::extent{40, 60}, nd::extent{160, 240}, nd::linear, 200);
    check_resize<std::uint16_t, 2>(true, nd::extent{40, 60}, nd::extent{131, 97}, nd::cubic, 400);
}

TEST_CASE("a volume that takes two passes is weighted by alpha once") {
    CHECK(check_resize<std::uint8_t, 4>(true, nd::extent{23, 61, 15}, nd::extent{7, 51, 5}, nd::antialiased_cubic) ==
          2);
}

TEST_CASE("a mean of very many pixels is weighted by alpha") {
    check_resize<std::uint8_t, 4>(true, nd::extent{2100, 40}, nd::extent{1, 2}, nd::area);
}

TEST_CASE("the last lane is alpha even where x is as short as a pixel") {
    check_resize<std::uint8_t, 2>(true, nd::extent{2, 9, 7}, nd::extent{2, 20, 11}, nd::linear);
}

TEST_CASE("random resizes that weight by alpha agree with the definitions") {
    support::random_source random;
    for (auto remaining = support::cases(1); remaining > 0; --remaining) {
        check_random_resize<std::uint8_t, 4, 2>(random, 150);
        check_random_resize<std::int8_t, 2, 2>(random, 150);
        check_random_resize<std::uint8_t, 3, 2>(random, 60);
        check_random_resize<std::uint16_t, 4, 3>(random, 20);
        check_random_resize<std::uint32_t, 2, 2>(random, 60);
        check_random_resize<std::uint64_t, 2, 1>(random, 200);
        check_random_resize<float, 8, 2>(random, 40);
        check_random_resize<double, 4, 2>(random, 40);
    }
}

TEST_CASE("a resize that is materialised within a chain is weighted by alpha") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_allocation = 4 * 301 * 64; });
    support::random_source random;
    const auto pixels =
        support::tabulate<nd::uchar4>(150 * 90, [&](index_t) { return random_pixel<std::uint8_t, 4>(random, 3); });
    const nd::array<nd::uchar4, 2> source(support::queue(), {150, 90}, pixels);
    nd::array<nd::uchar4, 2> result(support::queue(), {301, 170});
    const auto same = NDSAFE_LAMBDA([](nd::uchar4 pixel) { return pixel; });
    const support::activity since{q};
    nd::copy(q, nd::map(same, nd::interpolate(source, result.extent(), nd::cubic, nd::alpha_weighted)), result);
    CHECK(since.launches() == 3 * 2);
    check_close(result.to_vector(), support::resized(premultiplied(pixels), 4, nd::extent{150, 90}.axes(),
                                                     nd::extent{301, 170}.axes(), "cubic"));
}

TEST_CASE("what a transparent pixel holds does not matter, and a transparent blend is zero") {
    const nd::float2 clear{std::numeric_limits<float>::quiet_NaN(), 0}, solid{3, 0.5F};
    const auto pixels = support::tabulate<nd::float2>(4 * 4, [&](index_t k) { return k % 4 < 2 ? clear : solid; });
    const nd::array<nd::float2, 2> image(support::queue(), {4, 4}, pixels);
    const auto resize = nd::interpolate(image, {7, 4}, nd::linear, nd::align_corners, nd::alpha_weighted);
    const auto expected = support::tabulate<nd::float2>(7 * 4, [&](index_t k) {
        return k % 7 < 3 ? nd::float2{0, 0} : k % 7 == 3 ? nd::float2{3, 0.25F} : solid;
    });
    CHECK(values_of(resize) == expected);
    CHECK(values_of(fused(resize)) == expected);
}

TEST_CASE("the last member of a mixed struct is its alpha") {
    const std::vector<masked> ends{{{9, 9}, 900, false}, {{1, 2}, -7, true}};
    CHECK(values_of(nd::interpolate(ends, {5}, nd::linear, nd::align_corners, nd::alpha_weighted)) ==
          std::vector<masked>{{}, {}, ends[1], ends[1], ends[1]});
}

TEST_CASE("64-bit lanes keep their low bits beside a transparent pixel") {
    constexpr std::uint64_t top = UINT64_MAX;
    const std::vector<nd::ulong2> pixels{{0, 0}, {top - 9, 4}, {top - 1, 12}, {5, top - 8}, {5, top - 2}};
    CHECK(values_of(nd::sample(pixels, std::vector{0.5, 1.5, 3.5}, nd::linear, nd::alpha_weighted)) ==
          std::vector<nd::ulong2>{{top - 9, 2}, {top - 3, 8}, {5, top - 5}});
}

TEST_CASE("samples are weighted by alpha with each border") {
    support::random_source random;
    constexpr index_t width = 7, height = 5;
    const auto any_pixel = [&](index_t) { return random_pixel<std::uint8_t, 4>(random, 3); };
    const auto pixels = support::tabulate<nd::uchar4>(width * height, any_pixel);
    const nd::array<nd::uchar4, 2> image(support::queue(), {width, height}, pixels);
    const auto at = support::tabulate<nd::float2>(300, [&](index_t) {
        return nd::float2{static_cast<float>(random.real(-9, 16)), static_cast<float>(random.real(-7, 12))};
    });
    const auto check = [&](const nd::interpolation& method, const auto& border, const std::string& border_name,
                           const nd::uchar4& filler = {}) {
        INFO(std::string{method.name}, " with ", border_name);
        std::vector<double> means;
        for (const nd::float2& position : at) {
            const auto mean =
                support::sampled(premultiplied(pixels), nd::extent{width, height}.axes(), {position.x, position.y, 0},
                                 2, method.name, border_name, premultiplied(std::vector{filler}));
            means.insert(means.end(), mean.begin(), mean.end());
        }
        check_close(values_of(nd::sample(image, at, method, border, nd::alpha_weighted)), means);
    };
    check(nd::linear, nd::border::clamp, "clamp");
    check(nd::cubic, nd::border::mirror, "mirror");
    check(nd::lanczos, nd::border::wrap, "wrap");
    for (const nd::uchar4& filler : {nd::uchar4{0, 255, 0, 0}, nd::uchar4{10, 20, 30, 99}})
        check(nd::linear, nd::fill_with(filler), "fill", filler);
    CHECK(values_of(nd::sample(image, at, nd::nearest, nd::alpha_weighted)) ==
          values_of(nd::sample(image, at, nd::nearest)));
}

} // namespace alpha_weighted_tests
