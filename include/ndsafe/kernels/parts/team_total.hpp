#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/kernels/parts/combining_tree.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <algorithm>
#include <string>

// The work-items of a group that lie in one line along an axis form a team. Each brings a total, and all of them get
// the same combination of those.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* warp_exchange = R"cl(
$type nd_from_lane_$type($type own, int lane) {
    union { $type value; uint words[$words]; } moved = {own};
    #pragma unroll
    for (int k = 0; k < $words; ++k)
        asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(moved.words[k]) : "r"(lane));
    return moved.value;
}
)cl";

/// Defines `nd_from_lane_<name>(own, lane)`, which gives what another lane of the warp has passed it.
inline void require_warp_exchange(kernel_text& kernel, const std::string& name, index_t size) {
    kernel.types.require(fill(warp_exchange, {{"type", name}, {"words", divide_up(size, 4)}}));
}

inline constexpr const char* total_through_memory = R"(
$shared[nd_rank] = nd_total;
barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
$tree
nd_total = $shared[nd_rank - (int)get_local_id($axis) * $stride];
)";

// Two lanes that combine the same totals in the other order may get other bits, so all take the first one's.
inline constexpr const char* total_in_warp = R"(
#pragma unroll
$rounds
nd_total = nd_from_lane_$type(nd_total, nd_rank & -$count);
)";

inline constexpr const char* totals_of_warps = R"(
if (nd_rank % $warp == 0) $shared[nd_rank / $warp] = nd_total;
barrier(CLK_LOCAL_MEM_FENCE);
nd_total = $shared[(nd_rank / $warp & -$warps) + (nd_rank & ($warps - 1))];
)";

/// The statements that give `nd_total` its team's. The team's size is a power of two, `nd_rank` numbers the group's
/// work-items, and `combine` adds `nd_other` to `nd_total`. It takes at most one total of local memory for each.
inline std::string team_total(kernel_text& kernel, const type& total, int axis, const std::string& combine) {
    const triple& group = kernel.form.work_group;
    const index_t team = group[axis];
    if (team == 1) return {};
    const std::string name = kernel.types.name(total), shared = kernel.fresh("shared");
    const auto declare_shared = [&](index_t count) {
        kernel.declare(text("local ", name, " ", shared, "[", count, "];"), count * total.size);
    };
    const auto taking = [&](const std::string& other) {
        return text("const ", name, " nd_other = ", other, ";\n", combine);
    };

    if (!kernel.device.quirks.accepts_ptx || axis > 0 || group.product() % tuning::warp != 0) {
        declare_shared(group.product());
        const index_t stride = axis == 0 ? 1 : axis == 1 ? group[0] : group[0] * group[1];
        const std::string round =
            taking(text(shared, "[nd_rank + nd_half * ", stride, "]")) + shared + "[nd_rank] = nd_total;\n";
        return fill(total_through_memory,
                    {{"shared", shared},
                     {"tree", tree_in_work_group(team, text("(int)get_local_id(", axis, ") < nd_half"), round,
                                                 "barrier(CLK_LOCAL_MEM_FENCE);")},
                     {"axis", axis},
                     {"stride", stride}});
    }

    require_warp_exchange(kernel, name, total.size);
    const auto in_warp = [&](index_t count) {
        const std::string round = taking(text("nd_from_lane_", name, "(nd_total, nd_rank ^ nd_half)"));
        return fill(total_in_warp, {{"rounds", halving_rounds(count, 1, round)}, {"type", name}, {"count", count}});
    };
    if (team <= tuning::warp) return in_warp(team);
    declare_shared(group.product() / tuning::warp);
    const index_t warps = team / tuning::warp;
    return in_warp(tuning::warp) +
           fill(totals_of_warps, {{"shared", shared}, {"warp", tuning::warp}, {"warps", warps}}) + in_warp(warps);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
