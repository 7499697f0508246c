#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/combining_tree.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/rows/stage_writer.hpp>

#include <algorithm>
#include <bit>
#include <string>

// A kernel of rows on a CPU. A work-item takes a chunk of whole rows, and each stage is a loop over an array that stays
// in the cache.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct row_loop_form : base_form {
    index_t capacity = 0; // of the arrays

    bool operator==(const row_loop_form&) const = default;
};

inline variant place_row_loops(const situation& s, const base_form& base, placement& result) {
    constexpr index_t least_capacity = 1024; // so that all shorter rows share a kernel
    const shape_t& extent = s.shape.range.extent;
    result.numbers[setting::chunk] = result.span = chunk_of(extent, items_per_chunk(s, extent.product()), s.shape.tile);
    result.work_items = {base.rank, count_groups(extent, result.span), shape_t::all(1)};
    return variant{
        row_loop_form{base, std::max(static_cast<index_t>(std::bit_ceil(to_size(extent[0]))), least_capacity)}};
}

// The work on one vector is mostly one long chain, so several go side by side.
inline constexpr const char* loop_over_row = R"(
#pragma clang loop interleave_count(4)
for (long nd_x = 0; nd_x < nd_to_x; ++nd_x) {
    const long nd_slot = nd_x;
    $element
}
)";

// A few columns take the elements of a batch in turn, so that merging them vectorises.
inline constexpr const char* sum_of_row = R"(
long nd_at = 0;
while (nd_at + $columns <= nd_to_x) {
    $lifted nd_columns[$columns];
    #pragma unroll
    for (int nd_column = 0; nd_column < $columns; ++nd_column) nd_columns[nd_column] = $identity;
    for (const long nd_stop = min(nd_at + $batch, nd_to_x); nd_at + $columns <= nd_stop; nd_at += $columns) {
        #pragma unroll
        for (int nd_column = 0; nd_column < $columns; ++nd_column) {
            const long nd_slot = nd_at + nd_column;
            $merge
        }
    }
    $tree
    $add_batch
}
for (long nd_slot = nd_at; nd_slot < nd_to_x; ++nd_slot) {
    $add_one
}
)";

class row_loop_writer : stage_writer {
public:
    row_loop_writer(const ir::program& lowered, const operands& all, const target& device, const row_loop_form& form)
        : stage_writer{lowered, all, device, addressing_of(form)}, form_{form} {}

    generated_kernel write() {
        std::string row = reducing_stages(form_.capacity, [&] { return elements() + total(); });
        row += elements();
        for (int axis = 1; axis < form_.axes(); ++axis)
            row = braced(along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a)"), row);
        return finish_kernel(kernel_, chunk_bounds(kernel_) + row);
    }

private:
    std::string elements() { return fill(loop_over_row, {{"element", element()}}); }

    std::string total() {
        const std::string own = "nd_columns[nd_column]";
        return fill(sum_of_row,
                    {{"columns", tuning::vector_items},
                     {"lifted", lifted_type()},
                     {"identity", identity()},
                     {"batch", longest_batch},
                     {"merge", lift() + add(reduction_step::merge, own, "nd_lifted")},
                     {"tree", tree_in_loops(tuning::vector_items, 1,
                                            add(reduction_step::merge, own, "nd_columns[nd_column + nd_half]"))},
                     {"add_batch", add(reduction_step::accumulate, "nd_total", "nd_columns[0]")},
                     {"add_one", lift() + add(reduction_step::accumulate, "nd_total", "nd_lifted")}});
    }

    const row_loop_form& form_;
};

inline generated_kernel write_kernel(const row_loop_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return row_loop_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const row_loop_form& form) {
    return {{"rows in loops", true}, {"rows in loops and in place", form.has_aliases}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
