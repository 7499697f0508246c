#include <ndsafe.hpp>

#include "support/device.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

// This file is built with -ffast-math, so it makes and compares floats by their bits.

namespace fast_math_tests {

namespace nd = ndsafe;

constexpr std::uint32_t sign = 0x80000000, infinity = 0x7f800000, nan = 0x7fc00000, one = 0x3f800000;
constexpr std::size_t count = 1U << 20U;

std::uint32_t bits(float value) {
    const volatile float hidden = value;
    return std::bit_cast<std::uint32_t>(float{hidden});
}

bool is_nan(float value) {
    return (bits(value) & ~sign) > infinity;
}

std::vector<float> filled(std::uint32_t usual, std::size_t position, std::uint32_t special) {
    std::vector<float> elements(count, std::bit_cast<float>(usual));
    elements[position] = std::bit_cast<float>(special);
    return elements;
}

template <class Where>
void check_reductions(const Where& where) {
    for (const std::size_t position : {std::size_t{0}, count / 2 + 3, count - 1}) {
        INFO("at ", position);
        CHECK(bits(nd::reduce(where, filled(one, position, infinity))) == infinity);

        const std::vector<float> with_nan = filled(one, position, nan);
        CHECK(is_nan(nd::reduce(where, with_nan)));
        CHECK(is_nan(nd::reduce(where, with_nan, nd::minimum)));
        CHECK(is_nan(nd::reduce(where, with_nan, nd::maximum)));
        CHECK(nd::reduce(where, with_nan, nd::arg_min).index.x() == position);

        // The bits of a subnormal number count the least ones.
        const std::vector<float> subnormal = filled(1, position, 5);
        CHECK(bits(nd::reduce(where, subnormal)) == count + 4);
        CHECK(bits(nd::reduce(where, subnormal, nd::maximum)) == 5);
        CHECK(nd::reduce(where, subnormal, nd::arg_max).index.x() == position);
        CHECK(bits(nd::reduce(where, filled(one, position, 5), nd::product)) == 5);
        constexpr auto plus = NDSAFE_LAMBDA([](float a, float b) { return a + b; });
        CHECK(bits(nd::reduce(where, subnormal, nd::fold(0, plus))) == count + 4);
    }

    // The ones lie far apart, and each would be lost in a plain sum.
    std::vector<float> terms = filled(0, 0, bits(0x1p24f));
    for (std::size_t k = 1; k <= 8; ++k)
        terms[k * (count / 8) - 1500 * k] = 1;
    CHECK(bits(nd::reduce(where, terms)) == bits(0x1p24f) + 4);
}

TEST_CASE("the host's flags do not change a reduction") {
    check_reductions(support::queue());
}

TEST_CASE("the host's flags do not change a reduction on a device group") {
    check_reductions(nd::device_group{{support::queue(), support::queue(), support::queue()}});
}

TEST_CASE("NaN propagates through the host's atomic minimum and maximum") {
    const volatile std::uint32_t hidden = nan;
    const auto not_a_number = std::bit_cast<float>(std::uint32_t{hidden});
    float least = 1, greatest = 1;
    for (const float value : {not_a_number, -2.0f, 2.0f}) {
        nd::atomic_reference<float>{least}.fetch_min(value);
        nd::atomic_reference<float>{greatest}.fetch_max(value);
    }
    CHECK(is_nan(least));
    CHECK(is_nan(greatest));
}

} // namespace fast_math_tests
