#pragma once

#include <ndsafe/kernels/resize/column_plan.hpp>
#include <ndsafe/kernels/resize/cpu_plan.hpp>
#include <ndsafe/kernels/resize/plane_plan.hpp>

#include <cstdint>
#include <optional>

// Chooses a resize kernel and cuts the output into its tasks, each of which is one group's.

namespace ndsafe::detail {

/// `column_walk` needs no barriers, but converts each lane anew for every block that it is a tap of. Each planner fails
/// if the device is too small.
inline bool plan_for_gpu(resize_plan& plan, const device_limits& limits) {
    walk_where_taps_repeat(plan);
    if (suits_column_walk(plan)) return plan_column_walk(plan, limits);
    const std::optional<resize_plan> planes =
        plan.variant.from.is_dense ? plane_planner{plan, limits}.best() : std::nullopt;
    plan = planes.value_or(plan);
    return planes.has_value();
}

/// Completes `plan`, unless no kernel can do the job within `limits`.
inline std::optional<resize_plan> plan_resize(resize_plan plan, const device_limits& limits) {
    if (!(limits.is_cpu ? plan_for_cpu(plan, limits) : plan_for_gpu(plan, limits))) return std::nullopt;
    resize_geometry& g = plan.geometry;
    const index_t across = divide_up(g.x.size, g.x.tile), down = divide_up(g.y.size, g.y.tile);
    const index_t deep = divide_up(g.z.size, g.z.tile);
    if (across * down > INT32_MAX / deep) return std::nullopt;
    g.tasks_across = static_cast<std::uint32_t>(across);
    g.tasks_down = static_cast<std::uint32_t>(down);
    g.tasks = static_cast<std::uint32_t>(across * down * deep);
    return plan;
}

} // namespace ndsafe::detail
