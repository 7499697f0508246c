#pragma once

#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/phases.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

// The phases in which a group's items work together: reductions and scans.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Items out of range are left out rather than given an identity, so that the result is the host's for signed zeros.
inline constexpr const char* group_tree = R"(
$barrier
for (int nd_half = $first_half; nd_half > 0; nd_half /= 2) {
    if (nd_slot < nd_half && nd_slot + nd_half < $count) {
        $combine
    }
    $barrier
}
)";

/// Combines what `phase` gives for each item in range. If it `starts_at_zero`, a CPU needs no test for the first, and
/// can vectorise the loop.
template <class Combine>
value reduce_items(walker& walk, const node& n, const value& group, const value& phase, Combine combine,
                   bool starts_at_zero = false) {
    builder& kernel = walk.kernel;
    const type& of = *n.of;
    const auto result_for = [&](const value& item) {
        return pinned(kernel, convert(kernel, walk.call(phase, {item}), of));
    };
    const values sizes = axes_of(group, 2);
    if (kernel.device.is_cpu) {
        const value total = new_variable(kernel, of, "total"),
                    is_started = new_variable(kernel, type_of<bool>, "started");
        for_items(kernel, group, [&](const value& item) {
            const value next = result_for(item);
            if (starts_at_zero) return store(kernel, total, combine(total, next));
            kernel.block(text("if (", is_started.code, ")"),
                         kernel.capture([&] { store(kernel, total, combine(total, next)); }));
            kernel.line("else ", total.code, " = ", next.code, ";");
            kernel.line(is_started.code, " = 1;");
        });
        return rvalue(of, total.code, true);
    }

    const std::string partial = shared_array(kernel, of, kernel.group.product(), "partial");
    const auto slot = [&](const char* k) { return rvalue(of, text(partial, "[", k, "]"), false); };
    const value count = product_of(kernel, sizes), total = new_variable(kernel, of, "total");
    kernel.block("", kernel.capture([&] {
        kernel.line("int nd_slot = ", kernel.group.product(), ";");
        for_items(kernel, group, [&](const value& item) {
            const values local = axes_of(item, 1);
            std::string position = local.back().code;
            for (std::size_t axis = local.size() - 1; axis-- > 0;)
                position = text("(", local[axis].code, " + ", sizes[axis].code, " * ", position, ")");
            kernel.line("nd_slot = (int)", position, ";");
            store(kernel, slot("nd_slot"), result_for(item));
        });
        const std::string step = capture_phase(
            kernel, [&] { store(kernel, slot("nd_slot"), combine(slot("nd_slot"), slot("nd_slot + nd_half"))); });
        kernel.lines(
            fill(group_tree, {{"barrier", kernel.capture([&] { end_phase(kernel); })},
                              {"first_half", std::bit_ceil(static_cast<std::uint64_t>(kernel.group.product())) / 2},
                              {"count", count.code},
                              {"combine", step}}));
        store(kernel, total, slot("0"));
        kernel.barrier();
    }));
    return rvalue(of, total.code, true);
}

// Each work-item scans a run of the tile; the runs' totals are then scanned by doubling, and added back.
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
    const index_t count = tile.of->shape.product(), items = kernel.group.product();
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
    kernel.lines(fill(group_scan, {{"run", divide_up(count, items)},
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
