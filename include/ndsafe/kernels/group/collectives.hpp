#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/combining_tree.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

// How a group's items work together on a reduction.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* group_barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

/// Declares an array that a work-group shares, and returns its name.
inline std::string shared_array(kernel_text& kernel, const type& element, index_t count, std::string_view hint) {
    std::string name = kernel.fresh(hint);
    kernel.declare(text("local ", kernel.types.name(element), " ", name, "[", count, "];"), element.size * count);
    return name;
}

/// How two totals become one.
struct combiner {
    const type& of;
    /// The statements that combine `other` into `total`.
    std::function<std::string(const std::string& total, const std::string& other)> into;
};

// Items out of range are left out rather than given an identity, so that the result is the host's for signed zeros.
inline constexpr const char* group_tree = R"(
const int nd_count = $count, nd_slot = $has_item ? $position : nd_count;
if (nd_slot < nd_count) $keep
$barrier
$tree
$take
$barrier
)";

inline constexpr const char* first_or_later = R"(
const $type nd_next = $next;
if ($is_first) {
    $start
} else {
    $combine
}
)";

/// The statements that add an item's result to a total, or start that with it.
inline std::string added_to_total(kernel_text& kernel, const combiner& totals, const std::string& total,
                                  const std::string& is_first, const std::string& next) {
    return fill(first_or_later, {{"type", kernel.types.name(totals.of)},
                                 {"next", next},
                                 {"is_first", is_first},
                                 {"start", assignment(kernel, totals.of, total, "nd_next")},
                                 {"combine", totals.into(total, "nd_next")}});
}

/// On a CPU: runs `fill_columns`, which leaves a total in each of `nd_columns`, and makes one of those.
inline std::string joined_columns(kernel_text& kernel, const combiner& totals, index_t count,
                                  const std::string& fill_columns, const std::string& total) {
    return text(kernel.types.name(totals.of), " nd_columns[", count, "];\n", fill_columns,
                tree_in_loops(count, 1, totals.into("nd_columns[nd_column]", "nd_columns[nd_column + nd_half]")),
                assignment(kernel, totals.of, total, "nd_columns[0]"));
}

/// Makes each work-item's `total` the whole group's.
inline std::string joined_totals(kernel_text& kernel, const combiner& totals, const std::string& total) {
    const index_t workers = kernel.form.work_group.product();
    const std::string partial = shared_array(kernel, totals.of, workers, "partial");
    std::string has_item = "true", position = "0", count = "1";
    for (int axis = 0; axis < kernel.form.rank; ++axis) {
        has_item += along(kernel, axis, " && (int)get_local_id($n) < (int)nd_size_$a");
        position += along(kernel, axis, " + (int)get_local_id($n) * ") + count;
        count += along(kernel, axis, " * min((int)nd_size_$a, $workers)", {{"workers", kernel.form.work_group[axis]}});
    }
    const std::string tree =
        tree_in_work_group(workers, "nd_slot < nd_half && nd_slot + nd_half < nd_count",
                           totals.into(partial + "[nd_slot]", partial + "[nd_slot + nd_half]"), group_barrier);
    return braced("", fill(group_tree, {{"count", count},
                                        {"has_item", has_item},
                                        {"position", position},
                                        {"keep", assignment(kernel, totals.of, partial + "[nd_slot]", total)},
                                        {"barrier", group_barrier},
                                        {"tree", tree},
                                        {"take", assignment(kernel, totals.of, total, partial + "[0]")}}));
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
