// Launches whose views lie in memory in another order than their items.

#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/guarded_view.hpp>
#include <support/random.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>
#include <support/tile_sums.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace block_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::tabulate;

/// Axes of any length from 1 up, of which one makes up the size.
nd::extent<3> any_extent(support::random_source& random, index_t size) {
    const auto any = [&](index_t most) {
        return std::min(most, random.one_of({index_t{1}, random.between(2, 9), random.between(2, 40),
                                             random.between(16, 300), index_t{64}}));
    };
    const index_t a = any(size), b = any(size / a), c = size / a / b + random.between(0, 9);
    return random.one_of({nd::extent{a, b, c}, nd::extent{a, c, b}, nd::extent{c, a, b}});
}

template <class T>
T any_element(support::random_source& random) {
    if constexpr (nd::detail::is_vec<T>)
        return T{random.bits() % 99, random.bits() % 98, random.bits() % 97};
    else
        return static_cast<T>(random.bits() % 127);
}

template <class T>
struct random_views {
    explicit random_views(support::random_source& from) : random{from} {}

    support::guarded_view<T, 3> make() {
        return {q, random, extent, [&] { return any_element<T>(random); }};
    }

    support::random_source& random;
    const nd::queue q = support::random_device(random);
    const nd::extent<3> extent = any_extent(random, random.one_of({3000, 20'000, 70'000}));
    support::guarded_view<T, 3> a = make(), b = make(), c = make();
    const std::vector<T> x = a.elements(), y = b.elements(), z = c.elements();
};

template <class T>
void check_blind_kernels(support::random_source& random) {
    random_views<T> v{random};
    INFO(sizeof(T), " bytes, ", v.extent, "\n", v.q.limits());
    constexpr auto add = NDSAFE_LAMBDA([](T a, T b) { return static_cast<T>(a + b); });
    constexpr auto swap = NDSAFE_LAMBDA([](nd::item<3> i, nd::inout<T, 3> a, nd::inout<T, 3> b) {
        const T old = a[i];
        a[i] = b[i];
        b[i] = old;
    });
    const auto sums = [&](const std::vector<T>& a, const std::vector<T>& b) {
        return tabulate<T>(v.extent.size(), [&](index_t k) { return add(a.data()[k], b.data()[k]); });
    };
    switch (random.between(0, 3)) {
    case 0: nd::copy(v.q, v.a.view, v.c.view), v.c.expect(v.x); break;
    case 1: nd::copy(v.q, nd::map(add, v.a.view, v.b.view), v.c.view), v.c.expect(sums(v.x, v.y)); break;
    case 2: nd::copy(v.q, nd::map(add, v.c.view, v.a.view), v.c.view), v.c.expect(sums(v.z, v.x)); break;
    default: nd::launch(v.q, nd::nd_range{v.extent}, swap, v.a.view, v.c.view), v.a.expect(v.z), v.c.expect(v.x);
    }
    CHECK(v.a.matches_model());
    CHECK(v.c.matches_model());
}

TEST_CASE("kernels that read no coordinates give the same in any order of memory") {
    support::random_source random;
    for (index_t k = 0; k < support::cases(4); ++k) {
        check_blind_kernels<std::uint8_t>(random);
        check_blind_kernels<std::int16_t>(random);
        check_blind_kernels<nd::uchar3>(random);
        check_blind_kernels<float>(random);
        check_blind_kernels<nd::float3>(random);
    }
}

template <class T>
void check_stencil(support::random_source& random) {
    random_views<T> v{random};
    INFO(sizeof(T), " bytes, ", v.extent, "\n", v.q.limits());
    constexpr auto kernel = NDSAFE_LAMBDA([](nd::item<3> i, nd::out<T, 3> c, nd::in<T, 3> a, nd::in<T, 3> b) {
        c[i] = static_cast<T>(a[i] + b.clamped(i.x() - 1, i.y(), i.z()) + T(i.y() % 5 + i.z() % 3));
    });
    nd::launch(v.q, nd::nd_range{v.extent}, kernel, v.c.view, v.a.view, v.b.view);
    const index_t width = v.extent.x(), height = v.extent.y();
    v.c.expect(tabulate<T>(v.extent.size(), [&](index_t k) {
        return v.x.data()[k] + v.y.data()[k % width == 0 ? k : k - 1] +
               T(k / width % height % 5 + k / width / height % 3);
    }));
    CHECK(v.c.matches_model());
}

TEST_CASE("kernels that read coordinates see their own in any order of memory") {
    support::random_source random;
    for (index_t k = 0; k < support::cases(3); ++k) {
        check_stencil<std::uint8_t>(random);
        check_stencil<double>(random);
    }
}

TEST_CASE("expressions reduce by any tiles in any order of memory") {
    support::random_source random;
    for (index_t k = 0; k < support::cases(6); ++k) {
        const random_views<std::int16_t> v{random};
        const auto side = [&](int axis) { return random.one_of({index_t{1}, random.between(1, 9), v.extent[axis]}); };
        const nd::extent tile{side(0), side(1), side(2)};
        INFO(v.extent, " by ", tile);
        const std::vector<int> products =
            tabulate<int>(v.extent.size(), [&](index_t n) { return v.x.data()[n] * v.y.data()[n]; });
        CHECK(nd::reduce(v.q, v.a.view * v.b.view, nd::sum, nd::tiles{tile}).to_vector() ==
              support::tile_sums(products, v.extent, tile));
    }
}

template <class T>
void check_permutations(const nd::extent<3>& extent) {
    const nd::queue& q = support::small_device();
    const std::vector<T> values = tabulate<T>(extent.size(), [](index_t k) { return k * k / 3; });
    const nd::array<T, 3> volume(q, extent, values);
    const index_t strides[]{1, extent.x(), extent.x() * extent.y()};
    for (const nd::index<3>& order : {nd::index{1, 0, 2}, nd::index{2, 1, 0}}) {
        INFO(sizeof(T), " bytes, ", extent, " in the order ", order);
        const nd::view<const T, 3> turned = volume.permute(order);
        const index_t width = turned.extent(0), height = turned.extent(1);
        CHECK(nd::evaluate(q, turned).to_vector() == tabulate<T>(extent.size(), [&](index_t k) {
                  return values.data()[k % width * strides[order.x()] + k / width % height * strides[order.y()] +
                                       k / width / height * strides[order.z()]];
              }));
    }
}

TEST_CASE("whole arrays transpose, aligned or not and however thin" * doctest::test_suite("small")) {
    check_permutations<int>({67, 71, 1});
    check_permutations<std::uint8_t>({3, 41, 37});
    check_permutations<std::uint8_t>({132, 40, 1});
    check_permutations<std::int16_t>({45, 3, 35});
}

template <class T>
void check_sliced_transpose() {
    const nd::queue& q = support::small_device();
    const std::vector<T> values = tabulate<T>(140 * 72 * 2, [](index_t k) { return k * k / 3; });
    const nd::array<T, 3> volume(q, {140, 72, 2}, values);
    CHECK(nd::evaluate(q, volume.slice({4, 0, 0}, {132, 72, 2}).permute({1, 0, 2})).to_vector() ==
          tabulate<T>(132 * 72 * 2,
                      [&](index_t k) { return values.data()[4 + k / 72 % 132 + 140 * (k % 72 + k / 72 / 132 * 72)]; }));
}

TEST_CASE("an aligned slice of narrow elements transposes a word at a time" * doctest::test_suite("small")) {
    check_sliced_transpose<std::uint8_t>();
    check_sliced_transpose<std::int16_t>();
}

TEST_CASE("a transposed view is updated in place without a race" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    nd::array<std::uint16_t, 2> stored(q, {101, 39});
    const auto turned = stored.permute({1, 0});
    using T = std::uint16_t;
    nd::launch(q, nd::nd_range{turned.extent()},
               NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<T, 2> a) { a[i] = static_cast<T>(a[i] + i.x()); }), turned);
    nd::launch(q, nd::nd_range{turned.extent()}, NDSAFE_LAMBDA([](nd::item<2> i, nd::out<T, 2> to, nd::in<T, 2> from) {
                   to[i] = static_cast<T>(from[i] + 50 * i.y());
               }),
               turned, turned);
    CHECK(stored.to_vector() == tabulate<T>(stored.size(), [](index_t k) { return k / 101 + 50 * (k % 101); }));
}

TEST_CASE("a kernel that skips its border leaves it alone, in a transposed view and in rows of bytes") {
    const nd::queue& q = support::small_device();
    using T = std::uint8_t;
    constexpr auto inner = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<T, 2> to, nd::in<T, 2> from) {
        if (i.x() > 0 && i.y() > 0) to[i] = from[i];
    });
    const index_t side = 241;
    const nd::array<T, 2> ones(q, {side, side}, std::vector<T>(side * side, 1));
    for (const nd::index<2>& order : {nd::index{0, 1}, nd::index{1, 0}}) {
        nd::array<T, 2> to(q, ones.extent(), std::vector<T>(side * side, 7));
        nd::launch(q, nd::nd_range{ones.extent()}, inner, to.permute(order), ones);
        CHECK(to.to_vector() == tabulate<T>(side * side, [&](index_t k) { return k < side || k % side == 0 ? 7 : 1; }));
    }
}

TEST_CASE("whole arrays of any shape transpose") {
    support::random_source random;
    check_permutations<std::uint8_t>({37, 401, 75}); // enough for a CPU to fit its blocks to them
    for (index_t k = 0; k < support::cases(3); ++k) {
        check_permutations<std::uint8_t>(any_extent(random, 90'000));
        check_permutations<std::int16_t>(any_extent(random, 50'000));
    }
}

TEST_CASE("transposes too large for the cache are exact, however their rows are aligned" *
          doctest::test_suite("large")) {
    check_permutations<int>({2051, 2099, 1});
    check_permutations<std::uint8_t>({2001, 3003, 3});
}

TEST_CASE("small matrices of many sizes share a few kernels") {
    const nd::queue q = support::device_with([](nd::device_limits& /*limits*/) {});
    const support::activity since{q};
    for (index_t k = 0; k < 20; ++k) {
        const index_t width = 131 + 4 * k, height = 141 + 4 * (k * 7 % 20);
        const nd::array<int, 2> matrix(q, {width, height}, tabulate<int>(width * height, [](index_t n) { return n; }));
        CHECK(nd::evaluate(q, matrix.permute({1, 0})).to_vector() ==
              tabulate<int>(matrix.size(), [&](index_t n) { return n / height + n % height * width; }));
    }
    CHECK(since.builds() <= 6);
}

TEST_CASE("a kernel sees the extents that it was given, and a fault names its own item") {
    const nd::queue& q = support::small_device();
    std::vector<int> ones(3 * 900, 1);
    ones[2 + 3 * 700] = 0;
    const nd::array<int, 2> divisors(q, {3, 900}, ones);
    nd::array<int, 2> stored(q, {3, 900});
    const auto turned = stored.permute({1, 0});
    nd::launch(q, nd::nd_range{turned.extent()},
               NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> a) { a[i] = static_cast<int>(a.extent(0)); }), turned);
    CHECK(stored.to_vector() == std::vector<int>(ones.size(), 900));
    nd::launch(q, nd::nd_range{turned.extent()},
               NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> a) { a[i] = static_cast<int>(i.extent(1)); }), turned);
    CHECK(stored.to_vector() == std::vector<int>(ones.size(), 3));
    nd::copy(q, 7 / divisors.permute({1, 0}), turned);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).ends_with("at item (700, 2)"));
}

TEST_CASE("a transposing kernel may have a loop whose length differs between items") {
    constexpr auto add_turns = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<short, 2> to, nd::in<short, 2> from) {
        int total = from[i];
        for (unsigned turn = 0; turn < unsigned(i.y()) % 3; ++turn)
            total += 100;
        to[i] = static_cast<short>(total);
    });
    constexpr index_t length = 23337;
    const nd::queue& q = support::small_device();
    const nd::array<short, 2> from(q, {3, length}, tabulate<short>(3 * length, [](index_t k) { return k % 97; }));
    nd::array<short, 2> to(q, {length, 3});
    nd::launch(q, nd::nd_range{from.extent()}, add_turns, to.permute({1, 0}), from);
    CHECK(to.to_vector() == tabulate<short>(3 * length, [](index_t k) {
              return (k % length * 3 + k / length) % 97 + k % length % 3 * 100;
          }));
}

} // namespace block_tests
