// A large resize within a chain is materialised into scratch memory a slab at a time.

#include <ndsafe.hpp>

#include <support/random.hpp>
#include <support/resize_oracle.hpp>
#include <support/sequences.hpp>
#include <support/small_device.hpp>
#include <support/tile_sums.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace materialise_tests {

namespace nd = ndsafe;
using nd::index_t;

template <class T>
double worst_error(const std::vector<T>& actual, const std::vector<double>& exact) {
    REQUIRE(actual.size() == exact.size());
    double worst = 0;
    for (std::size_t k = 0; k < exact.size(); ++k) {
        const double error = std::abs(actual[k] - exact[k]) / (100 + std::abs(exact[k]));
        if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
    }
    return worst;
}

/// A resize on a device that has room for only about `layers` layers of it in one buffer.
template <int Rank>
struct cramped_resize {
    cramped_resize(const nd::extent<Rank>& from, const nd::extent<Rank>& to, const nd::interpolation& method,
                   index_t layers)
        : q{support::device_with(
              [&](nd::device_limits& limits) { limits.max_allocation = 4 * to.size() / to[Rank - 1] * layers; })},
          source{support::queue(), from, support::scrambled<float>(from.size())},
          lazy{nd::interpolate(source, to, method)},
          exact{support::resized(support::scrambled<double>(from.size()), 1, from.axes(), to.axes(), method.name,
                                 false)} {}

    nd::queue q;
    nd::array<float, Rank> source;
    nd::expression<float, Rank> lazy;
    std::vector<double> exact;
};

TEST_CASE("a chain takes two launches for each slab, and may update its destination in place") {
    const cramped_resize<2> r{{150, 90}, {301, 170}, nd::cubic, 64};
    nd::array<float, 2> sums(support::queue(), r.lazy.extent(), std::vector<float>(r.exact.size(), 5));
    const support::activity since{r.q};
    nd::copy(r.q, sums + r.lazy * 2, sums);
    CHECK(since.launches() == 3 * 2);
    CHECK(since.allocations() == 0);
    CHECK(worst_error(sums.to_vector(), support::tabulate<double>(
                                            sums.size(), [&](index_t k) { return 5 + 2 * r.exact.data()[k]; })) < 1e-5);
}

TEST_CASE("a materialised resize reads its source before the chain overwrites it") {
    const nd::queue& q = support::small_device();
    const cramped_resize<2> r{{150, 90}, {301, 170}, nd::cubic, 64};
    nd::array<float, 2> canvas(q, r.lazy.extent());
    const auto corner = canvas.slice({0, 0}, r.source.extent());
    nd::copy(q, r.source, corner);
    nd::copy(q, nd::interpolate(corner, canvas.extent(), nd::cubic) * 1, canvas);
    CHECK(worst_error(canvas.to_vector(), r.exact) < 1e-5);
}

template <int Rank>
void check_chains(support::random_source& random, const nd::extent<Rank>& from, const nd::extent<Rank>& to) {
    const nd::interpolation method =
        random.one_of({nd::nearest, nd::linear, nd::cubic, nd::area, nd::antialiased_cubic, nd::lanczos});
    const cramped_resize<Rank> r{from, to, method, random.between(16, 50)};
    INFO(std::string{method.name}, " from ", from, " to ", to, "\n", r.q.limits());
    const auto last = NDSAFE_LAMBDA([](nd::index<Rank> i) { return static_cast<float>(i[Rank - 1]); });
    nd::array<float, Rank> result(support::queue(), to);
    nd::copy(r.q, r.lazy + nd::generate(to, last), result);
    const index_t layer = to.size() / to[Rank - 1];
    CHECK(worst_error(result.to_vector(), support::tabulate<double>(to.size(), [&](index_t k) {
                          return r.exact.data()[k] + static_cast<double>(index_t{k / layer});
                      })) < 1e-5);

    auto tile = nd::detail::shape_t::all(1);
    for (int axis = 0; axis < Rank; ++axis)
        tile[axis] = random.one_of({random.between(2, 9), index_t{8}, to[axis]});
    const nd::tiles<Rank> tiles{nd::extent<Rank>::from_axes(tile)};
    const auto sums =
        support::fold_tiles<double>(r.exact, nd::extent<3>::from_axes(to.axes()), nd::extent<3>::from_axes(tile),
                                    [](double& sum, double x, const nd::index<3>&) { sum += x + x; });
    auto found = nd::reduce(support::queue(), result, nd::sum, tiles);
    nd::reduce(r.q, r.lazy + r.lazy, nd::sum, tiles, found);
    CHECK(worst_error(found.to_vector(), sums) < 1e-5);

    const auto peak = nd::reduce(r.q, r.lazy + result, nd::arg_max);
    const std::vector<float> added = result.to_vector();
    const auto both =
        support::tabulate<double>(to.size(), [&](index_t k) { return r.exact.data()[k] + added.data()[k]; });
    const double greatest = *std::max_element(both.begin(), both.end());
    CHECK(peak.value == doctest::Approx(greatest));
    CHECK(both.data()[nd::detail::layout::dense(to.axes()).offset_of(peak.index.axes())] == doctest::Approx(greatest));
}

TEST_CASE("chains copy and reduce a materialised resize as they would its elements") {
    support::random_source random;
    const auto any = [&](index_t least, index_t most) { return random.between(least, most); };
    for (index_t k = 0; k < support::cases(2); ++k) {
        check_chains<2>(random, {any(40, 500), any(40, 500)}, {any(200, 300), any(150, 250)});
        check_chains<3>(random, {any(9, 50), any(9, 50), any(20, 150)}, {any(20, 30), any(20, 30), any(60, 99)});
    }
}

} // namespace materialise_tests
