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

inline std::string nearest_resize_text(int rank, bool is_short) {
    return text("[](nd::index<Rank> i) { ", for_each_axis(rank, " ", locate_text), " return ",
                clamped_text(rank, is_short, "window_$a.first"), "; }");
}

/// `fixed_taps` is 0 if the number of taps is to be an argument. Those of a short resize are a distance of 1 apart.
inline std::string blended_resize_text(const type& element, int rank, index_t fixed_taps, footprint covers,
                                       bool is_short) {
    const char* const first_tap = "\nconst Real offset_$a = Real(window_$a.offset) / Real(axis_$a.element);";
    return blend_text(element, rank,
                      {.prepare = "",
                       .locate = text(locate_text, is_short ? first_tap : ""),
                       .taps = fixed_taps == 0 ? "axis_$a.taps" : text(fixed_taps),
                       .distance = is_short ? "std::fabs(offset_$a + Real(tap_$a))"
                                            : "Real(distance(window_$a, tap_$a, axis_$a)) / Real(axis_$a.unit)",
                       .position = "window_$a.first + tap_$a",
                       .is_left_out = covers == footprint::widened ? "$a < 0 || $a >= source.extent($n)" : "false",
                       .fetch = clamped_text(rank, is_short, "$a"),
                       .is_compensated = fixed_taps == 0,
                       .sums_to_one = covers == footprint::fixed,
                       .is_short = is_short});
}

NDSAFE_DETAIL_ENTRY operands fused_resize(const operands& source, const resize_request& request) {
    constexpr const char* axis_captures[]{"axis_x", "axis_y", "axis_z"};
    const type& element = *source[0].of;
    const domain over{source[0].rank, request.extent};
    index_t most_taps = 1;
    bool takes_short_form = is_short(request.source_extent) && is_short(request.extent);
    for (const axis_map& map : request.maps) {
        most_taps = std::max(most_taps, map.taps);
        takes_short_form = takes_short_form && map.unit == map.element && map.plateau == 0;
    }
    const operands locate = takes_short_form ? function_parts(locate_short_taps) : function_parts(locate_taps);
    std::vector<capture> captures{{"source", source}, {"locate", locate}};
    operands axes[3];
    for (int axis = 0; axis < over.rank; ++axis) {
        const axis_map& map = request.maps[axis];
        axes[axis] = takes_short_form ? value_parts(shortened(map)) : value_parts(map);
        captures.push_back({axis_captures[axis], axes[axis]});
    }
    const int form = takes_short_form ? 1 : 0;
    if (most_taps == 1) {
        const auto nearest_text = [&] { return nearest_resize_text(over.rank, takes_short_form); };
        return computed_view({"nd::interpolate", nearest_text, form}, element, over, captures);
    }

    const type& real = real_for(element);
    const operands distance = function_parts(tap_distance), filter = filter_parts(request.method, real);
    const operands blank = blank_parts(element);
    if (!takes_short_form) captures.push_back({"distance", distance});
    captures.push_back({"filter", filter});
    captures.push_back({"blank", blank});
    // Loops of a known length unroll, and then each weight is computed once.
    const index_t narrowest = 2 * request.method.weight.radius, fixed_taps = most_taps <= narrowest ? narrowest : 0;
    const footprint covers = request.method.covers;
    const auto blended_text = [&] { return blended_resize_text(element, over.rank, fixed_taps, covers, takes_short_form); };
    const int variant = (static_cast<int>(fixed_taps) * 4 + static_cast<int>(covers)) * 2 + form;
    return computed_view({"nd::interpolate", blended_text, variant}, element, over, captures, real);
}

} // namespace ndsafe::detail
