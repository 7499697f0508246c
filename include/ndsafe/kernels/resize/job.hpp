#pragma once

#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/variant.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/range/device_limits.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

// What is known of a resize, and the reckoning that its plans for GPUs and CPUs share.

namespace ndsafe::detail {

/// The source pixels per output along an axis.
struct resize_step {
    index_t numerator = 1;
    index_t denominator = 1;
    index_t spread = 1; // the most outputs whose filters reach one source pixel

    double pixels() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
    bool shrinks() const { return numerator > denominator; }

    /// The furthest apart that the first taps of two outputs can be, if the outputs are `outputs` apart.
    index_t advance(index_t outputs) const { return divide_up(outputs * numerator, denominator); }

    /// The most outputs whose first taps are sure to be at most `distance` apart.
    index_t outputs_within(index_t distance) const {
        return distance * denominator / std::max(numerator, denominator) + 1;
    }
};

/// A resize as far as its views and filter settle it. Planning fills in the rest of `variant` and `geometry`.
struct resize_plan {
    const resize_policy* policy = nullptr;
    resize_variant variant;
    resize_geometry geometry;
    resize_step step_x, step_y, step_z;
    index_t source_alignment = 1;     // of its buffer
    index_t source_row_alignment = 1; // of the first pixel of every row
    index_t destination_row_alignment = 1;

    bool swaps_y_and_z = false;
    index_t group = 1;
    index_t local_bytes = 0;
};

inline bool outgrows_cache(const resize_plan& plan) {
    const resize_geometry& g = plan.geometry;
    const index_t row_bytes = g.x.size * plan.variant.to.bytes;
    return row_bytes >= tuning::streamed_row_bytes && row_bytes * g.y.size * g.z.size >= tuning::streamed_bytes;
}

/// `even_piece`, as the 32 bits that a resize kernel takes.
inline std::int32_t even_tile(index_t size, index_t most) {
    return static_cast<std::int32_t>(even_piece(size, most));
}

/// Tall bands waste least on filling the window, as long as there remain `wanted` tasks.
inline std::int32_t band_height(const resize_plan& plan, index_t wanted, index_t most) {
    const resize_geometry& g = plan.geometry;
    const index_t bands = divide_up(wanted, divide_up(g.x.size, g.x.tile) * g.z.size);
    const index_t least = std::clamp<index_t>(plan.policy->band_leads * g.y.lead, 1, most);
    return even_tile(g.y.size, std::clamp<index_t>(g.y.size / bands, least, most));
}

inline void swap_y_and_z(resize_plan& plan) {
    std::swap(plan.geometry.y, plan.geometry.z);
    std::swap(plan.step_y, plan.step_z);
    plan.swaps_y_and_z = !plan.swaps_y_and_z;
}

/// The kernels that walk along y filter each source row once, which saves most along the axis whose elements are taps
/// most often.
inline void walk_where_taps_repeat(resize_plan& plan) {
    const resize_geometry& g = plan.geometry;
    if (g.z.size >= std::min<index_t>(g.y.size, plan.policy->column.least_band) &&
        g.z.taps * plan.step_y.pixels() > g.y.taps * plan.step_z.pixels())
        swap_y_and_z(plan);
}

inline index_t most_taps(const resize_geometry& g) {
    return std::max({g.x.taps, g.y.taps, g.z.taps});
}

} // namespace ndsafe::detail
