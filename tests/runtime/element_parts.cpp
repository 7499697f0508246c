#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

#include <doctest/doctest.h>

#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

namespace element_parts_tests {

namespace nd = ndsafe;

struct particle {
    float mass;
    nd::float3 position;
    std::int16_t charge;
    std::uint8_t kind;
    std::int32_t id;

    bool operator==(const particle&) const = default;
};
NDSAFE_STRUCT(particle, mass, position, charge, kind, id)

template <class Elements>
concept has_lanes = requires(Elements all) { all.lane(0); };

static_assert(std::same_as<decltype(std::declval<const nd::array<particle, 2>&>().member(&particle::id)),
                           nd::view<const std::int32_t, 2>>);
static_assert(std::same_as<decltype(std::declval<const nd::view<nd::uchar3>&>().lane(0)), nd::view<std::uint8_t>>);
static_assert(!has_lanes<nd::array<float>> && !has_lanes<nd::array<particle>> && !has_lanes<nd::array<nd::half>>);

TEST_CASE("members are read and written in place, and do not overlap each other") {
    std::vector<particle> before;
    for (int k = 0; k < 200 * 150; ++k)
        before.push_back({static_cast<float>(k % 9), {1, static_cast<float>(k), 3}, 5, 6, k});
    std::vector<particle> after = before;
    for (particle& each : after) {
        each.position.y *= each.mass;
        each.kind = 2;
        each.id = 200 * 150 - 1 - each.id + 5;
    }
    constexpr auto turn = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> id, nd::in<std::int16_t, 2> charge) {
        id[i] = static_cast<int>(200 * 150 - 1 - (i.x() + 200 * i.y())) + charge.clamped(i.x() + 1, i.y());
    });
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<particle, 2> all(q, {200, 150}, before);
        const nd::view<float, 2> y = all.member(&particle::position, &nd::float3::y);
        const support::activity seen{q};
        nd::copy(q, y * all.member(&particle::mass), y);
        nd::fill(q, all.member(&particle::kind), 2);
        nd::launch(q, nd::nd_range{all.extent()}, turn, all.member(&particle::id), all.member(&particle::charge));
        CHECK(seen.launches() == 3);
        CHECK(all.to_vector() == after);
    }
}

TEST_CASE("lanes of vectors, arrays and complex numbers, on the device and the host" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    nd::array<nd::uchar3> pixels(q, std::vector<nd::uchar3>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    nd::copy(q, pixels.flip(0).lane(2), pixels.lane(0));
    CHECK(pixels.to_vector() == std::vector<nd::uchar3>{{9, 2, 3}, {6, 5, 6}, {3, 8, 9}});
    CHECK(nd::reduce(q, pixels.slice({1}, {2}).lane(1)) == 13);

    std::vector<std::complex<float>> z{{1, 2}, {3, 4}};
    const std::vector<std::array<float, 5>> rows{{0, 0, 0, 0, 8}, {0, 0, 0, 0, 9}};
    nd::copy(q, nd::view_of(rows).lane(4), nd::view_of(z).lane(1));
    CHECK(z == std::vector<std::complex<float>>{{1, 8}, {3, 9}});
    CHECK(nd::array<nd::uchar3>{}.lane(2).to_vector().empty());
}

TEST_CASE("a lane that does not exist, or a member that is out of step, is refused") {
    nd::array<nd::uchar3> pixels;
    CHECK(support::message_of<nd::argument_error>([&] { pixels.lane(3); }) ==
          "lane 3 does not exist in nd::vec<uint8_t, 3>, which has 3");
    CHECK_THROWS_AS(pixels.lane(-1), nd::argument_error);

    nd::array<particle> all;
    CHECK_THROWS_WITH_AS(all.member(&particle::position), doctest::Contains("of 12 bytes starts at byte 4 of particle"),
                         nd::argument_error);
    CHECK_THROWS_AS(all.member(static_cast<float particle::*>(nullptr)), nd::argument_error);
}

} // namespace element_parts_tests
