#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/function_parts.hpp>
#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/blend.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <string>

// A resize as a computed view, in which each element finds its own taps and weights.

namespace ndsafe::detail {

inline constexpr const char* locate_text = "const auto window_$a = locate(output_$a, axis_$a);";

/// The same where taps are a distance of 1 apart. The product is 0, and so exact, wherever a tap is at the centre.
inline constexpr const char* even_locate_text = R"(
const auto window_$a = locate(output_$a, axis_$a);
const Real offset_$a =
    Real(window_$a.offset + axis_$a.lead * axis_$a.element) * (1 / Real(axis_$a.element)) - Real(axis_$a.lead);)";

/// All that the text of a fused resize depends on, beside its types.
struct fused_form {
    blended_axes axes;
    bool is_short = true;
    bool is_even = true;    // it is short, and its taps are a distance of 1 apart
    index_t fixed_taps = 0; // 0 if the number of taps is an argument, and 1 for a copy
    footprint covers = footprint::nearest;
    bool weighs_alpha = false;

    int number() const {
        const int taps_and_axes = static_cast<int>(fixed_taps << max_rank | axes.set);
        return (taps_and_axes * 4 + static_cast<int>(covers)) * 8 + (weighs_alpha ? 4 : 0) + (is_short ? 2 : 0) +
               (is_even ? 1 : 0);
    }
};

/// Up to rank 3 one kernel serves whichever axes change. Beyond that, taps along the others would cost too much.
inline blended_axes axes_of(const resize_request& request, int rank) {
    if (rank <= grid_rank) return blended_axes::first(rank, rank);
    unsigned changed = 0;
    for (int axis = 0; axis < rank; ++axis)
        if (request.changes(axis)) changed |= 1U << axis;
    return {rank, std::max(changed, 1U)};
}

inline fused_form form_of(const resize_request& request, int rank) {
    fused_form form{axes_of(request, rank)};
    form.is_even = form.is_short = is_short(request.source_extent) && is_short(request.extent);
    index_t most_taps = 1;
    for (const axis_map& map : request.maps) {
        most_taps = std::max(most_taps, map.taps);
        form.is_even = form.is_even && map.unit == map.element && map.plateau == 0;
    }
    // Loops of a known length unroll.
    const index_t narrowest = 2 * request.method.weight.radius;
    form.weighs_alpha = request.alpha.any();
    form.fixed_taps = most_taps == 1 && !form.weighs_alpha ? 1 : most_taps <= narrowest ? narrowest : 0;
    form.covers = request.method.covers;
    return form;
}

/// How many elements of its source each element of the fused form reads.
inline double fused_taps(const resize_request& request, int rank) {
    const fused_form form = form_of(request, rank);
    double taps = 1;
    for (int axis = 0; axis < rank; ++axis)
        if (form.axes.has(axis))
            taps *= static_cast<double>(form.fixed_taps > 0 ? form.fixed_taps : request.maps[axis].taps);
    return taps;
}

inline std::string fused_resize_text(const type& element, const fused_form& form) {
    const int rank = form.axes.count();
    std::string prepare = positions_text(form.axes, form.is_short);
    for (int axis = 0; axis < form.axes.rank; ++axis)
        if (form.axes.has(axis))
            prepare += text("\nconst auto output_", form.axes.name(axis), " = ", coordinate_of("i", axis), ";");
    if (form.fixed_taps == 1) {
        const std::string locate = text(locate_text, "\nconst Index $a = ", clamped_text("window_$a.first"), ";");
        return text("[](nd::index<Rank> i) {\n", prepare, "\n", for_each_axis(rank, "\n", locate), "\nreturn ",
                    inside_text(form.axes), ";\n}");
    }
    const bool drops_outside = form.covers == footprint::widened;
    return blend_text(
        element, rank,
        {.prepare = prepare,
         .locate = form.is_even ? even_locate_text : locate_text,
         .taps = form.fixed_taps == 0 ? "axis_$a.taps" : text(form.fixed_taps),
         .distance = form.is_even ? "std::fabs(offset_$a + Real(tap_$a))"
                                  : "Real(distance(window_$a, tap_$a, axis_$a)) / Real(axis_$a.unit)",
         .position = clamped_text("window_$a.first + tap_$a"),
         .is_left_out = drops_outside ? "window_$a.first + tap_$a < 0 || window_$a.first + tap_$a > last_$a" : "",
         .fetch = inside_text(form.axes),
         .is_compensated = form.fixed_taps == 0,
         .sums_to_one = form.covers == footprint::fixed,
         .weighs_alpha = form.weighs_alpha});
}

NDSAFE_DETAIL_ENTRY operands fused_resize(const operands& source, const resize_request& request) {
    constexpr const char* axis_captures[]{"axis_x", "axis_y", "axis_z"};
    const type& element = *source[0].of;
    const domain over{source[0].rank, request.extent};
    const fused_form form = form_of(request, over.rank);
    const operands locate = form.is_short ? function_parts(locate_short_taps) : function_parts(locate_taps);
    lean_vector<capture> captures{{"source", source}, {"locate", locate}};
    operands axes[3];
    for (int axis = 0, next = 0; axis < over.rank; ++axis) {
        if (!form.axes.has(axis)) continue;
        const axis_map& map = request.maps[axis];
        axes[next] = form.is_short ? value_parts(shortened(map)) : value_parts(map);
        captures.push_back({axis_captures[next], axes[next]});
        ++next;
    }
    const auto write = [&] { return fused_resize_text(element, form); };
    if (form.fixed_taps == 1) return computed_view({"nd::interpolate", write, form.number()}, element, over, captures);

    const type& real = real_for(element);
    const operands distance = form.is_short ? function_parts(short_tap_distance) : function_parts(tap_distance);
    const operands filter = filter_parts(request.method, real), blank = blank_parts(element);
    if (!form.is_even) captures.push_back({"distance", distance});
    captures.push_back({"filter", filter});
    captures.push_back({"blank", blank});
    return computed_view({"nd::interpolate", write, form.number()}, element, over, captures, real);
}

} // namespace ndsafe::detail
