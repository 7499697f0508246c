// Views and users' kernels of more than three axes.

#include "../support/device.hpp"
#include "../support/errors.hpp"
#include "../support/positions.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace high_rank_launch_tests {

namespace nd = ndsafe;
using doctest::Contains;
using nd::index_t;
using support::at_each;
using support::number_in;
using support::sequence;

static_assert(nd::valid_rank<6> && !nd::valid_rank<7>);
static_assert(sizeof(nd::index<3>) == 3 * sizeof(index_t), "low ranks do not pay for high ones");
static_assert(nd::extent{2, 3, 4, 5, 6, 7}.size() == 5040 && nd::extent{2, 3, 4, 5}.w() == 5);
static_assert(nd::index{1, 2, 3, 4, 5} + nd::index{1, 1, 1, 1, 1} == nd::index{2, 3, 4, 5, 6});

/// Runs `test` on each schedule, with one compute unit so that small ranges get the kernels for large ones.
template <class Test>
void on_each_schedule(Test test) {
    for (const bool is_cpu : {true, false}) {
        CAPTURE(is_cpu);
        nd::device_limits limits = support::queue_with_schedule(is_cpu).limits();
        limits.compute_units = 1;
        test(support::queue().restricted_to(limits));
    }
}

TEST_CASE("an extent is checked along each of six axes") {
    CHECK_THROWS_WITH_AS((nd::extent{1, 1, 1, 1, 1, -1}), Contains("1x1x1x1x1x-1 has a negative size"),
                         nd::argument_error);
    CHECK_THROWS_AS((nd::extent{1 << 11, 1 << 11, 1 << 11, 1 << 11, 1 << 11, 1 << 11}), nd::limit_error);
    CHECK(nd::array<int, 5>(support::queue(), {2, 3, 4, 0, 5}).to_vector().empty());
}

TEST_CASE("a layer drops an axis") {
    const nd::extent size{2, 3, 4, 5};
    nd::array<int, 4> a(support::queue(), size, sequence(size.size()));
    CHECK(a.layer<2>(3).extent() == nd::extent{2, 3, 5});
    CHECK(a.layer<2>(3).to_vector() == at_each<int>(nd::extent{2, 3, 5}, [&](auto i) {
              return number_in(size, {i.x(), i.y(), 3, i.z()});
          }));
    CHECK(std::as_const(a).flip(3).layer<3>(0).layer<0>(1).layer<0>(2).to_vector() == std::vector{101, 107, 113, 119});

    nd::copy(support::queue(), std::vector{-1, -2}, a.layer<1>(0).layer<1>(0).layer<1>(4));
    CHECK(a.reshape(nd::extent{120}).slice({95}, {4}).to_vector() == std::vector{95, -1, -2, 98});

    CHECK_THROWS_WITH_AS(a.layer<3>(5), "layer 5 does not lie within extent 2x3x4x5 on axis 3", nd::argument_error);
    CHECK_THROWS_AS(a.layer<0>(-1), nd::argument_error);
}

TEST_CASE("views of six axes are checked along each") {
    const std::vector<int> elements = sequence(720);
    const auto a = nd::view_of(elements, nd::extent{2, 3, 2, 4, 3, 5});
    CHECK_THROWS_WITH_AS(a.slice({0, 0, 0, 0, 0, 3}, {1, 1, 1, 1, 1, 3}), Contains("on axis 5"), nd::argument_error);
    CHECK_THROWS_WITH_AS(a.step({1, 1, 1, 1, 0, 1}), Contains("on axis 4"), nd::argument_error);
    CHECK_THROWS_AS(a.permute({0, 1, 2, 3, 5, 5}), nd::argument_error);
    CHECK_THROWS_AS(a.flip(6), nd::argument_error);
    CHECK_THROWS_AS(a.flip(4).reshape(nd::extent{720}), nd::argument_error);
    CHECK(a.flip(5).reshape(nd::extent{144, 5}).layer<0>(1).to_vector() == std::vector{577, 433, 289, 145, 1});
    CHECK(a.as<nd::int2>().extent() == nd::extent{1, 3, 2, 4, 3, 5});
    CHECK(a.as<nd::int2>().to_vector().back() == nd::int2{718, 719});
}

constexpr auto number_items = NDSAFE_LAMBDA([](nd::item<6> i, nd::inout<int, 6> numbers, nd::atomic<int, 4> counts) {
    const auto [x, y, z, w, v, u] = i;
    const nd::extent<6> size = i.extent();
    numbers[i] += static_cast<int>(x + size.x() * (y + size.y() * (z + size.z() * (w + size.w() * (v + size[4] * u)))));
    counts(z, w, v, u).fetch_add(1);
});

TEST_CASE("each item of six axes runs once, however the grid is cut") {
    on_each_schedule([](const nd::queue& whole) {
        nd::device_limits few = whole.limits();
        few.max_groups[0] = few.max_groups[1] = few.max_groups[2] = 5;
        few.max_local_size[2] = 3;
        for (const nd::queue& q : {whole, whole.restricted_to(few)})
            for (const nd::extent<6>& size : {nd::extent{3, 2, 5, 7, 3, 2}, nd::extent{1, 1, 2, 3, 5, 61}}) {
                nd::array<int, 6> numbers(q, size);
                nd::array<int, 4> counts(q, {size[2], size[3], size[4], size[5]});
                nd::launch(q, nd::nd_range{size}, number_items, numbers, counts);
                CHECK(numbers.to_vector() == sequence(size.size()));
                CHECK(counts.to_vector() == at_each<int>(counts.extent(), [&](auto) { return size.x() * size.y(); }));
            }
    });
}

constexpr auto shift = NDSAFE_LAMBDA(
    [](nd::item<5> i, nd::out<int, 5> to, nd::in<int, 5> from, nd::index<5> by) { to[i] = from[i + by]; });

TEST_CASE("a step past any axis is a fault that names all the coordinates") {
    const nd::extent size{2, 3, 2, 3, 2};
    std::vector<int> from = sequence(size.size()), to(1);
    const nd::extent one{1, 1, 1, 1, 1};
    const auto check = [&](auto launch) {
        for (int axis = 0; axis < 5; ++axis) {
            nd::detail::shape_t by{1, 2, 1, 2, 1, 0};
            by[axis] = size[axis];
            const std::string element = nd::detail::text("from(", nd::detail::join(by, 5, ", "), ")");
            CHECK_THROWS_WITH_AS(launch(nd::index<5>::from_axes(by)),
                                 Contains((element + " with extent 2x3x2x3x2, at item (0, 0, 0, 0, 0)").c_str()),
                                 nd::bounds_error);
        }
        launch(nd::index{1, 2, 1, 2, 1});
        CHECK(std::exchange(to[0], 0) == 71);
    };
    check([&](const nd::index<5>& by) {
        nd::launch(nd::host, nd::nd_range{one}, shift, nd::view_of(to, one), nd::view_of(from, size), by);
    });
    on_each_schedule([&](const nd::queue& q) {
        const nd::array<int, 5> source(q, size, from);
        nd::array<int, 5> result(q, one);
        check([&](const nd::index<5>& by) {
            nd::launch(q, nd::nd_range{one}, shift, result, source, by);
            to = result.to_vector();
        });
    });
}

TEST_CASE("a fault names its item along every axis, also where the items are taken as one row") {
    constexpr auto look_up = NDSAFE_LAMBDA(
        [](nd::item<5> i, nd::out<int, 5> to, nd::in<int, 5> keys, nd::in<int> table) { to[i] = table[keys[i]]; });
    const nd::extent size{4, 3, 2, 5, 3};
    std::vector<int> keys(360);
    keys.data()[number_in(size, {3, 1, 1, 4, 2})] = 9;
    on_each_schedule([&](const nd::queue& q) {
        nd::array<int, 5> to(q, size);
        const nd::array<int, 5> at(q, size, keys);
        const nd::array<int> table(q, {9});
        CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range{size}, look_up, to, at, table).wait(),
                             Contains("table[9] with extent 9, at item (3, 1, 1, 4, 2)"), nd::bounds_error);
        CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range{size}, look_up, to, at.flip(3), table).wait(),
                             Contains("at item (3, 1, 1, 0, 2)"), nd::bounds_error);
        CHECK_THROWS_WITH_AS(nd::launch(q, nd::nd_range{nd::extent{4, 3, 2, 5, 2}}, look_up, to, at, table),
                             Contains("must be the range's, 4x3x2x5x2"), nd::argument_error);
    });
}

constexpr auto blur = NDSAFE_LAMBDA([](nd::item<4> i, nd::out<int, 4> to, nd::in<int, 4> from) {
    const auto [x, y, z, w] = i;
    to[i] = from.clamped(x - 1, y, z, w + 1) + 2 * from.wrapped(x, y + 1, z, w - 2) + from.value_or(7, x, y, z - 1, w);
});

template <class Kernel>
nd::detail::box interior_of(const nd::queue& q, const Kernel& kernel, nd::array<int, 4>& to,
                            const nd::array<int, 4>& from) {
    using namespace nd::detail;
    const operands all = kernel_operands(kernel, to, from);
    pending_launch launch{q, codegen::item_schedule, {nd::nd_range{to.extent()}.shape()}, all};
    const codegen::placement& placed = launch.prepare();
    return launch.family().variant_for(all, placed.form).code.bounds.interior(placed.provable, {all, placed.numbers});
}

TEST_CASE("the interior of a lattice has all of its directions") {
    constexpr auto pull = NDSAFE_LAMBDA([](nd::item<4> i, nd::out<int, 4> to, nd::in<int, 4> from) {
        const auto [x, y, z, q] = i;
        to[i] = from.wrapped(x + 1 - q % 3, y + 1 - q / 3 % 3, z + 1 - q / 9, q);
    });
    const nd::array<int, 4> from(support::queue(), {24, 22, 20, 19});
    nd::array<int, 4> to(support::queue(), from.extent());
    CHECK(interior_of(support::queue(), pull, to, from) == nd::detail::box{{1, 1, 1, 0, 0, 0}, {23, 21, 19, 19, 1, 1}});
}

TEST_CASE("a stencil over four axes has an interior along each") {
    const nd::extent size{40, 6, 7, 9};
    const std::vector<int> elements = sequence(size.size());
    const std::vector<int> expected = at_each<int>(size, [&](const nd::index<4>& i) {
        const auto [x, y, z, w] = i;
        return number_in(size, {std::max<index_t>(x - 1, 0), y, z, std::min<index_t>(w + 1, 8)}) +
               2 * number_in(size, {x, (y + 1) % 6, z, (w + 7) % 9}) + (z == 0 ? 7 : number_in(size, {x, y, z - 1, w}));
    });
    on_each_schedule([&](const nd::queue& q) {
        const nd::array<int, 4> from(q, size, elements);
        nd::array<int, 4> to(q, size);
        nd::launch(q, nd::nd_range{size}, blur, to, from);
        CHECK(to.to_vector() == expected);

        CHECK(interior_of(q, blur, to, from) == nd::detail::box{{1, 0, 1, 2, 0, 0}, {40, 5, 7, 8, 1, 1}});
    });
}

TEST_CASE("races are proved or found along the later axes") {
    constexpr auto squeeze = NDSAFE_LAMBDA([](nd::item<4> i, nd::inout<int, 4> to, int least) {
        to(i.x(), i.y(), i.z(), std::max<nd::index_t>(i.w(), least)) += 1;
    });
    constexpr auto place = NDSAFE_LAMBDA([](nd::item<4> i, nd::out<int, 5> to, nd::in<int, 4> last) {
        to(i.x(), i.y(), i.z(), 1, last[i]) = static_cast<int>(i.w());
    });
    on_each_schedule([&](const nd::queue& q) {
        const nd::extent size{2, 3, 2, 4};
        nd::array<int, 4> counts(q, size);
        CHECK(nd::source(q, nd::nd_range{size}, squeeze, counts, 0).find("`to` is proved free of races") !=
              std::string::npos);
        CHECK_THROWS_AS(nd::launch(q, nd::nd_range{size}, squeeze, counts, 1).wait(), nd::race_error);

        std::vector<int> last = at_each<int>(size, [](auto i) { return i.w(); });
        nd::array<int, 5> to(q, {2, 3, 2, 2, 4});
        nd::launch(q, nd::nd_range{size}, place, to, nd::array<int, 4>(q, size, last));
        CHECK(to.layer<3>(1).to_vector() == last);

        last.data()[number_in(size, {1, 2, 1, 2})] = 3;
        const std::string message = support::message_of<nd::race_error>(
            [&] { nd::launch(q, nd::nd_range{size}, place, to, nd::array<int, 4>(q, size, last)).wait(); });
        for (const char* const part : {"item (1, 2, 1, 2)", "item (1, 2, 1, 3)", "both use to(1, 2, 1, 1, 3)"})
            CHECK_MESSAGE(message.find(part) != std::string::npos, message);
    });
}

TEST_CASE("a group kernel takes views of any rank") {
    constexpr auto reverse = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int, 5> to, nd::in<int, 5> from, int last) {
        g.for_each(nd::extent{2, 3, 4, 5}, [&](nd::index<4> k) {
            to(k.x(), k.y(), k.z(), k.w(), g.x()) = from(k.x(), k.y(), k.z(), last - k.w(), g.x());
        });
    });
    on_each_schedule([&](const nd::queue& q) {
        const nd::array<int, 5> from(q, {2, 3, 4, 5, 3}, sequence(360));
        nd::array<int, 5> to(q, from.extent());
        const nd::nd_range range{nd::extent{24}, nd::local<8>};
        nd::launch(q, range, reverse, to, from, 4);
        CHECK(to.to_vector() == at_each<int>(from.extent(), [&](auto i) {
                  return number_in(from.extent(), {i.x(), i.y(), i.z(), 4 - i.w(), i[4]});
              }));
        CHECK_THROWS_WITH_AS(nd::launch(q, range, reverse, to, from, 5).wait(), Contains("with extent 2x3x4x5x3"),
                             nd::bounds_error);
    });
}

TEST_CASE("a reciprocal divides every number below 2^31") {
    for (const index_t divisor : {1, 2, 3, 7, 19, 641, 65'537, (1 << 30) + 1, INT32_MAX}) {
        const index_t packed = nd::detail::codegen::packed_reciprocal(divisor), top = INT32_MAX / divisor * divisor;
        for (const index_t number : {index_t{0}, divisor - 1, divisor, top - 1, top, index_t{INT32_MAX}})
            CHECK((number * (packed & UINT32_MAX) >> 31 >> (packed >> 32)) == number / divisor);
    }
}

} // namespace high_rank_launch_tests
