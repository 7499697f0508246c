#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <concepts>
#include <cstdint>
#include <limits>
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

TEST_CASE("a scalar that does not fit is refused") {
    const nd::queue& q = support::queue();
    const nd::array<unsigned> counts(q, {1});
    const nd::array<std::uint64_t> totals(q, {1});
    const nd::array<nd::uint2> pairs(q, {1});
    const nd::array<int> signs(q, {1});
    const nd::array<nd::float2> points(q, {1});
    CHECK(support::message_of<nd::argument_error>([&] {
              counts / -2;
          }).starts_with("operator/ is given -2, which does not fit in uint32_t,"));
    CHECK(support::message_of<nd::argument_error>([&] {
              pairs + nd::char2{1, -1};
          }).starts_with("operator+ is given (1, -1), which does not fit in nd::vec<uint32_t, 2>,"));
    CHECK(support::message_of<nd::argument_error>([&] {
              1e300 * points;
          }).starts_with("operator* is given 1e+300, which does not fit in float,"));
    CHECK_THROWS_AS(-2 / counts, nd::argument_error);
    CHECK_THROWS_AS(counts - std::int8_t{-1}, nd::argument_error);
    CHECK_THROWS_AS(totals * std::int64_t{-1}, nd::argument_error);
    CHECK_THROWS_AS(pairs / -2, nd::argument_error);
    CHECK_THROWS_AS(signs / UINT64_MAX, nd::argument_error);
    CHECK_THROWS_AS(points / 1e-60, nd::argument_error);
    CHECK_THROWS_AS(points * -3.4028236e38, nd::argument_error);
    using limits = std::numeric_limits<double>;
    for (const double fitting : {-0.0, 1e-45, -3.4028235e38, limits::infinity(), limits::quiet_NaN()})
        CHECK_NOTHROW(points + fitting);
}

TEST_CASE("a scalar that fits after promotion keeps its value") {
    const nd::queue& q = support::queue();
    const nd::array bytes(q, std::vector<std::uint8_t>{7});
    const nd::array counts(q, std::vector{7U});
    const nd::array signs(q, std::vector{-7});
    CHECK(nd::evaluate(q, (bytes + 300) * (bytes * -1)).to_vector() == std::vector{-2149});
    CHECK(nd::evaluate(q, counts / std::int64_t{-2}).to_vector() == std::vector<std::int64_t>{-3});
    CHECK(nd::evaluate(q, signs * 2'654'435'761U).to_vector() == std::vector{(0U - 7U) * 2'654'435'761U});
    CHECK(nd::evaluate(q, signs / 2U + std::size_t{15} / signs).to_vector() == std::vector<std::int64_t>{-3 - 2});
    CHECK(nd::evaluate(q, signs * nd::short2{1, 2} / 2U).to_vector() == std::vector<nd::int2>{{-3, -7}});
}

TEST_CASE("the device checks the sign of a one-element array in an unsigned quotient") {
    const nd::queue& q = support::queue();
    const nd::array counts(q, std::vector{7U, 8U});
    const auto divided = [&](auto divisor) {
        return nd::evaluate(q, counts / nd::array(q, std::vector{divisor})).to_vector();
    };
    CHECK(divided(2) == std::vector{3U, 4U});
    CHECK(divided(nd::short2{2, 3}) == std::vector<nd::uint2>{{3, 2}, {4, 2}});
    CHECK_THROWS_WITH_AS(divided(-2), doctest::Contains("negative one-element array beside unsigned elements: -2 /"),
                         nd::bounds_error);
    CHECK_THROWS_AS(divided(nd::short2{2, -3}), nd::bounds_error);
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
