#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace fill_tests {

namespace nd = ndsafe;

TEST_CASE("fill sets a view and nothing around it") {
    constexpr int width = 301, height = 200;
    std::vector<std::uint8_t> expected;
    for (int k = 0; k < width * height; ++k)
        expected.push_back(k % width >= 3 && k % width < 290 && k / width >= 1 ? 200 : 7);
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<std::uint8_t, 2> image(q, {width, height});
        nd::fill(q, image, 7);
        nd::fill(q, image.slice({3, 1}, {287, height - 1}), 200);
        CHECK(support::message_of<nd::argument_error>([&] { nd::fill(q, image, 256); }) ==
              "nd::fill's value (256) does not fit in elements of type uint8_t; choose another value");
        CHECK(image.to_vector() == expected);
    }
}

TEST_CASE("fill takes a number for each lane, braces, host ranges and empty arrays" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    nd::array<nd::float2> pairs(q, {2}), none(q, {0});
    nd::fill(q, pairs, 0.5);
    nd::fill(q, pairs.slice({1}, {1}), {1, 2});
    CHECK(pairs.to_vector() == std::vector<nd::float2>{{0.5, 0.5}, {1, 2}});
    std::vector<nd::float2> on_host(2);
    nd::fill(q, on_host, 3);
    CHECK(on_host == std::vector<nd::float2>(2, {3, 3}));
    CHECK_NOTHROW(nd::fill(q, none, 1));
}

} // namespace fill_tests
