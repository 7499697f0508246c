#include <ndsafe.hpp>

#include "support/device.hpp"

#include <doctest/doctest.h>

#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace comparisons_tests {

namespace nd = ndsafe;
using bools = std::vector<bool>;

enum class cell : std::uint8_t { air, wall };

template <class Left, class Right>
concept has_order = requires(Left left, Right right) { left < right; };
template <class Left, class Right>
concept has_equality = requires(Left left, Right right) { left == right; };

static_assert(has_order<nd::array<nd::half>, double> && has_order<int, nd::view<const float, 2>>);
static_assert(!has_order<nd::array<nd::float2>, nd::float2> && !has_order<nd::array<std::complex<float>>, float>);
static_assert(!has_equality<nd::array<cell>, int> && !has_equality<nd::array<nd::int2>, nd::uint2>);
static_assert(!std::equality_comparable<nd::view<int>> && !std::convertible_to<nd::expression<bool>, bool>);

/// The six comparisons as the bits of a number.
template <class Left, class Right>
auto outcomes(const Left& a, const Right& b) {
    return (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5;
}
constexpr int less = 0b100011, equal = 0b011010, greater = 0b101100, unordered = 0b100000;

TEST_CASE("floats compare as in C++, and a scalar takes their type" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const nd::array<float> x(q, std::vector{0.0F, 0.1F, 7.0F, std::numeric_limits<float>::quiet_NaN()});
    CHECK(nd::evaluate(q, outcomes(x, 0.1)).to_vector() == std::vector{less, equal, greater, unordered});
    CHECK_THROWS_AS(static_cast<void>(x < 1e300), nd::argument_error);
}

TEST_CASE("integers of mixed signs compare by value") {
    const nd::queue& q = support::queue();
    const nd::array<int> with_sign(q, std::vector{-1, -1, 5, 6});
    const nd::array<unsigned> without(q, std::vector{0U, 0xffff'ffffU, 5U, 2U});
    CHECK(nd::evaluate(q, outcomes(with_sign, without)).to_vector() == std::vector{less, less, equal, greater});
    CHECK(nd::evaluate(q, outcomes(without, -1)).to_vector() == std::vector(4, greater));
    CHECK(nd::reduce(q, with_sign < std::uint64_t{6}) == 3);
}

TEST_CASE("a mask is counted, stored, copied and cast") {
    std::vector<std::uint8_t> bytes(70'001);
    for (std::size_t k = 0; k < bytes.size(); ++k)
        bytes[k] = static_cast<std::uint8_t>(k % 7);
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        const nd::array<std::uint8_t> x(q, bytes);
        const nd::array<bool> mask = nd::evaluate(q, x < 2);
        CHECK(nd::reduce(q, x < 2) == 20'001);
        CHECK(nd::reduce(q, mask) == 20'001);
        bool first[3]{};
        nd::copy(q, mask.slice({0}, {3}), first);
        CHECK((first[0] && first[1] && !first[2]));
        CHECK(nd::evaluate(q, nd::cast<float>(mask.slice({1}, {2}))).to_vector() == std::vector{1.0F, 0.0F});
    }
}

TEST_CASE("halves, enums, vectors, complex numbers and host ranges compare") {
    const nd::queue& q = support::queue();
    const nd::array<nd::half> halves(q, std::vector<nd::half>{1, 3});
    const nd::array<cell> cells(q, std::vector{cell::air, cell::wall});
    const nd::array<nd::uchar2> pairs(q, std::vector<nd::uchar2>{{1, 2}, {1, 3}});
    const nd::array<std::complex<float>> z(q, std::vector<std::complex<float>>{{2, 0}, {2, 1}});
    const auto below = std::vector{2.0F, 2.0F} < halves; // it keeps the temporary
    const auto all = below + (cells == cell::wall) + (pairs != nd::int2{1, 2}) + (z != 2) - (z == z.flip(0));
    CHECK(nd::evaluate(q, all).to_vector() == std::vector{0, 4});
}

namespace own {

bool operator==(const nd::array<int>& a, const nd::array<int>& b) {
    return a.to_vector() == b.to_vector();
}

TEST_CASE("a program's own comparison of arrays keeps its meaning") {
    nd::array<int> a(support::queue(), {2}), b(support::queue(), {3}), c(support::queue(), {2});
    const bool is_same = a == c, differs = a != b;
    CHECK((is_same && differs));
}

} // namespace own

TEST_CASE("remainders and bits follow C++") {
    const nd::queue& q = support::queue();
    const auto formula = [](const auto& a) {
        return ((a % 5) ^ (a & 12)) + (~a | 3) * (a >> 1) + (1 << (a & 3)) + 99 % a;
    };
    const nd::array<int> x(q, std::vector{-17, 4, 250});
    CHECK(nd::evaluate(q, formula(x)).to_vector() == std::vector{formula(-17), formula(4), formula(250)});
    CHECK(nd::evaluate(q, x % 5U).to_vector() == std::vector{-2, 4, 0});
    CHECK(nd::evaluate(q, ~(x > 5) & (x > 0)).to_vector() == bools{false, true, false});
    CHECK_THROWS_AS(nd::evaluate(q, x % 0U).to_vector(), nd::bounds_error);
    CHECK_THROWS_AS(nd::evaluate(q, 1 << x).to_vector(), nd::bounds_error);
}

} // namespace comparisons_tests
