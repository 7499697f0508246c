#include <support/loose_arithmetic.hpp>

#include <ndsafe/core/vec.hpp>

#include <doctest/doctest.h>

#include <concepts>
#include <cstdint>
#include <sstream>

namespace vec_tests {

namespace nd = ndsafe;

template <class Vector, class Scalar>
concept scalable = requires(Vector vector, Scalar scalar) { vector* scalar; };

static_assert(sizeof(nd::uchar3) == 3 && sizeof(nd::float3[4]) == 48 && alignof(nd::float3) == 4);
static_assert(alignof(nd::float8) == 32 && alignof(nd::double16) == 128);
static_assert(scalable<nd::float4, int> && !scalable<nd::int4, float>);

static_assert(std::convertible_to<nd::int4, nd::uchar4> && !std::convertible_to<nd::int4, nd::uchar3>);
static_assert(!std::convertible_to<nd::float4, nd::uchar4> && !std::convertible_to<nd::double4, nd::float4>);
static_assert(std::same_as<decltype(nd::float2{} * 2.0), nd::float2>);

LOOSE_ARITHMETIC_BEGIN

/// Compares each operator with what the compiler makes of one lane.
template <class A, class B>
void check_against_scalars(A a, B b) {
    CAPTURE(a);
    CAPTURE(b);
    const nd::vec<A, 2> left(a);
    const nd::vec<B, 2> right(b);
    const auto check = [&](auto operation, auto update) {
        using expected = nd::vec<decltype(operation(a, b)), 2>;
        for (const auto& found : {operation(left, right), operation(left, b), operation(a, right)}) {
            static_assert(std::same_as<decltype(found), const expected&>);
            CHECK(found.y == operation(a, b));
        }
        CHECK(update(left, right).y == update(a, b));
        CHECK(update(left, b).y == update(a, b));
    };
    check([](auto p, auto q) { return p + q; }, [](auto p, auto q) { return p += q; });
    check([](auto p, auto q) { return p - q; }, [](auto p, auto q) { return p -= q; });
    check([](auto p, auto q) { return p * q; }, [](auto p, auto q) { return p *= q; });
    check([](auto p, auto q) { return p / q; }, [](auto p, auto q) { return p /= q; });
    static_assert(std::same_as<decltype((-left).y), decltype(-a)>);
    CHECK((-left).y == -a);
    CHECK((left == right) == (a == b));
}

LOOSE_ARITHMETIC_END

TEST_CASE("integer lanes promote and convert back as scalars do") {
    check_against_scalars(std::uint8_t{200}, std::uint8_t{200});
    check_against_scalars(std::uint8_t{44}, 300);
    check_against_scalars(std::int8_t{-128}, std::uint16_t{65'535});
    check_against_scalars(-1, 4'294'967'295U);
    check_against_scalars(7U, std::int64_t{-2});
}

TEST_CASE("vector arithmetic is lane-wise") {
    CHECK(nd::float3{1, 2, 3} * 2 - nd::float3{1} == nd::float3{1, 3, 5});
    CHECK(12 / nd::int2{4, -5} == nd::int2{3, -2});
    CHECK(-nd::int2{4, -5} == nd::int2{-4, 5});
    nd::uchar4 bytes{250, 1, 2, 3};
    bytes += 10;
    CHECK(bytes == nd::uchar4{4, 11, 12, 13});
    bytes -= {4, 1, 2, 3};
    CHECK(bytes == nd::uchar4{0, 10, 10, 10});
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
