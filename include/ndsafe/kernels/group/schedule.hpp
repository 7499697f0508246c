#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/group/phases.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>

#include <algorithm>
#include <string>

// Group kernels. A group runs on a work-group of a GPU, or on one work-item of a CPU. The variables `nd_x`, `nd_y` and
// `nd_z` hold its index, and the interior is a box of whole groups.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Gives each work-item of a GPU several items of a light kernel. More groups then run at once, each has fewer
/// work-items to wait for, and the items of one work-item share their loads.
inline void fold_group(const situation& s, index_t groups, general_form& form) {
    const survey& found = s.found;
    const index_t items = form.group.product(), room = s.limits.local_memory / tuning::fold_resident_items;
    const auto pays = [&](int axis, index_t turns) {
        const index_t workers = items / turns;
        if (form.group[axis] % turns != 0 || (axis == 0 && form.group[0] < turns * tuning::warp)) return false;
        return turns <= tuning::fold_turns && workers >= tuning::fold_least_workers &&
               turns * found.operations <= ir::unrolled_operations &&
               turns * found.carried_bytes <= tuning::fold_carried_bytes &&
               found.shared_bytes + items * found.joined_bytes <= room * workers &&
               groups * workers >= s.limits.compute_units * tuning::fold_items;
    };
    for (int axis = form.rank - 1; axis >= 0 && !found.has_long_phases; --axis)
        for (int turns = 2 * form.repeats; pays(axis, turns); turns *= 2) {
            form.repeats = turns;
            form.axis = axis;
        }
}

/// How many groups along x one work-group runs, one after another. Starting one takes longer than a light group.
inline index_t groups_in_run(const situation& s, const triple& groups, const triple& workers) {
    if (!is_light(s.found, s.limits.is_cpu ? tuning::strip_operations : tuning::group_run_operations)) return 1;
    const index_t wanted =
        (s.limits.is_cpu ? tuning::group_run_cpu_items : tuning::group_run_items) / s.shape.range.group.product();
    const index_t at_once = s.limits.is_cpu ? tuning::chunks_per_core : tuning::group_run_workers / workers.product();
    const index_t spare = groups.product() / (s.limits.compute_units * std::max<index_t>(at_once, 1));
    return even_piece(groups[0], std::max<index_t>(std::min(wanted, spare), 1));
}

inline triple work_group_of(const general_form& form) {
    triple size = form.group;
    size[form.axis] /= form.repeats;
    return size;
}

inline general_placement place_groups(const situation& s) {
    const range_shape& range = s.shape.range;
    general_placement result{.form = {.rank = range.rank, .has_aliases = s.has_aliases, .group = range.group},
                             .work_items = range};
    for (int axis = 0; axis < 3; ++axis)
        result.provable.end[axis] = range.extent[axis] / range.group[axis];
    result.positions.end = count_groups(range.extent, range.group);
    result.form.is_narrow = can_narrow(s);
    result.span = {0, 0, 0}; // `first` counts work-groups
    if (!s.limits.is_cpu) fold_group(s, result.positions.end.product(), result.form);
    const triple workers = s.limits.is_cpu ? triple{1, 1, 1} : work_group_of(result.form);
    const index_t run = groups_in_run(s, result.positions.end, workers);
    result.form.has_runs = run > 1;
    result.numbers[setting::chunk][0] = run;
    result.numbers[setting::end] = result.positions.end;
    if (workers != range.group || run > 1)
        result.work_items = {range.rank, times(count_groups(result.positions.end, {run, 1, 1}), workers), workers};
    return result;
}

// Declares the group, how many of its items are in range, and whether it lies in the interior.
inline constexpr const char* group_position = R"(
$indices
$sizes
const bool nd_is_interior = $is_interior;
$rank
$clear_halt
)";

inline std::string position_of_group(kernel_text& kernel, const general_form& form) {
    const bool shares_halts = kernel.found.may_halt && !kernel.device.is_cpu;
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
                 {"is_interior", each_axis(kernel, " &&\n    ", "nd_$a >= $interior_first && nd_$a < $interior_end")},
                 {"rank", kernel.device.is_cpu ? "" : rank_in_group(kernel.form.work_group)},
                 {"clear_halt", shares_halts ? text("if (nd_rank == 0) nd_halt = 0;\n", group_barrier) : ""}});
}

inline constexpr const char* group_prefetch = R"(
for (long nd_row_z = 0; nd_row_z < $depth; ++nd_row_z)
    for (long nd_row_y = 0; nd_row_y < $height; ++nd_row_y)
        for (int nd_k = 0; nd_k < $bytes; nd_k += $line)
            nd_prefetch((global const char*)($address) + ($ahead + nd_k));
)";

/// A CPU's own prefetcher follows few rows at once. This asks for those of a later group, in each view that may have
/// the range's shape.
inline std::string prefetch_later_group(kernel_text& kernel, const general_form& form) {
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
        kernel.types.require(prefetching);
        lines +=
            fill(group_prefetch, {{"depth", form.group[2]},
                                  {"height", form.group[1]},
                                  {"bytes", bytes},
                                  {"line", tuning::cache_line},
                                  {"address", address_at(kernel, view, coordinate)},
                                  {"ahead", std::max(2 * tuning::prefetch_bytes / rows, bytes + tuning::cache_line)}});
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

inline generated_kernel generate_groups(const ir::program& lowered, const operands& all, const target& device,
                                        const general_form& form) {
    addressing how = addressing_of(form, device);
    if (!device.is_cpu) how.work_group = work_group_of(form);
    kernel_text kernel{lowered, all, device, how};
    const ir::body code = kernel.specialise(0, false);
    std::string body = position_of_group(kernel, form);
    if (device.is_cpu && form.has_runs) body += prefetch_later_group(kernel, form);
    body += phase_printer{kernel, code}.print_body().lines;
    // Even a group that returns early meets a barrier, as PoCL miscompiles a loop that has one only in some turns.
    if (form.has_runs) body = along(kernel, 0, group_run, {{"body", device.is_cpu ? body : body + group_barrier}});
    generated_kernel made = finish_kernel(kernel, body);
    made.may_skip_barriers |= form.has_runs && !device.is_cpu;
    return made;
}

inline traits describe_groups(const general_form& form, const target& device) {
    const bool on_gpu = !device.is_cpu;
    return {{"groups as loops", device.is_cpu},
            {"groups as loops, in runs", device.is_cpu && form.has_runs},
            {"work-groups", on_gpu},
            {"work-groups in runs", on_gpu && form.has_runs},
            {"work-groups in 64 bits", on_gpu && !form.is_narrow},
            {"work-groups folded along x", form.repeats > 1 && form.axis == 0},
            {"work-groups folded across rows", form.repeats > 1 && form.axis > 0}};
}

using group_form = family_form<generate_groups, describe_groups>;

NDSAFE_DETAIL_ENTRY_DATA schedule group_schedule{lower_kernel, place_as<group_form, place_groups>,
                                                 traits_of_all<group_form>, plainest_as<group_form, true>, true};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
