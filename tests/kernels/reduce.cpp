#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/sequences.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace reduce_schedule_tests {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::shape_t;

/// How the first pass of a reduction by tiles is placed.
template <class T, int Rank, class Operation>
nd::detail::codegen::placement placement_of(bool is_cpu, const nd::expression<T, Rank>& source,
                                            const Operation& operation, const nd::extent<Rank>& tile) {
    using namespace nd::detail;
    const reduction steps = erase_steps(Operation::traits, operation.template steps<T>(source.extent()), false);
    const reduction_job job{source.parts(), tile.axes(),
                            dense_view(steps.result(), Rank, count_groups(source.extent().axes(), tile.axes()))};
    const operands all = pass_operands(job, steps, true);
    const survey found = survey_of(support::queue(), job, steps);
    nd::device_limits limits = support::queue().limits();
    limits.is_cpu = is_cpu;
    limits.compute_units = 1;
    return codegen::reduce_schedule.place({all, found, job.shape(), limits, {.is_cpu = is_cpu}, false, 64, true, true});
}

TEST_CASE("a GPU reads a transposed input of a reduction in squares") {
    const nd::array<float, 2> a(support::queue(), {256, 256});
    CHECK(placement_of(false, a * a, nd::sum, a.extent()).work_items.group[1] == 1);
    CHECK(placement_of(false, a * a.permute({1, 0}), nd::sum, a.extent()).work_items.group[1] == 16);
}

TEST_CASE("a GPU gives large accumulators fewer work-items") {
    const nd::array<nd::float4> a(support::queue(), {1 << 16});
    const auto workers = [&](const auto& operation) {
        return placement_of(false, nd::detail::as_expression(a), operation, a.extent()).work_items.extent[0];
    };
    CHECK(2 * workers(nd::sum) == workers(nd::maximum));
}

TEST_CASE("a CPU takes several short rows at once along z") {
    const nd::array<float, 3> a(support::queue(), {5, 200, 30});
    const auto placed =
        placement_of(true, nd::detail::as_expression(a.slice({0, 0, 0}, {4, 200, 30})), nd::sum, {1, 1, 30});
    CHECK(placed.numbers[nd::detail::setting::at_once][1] > 1);
}

/// The elements that the first pass of a sum runs without checks.
nd::detail::box interior_of(const nd::queue& q, const nd::expression<int>& source) {
    using namespace nd::detail;
    const reduction steps = erase_steps(nd::sum_t::traits, nd::sum.steps<int>(source.extent()), false);
    const reduction_job job{source.parts(), source.extent().axes(), dense_view(steps.result(), 1, shape_t::all(1))};
    const operands all = pass_operands(job, steps, true);
    pending_launch launch{q, codegen::reduce_schedule, job.shape(), all};
    const codegen::placement& placed = launch.prepare();
    kernel_family& family = kernel_cache::of(launch.work(), q).family_for(codegen::reduce_schedule, job.shape(), all);
    const codegen::generated_kernel& code = family.variant_for(all, placed.form).code;
    return code.bounds.interior(placed.provable, {all, placed.numbers});
}

nd::expression<int> shifted(const nd::array<int>& elements, index_t shift) {
    const auto position = NDSAFE_CLOSURE((shift), (nd::index<1> i) { return i.x() + shift; });
    return nd::gather(elements, nd::generate(elements.extent(), position));
}

TEST_CASE("a reduction of a shifted view has an interior without checks, and its edge still faults") {
    constexpr index_t size = 40'000;
    const std::vector<int> terms = support::scrambled<int>(size);
    for (const bool is_cpu : {true, false}) {
        CAPTURE(is_cpu);
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        const nd::array<int> elements(q, terms);
        CHECK(interior_of(q, shifted(elements, 0)) == nd::detail::box{shape_t::position(0), shape_t::sizes(size)});
        CHECK(interior_of(q, shifted(elements, -2)) == nd::detail::box{shape_t::position(2), shape_t::sizes(size)});
        CHECK(interior_of(q, shifted(elements, 1)) == nd::detail::box{shape_t::position(0), shape_t::sizes(size - 1)});

        CHECK(nd::reduce(q, shifted(elements, 0)) == nd::reduce(q, elements));
        for (const index_t shift : {-1, 1}) {
            const std::string message = support::message_of<nd::bounds_error>(
                [&] { static_cast<void>(nd::reduce(q, shifted(elements, shift))); });
            CHECK(message.find(shift < 0 ? "source[-1]" : "source[40000]") != std::string::npos);
        }
    }
}

TEST_CASE("a reduction of clamped neighbours is right in the interior and at the edges") {
    constexpr int width = 700, height = 90;
    const std::vector<int> terms = support::scrambled<int>(width * height);
    const auto neighbour = NDSAFE_CLOSURE((width, height), (nd::index<2> i) {
        return nd::int2{std::clamp(static_cast<int>(i.x()) + 2, 0, width - 1),
                        std::clamp(static_cast<int>(i.y()) - 1, 0, height - 1)};
    });
    std::vector<index_t> rows(height), columns(width);
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) {
            const int term = terms.data()[std::max(y - 1, 0) * width + std::min(x + 2, width - 1)];
            rows.data()[y] += term;
            columns.data()[x] += term;
        }
    for (const bool is_cpu : {true, false}) {
        CAPTURE(is_cpu);
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<int, 2> image(q, {width, height});
        nd::copy(q, terms, image);
        const auto neighbours = nd::gather(image, nd::generate(image.extent(), neighbour));
        CHECK(nd::reduce(q, neighbours, nd::sum, nd::axis<0>).to_vector() == rows);
        CHECK(nd::reduce(q, neighbours, nd::sum, nd::axis<1>).to_vector() == columns);
    }
}

} // namespace reduce_schedule_tests
