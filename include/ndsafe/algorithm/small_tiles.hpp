#pragma once

#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <string>

// Pooling, sums over a pixel's channels and the like. Each tile is one item of an ordinary kernel, with unrolled loops.

namespace ndsafe::detail {

inline bool has_small_tiles(const reduction_job& job, const reduction& steps, const device_limits& limits) {
    const operand& source = job.source[0];
    if (!job.results.memory) return false; // a whole reduction would build a kernel for each length
    if (steps.lift[0].kind != operand_kind::function) return false; // the source is accumulators
    if (codegen::has_channels(source.shape.extent, job.tile, source.of->size, limits)) return false;
    const bool has_short_rows = job.tile[0] <= 4 || job.tile[0] * source.of->size <= 2 * tuning::load_bytes;
    // Only an item kernel writes its results through blocks, if they lie across the source.
    const bool has_crossing_results = job.results.shape.order() != layout::dense(job.results.shape.extent).order();
    const bool has_columns =
        job.tile[0] == 1 && job.tile.product() > 1 && source.shape.extent[0] >= tuning::reduce_many_columns;
    return ((has_short_rows && !has_columns) || has_crossing_results) && !steps.finish.empty() &&
           job.tile.product() <= tuning::reduce_small_tile && job.base == 0;
}

/// All that the text of a reduction by small tiles depends on, beside its types.
struct small_tile_form {
    shape_t tile;
    axis_mask is_ragged{}; // whether the last tile is partial
    bool numbers_elements;

    int number() const {
        static_assert(tuning::reduce_small_tile <= 16, "each axis has five bits");
        index_t digits = numbers_elements ? 1 : 0;
        for (int axis = 0; axis < max_rank; ++axis)
            digits = 32 * digits + 2 * (tile[axis] - 1) + is_ragged[axis];
        return static_cast<int>(digits);
    }
};

NDSAFE_DETAIL_COLD inline std::string small_tile_text(int rank, const small_tile_form& form) {
    std::string loops, position, first, number = "0", guards;
    for (int axis = rank - 1; axis >= 0; --axis) {
        const bool has_loop = form.tile[axis] > 1;
        const auto spell = [&](const std::string& piece) {
            return fill(piece, {{"a", axis_names[axis]}, {"n", axis}, {"size", form.tile[axis]}});
        };
        const std::string own = coordinate_of("i", axis), at = has_loop ? own + spell(" * $size + d$a") : own;
        position.insert(0, ", " + at);
        number = text("(", number, spell(") * source.extent($n) + "), at);
        if (!has_loop) continue;
        loops += spell("for (int d$a = 0; d$a < $size; ++d$a) ");
        first += spell(" && d$a == 0");
        // Only the last tile can be partial, so the interior has no test at all.
        if (form.is_ragged[axis])
            guards += spell("if (" + own + " + 1 < i.extent($n) || " + at + " < source.extent($n)) ");
    }
    return fill(R"([](nd::item<Rank> i, nd::out<Result, Rank> results, nd::in<T, Rank> source) {
        auto total = identity;
        $loops $guards {
            const auto lifted = lift(source$element, $number);
            if (true $first) total = lifted; else total = merge(total, lifted);
        }
        results[i] = finish(total);
    })",
                {{"loops", loops},
                 {"guards", guards},
                 {"element", loops.empty() ? "[i]" : text("(", position.substr(2), ")")},
                 {"number", form.numbers_elements ? number : "0"},
                 {"first", first}});
}

inline void reduce_small_tiles(const queue& q, const reduction_job& job, const reduction& steps) {
    small_tile_form form{.tile = job.tile, .numbers_elements = steps.traits.numbers_elements};
    for (int axis = 0; axis < max_rank; ++axis)
        form.is_ragged[axis] = job.source[0].shape.extent[axis] % job.tile[axis] != 0;
    const auto write = [&] { return small_tile_text(job.results.rank, form); };
    const capture captures[]{
        {"identity", steps.identity}, {"lift", steps.lift}, {"merge", steps.merge}, {"finish", steps.finish}};
    operands all;
    append_builtin(all, {"nd::reduce", write, form.number()},
                   {type_of<void>, position_type(type_kind::item, job.results.rank),
                    seen_as(job.results, type_kind::out), seen_as(job.source[0])},
                   captures);
    all.push_back(job.results);
    append_parts(all, job.source);
    dispatch(q, items_of(job.results), all);
}

} // namespace ndsafe::detail
