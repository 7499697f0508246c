#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/passes/lower.hpp>
#include <ndsafe/kernels/reduce/schedule.hpp>
#include <ndsafe/kernels/watched.hpp>

#include <utility>

// A user's kernel that has reducers runs as the first pass of a whole reduction. The kernel and its arguments stand in
// place of the source, and its body in place of the step that lifts an element: each item gives its accumulators.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline ir::body lower_item_totals(const operands& all, const target& device) {
    return ir::lower(all, {}, device.has_doubles, all[reduction_roles{all}.identity].of);
}

inline ir::program lower_with_reducers(const operands& all, const launch_shape& shape, const target& device) {
    return reduction_program(all[0].code->where(), lower_item_totals(all, device), all, shape, device);
}

/// It is planned as if it did only the work of the plain kernel, so that both combine their values in the same order.
inline ir::program lower_watched_with_reducers(const operands& all, const launch_shape& shape, const target& device) {
    ir::program kernel =
        reduction_program(all[0].code->where(), with_watch(lower_item_totals(all, device), all), all, shape, device);
    const survey plain = lower_with_reducers(all, shape, device).found;
    kernel.found.operations = plain.operations;
    kernel.found.has_long_loops = plain.has_long_loops;
    return kernel;
}

NDSAFE_DETAIL_ENTRY_DATA schedule reducer_schedule{.lower = lower_with_reducers,
                                                   .place = place_reduction,
                                                   .all_traits = traits_of_all<cell_form, team_form>,
                                                   .lower_watched = lower_watched_with_reducers,
                                                   .leaves_totals = true};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
