#include <ndsafe/core/type.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <string>

namespace type_tests {

namespace nd = ndsafe;
using nd::detail::type_of;

static_assert(nd::element<bool> && nd::element<nd::uchar3> && nd::element<std::array<nd::float2, 3>>);
static_assert(!nd::element<long double> && !nd::element<int*> && !nd::element<std::string>);
static_assert(!nd::element<int[3]> && !nd::element<nd::index<1>> && !nd::element<void>);

TEST_CASE("types are the same when a device could not tell them apart") {
    CHECK(same_type(type_of<long long>, type_of<std::int64_t>));
    CHECK(same_type(type_of<int[3]>, type_of<const std::array<int, 3>>));
    CHECK_FALSE(same_type(type_of<int>, type_of<unsigned>));
    CHECK_FALSE(same_type(type_of<nd::int2>, type_of<nd::float2>));
    CHECK_FALSE(same_type(type_of<nd::index<2>>, type_of<nd::extent<2>>));
}

TEST_CASE("types have names for messages") {
    CHECK(name_of(type_of<unsigned short>) == "uint16_t");
    CHECK(name_of(type_of<std::array<nd::double2, 5>>) == "std::array<nd::vec<double, 2>, 5>");
    CHECK(name_of(type_of<nd::extent<3>>) == "nd::extent<3>");
}

} // namespace type_tests
