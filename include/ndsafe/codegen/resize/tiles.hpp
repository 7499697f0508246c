#pragma once

#include <ndsafe/codegen/resize/prelude.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Each group takes a tile of the output. It first shrinks the source along y and z into local memory, where whole
/// vectors share one weight, which leaves far less for the slower pass along x. Source rows must be dense.
inline constexpr const char* resize_tiles_skeleton = R"(
$prelude
$pixel_vectors
$run_vectors

#define LOAD(at) (IS_PACKED ? *(global const run_lanes*)(at) : read_run(at))

#define SHRINK(width, loaded, k) \
    width##_reals sum = 0; \
    for (int u = 0; u < g.z.taps; ++u) { \
        global const lane* at = corner + (u * g.z.source_stride * LANES + (k)); \
        width##_reals part = 0; \
        _Pragma("unroll 8") for (int t = 0; t < g.y.taps; ++t, at += g.y.source_stride * LANES) \
            part = ADD_TAP(part, down[t], widen_##width(loaded(at))); \
        sum = ADD_TAP(sum, deep[u], part); \
    }

kernel void resize(PARAMETERS(lane), local run_reals* memory) {
    local real* const shrunk = (local real*)memory;
    const int me = get_local_id(0), items = get_local_size(0);
    for (uint task = get_group_id(0); task < g.tasks; task += get_num_groups(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, height = min(g.y.tile, g.y.size - top);
        const int left = task % g.tasks_across * g.x.tile, width = min(g.x.tile, g.x.size - left);
        // The lanes of a source row that the tile needs, widened to whole vectors where the row has them.
        const int begin = FIRST(x, left) * LANES / RUN * RUN;
        const int end = (FIRST(x, left + width - 1) + g.x.taps) * LANES;
        const int count = min((end + RUN - 1) / RUN * RUN, g.x.source_size * LANES) - begin;
        global const lane* const slice = source + (g.source_offset + FIRST(z, z) * g.z.source_stride) * LANES;
        global const weight* const deep = WEIGHTS(z, z, g.z.taps);

        // The items split into a team for each row, as far as they go.
        const int teams = min(g.y.tile, items), team_size = items / teams;
        for (int y = me / team_size; y < height && me < teams * team_size; y += teams) {
            global const lane* const corner = slice + FIRST(y, top + y) * g.y.source_stride * LANES + begin;
            global const weight* const down = WEIGHTS(y, top + y, g.y.taps);
            for (int k = me % team_size; k < count / RUN; k += team_size) {
                SHRINK(run, LOAD, k * RUN)
                ((local run_reals*)(shrunk + y * g.pitch))[k] = sum;
            }
            for (int k = count / RUN * RUN + me % team_size; k < count; k += team_size) {
                SHRINK(one, read_one, k)
                shrunk[y * g.pitch + k] = sum;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        // Neighbouring items take one column, so that they share its weights and read different banks.
        global lane* const output = destination + (g.destination_offset + z * g.z.destination_stride) * LANES;
        for (int y = me % teams; y < height && me < teams * team_size; y += teams) {
            for (int x = left + me / teams; x < left + width; x += team_size) {
                local const real* const taps = shrunk + y * g.pitch + (FIRST(x, x) * LANES - begin);
                global const weight* const across = WEIGHTS(x, x, g.x.taps);
                pixel_reals sum = 0;
                _Pragma("unroll 4") for (int t = 0; t < g.x.taps; ++t)
                    sum = ADD_TAP(sum, across[t], $tap);
                const long at = (top + y) * g.y.destination_stride + x * DESTINATION_STEP(g);
                write_pixel(narrow_pixel(sum), output + at * LANES);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
)";

inline std::string resize_tiles_source(const resize_variant& variant) {
    const bool is_aligned = variant.lanes != 3 && variant.run >= variant.lanes;
    return fill(resize_tiles_skeleton,
                {{"prelude", resize_prelude(variant)},
                 {"pixel_vectors", resize_vectors(variant, "pixel", variant.lanes)},
                 {"run_vectors", resize_vectors(variant, "run", variant.run)},
                 {"tap", is_aligned ? "((local const pixel_reals*)taps)[t]" : "load_pixel(taps + t * LANES)"}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
