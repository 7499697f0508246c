#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

// Captures that are compiled in: those of a closure that is made at compile time, and those marked `constexpr`.

namespace constants_tests {

namespace nd = ndsafe;

/// What a kernel with one output leaves there.
template <class T, class Kernel>
std::vector<T> results_of(const Kernel& kernel, int count) {
    nd::array<T> results(support::queue(), {count});
    nd::launch(support::queue(), nd::nd_range{results.extent(), nd::local<1>}, kernel, results);
    return results.to_vector();
}

template <class Kernel>
bool has_in_source(const Kernel& kernel, const char* part) {
    nd::array<int> results(support::queue(), {1});
    return nd::source(support::queue(), nd::nd_range<1>{1}, kernel, results).find(part) != std::string::npos;
}

enum class side : std::int8_t { left = -1, right = 1 };

struct extremes {
    bool flag;
    std::int64_t lowest;
    std::uint64_t highest;
    side which;
    nd::char3 small;
    std::array<float, 9> floats;
    double doubles[6];
};
NDSAFE_STRUCT(extremes, flag, lowest, highest, which, small, floats, doubles)

TEST_CASE("a constant reaches the device with all its bits") {
    using of_float = std::numeric_limits<float>;
    using of_double = std::numeric_limits<double>;
    static constexpr extremes given{
        true,
        INT64_MIN,
        UINT64_MAX,
        side::left,
        {-128, 127, -1},
        {-0.0F, 0.1F, 16'777'215.0F, of_float::lowest(), of_float::min(), -of_float::denorm_min(),
         -of_float::infinity(), of_float::quiet_NaN(), std::bit_cast<float>(0xffc01234U)},
        {-0.0, 1.0 / 3, of_double::max(), of_double::min(), of_double::denorm_min(), -of_double::quiet_NaN()}};
    constexpr auto kernel = NDSAFE_CLOSURE((given), (nd::item<1> i, nd::out<extremes> to) { to[i] = given; });
    const extremes found = results_of<extremes>(kernel, 1)[0];
    CHECK((found.flag && found.lowest == INT64_MIN && found.highest == UINT64_MAX && found.which == side::left));
    CHECK(found.small == given.small);
    for (std::size_t k = 0; k < given.floats.size(); ++k)
        CHECK(std::bit_cast<std::uint32_t>(found.floats[k]) == std::bit_cast<std::uint32_t>(given.floats[k]));
    for (std::size_t k = 0; k < std::size(given.doubles); ++k)
        CHECK(std::bit_cast<std::uint64_t>(found.doubles[k]) == std::bit_cast<std::uint64_t>(given.doubles[k]));
}

struct line {
    std::int8_t slope; // padding follows
    int start;
};
NDSAFE_STRUCT(line, slope, start)

constexpr auto along(line path, nd::index<1> shift = {}) {
    return NDSAFE_CLOSURE((path, shift), (nd::index_t k) { return path.start + path.slope * int(k + shift.x()); });
}

template <class Function>
constexpr auto tabulating(Function function) {
    return NDSAFE_CLOSURE((function), (nd::item<1> i, nd::out<int> to) { to[i] = function(i.x()); });
}

TEST_CASE("closures of one text share a kernel only if they are made at run time") {
    constexpr auto first = along({1, 7001}), second = along({2, 7002}), shifted = along({2, 7002}, nd::index{5});
    for (int round = 0; round < 2; ++round) {
        CHECK(results_of<int>(tabulating(first), 2) == std::vector{7001, 7002});
        CHECK(results_of<int>(tabulating(second), 2) == std::vector{7002, 7004});
        CHECK(results_of<int>(tabulating(shifted), 2) == std::vector{7012, 7014});
        CHECK(results_of<int>(tabulating(along({3, 7003})), 2) == std::vector{7003, 7006});
    }
    CHECK(has_in_source(tabulating(first), "7001"));
    CHECK_FALSE(has_in_source(tabulating(first), "Checked on the device"));

    const support::activity since{support::queue()};
    const auto at_run_time = along({4, 7004});
    CHECK(results_of<int>(tabulating(at_run_time), 2) == std::vector{7004, 7008});
    CHECK(since.builds() == 0);
}

TEST_CASE("padding does not tell constants apart, and the sign of a zero does") {
    const char padded[2][sizeof(line)]{{1, 0, 0, 0, 2}, {1, 9, 9, 9, 2}};
    CHECK(have_same_bits(nd::detail::type_of<line>, padded[0], padded[1]));
    const char zeros[2][sizeof(float)]{{}, {0, 0, 0, '\x80'}};
    CHECK_FALSE(have_same_bits(nd::detail::type_of<float>, zeros[0], zeros[1]));
}

constexpr auto adding(int amount) {
    return NDSAFE_CLOSURE((amount), (int k) { return k + amount; });
}

TEST_CASE("an expression keeps apart inputs that differ only in a constant") {
    constexpr auto add_one = adding(1), add_two = adding(2);
    const nd::queue& q = support::queue();
    const nd::array<int> values(q, std::vector{10, 20});
    CHECK(nd::reduce(q, nd::map(add_one, values) * nd::map(add_one, values)) == 11 * 11 + 21 * 21);
    CHECK(nd::reduce(q, nd::map(add_one, values) * nd::map(add_two, values)) == 11 * 12 + 21 * 22);
}

TEST_CASE("the function of a fold can have constants") {
    constexpr std::array<float, 2> bounds{-std::numeric_limits<float>::infinity(), 25.5F};
    constexpr auto capped =
        NDSAFE_CLOSURE((bounds), (float a, float b) { return std::clamp(std::max(a, b), bounds[0], bounds[1]); });
    const nd::array<float> values(support::queue(), std::vector{-3.0F, 30.0F, 7.0F});
    CHECK(nd::reduce(support::queue(), values, nd::fold(bounds[0], capped)) == 25.5F);
}

constexpr auto spreading(int step) {
    return NDSAFE_CLOSURE((step), (nd::item<1> i, nd::out<int> to) { to[i.x() * step] = int(i.x()); });
}

TEST_CASE("what was proved for one constant is not assumed for another") {
    constexpr auto apart = spreading(1), together = spreading(0), beyond = spreading(2);
    CHECK(results_of<int>(apart, 2) == std::vector{0, 1});
    CHECK_THROWS_AS(results_of<int>(together, 2), nd::race_error);
    CHECK_THROWS_AS(results_of<int>(beyond, 2), nd::bounds_error);
}

template <std::size_t Size>
constexpr auto looking_up() {
    std::array<int, Size> table{};
    std::iota(table.begin(), table.end(), 7000);
    return NDSAFE_CLOSURE((table), (nd::item<1> i, nd::out<int> to) { to[i] = table[std::size_t(i.x())]; });
}

TEST_CASE("a large table stays an argument") {
    constexpr auto small = looking_up<nd::detail::largest_compiled_in / sizeof(int)>();
    constexpr auto large = looking_up<nd::detail::largest_compiled_in / sizeof(int) + 1>();
    CHECK(has_in_source(small, "7001"));
    CHECK_FALSE(has_in_source(large, "7001"));
    CHECK(results_of<int>(small, 2) == std::vector{7000, 7001});
    CHECK(results_of<int>(large, 2) == std::vector{7000, 7001});
}

template <unsigned Size, side Side>
auto sized(int start) {
    return NDSAFE_CLOSURE((constexpr Size, start, constexpr Side), (nd::group<1> g, nd::out<int> to) {
        static_assert(std::is_same_v<decltype(Size), unsigned>);
        nd::shared<int, Size> tile;
        const int own[Size + 1]{};
        int result = start + int(tile.size()) + int(std::size(own));
        if constexpr (Side == decltype(Side)(-1)) result = -result;
        switch (unsigned(g.x())) {
        case Size: result = int((0 - Size) / 0x1000'0000);
        }
        to[g] = result;
    });
}

template <int Lanes>
constexpr auto last_lane = NDSAFE_CLOSURE((constexpr Lanes), (nd::vec<int, Lanes> v) { return v[Lanes - 1]; });

TEST_CASE("a template's parameter is a constant of its own type") {
    CHECK(results_of<int>(sized<2, side::right>(100), 3) == std::vector{105, 105, 15});
    CHECK(results_of<int>(sized<1, side::left>(100), 3) == std::vector{-103, 15, -103});
    const support::activity since{support::queue()};
    CHECK(results_of<int>(sized<1, side::left>(200), 3) == std::vector{-203, 15, -203});
    CHECK(since.builds() == 0);
    CHECK(last_lane<3>.definition()->parsed().captures->constant == 3);
}

namespace physics {
constexpr float step = 0.25F;
constexpr std::array<int, 2> charges{7001, -3};
constexpr auto twice = NDSAFE_LAMBDA([](int k) { return 2 * k; });
} // namespace physics

constexpr auto qualified = NDSAFE_CLOSURE(
    (constexpr physics::step, constexpr physics::charges, constexpr physics::twice), (nd::item<1> i, nd::out<int> to) {
        to[i] = physics::twice(physics::charges[std::size_t(i.x())]) + int(1 / physics::step);
    });

TEST_CASE("any constant can be captured as one, also by its qualified name") {
    CHECK(results_of<int>(qualified, 2) == std::vector{14'006, -2});

    constexpr std::size_t count = 2;
    constexpr float half = 0.5F;
    static constexpr std::array<int, count> table{7001, 7002};
    const auto local =
        NDSAFE_CLOSURE((constexpr count, constexpr half, constexpr table), (nd::item<1> i, nd::out<int> to) {
            static_assert(std::is_same_v<decltype(count), const std::size_t>);
            const std::array<int, count> copy = table;
            to[i] = copy[std::size_t(i.x())] + int(4 * half);
        });
    CHECK(has_in_source(local, "7001"));
    CHECK(results_of<int>(local, 2) == std::vector{7003, 7004});
}

} // namespace constants_tests
