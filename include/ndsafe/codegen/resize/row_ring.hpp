#pragma once

#include <ndsafe/codegen/resize/prelude.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Each group is one item, which takes a tile of the output row by row. It filters each source row along x and z
/// once, into a ring of TAPS_Y rows that stays in the cache, and makes output rows from those in wide vectors.
inline constexpr const char* row_ring_skeleton = R"(
$prelude
$pixel_vectors
$wide_vectors

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); ++k)
#define WIDE $wide

#if $streams && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define store_aligned(value, at) __builtin_nontemporal_store(value, (global wide_lanes*)(at))
#endif
#endif
#ifndef store_aligned
#define store_aligned store_wide
#endif

#define BLEND(width, k) \
    width##_reals sum = 0; \
    EACH(t, TAPS_Y) sum = ADD_TAP(sum, down[t], load_##width(rows[t] + (k)));

kernel void resize(PARAMETERS, local wide_reals* memory) {
    local real* const ring = (local real*)memory;
    for (uint task = get_global_id(0); task < g.tasks; task += get_global_size(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, bottom = min(top + g.y.tile, g.y.size);
        const int left = task % g.tasks_across * g.x.tile, width = min(g.x.tile, g.x.size - left);
        const int count = width * LANES;

        weight deep[TAPS_Z];
        EACH(t, TAPS_Z) deep[t] = TAPS_Z == 1 ? 1 : WEIGHTS(z, z, TAPS_Z)[t];
        global const int* const columns = &FIRST(x, left);
        global const weight* const across = WEIGHTS(x, left, TAPS_X);
        global const pixel* const slice = source + g.source_offset + FIRST(z, z) * g.z.source_stride;
        int next = 0; // the first source row that has not been in the ring

        for (int y = top; y < bottom; ++y) {
            const int first = FIRST(y, y);
            for (next = max(next, first); next < first + TAPS_Y; ++next) {
                global const pixel* const row = slice + next * g.y.source_stride;
                local real* const filtered = ring + next % TAPS_Y * g.pitch;
                for (long x = 0; x < width; ++x) {
                    global const pixel* const taps = row + columns[x] * SOURCE_STEP;
                    pixel_reals sum = 0;
                    EACH(u, TAPS_Z) EACH(t, TAPS_X) {
                        const pixel_lanes tap = load_pixel(taps[u * g.z.source_stride + t * SOURCE_STEP].at);
                        sum = ADD_TAP(sum, deep[u] * across[x * TAPS_X + t], widen_pixel(tap));
                    }
                    store_pixel(sum, filtered + x * LANES);
                }
            }

            local const real* rows[TAPS_Y];
            weight down[TAPS_Y];
            EACH(t, TAPS_Y) {
                rows[t] = ring + (first + t) % TAPS_Y * g.pitch;
                down[t] = WEIGHTS(y, y, TAPS_Y)[t];
            }
            global pixel* const output = destination + g.destination_offset + z * g.z.destination_stride +
                                         y * g.y.destination_stride + left * DESTINATION_STEP;
            if (DESTINATION_STEP != 1 || count < WIDE) {
                for (long x = 0; x < width; ++x) {
                    BLEND(pixel, x * LANES)
                    store_pixel(narrow_pixel(sum), output[x * DESTINATION_STEP].at);
                }
                continue;
            }

            // The aligned vectors of the row, with one that overlaps them at each ragged end.
            global lane* const lanes = (global lane*)output;
            long k = -(size_t)lanes % sizeof(wide_lanes) / sizeof(lane);
            if (k != 0) {
                BLEND(wide, 0)
                store_wide(narrow_wide(sum), lanes);
            }
            for (; k + WIDE <= count; k += WIDE) {
                BLEND(wide, k)
                store_aligned(narrow_wide(sum), lanes + k);
            }
            if (k != count) {
                BLEND(wide, count - WIDE)
                store_wide(narrow_wide(sum), lanes + count - WIDE);
            }
        }
    }
}
)";

/// The widest vector of OpenCL C.
inline constexpr index_t widest_vector = 16;

inline std::string row_ring_source(const resize_variant& variant) {
    return fill(row_ring_skeleton, {{"prelude", resize_prelude(variant)},
                                    {"pixel_vectors", resize_vectors(variant, "pixel", variant.lanes)},
                                    {"wide_vectors", resize_vectors(variant, "wide", widest_vector)},
                                    {"wide", widest_vector},
                                    {"streams", variant.streams}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
