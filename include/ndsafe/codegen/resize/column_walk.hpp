#pragma once

#include <ndsafe/codegen/resize/prelude.hpp>
#include <ndsafe/codegen/streaming.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

namespace ndsafe::detail {

/// Each item walks down a few columns of the output. It filters each source row along x and z once, and keeps the
/// last TAPS_Y of those in registers, so that enlarging costs little more than the pass along y.
inline constexpr const char* column_walk_skeleton = R"(
$prelude
$stream

typedef struct __attribute__((aligned($alignment))) { lane at[LANES]; } pixel;

typedef union {
    pixel at[RUN];
    $word words[RUN * sizeof(pixel) / sizeof($word)];
} pixel_run;

kernel void resize(PARAMETERS(pixel)) {
    for (uint task = get_global_id(0); task < g.tasks; task += get_global_size(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, bottom = min(top + g.y.tile, g.y.size);
        // Pixels that cannot be stored together are dealt out in turn, so that neighbouring items still share a line.
        const int left = task % g.tasks_across * (IS_PACKED ? RUN : 1);
        const int spacing = IS_PACKED ? 1 : g.tasks_across;

        int column[RUN];
        weight across[RUN][TAPS_X], deep[TAPS_Z];
        EACH(p, RUN) {
            const int x = min(left + p * spacing, g.x.size - 1);
            column[p] = FIRST(x, x);
            EACH(t, TAPS_X) across[p][t] = WEIGHTS(x, x, TAPS_X)[t];
        }
        EACH(t, TAPS_Z) deep[t] = TAPS_Z == 1 ? 1 : WEIGHTS(z, z, TAPS_Z)[t];

        global const pixel* const slice = source + g.source_offset + FIRST(z, z) * g.z.source_stride;
        global pixel* output = destination + g.destination_offset + z * g.z.destination_stride +
                               top * g.y.destination_stride + left * DESTINATION_STEP(g);
        real window[TAPS_Y][RUN][LANES] = {{{0}}};
        int next = 0; // the first source row that has not been in the window

        for (int y = top; y < bottom; ++y, output += g.y.destination_stride) {
            const int first = FIRST(y, y);
            weight down[TAPS_Y];
            EACH(t, TAPS_Y) down[t] = WEIGHTS(y, y, TAPS_Y)[t];

            _Pragma("unroll 1") for (next = max(next, first); next < first + TAPS_Y; ++next) {
                global const pixel* const row = slice + next * g.y.source_stride;
                EACH(p, RUN) {
                    real sum[LANES] = {0};
                    EACH(u, TAPS_Z) EACH(t, TAPS_X) {
                        const pixel tap = row[u * g.z.source_stride + ((long)column[p] + t) * SOURCE_STEP(g)];
                        EACH(l, LANES) sum[l] = ADD_TAP(sum[l], deep[u] * across[p][t], widen_one(tap.at[l]));
                    }
                    EACH(l, LANES) {
                        EACH(t, TAPS_Y - 1) window[t][p][l] = window[t + 1][p][l];
                        window[TAPS_Y - 1][p][l] = sum[l];
                    }
                }
            }

            pixel_run result;
            EACH(p, RUN) EACH(l, LANES) {
                real sum = 0;
                EACH(t, TAPS_Y) sum = ADD_TAP(sum, down[t], window[t][p][l]);
                result.at[p].at[l] = narrow_one(sum);
            }
            if (IS_PACKED) {
                EACH(w, sizeof result / sizeof($word)) nd_stream(result.words[w], (global $word*)output + w);
            } else {
                EACH(p, RUN)
                    if (left + p * spacing < g.x.size) output[p * spacing * DESTINATION_STEP(g)] = result.at[p];
            }
        }
    }
}
)";

/// NVIDIA's store of a `uint4` that is the first to leave the cache, so that the source stays there.
inline constexpr const char* ptx_streaming_store = R"ptx(
#define nd_stream(value, address) asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" \
    :: "l"(address), "r"((value).x), "r"((value).y), "r"((value).z), "r"((value).w))
)ptx";

/// The widest store, in bytes, into which a run of `column_walk` divides.
inline index_t run_word_bytes(const resize_variant& variant) {
    return codegen::word_bytes(variant.run * variant.pixel_bytes(), tuning::load_bytes);
}

NDSAFE_DETAIL_COLD_BEGIN

inline std::string column_walk_source(const resize_variant& variant) {
    return fill(column_walk_skeleton, {{"prelude", resize_prelude(variant)},
                                       {"stream", variant.streams ? ptx_streaming_store : codegen::cached_store},
                                       {"alignment", variant.alignment},
                                       {"word", codegen::word_name(run_word_bytes(variant))}});
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
