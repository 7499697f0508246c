#pragma once

#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/phases.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>

#include <bit>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

// The phases in which a group's items work together: reductions and scans.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Items out of range are left out rather than given an identity, so that the result is the host's for signed zeros.
inline constexpr const char* group_tree = R"(
const int nd_count = $count, nd_slot = $has_item ? $position : nd_count;
if (nd_slot < nd_count) $keep
$barrier
for (int nd_half = $first_half; nd_half > 0; nd_half /= 2) {
    if (nd_slot < nd_half && nd_slot + nd_half < nd_count) {
        $combine
    }
    $barrier
}
$take
$barrier
)";

inline constexpr const char* column_tree = R"(
#pragma unroll
for (int nd_half = $first_half; nd_half > 0; nd_half /= 2) {
    for (int nd_slot = 0; nd_slot < min(nd_half, $count - nd_half); ++nd_slot) {
        $combine
    }
}
$take
)";

/// Combines what a phase gives for each item in range. First each work-item of a GPU, or each column of a CPU's whole
/// group, makes a total of its own items. Those totals then meet in a tree.
class group_reduction {
public:
    using combiner = std::function<value(const value&, const value&)>;

    group_reduction(walker& walk, const type& of, const value& group, combiner combine)
        : walk_{walk}, kernel_{walk.kernel}, group_{group}, combine_{std::move(combine)},
          total_{new_variable(kernel_, of, "total")} {}

    value write(const value& phase) {
        write_both_ways(kernel_, [&] {
            if (has_columns()) return add_by_columns(phase);
            add_items(phase, total_, kernel_.device.is_cpu ? is_first_along(0) : "nd_turn == 0");
        });
        if (!kernel_.device.is_cpu) join_workers();
        return rvalue(*total_.of, total_.code, true);
    }

private:
    /// Intel's compiler vectorises a loop only if it has a single total, and PoCL's loses the columns of a partial
    /// group.
    bool has_columns() const {
        return kernel_.device.is_cpu && kernel_.is_interior && !kernel_.device.is_intel &&
               kernel_.group[0] * total_.of->size <= tuning::reduce_column_bytes;
    }

    std::string is_first_along(int first_axis) const {
        std::string test = "true";
        for (int axis = first_axis; axis < kernel_.rank; ++axis)
            test += text(" && nd_local_", axis_names[axis], " == 0");
        return test;
    }

    value slot(const char* k) const { return rvalue(*total_.of, text(partial_, "[", k, "]"), false); }
    static index_t first_half(index_t count) { return static_cast<index_t>(std::bit_ceil(to_size(count)) / 2); }

    std::string copying(const value& to, const value& from) {
        return kernel_.capture([&] { store(kernel_, to, from); });
    }

    void combine_halves() { store(kernel_, slot("nd_slot"), combine_(slot("nd_slot"), slot("nd_slot + nd_half"))); }

    void add_items(const value& phase, const value& total, const std::string& is_first) {
        run_items(kernel_, group_, [&](const value& item) {
            const value next = pinned(kernel_, convert(kernel_, walk_.call(phase, {item}), *total.of));
            kernel_.block(text("if (", is_first, ")"), copying(total, next));
            kernel_.block("else", kernel_.capture([&] { store(kernel_, total, combine_(total, next)); }));
        });
    }

    void add_by_columns(const value& phase) {
        const index_t count = kernel_.group[0];
        partial_ = kernel_.fresh("columns");
        kernel_.line(kernel_.types.name(*total_.of), " ", partial_, "[", count, "];");
        add_items(phase, slot("nd_local_x"), is_first_along(1));
        kernel_.lines(fill(column_tree, {{"first_half", first_half(count)},
                                         {"count", count},
                                         {"combine", kernel_.capture([&] { combine_halves(); })},
                                         {"take", copying(total_, slot("0"))}}));
    }

    void join_workers() {
        partial_ = shared_array(kernel_, *total_.of, kernel_.workers(), "partial");
        std::string has_item = "true", position = "0", count = "1";
        for (int axis = 0; axis < kernel_.rank; ++axis) {
            const std::string local = text("(int)get_local_id(", axis, ")");
            const std::string size = "(int)" + axes_of(group_, 2)[to_size(axis)].code;
            has_item += text(" && ", local, " < ", size);
            position += text(" + ", local, " * ", count);
            count += text(" * min(", size, ", ", kernel_.work_group[axis], ")");
        }
        kernel_.block("", fill(group_tree, {{"count", count},
                                            {"has_item", has_item},
                                            {"position", position},
                                            {"keep", copying(slot("nd_slot"), total_)},
                                            {"barrier", kernel_.capture([&] { kernel_.barrier(); })},
                                            {"first_half", first_half(kernel_.workers())},
                                            {"combine", capture_phase(kernel_, [&] { combine_halves(); })},
                                            {"take", copying(total_, slot("0"))}}));
    }

    walker& walk_;
    builder& kernel_;
    const value& group_;
    const combiner combine_;
    const value total_;
    std::string partial_;
};

// Each work-item scans a run of the tile; the runs' totals are then scanned by doubling, and added back. Runs of an odd
// length start in different banks.
inline constexpr const char* group_scan = R"(
{
    const int nd_first = min(nd_rank * $run, $count), nd_end = min(nd_first + $run, $count);
    $type nd_total = $zero;
    for (int nd_k = nd_first; nd_k < nd_end; ++nd_k) {
        $add_element
        $tile[nd_k] = nd_total;
    }
    $totals[nd_rank] = nd_total;
    $barrier
    for (int nd_gap = 1; nd_gap < $items; nd_gap *= 2) {
        if (nd_rank >= nd_gap) {
            $add_earlier
        }
        $barrier
        $totals[nd_rank] = nd_total;
        $barrier
    }
    for (int nd_k = nd_first; nd_rank > 0 && nd_k < nd_end; ++nd_k) {
        nd_total = $totals[nd_rank - 1];
        $add_element
        $tile[nd_k] = nd_total;
    }
    $barrier
}
)";

inline void scan_shared(builder& kernel, const value& tile) {
    const type& of = *tile.of->element;
    const index_t count = tile.of->shape.product(), items = kernel.workers();
    const auto add_to = [&](const std::string& total, const std::string& term) {
        return capture_phase(kernel, [&] {
            const value sum = rvalue(of, total, false);
            store(kernel, sum, binary(kernel, operation::add, sum, rvalue(of, term, false)));
        });
    };
    if (kernel.device.is_cpu)
        return kernel.block(text("for (int nd_k = 1; nd_k < ", count, "; ++nd_k)"),
                            add_to(tile.code + "[nd_k]", tile.code + "[nd_k - 1]"));
    const std::string totals = shared_array(kernel, of, items, "totals");
    kernel.lines(fill(group_scan, {{"run", divide_up(count, items) | 1},
                                   {"count", count},
                                   {"items", items},
                                   {"type", kernel.types.name(of)},
                                   {"zero", kernel.types.zero(of)},
                                   {"tile", tile.code},
                                   {"totals", totals},
                                   {"add_element", add_to("nd_total", tile.code + "[nd_k]")},
                                   {"add_earlier", add_to("nd_total", totals + "[nd_rank - nd_gap]")},
                                   {"barrier", kernel.capture([&] { kernel.barrier(); })}}));
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
