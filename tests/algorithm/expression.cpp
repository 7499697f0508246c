#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

#include <doctest/doctest.h>

#include <boost/compute/container/vector.hpp>
#include <vector>

namespace expression_tests {

namespace nd = ndsafe;
using ints = std::vector<int>;

static_assert(nd::expression_like<nd::array<int, 2>> && nd::expression_like<nd::view<const int>> &&
              nd::expression_like<ints> && nd::expression_like<nd::expression<int>> &&
              nd::expression_like<boost::compute::vector<int>>);
static_assert(!nd::expression_like<int> && !nd::expression_like<nd::float4>);

TEST_CASE("a chain is one kernel with no temporary") {
    const nd::queue& q = support::queue();
    const nd::array<float> field(q, std::vector<float>{0, 2, 4, 6});
    const nd::array<int> order(q, ints{3, 0});
    nd::array<int> result(q, {4});
    const auto square = NDSAFE_LAMBDA([](float x) { return x * x; });

    const support::activity since{q};
    const auto chain = nd::cast<int>(nd::interpolate(nd::map(square, nd::gather(field, order)), {4}) + field);
    CHECK(since.launches() == 0);
    nd::copy(q, chain, result);
    CHECK(since.launches() == 1);
    CHECK(since.allocations() == 0);
    CHECK(result.to_vector() == ints{36, 29, 13, 6});
}

TEST_CASE("a reduce of a map of a gather launches and allocates no more than one of an array") {
    const nd::queue& q = support::queue();
    constexpr int size = 100'000;
    const nd::array<int> field(q, support::tabulate<int>(101, [](nd::index_t k) { return 3 * k; }));
    const ints picks = support::scrambled<int>(size);
    const nd::array<int> indices(q, picks);
    nd::index_t expected = 0;
    for (const int pick : picks)
        expected += 9 * pick * pick;

    const support::activity plain{q};
    static_cast<void>(nd::reduce(q, indices));
    const nd::index_t launches = plain.launches();
    const support::activity fused{q};
    CHECK(nd::reduce(q, nd::map(NDSAFE_LAMBDA([](int x) { return x * x; }), nd::gather(field, indices))) == expected);
    CHECK(fused.launches() == launches);
    CHECK(fused.allocations() == 0);
}

TEST_CASE("an expression keeps its arrays and temporary ranges alive, and reads them late") {
    const nd::queue& q = support::queue();
    boost::compute::vector<int> shared(3, q.native().get_context());
    const nd::expression<int> sum = nd::array<int>(q, ints{1, 2, 3}) + ints{10, 20, 30} + shared;
    nd::copy(q, ints{100, 200, 300}, shared);
    CHECK(nd::evaluate(q, sum).to_vector() == ints{111, 222, 333});
}

TEST_CASE("an expression past the limit on parts is refused as it is made") {
    nd::expression<int> doubling = nd::constant(nd::extent{1}, 1);
    const std::string message = support::message_of<nd::limit_error>([&] {
        for (;;)
            doubling = doubling + doubling;
    });
    CHECK(message == "operator+ would make an expression of 638 parts, and the limit is 500; nd::evaluate some of "
                     "it into an array first");
    CHECK(nd::reduce(support::queue(), doubling) == 64);
}

TEST_CASE("the deepest expression within the limit runs") {
    nd::expression<int> chain = nd::constant(nd::extent{1}, 1);
    for (int parts = 3; parts + 2 <= nd::max_expression_parts; parts += 2)
        chain = -chain;
    CHECK(nd::evaluate(support::queue(), chain).to_vector() == ints{1});
}

} // namespace expression_tests
