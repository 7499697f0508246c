// Resizes and samples within each other take a launch for each, and so time that is linear in the depth.

#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/resize_oracle.hpp"
#include "support/sequences.hpp"
#include "support/small_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace nested_filters_tests {

namespace nd = ndsafe;
using nd::index_t;
using doubles = std::vector<double>;

// One kernel for all of this would take 16^12 reads for each element of an image.
constexpr index_t depth = 12;

template <class T>
bool is_close(const std::vector<T>& actual, const doubles& exact) {
    return std::ranges::equal(actual, exact, [](T found, double wanted) {
        return std::abs(static_cast<double>(found) - wanted) <= 1e-4 * (100 + std::abs(wanted));
    });
}

/// Cubic resizes within each other, with an element-wise step before each, and what they should give.
template <int Rank>
struct nested_resizes {
    explicit nested_resizes(index_t side) : source{support::queue(), cube(side)}, lazy{source + 0} {
        for (index_t level = 1; level <= depth; ++level)
            lazy = nd::interpolate(lazy * 0.5F + 1, cube(side + level % 2), nd::cubic);
        refill(0);
    }

    static nd::extent<Rank> cube(index_t side) { return nd::extent<Rank>::from_axes(nd::detail::shape_t::all(side)); }

    void refill(float shift) {
        std::vector<float> values = support::scrambled<float>(source.size());
        for (float& value : values)
            value = (value + shift) * 4096;
        nd::copy(support::queue(), values, source);
        exact.assign(values.begin(), values.end());
        for (index_t level = 1, side = source.extent(0); level <= depth; ++level) {
            for (double& value : exact)
                value = value / 2 + 1;
            exact =
                support::resized(exact, 1, cube(side + (level - 1) % 2).axes(), cube(side + level % 2).axes(), "cubic");
        }
    }

    nd::array<float, Rank> source;
    nd::expression<float, Rank> lazy;
    doubles exact;
};

/// Each level takes a launch for its resize, and at most one more for its element-wise step.
template <class Work>
void check_launches(Work work) {
    const support::activity since{support::queue()};
    work();
    CHECK(since.launches() >= depth - 2);
    CHECK(since.launches() <= 2 * depth + 1);
}

TEST_CASE("every consumer of nested resizes takes a launch or two for each") {
    const nd::queue& q = support::queue();
    const nested_resizes<2> r{16};
    const std::vector<nd::int2> few{{3, 4}, {15, 0}};
    const doubles exact_few{r.exact[3 + 16 * 4], r.exact[15]};
    nd::array<float, 2> result(q, r.lazy.extent());

    check_launches([&] { CHECK(is_close(nd::evaluate(q, r.lazy).to_vector(), r.exact)); });
    check_launches([&] { CHECK(is_close(nd::evaluate(q, r.lazy * 1).to_vector(), r.exact)); });
    check_launches([&] { CHECK(is_close(nd::evaluate(q, nd::gather(r.lazy, few)).to_vector(), exact_few)); });
    check_launches([&] {
        CHECK(is_close(nd::evaluate(q, nd::sample(r.lazy, nd::cast<nd::float2>(few))).to_vector(), exact_few));
    });
    check_launches([&] {
        const auto place = NDSAFE_LAMBDA([](nd::index<2> i) { return nd::long2{i.y(), i.x()}; });
        nd::scatter(q, r.lazy, nd::generate(result.extent(), place), result);
    });
    CHECK(is_close(result.permute({1, 0}).to_vector(), r.exact));

    const auto copy =
        NDSAFE_LAMBDA([](nd::item<2> i, nd::out<float, 2> to, nd::in<float, 2> from) { to[i] = from[i]; });
    const nd::nd_range range{result.extent()};
    check_launches([&] { nd::launch(q, range, copy, result, r.lazy); });
    CHECK(is_close(result.to_vector(), r.exact));

    const support::activity since{q};
    CHECK(nd::source(q, range, copy, result, r.lazy) ==
          nd::source(q, range, copy, result, nd::interpolate(nd::array<float, 2>(q, {17, 17}), {16, 16}, nd::cubic)));
    CHECK(since.launches() == 0);
}

TEST_CASE("a reduce of nested resizes takes a launch or two for each") {
    const auto check = [](const auto& r) {
        const doubles sum{std::accumulate(r.exact.begin(), r.exact.end(), 0.0)};
        check_launches([&] { CHECK(is_close(std::vector{nd::reduce(support::queue(), r.lazy)}, sum)); });
    };
    check(nested_resizes<1>{40});
    check(nested_resizes<2>{16});
}

TEST_CASE("nested resizes of every rank read their arrays as they are when they run") {
    const auto check = [](auto r) {
        for (const float shift : {0.0F, 50.0F}) {
            r.refill(shift);
            check_launches([&] { CHECK(is_close(nd::evaluate(support::queue(), r.lazy).to_vector(), r.exact)); });
        }
        nd::copy(support::queue(), r.lazy * 1, r.source);
        CHECK(is_close(r.source.to_vector(), r.exact));
    };
    check(nested_resizes<1>{40});
    check(nested_resizes<3>{5});
}

TEST_CASE("nested resizes that have no kernels of their own take a launch for each") {
    constexpr std::int64_t base = std::int64_t{1} << 60;
    auto lazy = nd::interpolate(std::vector{base + 1, base + 1201}, {4}, nd::linear, nd::align_corners);
    for (index_t level = 1; level < depth; ++level)
        lazy = nd::interpolate(lazy, {level % 2 == 0 ? 4 : 5}, nd::linear, nd::align_corners);
    check_launches([&] {
        CHECK(nd::evaluate(support::queue(), lazy).to_vector() ==
              std::vector{base + 1, base + 301, base + 601, base + 901, base + 1201});
    });
}

TEST_CASE("nested samples take a launch for each") {
    const nd::queue& q = support::queue();
    const nd::array<float, 2> image(q, {9, 7}, support::scrambled<float>(9 * 7));
    const auto shifted = nd::generate(image.extent(), NDSAFE_LAMBDA([](nd::index<2> i) {
                                          return nd::float2{float(i.x()) + 0.25F, float(i.y()) - 1.125F};
                                      }));
    nd::expression<float, 2> lazy = image + 0;
    doubles exact = support::scrambled<double>(9 * 7);
    for (index_t level = 0; level < depth; ++level) {
        lazy = nd::sample(lazy, shifted, nd::cubic, nd::border::wrap) + 1;
        exact = support::tabulate<double>(9 * 7, [&](index_t k) {
            const index_t x = k % 9, y = k / 9;
            return support::sampled(exact, nd::extent{9, 7}.axes(),
                                    {static_cast<double>(x) + 0.25, static_cast<double>(y) - 1.125, 0}, 2, "cubic",
                                    "wrap", {0})[0] +
                   1;
        });
    }
    check_launches([&] { CHECK(is_close(nd::evaluate(q, lazy).to_vector(), exact)); });
}

TEST_CASE("a few elements of shallow or vast nested resizes take one launch and no temporary") {
    const nd::queue& q = support::queue();
    const nd::array<index_t> few(q, std::vector<index_t>{100, 2001});
    nd::array<float> result(q, {2});
    const auto ramp = [](index_t size) {
        return nd::generate(nd::extent{size}, NDSAFE_LAMBDA([](nd::index<1> i) { return float(i.x()); }));
    };
    const auto doubled = [](const nd::expression<float, 1>& lazy) {
        return nd::interpolate(lazy, {2 * lazy.size() - 1}, nd::linear, nd::align_corners);
    };
    const auto check = [&](const nd::expression<float, 1>& lazy, const doubles& exact) {
        const support::activity since{q};
        nd::gather(q, lazy, few, result);
        CHECK(since.launches() == 1);
        CHECK(since.allocations() == 0);
        CHECK(is_close(result.to_vector(), exact));
    };
    check(doubled(doubled(ramp(1'000'000))), {100 / 4.0, 2001 / 4.0});

    // The shrink has 512 taps, and no device has room for its result. They are a loop, so the kernel builds quickly.
    const auto shrunk = nd::interpolate(ramp(index_t{1} << 52), {index_t{1} << 44}, nd::antialiased_linear);
    check(doubled(shrunk), {(100 / 2.0 + 0.5) * 256 - 0.5, (2001 / 2.0 + 0.5) * 256 - 0.5});
}

} // namespace nested_filters_tests
