#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/sequence.hpp>
#include <support/sequences.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace row_fusion_tests {

namespace nd = ndsafe;
using nd::index_t;

template <int Rank>
nd::expression<float, Rank> softmax(const nd::expression<float, Rank>& x) {
    const auto e = nd::exp(x - nd::reduce(x, nd::maximum, nd::axis<0>, nd::keep));
    return e / nd::reduce(e, nd::sum, nd::axis<0>, nd::keep);
}

/// Checks that `found` is the softmax of each row of so many `logits`.
void check_softmax(const std::vector<float>& found, const std::vector<float>& logits, std::size_t length) {
    double worst = 0;
    for (std::size_t first = 0; first < logits.size(); first += length) {
        double sum = 0;
        for (std::size_t k = first; k < first + length; ++k)
            sum += std::exp(double{logits[k]});
        for (std::size_t k = first; k < first + length; ++k)
            worst = std::fmax(worst, std::abs(found[k] - std::exp(double{logits[k]}) / sum));
    }
    CHECK(worst < 1e-6);
    CHECK(std::ranges::none_of(found, [](float x) { return std::isnan(x); }));
}

std::vector<float> logits(index_t count) {
    return support::tabulate<float>(count, [](index_t k) { return 90 + static_cast<float>(k * 37 % 101) / 8; });
}

TEST_CASE("a softmax is one kernel where its rows fit on the chip" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    for (const index_t length : {index_t{12}, index_t{77}}) {
        const std::vector<float> given = logits(length * 5);
        nd::array<float, 2> x(q, nd::extent{length, 5}, given);
        const support::activity work{q};
        nd::copy(q, softmax(nd::cast<float>(x)), x);
        CHECK(work.launches() == 1);
        check_softmax(x.to_vector(), given, static_cast<std::size_t>(length));
    }
}

TEST_CASE("longer rows give the same in several kernels") {
    const nd::queue& q = support::queue();
    const std::vector<float> given = logits(60'000);
    const nd::array<float, 2> x(q, nd::extent{30'000, 2}, given);
    check_softmax(nd::evaluate(q, softmax(nd::cast<float>(x))).to_vector(), given, 30'000);
}

TEST_CASE("rows fuse beside a mask that looks at positions, at any rank") {
    const nd::queue& q = support::queue();
    const nd::extent size{6, 6, 2, 3};
    std::vector<float> given = logits(size.size());
    const nd::array<float, 4> x(q, size, given);
    const auto is_past = nd::generate(size, NDSAFE_LAMBDA([](nd::index<4> i) { return i.x() <= i.y(); }));
    const support::activity work{q};
    const auto attention = nd::evaluate(q, softmax(nd::where(is_past, x, -INFINITY)));
    CHECK(work.launches() == 1);
    for (std::size_t k = 0; k < given.size(); ++k)
        if (k % 6 > k / 6 % 6) given[k] = -INFINITY;
    check_softmax(attention.to_vector(), given, 6);
}

TEST_CASE("what is computed from a row's reductions alone stays in the kernel") {
    const nd::queue& q = support::queue();
    const nd::array<float, 2> x(q, nd::extent{4, 1 << 17}, support::tabulate<float>(1 << 19, [](index_t k) {
                                    return k / 4 % 100 + (k % 2 == 0 ? -3 : 3);
                                }));
    const auto centred = x - nd::reduce(x, nd::sum, nd::axis<0>, nd::keep) / 4;
    const auto normal = centred / nd::sqrt(nd::reduce(centred * centred, nd::sum, nd::axis<0>, nd::keep) / 4);
    const support::activity work{q};
    const std::vector<float> found = nd::evaluate(q, normal).to_vector();
    CHECK(work.launches() == 1);
    CHECK(found.front() == doctest::Approx(-1));
    CHECK(found.back() == doctest::Approx(1));
}

TEST_CASE("rows whose source the destination overlaps are read first, and their faults are reported") {
    const nd::queue& q = support::queue();
    nd::array<int, 2> x(q, nd::extent{3, 2}, support::sequence(6));
    nd::copy(q, x.flip(1) + nd::reduce(x, nd::maximum, nd::axis<0>, nd::keep), x);
    CHECK(x.to_vector() == std::vector{5, 6, 7, 5, 6, 7});

    nd::copy(q, 42 / (x - nd::reduce(x, nd::maximum, nd::axis<0>, nd::keep)), x);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).starts_with("integer division by zero"));
}

TEST_CASE("rows with more views than a kernel can take run in several") {
    const nd::queue& q = support::queue();
    const nd::array<float, 2> x(q, nd::extent{2, 1}, std::vector<float>{1, 2});
    nd::expression<float, 2> many = x + x;
    for (int k = 2; k < 70; ++k)
        many = many + x;
    CHECK(nd::evaluate(q, many + x + nd::reduce(x + many, nd::maximum, nd::axis<0>, nd::keep)).to_vector() ==
          std::vector<float>{213, 284});
}

} // namespace row_fusion_tests
