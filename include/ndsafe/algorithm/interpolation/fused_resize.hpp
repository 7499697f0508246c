#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/function_parts.hpp>
#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/core/entry.hpp>

#include <algorithm>
#include <string>
#include <vector>

// A resize as a computed view, in which each element finds its own taps and weights.

namespace ndsafe::detail {

inline constexpr const char* locate_text = "const auto window_$a = locate(i.$a(), axis_$a);";

inline std::string nearest_resize_text(int rank) {
    return text("[](nd::index<Rank> i) { ", for_each_axis(rank, " ", locate_text), " return source.clamped(",
                for_each_axis(rank, ", ", "window_$a.first"), "); }");
}

/// `fixed_taps` is 0 if the number of taps is to be an argument.
inline std::string blended_resize_text(const type& element, int rank, index_t fixed_taps, bool drops_outside) {
    return blend_text(element, rank,
                      {.prepare = "",
                       .locate = locate_text,
                       .taps = fixed_taps == 0 ? "axis_$a.taps" : text(fixed_taps),
                       .distance = "Real(distance(window_$a, tap_$a, axis_$a)) / Real(axis_$a.unit)",
                       .position = "window_$a.first + tap_$a",
                       .is_left_out = drops_outside ? "$a < 0 || $a >= source.extent($n)" : "false",
                       .fetch = text("source.clamped(", for_each_axis(rank, ", ", "$a"), ")"),
                       .is_compensated = fixed_taps == 0});
}

NDSAFE_DETAIL_ENTRY operands fused_resize(const operands& source, const resize_request& request) {
    constexpr const char* axis_captures[]{"axis_x", "axis_y", "axis_z"};
    const type& element = *source[0].of;
    const domain over{source[0].rank, request.extent};
    const operands locate = function_parts(locate_taps);
    std::vector<capture> captures{{"source", source}, {"locate", locate}};
    operands axes[3];
    index_t most_taps = 1;
    for (int axis = 0; axis < over.rank; ++axis) {
        const axis_map& map = request.maps[axis];
        most_taps = std::max(most_taps, map.taps);
        captures.push_back({axis_captures[axis], axes[axis] = value_parts(map)});
    }
    if (most_taps == 1) {
        const auto nearest_text = [&] { return nearest_resize_text(over.rank); };
        return computed_view({"nd::interpolate", nearest_text}, element, over, captures);
    }

    const type& real = real_for(element);
    const operands distance = function_parts(tap_distance), filter = filter_parts(request.method, real);
    const operands blank = blank_parts(element);
    captures.push_back({"distance", distance});
    captures.push_back({"filter", filter});
    captures.push_back({"blank", blank});
    // Loops of a known length unroll, and then each weight is computed once.
    const index_t narrowest = 2 * request.method.weight.radius, fixed_taps = most_taps <= narrowest ? narrowest : 0;
    const bool drops_outside = request.method.covers == footprint::widened;
    const auto blended_text = [&] { return blended_resize_text(element, over.rank, fixed_taps, drops_outside); };
    const int variant = static_cast<int>(2 * fixed_taps) + (drops_outside ? 1 : 0);
    return computed_view({"nd::interpolate", blended_text, variant}, element, over, captures, real);
}

} // namespace ndsafe::detail
