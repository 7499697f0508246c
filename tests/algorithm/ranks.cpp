// The algorithms at more than three axes. tests/differential/ has random kernels and reductions at those ranks.

#include "../support/device.hpp"
#include "../support/guarded_view.hpp"
#include "../support/positions.hpp"
#include "../support/random.hpp"
#include "../support/resize_oracle.hpp"
#include "../support/sequence.hpp"
#include "../support/sequences.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace high_rank_algorithm_tests {

namespace nd = ndsafe;
using doctest::Contains;
using nd::index_t;
using support::at_each;
using support::number_in;
using support::position_in;
using support::scrambled;

static_assert(nd::divides<nd::axes_t<3, 0>, 4> && !nd::divides<nd::axes_t<0, 4>, 4>);
static_assert(!nd::divides<nd::axes_t<1, 1>, 4> && !nd::divides<nd::axes_t<-1>, 4> && !nd::divides<nd::axes_t<>, 4>);

template <class Test>
void on_each_schedule(Test test) {
    for (const bool is_cpu : {true, false}) {
        CAPTURE(is_cpu);
        test(support::queue_with_schedule(is_cpu));
    }
}

double largest_error(const std::vector<float>& found, const std::vector<double>& exact) {
    REQUIRE(found.size() == exact.size());
    double largest = 0;
    for (std::size_t k = 0; k < found.size(); ++k)
        largest = std::max(largest, std::abs(found[k] - exact[k]));
    return largest;
}

TEST_CASE("views of six axes with any strides are copied between the device and the host") {
    support::random_source random;
    for (index_t round = 0; round < support::cases(4); ++round) {
        const nd::queue q = support::random_device(random);
        const nd::extent<6> size = support::random_extent<6>(random, 2, 5);
        const auto any = [&] { return static_cast<std::int16_t>(random.between(0, 999)); };
        support::guarded_view<std::int16_t, 6> from{q, random, size, any}, to{q, random, size, any};
        nd::copy(q, from.view, to.view);
        to.expect(from.elements());
        CHECK(to.matches_model());
        CHECK(from.view.to_vector() == from.elements());

        const std::vector<std::int16_t> fresh = support::sequence<std::int16_t>(size.size());
        nd::copy(q, nd::view_of(fresh, size).flip(4), to.view);
        to.expect(at_each<std::int16_t>(size, [&](auto i) {
            return number_in(size, {i[0], i[1], i[2], i[3], size[4] - 1 - i[4], i[5]});
        }));
        CHECK(to.matches_model());
    }
}

TEST_CASE("several axes are reduced at once") {
    const nd::extent size{5, 4, 3, 6, 2};
    const std::vector<int> elements = scrambled<int>(size.size());
    std::vector<index_t> by_z_and_v(6), by_others(360 / 3 * 2);
    for (index_t k = 0; k < size.size(); ++k) {
        const auto [x, y, z, w, v] = position_in(size, k);
        by_z_and_v.data()[z + 3 * v] += elements.data()[k];
        by_others.data()[x + 5 * (y + 4 * (w + 6 * v))] += elements.data()[k];
    }
    on_each_schedule([&](const nd::queue& q) {
        const nd::array<int, 5> a(q, size, elements);
        nd::array<index_t, 2> sums = nd::reduce(q, a, nd::sum, nd::axes<3, 0, 1>);
        CHECK(sums.extent() == nd::extent{3, 2});
        CHECK(sums.to_vector() == by_z_and_v);
        CHECK(nd::reduce(q, a, nd::sum, nd::axis<2>).to_vector() == by_others);
        CHECK(nd::reduce(q, a, nd::sum, nd::axes<0, 1, 2, 3, 4>).to_vector() == std::vector{nd::reduce(q, elements)});

        nd::array<index_t, 2> turned(q, {2, 3});
        nd::reduce(q, a, nd::sum, nd::axes<0, 1, 3>, turned.permute({1, 0}));
        CHECK(turned.permute({1, 0}).to_vector() == by_z_and_v);
        CHECK_THROWS_WITH_AS(nd::reduce(q, a, nd::sum, nd::axes<0, 1, 3>, turned), Contains("gives extent 3x2"),
                             nd::argument_error);

        nd::reduce(q, a.slice({}, {5, 4, 3, 0, 2}), nd::sum, nd::axes<0, 1, 3>, sums);
        CHECK(sums.to_vector() == std::vector<index_t>(6));
    });
}

TEST_CASE("the position of an extreme has every axis") {
    const nd::extent size{3, 4, 2, 5, 3};
    std::vector<int> elements = scrambled<int>(size.size());
    elements.data()[number_in(size, {2, 1, 1, 3, 1})] = elements.data()[number_in(size, {0, 0, 0, 4, 1})] = -5;
    on_each_schedule([&](const nd::queue& q) {
        const nd::array<int, 5> a(q, size, elements);
        CHECK(nd::reduce(q, a, nd::arg_min).index == nd::index{2, 1, 1, 3, 1});
        CHECK(nd::reduce(q, a.permute({4, 3, 2, 1, 0}), nd::arg_min).index == nd::index{1, 4, 0, 0, 0});
        const auto along_w = nd::reduce(q, a, nd::arg_min, nd::axis<3>).to_vector();
        CHECK(along_w.data()[number_in(nd::extent{3, 4, 2, 3}, {2, 1, 1, 1})] ==
              nd::extremum<int, 5>{-5, {2, 1, 1, 3, 1}});
    });
}

TEST_CASE("a fold keeps the order of four axes") {
    // Maps x -> a * x + b compose in order, and a hash takes one element at a time.
    constexpr auto compose = NDSAFE_LAMBDA([](nd::uint2 f, nd::uint2 g) {
        return nd::uint2{f.x * g.x, f.y * g.x + g.y};
    });
    constexpr auto mix = NDSAFE_LAMBDA([](nd::uint2 f, nd::uint2 g) { return nd::uint2{f.x * 31 + g.y, f.x}; });
    const nd::extent size{5, 3, 4, 7};
    const auto maps = at_each<nd::uint2>(size, [&](auto i) {
        return nd::uint2{2 * number_in(size, i) + 3, i.x() + i.w()};
    });
    const nd::queue& q = support::queue();
    const nd::array<nd::uint2, 4> a(q, size, maps);
    const auto check = [&](const auto& function) {
        std::vector<nd::uint2> expected(3, nd::uint2{1, 0});
        for (index_t k = 0; k < size.size(); ++k) {
            nd::uint2& total = expected.data()[position_in(size, k).y()];
            total = function(total, maps.data()[k]);
        }
        CHECK(nd::reduce(q, a, nd::fold{nd::uint2{1, 0}, function}, nd::axes<0, 2, 3>).to_vector() == expected);
    };
    check(compose);
    check(mix);
}

TEST_CASE("positions of five axes are gathered and scattered") {
    using position = std::array<int, 5>;
    const nd::extent size{2, 3, 2, 4, 3};
    const nd::extent count{3, 2, 2, 5};
    const auto target = [&](const nd::index<4>& i) { return number_in(count, i) * 7 % 48 * 3; };
    std::vector<position> places = at_each<position>(count, [&](const nd::index<4>& i) {
        const nd::index<5> at = position_in(size, target(i));
        return position{int(at[0]), int(at[1]), int(at[2]), int(at[3]), int(at[4])};
    });
    std::vector<float> counts(144);
    for (index_t k = 0; k < count.size(); ++k)
        ++counts.data()[target(position_in(count, k))];

    const nd::queue& q = support::queue();
    const nd::array<int, 5> source(q, size, support::sequence(144));
    nd::array<position, 4> at(q, count, places);
    CHECK(nd::evaluate(q, nd::gather(source, at)).to_vector() == at_each<int>(count, target));

    nd::array<float, 5> sums(q, size);
    nd::scatter(q, nd::generate(count, NDSAFE_LAMBDA([](nd::index<4>) { return 1.0F; })), at, sums, nd::sum);
    CHECK(sums.to_vector() == counts);
    nd::array<int, 5> totals(q, size);
    nd::scatter(q, nd::gather(source, at), at, totals, nd::sum);
    CHECK(totals.to_vector() == at_each<int>(size, [&](auto i) {
              return number_in(size, i) * static_cast<int>(counts.data()[number_in(size, i)]);
          }));

    places.back() = {1, 2, 1, 3, 3};
    nd::copy(q, places, at);
    CHECK_THROWS_WITH_AS(nd::evaluate(q, nd::gather(source, at)).to_vector(),
                         Contains("(1, 2, 1, 3, 3) with extent 2x3x2x4x3, at item (2, 1, 1, 4)"), nd::bounds_error);
}

template <int Rank>
std::vector<double> exactly_resized(const nd::extent<Rank>& from, const nd::extent<Rank>& to, const char* method) {
    return support::resized(scrambled<double>(from.size()), 1, from.axes(), to.axes(), method);
}

TEST_CASE("a resize changes up to three axes, and the rest are a batch") {
    struct job {
        nd::extent<5> from, to;
        const nd::interpolation& method;
        index_t launches; // of a direct resize
    };
    const job jobs[]{{{9, 20, 3, 2, 2}, {14, 31, 3, 2, 2}, nd::linear, 1},          // the batch is joined
                     {{3, 12, 30, 2, 2}, {3, 7, 41, 2, 2}, nd::cubic, 1},           // channels make pixels
                     {{30, 30, 30, 2, 1}, {41, 33, 25, 2, 1}, nd::linear, 2},       // layer by layer
                     {{2, 5, 3, 4, 9}, {2, 7, 3, 2, 4}, nd::antialiased_linear, 1}, // fused
                     {{2, 3, 2, 2, 3}, {2, 3, 2, 2, 7}, nd::nearest, 1}};
    on_each_schedule([&](const nd::queue& q) {
        for (const auto& [from, to, method, launches] : jobs) {
            CAPTURE(to);
            const nd::array<float, 5> source(q, from, scrambled<float>(from.size()));
            const std::vector<double> exact = exactly_resized(from, to, method.name);
            nd::array<float, 5> result(q, to);
            const support::activity activity{q};
            nd::interpolate(q, source, result, method);
            CHECK(activity.launches() == launches);
            CHECK(largest_error(result.to_vector(), exact) < 1e-3);
            if (q.limits().is_cpu && to.size() < 1000)
                CHECK(largest_error(nd::evaluate(q, 1.0F * nd::interpolate(source, to, method)).to_vector(), exact) <
                      1e-3);
        }
    });
    const nd::array<float, 5> source(support::queue(), {2, 2, 2, 2, 2});
    CHECK_THROWS_WITH_AS(nd::interpolate(source, {3, 3, 2, 3, 3}),
                         Contains("4 axes change, and one resize changes at most 3"), nd::argument_error);
}

TEST_CASE("a batch of resizes within a chain is materialised in slabs") {
    nd::device_limits limits = support::queue_with_schedule(true).limits();
    limits.compute_units = 1;
    limits.max_allocation = 300'000;
    const nd::queue q = support::queue().restricted_to(limits);
    const nd::extent from{8, 9, 3, 40};
    const nd::array<float, 4> source(q, from, scrambled<float>(from.size()));
    for (const nd::extent<4>& to : {nd::extent{31, 30, 3, 40}, nd::extent{31, 30, 3, 50}}) {
        const std::vector<double> exact = exactly_resized(from, to, "linear");
        std::vector<double> greatest(static_cast<std::size_t>(to.w()));
        for (index_t k = 0; k < to.size(); ++k) {
            double& most = greatest.data()[position_in(to, k).w()];
            most = std::max(most, exact.data()[k]);
        }
        const support::activity activity{q};
        const auto found = nd::reduce(q, nd::interpolate(source, to), nd::maximum, nd::axes<0, 1, 2>);
        CHECK(activity.launches() >= 4);
        CHECK(largest_error(found.to_vector(), greatest) < 1e-3);
    }
}

TEST_CASE("a sample takes the later axes as a batch, or blends along them too") {
    const nd::queue& q = support::queue();
    const nd::extent size{6, 5, 3, 2};
    constexpr auto ramp = NDSAFE_LAMBDA(
        [](nd::index<4> i) { return static_cast<float>(i.x() + 10 * i.y() + 100 * i.z() + 1000 * i.w()); });
    const nd::array<float, 4> images = nd::evaluate(q, nd::generate(size, ramp));

    const std::vector<nd::float2> places{{0.5F, 1.25F}, {9.0F, 2.0F}, {4.25F, 0.0F}, {-1.0F, 3.5F}};
    const nd::array<nd::float2, 4> at(q, {2, 1, 1, 2}, places);
    const std::vector<float> expected{13, 25, 113, 125, 213, 225, 1004.25, 1035, 1104.25, 1135, 1204.25, 1235};
    CHECK(nd::sample(images, at).extent() == nd::extent{2, 1, 3, 2});
    CHECK(nd::evaluate(q, nd::sample(images, at)).to_vector() == expected);
    CHECK_THROWS_WITH_AS(nd::sample(images, at.reshape(nd::extent{1, 1, 2, 2})), Contains("takes axis 2 as a batch"),
                         nd::argument_error);

    const std::vector<std::array<float, 4>> point{{1.5F, 2.0F, 0.25F, 0.5F}};
    CHECK(nd::evaluate(q, nd::sample(images, point)).to_vector() == std::vector{546.5F});

    constexpr auto probe = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float, 4> from) {
        to[i] = from.sample(nd::float4{1.5F, 2.0F, 0.25F, 0.5F});
    });
    nd::array<float> probed(q, {1});
    nd::launch(q, nd::nd_range{probed.extent()}, probe, probed, images);
    CHECK(probed.to_vector() == std::vector{546.5F});
}

} // namespace high_rank_algorithm_tests
