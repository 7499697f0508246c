#pragma once

#include <ndsafe/codegen/resize/column_walk.hpp>
#include <ndsafe/codegen/resize/cpu_plan.hpp>
#include <ndsafe/codegen/resize/gpu_plan.hpp>
#include <ndsafe/codegen/resize/row_ring.hpp>
#include <ndsafe/codegen/resize/row_stack.hpp>
#include <ndsafe/codegen/resize/single_row.hpp>

#include <cstdint>
#include <optional>
#include <string>

// Chooses a resize kernel and cuts the output into its tasks, each of which is one group's.

namespace ndsafe::detail {

inline std::string resize_source(const resize_variant& variant) {
    if (variant.schedule == resize_schedule::column_walk) return column_walk_source(variant);
    if (variant.schedule == resize_schedule::row_stack) return row_stack_source(variant);
    return variant.schedule == resize_schedule::row_ring ? row_ring_source(variant) : single_row_source(variant);
}

/// Completes `plan`, unless no kernel can do the job within `limits`.
inline std::optional<resize_plan> plan_resize(resize_plan plan, const device_limits& limits) {
    if (!(limits.is_cpu ? plan_for_cpu(plan, limits) : plan_for_gpu(plan, limits))) return std::nullopt;
    resize_geometry& g = plan.geometry;
    const index_t across = divide_up(g.x.size, g.x.tile), down = divide_up(g.y.size, g.y.tile);
    if (across * down > INT32_MAX / g.z.size) return std::nullopt;
    g.tasks_across = static_cast<std::uint32_t>(across);
    g.tasks_down = static_cast<std::uint32_t>(down);
    g.tasks = static_cast<std::uint32_t>(across * down * g.z.size);
    return plan;
}

} // namespace ndsafe::detail
