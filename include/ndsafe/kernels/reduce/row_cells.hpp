#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/combining_tree.hpp>
#include <ndsafe/kernels/reduce/cells.hpp>
#include <ndsafe/kernels/reduce/lookahead.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* collect_in_halves = R"(
$tree
$type nd_totals[$channels];
#pragma unroll
for (int nd_column = 0; nd_column < $channels; ++nd_column) {
    $widen
    nd_totals[nd_column] = nd_total;
}
)";

// The last lanes of a row step back, so that they are still a whole vector.
inline constexpr const char* end_of_row = R"(
if (nd_at_x < nd_stop_x) {
    const int nd_old = nd_at_x - (nd_stop_x - $lanes);
    $prefetches
    $add
}
)";

/// For tiles that are long rows, or a few short ones. A few columns take the elements of a row in turn.
class row_cell_writer : cell_writer {
public:
    row_cell_writer(const ir::program& lowered, const operands& all, const target& device, const cell_form& form)
        : cell_writer{lowered, all, device, form, form.lanes} {}

    generated_kernel write() {
        const std::string rows =
            form_.axes() == 1 ? "1" : along(kernel_, 1, "$tile < $few ? $tile : 1", {{"few", form_.few_rows}});
        const lookahead ahead{kernel_, found_, form_, roles_.results, 1, rows, tuning::prefetch_bytes};
        const std::string loops = row_loops(ahead);
        const std::string add_other =
            read_column("nd_total", "nd_column", false) + read_column("nd_other", "nd_column + nd_half", false) +
            add_to_total("nd_total", "nd_other", has_narrow_sums()) + write_column("nd_total");
        const std::string collect =
            fill(collect_in_halves, {{"tree", tree_in_loops(form_.lanes, form_.channels, add_other)},
                                     {"channels", form_.channels},
                                     {"type", kernel_.types.name(accumulator_)},
                                     {"widen", read_column("nd_total", "nd_column")}});
        const std::string stores = store_channels([](int axis) { return text("nd_cell_", axis_names[axis]); });
        return for_each_cell(ahead.declarations(),
                             text(clear_columns(text(form_.lanes)), "\n", loops, "\n", collect, stores));
    }

private:
    std::string row_loops(const lookahead& ahead) {
        const int lanes = form_.lanes;
        const index_t line = ahead.elements_per_line();
        const auto loop = [&](int repeats) {
            const index_t reach = index_t{repeats} * lanes;
            const std::string prefetches =
                reach >= line || repeats == form_.repeats ? ahead.at_strip(divide_up(reach, line), line) : "";
            return inner_loop(0, text(reach - 1), text(reach),
                              prefetches + add_to_columns({"nd_at_x", "0", lanes}, repeats, lanes));
        };
        std::string loops = "long nd_at_x = nd_begin_x;\n" + (form_.repeats > 1 ? loop(form_.repeats) : "");
        loops += loop(1);
        if (lanes > 1)
            loops += fill(end_of_row, {{"lanes", lanes},
                                       {"prefetches", ahead.at_strip(1, 1)},
                                       {"add", add_to_columns({text("nd_stop_x - ", lanes), "0", lanes, true}, 1, 1)}});
        for (int axis = 1; axis < form_.axes(); ++axis)
            loops = loop_along(axis, "1", loops);
        return loops;
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
