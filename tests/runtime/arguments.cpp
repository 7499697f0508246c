#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/memory/array.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <type_traits>
#include <vector>

namespace arguments_tests {

namespace nd = ndsafe;
using nd::detail::convert_argument;

template <class Parameter, class Argument>
constexpr bool takes =
    std::is_same_v<decltype(nd::detail::argument_problem<nd::detail::runs_on::device, 1, Parameter, Argument>()),
                   void*>;

static_assert(takes<nd::in<float>, const nd::array<float>> && !takes<nd::out<float>, const nd::array<float>>);
static_assert(takes<nd::out<float>, const nd::view<float>> && !takes<nd::inout<float>, nd::view<const float>>);
static_assert(takes<nd::in<std::int64_t>, nd::array<long long>> && !takes<nd::in<int>, nd::array<unsigned>>);
static_assert(!takes<nd::in<float, 2>, nd::array<float>> && !takes<nd::in<float>, float>);
static_assert(!takes<nd::in<float>, std::vector<float>> && !takes<float, nd::array<float>>);
static_assert(takes<double, float> && takes<float, int> && takes<char, long> && takes<nd::extent<2>, nd::extent<2>>);
static_assert(!takes<float, double> && !takes<int, float> && !takes<double, long double> && !takes<nd::float2, float>);

TEST_CASE("an integer argument converts only if it keeps its value") {
    CHECK(convert_argument<std::uint8_t>(255, 1) == 255);
    CHECK(convert_argument<bool>(1, 1));
    CHECK(convert_argument<int>(true, 1) == 1);
    CHECK(convert_argument<float>(16'777'216, 1) == 16'777'216.0f);
    CHECK(convert_argument<double>(INT64_MIN, 1) == -0x1p63);
    CHECK_THROWS_WITH_AS(convert_argument<std::uint8_t>(256, 3),
                         "argument 3 is 256, which its parameter's type uint8_t cannot hold; widen the parameter, or "
                         "cast the argument",
                         nd::argument_error);
    CHECK_THROWS_AS(convert_argument<std::uint64_t>(-1, 1), nd::argument_error);
    CHECK_THROWS_AS(convert_argument<std::int64_t>(UINT64_MAX, 1), nd::argument_error);
    CHECK_THROWS_AS(convert_argument<bool>(2, 1), nd::argument_error);
    CHECK_THROWS_AS(convert_argument<float>(16'777'217, 1), nd::argument_error);
    CHECK_THROWS_AS(convert_argument<float>(INT32_MAX, 1), nd::argument_error);
}

} // namespace arguments_tests
