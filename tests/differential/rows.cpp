// Expressions that hold reductions of their own rows, over random views, against the host.

#include "coverage.hpp"
#include "views.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

namespace differential {
namespace {

/// Takes each row's greatest element from it, weights the rest, and subtracts them from their sum.
class random_rows {
public:
    /// Leans towards the rarer variants until they have been `reached`.
    random_rows(random_source& random, const coverage& reached) : q{fresh_queue(random)} {
        const auto aims_at = [&](const char* trait) { return !q.limits().is_cpu && reached.lacks(trait); };
        const bool is_aligned = aims_at("rows in lanes"), is_short = !is_aligned && aims_at("rows of one work-item");
        const index_t any_length = random.one_of(
            {random.between(2, 9), random.between(10, 300), 4 * random.between(1, 600), random.between(300, 3000)});
        const index_t length = is_aligned ? 4 * any_length : is_short ? random.between(2, 5) : any_length;
        const int axis = is_aligned ? 0 : random.one_of({0, 0, 0, 1, 2});
        extent_[axis] = row_[axis] = length;
        for (const int other : {(axis + 1) % 3, (axis + 2) % 3})
            extent_[other] =
                random.one_of({index_t{1}, random.between(2, 5), random.between(2, 6000 / length + 2) / 2});
        if (extent_.product() > 100'000 || random.one_in(6)) extent_[(axis + 1) % 3] = row_[(axis + 1) % 3] = 2;

        const element_type ints{"int", "int", &nd::detail::type_of<int>};
        const arrangement how = is_aligned ? arrangement::dense : any_arrangement(random);
        for (modelled_view* view : {&values_, &weights_, &results_}) {
            *view = {q, random, ints, 3, extent_, random.one_in(4) ? any_arrangement(random) : how};
            view->fill(q, random);
        }
        weights_.stretch(random);
        if (random.one_in(2)) results_ = values_;
        sees_positions_ = random.one_in(4);
    }

    const nd::queue q;

    void compare() const {
        INFO(nd::detail::join(extent_, 3, "x"), " by ", nd::detail::join(row_, 3, "x"), ": ", values_.description(),
             "; ", weights_.description(), "; ", results_.description(), "\n", q.limits());
        run_on_device();
        const shape_t rows = nd::detail::tiling{row_}.tile_counts(extent_);
        nd::detail::for_each_position(rows, [&](const shape_t& first) { expect_row(first); });
        CHECK(results_.difference() == "");
    }

private:
    void run_on_device() const {
        constexpr auto column = NDSAFE_LAMBDA([](nd::index<3> i) { return static_cast<int>(i.x() % 5); });
        const nd::view<int, 3> view = values_.typed<int, 3>();
        const nd::expression<int, 3> x =
            sees_positions_ ? view + nd::generate(view.extent(), column) : nd::cast<int>(view);
        const nd::tiles rows{row_[0], row_[1], row_[2]};
        const auto greatest = nd::reduce(x, nd::maximum, rows);
        const auto rest = (x - greatest) * weights_.typed<int, 3>();
        nd::copy(q, nd::cast<int>(nd::reduce(rest, nd::sum, rows) - rest) + greatest, results_.typed<int, 3>());
    }

    void expect_row(const shape_t& first) const {
        std::vector<shape_t> positions;
        std::vector<int> rest;
        nd::detail::for_each_position(row_, [&](shape_t at) {
            for (int axis = 0; axis < 3; ++axis)
                at[axis] += first[axis];
            positions.push_back(at);
            rest.push_back(static_cast<int>(values_.get(at) + (sees_positions_ ? at[0] % 5 : 0)));
        });
        const int greatest = std::ranges::max(rest);
        int sum = 0;
        for (std::size_t k = 0; k < rest.size(); ++k)
            sum += rest[k] = (rest[k] - greatest) * static_cast<int>(weights_.get(positions[k]));
        for (std::size_t k = 0; k < rest.size(); ++k)
            results_.set(positions[k], sum - rest[k] + greatest);
    }

    shape_t extent_ = shape_t::all(1), row_ = shape_t::all(1);
    modelled_view values_, weights_, results_;
    bool sees_positions_ = false;
};

TEST_CASE("every variant of a kernel of rows gives what the host gives") {
    random_source random;
    coverage reached;
    reached.expect(nd::detail::codegen::row_schedule);
    reached.pursue("expressions over rows", support::cases(8), 200, [&] {
        const random_rows rows{random, reached};
        rows.compare();
        return rows.q;
    });
}

} // namespace
} // namespace differential
