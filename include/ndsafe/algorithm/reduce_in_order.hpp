#pragma once

#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <array>
#include <cstdint>
#include <list>
#include <string>

// Reductions that keep a tile's elements in their order, x fastest. The usual passes are faster, but do not.

namespace ndsafe::detail {

/// What a reduction has to preserve, from the least to the most.
enum class ordering : std::uint8_t {
    any,
    in_order, // elements may be grouped in any way, but not swapped
    serial,   // each element is combined with the total of all before it
};

// Each item takes one of the `runs` of a tile, which are `length` elements long.
inline constexpr const char* run_in_order_text = R"(
[](nd::item<Rank> i, nd::out<Result, Rank> results, nd::in<T, Rank> source) {
    nd::index_t first[3] = {0, 0, 0}, size[3] = {1, 1, 1};
    for (int axis = 0; axis < $rank; ++axis) {
        first[axis] = (axis == 0 ? i.x() / runs : i[axis]) * tile[axis];
        size[axis] = std::min(tile[axis], source.extent(axis) - first[axis]);
    }
    const nd::index_t begin = i.x() % runs * length;
    nd::index_t x = begin % size[0], y = begin / size[0] % size[1], z = begin / size[0] / size[1];
    auto total = identity;
    for (nd::index_t left = std::min(length, size[0] * size[1] * size[2] - begin); left > 0; --left) {
        const auto element = source($position);
        total = combine(total, $lifted);
        if (++x < size[0]) continue;
        x = 0;
        if (++y < size[1]) continue;
        y = 0;
        ++z;
    }
    results[i] = $result;
})";

/// Reduces each tile as `runs` equal runs, whose results lie side by side along x. Unless it `lifts`, the source is
/// accumulators. The steps must not need the elements' numbers.
inline void reduce_runs(const queue& q, const reduction_job& job, const reduction& steps, bool lifts,
                        index_t runs = 1) {
    const int rank = job.source[0].rank;
    const bool finishes = !steps.finish.empty();
    const auto write = [&] {
        constexpr const char* positions[]{"first[0] + x", "first[0] + x, first[1] + y",
                                          "first[0] + x, first[1] + y, first[2] + z"};
        return fill(run_in_order_text, {{"rank", rank},
                                        {"position", positions[rank - 1]},
                                        {"lifted", lifts ? "lift(element, 0)" : "element"},
                                        {"result", finishes ? "finish(total)" : "total"}});
    };
    const shape_t tile = job.largest_tile();
    const operands sizes = value_parts(std::array{tile[0], tile[1], tile[2]}), count = value_parts(runs),
                   length = value_parts(divide_up(tile.product(), runs));
    const capture captures[]{{"identity", steps.identity},
                             {"lift", lifts ? steps.lift : steps.identity},
                             {"combine", steps.combine},
                             {"finish", finishes ? steps.finish : steps.identity},
                             {"tile", sizes},
                             {"runs", count},
                             {"length", length}};
    const type signature[]{type_of<void>, position_type(type_kind::item, rank)};
    const builtin_argument arguments[]{{type_kind::out, job.results}, {type_kind::in, job.source}};
    operands all;
    append_builtin(all, {{"nd::reduce", write, (lifts ? 2 : 0) + (finishes ? 1 : 0)}, signature, arguments, captures});
    dispatch(q, items_of(job.results), all);
}

/// Enqueues passes that each bring short runs of neighbours down to one accumulator.
inline void reduce_in_order(const queue& q, reduction_job job, const reduction& steps) {
    constexpr index_t longest_run = 64;
    const reduction unfinishing = unfinished(steps);
    std::list<reduction_job> passes;
    pipeline work;
    for (index_t runs = 0; runs != 1;) {
        runs = divide_up(job.largest_tile().product(), longest_run);
        const operand* const earlier = passes.empty() ? nullptr : &passes.back().results;
        reduction_job& pass = passes.emplace_back(job);
        if (runs > 1) {
            shape_t extent = job.results.shape.extent;
            extent[0] *= runs;
            pass.results = dense_view(steps.accumulator(), job.results.rank, extent);
            work.add_scratch(pass.results, extent.product());
            job = {{pass.results}, {runs, 1, 1}, job.results};
        }
        work.add_step([&, earlier, runs](index_t /*first*/, index_t /*end*/) {
            if (earlier != nullptr) pass.source[0].memory = earlier->memory;
            reduce_runs(q, pass, runs > 1 ? unfinishing : steps, earlier == nullptr, runs);
        });
    }
    work.run(q);
}

} // namespace ndsafe::detail
