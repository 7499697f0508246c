#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/random.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

namespace segment_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::queue;

/// Random elements, and offsets that leave some out at both ends. Stretches of empty, short and long segments
/// alternate.
struct uneven {
    std::vector<int> offsets{3}, elements;

    uneven(index_t stretches, index_t longest) {
        support::random_source random;
        for (index_t stretch = 0; stretch < stretches; ++stretch) {
            const index_t most = stretch % 3 == 0 ? longest : stretch % 3 == 1 ? 0 : 7;
            for (index_t left = random.between(1, longest / (most + 1) + 2); left > 0; --left)
                offsets.push_back(offsets.back() + static_cast<int>(random.between(0, most)));
        }
        while (std::ssize(elements) < offsets.back() + 5)
            elements.push_back(static_cast<int>(random.between(-1000, 1000)));
    }

    template <class Total, class Function>
    std::vector<Total> folded(Total first, Function function) const {
        std::vector<Total> totals;
        for (std::size_t k = 0; k + 1 < offsets.size(); ++k)
            totals.push_back(
                std::accumulate(elements.begin() + offsets[k], elements.begin() + offsets[k + 1], first, function));
        return totals;
    }
};

TEST_CASE("sums of uneven segments, and bad offsets" * doctest::test_suite("small")) {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_group_size = 4; });
    const uneven given{12, 1500};
    CHECK(nd::reduce(q, given.elements, nd::sum, nd::segments{given.offsets}).to_vector() ==
          given.folded(std::int64_t{0}, std::plus{}));

    const std::vector<int> ones(100, 1);
    const auto sums = [&](const std::vector<int>& offsets) {
        return nd::reduce(q, ones, nd::sum, nd::segments{offsets}).to_vector();
    };
    CHECK(sums({7}).empty());
    CHECK(sums({0, 0, 100, 100}) == std::vector<std::int64_t>{0, 100, 0});
    const auto problem = [&](const std::vector<int>& offsets) {
        return support::message_of<nd::bounds_error>([&] { sums(offsets); });
    };
    CHECK(problem({0, 60, 50, 100}) ==
          "bad offsets in nd::reduce: segment 1 is from 60 up to 50, but offsets must not fall");
    CHECK(problem({0, 101}) ==
          "bad offsets in nd::reduce: segment 0 is from 0 up to 101, which leaves the source of 100 elements");
    CHECK(problem({-1, 5}).starts_with("bad offsets in nd::reduce: segment 0 is from -1 up to 5"));
    CHECK(problem(given.elements).starts_with("bad offsets"));
}

TEST_CASE("segments over many tiles keep the order of a fold, associative or not") {
    const uneven given{30, 40'000};
    const nd::segments parts{given.offsets};
    constexpr auto latest_negative = NDSAFE_LAMBDA([](int a, int b) { return b < 0 ? b : a < 0 ? a : b; });
    CHECK(nd::reduce(queue(), given.elements, nd::fold{5, latest_negative}, parts).to_vector() ==
          given.folded(5, latest_negative));
    constexpr auto fade = NDSAFE_LAMBDA([](int total, int x) { return total / 2 + x; });
    CHECK(nd::reduce(queue(), given.elements, nd::fold{5, fade}, parts).to_vector() == given.folded(5, fade));
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::reduce(queue(), given.elements, nd::fold{5, fade}, nd::segments{std::vector{9, 8}}).to_vector();
          }) == "bad offsets in nd::reduce: segment 0 is from 9 up to 8, but offsets must not fall");
}

TEST_CASE("the runs of keys are segments, and only their elements are computed") {
    const std::vector keys{4, 4, 9, 2, 2, 2};
    const nd::array<float> values(queue(), std::vector{1.0F, 7.0F, 3.0F, 8.0F, 5.0F, 5.0F});
    const auto least = nd::reduce(queue(), values, nd::arg_min, nd::segments{nd::runs(queue(), keys)}).to_vector();
    CHECK(least == std::vector<nd::extremum<float, 1>>{{1, {0}}, {3, {2}}, {5, {4}}});
    CHECK_THROWS_WITH(nd::reduce(queue(), values, nd::arg_min, nd::segments{std::vector<index_t>{2, 2}}).to_vector(),
                      doctest::Contains("has no element"));

    std::vector<float> greatest(2);
    nd::reduce(queue(), nd::gather(values, std::vector{-1, 1, 3, 99}), nd::maximum, nd::segments{std::vector{1, 3, 3}},
               greatest);
    CHECK(greatest == std::vector{8.0F, -std::numeric_limits<float>::infinity()});
    CHECK_THROWS_AS(nd::reduce(queue(), values, nd::maximum, nd::segments{keys}, greatest), nd::argument_error);
    CHECK_THROWS_AS(nd::segments{std::vector<int>{}}, nd::argument_error);
}

TEST_CASE("segments of more than 2^32 elements" * doctest::test_suite("large")) {
    constexpr index_t size = (index_t{1} << 32) + 100'003;
    const nd::segments parts{std::vector<index_t>{0, 5, size - 9, size}};
    CHECK(nd::reduce(queue(), nd::constant(nd::extent{size}, 2), nd::sum, parts).to_vector() ==
          std::vector<std::int64_t>{10, 2 * (size - 14), 18});
}

} // namespace segment_tests
