#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

#include <doctest/doctest.h>

#include <complex>
#include <concepts>
#include <cstdint>
#include <vector>

namespace where_tests {

namespace nd = ndsafe;
using ints = std::vector<int>;

struct token {
    int id;
    float weight;
};
NDSAFE_STRUCT(token, id, weight)

template <class Chosen, class Other>
using choice = typename decltype(nd::where(std::declval<nd::array<bool>>(), std::declval<Chosen>(),
                                           std::declval<Other>()))::value_type;

static_assert(std::same_as<choice<nd::array<std::uint8_t>, int>, std::uint8_t>);
static_assert(std::same_as<choice<double, nd::array<nd::half>>, nd::half>);
static_assert(std::same_as<choice<nd::array<int>, double>, double>);
static_assert(std::same_as<choice<nd::array<nd::half>, nd::array<int>>, float>);
static_assert(std::same_as<choice<float, int>, float>);

TEST_CASE("where chooses among arrays, broadcasts and scalars") {
    constexpr int width = 260, height = 130;
    std::vector<float> values, expected;
    for (int k = 0; k < width * height; ++k) {
        values.push_back(static_cast<float>(k % 11 - 5));
        expected.push_back(values.back() > 0 ? values.back() * 2 : values.data()[k - k % width]);
    }
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<float, 2> x(q, {width, height}, values);
        nd::copy(q, nd::where(x > 0, x * 2, x.slice({0, 0}, {1, height})), x);
        CHECK(x.to_vector() == expected);
    }
}

TEST_CASE("the sides may be of any one type, or promote") {
    const nd::queue& q = support::queue();
    const nd::array<std::uint8_t> mask(q, std::vector<std::uint8_t>{0, 9});
    const nd::array<token> tokens(q, std::vector<token>{{1, 2}, {3, 4}});
    CHECK(nd::evaluate(q, nd::where(mask, tokens, token{7, 8})).member(&token::id).to_vector() == ints{7, 3});
    const nd::array<nd::half> halves(q, std::vector<nd::half>{1, 2});
    const auto mixed = nd::where(!mask, halves, nd::where(true, nd::float2{5, 6}, nd::where(mask, 1.0F, 0)));
    CHECK(nd::evaluate(q, mixed).to_vector() == std::vector<nd::float2>{{1, 1}, {5, 6}});
    CHECK(nd::evaluate(q, nd::where(mask, mask, std::complex{0.0F, 1.0F})).to_vector() ==
          std::vector<std::complex<float>>{{0, 1}, {9, 0}});
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::where(mask, mask, -1);
          }).starts_with("nd::where's value (-1) does not fit in elements of type uint8_t;"));
    CHECK_THROWS_AS(nd::where(mask, ints(3), 0), nd::argument_error);
}

TEST_CASE("the side that is not chosen cannot fault" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const nd::array<int> a(q, ints{12, 12, 12}), b(q, ints{0, 2, 4}), table(q, ints{7, 8, 9});
    CHECK(nd::evaluate(q, nd::where(b != 0, a / b, 0)).to_vector() == ints{0, 6, 3});
    CHECK(nd::evaluate(q, nd::where(b >= 3, -1, nd::gather(table, b))).to_vector() == ints{7, 9, -1});
    CHECK(nd::evaluate(q, (b != 0 && a / b > 4) + 2 * (b == 0 || a % b)).to_vector() == ints{2, 1, 0});
    CHECK_THROWS_AS(nd::evaluate(q, nd::where(b != 2, a / b, 0)).to_vector(), nd::bounds_error);
}

TEST_CASE("nor can a costly input that is broadcast within that side") {
    const nd::queue& q = support::queue();
    const nd::array<int, 2> grid(q, {2, 2}, ints{1, 2, 3, 4}), column(q, {1, 2}, ints{0, 99});
    const auto guarded = nd::where(column < 1, grid + nd::gather(ints{50}, column), grid);
    CHECK(nd::evaluate(q, guarded).to_vector() == ints{51, 52, 3, 4});
}

} // namespace where_tests
