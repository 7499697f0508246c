#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/words.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// A group holds a *plane* of the source, which is a tile along x and z. A TEAM of items shares each row of it, and an
/// item has RUN words of DEPTH rows. The group walks along y, where all lanes share one weight, and adds each plane
/// that it reads to the sums of SPREAD outputs. A complete sum goes to local memory, and is filtered there along z and
/// x. By then there is far less of it. Source rows must be dense.
inline constexpr const char* plane_walk_skeleton = R"(
$words

#define GROUP $group
#define TEAM $team
#define DEPTH $depth
#define SPREAD $spread
#define REREADS $rereads
#define BATCH $batch
#define ROWS $rows

#define HAS_DEPTH (TAPS_Z != 1)
#define WORDS(pixels) ((pixels) * LANES / WORD_LANES)
#define SLICES (DEPTH * GROUP / TEAM)
#define ROW_LANES (TEAM * RUN * WORD_LANES)

// A pixel of several words is spread over as many items, so each of them also loads the word that holds its alpha.
#define PIXEL_WORDS DIVIDE_UP(LANES, WORD_LANES)
#define LOADS_ALPHA ($multiplies && PIXEL_WORDS > 1)
#define ALPHA_LANE(k) (((k) | (LANES - 1)) % WORD_LANES)

// Gaps put the taps of neighbouring items in different banks, where those are a multiple of 4 pixels apart.
#define GAPS(pixel) $gaps
#define PLACE(pixel) ((pixel) + GAPS(pixel))
#define LANE_AT(row, k) (row)[PLACE((uint)(k) / LANES)].at[(uint)(k) % LANES]
#define PITCH PLACE(DIVIDE_UP(ROW_LANES, 4 * LANES) * 4)

typedef struct __attribute__((aligned($alignment))) { real at[LANES]; } sum;
typedef struct __attribute__((aligned(16))) { real at[4]; } quad;

typedef union {
    out_pixel whole;
    out_lane lanes[LANES];
    uint words[DIVIDE_UP(sizeof(out_pixel), 4)];
} pixel_parts;

// The outputs of a task along x or z, and where its plane starts: at a whole word, and so that it lies within the
// source if it can.
typedef struct { int first, count, corner; } span;

span span_of(resize_axis a, global const int* firsts, uint tile, int held, int grain) {
    const int first = tile * a.tile, furthest = max(a.source_size - (held & -grain), 0);
    return (span){first, min(a.tile, a.size - first), min(firsts[a.firsts_at + first] & -grain, furthest)};
}

// The first row of an entry also moves each sum down by one output, which then costs nothing.
#define ADD_ROWS(is_first) { \
    held_word loaded[BATCH][DEPTH][RUN], alphas[BATCH][DEPTH][RUN]; \
    weight shares[BATCH][SPREAD]; \
    EACH(b, BATCH) if (b == 0 || b < count) { \
        EACH(d, DEPTH) { \
            global const word* const words = row + (d + 1 < DEPTH ? d * step_deep : last_deep); \
            EACH(w, RUN) loaded[b][d][w] = words[w + 1 < RUN ? w * TEAM : last_across]; \
            if (LOADS_ALPHA) EACH(w, RUN) alphas[b][d][w] = words[w + 1 < RUN ? w * TEAM + to_alpha : last_alpha]; \
        } \
        EACH(s, SPREAD) shares[b][s] = down[(b * SPREAD + s) * TAP_STEP]; \
        if (fetches) nd_prefetch(row + fetched); \
        row += row_words; \
    } \
    EACH(b, BATCH) if (b == 0 || b < count) EACH(d, DEPTH) EACH(k, RUN * WORD_LANES) { \
        const held_word own = loaded[b][d][k / WORD_LANES], last = LOADS_ALPHA ? alphas[b][d][k / WORD_LANES] : own; \
        const real tap = TIMES_ALPHA(to_alpha == 0 && k % WORD_LANES == ALPHA_LANE(k), \
                                     widen_lane(own, k % WORD_LANES), widen_lane(last, ALPHA_LANE(k))); \
        EACH(s, SPREAD) { \
            const int from = is_first && b == 0 ? s + 1 : s; \
            sums[s][d][k] = NTH_TAP(SPREAD - from, sums[from % SPREAD][d][k], shares[b][s], tap); \
        } \
    } \
    down += BATCH * SPREAD * TAP_STEP; \
    count -= BATCH; \
}

#define FILTER_ALONG_Z \
    _Pragma("unroll 1") for (uint k = me; k < deep.count * (ROW_LANES / 4); k += GROUP) { \
        const int z = k / (ROW_LANES / 4), column = k % (ROW_LANES / 4); \
        const int start = FIRST(z, deep.first + z) - deep.corner; \
        local const quad* const from = (local const quad*)memory + start * (ROW_LANES / 4) + column; \
        global const weight* const shares = WEIGHTS(z, deep.first + z, TAPS_Z); \
        quad means = {{0}}; \
        _Pragma("unroll $unrolled") for (int t = 0; t < TAPS_Z; ++t) { \
            const quad taps = from[t * (ROW_LANES / 4)]; \
            EACH(l, 4) means.at[l] = ADD_TAP(means.at[l], shares[t * TAP_STEP], taps.at[l]); \
        } \
        if (GAPS(ROW_LANES)) EACH(l, 4) LANE_AT(rows + z * PITCH, 4 * column + l) = means.at[l]; \
        else ((local quad*)(rows + z * PITCH))[column] = means; \
    }

// An item takes ROWS pixels at one x, which share their weights. A float divides its small numbers exactly.
#define FILTER_ALONG_X \
    _Pragma("unroll 1") for (int k = me; k < DIVIDE_UP(lines, ROWS) * wide.count; k += GROUP) { \
        const int turn = HAS_DEPTH ? (k + 0.5f) * per_width : 0, z = turn * ROWS, column = k - turn * wide.count; \
        const int x = wide.first + column, start = FIRST(x, x) - wide.corner; \
        global const weight* const shares = WEIGHTS(x, x, g.x.taps); \
        real means[ROWS][LANES] = {{0}}; \
        _Pragma("unroll $unrolled") for (int t = 0; t < (TAPS_X ? TAPS_X : g.x.taps); ++t) EACH(r, ROWS) { \
            const sum tap = (rows + z * PITCH + start)[r * PITCH + t + GAPS(start + t)]; \
            EACH(l, LANES) means[r][l] = ADD_TAP(means[r][l], shares[t * TAP_STEP], tap.at[l]); \
        } \
        global out_pixel* const at = output + (z * line_stride + column * DESTINATION_STEP(g)); \
        EACH(r, ROWS) if (r == 0 || z + r < lines) { \
            pixel_parts result; \
            NARROW(result, means[r], LANES) \
            write_pixel(at + r * line_stride, &result.whole); \
        } \
    }

// NVIDIA's compiler would take no limit on registers if the group's size were stated.
KERNEL(out_pixel, word, local uint4* memory) {
    local real* const plane = (local real*)memory;
    local sum* const rows = (local sum*)(plane + (HAS_DEPTH ? SLICES * ROW_LANES : 0));
    const long row_words = WORDS(g.y.source_stride), slice_words = WORDS(g.z.source_stride);
    const long step_deep = GROUP / TEAM * slice_words;
    const uint me = get_local_id(0) % GROUP;
    for (uint task = get_group_id(0); task < g.tasks; task += get_num_groups(0)) {
        const uint band = task / g.tasks_across;
        const span wide = span_of(g.x, firsts, task % g.tasks_across, ROW_LANES / LANES, $grain);
        const span deep = span_of(g.z, firsts, band / g.tasks_down, SLICES, 1);
        const int top = band % g.tasks_down * g.y.tile, bottom = min(top + g.y.tile, g.y.size);
        const float per_width = 1.0f / wide.count;

        // Only an item's last words can lie beyond the source. They are read from its edge, and never used.
        const int most_across = WORDS(g.x.source_size - wide.corner) - 1;
        const int most_deep = HAS_DEPTH ? g.z.source_size - deep.corner - 1 : 0;
        const int across = min((int)(me % TEAM), most_across), slice = min((int)(me / TEAM), most_deep);
        const int last_across = min((RUN - 1) * TEAM, most_across - across);
        const int to_alpha = PIXEL_WORDS - 1 - across % PIXEL_WORDS;
        const int last_alpha = min((RUN - 1) * TEAM + to_alpha, most_across - across);
        const long last_deep = min((DEPTH - 1) * GROUP / TEAM, most_deep - slice) * slice_words;
        const long fetched = $ahead * row_words + (min((int)(me * SLICES / GROUP), most_deep) - slice) * slice_words +
                             (min((int)(me * DEPTH * RUN % (TEAM * RUN)), most_across) - across);
        global const word* const corner =
            source + (WORDS(g.source_offset + wide.corner) + (deep.corner + slice) * slice_words + across);
        global out_pixel* output = destination + (g.destination_offset + deep.first * g.z.destination_stride +
                                                  top * g.y.destination_stride + wide.first * DESTINATION_STEP(g));

        real sums[SPREAD][DEPTH][RUN * WORD_LANES] = {{{0}}};
        int end = 0, first = FIRST(y, top);
        _Pragma("unroll 1") for (int entry = top; entry < bottom + SPREAD - 1; ++entry) {
            // An entry that has no rows of its own reads an earlier one, which it gives no weight.
            const int begin = max(first, 0), next = REREADS ? begin : max(begin, min(end, first + g.y.taps - 1));
            end = first + g.y.taps;
            first = FIRST(y, min(entry + 1, bottom + SPREAD - 2));
            const bool fetches = end + $ahead <= g.y.source_size;
            global const word* row = corner + next * row_words;
            global const weight* down = WEIGHTS(y, entry, g.y.taps * SPREAD) + (next - begin) * SPREAD * TAP_STEP;
            int count = end - next;
            ADD_ROWS(true)
            _Pragma("unroll 1") while (count > 0) ADD_ROWS(false)

            const int done = entry - (top + SPREAD - 1), slot = HAS_DEPTH ? 0 : done % ROWS;
            if (done < 0) continue;

            // Without depth, ROWS complete rows are filtered together.
            if (!HAS_DEPTH && slot == 0) barrier(CLK_LOCAL_MEM_FENCE);
            local sum* const line = rows + slot * PITCH;
            EACH(d, DEPTH) EACH(k, RUN * WORD_LANES) {
                const uint at = (me % TEAM + k / WORD_LANES * TEAM) * WORD_LANES + k % WORD_LANES;
                if (HAS_DEPTH)
                    plane[(me / TEAM + d * GROUP / TEAM) * ROW_LANES + at] = sums[0][d][k];
                else if (LANES == WORD_LANES && TEAM % 32 == 0) // the same place as below, at a constant offset
                    line[PLACE(me) + PLACE(k / LANES * TEAM)].at[k % LANES] = sums[0][d][k];
                else
                    LANE_AT(line, at) = sums[0][d][k];
            }
            if (!HAS_DEPTH && slot + 1 < ROWS && top + done + 1 < bottom) continue;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (HAS_DEPTH) FILTER_ALONG_Z
            if (HAS_DEPTH) barrier(CLK_LOCAL_MEM_FENCE);
            const int lines = HAS_DEPTH ? deep.count : slot + 1;
            const long line_stride = HAS_DEPTH ? g.z.destination_stride : g.y.destination_stride;
            FILTER_ALONG_X
            output += (slot + 1) * g.y.destination_stride;
        }
    }
}
)";

/// The alignment of one pixel's sums in local memory.
inline index_t sum_alignment(const resize_variant& variant) {
    return codegen::word_bytes(variant.lanes * variant.real_bytes(), tuning::load_bytes);
}

/// The fewest pixels that are whole words.
inline index_t word_grain(const resize_variant& variant) {
    return variant.word_bytes / codegen::word_bytes(variant.from.bytes, variant.word_bytes);
}

/// The registers for the sums of one word.
inline index_t sum_registers(const resize_variant& variant) {
    const index_t lanes = variant.word_bytes / variant.from.lane_bytes;
    return std::max<index_t>(variant.spread, 1) * lanes * variant.real_bytes() / 4;
}

inline std::string plane_walk_source(const resize_variant& variant, const plane_walk_policy& policy) {
    const index_t words = variant.run * variant.depth;
    const index_t loaded = words * divide_up(variant.word_bytes, 4) + variant.spread;
    const index_t batch = (policy.registers - words * sum_registers(variant)) / loaded;
    const bool is_heavy = variant.rows > 1 || variant.taps[2] > 1;
    const index_t unrolled = policy.unrolls ? policy.unrolled_taps / (is_heavy ? 2 : 1) : 1;
    return fill(plane_walk_skeleton,
                {{"words", resize_words(variant)},
                 {"group", variant.group},
                 {"team", variant.team},
                 {"depth", variant.depth},
                 {"spread", std::max<index_t>(variant.spread, 1)},
                 {"rereads", variant.spread == 0 ? 1 : 0},
                 {"batch", std::clamp<index_t>(batch, 1, policy.batch)},
                 {"rows", variant.rows},
                 {"multiplies", variant.alpha.multiplies ? 1 : 0},
                 {"grain", word_grain(variant)},
                 {"alignment", sum_alignment(variant)},
                 {"gaps", variant.gap_period > 0 ? text("(int)((uint)(pixel) / ", variant.gap_period, ")") : "0"},
                 {"unrolled", unrolled},
                 {"ahead", policy.rows_ahead}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
