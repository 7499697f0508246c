// Reductions of random views and expressions, by random tiles, against the host.

#include "coverage.hpp"
#include "views.hpp"

#include <doctest/doctest.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace differential {
namespace {

template <class T>
element_type element_type_of(const char* name) {
    return {name, name, &nd::detail::type_of<T>};
}

/// Its views all have the highest rank, and the library leaves out their axes of length 1.
class random_reduction {
public:
    explicit random_reduction(random_source& random) : q{fresh_queue(random)}, random_{random} {
        extent_ = any_extent(random, random.one_of({1, 2, 2, 2, 3, 3, 3, 4, 5, 6}),
                             random.one_of({30, 3000, 70'000, 300'000}));
        const bool is_whole = random.one_in(6);
        for (int axis = 0; axis < max_rank; ++axis)
            tile_[axis] = is_whole ? extent_[axis]
                                   : std::min(extent_[axis], random.one_of({index_t{1}, random.between(2, 9),
                                                                            random.between(8, 99), extent_[axis]}));
        switch (random.between(0, 4)) {
        case 0: choose<float>("float"); break;
        case 1: choose<std::int16_t>("std::int16_t"); break;
        case 2: choose<int>("int"); break;
        default: choose<std::uint8_t>("std::uint8_t");
        }
    }

    const nd::queue q;

    /// The traits of the variant that the first pass would run, unless another kernel takes the job.
    std::vector<std::string> plan() const {
        nd::detail::reduction_job job{source_, tile_, results_.operand()};
        nd::detail::simplify(job, steps_.traits.numbers_elements);
        if (nd::detail::has_small_tiles(job, steps_, q.limits())) return {};
        const nd::detail::operands all = nd::detail::pass_operands(job, steps_, true);
        nd::detail::pending_launch{q, nd::detail::codegen::reduce_schedule, job.shape(), all}.source();
        return traits_on(q, false);
    }

    void compare() {
        for (const modelled_view* view : {&first_, &second_, &results_})
            view->fill(q, random_);
        INFO(std::string{steps_.traits.name}, " of ", nd::detail::join(extent_, max_rank, "x"), " by ",
             nd::detail::join(tile_, max_rank, "x"),
             q.limits().is_cpu ? ", on a CPU's schedule:\n" : ", on a GPU's schedule:\n", first_.description(), "\n",
             is_difference_ ? second_.description() : "alone", "\nto ", results_.description());
        CAPTURE(counts_too_);
        run_on_device_();
        if (counts_too_) {
            for_each_position({}, extent_, [&](const shape_t& at) { second_.set(at, 0, second_.get(at) + 1); });
            CHECK(second_.difference() == "");
        }
        for_each_position({}, results_.shape.extent, [&](const shape_t& result) {
            shape_t first{}, end{};
            for (int axis = 0; axis < max_rank; ++axis) {
                first[axis] = result[axis] * tile_[axis];
                end[axis] = std::min(first[axis] + tile_[axis], extent_[axis]);
            }
            tile_summary found;
            for_each_position(first, end, [&](const shape_t& at) {
                const index_t number = first_beside(at) - (is_difference_ ? second_.get(at) : 0);
                found.sum += number;
                if (number > found.most) found = {found.sum, number, at};
            });
            expect_(result, found);
        });
        CHECK(results_.difference() == "");
    }

private:
    using position = std::array<int, max_rank>;

    struct tile_summary {
        index_t sum = 0;
        index_t most = INT64_MIN;
        shape_t where{};
    };

    template <class T>
    void choose(const char* name) {
        first_ = {q, random_, element_type_of<T>(name), max_rank, extent_, any_arrangement(random_)};
        second_ = {q, random_, first_.element, max_rank, extent_, any_arrangement(random_)};
        const auto second = second_.typed<T, max_rank>();
        counting_.emplace(
            nd::assign(second, nd::map(NDSAFE_LAMBDA([](T x) { return static_cast<T>(x + 1); }), second)));
        is_difference_ = random_.one_in(5);
        if (random_.one_in(is_difference_ ? 2 : 12))
            (is_difference_ && !counts_too_ ? second_ : first_).stretch(random_);
        if (is_difference_) return choose_operation(first_.typed<T, max_rank>() - second_.typed<T, max_rank>());
        if (random_.one_in(4))
            return choose_operation(nd::gather(first_.typed<T, max_rank>(), neighbours(), nd::fill_with{T{0}}));
        // A loop makes the source too heavy for the variants that unroll it.
        constexpr auto count_up_to = NDSAFE_LAMBDA([](T x) {
            T count = 0;
            while (count < x)
                ++count;
            return count;
        });
        if (random_.one_in(5)) return choose_operation(nd::map(count_up_to, first_.typed<T, max_rank>()));
        choose_operation(nd::detail::as_expression(first_.typed<T, max_rank>()));
    }

    /// The position of a neighbour of each element. Near a side there is none, so the reduction has an interior and an
    /// edge.
    nd::expression<position, max_rank> neighbours() {
        position shift{};
        for (int axis = 0; axis < max_rank; ++axis)
            if (extent_[axis] > 1)
                shift_[axis] = shift.data()[axis] = random_.one_of({0, 0, -1, 1, axis < 3 ? -3 : 0, axis < 3 ? 9 : 0});
        const auto shifted = NDSAFE_CLOSURE((shift), (nd::index<6> i) {
            const auto at = [&](int axis) { return static_cast<int>(i[axis] + shift[static_cast<std::size_t>(axis)]); };
            return std::array<int, 6>{at(0), at(1), at(2), at(3), at(4), at(5)};
        });
        return nd::generate(nd::extent<max_rank>::from_axes(extent_), shifted);
    }

    /// The neighbour of the first view's element, or 0 if it has none.
    index_t first_beside(shape_t at) const {
        for (int axis = 0; axis < max_rank; ++axis) {
            at[axis] += shift_[axis];
            if (at[axis] < 0 || at[axis] >= extent_[axis]) return 0;
        }
        return first_.get(at);
    }

    /// A sum of floats could be rounded, so those only have their maximum found.
    template <class T>
    void choose_operation(const nd::expression<T, max_rank>& source) {
        if (random_.one_in(3))
            return use(source, nd::arg_max, [](const tile_summary& found, auto& result) {
                result.value = static_cast<T>(found.most);
                result.index = nd::index<max_rank>::from_axes(found.where);
            });
        if constexpr (std::integral<T>)
            if (!random_.one_in(3))
                return use(source, nd::sum, [](const tile_summary& found, auto& result) {
                    result = static_cast<std::remove_reference_t<decltype(result)>>(found.sum);
                });
        use(source, nd::maximum, [](const tile_summary& found, T& result) { result = static_cast<T>(found.most); });
    }

    template <class T, class Operation, class Expect>
    void use(const nd::expression<T, max_rank>& source, const Operation& operation, Expect expect) {
        using result_type = decltype(nd::reduce(q, source, operation));
        results_ = {q,
                    random_,
                    element_type_of<result_type>("results"),
                    max_rank,
                    nd::detail::count_groups(extent_, tile_),
                    any_arrangement(random_)};
        source_ = source.parts();
        steps_ = nd::detail::erase_steps(Operation::traits, operation.template steps<T>(source.extent()), true);
        run_on_device_ = [=, this] {
            nd::reduce(q, source, operation, nd::tiles{nd::extent<max_rank>::from_axes(tile_)},
                       results_.typed<result_type, max_rank>());
        };
        if (counts_too_)
            count_before(nd::assign(results_.typed<result_type, max_rank>(),
                                    nd::reduce(source, operation, nd::tiles{nd::extent<max_rank>::from_axes(tile_)})));
        expect_ = [=, this](const shape_t& at, const tile_summary& found) {
            result_type result{};
            expect(found, result);
            results_.set(at, result);
        };
    }

    /// Has the same pass add 1 to each element of the second view, which shows any that is taken twice.
    void count_before(const nd::assignment& reducing) {
        const nd::detail::statements both{counting_->statement(), reducing.statement()};
        source_ = nd::detail::planned_statements{q, both}.fused({0, 1}).elements;
        run_on_device_ = [=, this] { nd::run(q, *counting_, reducing); };
    }

    random_source& random_;
    const bool counts_too_ = random_.one_in(3);
    std::optional<nd::assignment> counting_;
    shape_t extent_{}, tile_{}, shift_{};
    modelled_view first_, second_, results_;
    bool is_difference_ = false;
    nd::detail::operands source_;
    nd::detail::reduction steps_{};
    std::function<void()> run_on_device_;
    std::function<void(const shape_t&, const tile_summary&)> expect_;
};

/// Runs a stencil that has a reducer, and returns the traits of its variants.
std::vector<std::string> compare_stencil(random_source& random) {
    constexpr auto stencil =
        NDSAFE_LAMBDA([](nd::item<3> i, nd::out<int, 3> to, nd::in<int, 3> from, nd::reducer<int> total) {
            const int value = from.clamped(i.x() + 1, i.y(), i.z()) + from.clamped(i.x(), i.y() - 1, i.z() + 1);
            to[i] = value;
            total.combine(value);
        });
    const nd::queue q = fresh_queue(random);
    const shape_t extent = any_extent(random, 3, random.between(1, 300'000));
    const modelled_view from{q, random, element_type_of<int>("int"), 3, extent, any_arrangement(random)},
        to{q, random, from.element, 3, extent, any_arrangement(random)};
    from.fill(q, random);
    to.fill(q, random);
    std::vector<std::int64_t> total(1), expected(1);
    nd::launch(q, nd::nd_range{nd::extent<3>::from_axes(extent)}, stencil, to.typed<int, 3>(), from.typed<int, 3>(),
               nd::reduce_into(total));
    for_each_position({}, extent, [&](const shape_t& at) {
        const unsigned value =
            from.get(shape_t::position(std::min(at[0] + 1, extent[0] - 1), at[1], at[2])) +
            from.get(shape_t::position(at[0], std::max<index_t>(at[1] - 1, 0), std::min(at[2] + 1, extent[2] - 1)));
        to.set(at, 0, value);
        expected[0] += value;
    });
    INFO(nd::detail::join(extent, 3, "x"), ": ", from.description(), " to ", to.description());
    CHECK(to.difference() == "");
    CHECK(total[0] == expected[0]);
    return traits_on(q, true);
}

TEST_CASE("every variant of a reduction gives what the host gives") {
    random_source random;
    coverage reached;
    reached.expect(nd::detail::codegen::reduce_schedule);
    const index_t wanted = support::cases(30);
    for (index_t draws = 0; draws < wanted / 10 || (draws < 100 && reached.lacks("teams of adjacent repeats")); ++draws)
        reached.note(compare_stencil(random));
    index_t runs = 0;
    for (index_t draws = 0; (runs < wanted || !reached.is_complete()) && draws < 20'000 + wanted; ++draws) {
        random_reduction reduction{random};
        const std::vector<std::string> traits = reduction.plan();
        const auto is_new = [&](const std::string& trait) { return reached.lacks(trait); };
        if (runs >= wanted && std::none_of(traits.begin(), traits.end(), is_new)) continue;
        reduction.compare();
        reached.note(traits_on(reduction.q, true));
        ++runs;
    }
    std::printf("%lld reductions, with these variants:\n", static_cast<long long>(runs));
    reached.report();
}

} // namespace
} // namespace differential
