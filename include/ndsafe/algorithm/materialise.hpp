#pragma once

#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/survey.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>

// A resize has kernels of its own that are many times faster than its fused form. Within a large chain it is therefore
// *materialised*: it is written to scratch memory a slab at a time, and the rest of the chain reads it from there.

namespace ndsafe::detail {

/// The numbers that decide what is materialised. They only affect speed.
struct materialise_policy {
    index_t least_cost; // operations for each element; with fewer, the fused form is faster
    index_t least_work; // operations in all; fewer do not repay a second launch
    index_t slab_bytes; // stays in the last cache
};

inline materialise_policy materialise_policy_for(const device_limits& limits) {
    if (limits.is_cpu) return {.least_cost = 0, .least_work = limits.compute_units * (16 << 10), .slab_bytes = 8 << 20};
    return {.least_cost = 8, .least_work = limits.compute_units * (128 << 10), .slab_bytes = slab_room(limits)};
}

inline bool repays_materialising(const operand& part, const device_limits& limits) {
    if (!has_shortcut(part) || part.rank == 1) return false;
    const materialise_policy policy = materialise_policy_for(limits);
    const index_t cost = part.faster->fused_cost;
    return cost >= policy.least_cost && part.shape.size() >= divide_up(policy.least_work, cost);
}

/// Whether an expression is worth a `materialisation`. Most are not, and this finds that out without allocating.
inline bool may_materialise(const operands& all, const device_limits& limits) {
    for (const operand& part : all)
        if (repays_materialising(part, limits)) return !has_slabs(all);
    return false;
}

NDSAFE_DETAIL_COLD_BEGIN

/// Which of a kernel's operands are materialised, and in what slabs along the last axis.
struct materialisation {
    struct part {
        std::size_t position; // of its scratch view in `rest`
        const shortcut* faster;
        operands input;
    };

    /// The kernel's operands, with a scratch view in place of each part. Such a view has the whole extent but holds
    /// only the current slab, so only that slab's items may be run.
    operands rest;
    lean_vector<part> parts;
    index_t thickness = 0; // of a slab; 0 if the kernel is to run fused
};

/// The kernel has an item for each element of `domain`. Slabs are a multiple of `unit` layers thick. The result refers
/// to the shortcuts in `all`.
inline materialisation plan_materialisation(const operands& all, const survey& found, const operand& domain,
                                            const device_limits& limits, index_t unit = 1) {
    materialisation plan;
    index_t bytes = 0;
    for (std::size_t k = 0; k < all.size();) {
        if (repays_materialising(all[k], limits) && found.is_at_item(k) && found.views[k].is_only_at_item) {
            bytes += all[k].of->size;
            plan.parts.push_back({plan.rest.size(), all[k].faster.get(), shortcut_input(all, k)});
            append_in_place_of(plan.rest, all[k], stand_in_for(all[k]));
            k = next_sibling(all, k);
        } else {
            plan.rest.push_back(all[k++]);
        }
    }
    if (bytes == 0) return plan;

    const index_t layers = domain.shape.extent[domain.rank - 1], layer = domain.shape.size() / layers;
    const index_t wanted = materialise_policy_for(limits).slab_bytes;
    const index_t most = slab_room(limits) / bytes / layer, grain = std::lcm(unit, shortcut::slab_grain);
    const index_t grains = std::max<index_t>(std::min(wanted / bytes / layer, most) / grain, 1);
    const index_t thickness = std::min(even_piece(divide_up(layers, grain), grains) * grain, layers);
    if (thickness <= most) plan.thickness = thickness;
    return plan;
}

/// A pipeline that writes each part to its scratch view. The caller adds the step that reads `plan.rest`.
inline pipeline materialising_pipeline(const queue& q, materialisation& plan) {
    pipeline work;
    for (materialisation::part& each : plan.parts) {
        operand& view = plan.rest[each.position];
        const index_t pitch = view.shape.stride[view.rank - 1];
        work.add_scratch(view, plan.thickness * pitch);
        work.add_step([&q, &each, &view, pitch](index_t first, index_t end) {
            view.shape.offset = -first * pitch;
            operand slab = view;
            slab.is_slab = end - first < view.shape.extent[view.rank - 1];
            slab.held_first = first;
            slab.held_end = end;
            each.faster->write(q, each.input, slab);
        });
    }
    return work;
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
