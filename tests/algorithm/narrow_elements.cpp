// Elements smaller than a word are loaded many at a time, whatever the alignment, direction and step of their rows.

#include <ndsafe.hpp>

#include <support/guarded_view.hpp>
#include <support/random.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>
#include <support/tile_sums.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace narrow_element_tests {

namespace nd = ndsafe;
using nd::index_t;

index_t any_size(support::random_source& random, index_t most) {
    return random.one_of({index_t{1}, random.between(1, 9), random.between(1, 50), random.between(1, most), most});
}

nd::extent<3> any_extent(support::random_source& random, index_t size) {
    const index_t x = any_size(random, 1500), y = any_size(random, size / x);
    return {x, y, size / x / y + 1};
}

/// The sum of each tile, and the position of its first maximum, against plain loops.
template <class T>
void check_tiles(const nd::queue& q, const nd::view<T, 3>& view, const std::vector<T>& elements,
                 const nd::extent<3>& tile) {
    INFO(sizeof(T), " bytes, ", view.extent(), " by ", tile);
    const auto keep_peak = [&](nd::extremum<T, 3>& peak, T element, const nd::index<3>& at) {
        const bool is_first = at.x() % tile.x() == 0 && at.y() % tile.y() == 0 && at.z() % tile.z() == 0;
        if (is_first || element > peak.value) peak = {element, at};
    };
    const auto sums = support::tile_sums(elements, view.extent(), tile);
    const auto peaks = support::fold_tiles<nd::extremum<T, 3>>(elements, view.extent(), tile, keep_peak);
    const auto found = nd::reduce(q, view, nd::sum, nd::tiles{tile}).to_vector();
    CHECK(std::vector<std::int64_t>(found.begin(), found.end()) == sums);
    CHECK(nd::reduce(q, view, nd::arg_max, nd::tiles{tile}).to_vector() == peaks);
}

template <class T>
void check_random_tiles(support::random_source& random) {
    const nd::queue q = support::random_device(random);
    const nd::extent<3> extent = any_extent(random, 30'000);
    const support::guarded_view<T, 3> source{q, random, extent, [&] { return static_cast<T>(random.bits()); }};
    check_tiles(q, source.view, source.elements(),
                {any_size(random, extent.x()), any_size(random, extent.y()), any_size(random, extent.z())});
}

TEST_CASE("narrow elements reduce by any tiles of any view") {
    support::random_source random;
    for (index_t k = 0; k < support::cases(3); ++k) {
        check_random_tiles<std::uint8_t>(random);
        check_random_tiles<std::int16_t>(random);
    }
}

TEST_CASE("rows of bytes that are not aligned reduce along, across and by odd tiles" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    const nd::extent extent{77, 45, 2};
    const std::vector<std::int8_t> elements =
        support::tabulate<std::int8_t>(extent.size(), [](index_t k) { return k * k / 7; });
    nd::array<std::int8_t, 3> volume(q, extent, elements);
    for (const nd::extent<3>& tile :
         {nd::extent{77, 1, 1}, nd::extent{1, 45, 1}, nd::extent{3, 40, 2}, nd::extent{13, 21, 2}})
        check_tiles<std::int8_t>(q, volume, elements, tile);
}

template <class T>
void check_dense_tiles(const nd::queue& q, const nd::extent<3>& extent, const nd::extent<3>& tile) {
    const std::vector<T> elements = support::tabulate<T>(extent.size(), [](index_t k) { return k * k / 7 % 119; });
    nd::array<T, 3> volume(q, extent, elements);
    check_tiles<T>(q, volume, elements, tile);
    const auto mirrored = support::tabulate<T>(
        extent.size(), [&](index_t k) { return elements.data()[k - 2 * (k % extent.x()) + extent.x() - 1]; });
    check_tiles<T>(q, volume.flip(0), mirrored, tile);
}

TEST_CASE("interleaved channels reduce apart or in pairs" * doctest::test_suite("small")) {
    check_dense_tiles<std::uint8_t>(support::small_device(), {3, 701, 2}, {1, 701, 1});
    check_dense_tiles<std::int16_t>(support::small_device(), {3, 61, 5}, {2, 13, 2});
}

TEST_CASE("any few channels reduce by any tiles") {
    support::random_source random;
    const auto check = [&]<class T>(T /*zero*/) {
        const nd::extent extent{random.between(2, 9), random.between(8, 9000), any_size(random, 9)};
        check_dense_tiles<T>(
            support::random_device(random), extent,
            {random.between(1, extent.x() - 1), 7 + any_size(random, extent.y()), any_size(random, 9)});
    };
    for (index_t k = 0; k < support::cases(2); ++k) {
        check(std::uint8_t{});
        check(std::int16_t{});
        check(float{});
    }
}

TEST_CASE("deep tiles with short rows reduce exactly") {
    check_dense_tiles<std::uint8_t>(support::small_device(), {25, 7, 1100}, {5, 3, 500});
    check_dense_tiles<float>(support::small_device(), {11, 9, 601}, {4, 9, 601});
}

TEST_CASE("the first of equal maxima is first along x, whatever the order of memory") {
    const nd::queue& q = support::small_device();
    std::vector<std::uint8_t> elements(std::size_t{90} * 70, 1);
    elements[80 + 90 * 3] = elements[5 + 90 * 60] = elements[5 + 90 * 61] = 9;
    const nd::array<std::uint8_t, 2> image(q, {90, 70}, elements);
    CHECK(nd::reduce(q, image.permute({1, 0}), nd::arg_max).index == nd::index{60, 5});
    CHECK(nd::reduce(q, image.permute({1, 0}).flip(0), nd::arg_max).index == nd::index{8, 5});
    CHECK(nd::reduce(q, image.permute({1, 0}) * 2, nd::arg_max).index == nd::index{60, 5});
}

TEST_CASE("the greatest and least narrow integers add up exactly") {
    const nd::queue& q = support::small_device();
    constexpr index_t count = 300'001;
    CHECK(nd::reduce(q, std::vector<std::uint16_t>(count, 65535)) == 65535 * count);
    CHECK(nd::reduce(q, std::vector<std::int16_t>(count, -32768)) == -32768 * count);
    const nd::array<std::uint16_t, 2> columns(q, {8, count}, std::vector<std::uint16_t>(8 * count, 65535));
    CHECK(nd::reduce(q, columns, nd::sum, nd::axis<1>).to_vector() == std::vector<std::uint64_t>(8, 65535 * count));
    CHECK(nd::reduce(q, columns.reshape(nd::extent{2, 4 * count}), nd::sum, nd::axis<1>).to_vector() ==
          std::vector<std::uint64_t>(2, 4 * count * 65535));
}

TEST_CASE("a fold's identity need not fit in its narrow elements") {
    const nd::queue& q = support::queue_with_schedule(false);
    const nd::fold least{std::numeric_limits<int>::max(), NDSAFE_LAMBDA([](int a, int b) { return a < b ? a : b; })};
    CHECK(nd::reduce(q, std::vector<std::int8_t>(1001, 5), least) == 5);
    const nd::array<std::int16_t, 2> rows(q, {77, 3}, std::vector<std::int16_t>(231, 5));
    CHECK(nd::reduce(q, rows, least, nd::axis<0>).to_vector() == std::vector{5, 5, 5});
}

template <class T>
void check_random_sum(support::random_source& random, T (*make)(std::uint64_t)) {
    const nd::queue q = support::random_device(random);
    const nd::extent<3> extent = any_extent(random, 20'000);
    INFO(sizeof(T), " bytes, ", extent);
    const auto any = [&] { return make(random.bits()); };
    const support::guarded_view<T, 3> a{q, random, extent, any}, b{q, random, extent, any};
    support::guarded_view<T, 3> c{q, random, extent, any};
    constexpr auto add = NDSAFE_LAMBDA(
        [](nd::item<3> i, nd::out<T, 3> sum, nd::in<T, 3> x, nd::in<T, 3> y) { sum[i] = static_cast<T>(x[i] + y[i]); });
    nd::launch(q, nd::nd_range{extent}, add, c.view, a.view, b.view);
    const std::vector<T> x = a.elements(), y = b.elements();
    c.expect(support::tabulate<T>(extent.size(), [&](index_t k) { return x.data()[k] + y.data()[k]; }));
    CHECK(c.matches_model());
}

TEST_CASE("a kernel adds narrow elements of any views, and touches nothing else") {
    support::random_source random;
    for (index_t k = 0; k < support::cases(3); ++k) {
        check_random_sum<std::uint8_t>(random, [](std::uint64_t bits) { return static_cast<std::uint8_t>(bits); });
        check_random_sum<std::int16_t>(random, [](std::uint64_t bits) { return static_cast<std::int16_t>(bits); });
        check_random_sum<nd::uchar3>(random, [](std::uint64_t bits) {
            return nd::uchar3{bits % 99, bits % 98, bits % 97};
        });
    }
}

TEST_CASE("bytes copy from any offset, backwards and by steps" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    constexpr index_t count = 2100;
    const std::vector<std::uint8_t> bytes = support::scrambled<std::uint8_t>(3 * count);
    const nd::array<std::uint8_t> all(q, bytes);
    const auto check = [&](const nd::view<const std::uint8_t>& view, index_t first, index_t step) {
        INFO("from ", first, " by ", step);
        CHECK(nd::evaluate(q, view).to_vector() ==
              support::tabulate<std::uint8_t>(view.size(), [&](index_t k) { return bytes.data()[first + k * step]; }));
    };
    for (index_t first = 0; first < 9; ++first) {
        check(all.slice({first}, {count}), first, 1);
        check(all.slice({first}, {count}).flip(0), first + count - 1, -1);
        check(all.slice({first}, {3 * count - first}).step({3}), first, 3);
    }
}

TEST_CASE("bytes add in place to others that are not aligned") {
    const nd::queue& q = support::small_device();
    constexpr index_t count = 5003;
    constexpr auto add = NDSAFE_LAMBDA([](std::uint8_t a, std::uint8_t b) { return static_cast<std::uint8_t>(a + b); });
    const std::vector<std::uint8_t> bytes = support::scrambled<std::uint8_t>(count + 3);
    const nd::array<std::uint8_t> y(q, bytes);
    nd::array<std::uint8_t> x = nd::evaluate(q, y.slice({0}, {count}));
    nd::copy(q, nd::map(add, x, y.slice({3}, {count})), x);
    CHECK(x.to_vector() ==
          support::tabulate<std::uint8_t>(count, [&](index_t k) { return bytes.data()[k] + bytes.data()[k + 3]; }));
}

TEST_CASE("bytes copy into rows of every alignment" * doctest::test_suite("small")) {
    const nd::queue& q = support::small_device();
    const std::vector<std::uint8_t> bytes = support::scrambled<std::uint8_t>(index_t{70} * 33);
    nd::array<std::uint8_t, 2> framed(q, {73, 33});
    nd::copy(q, nd::array<std::uint8_t, 2>(q, {70, 33}, bytes).flip(0), framed.slice({1, 0}, {70, 33}));
    CHECK(framed.to_vector() == support::tabulate<std::uint8_t>(framed.size(), [&](index_t k) {
              return k % 73 < 1 || k % 73 > 70 ? 0 : bytes.data()[70 - k % 73 + k / 73 * 70];
          }));
}

} // namespace narrow_element_tests
