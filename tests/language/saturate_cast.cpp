#include <ndsafe/language/saturate_cast.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <limits>

namespace saturate_cast_tests {

namespace nd = ndsafe;

TEST_CASE("floats truncate and saturate, and NaN gives 0") {
    CHECK(nd::saturate_cast<std::uint8_t>(254.9f) == 254);
    CHECK(nd::saturate_cast<std::uint8_t>(256.0) == 255);
    CHECK(nd::saturate_cast<std::uint8_t>(-0.5f) == 0);
    CHECK(nd::saturate_cast<int>(-7.9) == -7);
    CHECK(nd::saturate_cast<int>(2147483520.0f) == 2147483520);
    CHECK(nd::saturate_cast<int>(2147483648.0f) == 2147483647);
    CHECK(nd::saturate_cast<std::int64_t>(-std::numeric_limits<double>::infinity()) == INT64_MIN);
    CHECK(nd::saturate_cast<std::uint64_t>(0x1p64) == UINT64_MAX);
    CHECK(nd::saturate_cast<int>(std::numeric_limits<float>::quiet_NaN()) == 0);
}

TEST_CASE("integers saturate across signs and widths") {
    CHECK(nd::saturate_cast<unsigned>(-1) == 0);
    CHECK(nd::saturate_cast<std::int8_t>(-129) == -128);
    CHECK(nd::saturate_cast<std::int8_t>(-128) == -128);
    CHECK(nd::saturate_cast<std::int64_t>(UINT64_MAX) == INT64_MAX);
    CHECK(nd::saturate_cast<std::uint64_t>(INT64_MIN) == 0);
    CHECK(nd::saturate_cast<char>(true) == 1);
}

TEST_CASE("vectors convert lane by lane, and other targets as static_cast does") {
    CHECK(nd::saturate_cast<nd::uchar3>(nd::float3{-3, 7.9, 300}) == nd::uchar3{0, 7, 255});
    CHECK(nd::saturate_cast<float>(3) == 3.0f);
    CHECK(nd::saturate_cast<bool>(0.5));
}

} // namespace saturate_cast_tests
