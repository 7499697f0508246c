#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/reduce/cells.hpp>
#include <ndsafe/kernels/reduce/lookahead.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// The last block of a row steps back by `nd_old`, so its columns are moved down at the end.
inline constexpr const char* column_cell = R"(
const long nd_width = nd_stop_x - nd_begin_x, nd_old = -nd_width & ($block - 1), nd_pitch = nd_width + nd_old;
const long nd_rows = $rows;
$clear
$loops
for (long nd_row = 0, nd_base = 0; nd_row < nd_rows; ++nd_row, nd_base += nd_pitch) {
    for (long nd_column = nd_base + nd_pitch - $block; nd_old > 0 && nd_column < nd_base + nd_width; ++nd_column) {
        $move
    }
    for (long nd_out = nd_cell_x, nd_k = 0; nd_k < nd_width; ++nd_out) {
        $first
        for (const long nd_last = min(nd_k + $tile, nd_width); ++nd_k < nd_last;) {
            $combine
        }
        $store
    }
}
)";

// Whole cache lines of a row, and then smaller blocks.
inline constexpr const char* column_blocks = R"(
const long nd_base = $base;
long nd_block = 0;
for (; nd_block + $lanes <= nd_width; nd_block += $lanes) {
    const long nd_at_x = nd_begin_x + nd_block;
    $prefetches
    $whole
}
if (nd_block < nd_width) {
    const long nd_at_x = nd_stop_x - 1;
    $prefetches
}
for (; nd_block < nd_width; nd_block += $block) {
    $rest
}
)";

/// For tiles that are narrow or tall. A cell is several of them side by side, with a column for each position along x;
/// where they are one row high, it is several rows of those.
class column_cell_writer : cell_writer {
public:
    column_cell_writer(const ir::program& lowered, const operands& all, const target& device, const cell_form& form)
        : cell_writer{lowered, all, device, form, column_count(*all[reduction_roles{all}.identity].of) + form.lanes} {}

    generated_kernel write() {
        const lookahead ahead{
            kernel_, found_, form_, roles_.results, std::max(form_.axis, 1), text(form_.repeats), prefetch_bytes};
        const std::string loops = form_.axis < 0 ? add_to_columns({"nd_begin_x", "0", 0}, 1, 1) : column_loops(ahead);
        const std::string store = store_total([](int axis) {
            return axis == 0 ? "nd_out" : axis == 1 ? "(nd_cell_y + nd_row)" : "nd_cell_$a";
        });
        return for_each_cell(
            ahead.declarations(),
            fill(column_cell,
                 {{"block", form_.end_block},
                  {"rows", form_.axis >= 2 ? along(kernel_, 1, "$at_once > 1 ? nd_stop_y - nd_begin_y : 1") : "1"},
                  {"clear", clear_columns("nd_rows * nd_pitch")},
                  {"loops", loops},
                  {"move", read_column("nd_total", "nd_column + nd_old") + write_column("nd_total")},
                  {"first", read_column("nd_total", "nd_base + nd_k")},
                  {"tile", form_.is_one_wide ? "1" : along(kernel_, 0, "$tile")},
                  {"combine", read_column("nd_other", "nd_base + nd_k") + combine_into("nd_total", "nd_other")},
                  {"store", store}}));
    }

private:
    static constexpr index_t prefetch_bytes = 1024; // ahead in each of several rows, which share the first cache

    std::string column_loops(const lookahead& ahead) {
        const auto loop = [&](int repeats) {
            const auto add = [&](const std::string& x, int lanes) {
                return add_to_columns({"nd_begin_x + " + x, "nd_base + nd_block", lanes}, repeats, 1);
            };
            const std::string base = form_.axis >= 2 ? "nd_rows > 1 ? (nd_at_y - nd_begin_y) * nd_pitch : 0" : "0";
            std::string row =
                form_.lanes == 1
                    ? add_to_columns({"nd_begin_x", text("(", base, ")"), 0}, repeats, 1)
                    : fill(column_blocks,
                           {{"base", base},
                            {"lanes", form_.lanes},
                            {"block", form_.end_block},
                            {"prefetches", ahead.at_strip(repeats, 1)},
                            {"whole", add("nd_block", form_.lanes)},
                            {"rest", add(text("min(nd_block, nd_width - ", form_.end_block, ")"), form_.end_block)}});
            for (int axis = 1; axis < form_.axis; ++axis)
                row = loop_along(axis, "1", row);
            return inner_loop(form_.axis, text(repeats - 1), text(repeats), row);
        };
        std::string loops = along(kernel_, form_.axis, "long nd_at_$a = nd_begin_$a;\n");
        if (form_.repeats > 1) loops += loop(form_.repeats);
        loops += loop(1);
        for (int axis = form_.axis + 1; axis < form_.axes(); ++axis)
            loops = loop_along(axis, "1", loops);
        return loops;
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
