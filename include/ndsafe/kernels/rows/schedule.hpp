#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/parts/lower_element.hpp>
#include <ndsafe/kernels/reduce/steps.hpp>
#include <ndsafe/kernels/rows/loops.hpp>
#include <ndsafe/kernels/rows/stages.hpp>
#include <ndsafe/kernels/rows/teams.hpp>

#include <cstddef>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline ir::program lower_rows(const operands& all, const launch_shape& shape, const target& device) {
    ir::program kernel{"nd::copy", {}, {}};
    const auto add = [&](ir::body code) {
        ir::add_body(kernel, std::move(code), kernel_text::purpose_on(device), all);
    };
    for (const row_stage& stage : stages_of(all)) {
        add(lower_element("nd::copy", all, stage.source, stage.target, shape.range.rank, device.has_doubles));
        for (std::size_t k = 0; k + 1 < bodies_of_stage && stage.target + 1 < all.size(); ++k)
            add(lower_step(all, shape.range.rank, device.has_doubles, static_cast<reduction_step>(k), stage.target));
    }
    // The survey speaks of memory.
    for (std::size_t k = 0; k < all.size(); ++k)
        if (all[k].variable != 0) kernel.found.views[k] = {};
    return kernel;
}

/// The shape's tile is one row.
inline placement place_rows(const situation& s) {
    const base_form base{.rank = s.shape.moving_axes(), .is_narrow = can_narrow(s), .has_aliases = s.has_aliases};
    placement result;
    result.numbers[setting::end] = result.positions.end = s.shape.range.extent;
    result.form = s.limits.is_cpu ? place_row_loops(s, base, result) : place_row_teams(s, base, result);
    return result;
}

NDSAFE_DETAIL_ENTRY_DATA schedule row_schedule{lower_rows, place_rows, traits_of_all<row_loop_form, row_team_form>};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
