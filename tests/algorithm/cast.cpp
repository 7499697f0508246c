#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <vector>

namespace cast_tests {

namespace nd = ndsafe;

template <class From, class To>
concept casts = requires(nd::array<From> from) { nd::cast<To>(from); };

static_assert(casts<nd::uchar4, nd::float4> && !casts<nd::uchar4, nd::float3> && !casts<float, nd::float4>);

TEST_CASE("a saturating cast truncates and saturates, and NaN gives 0; any cast saturates integers") {
    const nd::queue& q = support::queue();
    using limits = std::numeric_limits<float>;
    const std::vector<float> values{-1.9F, 1.9F, 1e9F, -1e9F, limits::infinity(), limits::quiet_NaN()};
    CHECK(nd::evaluate(q, nd::saturate_cast<std::int16_t>(values)).to_vector() ==
          std::vector<std::int16_t>{-1, 1, 32767, -32768, 32767, 0});
    CHECK(nd::evaluate(q, nd::cast<nd::uchar3>(std::vector<nd::int3>{{-5, 300, 77}})).to_vector() ==
          std::vector<nd::uchar3>{{0, 255, 77}});
}

TEST_CASE("a cast truncates a floating value, which must then fit") {
    const nd::queue& q = support::queue();
    std::vector<nd::float2> values{{-1.9F, 1.9F}, {-32768.5F, 32767.5F}};
    const auto shorts = [&] { return nd::evaluate(q, nd::cast<nd::short2>(values)).to_vector(); };
    CHECK(shorts() == std::vector<nd::short2>{{-1, 1}, {-32768, 32767}});
    values[1].y = 32768;
    CHECK(support::message_of<nd::bounds_error>(shorts) ==
          "conversion out of range in nd::cast: 32768 does not fit in int16_t, at item 1");
}

TEST_CASE("device ints reach host doubles through a cast") {
    const nd::queue& q = support::queue();
    const nd::array<int> values(q, std::vector{1, -2, 2'000'000'001});
    std::vector<double> host(3);
    nd::copy(q, nd::cast<double>(values), host);
    CHECK(host == std::vector{1.0, -2.0, 2'000'000'001.0});
}

} // namespace cast_tests
