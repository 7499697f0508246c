#include <support/device.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace philox_tests {

namespace nd = ndsafe;

static_assert(nd::detail::check_module<nd::detail::front_end::random_module>().ndsafe_module());
static_assert(std::uniform_random_bit_generator<nd::philox>);

TEST_CASE("philox gives the published answers, on the host and on a device") {
    // The three known answers for philox4x32 with 10 rounds in D. E. Shaw Research's Random123.
    const std::vector<nd::philox> starts{
        {0, 0}, {~0ULL, ~0ULL, ~0ULL}, {0x299f31d0'a4093822ULL, 0x03707344'13198a2eULL, 0x85a308d3'243f6a88ULL}};
    const std::vector<nd::uint4> published{{0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U},
                                           {0x408f276dU, 0x41c83b0eU, 0xa20bc7c6U, 0x6d5451fdU},
                                           {0xd16cfe09U, 0x94fdccebU, 0x5001e420U, 0x24126ea1U}};
    constexpr auto draw = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::uint4> blocks, nd::inout<nd::philox> states) {
        nd::philox rng = states[i];
        blocks[i] = {rng(), rng(), rng(), rng()};
        states[i] = rng;
    });
    const nd::nd_range<1> range{3};
    std::vector<nd::philox> on_host = starts;
    std::vector<nd::uint4> drawn(3);
    nd::launch(nd::host, range, draw, drawn, on_host);
    CHECK(drawn == published);

    const nd::queue& q = support::queue();
    nd::array<nd::philox> states(q, starts);
    nd::array<nd::uint4> blocks(q, {3});
    nd::launch(q, range, draw, blocks, states);
    CHECK(blocks.to_vector() == published);
    nd::launch(q, range, draw, blocks, states);
    CHECK(blocks.to_vector()[0].x == nd::philox{0, 0, 1}());
}

TEST_CASE("the 10,000th number of a stream is the one that C++26 requires of std::philox4x32") {
    nd::philox rng{20111115, 0};
    for (int k = 1; k < 10'000; ++k)
        rng();
    CHECK(rng() == 1955073260U);
}

/// The greatest distance between the distribution of some numbers and the expected one.
template <class Expected>
double kolmogorov_distance(std::vector<float> numbers, Expected share_below) {
    std::ranges::sort(numbers);
    double distance = 0, rank = 0.5;
    for (const float number : numbers)
        distance = std::max(distance, std::abs(rank++ / double(numbers.size()) - share_below(number)));
    return distance;
}

TEST_CASE("uniform and normal numbers have their distributions, and are the host's") {
    constexpr auto draw = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> uniform, nd::out<float> normal, int seed) {
        nd::philox rng{seed, i.x()};
        for (int k = 0; k < i.x() % 7; ++k)
            rng();
        uniform[i] = rng.uniform();
        normal[i] = rng.normal();
    });
    constexpr int count = 100'000;
    const nd::queue& q = support::queue();
    nd::array<float> uniform(q, {count}), normal(q, {count});
    nd::launch(q, nd::nd_range<1>{count}, draw, uniform, normal, -5);
    std::vector<float> hosts_uniform(count), hosts_normal(count);
    nd::launch(nd::host, nd::nd_range<1>{count}, draw, hosts_uniform, hosts_normal, -5);

    CHECK(uniform.to_vector() == hosts_uniform);
    CHECK(
        std::ranges::equal(normal.to_vector(), hosts_normal, [](float a, float b) { return std::abs(a - b) < 1e-5; }));
    const double one_in_a_thousand = 1.95 / std::sqrt(count);
    CHECK(std::ranges::max(hosts_uniform) < 1);
    CHECK(kolmogorov_distance(hosts_uniform, [](double x) { return x; }) < one_in_a_thousand);
    CHECK(kolmogorov_distance(hosts_normal, [](double x) { return std::erfc(-x / std::sqrt(2)) / 2; }) <
          one_in_a_thousand);
}

} // namespace philox_tests
