#include <ndsafe/core/vec.hpp>

#include <doctest/doctest.h>

#include <sstream>

namespace vec_tests {

namespace nd = ndsafe;

template <class Vector, class Scalar>
concept scalable = requires(Vector vector, Scalar scalar) { vector* scalar; };

static_assert(sizeof(nd::uchar3) == 3 && sizeof(nd::float3[4]) == 48 && alignof(nd::float3) == 4);
static_assert(alignof(nd::float8) == 32 && alignof(nd::double16) == 128);
static_assert(scalable<nd::float4, int> && !scalable<nd::int4, float>);

TEST_CASE("vector arithmetic is lane-wise and keeps the lanes' type") {
    CHECK(nd::float3{1, 2, 3} * 2 - nd::float3{1} == nd::float3{1, 3, 5});
    CHECK(12 / nd::int2{4, -5} == nd::int2{3, -2});
    CHECK(-nd::int2{4, -5} == nd::int2{-4, 5});
    nd::uchar4 bytes{250, 1, 2, 3};
    bytes += 10;
    CHECK(bytes == nd::uchar4{4, 11, 12, 13});
}

TEST_CASE("lanes have names up to four, and checked numbers") {
    nd::int4 named{1, 2, 3, 4};
    named[2] = 30;
    CHECK(named.z == 30);
    CHECK(named[3] == named.w);
    CHECK(nd::float8{0, 1, 2, 3, 4, 5, 6, 7}[7] == 7.0f);
    CHECK_THROWS_WITH_AS(named[4], "lane 4 does not exist in a vector of 4", nd::bounds_error);
    CHECK_THROWS_AS(named[-1], nd::bounds_error);
}

TEST_CASE("vectors convert lane by lane, and print bytes as numbers") {
    std::ostringstream out;
    out << nd::uchar2{nd::float2{65.9f, 7.0f}};
    CHECK(out.str() == "(65, 7)");
}

} // namespace vec_tests
