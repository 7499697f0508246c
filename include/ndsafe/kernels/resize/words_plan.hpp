#pragma once

#include <ndsafe/kernels/resize/job.hpp>

#include <algorithm>
#include <cstdint>

// What the plans for a GPU's two resize kernels share.

namespace ndsafe::detail {

inline index_t fitting_group(index_t wanted, const device_limits& limits) {
    return std::min({wanted, limits.max_group_size, limits.max_local_size[0]});
}

/// Loads narrow lanes in whole words if `are_adjacent`, even where pixels start in the middle of one.
inline void choose_words(resize_plan& plan, bool are_adjacent) {
    resize_variant& variant = plan.variant;
    const pixel_format& from = variant.from;
    variant.is_shifted = are_adjacent && from.alignment < 4 && plan.source_alignment >= 4;
    variant.word_bytes = variant.is_shifted ? 4 : std::max(from.lane_bytes, std::min<index_t>(from.alignment, 4));
}

/// No float is as large as 2^149, so the passes that come first and last each take part of it.
inline void scale_for_subnormals(const resize_variant& variant, resize_axis& first, resize_axis& last) {
    if (!variant.reads_subnormals()) return;
    first.exponent = 100;
    last.exponent = 49;
}

/// Makes the table for y read each source row once.
inline void spread_rows(resize_plan& plan) {
    resize_axis& y = plan.geometry.y;
    const resize_step& step = plan.step_y;
    plan.variant.spread = step.spread;
    y.spread = static_cast<std::int32_t>(plan.variant.spread);
    y.lead = y.spread - 1;
    y.taps = static_cast<std::int32_t>(std::min<index_t>(y.taps, step.advance(1)));
}

} // namespace ndsafe::detail
