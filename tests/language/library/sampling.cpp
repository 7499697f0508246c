#include <support/device.hpp>
#include <support/random.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace sampling_tests {

namespace nd = ndsafe;

constexpr float infinity = std::numeric_limits<float>::infinity();

TEST_CASE("a sample is linear between elements, and clamped beyond them") {
    // Linear interpolation reproduces a function that is linear along each axis.
    const auto field = [](double x, double y, double z) { return 1 + x * (2 + y) + 3 * y * z + 5 * z; };
    const nd::extent size{5, 4, 3};
    std::vector<std::uint8_t> bytes;
    std::vector<nd::short2> pairs;
    for (int k = 0; k < size.size(); ++k) {
        const int x = k % 5, y = k / 5 % 4, z = k / 20;
        bytes.push_back(static_cast<std::uint8_t>(field(x, y, z)));
        pairs.emplace_back(0, -bytes.back());
    }
    const std::vector<nd::half> halves(bytes.begin(), bytes.begin() + 5);
    support::random_source random;
    std::vector<nd::float3> positions{{std::nanf(""), infinity, -infinity}, {4, 3, 2}, {1e30F, 0, 1}};
    while (positions.size() < 200)
        positions.emplace_back(random.real(-1, 6), random.real(-1, 5), random.real(-1, 4));

    constexpr auto look =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::float3> found, nd::in<nd::float3> at, nd::in<nd::half> row,
                         nd::in<nd::short2, 2> plane, nd::in<std::uint8_t, 3> volume) {
            found[i] = {row.sample(at[i].x), -plane.sample(nd::double2{at[i].x, at[i].y}).y, volume.sample(at[i])};
        });
    const nd::nd_range<1> range{positions.size()};
    pairs.resize(20);
    std::vector<nd::float3> on_host(positions.size());
    nd::launch(nd::host, range, look, on_host, positions, halves, nd::view_of(pairs, nd::extent{5, 4}),
               nd::view_of(bytes, size));
    const nd::queue& q = support::queue();
    nd::array<nd::float3> on_device(q, range.extent());
    nd::launch(q, range, look, on_device, nd::array(q, positions), nd::array(q, halves),
               nd::array<nd::short2, 2>(q, {5, 4}, pairs), nd::array<std::uint8_t, 3>(q, size, bytes));

    for (const std::vector<nd::float3>& found : {on_host, on_device.to_vector()}) {
        for (std::size_t k = 0; k < positions.size(); ++k) {
            const auto inside = [&](int axis) {
                return std::isnan(positions[k][axis])
                           ? 0
                           : std::clamp<double>(positions[k][axis], 0, double(size[axis] - 1));
            };
            CHECK(found[k].x == doctest::Approx(field(inside(0), 0, 0)));
            CHECK(found[k].y == doctest::Approx(field(inside(0), inside(1), 0)));
            CHECK(found[k].z == doctest::Approx(field(inside(0), inside(1), inside(2))));
        }
    }
}

TEST_CASE("a sample at an element is that element, and one of an empty view is a bounds_error") {
    constexpr auto look = NDSAFE_LAMBDA(
        [](nd::item<1> i, nd::out<float> found, nd::in<float> row) { found[i] = row.sample(float(i.x())); });
    const std::vector<float> row{0.1F, infinity, 3};
    const nd::queue& q = support::queue();
    nd::array<float> found(q, {3});
    nd::launch(q, nd::nd_range<1>{3}, look, found, nd::array(q, row));
    CHECK(found.to_vector() == row);
    CHECK_THROWS_AS(nd::launch(q, nd::nd_range<1>{3}, look, found, nd::array<float>(q, {0})).wait(), nd::bounds_error);
}

} // namespace sampling_tests
