#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/kernels/parts/warp_votes.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/sort/form.hpp>
#include <ndsafe/kernels/sort/join.hpp>
#include <ndsafe/kernels/sort/loops.hpp>
#include <ndsafe/kernels/sort/merges.hpp>
#include <ndsafe/kernels/sort/passes.hpp>
#include <ndsafe/kernels/sort/prelude.hpp>
#include <ndsafe/kernels/sort/tiles.hpp>
#include <ndsafe/opencl/preamble.hpp>

#include <string>

// The kernels of a sort as a family like any other, though no user's code goes into them.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline std::string sort_source(const sort_form& form, const target& device) {
    const std::string pass = fill(pass_over_block, {{"columns", count_columns}});
    switch (form.kernel) {
    case sort_kernel::merge_lines: return merge_lines_skeleton;
    case sort_kernel::loop_lines: return loop_lines_skeleton;
    case sort_kernel::count_tiles: return pass + tile_macros + count_tiles_skeleton;
    case sort_kernel::move_tiles: return warp_votes(device) + pass + tile_macros + move_tiles_skeleton;
    case sort_kernel::join_blocks: return join_blocks_skeleton;
    case sort_kernel::count_loop: return pass + count_loop_skeleton;
    case sort_kernel::move_loop: return pass + move_loop_skeleton;
    case sort_kernel::sum_counts: break;
    }
    return fill(sum_counts_skeleton, {{"columns", count_columns}});
}

inline generated_kernel write_kernel(const sort_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    const type& job = *all[sort_operand::job].of;
    preamble types;
    types.keeps_names = true;

    generated_kernel made;
    made.arguments.add({argument::source::bytes, sort_operand::job}, job, types.name(job));
    made.arguments.add(argument::of(setting::first, 0), type_of<index_t>, "first_group");
    made.buffers = {sort_operand::keys, sort_operand::values, sort_operand::spare_keys, sort_operand::spare_values,
                    sort_operand::counts};
    made.source = types.source() + sort_prelude(form) + sort_source(form, device);
    made.where = lowered.where;
    return made;
}

inline traits traits_of(const sort_form& form) {
    using enum sort_kernel;
    const bool merges = form.kernel == merge_lines, lines = form.kernel == loop_lines;
    const bool tiles = form.kernel == move_tiles, blocks = form.kernel == move_loop;
    const bool has_values = form.of.value_bytes > 0, is_floating = form.of.is_floating;
    return {{"sort by merges of integers alone", merges && !has_values && !is_floating},
            {"sort by merges of floating keys", merges && is_floating},
            {"sort by merges with values", merges && has_values},
            {"sort by joined merges of keys alone", form.kernel == join_blocks && !has_values},
            {"sort by joined merges with values", form.kernel == join_blocks && has_values},
            {"sort in tiles of keys alone", tiles && !has_values},
            {"sort in tiles of floating keys", tiles && is_floating},
            {"sort in tiles with values", tiles && has_values},
            {"sort in loops over lines of keys alone", lines && !has_values},
            {"sort in loops over lines with values", lines && has_values},
            {"sort in loops over blocks of keys alone", blocks && !has_values},
            {"sort in loops over blocks with values", blocks && has_values},
            {"sort in loops on a small GPU", blocks && form.items == 1}};
}

inline ir::program lower_sort(const operands& /*all*/, const launch_shape& /*shape*/, const target& /*device*/) {
    return {"nd::sort", {}, {}};
}

/// It has no `place`, because one plan settles several kernels. See `sort_planner`.
inline constexpr schedule sort_schedule{lower_sort, nullptr, traits_of_all<sort_form>};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
