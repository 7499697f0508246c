#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/group/collectives.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <string>

// A group's scan of a tile, in place. It combines only neighbouring stretches of the elements, the earlier one first,
// so it needs no identity. An exclusive scan is an inclusive one of the elements moved on by one place.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct group_scan {
    combiner totals;
    std::string tile;
    index_t count;
    std::string first; // of an exclusive scan; otherwise empty
};

// Both of these work on a run of the tile, from `nd_first` up to `nd_end`.
inline constexpr const char* group_move_run = R"(
for (int nd_k = nd_first; nd_k < nd_end; ++nd_k) {
    const $type nd_next = $tile[nd_k];
    $tile[nd_k] = nd_total;
    $carry
}
)";

inline constexpr const char* group_scan_run = R"(
if (nd_first < nd_end) $start
for (int nd_k = nd_first + 1; nd_k < nd_end; ++nd_k) {
    $add_element
    $tile[nd_k] = nd_total;
}
)";

inline constexpr const char* group_scan_in_loop = R"(
{
    const int nd_first = 0, nd_end = $count;
    $type nd_total = $first;
    $scan_run
}
)";

// Each work-item scans a run of the tile; the runs' totals are then scanned by doubling, and put before each element.
// Runs of an odd length start in different banks.
inline constexpr const char* group_scan_in_work_group = R"(
{
    const int nd_first = min(nd_rank * $run, $count), nd_end = min(nd_first + $run, $count);
    $type nd_total = $first;
    $take_earlier
    $scan_run
    $totals[nd_rank] = nd_total;
    $barrier
    for (int nd_gap = 1; nd_gap < $runs; nd_gap *= 2) {
        if (nd_rank >= nd_gap && nd_rank < $runs) {
            $add_to_earlier
        }
        $barrier
        $totals[nd_rank] = nd_total;
        $barrier
    }
    for (int nd_k = nd_first; nd_rank > 0 && nd_k < nd_end; ++nd_k) {
        $start_from_earlier
        $add_element
        $tile[nd_k] = nd_total;
    }
    $barrier
}
)";

/// Leaves the run's total in `nd_total`. For an exclusive scan, that starts as what comes before the run.
inline std::string scanned_run(kernel_text& kernel, const group_scan& scan) {
    const type& of = scan.totals.of;
    const std::string moved = scan.first.empty()
                                  ? ""
                                  : fill(group_move_run, {{"type", kernel.types.name(of)},
                                                          {"tile", scan.tile},
                                                          {"carry", assignment(kernel, of, "nd_total", "nd_next")}});
    return moved + fill(group_scan_run, {{"start", assignment(kernel, of, "nd_total", scan.tile + "[nd_first]")},
                                         {"add_element", scan.totals.into("nd_total", scan.tile + "[nd_k]")},
                                         {"tile", scan.tile}});
}

/// On a CPU, the whole tile is one run.
inline std::string scanned_in_loop(kernel_text& kernel, const group_scan& scan) {
    const type& of = scan.totals.of;
    return fill(group_scan_in_loop, {{"count", scan.count},
                                     {"type", kernel.types.name(of)},
                                     {"first", scan.first.empty() ? kernel.types.zero(of) : scan.first},
                                     {"scan_run", scanned_run(kernel, scan)}});
}

inline std::string scanned_in_work_group(kernel_text& kernel, const group_scan& scan) {
    const type& of = scan.totals.of;
    const index_t workers = kernel.form.work_group.product(), run = divide_up(scan.count, workers) | 1;
    const std::string totals = shared_array(kernel, of, workers, "totals");
    const auto take = [&](const std::string& value) { return assignment(kernel, of, "nd_total", value); };
    const std::string take_earlier =
        scan.first.empty() ? "" : text("if (nd_rank > 0) ", take(scan.tile + "[nd_first - 1]"), group_barrier);
    const std::string add_to_earlier =
        take(totals + "[nd_rank - nd_gap]") + scan.totals.into("nd_total", totals + "[nd_rank]");
    return fill(group_scan_in_work_group, {{"run", run},
                                           {"count", scan.count},
                                           {"runs", divide_up(scan.count, run)},
                                           {"type", kernel.types.name(of)},
                                           {"first", scan.first.empty() ? kernel.types.zero(of) : scan.first},
                                           {"tile", scan.tile},
                                           {"totals", totals},
                                           {"take_earlier", take_earlier},
                                           {"scan_run", scanned_run(kernel, scan)},
                                           {"add_to_earlier", add_to_earlier},
                                           {"start_from_earlier", take(totals + "[nd_rank - 1]")},
                                           {"add_element", scan.totals.into("nd_total", scan.tile + "[nd_k]")},
                                           {"barrier", group_barrier}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
