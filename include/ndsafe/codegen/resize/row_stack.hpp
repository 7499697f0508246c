#pragma once

#include <ndsafe/codegen/resize/words.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/core/cold.hpp>

#include <algorithm>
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
#define SUMS (ROWS + SPREAD - 1)
#define LEAD (DIVIDE_UP(SPREAD - 1, ROWS) * ROWS)
#define RUN_LANES (RUN * WORD_LANES)

// One lane of each row, and their weights for one tap.
typedef struct __attribute__((aligned(ROWS * sizeof(real)))) { real at[ROWS]; } stack;
typedef struct __attribute__((aligned(ROWS * sizeof(weight)))) { weight at[ROWS]; } stack_weights;

typedef union {
    out_pixel whole;
    out_lane lanes[LANES];
    uint words[DIVIDE_UP(sizeof(out_pixel), 4)];
} pixel_parts;

// Each lane of a word has a plane of local memory, so that neighbouring items write to different banks. Where pixels
// are whole words, a gap after every eighth does the same for items that read 2, 4 or 8 pixels apart.
#define PLACE(word) ((word) + (LANES % WORD_LANES == 0 ? (uint)(word) / 8 : 0))

#define read_freely(at, end) (*(at))

#define SHRINK_ALONG_Y(read) \
    for (int t = 0; t < g.y.taps; ++t, down += SPREAD * TAP_STEP) { \
        held_word loaded[ROWS][RUN]; \
        EACH(r, ROWS) { \
            global const word* const words = word_holding(at[r]); \
            EACH(w, RUN) loaded[r][w] = WORD_AT(read(words + w * WARP, end), read(words + w * WARP + 1, end), at[r]); \
            at[r] += row_bytes; \
        } \
        stack_weights shares[SPREAD]; \
        EACH(s, SPREAD) shares[s] = *(global const stack_weights*)(down + s * TAP_STEP); \
        EACH(r, ROWS) EACH(l, RUN_LANES) { \
            const real tap = widen_lane(loaded[r][l / WORD_LANES], l % WORD_LANES); \
            EACH(s, SPREAD) part[r + s][l] = ADD_TAP(part[r + s][l], shares[s].at[r], tap); \
        } \
    }

// Adds one of the next four taps along x.
#define FILTER(t) \
    EACH(l, LANES) { \
        const int k = (t) * LANES + l; \
        const stack tap = planes[k % WORD_LANES][PLACE(words[k % WORD_LANES] + k / WORD_LANES)]; \
        EACH(r, ROWS) means[r][l] = ADD_TAP(means[r][l], across[t], tap.at[r]); \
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

        int firsts_down[ROWS];
        EACH(r, ROWS) firsts_down[r] = max(FIRST(y, top + r), 0);

        // Each warp reads RUN * WARP adjacent words, even past the tile, unless the buffer may end there.
        const int last = max(FIRST(y, (bottom + LEAD - 1) | (ROWS - 1)), 0) + g.y.taps - 1;
        const long furthest = max(firsts_down[0] * row_bytes, last * row_bytes) + max(0L, (g.z.taps - 1) * slice_bytes);
        const bool is_inside = end.at - word_holding(corner + furthest) > count + RUN * WARP;

        real sums[SUMS][RUN_LANES] = {{0}};
        _Pragma("unroll 1") for (int entry = top; entry < bottom + LEAD; entry += ROWS) {
            const bool has_more = entry + ROWS < bottom + LEAD;
            int later_firsts[ROWS];
            EACH(r, ROWS) later_firsts[r] = max(FIRST(y, (has_more ? entry + ROWS : entry) + r), 0);

            for (int item = me, k; (k = item / WARP * WARP * RUN + item % WARP) < count; item += items) {
                _Pragma("unroll 1") for (int u = 0; u < (TAPS_Z == 1 ? 1 : g.z.taps); ++u) {
                    global const uchar* at[ROWS];
                    EACH(r, ROWS) at[r] = corner + (k * sizeof(word) + u * slice_bytes + firsts_down[r] * row_bytes);
                    global const weight* down = WEIGHTS(y, entry, g.y.taps * SPREAD);
                    real part[SUMS][RUN_LANES];
                    EACH(r, SUMS) EACH(l, RUN_LANES) part[r][l] = TAPS_Z == 1 ? sums[r][l] : 0;
                    if (is_inside) {
                        _Pragma("unroll $unrolled") SHRINK_ALONG_Y(read_freely)
                    } else {
                        _Pragma("unroll 1") SHRINK_ALONG_Y(read_before)
                    }
                    const weight deep = WEIGHTS(z, z, g.z.taps)[u * TAP_STEP];
                    EACH(r, SUMS) EACH(l, RUN_LANES)
                        sums[r][l] = TAPS_Z == 1 ? part[r][l] : ADD_TAP(sums[r][l], deep, part[r][l]);
                }
                if (TAPS_Z == 1 && has_more) { // each warp fetches the lines that it will read next
                    const uint lines = DIVIDE_UP(RUN * WARP * sizeof(word), 128), n = item % WARP;
                    const int stop = min(later_firsts[ROWS - 1] + g.y.taps, later_firsts[0] + $fetched_rows);
                    _Pragma("unroll 1") for (int row = later_firsts[0] + n / lines; row < stop; row += WARP / lines)
                        nd_prefetch(corner + ((k - n) * sizeof(word) + n % lines * 128 + row * row_bytes));
                }

                EACH(w, RUN) if (k + w * WARP < count) EACH(l, WORD_LANES) {
                    stack complete;
                    EACH(r, ROWS) complete.at[r] = sums[r][w * WORD_LANES + l];
                    shrunk[l * g.pitch + PLACE(k + w * WARP)] = complete;
                }
                EACH(r, SUMS) EACH(l, RUN_LANES) sums[r][l] = r + ROWS < SUMS ? sums[(r + ROWS) % SUMS][l] : 0;
                if (SPREAD > 1) break; // the sums carry over, so the group is large enough for one turn
            }
            EACH(r, ROWS) firsts_down[r] = later_firsts[r];
            barrier(CLK_LOCAL_MEM_FENCE);

            const int y = entry - LEAD;
            for (int x = y < top ? right : left + me; x < right; x += items) {
                local const stack* planes[WORD_LANES];
                int words[WORD_LANES];
                EACH(l, WORD_LANES) {
                    const uint k = (FIRST(x, x) - begin) * LANES + l;
                    planes[l] = shrunk + k % WORD_LANES * g.pitch;
                    words[l] = k / WORD_LANES;
                }
                // The weights are loaded a turn ahead, and four at once. Any too many come from the tables after them.
                global const weight* from = WEIGHTS(x, x, g.x.taps);
                weight across[4], later[4];
                EACH(t, 4) across[t] = from[t * TAP_STEP];
                real means[ROWS][LANES] = {{0}};
                int rest = g.x.taps;
                _Pragma("unroll 1") for (; rest > 4; rest -= 4) {
                    from += 4 * TAP_STEP;
                    EACH(t, 4) later[t] = from[t * TAP_STEP];
                    EACH(t, 4) FILTER(t)
                    EACH(t, 4) across[t] = later[t];
                    EACH(l, WORD_LANES) words[l] += 4 * LANES / WORD_LANES;
                }
                EACH(t, 4) if (t == 0 || t < rest) FILTER(t)

                EACH(r, ROWS) if (y + r < bottom) {
                    pixel_parts result;
                    NARROW(result, means[r], LANES)
                    write_pixel(destination + (g.destination_offset + z * g.z.destination_stride +
                                               (y + r) * g.y.destination_stride + x * DESTINATION_STEP(g)),
                                &result.whole);
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}
)";

inline std::string row_stack_source(const resize_variant& variant) {
    const index_t loads = variant.run * variant.rows;
    return fill(row_stack_skeleton, {{"words", resize_words(variant)},
                                     {"rows", variant.rows},
                                     {"spread", std::max<index_t>(variant.spread, 1)},
                                     {"warp", tuning::warp},
                                     {"unrolled", divide_up(tuning::stack_loads, loads)},
                                     {"fetched_rows", tuning::stack_fetched_rows}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
