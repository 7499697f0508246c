#include <support/device.hpp>
#include <support/errors.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <tuple>
#include <vector>

// clang-format off
NDSAFE_MODULE(held,
    struct matrix {
        ndsafe::in<int> start, column;
        ndsafe::in<float> value;
        float scale;

        float row_times(ndsafe::index_t row, ndsafe::in<float> x) const {
            float sum = 0;
            for (int k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[column[k]];
            return scale * sum;
        }
    };
    NDSAFE_STRUCT(matrix, scale, value, column, start)

    struct system {
        matrix a;
        ndsafe::inout<float> y;
    };
    NDSAFE_STRUCT(system, a, y)
)
// clang-format on

namespace struct_of_views_tests {

namespace nd = ndsafe;

constexpr auto first_of = NDSAFE_LAMBDA([](const held::matrix& a) { return a.value[0]; });

constexpr auto multiply = NDSAFE_CLOSURE((first_of), (nd::item<1> i, held::system s, nd::in<float> x) {
    const auto& [a, y] = s;
    const held::matrix doubled{a.start, a.column, a.value, 2 * a.scale};
    y[i] += doubled.row_times(i.x(), x) + first_of(s.a);
});

TEST_CASE("a struct of views is one parameter, which takes a tuple") {
    const std::vector start{0, 2, 2, 3}, column{0, 1, 1};
    const std::vector<float> value{1, 2, 3}, x{10, 100}, expected{1 + 2100 + 1, 2 + 1, 3 + 3000 + 1};
    std::vector<float> y{1, 2, 3};
    const nd::nd_range<1> range{3};
    const nd::queue& q = support::queue();
    const nd::array starts(q, start), columns(q, column);
    const nd::array values(q, value), xs(q, x);
    nd::array ys(q, y);

    nd::launch(q, range, multiply, std::forward_as_tuple(std::forward_as_tuple(starts, columns, values + 0, 5), ys),
               xs);
    CHECK(ys.to_vector() == expected);
    nd::launch(nd::host, range, multiply, std::forward_as_tuple(std::forward_as_tuple(start, column, value, 5), y), x);
    CHECK(y == expected);

    const auto run = [&](const auto& given_starts, const auto& given_values) {
        nd::launch(q, range, multiply,
                   std::forward_as_tuple(std::forward_as_tuple(given_starts, columns, given_values, 1), ys), xs)
            .wait();
    };
    CHECK_THROWS_WITH_AS(run(columns, values), doctest::Contains("`self.start` is the kernel's `s.a.start`"),
                         nd::bounds_error);
    CHECK_THROWS_WITH_AS(run(starts, ys), doctest::Contains("writes `s.y`, which overlaps `s.a.value`"),
                         nd::argument_error);
}

TEST_CASE("a helper that takes an in sees what the kernel writes to its inout") {
    constexpr auto at = NDSAFE_LAMBDA([](nd::in<int> from, nd::index<1> where) { return from[where]; });
    constexpr auto twice = NDSAFE_CLOSURE((at), (nd::item<1> i, nd::inout<int> a, nd::index<1> step) {
        struct reader {
            nd::in<int> from;
        };
        a[i] += at(a, i);
        a[i] += reader{a}.from.clamped(i + step);
    });
    const nd::queue& q = support::queue();
    nd::array a(q, std::vector{1, 2, 3});
    nd::launch(q, nd::nd_range<1>{3}, twice, a, nd::index{0});
    CHECK(a.to_vector() == std::vector{4, 8, 12});
    CHECK_THROWS_AS(nd::launch(q, nd::nd_range<1>{3}, twice, a, nd::index{1}).wait(), nd::race_error);
}

} // namespace struct_of_views_tests
