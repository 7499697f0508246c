#include <ndsafe.hpp>

#include "support/device.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <vector>

namespace cast_tests {

namespace nd = ndsafe;

template <class From, class To>
concept casts = requires(nd::array<From> from) { nd::cast<To>(from); };

static_assert(casts<nd::uchar4, nd::float4> && !casts<nd::uchar4, nd::float3> && !casts<float, nd::float4>);

TEST_CASE("a cast to an integer truncates and saturates, and NaN gives 0") {
    const nd::queue& q = support::queue();
    using limits = std::numeric_limits<float>;
    const std::vector<float> values{-1.9F, 1.9F, 1e9F, -1e9F, limits::infinity(), limits::quiet_NaN()};
    CHECK(nd::evaluate(q, nd::cast<std::int16_t>(values)).to_vector() ==
          std::vector<std::int16_t>{-1, 1, 32767, -32768, 32767, 0});
    CHECK(nd::evaluate(q, nd::cast<nd::uchar3>(std::vector<nd::int3>{{-5, 300, 77}})).to_vector() ==
          std::vector<nd::uchar3>{{0, 255, 77}});
}

TEST_CASE("device ints reach host doubles through a cast") {
    const nd::queue& q = support::queue();
    const nd::array<int> values(q, std::vector{1, -2, 2'000'000'001});
    std::vector<double> host(3);
    nd::copy(q, nd::cast<double>(values), host);
    CHECK(host == std::vector{1.0, -2.0, 2'000'000'001.0});
}

} // namespace cast_tests
