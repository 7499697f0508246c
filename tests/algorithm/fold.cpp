#include <ndsafe.hpp>

#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

namespace fold_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::tabulate;

/// The function x -> scale * x + shift. Composing them is associative, but not commutative.
struct affine {
    unsigned scale, shift;
    bool operator==(const affine&) const = default;
};
NDSAFE_STRUCT(affine, scale, shift)

constexpr auto compose = NDSAFE_LAMBDA([](affine a, affine b) {
    return affine{a.scale * b.scale, a.shift * b.scale + b.shift};
});
constexpr auto add = NDSAFE_LAMBDA([](unsigned a, unsigned b) { return a + b; });
constexpr auto tried_add = NDSAFE_LAMBDA([](unsigned a, unsigned b) { return a += b; }); // too unusual to recognise
constexpr auto add_square = NDSAFE_LAMBDA([](unsigned a, unsigned b) { return a + b * b; });

std::vector<unsigned> numbers(index_t count) {
    return tabulate<unsigned>(count, [](index_t k) { return k * k % 1009; });
}

template <class T, class Function>
void check_whole(const std::vector<T>& elements, T first, const Function& function) {
    CHECK(nd::reduce(support::small_device(), elements, nd::fold(first, function)) ==
          std::accumulate(elements.begin(), elements.end(), first, function));
}

/// Folds 41x30x9 elements by tiles, against a loop on the host.
template <class T, class Function>
void check_tiles(const std::vector<T>& elements, T first, const Function& function) {
    const nd::queue& q = support::small_device();
    const nd::array<T, 3> volume(q, {41, 30, 9}, elements);
    const auto serially = [&](index_t width, index_t height, index_t depth) {
        const index_t columns = 40 / width + 1, rows = 29 / height + 1;
        std::vector<T> totals(static_cast<std::size_t>(columns * rows * (8 / depth + 1)), first);
        for (index_t k = 0; k < volume.size(); ++k) {
            T& total = totals.data()[k % 41 / width + columns * (k / 41 % 30 / height + rows * (k / 41 / 30 / depth))];
            total = function(total, elements.data()[k]);
        }
        return totals;
    };
    const nd::fold fold{first, function};
    CHECK(nd::reduce(q, volume, fold, nd::tiles{2, 1, 1}).to_vector() == serially(2, 1, 1));
    CHECK(nd::reduce(q, volume, fold, nd::tiles{17, 8, 4}).to_vector() == serially(17, 8, 4));
    CHECK(nd::reduce(q, volume, fold, nd::axis<1>).to_vector() == serially(1, 30, 1));
}

constexpr index_t volume_size = index_t{41} * 30 * 9;

TEST_CASE("a fold takes its first value once") {
    for (const index_t count : {0, 1, 3, 50'000}) {
        check_whole(numbers(count), 100U, add);
        check_whole(numbers(count), 100U, tried_add);
    }
    check_tiles(numbers(volume_size), 100U, add);
    check_tiles(numbers(volume_size), 100U, tried_add);
}

/// Whether a fold by a function of `a` and `b` goes without a trial.
template <class T>
bool is_plain(const std::string& result) {
    const std::string name = nd::detail::name_of(nd::detail::type_of<T>);
    const nd::lambda<T(T, T)> function{"[](" + name + " a, " + name + " b) -> " + name + " { return " + result + "; }"};
    return nd::detail::fold_function{*function.definition()->parsed().root}.is_plainly_unordered();
}

TEST_CASE("a fold by one plain operation has no trial") {
    for (const char* result : {"a | b", "b & a", "a ^ b", "(a + b)", "a * b", "a && b", "a || b", "std::min(a, b)",
                               "std::max(b, a)", "a < b ? b : a", "a >= b ? b : a"}) {
        INFO(result);
        CHECK(is_plain<int>(result));
        CHECK(is_plain<std::uint8_t>(result));
        CHECK(is_plain<bool>(result));
    }
    for (const char* result : {"a + b", "a * b", "std::fmax(a, b)"})
        CHECK(is_plain<float>(result));

    const nd::queue& q = support::small_device();
    const nd::array<unsigned> alike(q, std::vector<unsigned>(100, 3));
    const support::activity activity{q};
    CHECK(nd::reduce(q, alike, nd::fold(1, add)) == 301);
    CHECK(activity.launches() == 1);
}

TEST_CASE("a fold that only looks plain has a trial") {
    for (const char* result : {"a - b", "a + a", "a + 1", "a + b * b", "a == b", "a << b", "a", "a != b ? a : b",
                               "a < b ? a : a", "a < 0 ? a : b", "a + short(b)", "bool(a + b)", "float(a) + float(b)",
                               "a && short(b)", "std::max<short>(a, b)", "std::fmax(a, b)"}) {
        INFO(result);
        CHECK_FALSE(is_plain<int>(result));
    }
    for (const char* result : {"std::max(a, b)", "a < b ? b : a", "int(a) + int(b)", "int(a + b)"})
        CHECK_FALSE(is_plain<float>(result));
}

TEST_CASE("a fold that is not commutative keeps the elements in order") {
    const auto steps = [](index_t count) {
        return tabulate<affine>(count, [](index_t k) {
            return affine{static_cast<unsigned>(2 * (k % 13) + 1), static_cast<unsigned>(k)};
        });
    };
    for (const index_t count : {2, 65, 1'100'000})
        check_whole(steps(count), affine{3, 4}, compose);
    check_tiles(steps(volume_size), affine{3, 4}, compose);
}

TEST_CASE("a fold that is not associative is serial") {
    const nd::queue& q = support::small_device();
    check_whole({0, 1, 2, 3}, 0U, add_square);
    check_whole(numbers(5000), 7U, add_square);
    check_tiles(numbers(volume_size), 7U, add_square);
    check_whole(tabulate<float>(999, [](index_t k) { return static_cast<double>(k % 7) * 0x1p-30; }), 0.0f,
                NDSAFE_LAMBDA([](float a, float b) { return a + b * b; }));

    const nd::lambda<int(int, int)> divide{"[](int a, int b) { return a / b; }"};
    CHECK(nd::reduce(q, std::vector{2, 3, 5, 7}, nd::fold(2100, divide)) == 10); // 2 / (3 / 5) would be a fault
}

TEST_CASE("a long fold that is neither commutative nor associative is refused") {
    const nd::queue& q = support::small_device();
    CHECK(
        support::message_of<nd::argument_error>([&] { nd::reduce(q, numbers(1'048'577), nd::fold(0, add_square)); }) ==
        "the function of this nd::fold is neither commutative nor associative, so it can take only one element at a "
        "time, and 1048577 are over the limit of 1048576 for that; do what concerns one element in nd::map, as the "
        "square in a + b * b, and fold with the rest, or loop on the host");
    check_whole(std::vector<unsigned>(1'048'577, 0), 5U, add_square); // for which it is valid
}

TEST_CASE("a fold is tried again with other elements or captures") {
    const auto weighted = [](unsigned weight) {
        return NDSAFE_CLOSURE((weight), (unsigned a, unsigned b) { return weight * a + b; });
    };
    check_whole(numbers(300), 0U, weighted(1));
    check_whole(std::vector<unsigned>(300, 0), 0U, weighted(31));
    check_whole(numbers(300), 0U, weighted(31));
}

TEST_CASE("a fold that waits does not trust a trial on other elements") {
    constexpr auto add_magnitude = NDSAFE_LAMBDA([](int a, int b) { return a + (b < 0 ? -b : b); });
    for (const index_t least : {0, -500})
        check_whole(tabulate<int>(5000, [&](index_t k) { return least + k * k % 1009; }), 0, add_magnitude);
}

TEST_CASE("a fold keeps the order of rare ties and rare values") {
    constexpr auto first_greatest = NDSAFE_LAMBDA([](nd::int2 a, nd::int2 b) { return b.x > a.x ? b : a; });
    const auto keyed = [](index_t k) { return nd::int2{k % 1361 == 1000 ? 99'999 : k, k}; };
    check_whole(tabulate<nd::int2>(50'003, keyed), nd::int2{-1, -1}, first_greatest);

    constexpr auto last_nonzero = NDSAFE_LAMBDA([](int a, int b) { return b != 0 ? b : a; });
    for (const index_t gap : {13, 101, 1361})
        check_whole(tabulate<int>(50'003, [&](index_t k) { return k % gap == 7 ? k : 0; }), 0, last_nonzero);
}

TEST_CASE("a fold's function meets only the program's values") {
    // It would divide by zero if it were given a zero.
    constexpr auto divisor = NDSAFE_LAMBDA([](unsigned a, unsigned b) {
        for (unsigned rest = a % b; rest != 0; rest = a % b) {
            a = b;
            b = rest;
        }
        return b;
    });
    check_whole(tabulate<unsigned>(3000, [](index_t k) { return 6 * (k + 5); }), 0U, divisor);
}

TEST_CASE("rounding, infinities and NaN leave a fold parallel, and one that does not wait is tried only once") {
    const nd::queue& q = support::small_device();
    constexpr auto plus = NDSAFE_LAMBDA([](float a, float b) { return a += b; });
    // A serial loop would lose every term to the first value.
    const std::vector terms = tabulate<float>(4000, [](index_t k) { return 0.01 * static_cast<double>(k % 97) - 0.2; });
    const nd::array<float> on_device(q, terms);
    CHECK(std::abs(nd::reduce(q, on_device, nd::fold(3e7f, plus)) - std::accumulate(terms.begin(), terms.end(), 3e7)) <=
          2);
    nd::array<float> total(q, {1});
    const support::activity activity{q};
    nd::reduce(q, on_device.slice({0}, {100}), nd::fold(0, plus), total);
    CHECK(activity.launches() == 1);

    constexpr auto greatest = NDSAFE_LAMBDA([](float a, float b) { return a = std::fmax(a, b); });
    check_whole(tabulate<float>(4000, [](index_t k) { return k % 3 == 0 ? NAN : static_cast<float>(k); }),
                -std::numeric_limits<float>::infinity(), greatest);
}

TEST_CASE("a fault in a fold's elements names its own item") {
    const nd::queue& q = support::small_device();
    const nd::lambda<int(int, int)> plus{"[](int a, int b) { return a += b; }"};
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::reduce(q, nd::gather(std::vector{1, 2, 3}, std::vector{0, 1, 2, 3}), nd::fold(0, plus));
          }).ends_with("[3] with extent 3, at item 3"));
}

TEST_CASE("a first value that does not fit a fold's type is refused") {
    constexpr auto greater = NDSAFE_LAMBDA([](std::uint8_t a, std::uint8_t b) { return a < b ? b : a; });
    CHECK(support::message_of<nd::argument_error>([&] { static_cast<void>(nd::fold(300, greater)); }) ==
          "the first value of nd::fold, 300, does not fit its function's uint8_t");
    CHECK(nd::reduce(support::queue(), std::vector<std::uint8_t>{7, 9}, nd::fold(255, greater)) == 255);

    for (const double first : {0.5, -1.0, 256.0, 1e30, HUGE_VAL, std::nan("")})
        CHECK_THROWS_AS(static_cast<void>(nd::fold(first, greater)), nd::argument_error);
    CHECK_THROWS_AS(static_cast<void>(nd::fold(0x1p32f, add)), nd::argument_error);
    CHECK(nd::reduce(support::queue(), std::vector<std::uint8_t>{7, 9}, nd::fold(2e2, greater)) == 200);
}

} // namespace fold_tests
