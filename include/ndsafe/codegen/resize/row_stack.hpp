#pragma once

#include <ndsafe/codegen/resize/tuning.hpp>
#include <ndsafe/codegen/resize/words.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Each group walks down a tile of the output, ROWS rows at a time. It first shrinks the source along y and z into
/// local memory, where all lanes share one weight, which leaves far less for the slower pass along x. Each source row
/// that it reads goes into the sums of SPREAD outputs. Source rows must be dense.
inline constexpr const char* row_stack_skeleton = R"(
$words

#define ROWS $rows
#define SPREAD $spread
#define WARP $warp
#define AHEAD $ahead
#define SUMS (ROWS + SPREAD - 1)
#define LEAD (DIVIDE_UP(SPREAD - 1, ROWS) * ROWS)
#define COUNT(known, a) ((known) > 0 ? (known) : g.a.taps)

// One lane of each row, and their weights for one tap.
typedef struct __attribute__((aligned(ROWS * sizeof(real)))) { real at[ROWS]; } stack;
typedef struct __attribute__((aligned(ROWS * sizeof(weight)))) { weight at[ROWS]; } stack_weights;

typedef union {
    pixel whole;
    lane lanes[LANES];
    uint words[DIVIDE_UP(sizeof(pixel), 4)];
} pixel_parts;

#define read_freely(at, end) (*(at))

#define SHRINK_ALONG_Y(read) \
    for (int t = 0; t < COUNT(TAPS_Y, y); ++t, from += SPREAD * TAP_STEP) { \
        held_word loaded[ROWS][RUN]; \
        EACH(r, ROWS) { \
            global const word* const words = word_holding(at[r]); \
            EACH(w, RUN) loaded[r][w] = WORD_AT(read(words + w * WARP, end), read(words + w * WARP + 1, end), at[r]); \
            at[r] += row_bytes; \
        } \
        stack_weights down[SPREAD]; \
        EACH(s, SPREAD) down[s] = *(global const stack_weights*)(from + s * TAP_STEP); \
        EACH(r, ROWS) EACH(k, RUN * WORD_LANES) { \
            const real tap = widen_lane(loaded[r][k / WORD_LANES], k % WORD_LANES); \
            EACH(s, SPREAD) part[r + s][k] = ADD_TAP(part[r + s][k], down[s].at[r], tap); \
        } \
    }

kernel void resize(PARAMETERS(pixel), local stack* shrunk) {
    const buffer_end end = end_of(source, g.source_bytes);
    const long row_bytes = g.y.source_stride * sizeof(pixel), slice_bytes = g.z.source_stride * sizeof(pixel);
    const int me = get_local_id(0), items = get_local_size(0);
    for (uint task = get_group_id(0); task < g.tasks; task += get_num_groups(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, bottom = min(top + g.y.tile, g.y.size);
        const int left = task % g.tasks_across * g.x.tile, right = min(left + g.x.tile, g.x.size);
        const int begin = FIRST(x, left);
        const int count = DIVIDE_UP((FIRST(x, right - 1) + g.x.taps - begin) * LANES, WORD_LANES);
        global const uchar* const corner =
            (global const uchar*)(source + (g.source_offset + FIRST(z, z) * g.z.source_stride + begin));

        // Each warp reads RUN * WARP adjacent words, even past the tile, unless the buffer may end there.
        const int last = FIRST(y, bottom + LEAD - 1 | ROWS - 1) + g.y.taps - 1;
        const long furthest = max(FIRST(y, top) * row_bytes, last * row_bytes) + max(0L, (g.z.taps - 1) * slice_bytes);
        const bool is_inside = end.at - word_holding(corner + furthest) > count + RUN * WARP;

        // Step s completes output s - LEAD. Only if SPREAD is 1 may an item have several turns.
        real sums[SUMS][RUN * WORD_LANES] = {{0}};
        int firsts_down[ROWS];
        EACH(r, ROWS) firsts_down[r] = FIRST(y, top + r);
        _Pragma("unroll 1") for (int step = top; step < bottom + LEAD; step += ROWS) {
            int later_firsts[ROWS];
            EACH(r, ROWS) later_firsts[r] = FIRST(y, (step + ROWS < bottom + LEAD ? step + ROWS : step) + r);
            for (int item = me, k; (k = item / WARP * WARP * RUN + item % WARP) < count; item += items) {
#define FETCH { \
                    const uint pieces = DIVIDE_UP(RUN * WARP * sizeof(word), 128), n = item % WARP; \
                    const int stop = min(later_firsts[ROWS - 1] + g.y.taps, later_firsts[0] + 32); \
                    _Pragma("unroll 1") for (int row = later_firsts[0] + n / pieces; row < stop; row += WARP / pieces) \
                        fetch_early(corner + ((k - n) * sizeof(word) + n % pieces * 128 + row * row_bytes)); }
                if (AHEAD == 2 && step + ROWS < bottom + LEAD) FETCH
                _Pragma("unroll 1") for (int u = 0; u < COUNT(TAPS_Z, z); ++u) {
                    global const uchar* at[ROWS];
                    EACH(r, ROWS) at[r] = corner + (k * sizeof(word) + u * slice_bytes + firsts_down[r] * row_bytes);
                    global const weight* from = WEIGHTS(y, step, g.y.taps * SPREAD);
#if TAPS_Z == 1
#define part sums
#else
                    real part[ROWS][RUN * WORD_LANES] = {{0}};
#endif
                    if (is_inside) {
                        _Pragma("unroll $unrolled") SHRINK_ALONG_Y(read_freely)
                    } else {
                        _Pragma("unroll 1") SHRINK_ALONG_Y(read_before)
                    }
                    const weight deep = WEIGHTS(z, z, g.z.taps)[u * TAP_STEP];
                    if (TAPS_Z != 1) EACH(r, ROWS) EACH(l, RUN * WORD_LANES) sums[r][l] = ADD_TAP(sums[r][l], deep, part[r][l]);
                }
                if (AHEAD == 1 && step + ROWS < bottom + LEAD) FETCH
                // Each lane of a word has a plane of local memory, so that neighbouring items write to different banks.
                EACH(w, RUN) if (k + w * WARP < count) EACH(l, WORD_LANES) {
                    stack complete;
                    EACH(r, ROWS) complete.at[r] = sums[r][w * WORD_LANES + l];
                    shrunk[l * g.pitch + k + w * WARP] = complete;
                }
                EACH(r, SUMS) EACH(l, RUN * WORD_LANES) sums[r][l] = r + ROWS < SUMS ? sums[(r + ROWS) % SUMS][l] : 0;
                if (SPREAD > 1) break;
            }
            EACH(r, ROWS) firsts_down[r] = later_firsts[r];
            barrier(CLK_LOCAL_MEM_FENCE);

            const int y = step - LEAD;
            global pixel* const output =
                destination + (g.destination_offset + z * g.z.destination_stride + y * g.y.destination_stride);
            for (int x = y < top ? right : left + me; x < right; x += items) {
                local const stack* taps[WORD_LANES];
                EACH(l, WORD_LANES) {
                    const uint k = (FIRST(x, x) - begin) * LANES + l;
                    taps[l] = shrunk + (k % WORD_LANES * g.pitch + k / WORD_LANES);
                }
                real means[ROWS][LANES] = {{0}};
                global const weight* from = WEIGHTS(x, x, g.x.taps);
                weight later[4];
#define LOAD_WEIGHTS EACH(t, 4) later[t] = from[t * TAP_STEP];
                int rest = COUNT(TAPS_X, x);
                LOAD_WEIGHTS
#define FILTER(t) EACH(l, LANES) { \
    const stack tap = taps[((t) * LANES + l) % WORD_LANES][((t) * LANES + l) / WORD_LANES]; \
    EACH(r, ROWS) means[r][l] = ADD_TAP(means[r][l], across[t], tap.at[r]); }
                weight across[4];
                _Pragma("unroll 1") while (rest > 4) {
                    EACH(t, 4) across[t] = later[t];
                    rest -= 4;
                    from += 4 * TAP_STEP;
                    LOAD_WEIGHTS
                    EACH(t, 4) FILTER(t)
                    EACH(l, WORD_LANES) taps[l] += 4 * LANES / WORD_LANES;
                }
                EACH(t, 4) across[t] = later[t];
                EACH(t, 4) if (t == 0 || t < rest) FILTER(t)
                EACH(r, ROWS) if (y + r < bottom) {
                    pixel_parts result;
                    NARROW(result, means[r], LANES)
                    output[r * g.y.destination_stride + x * DESTINATION_STEP(g)] = result.whole;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}
)";

inline std::string row_stack_source(const resize_variant& variant) {
    return fill(row_stack_skeleton, {{"words", resize_words(variant)},
                                     {"rows", variant.rows},
                                     {"spread", variant.spread},
                                     {"warp", tuning::warp},
                                     {"ahead", variant.taps[2] == 1 ? tuning::x_fetch : 0},
                                     {"unrolled", variant.spread > 2 ? 1 : divide_up(tuning::stack_loads, variant.run * variant.rows)}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
