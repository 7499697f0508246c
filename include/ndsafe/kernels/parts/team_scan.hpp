#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/team_total.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <algorithm>
#include <functional>
#include <string>

// Each member of a team brings a total, and gets the combination of those before its own, and that of all. The order
// is kept, so the operation need only be associative.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// A type of totals in OpenCL C, and how two of them combine.
struct combination {
    std::string type;
    index_t size;
    std::string identity;
    /// The statements that store in `into` what an earlier total and a later one come to.
    std::function<std::string(const std::string& into, const std::string& earlier, const std::string& later)> combine;
};

/// The members of a team are every `stride`-th work-item of a group, which has only one axis.
struct team_shape {
    index_t members; // a power of two
    index_t stride;
    index_t group;

    bool uses_warps(const target& device) const {
        return device.quirks.accepts_ptx && stride == 1 && group % tuning::warp == 0;
    }
};

inline constexpr const char* scan_through_memory = R"(
$shared[nd_rank] = nd_total;
barrier(CLK_LOCAL_MEM_FENCE);
for (int nd_reach = 1; nd_reach < $members; nd_reach *= 2) {
    if (nd_member >= nd_reach) {
        const $type nd_other = $shared[nd_rank - nd_reach * $stride];
        $combine
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    $shared[nd_rank] = nd_total;
    barrier(CLK_LOCAL_MEM_FENCE);
}
$before = $identity;
if (nd_member > 0) $before = $shared[nd_rank - $stride];
$all = $shared[nd_rank + ($members - 1 - nd_member) * $stride];
barrier(CLK_LOCAL_MEM_FENCE);
)";

inline constexpr const char* scan_in_warp = R"(
#pragma unroll
for (int nd_reach = 1; nd_reach < $lanes; nd_reach *= 2) {
    const $type nd_other = nd_from_lane_$type(nd_total, nd_rank - nd_reach);
    if (nd_member % $lanes >= nd_reach) {
        $combine
    }
}
$before = nd_from_lane_$type(nd_total, nd_rank - 1);
if (nd_member % $lanes == 0) $before = $identity;
$all = nd_from_lane_$type(nd_total, nd_rank | ($lanes - 1));
)";

inline constexpr const char* scan_of_warps = R"(
if (nd_rank % $warp == 0) $shared[nd_rank / $warp] = $all;
barrier(CLK_LOCAL_MEM_FENCE);
$all = $shared[(nd_rank - nd_member) / $warp];
#pragma unroll
for (int nd_warp = 1; nd_warp < $warps; ++nd_warp) {
    if (nd_warp == nd_member / $warp) {
        $add_to_before
    }
    const $type nd_other = $shared[(nd_rank - nd_member) / $warp + nd_warp];
    $add_to_all
}
)";

/// The statements that scan `nd_total`, which they use up, into the variables `before` and `all`. `nd_rank` numbers the
/// group's work-items and `nd_member` the team's. It takes at most one total of local memory for each work-item, and a
/// barrier must come before it runs again.
inline std::string team_scan(kernel_text& kernel, const combination& totals, const team_shape& team,
                             const std::string& before, const std::string& all) {
    if (team.members == 1) return text(before, " = ", totals.identity, ";\n", all, " = nd_total;\n");
    const std::string shared = kernel.fresh("shared");
    const auto declare_shared = [&](index_t count) {
        kernel.declare(text("local ", totals.type, " ", shared, "[", count, "];"), count * totals.size);
    };
    const auto filled = [&](const char* skeleton) {
        return fill(skeleton, {{"type", totals.type},
                               {"identity", totals.identity},
                               {"combine", totals.combine("nd_total", "nd_other", "nd_total")},
                               {"shared", shared},
                               {"members", team.members},
                               {"stride", team.stride},
                               {"lanes", std::min(team.members, tuning::warp)},
                               {"before", before},
                               {"all", all}});
    };
    if (!team.uses_warps(kernel.device)) {
        declare_shared(team.group);
        return filled(scan_through_memory);
    }
    require_warp_exchange(kernel, totals.type, totals.size);
    if (team.members <= tuning::warp) return filled(scan_in_warp);
    declare_shared(team.group / tuning::warp);
    return filled(scan_in_warp) + fill(scan_of_warps, {{"type", totals.type},
                                                       {"shared", shared},
                                                       {"warp", tuning::warp},
                                                       {"warps", team.members / tuning::warp},
                                                       {"all", all},
                                                       {"add_to_before", totals.combine(before, all, before)},
                                                       {"add_to_all", totals.combine(all, all, "nd_other")}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
