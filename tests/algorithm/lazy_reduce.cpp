#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/sequence.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace lazy_reduce_tests {

namespace nd = ndsafe;
using longs = std::vector<std::int64_t>;
using support::message_of;

nd::array<std::int64_t, 2> one_to_six(const nd::queue& q) {
    return {q, nd::extent{3, 2}, support::sequence<std::int64_t>(6, 1)};
}

TEST_CASE("a reduction with no queue is an expression") {
    const nd::queue& q = support::queue();
    auto x = one_to_six(q);
    const support::activity work{q};
    const nd::whole_reduction<std::int64_t> total = nd::reduce(x);
    const nd::expression<std::int64_t, 1> rows = nd::reduce(x, nd::sum, nd::axis<0>);
    const nd::expression<std::int64_t, 2> columns = nd::reduce(x, nd::sum, nd::axis<1>, nd::keep);
    CHECK(work.launches() == 0);
    CHECK(columns.extent() == nd::extent{3, 1});
    CHECK(nd::reduce(x, nd::sum, nd::keep).extent() == nd::extent{1, 1});

    CHECK(nd::evaluate(q, total).to_vector() == longs{21});
    CHECK(nd::evaluate(q, columns).to_vector() == longs{5, 7, 9});
    CHECK(nd::evaluate(q, nd::reduce(x, nd::sum, nd::tiles{2, 2})).to_vector() == longs{12, 9});
    CHECK(nd::reduce(q, x, nd::sum, nd::axis<0>, nd::keep).extent() == nd::extent{1, 2});

    nd::copy(q, x + x, x);
    longs on_host(2);
    nd::copy(q, rows, on_host);
    CHECK(on_host == longs{12, 30});
}

TEST_CASE("every algorithm, and a kernel, reads a lazy reduction") {
    const nd::queue& q = support::queue();
    const auto rows = nd::reduce(one_to_six(q), nd::sum, nd::axis<0>);
    CHECK(nd::reduce(q, rows, nd::maximum) == 15);
    CHECK(nd::evaluate(q, nd::gather(rows, std::vector{1, 1, 0})).to_vector() == longs{15, 15, 6});
    CHECK(nd::evaluate(q, nd::interpolate(rows, nd::extent{4}, nd::nearest)).to_vector() == longs{6, 6, 15, 15});

    nd::array<std::int64_t> out(q, 2);
    nd::scatter(q, rows, std::vector{1, 0}, out);
    CHECK(out.to_vector() == longs{15, 6});
    nd::interpolate(q, rows, out, nd::nearest);
    CHECK(out.to_vector() == longs{6, 15});
    constexpr auto last = NDSAFE_LAMBDA(
        [](nd::item<1> i, nd::out<std::int64_t> to, nd::in<std::int64_t> from) { to[i] = from[from.size() - 1]; });
    nd::launch(q, nd::nd_range{out.extent()}, last, out, rows);
    CHECK(out.to_vector() == longs{15, 15});
}

TEST_CASE("a lazy reduction reads its source before the destination is written") {
    const nd::queue& q = support::queue();
    auto x = one_to_six(q);
    nd::copy(q, x - nd::reduce(x), x);
    CHECK(x.to_vector() == longs{-20, -19, -18, -17, -16, -15});
}

TEST_CASE("a lazy reduction runs once however often it is read, and nests only so deep") {
    const nd::queue& q = support::queue();
    const nd::array<std::int64_t> two(q, longs{2});
    nd::expression<std::int64_t> nested = nd::reduce(two);
    for (int depth = 1; depth < nd::max_reduction_depth; ++depth)
        nested = nd::reduce(nested + nested - nested + two);
    const support::activity work{q};
    CHECK(nd::evaluate(q, nested).to_vector() == longs{2 * longs::value_type{nd::max_reduction_depth}});
    CHECK(work.launches() == nd::max_reduction_depth);
    CHECK(message_of<nd::limit_error>([&] { nd::reduce(nested); }) ==
          "nd::reduce would make an expression of 101 reductions one within another, and the limit is 100; "
          "nd::evaluate some of it into an array first");
}

TEST_CASE("a lazy reduction of nothing is its identity, or an error") {
    const nd::queue& q = support::queue();
    const nd::array<std::int64_t, 2> none(q, nd::extent{0, 2});
    CHECK(nd::evaluate(q, nd::reduce(none, nd::product, nd::axis<0>) + 1).to_vector() == longs{2, 2});
    CHECK(nd::evaluate(q, nd::reduce(none, nd::maximum, nd::axis<1>)).size() == 0);
    CHECK(message_of<nd::argument_error>([&] { nd::reduce(none, nd::maximum); }) ==
          "nd::maximum of no elements has no answer, and the extent is 0x2; test for that first");
}

} // namespace lazy_reduce_tests
