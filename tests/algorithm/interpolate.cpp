#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/fused.hpp"
#include "support/guarded_view.hpp"
#include "support/resize_oracle.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

namespace interpolate_tests {

namespace nd = ndsafe;
using support::fused;

struct color {
    std::uint8_t r, g, b, a;
    bool operator==(const color&) const = default;
};
NDSAFE_STRUCT(color, r, g, b, a)

struct reading {
    std::uint8_t level;
    nd::float2 flow;
    bool is_valid;
    bool operator==(const reading&) const = default;
};
NDSAFE_STRUCT(reading, level, flow, is_valid)

template <class Expression>
auto values_of(const Expression& elements) {
    return nd::evaluate(support::queue(), elements).to_vector();
}

template <class T>
using lane_of = typename std::conditional_t<std::is_same_v<T, color>, std::type_identity<std::uint8_t>,
                                            nd::detail::lane_of<T>>::type;

template <class T>
constexpr std::size_t lane_count = std::max(nd::detail::type_of<T>.count, 1);

template <class T>
std::vector<double> lanes_of(const std::vector<T>& elements) {
    std::vector<lane_of<T>> lanes(elements.size() * lane_count<T>);
    std::memcpy(lanes.data(), elements.data(), elements.size() * sizeof(T));
    return {lanes.begin(), lanes.end()};
}

template <class T>
T random_element(support::random_source& random) {
    using lane = lane_of<T>;
    lane lanes[lane_count<T>];
    for (lane& value : lanes)
        value = std::is_integral_v<lane> ? static_cast<lane>(random.bits()) : static_cast<lane>(random.real(0, 1));
    T element;
    std::memcpy(&element, lanes, sizeof element);
    return element;
}

/// Integers must be the exact mean, rounded and saturated, give or take the error of the type that they are summed in.
template <class T>
void check_close(const std::vector<T>& actual, const std::vector<double>& exact) {
    using lane = lane_of<T>;
    using limits = std::numeric_limits<lane>;
    const double epsilon = sizeof(lane) >= (std::is_integral_v<lane> ? 4 : 8) ? 1e-12 : 2e-6;
    const double tolerance = std::is_integral_v<lane> ? 0.5 + epsilon * static_cast<double>(limits::max()) : epsilon;
    const std::vector<double> lanes = lanes_of(actual);
    double worst = 0;
    for (std::size_t k = 0; k < exact.size(); ++k) {
        const double error = std::abs(lanes.at(k) - std::clamp<double>(exact[k], limits::lowest(), limits::max()));
        if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
    }
    CHECK(worst <= tolerance);
}

/// Resizes between random views, with canaries around them.
template <class T, int Rank>
void check_resize(const nd::queue& q, support::random_source& random, const nd::extent<Rank>& from,
                  const nd::extent<Rank>& to, const nd::interpolation& method, bool is_fused = false) {
    INFO(std::string{method.name}, " of ", nd::detail::name_of(nd::detail::type_of<T>), " from ", from, " to ", to,
         "\n", q.limits());
    const auto element = [&] { return random_element<T>(random); };
    support::guarded_view<T, Rank> source{q, random, from, element}, destination{q, random, to, element};
    const bool corners = (method == nd::linear || method == nd::cubic) && random.one_in(4);
    const auto resize = corners ? nd::interpolate(source.view, to, method, nd::align_corners)
                                : nd::interpolate(source.view, to, method);
    nd::copy(q, is_fused ? fused(resize) : resize, destination.view);

    constexpr nd::index_t lanes = lane_count<T>;
    check_close(destination.actual(),
                support::resized(lanes_of(source.elements()), lanes, from.axes(), to.axes(), method.name, corners));
    destination.expect(destination.actual());
    CHECK(destination.matches_model());
}

template <class T, int Rank>
void check_random_resize(support::random_source& random, nd::index_t most) {
    const nd::interpolation method = random.one_of(
        {nd::nearest, nd::linear, nd::cubic, nd::area, nd::antialiased_linear, nd::antialiased_cubic, nd::lanczos});
    const nd::queue q = support::random_device(random);
    const auto from = support::random_extent<Rank>(random, 1, most), to = support::random_extent<Rank>(random, 1, most);
    check_resize<T>(q, random, from, to, method, random.one_in(5));
}

TEST_CASE("random resizes agree with the definitions") {
    support::random_source random;
    for (auto remaining = support::cases(1); remaining > 0; --remaining) {
        check_random_resize<color, 2>(random, 150);
        check_random_resize<nd::uchar3, 2>(random, 150);
        check_random_resize<std::int8_t, 2>(random, 300);
        check_random_resize<nd::ushort2, 3>(random, 20);
        check_random_resize<std::int16_t, 3>(random, 40);
        check_random_resize<std::int32_t, 2>(random, 100);
        check_random_resize<std::uint32_t, 1>(random, 1000);
        check_random_resize<float, 2>(random, 300);
        check_random_resize<nd::float8, 2>(random, 40);
        check_random_resize<nd::double3, 3>(random, 16);
    }
}

TEST_CASE("each resize kernel is right, and stays inside its views" * doctest::test_suite("small")) {
    support::random_source random;
    const nd::queue& q = support::queue();
    check_resize<color>(q, random, nd::extent{9, 5}, nd::extent{36, 20}, nd::cubic);
    check_resize<nd::uchar3>(q, random, nd::extent{41, 23}, nd::extent{7, 5}, nd::antialiased_linear);
    check_resize<float>(q, random, nd::extent{90, 3, 2}, nd::extent{9, 2, 5}, nd::linear);
}

/// Resizes a whole array, whose last row ends where its buffer does, into a slice at an odd address.
template <class T, int Rank>
void check_dense_resize(const nd::queue& q, const nd::extent<Rank>& from, const nd::extent<Rank>& to,
                        const nd::interpolation& method) {
    INFO(std::string{method.name}, " of ", nd::detail::name_of(nd::detail::type_of<T>), " from ", from, " to ", to);
    support::random_source random;
    const auto element = [&](nd::index_t) { return random_element<T>(random); };
    const std::vector<T> values = support::tabulate<T>(from.size(), element);
    const std::vector<T> guards = support::tabulate<T>(to.size() + 18, element);
    const nd::array<T, Rank> source(support::queue(), from, values);
    nd::array<T> whole(support::queue(), guards);
    nd::interpolate(q, source, whole.slice({9}, {to.size()}).reshape(to), method);

    const std::vector<T> actual = whole.to_vector();
    check_close(std::vector<T>(actual.begin() + 9, actual.end() - 9),
                support::resized(lanes_of(values), lane_count<T>, from.axes(), to.axes(), method.name));
    CHECK(std::equal(guards.begin(), guards.begin() + 9, actual.begin()));
    CHECK(std::equal(guards.end() - 9, guards.end(), actual.end() - 9));
}

TEST_CASE("rows that are not aligned are read and written to their very ends" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    check_dense_resize<nd::uchar3>(q, nd::extent{13, 5}, nd::extent{43, 14}, nd::cubic);
    check_dense_resize<nd::uchar3>(q, nd::extent{13, 5}, nd::extent{43, 14}, nd::nearest);
    check_dense_resize<nd::uchar3>(q, nd::extent{43, 9}, nd::extent{13, 5}, nd::area);
    check_dense_resize<std::uint8_t>(q, nd::extent{101, 21}, nd::extent{37, 5}, nd::linear);
    check_dense_resize<std::int16_t>(q, nd::extent{45, 11}, nd::extent{37, 9}, nd::lanczos);
    check_dense_resize<nd::uchar3>(q, nd::extent{91, 15}, nd::extent{9, 5}, nd::lanczos);
    check_dense_resize<nd::uchar3>(q, nd::extent{92, 15}, nd::extent{23, 5}, nd::lanczos);
    check_dense_resize<std::uint16_t>(q, nd::extent{91, 7, 5}, nd::extent{5, 9, 2}, nd::area);
    check_dense_resize<std::int16_t>(q, nd::extent{42, 13, 11}, nd::extent{8, 7, 5}, nd::antialiased_linear);
}

TEST_CASE("pixels of every width are shrunk by many taps") {
    const auto check = []<class T>(T) {
        check_dense_resize<T>(support::small_device(), nd::extent{301, 47}, nd::extent{23, 15}, nd::lanczos);
        check_dense_resize<T>(support::small_device(), nd::extent{301, 47}, nd::extent{131, 21}, nd::area);
    };
    check(std::int8_t{});
    check(nd::ushort2{});
    check(nd::int3{});
    check(nd::float8{});
    check(nd::uchar16{});
}

TEST_CASE("whole arrays of random sizes are resized") {
    support::random_source random;
    const auto check = [&]<class T, int Rank>(T, const nd::extent<Rank>& large) {
        nd::detail::shape_t small = large.axes();
        for (nd::index_t& size : small.values)
            size = std::max<nd::index_t>(std::llround(static_cast<double>(size) / random.real(1, 9)), 1);
        const auto other = nd::extent<Rank>::from_axes(small);
        const bool grows = random.one_in(2);
        check_dense_resize<T>(support::small_device(), grows ? other : large, grows ? large : other,
                              random.one_of({nd::nearest, nd::linear, nd::cubic, nd::area, nd::antialiased_linear,
                                             nd::antialiased_cubic, nd::lanczos}));
    };
    for (auto remaining = support::cases(1); remaining > 0; --remaining) {
        check(nd::uchar3{}, support::random_extent<2>(random, 100, 600));
        check(color{}, support::random_extent<2>(random, 100, 600));
        check(std::uint8_t{}, support::random_extent<2>(random, 100, 900));
        check(float{}, support::random_extent<2>(random, 100, 600));
        check(std::int16_t{}, support::random_extent<3>(random, 20, 70));
    }
}

TEST_CASE("a volume with a wide filter takes two passes, over as many slabs as memory calls for") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) {
        limits.is_cpu = true;
        limits.max_allocation = 12'000;
    });
    const support::activity since{q};
    check_dense_resize<std::int16_t>(q, nd::extent{17, 15, 91}, nd::extent{9, 7, 61}, nd::lanczos);
    CHECK(since.launches() == 3 * 2);
    check_dense_resize<nd::uchar3>(q, nd::extent{23, 61, 15}, nd::extent{7, 51, 5}, nd::antialiased_cubic);
    CHECK(since.launches() == 6 * 2);
}

TEST_CASE("a GPU shrinks a volume in one pass, unless its taps would fill the planes") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.is_cpu = false; });
    const support::activity since{q};
    check_dense_resize<std::int16_t>(q, nd::extent{157, 45, 91}, nd::extent{49, 17, 21}, nd::antialiased_cubic);
    check_dense_resize<nd::uchar3>(q, nd::extent{72, 95, 33}, nd::extent{13, 22, 19}, nd::antialiased_linear);
    CHECK(since.launches() == 2);
    check_dense_resize<float>(q, nd::extent{90, 50, 60}, nd::extent{9, 8, 7}, nd::lanczos);
    CHECK(since.launches() == 4);
}

TEST_CASE("a GPU's two passes also take as many slabs as memory calls for") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) {
        limits.is_cpu = false;
        limits.max_allocation = 30'000;
    });
    const support::activity since{q};
    check_dense_resize<float>(q, nd::extent{90, 50, 400}, nd::extent{9, 5, 47}, nd::lanczos);
    CHECK(since.launches() == 4 * 2);
}

TEST_CASE("the passes of a very long filter keep no more sums than there is room for") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_allocation = 200; });
    check_dense_resize<std::uint8_t>(q, nd::extent{2300, 61}, nd::extent{2, 7}, nd::area);
}

TEST_CASE("rows wider than local memory are cut into tiles that fit it" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const std::vector<float> values = support::scrambled<float>(4 * 690 * 4);
    const auto image = nd::array<float, 2>(q, {4 * 690, 4}, values).as<nd::float4>();
    for (const nd::interpolation& method : {nd::linear, nd::antialiased_cubic}) {
        const auto lanes = lanes_of(values_of(nd::interpolate(image, {300, 2}, method)));
        const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-4; };
        CHECK(std::ranges::equal(
            lanes,
            support::resized(lanes_of(values), 4, nd::extent{690, 4}.axes(), nd::extent{300, 2}.axes(), method.name),
            is_close));
    }
}

TEST_CASE("channels along x are resized as whole pixels") {
    const std::vector<std::uint8_t> values = support::scrambled<std::uint8_t>(3 * 21 * 9);
    const nd::array<std::uint8_t, 3> image(support::queue(), {3, 21, 9}, values);
    const std::vector<std::uint8_t> rest(values.begin() + 3 * 21, values.end());
    check_close(values_of(nd::interpolate(image.slice({0, 0, 1}, {3, 21, 8}), {3, 50, 5}, nd::cubic)),
                support::resized(lanes_of(rest), 1, nd::extent{3, 21, 8}.axes(), nd::extent{3, 50, 5}.axes(), "cubic"));
}

TEST_CASE("a mean of very many elements stays accurate") {
    support::random_source random;
    check_resize<nd::uchar3>(support::queue(), random, nd::extent{2100, 40}, nd::extent{1, 2}, nd::area);
    const auto tenths = nd::constant(nd::extent{3'000'000}, 0.1F);
    CHECK(values_of(fused(nd::interpolate(tenths, {1}, nd::area)))[0] == doctest::Approx(0.1).epsilon(1e-7));
}

TEST_CASE("nearest takes the element under each centre") {
    CHECK(values_of(nd::interpolate(std::vector{0, 1, 2, 3, 4}, {3}, nd::nearest)) == std::vector{0, 2, 4});
}

TEST_CASE("positions are exact however long the axes") {
    constexpr nd::index_t from = (nd::index_t{1} << 56) - 5, to = (nd::index_t{3} << 50) + 1;
    const auto positions = nd::generate(nd::extent{from}, NDSAFE_LAMBDA([](nd::index<1> i) { return i.x(); }));
    support::random_source random;
    const auto outputs = support::tabulate<nd::index_t>(
        1000, [&](nd::index_t k) { return k < 2 ? k * (to - 1) : random.between(0, to - 1); });
    const auto expected = support::tabulate<nd::index_t>(1000, [&](nd::index_t k) {
        __extension__ using wide = __int128;
        return (2 * wide{outputs.begin()[k]} + 1) * from / (2 * to);
    });
    CHECK(values_of(nd::gather(nd::interpolate(positions, {to}, nd::nearest), outputs)) == expected);
    CHECK_THROWS_AS(nd::interpolate(positions, {nd::max_interpolated_size + 1}), nd::limit_error);
}

TEST_CASE("positions are exact up to the longest axes that are worked out in 32 bits") {
    constexpr nd::index_t from = nd::detail::max_short_size - 5, to = nd::detail::max_short_size;
    const auto ramp = nd::generate(nd::extent{from}, NDSAFE_LAMBDA([](nd::index<1> i) { return double(i.x()); }));
    support::random_source random;
    const auto outputs = support::tabulate<nd::index_t>(1000, [&](nd::index_t) { return random.between(1, to - 2); });
    const std::vector<double> nearest = values_of(nd::gather(nd::interpolate(ramp, {to}, nd::nearest), outputs));
    const std::vector<double> linear = values_of(nd::gather(nd::interpolate(ramp, {to}), outputs));
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        const nd::index_t ticks = (2 * outputs[k] + 1) * from, whole = ticks / (2 * to);
        CHECK(nearest[k] == static_cast<double>(whole));
        CHECK(std::abs(linear[k] - (static_cast<double>(ticks) / (2 * to) - 0.5)) < 1e-6);
    }
}

TEST_CASE("64-bit integers keep their low bits, and saturate") {
    using words = std::vector<std::uint64_t>;
    constexpr std::uint64_t top = UINT64_MAX;
    CHECK(values_of(nd::interpolate(words{top - 9, top - 1}, {4})) == words{top - 9, top - 7, top - 3, top - 1});
    using longs = std::vector<std::int64_t>;
    const longs step = values_of(nd::interpolate(longs{INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX}, {8}, nd::cubic));
    CHECK(longs(step.begin(), step.begin() + 3) == longs(3, INT64_MIN));
    CHECK(longs(step.begin() + 5, step.end()) == longs(3, INT64_MAX));
}

TEST_CASE("each member of a mixed struct is blended in its own type") {
    const std::vector<reading> ends{{0, {0, 8}, false}, {10, {1, 0}, true}};
    CHECK(values_of(nd::interpolate(ends, {5}, nd::linear, nd::align_corners)) ==
          std::vector<reading>{ends[0], {2, {0.25, 6}, false}, {5, {0.5, 4}, true}, {8, {0.75, 2}, true}, ends[1]});
}

TEST_CASE("an infinity spreads only as far as its weight") {
    std::vector<float> values(8 * 8, 1);
    values[3 * 8 + 3] = HUGE_VALF;
    const nd::array<float, 2> image(support::queue(), {8, 8}, values);
    const auto resize = nd::interpolate(image, {15, 15}, nd::linear, nd::align_corners);
    for (const std::vector<float>& result : {values_of(resize), values_of(fused(resize))}) {
        CHECK(std::count(result.begin(), result.end(), HUGE_VALF) == 9);
        CHECK(std::count(result.begin(), result.end(), 1.0F) == 15 * 15 - 9);
    }
}

TEST_CASE("a resize between arrays is one launch, and new sizes need no new kernel") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.fp64 = false; });
    const color teal{0, 128, 128, 255};
    const auto small = nd::evaluate(q, nd::constant(nd::extent{20, 10}, teal));
    nd::array<color, 2> large(q, {80, 40}), larger(q, {96, 53});
    const support::activity since{q};
    nd::interpolate(q, small, large);
    nd::interpolate(q, small, larger);
    CHECK(since.launches() == 2);
    CHECK(since.builds() == 1);
    CHECK(since.allocations() == 0);
    CHECK(larger.to_vector() == std::vector<color>(96 * 53, teal));
}

TEST_CASE("a resize may overwrite its source, or go from host to host") {
    const nd::queue& q = support::queue();
    const std::vector<float> values = support::scrambled<float>(16 * 16);
    const std::vector<double> expected =
        support::resized(lanes_of(values), 1, nd::extent{16, 16}.axes(), nd::extent{32, 32}.axes(), "linear");
    nd::array<float, 2> image(q, {32, 32});
    nd::copy(q, values, image.slice({8, 8}, {16, 16}));
    nd::interpolate(q, image.slice({8, 8}, {16, 16}), image);
    CHECK(lanes_of(image.to_vector()) == expected);

    std::vector<float> host(32 * 32);
    nd::interpolate(q, nd::view_of(values, nd::extent{16, 16}), nd::view_of(host, nd::extent{32, 32}));
    CHECK(lanes_of(host) == expected);
}

TEST_CASE("interpolate refuses what has no meaning, and changes nothing") {
    const nd::queue& q = support::queue();
    nd::array<float> none(q, {0}), pair(q, std::vector<float>{1, 2});
    CHECK(support::message_of<nd::argument_error>([&] { nd::interpolate(q, none, pair); }) ==
          "nd::interpolate cannot resize 0 to 2: the source has no element to take a value from");
    CHECK(support::message_of<nd::argument_error>([&] {
              nd::interpolate(q, pair.flip(0), pair, nd::area, nd::align_corners);
          }).ends_with("nd::align_corners goes with nd::linear and nd::cubic, not with nd::area"));
    nd::interpolate(q, pair, none);
    CHECK(pair.to_vector() == std::vector<float>{1, 2});
}

TEST_CASE("resizes too large for the cache are right" * doctest::test_suite("large")) {
    support::random_source random;
    check_resize<nd::double2>(support::queue(), random, nd::extent{501, 300}, nd::extent{1501, 700}, nd::cubic);
    check_resize<float>(support::queue(), random, nd::extent{3001, 200}, nd::extent{701, 30}, nd::lanczos);
}

} // namespace interpolate_tests
