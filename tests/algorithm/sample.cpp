#include <ndsafe.hpp>

#include "support/device.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace sample_tests {

namespace nd = ndsafe;
using floats = std::vector<float>;

constexpr float infinite = std::numeric_limits<float>::infinity(),
                not_a_number = std::numeric_limits<float>::quiet_NaN();

TEST_CASE("NaN, infinite and huge coordinates stay inside the source" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const nd::array<float> whole(q, floats{-1, 10, 20, 30, -1});
    const auto source = whole.slice({1}, {3});
    const floats at{not_a_number, infinite, -infinite, 1e30F, 0x1p40F, -0x1p40F};
    const auto sampled = [&](auto border) {
        return nd::evaluate(q, nd::sample(source, at, nd::linear, border)).to_vector();
    };
    // 2^62 and 2^40 are 1 modulo 3, and 4 modulo 6.
    CHECK(sampled(nd::border::clamp) == floats{10, 30, 10, 30, 30, 10});
    CHECK(sampled(nd::border::wrap) == floats{10, 20, 30, 20, 20, 30});
    CHECK(sampled(nd::border::mirror) == floats{10, 20, 30, 20, 20, 30});
    CHECK(sampled(nd::fill_with(7)) == floats(6, 7));
}

TEST_CASE("a filler of no weight does not count") {
    const auto sampled = nd::sample(floats{1, 2}, floats{1, 1.5F}, nd::lanczos, nd::fill_with(not_a_number));
    const floats result = nd::evaluate(support::queue(), sampled).to_vector();
    CHECK(result[0] == 2);
    CHECK(std::isnan(result[1]));
}

TEST_CASE("cubic sampling follows Keys' weights, and saturates") {
    const std::vector<nd::uchar2> source{{0, 16}, {255, 32}, {255, 64}, {0, 128}};
    // Halfway, the weights are -3/32, 19/32, 19/32 and -3/32.
    CHECK(nd::evaluate(support::queue(), nd::sample(source, std::vector{1.5}, nd::cubic)).to_vector() ==
          std::vector<nd::uchar2>{{255, 44}});
}

TEST_CASE("double coordinates tell neighbours apart far from the origin") {
    const auto ramp =
        nd::generate(nd::extent{nd::index_t{1} << 41}, NDSAFE_LAMBDA([](nd::index<1> i) { return 4 * i.x(); }));
    CHECK(nd::evaluate(support::queue(), nd::sample(ramp, std::vector{0x1p40 + 0.25})).to_vector() ==
          std::vector<std::int64_t>{(std::int64_t{1} << 42) + 1});
}

TEST_CASE("float coordinates just below 0 keep all their bits where the sums are doubles") {
    const auto sampled =
        nd::sample(std::vector{0, 1 << 30}, floats{-0x1p-30F, -0x1.000002p-3F}, nd::linear, nd::border::wrap);
    CHECK(nd::evaluate(support::queue(), sampled).to_vector() == std::vector{1, (1 << 27) + 16});
}

enum class tissue : std::uint8_t { air, fat, bone };

TEST_CASE("enums are picked, and never blended") {
    const std::vector labels{tissue::air, tissue::bone};
    CHECK_THROWS_AS(nd::sample(labels, floats{0.5F}), nd::argument_error);
    CHECK_THROWS_AS(nd::interpolate(std::vector<std::array<tissue, 2>>(2), {3}), nd::argument_error);
    CHECK(nd::evaluate(support::queue(), nd::sample(labels, floats{0.6F}, nd::nearest)).to_vector()[0] == tissue::bone);
}

TEST_CASE("an empty source needs a filler") {
    const nd::array<float> none(support::queue(), {0});
    CHECK_THROWS_AS(nd::sample(none, floats{0}), nd::argument_error);
    CHECK(nd::evaluate(support::queue(), nd::sample(none, floats{0}, nd::nearest, nd::fill_with(3))).to_vector() ==
          floats{3});
}

} // namespace sample_tests
