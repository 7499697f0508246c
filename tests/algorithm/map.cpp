#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace map_tests {

namespace nd = ndsafe;
using floats = std::vector<float>;

struct sample_point {
    int id;
    nd::float2 position;
};
NDSAFE_STRUCT(sample_point, id, position)

TEST_CASE("map takes arrays, host ranges and scalars" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const nd::array<float> x(q, floats{1, 2, 3});
    const float offset = 100;
    const auto blend =
        NDSAFE_CLOSURE((offset), (float a, int b, float c) { return a * static_cast<float>(b) + c + offset; });
    const std::vector<std::int16_t> counts{4, 5, 6};
    CHECK(nd::evaluate(q, nd::map(blend, x, counts, 0.5)).to_vector() == floats{104.5F, 110.5F, 118.5F});
}

TEST_CASE("one-element arrays of any rank broadcast") {
    const nd::queue& q = support::queue();
    const nd::array<float, 2> grid(q, {2, 2}, floats{1, 2, 3, 4});
    const nd::array<float> numerator(q, floats{6}), denominator(q, floats{3});
    const auto scaled = nd::evaluate(q, numerator / denominator * grid);
    CHECK(scaled.extent() == nd::extent{2, 2});
    CHECK(scaled.to_vector() == floats{2, 4, 6, 8});
    CHECK((numerator + nd::array<float>(q, {0})).size() == 0);
}

TEST_CASE("map refuses other extents, and integers that do not fit") {
    const nd::queue& q = support::queue();
    const nd::array<std::uint8_t, 2> grid(q, {3, 2});
    const nd::array<std::uint8_t> line(q, {6});
    const auto add = NDSAFE_LAMBDA([](std::uint8_t a, std::uint8_t b) { return a + b; });
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::map(add, grid, grid.permute({1, 0}));
          }).starts_with("nd::map needs equal extents, but has 3x2 and 2x3;"));
    CHECK_THROWS_AS(nd::map(add, line, grid), nd::argument_error);
    CHECK_THROWS_AS(nd::map(add, grid, 256), nd::argument_error);
}

TEST_CASE("a double or a vector must fit its parameter") {
    const nd::queue& q = support::queue();
    const nd::array<float> x(q, floats{1});
    const auto scale = NDSAFE_LAMBDA([](float a, float b, nd::uchar2 c) { return a * b * static_cast<float>(c.y); });
    const nd::uchar2 bytes{1, 100};
    CHECK(nd::evaluate(q, nd::map(scale, x, 0.5, bytes * 2)).to_vector() == floats{100});
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::map(scale, x, 1e39, bytes);
          }).starts_with("argument 2 is 1e+39,"));
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::map(scale, x, 1, bytes * 3);
          }).starts_with("argument 3 is (3, 300),"));

    const auto store = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::uchar2 c) { to[i] = c.y; });
    nd::array<int> stored(q, {1});
    nd::launch(q, nd::nd_range{stored.extent()}, store, stored, bytes + bytes);
    CHECK(stored.to_vector() == std::vector{200});
    CHECK_THROWS_AS(nd::launch(q, nd::nd_range{stored.extent()}, store, stored, -bytes), nd::argument_error);
}

TEST_CASE("generate, constant and map carry structs") {
    const auto place = NDSAFE_LAMBDA([](nd::index<3> i) -> sample_point {
        return {static_cast<int>(i.z()), nd::float2{i.x(), i.y()}};
    });
    const nd::lambda<float(sample_point, sample_point)> score{
        "[](sample_point a, sample_point b) { return float(a.id * b.id) + a.position.x * b.position.x + a.position.y; "
        "}"};
    const nd::extent extent{2, 2, 2};
    const auto scores = nd::map(score, nd::generate(extent, place), nd::constant(extent, sample_point{100, {10, 0}}));
    CHECK(nd::evaluate(support::queue(), scores).to_vector() == floats{0, 10, 1, 11, 100, 110, 101, 111});
}

} // namespace map_tests
