#pragma once

#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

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
    $bounds
    const nd::index_t begin = i.x() % runs * length;
    $start
    auto total = identity;
    for (nd::index_t left = std::min(length, $count - begin); left > 0; --left) {
        const auto element = source($position);
        total = combine(total, $lifted);
        $advance
    }
    results[i] = $result;
})";

inline constexpr const char* tile_bounds_text = R"(
const nd::index_t first_$n = ($n == 0 ? i.x() / runs : i[$n]) * tile[$n];
const nd::index_t size_$n = std::min(tile[$n], source.extent($n) - first_$n);)";

/// Reduces each tile as `runs` equal runs, whose results lie side by side along x. Unless it `lifts`, the source is
/// accumulators. The steps must not need the elements' numbers.
inline void reduce_runs(const queue& q, const reduction_job& job, const reduction& steps, bool lifts,
                        index_t runs = 1) {
    const int rank = job.source[0].rank;
    const bool finishes = !steps.finish.empty();
    const auto write = [&] {
        std::string start, advance;
        for (int axis = 0; axis < rank; ++axis) {
            const char* const name = axis_names[axis];
            start += text("nd::index_t ", name, " = ", numbered_coordinate("begin", "size_$n", rank, axis), ";\n");
            advance += axis + 1 < rank ? text("if (++", name, " < size_", axis, ") continue;\n", name, " = 0;\n")
                                       : text("++", name, ";");
        }
        return fill(run_in_order_text, {{"bounds", for_each_axis(rank, "\n", tile_bounds_text)},
                                        {"start", start},
                                        {"count", for_each_axis(rank, " * ", "size_$n")},
                                        {"position", for_each_axis(rank, ", ", "first_$n + $a")},
                                        {"advance", advance},
                                        {"lifted", lifts ? "lift(element, 0)" : "element"},
                                        {"result", finishes ? "finish(total)" : "total"}});
    };
    const shape_t tile = job.largest_tile();
    const operands sizes = extent_parts(tile, rank), count = value_parts(runs),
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
            job = {{pass.results}, shape_t::sizes(runs), job.results};
        }
        work.add_step([&, earlier, runs](index_t /*first*/, index_t /*end*/) {
            if (earlier != nullptr) pass.source[0].memory = earlier->memory;
            reduce_runs(q, pass, runs > 1 ? unfinishing : steps, earlier == nullptr, runs);
        });
    }
    work.run(q);
}

} // namespace ndsafe::detail
