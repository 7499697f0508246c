#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/parts/team_total.hpp>
#include <ndsafe/kernels/rows/stage_writer.hpp>
#include <ndsafe/kernels/rows/team_placement.hpp>

#include <string>

// A kernel of rows on a GPU.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Only the last repeat of a strip can lie past the end of the row.
inline constexpr const char* row_of_a_team = R"(
$ids
$position
const bool nd_has_row = $has_row;
const bool nd_has_last = nd_at_$a + $last < $end;
$stages
$write
)";

inline constexpr const char* adding_lanes = R"(
$lift
if (nd_lane == 0) {
    nd_batch = nd_lifted;
} else {
    $merge
}
if (nd_lane == $lanes - 1) {
    $accumulate
}
)";

class row_team_writer : stage_writer {
public:
    row_team_writer(const ir::program& lowered, const operands& all, const target& device, const row_team_form& form)
        : stage_writer{lowered, all, device, addressing_of(form, form.group)},
          strip_{form.strip, text(form.team() * form.strip.lanes)} {}

    generated_kernel write() {
        const std::string stages = reducing_stages(index_t{strip_.repeats} * strip_.lanes, [&] { return reduce(); });
        const std::string position = for_axes(kernel_.form.axes(), "\n", [&](int axis) {
            return along(kernel_, axis,
                         axis == strip_.axis ? "const $int nd_at_$a = (int)$get_local_id * $lanes;"
                                             : "const $int nd_at_$a = $first + ($int)$get_global_id;",
                         {{"lanes", strip_.lanes}});
        });
        return finish_kernel(kernel_, along(kernel_, strip_.axis, row_of_a_team,
                                            {{"ids", rank_in_group(kernel_.form.work_group) + unfolded_ids(kernel_)},
                                             {"position", position},
                                             {"has_row", each_axis(kernel_, " && ", "nd_at_$a < $end")},
                                             {"last", text(strip_.repeats - 1, " * ", strip_.step)},
                                             {"stages", stages},
                                             {"write", run_strip("")}}));
    }

private:
    /// Computes the stage's elements for the work-item's strip, each followed by `then`.
    std::string run_strip(const std::string& then) {
        const strip_moves moves = moves_of_strip(kernel_, strip_, [&] { return element() + then; });
        const auto within_row = [&](int lanes, const std::string& lines) {
            const std::string test = text("if (nd_repeat < ", strip_.repeats - 1, " || nd_has_last)");
            return lines.empty() ? lines : over_strip(kernel_, strip_, lanes, braced(test, lines));
        };
        return braced("if (nd_has_row)", moves.declarations + within_row(1, moves.loads) +
                                             within_row(strip_.lanes, moves.body) + within_row(1, moves.stores));
    }

    std::string reduce() {
        const std::string strip =
            run_strip(fill(adding_lanes, {{"lift", lift()},
                                          {"merge", add(reduction_step::merge, "nd_batch", "nd_lifted")},
                                          {"lanes", strip_.lanes},
                                          {"accumulate", add(reduction_step::accumulate, "nd_total", "nd_batch")}}));
        return text(
            lifted_type(), " nd_batch;\n", strip,
            team_total(kernel_, accumulator(), strip_.axis, add(reduction_step::combine, "nd_total", "nd_other")));
    }

    const strip_shape strip_;
};

inline generated_kernel write_kernel(const row_team_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return row_team_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const row_team_form& form) {
    return {{"rows in teams", true},
            {"rows across memory", form.strip.axis > 0},
            {"rows in lanes", form.strip.lanes > 1},
            {"rows in teams and in place", form.has_aliases},
            {"rows of one work-item", form.team() == 1},
            {"rows of several warps", form.strip.axis == 0 && form.team() > tuning::warp},
            {"rows of several repeats", form.strip.repeats > 1}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
