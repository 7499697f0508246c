#pragma once

#include <ndsafe/codegen/resize/vectors.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Each group is one item, which takes part of an output row. It first shrinks the source along y and z into local
/// memory, where whole vectors share one weight, which leaves far less for the slower pass along x. Source rows must be
/// dense.
inline constexpr const char* single_row_skeleton = R"(
$vectors

#define SHRINK(width, k) { \
    width##_reals sum = 0; \
    for (int u = 0; u < g.z.taps; ++u) { \
        global const lane* at = corner + (u * g.z.source_stride * LANES + (k)); \
        width##_reals part = 0; \
        _Pragma("unroll 8") for (int t = 0; t < g.y.taps; ++t, at += g.y.source_stride * LANES) \
            part = ADD_TAP(part, down[t], widen_##width(read_##width(at))); \
        sum = ADD_TAP(sum, deep[u], part); \
    } \
    store_##width(sum, shrunk + (k)); }

kernel void resize(PARAMETERS(lane), local wide_reals* memory) {
    local real* const shrunk = (local real*)memory;
    for (uint task = get_global_id(0); task < g.tasks; task += get_global_size(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down, y = band % g.tasks_down;
        const int left = task % g.tasks_across * g.x.tile, right = min(left + g.x.tile, g.x.size);
        const int begin = FIRST(x, left), count = (FIRST(x, right - 1) + g.x.taps - begin) * LANES;
        global const lane* const corner =
            source + (g.source_offset + FIRST(z, z) * g.z.source_stride + FIRST(y, y) * g.y.source_stride + begin) * LANES;
        global const weight* const deep = WEIGHTS(z, z, g.z.taps);
        global const weight* const down = WEIGHTS(y, y, g.y.taps);
        if (count < WIDE) {
            for (int k = 0; k < count; ++k) SHRINK(one, k)
        } else {
            for (int k = 0; k < count; k += WIDE) SHRINK(wide, min(k, count - WIDE))
        }

        global out_lane* const output =
            destination + (g.destination_offset + z * g.z.destination_stride + y * g.y.destination_stride) * LANES;
        for (int x = left; x < right; ++x) {
            local const real* const taps = shrunk + (FIRST(x, x) - begin) * LANES;
            global const weight* const across = WEIGHTS(x, x, g.x.taps);
            pixel_reals sum = 0;
            _Pragma("unroll 4") for (int t = 0; t < g.x.taps; ++t)
                sum = ADD_TAP(sum, across[t], load_pixel(taps + t * LANES));
            write_pixel(narrow_pixel(sum), output + x * DESTINATION_STEP(g) * LANES);
        }
    }
}
)";

inline std::string single_row_source(const resize_variant& variant) {
    return fill(single_row_skeleton, {{"vectors", resize_vectors(variant)}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
