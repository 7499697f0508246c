#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/parts/unaligned.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/words.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// A team copies `count` bytes in aligned vectors, and what is left at either end in units.
inline constexpr const char* write_line_text = R"(
void write_line(global uchar* to, local const uint* line, uint count, uint me) {
    const uint head = min(-(uint)(size_t)to & 15, count), body = (count - head) & -16;
    local const uint* const from = line + head / 4 + 4 * me;
    global uint4* const vectors = (global uint4*)(to + head) + me;
    uint words[TURNS][5];
    EACH(turn, TURNS) EACH(w, 5) words[turn][w] = from[turn * TEAM * 4 + w];
    EACH(turn, DIVIDE_UP(30 / sizeof(out_unit), TEAM)) {
        const uint k = (me + turn * TEAM) * sizeof(out_unit), at = k < head ? k : k + body;
        if (at < count) *(global out_unit*)(to + at) = *(local const out_unit*)((local const uchar*)line + at);
    }
    EACH(turn, TURNS) {
        uint* const part = words[turn];
        if (sizeof(out_unit) < 4) EACH(w, 4) part[w] = nd_join_words(part[w], part[w + 1], head);
        const uint4 vector = (uint4)(part[0], part[1], part[2], part[3]);
        if ((int)(body / 16 - me) > turn * TEAM) nd_stream(vector, vectors + turn * TEAM);
    }
}
)";

/// Each item walks down a few columns of the output, and filters each source row along z and x once. If there are more
/// outputs than rows, it keeps a window of the last TAPS_Y rows; if fewer, the sums of the next SPREAD outputs.
/// Its RUN pixels lie in strips of adjacent ones, and those in blocks that share their taps.
inline constexpr const char* column_walk_skeleton = R"(
$words
$word_joining
$word_fetching
$stream

#define GROUP $group
#define STRIP $strip
#define BLOCK $block
#define SPREAD $spread
#define SKIPS_ROWS $skips_rows
#define AHEAD $ahead
#define IS_SHIFTED $is_shifted
#define STORES_LINES $stores_lines
#define LINES $lines

#define STRIPS (RUN / STRIP)
#define BLOCKS (RUN / BLOCK)
#define COLUMN(p) (((p) / STRIP * GROUP + me) * STRIP + (p) % STRIP)
#define TAP_BYTES (int)(TAPS_X * sizeof(pixel))
#define TAP_WORDS DIVIDE_UP(TAPS_X * LANES, WORD_LANES)
#define KEPT (SPREAD ? SPREAD : TAPS_Y)
#define LEAD (SPREAD ? SPREAD - 1 : 0)
#define ROW_WEIGHTS (SPREAD ? TAPS_Y * SPREAD : TAPS_Y)
#define PIECES (int)(STRIP * sizeof(out_pixel) / sizeof(piece))
#define TEAM (GROUP / LINES)
#define TURNS DIVIDE_UP(GROUP * RUN * (int)sizeof(out_pixel), 16 * TEAM)
#define LINE_VECTORS (TURNS * TEAM + 1)
#define WIDENS_LATE (SPREAD && TAPS_Z == 1 && WORD_LANES > 1) // words take fewer registers than their lanes

typedef $piece piece;

typedef union {
    out_pixel pixels[STRIP];
    out_lane lanes[STRIP * LANES];
    uint words[DIVIDE_UP(STRIP * sizeof(out_pixel), 4)];
    piece pieces[PIECES];
} strip;

typedef struct __attribute__((aligned(STRIP * sizeof(weight)))) { weight at[STRIP]; } strip_weights;

// One entry of the table for y. For a window, the weight of source row r is at r % TAPS_Y.
typedef struct __attribute__((aligned(16))) {
    weight weights[ROW_WEIGHTS];
    int end; // of its source rows
} recipe;

$write_line

#if IS_SHIFTED
#define WORD_AT(low, high, address) nd_join_words(low, high, (size_t)(address))
#else
#define WORD_AT(low, high, address) (low)
#endif

// Loads the taps of one block in one source row.
void load_taps(held_word* taps, global const uchar* at, long step, bool is_inside, nd_buffer_end end) {
#if IS_SHIFTED
    global const word* const words = nd_word_holding(at);
    EACH(w, TAP_WORDS + 1) {
        const bool may_hold_taps = 4 * w < TAP_BYTES + 4 - sizeof(unit);
        taps[w] = !may_hold_taps ? 0 : is_inside || 4 * w + 4 <= TAP_BYTES ? words[w] : nd_read_before(words + w, end);
    }
#else
    EACH(t, TAPS_X) {
        const union { pixel whole; word words[TAP_WORDS / TAPS_X]; } tap = {((global const pixel*)at)[t * step]};
        EACH(w, TAP_WORDS / TAPS_X) taps[t * (TAP_WORDS / TAPS_X) + w] = tap.words[w];
    }
#endif
}

#define LOAD_ROW(is_inside) \
    EACH(b, BLOCKS) EACH(u, TAPS_Z) load_taps(loaded[b][u], row[b] + u * slice_bytes, SOURCE_STEP(g), is_inside, end);

#define WIDENED(k) widen_lane(words[b][u][(k) / WORD_LANES], (k) % WORD_LANES)

#define WIDEN_ROW \
    EACH(b, BLOCKS) EACH(k, TAPS_X * LANES) EACH(u, TAPS_Z) { \
        const real tap = TIMES_ALPHA(k % LANES == LANES - 1, WIDENED(k), WIDENED(k | (LANES - 1))); \
        taps[b][k] = TAPS_Z == 1 ? tap : NTH_TAP(u, taps[b][k], deep[u], tap); \
    }

#define FILTER_ROW(sums) \
    EACH(t, TAPS_X) EACH(p, RUN) EACH(l, LANES) \
        sums[p * LANES + l] = \
            NTH_TAP(t, sums[p * LANES + l], across[t][p / STRIP].at[p % STRIP], taps[p / BLOCK][t * LANES + l]);

#define BLEND_WINDOW \
    EACH(s, STRIPS) { \
        real sums[STRIP * LANES]; \
        EACH(t, TAPS_Y) EACH(k, STRIP * LANES) \
            sums[k] = NTH_TAP(t, sums[k], down.weights[t], kept[t][s * STRIP * LANES + k]); \
        NARROW(result[s], sums, STRIP * LANES) \
    }

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
KERNEL(out_pixel, pixel, local recipe* recipes) {
    local uint4 lines[STORES_LINES ? LINES * LINE_VECTORS : 1];
    const nd_buffer_end end = nd_end_of(source, g.source_bytes);
    const long row_bytes = g.y.source_stride * sizeof(pixel), slice_bytes = g.z.source_stride * sizeof(pixel);
    const long output_bytes = g.y.destination_stride * sizeof(out_pixel);
    const int me = get_local_id(0);
    if (STORES_LINES && sizeof(out_unit) < 4) // words are joined with the padding, though none of it is written out
        EACH(turn, DIVIDE_UP(LINES * LINE_VECTORS, GROUP))
            if (me + turn * GROUP < LINES * LINE_VECTORS) lines[me + turn * GROUP] = 0;
    for (uint task = get_group_id(0); task < g.tasks; task += get_num_groups(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, height = min(g.y.tile, g.y.size - top);
        const int left = task % g.tasks_across * (GROUP * RUN), width = min(GROUP * RUN, g.x.size - left);
        int x[STRIPS];
        EACH(s, STRIPS) x[s] = left + min(COLUMN(s * STRIP), (width - 1) / STRIP * STRIP);

        // The source row in `loaded`, which is a turn ahead of the sums.
        int next = max(max(FIRST(y, top), FIRST(y, top + LEAD) + TAPS_Y - g.y.window), 0);
        const int last = FIRST(y, top + LEAD + height - 1) + TAPS_Y - 1;
        global const pixel* const corner =
            source + (g.source_offset + FIRST(z, z) * g.z.source_stride + next * g.y.source_stride);
        global const uchar* row[BLOCKS];
        EACH(b, BLOCKS) {
            const long column = FIRST(x, x[b * BLOCK / STRIP] + b * BLOCK % STRIP);
            row[b] = (global const uchar*)(corner + column * SOURCE_STEP(g));
        }
        const long furthest = max(0L, (last - next) * row_bytes) + max(0L, (TAPS_Z - 1) * slice_bytes) + TAP_BYTES;
        const bool is_inside = !IS_SHIFTED || (global const uchar*)end.at - row[BLOCKS - 1] >= furthest + 8;
        held_word loaded[BLOCKS][TAPS_Z][TAP_WORDS + 1];
        LOAD_ROW(false)

        strip_weights across[TAPS_X][STRIPS];
        weight deep[TAPS_Z];
        EACH(t, TAPS_X) EACH(s, STRIPS)
            across[t][s] = *(global const strip_weights*)(WEIGHTS(x, x[s], TAPS_X) + t * TAP_STEP);
        EACH(u, TAPS_Z) deep[u] = WEIGHTS(z, z, TAPS_Z)[u * TAP_STEP];
        _Pragma("unroll 1") for (int y = me; y < LEAD + height; y += GROUP) {
            const int first = FIRST(y, top + y);
            EACH(t, ROW_WEIGHTS)
                recipes[y].weights[SPREAD ? t : (uint)(first + t) % TAPS_Y] =
                    WEIGHTS(y, top + y, ROW_WEIGHTS)[t * TAP_STEP];
            recipes[y].end = first + TAPS_Y;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        global uchar* output =
            (global uchar*)(destination + (g.destination_offset + z * g.z.destination_stride +
                                           top * g.y.destination_stride + left * DESTINATION_STEP(g)));
        real kept[KEPT][RUN * LANES] = {{0}};
        strip result[STRIPS];
        uint slot = 1 << (uint)next % TAPS_Y; // of the window, as a bit, which no compiler turns back into an index
        local const recipe* entry = recipes;
        recipe down = *entry;
        _Pragma("unroll 1") for (int y = -LEAD; y < height;) {
            const int done = max(y, 0), stop = min(done + LINES, height);
            local piece* line = (local piece*)lines + me * PIECES;
            _Pragma("unroll 1") do {
#if SPREAD
                const int rows_end = entry->end;
                local const weight* shares = entry->weights + (next - max(rows_end - TAPS_Y, 0)) * SPREAD;
#else
                const int rows_end = down.end;
#endif
                ++entry;
                _Pragma("unroll 1") while (next < rows_end) {
                    held_word words[BLOCKS][TAPS_Z][TAP_WORDS];
                    EACH(b, BLOCKS) EACH(u, TAPS_Z) EACH(w, TAP_WORDS)
                        words[b][u][w] = WORD_AT(loaded[b][u][w], loaded[b][u][w + 1], row[b] + u * slice_bytes);
                    real taps[BLOCKS][TAPS_X * LANES];
                    if (!WIDENS_LATE) WIDEN_ROW
                    if (++next <= last) {
                        const int gap = SKIPS_ROWS && next == rows_end ? max(entry->end - TAPS_Y - next, 0) : 0;
                        next += gap;
                        EACH(b, BLOCKS) row[b] += (gap + 1) * row_bytes;
                        if (is_inside) { LOAD_ROW(true) } else { LOAD_ROW(false) }
                        if (!SKIPS_ROWS && next + AHEAD <= last)
                            EACH(s, STRIPS)
                                nd_prefetch(row[s * STRIP / BLOCK] + (AHEAD * row_bytes + (TAPS_Z - 1) * slice_bytes));
                    }
                    if (WIDENS_LATE) WIDEN_ROW
#if SPREAD
                    real filtered[RUN * LANES];
                    FILTER_ROW(filtered)
                    EACH(s, SPREAD) EACH(k, RUN * LANES) kept[s][k] = ADD_TAP(kept[s][k], shares[s], filtered[k]);
                    shares += SPREAD;
#else
                    // Registers cannot be indexed, so each row of the window has its own copy of the filter.
                    EACH(r, TAPS_Y) if (TAPS_Y == 1 || (slot & 1 << r)) FILTER_ROW(kept[r])
                    slot = slot >> (TAPS_Y - 1) ? 1 : slot << 1;
                    if (TAPS_Y == 1) BLEND_WINDOW
#endif
                }
#if SPREAD
                EACH(s, STRIPS) { NARROW(result[s], (kept[0] + s * STRIP * LANES), STRIP * LANES) }
                EACH(s, SPREAD) EACH(k, RUN * LANES) kept[s][k] = s < LEAD ? kept[(s + 1) % SPREAD][k] : 0;
                if (LEAD && y < 0) continue;
#else
                if (TAPS_Y > 1) BLEND_WINDOW
                down = *entry;
#endif
                EACH(s, STRIPS) {
                    $store
                }
                line += LINE_VECTORS * 16 / sizeof(piece);
            } while (++y < stop && (LINES > 1 || LEAD));
#if STORES_LINES
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me / TEAM < stop - done)
                write_line(output + me / TEAM * output_bytes, (local const uint*)(lines + me / TEAM * LINE_VECTORS),
                           width * sizeof(out_pixel), me % TEAM);
            barrier(CLK_LOCAL_MEM_FENCE);
#endif
            output += LINES * output_bytes;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
)";

/// NVIDIA's store of a `uint4` that is the first to leave the cache, so that the source stays there.
inline constexpr const char* ptx_streaming_store = R"ptx(
#define nd_stream(value, address) asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" \
    :: "l"(address), "r"((value).x), "r"((value).y), "r"((value).z), "r"((value).w))
)ptx";

/// Stores the item's strip `s`.
inline const char* strip_store_text(resize_store store) {
    if (store == resize_store::lines) return "EACH(k, PIECES) line[s * GROUP * PIECES + k] = result[s].pieces[k];";
    if (store == resize_store::strips)
        return "if (COLUMN(s * STRIP) < width) nd_stream(result[s].pieces[0], (global piece*)output + me + s * GROUP);";
    return R"(
EACH(p, STRIP) if (COLUMN(s * STRIP + p) < width)
    write_pixel((global out_pixel*)output + COLUMN(s * STRIP + p) * DESTINATION_STEP(g), &result[s].pixels[p]);
)";
}

inline std::string column_walk_source(const resize_variant& variant, const column_walk_policy& policy) {
    const bool stores_lines = variant.store == resize_store::lines;
    const index_t ahead = variant.spread > 0 ? policy.shrinking_rows_ahead : policy.rows_ahead;
    const index_t piece_bytes = codegen::word_bytes(variant.strip * variant.to.bytes, tuning::load_bytes);
    return fill(column_walk_skeleton, {{"words", resize_words(variant)},
                                       {"word_joining", codegen::word_joining(variant.accepts_ptx)},
                                       {"word_fetching", codegen::word_fetching},
                                       {"is_shifted", variant.is_shifted ? 1 : 0},
                                       {"stream", variant.streams ? ptx_streaming_store : codegen::cached_store},
                                       {"group", variant.group},
                                       {"strip", variant.strip},
                                       {"block", variant.block},
                                       {"spread", variant.spread},
                                       {"skips_rows", variant.skips_rows ? 1 : 0},
                                       {"ahead", ahead},
                                       {"stores_lines", stores_lines ? 1 : 0},
                                       {"lines", variant.rows},
                                       {"piece", codegen::word_name(piece_bytes)},
                                       {"write_line", stores_lines ? write_line_text : ""},
                                       {"store", strip_store_text(variant.store)}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
