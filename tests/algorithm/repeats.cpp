#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/sequences.hpp>

#include <doctest/doctest.h>

#include <numeric>
#include <vector>

namespace repeats_tests {

namespace nd = ndsafe;
using nd::index_t;
using ints = std::vector<int>;

/// It has a loop, which no driver's compiler would merge with its twin.
constexpr auto count_bits = NDSAFE_LAMBDA([](int x) {
    int count = 0;
    for (; x > 0; x /= 2)
        count += x % 2;
    return count;
});

TEST_CASE("an input that is used twice gives what two of it would") {
    const nd::queue& q = support::queue();
    const ints terms = support::scrambled<int>(5000);
    const nd::array<int> x(q, terms);
    const auto bits = nd::map(count_bits, x);
    const auto both = (bits + 1) * (bits - x) + bits;
    const ints expected = support::tabulate<int>(5000, [&](index_t k) {
        const int term = terms.data()[k], count = count_bits(term);
        return (count + 1) * (count - term) + count;
    });
    CHECK(nd::evaluate(q, both).to_vector() == expected);
    CHECK(nd::reduce(q, both) == std::accumulate(expected.begin(), expected.end(), index_t{0}));
    CHECK(nd::reduce(q, both, nd::sum, nd::tiles{2}).to_vector()[7] == expected[14] + expected[15]);
}

TEST_CASE("a repeated input is computed anew at another index, and inputs that only look alike are kept apart") {
    const nd::queue& q = support::queue();
    nd::array<int> x(q, ints{1, 3, 7, 15});
    const nd::array<int> y(q, ints{0, 1, 0, 3}), order(q, ints{3, 2, 1, 0});
    const auto bits = nd::map(count_bits, x);
    CHECK(nd::evaluate(q, nd::gather(bits * bits, order) - bits).to_vector() == ints{15, 7, 1, -3});
    CHECK(nd::evaluate(q, bits * bits).to_vector() == ints{1, 4, 9, 16});
    CHECK(nd::evaluate(q, bits * nd::map(count_bits, y)).to_vector() == ints{0, 2, 0, 8});
    CHECK(nd::evaluate(q, (x + 1) * (x + 1)).to_vector() == ints{4, 16, 64, 256});
    CHECK(nd::evaluate(q, (x + 1) * (x + 2)).to_vector() == ints{6, 20, 72, 272});
    nd::copy(q, bits * bits, x);
    CHECK(x.to_vector() == ints{1, 4, 9, 16});
}

TEST_CASE("a repeated input still faults") {
    const nd::queue& q = support::queue();
    const auto picked = nd::gather(nd::array<int>(q, ints{1, 2}), nd::array<int>(q, ints{0, 2}));
    CHECK_THROWS_AS(static_cast<void>(nd::reduce(q, picked * picked)), nd::bounds_error);
}

TEST_CASE("a repeated host range is uploaded once, and a repeated resize is materialised once") {
    const nd::queue& q = support::queue_with_schedule(true);
    const ints terms{1, 3, 7};
    const auto bits = nd::map(count_bits, terms);
    nd::array<int> squares(q, {3});
    const support::activity uploading{q};
    nd::copy(q, bits * bits, squares);
    CHECK(uploading.transferred_bytes() == 12);
    CHECK(squares.to_vector() == ints{1, 4, 9});

    const nd::array<float, 2> image = nd::evaluate(q, nd::constant(nd::extent{64, 64}, 3.0f));
    const auto large = nd::interpolate(image, {256, 128 * q.limits().compute_units});
    nd::array<float, 2> result(q, large.extent());
    const auto launches_for = [&](const auto& source) {
        const support::activity since{q};
        nd::copy(q, source, result);
        return since.launches();
    };
    const index_t once = launches_for(large * 2.0f);
    CHECK(once > 1);
    CHECK(launches_for(large * large) == once);
    CHECK(result.to_vector().back() == doctest::Approx(9));
}

} // namespace repeats_tests
