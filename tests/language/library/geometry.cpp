#include <support/device.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <array>
#include <vector>

namespace geometry_tests {

namespace nd = ndsafe;

static_assert(nd::dot(nd::int3{1, 2, 3}, nd::int3{4, -5, 6}) == 12);
static_assert(nd::dot(nd::uchar16(200), nd::uchar16(200)) == 640'000);
static_assert(nd::cross(nd::int3{1, 2, 3}, nd::int3{4, -5, 6}) == nd::int3{27, 6, -13});

TEST_CASE("a device has dot, cross, length and normalize") {
    constexpr auto measure = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<std::array<float, 9>> results, nd::float3 a) {
        const nd::float3 across = nd::cross(a, nd::float3{4, -5, 6}), unit = nd::normalize(a);
        results[i] = {nd::dot(a, across + 1),
                      nd::dot(nd::float8(a.y), nd::float8(2)),
                      nd::length(a),
                      across.x,
                      across.y,
                      across.z,
                      unit.x,
                      unit.y,
                      unit.z};
    });
    const nd::queue& q = support::queue();
    nd::array<std::array<float, 9>> results(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, measure, results, nd::float3{2, 3, 6});
    const std::array<double, 9> expected{11, 48, 7, 48, 12, -22, 2.0 / 7, 3.0 / 7, 6.0 / 7};
    const std::array<float, 9> found = results.to_vector()[0];
    for (std::size_t k = 0; k < found.size(); ++k)
        CHECK(found[k] == doctest::Approx(expected[k]).epsilon(1e-6));
}

} // namespace geometry_tests
