// Scans, selections and segments over random views, against the host.

#include "coverage.hpp"
#include "views.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

namespace differential {
namespace {

namespace codegen = nd::detail::codegen;

class random_lines {
public:
    /// Leans towards the rarer variants until they have been `reached`.
    random_lines(random_source& random, const coverage& reached) : q{fresh_queue(random)}, random_{random} {
        const auto aims_at = [&](const char* trait) { return reached.lacks(trait); };
        const bool is_cpu = q.limits().is_cpu;
        const bool is_long = random.one_in(3) || (is_cpu && aims_at("a walk in blocks"));
        const bool is_aligned = !is_cpu && (aims_at("a scan in lanes") || aims_at("a selection in lanes"));
        axis_ = is_aligned ? every_axis : random.one_of({every_axis, 0, 0, 1, 1, 2});
        const int along = std::max(axis_, 0);
        extent_[along] =
            is_long ? random.between(8200, 20'000) : random.one_of({random.between(1, 9), random.between(10, 2000)});
        for (const int other : {(along + 1) % 3, (along + 2) % 3})
            extent_[other] = random.one_of(
                {index_t{1}, random.between(2, 4), random.between(1, 60'000 / extent_.product() / 4 + 1)});

        const element_type floats{"float", "float", &nd::detail::type_of<float>};
        const arrangement how = is_aligned ? arrangement::dense : any_arrangement(random);
        for (modelled_view* view : {&values_, &results_}) {
            *view = {q, random, floats, 3, extent_, !is_aligned && random.one_in(4) ? any_arrangement(random) : how};
            view->fill(q, random);
        }
        if (random.one_in(2))
            results_ = values_;
        else if (!is_aligned && random.one_in(4))
            values_.stretch(random);
        is_costly_ = !is_aligned && random.one_in(aims_at("a scan of a costly source") ? 2 : 6);
        nd::detail::for_each_position(extent_, [&](const shape_t& at) { numbers_.push_back(values_.get(at)); });
    }

    const nd::queue q;

    void compare(bool has_selection, bool has_segments) const {
        INFO(nd::detail::join(extent_, 3, "x"), " along ", axis_, ": ", values_.description(), "; ",
             results_.description(), "\n", q.limits());
        if (has_selection) compare_selection();
        if (has_segments) compare_segments();
        compare_scan();
    }

private:
    static constexpr int every_axis = -1;

    nd::expression<float, 3> source() const {
        constexpr auto slowly = NDSAFE_LAMBDA([](float x) {
            float counted = 0;
            while (counted < x)
                counted += std::min(x - counted, 50.0F);
            return counted;
        });
        const nd::view<float, 3> view = values_.typed<float, 3>();
        return is_costly_ ? nd::map(slowly, view) : nd::cast<float>(view);
    }

    void compare_scan() const {
        const bool is_exclusive = random_.one_in(2);
        const nd::view<float, 3> to = results_.typed<float, 3>();
        const auto scan = [&](auto... axis) {
            is_exclusive ? nd::exclusive_scan(q, source(), to, axis...) : nd::inclusive_scan(q, source(), to, axis...);
        };
        axis_ == 0 ? scan(nd::axis<0>) : axis_ == 1 ? scan(nd::axis<1>) : axis_ == 2 ? scan(nd::axis<2>) : scan();

        std::map<index_t, std::int64_t> totals; // of each line
        const nd::detail::layout numbering = nd::detail::layout::dense(extent_);
        nd::detail::for_each_position(extent_, [&](const shape_t& at) {
            const index_t number = numbering.offset_of(at);
            std::int64_t& total = totals[axis_ == every_axis ? 0 : number - at[axis_] * numbering.stride[axis_]];
            total += numbers_.data()[number];
            results_.set(at, static_cast<float>(total - (is_exclusive ? numbers_.data()[number] : 0)));
        });
        CHECK(results_.difference() == "");
    }

    void compare_selection() const {
        const auto least = static_cast<float>(random_.between(-10, value_count));
        std::vector<float> kept;
        for (const unsigned number : numbers_)
            if (static_cast<float>(number) > least) kept.push_back(static_cast<float>(number));
        CHECK(nd::copy_if(q, source(), values_.typed<float, 3>() > least).to_vector() == kept);
    }

    void compare_segments() const {
        const index_t size = std::ssize(numbers_), longest = random_.one_of({1, 10, 1000, 50'000});
        std::vector<index_t> offsets{random_.between(0, size / 4)};
        std::vector<float> totals;
        do {
            const index_t begin = offsets.back(), end = std::min(begin + random_.between(0, longest), size);
            offsets.push_back(end);
            totals.push_back(static_cast<float>(std::accumulate(numbers_.begin() + begin, numbers_.begin() + end, 0U)));
        } while (offsets.back() < size - 3);
        CHECK(nd::reduce(q, source(), nd::sum, nd::segments{offsets}).to_vector() == totals);
    }

    random_source& random_;
    int axis_ = 0;
    shape_t extent_ = shape_t::all(1);
    modelled_view values_, results_;
    std::vector<unsigned> numbers_; // few and small enough that floats add them up exactly
    bool is_costly_ = false;
};

TEST_CASE("every variant of a scan, a selection and a reduction of segments gives what the host gives") {
    random_source random;
    coverage reached;
    for (const codegen::schedule* plan :
         {&codegen::scan_schedule, &codegen::walk_schedule, &codegen::selection_schedule, &codegen::segment_schedule})
        reached.expect(*plan);
    const index_t wanted = support::cases(6);
    index_t runs = 0;
    for (; (runs < wanted || !reached.is_complete()) && runs < 200 + wanted; ++runs) {
        const random_lines lines{random, reached};
        const bool is_cpu = lines.q.limits().is_cpu, is_wanted = runs < wanted;
        lines.compare(
            (is_wanted && runs % 2 == 0) || reached.lacks(is_cpu ? "a selection in loops" : "a selection in lanes"),
            (is_wanted && runs % 2 == 1) || reached.lacks(is_cpu ? "segments in loops" : "segments in teams"));
        reached.note(traits_on(lines.q, true));
    }
    std::printf("%lld scans, with these variants:\n", static_cast<long long>(runs));
    reached.report();
}

} // namespace
} // namespace differential
