#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <concepts>
#include <cstdint>
#include <vector>

namespace operators_tests {

namespace nd = ndsafe;

template <class T>
using line = nd::array<T>&;

template <class Left, class Right>
using product = typename decltype(std::declval<Left>() * std::declval<Right>())::value_type;

template <class Left, class Right>
concept multiplies = requires(Left left, Right right) { (left * right); };

static_assert(std::same_as<product<line<std::uint8_t>, line<std::uint8_t>>, int>);
static_assert(std::same_as<product<line<float>, line<double>>, double>);
static_assert(std::same_as<product<line<float>, double>, float>);
static_assert(std::same_as<product<double, line<int>>, double>);
static_assert(std::same_as<product<line<nd::float4>, double>, nd::float4>);
static_assert(std::same_as<product<line<float>, nd::float3>, nd::float3>);
static_assert(std::same_as<product<line<nd::uchar4>, line<nd::uchar4>>, nd::int4>);
static_assert(std::same_as<product<line<nd::uchar4>, std::int64_t>, nd::long4>);
static_assert(!multiplies<line<nd::uchar4>, double>);
static_assert(!multiplies<line<nd::float4>, line<nd::float2>>);
static_assert(!multiplies<std::vector<nd::float4>, std::vector<nd::float4>>);

TEST_CASE("operators follow C++") {
    const nd::queue& q = support::queue();
    const nd::array<std::uint8_t> bytes(q, std::vector<std::uint8_t>{200, 7, 255});
    CHECK(nd::evaluate(q, -(bytes + bytes) * 3 / 7 - 1).to_vector() == std::vector{-172, -7, -219});
}

TEST_CASE("lanes promote as scalar elements do") {
    const nd::queue& q = support::queue();
    const auto formula = [](const auto& a) { return (a + a) / 2 + a * 300 - -a; };
    const nd::array<nd::uchar3> pixels(q, std::vector<nd::uchar3>{{200, 7, 255}});
    CHECK(nd::evaluate(q, formula(pixels)).to_vector()[0] ==
          nd::int3{formula(std::uint8_t{200}), formula(std::uint8_t{7}), formula(std::uint8_t{255})});
    CHECK(nd::reduce(q, pixels + pixels) == nd::long3{400, 14, 510});
    CHECK(
        nd::evaluate(q, nd::map(NDSAFE_LAMBDA([](nd::int3 wide) { return wide.x + wide.z; }), pixels)).to_vector()[0] ==
        455);
}

TEST_CASE("a scalar beside floats needs no doubles, and a new value no new kernel") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.fp64 = false; });
    const nd::array<nd::float3> points(q, std::vector<nd::float3>{{1, 2, 3}, {4, 5, 6}});
    const support::activity since{q};
    for (const double scale : {0.5, 2.0, 8.0})
        CHECK(nd::evaluate(q, scale * points + nd::float3{0, 0, 1}).to_vector()[1] ==
              nd::float3{4 * scale, 5 * scale, 6 * scale + 1});
    CHECK(since.builds() == 1);
}

} // namespace operators_tests
