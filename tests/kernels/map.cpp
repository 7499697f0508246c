#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace item_schedule_tests {

namespace nd = ndsafe;
using support::scrambled;
using support::tabulate;

template <class T, int Rank>
constexpr auto add = NDSAFE_LAMBDA([](nd::item<Rank> i, nd::out<T, Rank> c, nd::in<T, Rank> a, nd::in<T, Rank> b) {
    c[i] = static_cast<T>(a[i] + b[i]);
});

constexpr auto count_visits = NDSAFE_LAMBDA([](nd::item<3> i, nd::inout<int, 3> visits) {
    visits[i] += static_cast<int>(1 + i.x() + i.extent(0) * (i.y() + i.extent(1) * i.z()));
});

template <class T>
void check_slices_add(nd::index_t length, nd::index_t skipped) {
    CAPTURE(length);
    CAPTURE(skipped);
    const nd::queue& q = support::small_device();
    const std::vector<T> terms = scrambled<T>(length + 32);
    const nd::array<T> a(q, terms);
    nd::array<T> c(q, {length + 32});
    nd::launch(q, nd::nd_range<1>{length}, add<T, 1>, c.slice({skipped}, {length}), a.slice({skipped}, {length}),
               a.slice({16}, {length}));
    CHECK(c.to_vector() == tabulate<T>(length + 32, [&](nd::index_t k) {
              return k < skipped || k >= skipped + length ? 0 : terms.data()[k] + terms.data()[k - skipped + 16];
          }));
}

void check_each_item_runs_once(const nd::queue& q, const nd::nd_range<3>& range) {
    CAPTURE(range);
    nd::array<int, 3> visits(q, range.extent());
    nd::launch(q, range, count_visits, visits);
    CHECK(visits.to_vector() == tabulate<int>(range.size(), [](nd::index_t k) { return k + 1; }));
}

TEST_CASE("a pointwise kernel writes its view and nothing beside it" * doctest::test_suite("small")) {
    for (const nd::index_t length : {1, 16, 2503})
        for (const nd::index_t skipped : {0, 1})
            check_slices_add<float>(length, skipped);
    check_slices_add<std::uint8_t>(2503, 0);
    check_slices_add<std::uint8_t>(2503, 3);
}

TEST_CASE("an output too large for the cache is right at any alignment") {
    check_slices_add<double>(2'100'007, 0);
    check_slices_add<double>(2'100'007, 5);
}

TEST_CASE("packed triples are moved whole") {
    constexpr auto rotate = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::uchar3> to, nd::in<nd::uchar3> from) {
        to[i] = nd::uchar3{from[i].y, from[i].z, from[i].x};
    });
    const nd::queue& q = support::small_device();
    for (const nd::index_t count : {4, 5'700'001}) {
        const nd::array<nd::uchar3> from(q, tabulate<nd::uchar3>(count, [](nd::index_t k) {
                                             return nd::uchar3{k, k / 3, 7};
                                         }));
        nd::array<nd::uchar3> to(q, from.extent());
        nd::launch(q, nd::nd_range<1>{count}, rotate, to, from);
        CHECK(to.to_vector() == tabulate<nd::uchar3>(count, [](nd::index_t k) { return nd::uchar3{k / 3, 7, k}; }));
    }
}

TEST_CASE("each item runs exactly once, whatever the shape and the group") {
    const nd::queue& q = support::small_device();
    check_each_item_runs_once(q, nd::nd_range<3>{{16, 1, 1}, {12, 1, 1}});
    check_each_item_runs_once(q, nd::nd_range<3>{{37, 19, 23}});
    check_each_item_runs_once(q, nd::nd_range<3>{{3, 4001, 1}});
    check_each_item_runs_once(q, nd::nd_range<3>{{37, 19, 23}, {5, 3, 2}});
    check_each_item_runs_once(q, nd::nd_range<3>{{4, 0, 4}});
}

TEST_CASE("a kernel cannot tell that its range was split") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) {
        limits.max_group_size = 12;
        limits.max_groups[0] = limits.max_groups[1] = limits.max_groups[2] = 2;
    });
    const support::activity activity{q};
    check_each_item_runs_once(q, nd::nd_range<3>{{70, 50, 60}});
    CHECK(activity.launches() > 1);
}

TEST_CASE("views of any strides meet at the item") {
    const nd::queue& q = support::small_device();
    const nd::index_t n = 68;
    const nd::array<int, 2> a(q, {n, n}, tabulate<int>(n * n, [](nd::index_t k) { return k; }));
    nd::array<int, 2> c(q, a.extent());
    nd::launch(q, nd::nd_range{c.extent()}, add<int, 2>, c, a.permute({1, 0}), a.flip(0));
    CHECK(c.to_vector() ==
          tabulate<int>(n * n, [&](nd::index_t k) { return k % n * n + k / n + k / n * n + n - 1 - k % n; }));
}

TEST_CASE("a view passed twice behaves as one piece of memory") {
    constexpr auto write_then_read = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> a, nd::in<int> same, nd::out<int> b) {
        a[i] = same[i] + 1;
        b[i] = same[i];
    });
    const nd::queue& q = support::small_device();
    const nd::index_t n = 5000;
    nd::array<int> a(q, scrambled<int>(n)), b(q, {n});
    nd::launch(q, nd::nd_range<1>{n}, add<int, 1>, a, a, a);
    nd::launch(q, nd::nd_range<1>{n}, write_then_read, a, a, b);
    std::vector<int> expected = scrambled<int>(n);
    for (int& value : expected)
        value = 2 * value + 1;
    CHECK(b.to_vector() == expected);
}

TEST_CASE("an element that an item skips keeps its value") {
    constexpr auto mark_odd = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> a) {
        if (i.x() % 2 == 0) return;
        a[i] = -1;
    });
    const nd::queue& q = support::small_device();
    nd::array<int> a(q, tabulate<int>(5000, [](nd::index_t k) { return k; }));
    nd::launch(q, nd::nd_range{a.extent()}, mark_odd, a);
    CHECK(a.to_vector() == tabulate<int>(5000, [](nd::index_t k) { return k % 2 == 0 ? k : -1; }));
}

TEST_CASE("a kernel reads transposed views through blocks, up to every edge" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    constexpr auto mix = NDSAFE_LAMBDA([](nd::item<3> i, nd::out<int, 3> c, nd::in<int, 3> a, nd::in<int, 3> b) {
        c[i] = a[i] * 1000 + b[i] + static_cast<int>(i.y());
    });
    for (const nd::extent<3>& extent : {nd::extent{70, 37, 2}, nd::extent{5, 3, 150}, nd::extent{70, 11, 3}}) {
        const nd::index_t width = extent.x(), height = extent.y(), depth = extent.z();
        const std::vector<int> values = support::scrambled<int>(extent.size());
        const nd::array<int, 3> swapped(q, {height, width, depth}, values), turned(q, {depth, height, width}, values);
        nd::array<int, 3> result(q, extent);
        nd::launch(q, nd::nd_range{extent}, mix, result, swapped.permute({1, 0, 2}), turned.permute({2, 1, 0}));
        CHECK(nd::evaluate(q, turned.permute({2, 1, 0}) * 1).to_vector() ==
              tabulate<int>(extent.size(), [&](nd::index_t k) {
                  return values.data()[k / width / height + depth * (k / width % height + height * (k % width))];
              }));
        CHECK(result.to_vector() == tabulate<int>(extent.size(), [&](nd::index_t k) {
                  const nd::index_t x = k % width, y = k / width % height, z = k / width / height;
                  return values.data()[y + height * (x + width * z)] * 1000 +
                         values.data()[z + depth * (y + height * x)] + y;
              }));
    }
}

template <class T>
void check_swaps() {
    constexpr nd::index_t count = 3000;
    const nd::queue& q = support::small_device();
    const auto first = tabulate<T>(2 * count, [](nd::index_t k) { return T(k % 61); });
    const auto second = tabulate<T>(2 * count, [](nd::index_t k) { return T(64 + k % 59); });
    nd::array<T> a(q, first), b(q, second);
    constexpr auto swap = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<T> x, nd::inout<T> y) {
        const T old = x[i];
        x[i] = y[i];
        y[i] = old;
    });
    nd::launch(q, nd::nd_range<1>{count}, swap, a.step({2}), b.step({2}));
    nd::launch(q, nd::nd_range<1>{count}, swap, a.flip(0).step({2}), b.flip(0).step({2}));
    CHECK(a.to_vector() == second);
    CHECK(b.to_vector() == first);

    constexpr auto swap_in_arrays = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<T> x, nd::inout<T> y) {
        T p[4], r[4];
        for (int k = 0; k < 4; ++k) {
            p[k] = x[i.x() + k * i.extent(0)];
            r[k] = y[i.x() + k * i.extent(0)];
        }
        for (int k = 0; k < 4; ++k) {
            const T old = p[k];
            p[k] = r[k];
            r[k] = old;
        }
        for (int k = 0; k < 4; ++k) {
            x[i.x() + k * i.extent(0)] = p[k];
            y[i.x() + k * i.extent(0)] = r[k];
        }
    });
    nd::launch(q, nd::nd_range<1>{count / 2}, swap_in_arrays, a, b);
    CHECK(a.to_vector() == first);
    CHECK(b.to_vector() == second);
}

TEST_CASE("vectors are swapped whole, between views and between local arrays") {
    check_swaps<nd::uchar3>();
    check_swaps<nd::float2>();
    check_swaps<nd::double16>();
}

TEST_CASE("a CPU takes a stated group size however large an item's variables are") {
    constexpr auto pick = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::index_t> picked) {
        nd::index_t table[2048];
        for (int k = 0; k < 2048; ++k)
            table[k] = k * i.x();
        picked[i] = table[i.x()];
    });
    const nd::queue& q = support::queue_with_schedule(true);
    nd::array<nd::index_t> squares(q, {512});
    nd::launch(q, nd::nd_range<1>{{512}, {256}}, pick, squares);
    CHECK(squares.to_vector() == tabulate<nd::index_t>(512, [](nd::index_t k) { return k * k; }));
}

TEST_CASE("rows of a few channels see their own coordinates and neighbours") {
    constexpr auto mix = NDSAFE_LAMBDA([](nd::item<3> i, nd::out<int, 3> to, nd::in<int, 3> from, nd::in<int> gains) {
        to[i] = from[i] * gains[i.x()] + from.clamped(i.x(), i.y() - 1, i.z() + 1);
    });
    const nd::queue& q = support::queue_with_schedule(true);
    const nd::extent extent{3, 2001, 9};
    const auto values = tabulate<int>(extent.size(), [](nd::index_t k) { return k * k % 1009; });
    const std::vector gains{2, 3, 5};
    std::vector<int> expected(values.size());
    nd::launch(nd::host, nd::nd_range{extent}, mix, nd::view_of(expected, extent), nd::view_of(values, extent).flip(0),
               nd::view_of(gains));
    const nd::array<int, 3> from(q, extent, values);
    nd::array<int, 3> to(q, extent);
    nd::launch(q, nd::nd_range{extent}, mix, to, from.flip(0), nd::array<int>(q, gains));
    CHECK(to.to_vector() == expected);
    nd::launch(q, nd::nd_range{extent}, mix, to, from, nd::array<int>(q, {2}));
    CHECK_THROWS_AS(q.finish(), nd::bounds_error);
}

template <class T, class Divisor>
void check_division(const std::vector<T>& dividends, std::initializer_list<Divisor> divisors) {
    using result = nd::vec<Divisor, 2>;
    constexpr auto divide = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<result> to, nd::in<T> from, Divisor by) {
        to[i] = result{from[i] / by, from[i] % by};
    });
    const nd::queue& q = support::small_device();
    const nd::array<T> from(q, dividends);
    nd::array<result> to(q, from.extent());
    for (const Divisor by : divisors) {
        CAPTURE(by);
        nd::launch(q, nd::nd_range{to.extent()}, divide, to, from, by);
        CHECK(to.to_vector() == tabulate<result>(to.size(), [&](nd::index_t k) {
                  return result{dividends.data()[k] / by, dividends.data()[k] % by};
              }));
    }
}

TEST_CASE("division by an argument is exact, at every multiple and beside it") {
    check_division(tabulate<std::int16_t>(65536, [](nd::index_t k) { return k; }),
                   {1, 3, 7, 41, 255, 1021, 32767, 32768, 2147483647, -1, -49});
    check_division(
        tabulate<int>(9000, [](nd::index_t k) { return k % 2 == 0 ? INT32_MAX - k / 2 : INT32_MIN + k / 2; }),
        {1, 3, 49, 1021, 2147483647, -2});
    check_division(tabulate<unsigned>(9000, [](nd::index_t k) { return UINT32_MAX - k; }), {1U, 3U, 49U, 4294967291U});
}

TEST_CASE("an item that chooses between an input and what it has just written sees the write") {
    constexpr auto own_element = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> p, nd::in<int> b) {
        if (p[i] % 2 == 0) p[i] = -7;
        p[i] = 1 + (b[i] % 3 != 0 ? b.clamped(i.x() + 1) : p[i]);
    });
    constexpr auto own_four = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> p, nd::in<int> b) {
        const auto at = 4 * i.x();
        p(at + (p(at) & 3)) = -7;
        p(at + 1) = b(at) % 3 != 0 ? b(at + 1) : p(at + 2);
    });
    constexpr nd::index_t size = 1 << 16;
    const std::vector<int> first = tabulate<int>(size, [](nd::index_t k) { return k * 2654435761 >> 20 & 4095; });
    const std::vector<int> input = tabulate<int>(size, [](nd::index_t k) { return (k * 40503 + 7) % 1000; });
    const auto check = [&](const auto& kernel, nd::index_t items) {
        std::vector<int> expected = first;
        nd::launch(nd::host, nd::nd_range<1>{items}, kernel, nd::view_of(expected), nd::view_of(input));
        const nd::queue& q = support::queue();
        nd::array<int> actual(q, first);
        nd::launch(q, nd::nd_range<1>{items}, kernel, actual, nd::array<int>(q, input));
        CHECK(actual.to_vector() == expected);
    };
    check(own_element, size);
    check(own_four, size / 4);
}

} // namespace item_schedule_tests
