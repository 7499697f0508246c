#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/group/loop_phases.hpp>
#include <ndsafe/kernels/group/placement.hpp>
#include <ndsafe/kernels/group/work_group_phases.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>
#include <ndsafe/kernels/parts/prefetch.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>

#include <algorithm>
#include <string>

// Group kernels. A group runs on a work-group of a GPU, or on one work-item of a CPU. The variables `nd_x`, `nd_y` and
// `nd_z` hold its index, and the interior is a box of whole groups.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Declares the group, how many of its items are in range, and whether it lies in the interior.
inline constexpr const char* group_position = R"(
$indices
$sizes
const bool nd_is_interior = $is_interior;
$rank
$clear_halt
)";

inline std::string position_of_group(kernel_text& kernel, const group_form& form) {
    const bool shares_halts = kernel.found.may_halt && !form.is_loop;
    if (shares_halts) kernel.declare("volatile local int nd_halt;");
    return fill(group_position,
                {{"indices",
                  each_axis(kernel, "", "const long nd_$a = $first + ($int)$group_id($n);\n", form.has_runs ? 1 : 0)},
                 {"sizes", for_axes(form.rank, "\n",
                                    [&](int axis) {
                                        return along(
                                            kernel, axis,
                                            "const long nd_size_$a = min($whole - ($int)nd_$a * $size, ($int)$size);",
                                            {{"size", form.group[axis]}});
                                    })},
                 {"is_interior", is_box_in_interior(kernel, 0)},
                 {"rank", form.is_loop ? "" : rank_in_group(kernel.form.work_group)},
                 {"clear_halt", shares_halts ? text("if (nd_rank == 0) nd_halt = 0;\n", group_barrier) : ""}});
}

inline constexpr const char* group_prefetch = R"(
for (long nd_row_z = 0; nd_row_z < $depth; ++nd_row_z)
    for (long nd_row_y = 0; nd_row_y < $height; ++nd_row_y)
        $row
)";

/// A CPU's own prefetcher follows few rows at once. This asks for those of a later group, in each view that may have
/// the range's shape.
inline std::string prefetch_later_group(kernel_text& kernel, const group_form& form) {
    std::string lines;
    for (std::size_t view = 0; view < kernel.all.size(); ++view) {
        const operand& part = kernel.all[view];
        if (!kernel.found.views[view].is_used() || part.rank != form.rank || fixed_stride(part) != 1 ||
            kernel.found.follows(view, the_groups))
            continue;
        const index_t bytes = form.group[0] * part.of->size, rows = form.group[1] * form.group[2];
        const auto coordinate = [&](int axis) {
            return text("(nd_$a * ", form.group[axis], axis > 0 ? " + nd_row_$a)" : ")");
        };
        const index_t ahead = std::max(2 * tuning::prefetch_bytes / rows, bytes + tuning::cache_line);
        const std::string row = prefetch_lines(kernel, address_at(kernel, view, coordinate), text(bytes), ahead);
        lines += fill(group_prefetch, {{"depth", form.group[2]}, {"height", form.group[1]}, {"row", row}});
    }
    return lines;
}

inline constexpr const char* group_run = R"(
const $int nd_run = ($first + ($int)$group_id(0)) * $chunk;
for ($int nd_group = nd_run; nd_group < min(nd_run + $chunk, $end); ++nd_group) {
    const long nd_x = nd_group;
    $body
}
)";

inline generated_kernel write_kernel(const group_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    kernel_text kernel{lowered, all, device, addressing_of(form, form.is_loop ? shape_t{} : form.work_group())};
    const ir::body code = kernel.specialise(0, false);
    std::string body = position_of_group(kernel, form);
    if (form.is_loop && form.has_runs) body += prefetch_later_group(kernel, form);
    body += form.is_loop ? loop_phase_printer{kernel, code}.print_body().lines
                         : work_group_phase_printer{kernel, code}.print_body().lines;
    // Even a group that returns early meets a barrier, as PoCL miscompiles a loop that has one only in some turns.
    if (form.has_runs) body = along(kernel, 0, group_run, {{"body", form.is_loop ? body : body + group_barrier}});
    generated_kernel made = finish_kernel(kernel, body);
    made.may_skip_barriers |= form.has_runs && !form.is_loop;
    return made;
}

inline traits traits_of(const group_form& form) {
    const bool on_gpu = !form.is_loop;
    return {{"groups as loops", form.is_loop},
            {"groups as loops, in runs", form.is_loop && form.has_runs},
            {"work-groups", on_gpu},
            {"work-groups in runs", on_gpu && form.has_runs},
            {"work-groups in 64 bits", on_gpu && !form.is_narrow},
            {"work-groups folded along x", form.turns > 1 && form.axis == 0},
            {"work-groups folded across rows", form.turns > 1 && form.axis > 0}};
}

inline placement place_groups(const situation& s) {
    placement result{.work_items = s.shape.range};
    result.form = variant{share_out_groups(s, result)};
    return result;
}

inline variant plainest_groups(const launch_shape& shape, const target& device) {
    return variant{group_form{{.rank = shape.range.rank}, shape.range.group, device.is_cpu}};
}

NDSAFE_DETAIL_ENTRY_DATA schedule group_schedule{lower_kernel, place_groups, traits_of_all<group_form>, plainest_groups,
                                                 true};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
