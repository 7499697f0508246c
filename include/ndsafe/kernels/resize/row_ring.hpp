#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/vectors.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Filters a source row along z and x pixel by pixel, reading only its taps. It fetches those `ahead` lanes on.
inline constexpr const char* pixel_filter_skeleton = R"(
void begin_tile(const tile* part, const resize_geometry* g) {}

void filter_row(local real* restrict filtered, global const lane* row, long ahead, const tile* part,
                const resize_geometry* g) {
    for (long x = 0; x < part->width; ++x) {
        global const lane* const taps = row + part->columns[x] * SOURCE_STEP(*g) * LANES;
        EACH(u, TAPS_Z) nd_prefetch(taps + ahead + u * g->z.source_stride * LANES);
        pixel_reals sum = 0;
        EACH(u, TAPS_Z) EACH(t, TAPS_X) {
            const pixel_lanes tap = read_pixel(taps + (u * g->z.source_stride + t * SOURCE_STEP(*g)) * LANES);
            sum = ADD_TAP(sum, part->deep[u] * part->across[x * TAPS_X + t], widen_pixel(tap));
        }
        store_pixel(sum, filtered + x * LANES);
    }
}
)";

/// The same for a dense row in whole vectors: first along z into local memory, and from there along x by shuffles.
inline constexpr const char* shuffle_filter_skeleton = R"(
typedef $pick pick;
typedef $pick16 picks;

// How to make one vector of a filtered row. Each lane's first tap is among the RUN vectors from `start` on.
typedef struct {
    wide_reals weights[TAPS_X];
    picks firsts;
    int start;
} recipe;

#define RECIPES ((local recipe*)part->memory)
#define SOURCE_ROW ((local real*)(RECIPES + g->pitch / WIDE))
#define SOURCE_LANES ((part->columns[part->width - 1] + TAPS_X - part->columns[0]) * LANES)

wide_reals pick_lanes(wide_reals from, picks at) {
#ifdef __clang__ // this becomes one instruction where there is one, and PoCL's `shuffle` does not
    at &= (pick)(WIDE - 1);
    return (wide_reals)(from[at.s0], from[at.s1], from[at.s2], from[at.s3], from[at.s4], from[at.s5], from[at.s6],
                        from[at.s7], from[at.s8], from[at.s9], from[at.sa], from[at.sb], from[at.sc], from[at.sd],
                        from[at.se], from[at.sf]);
#else
    return shuffle(from, at);
#endif
}

void begin_tile(const tile* part, const resize_geometry* g) {
    for (int k = 0; k < (part->width * LANES + WIDE - 1) / WIDE * WIDE; ++k) {
        local recipe* const vector = RECIPES + k / WIDE;
        const int x = min(k / LANES, part->width - 1), start = (part->columns[x] - part->columns[0]) * LANES;
        if (k % WIDE == 0) vector->start = start;
        ((local pick*)&vector->firsts)[k % WIDE] = start + k % LANES - vector->start;
        EACH(t, TAPS_X) ((local real*)&vector->weights[t])[k % WIDE] = part->across[x * TAPS_X + t];
    }
    EACH(v, RUN) store_wide((wide_reals)0, SOURCE_ROW + SOURCE_LANES + v * WIDE); // loaded, though never picked
}

#define FILTER_ALONG_Z(width, k) { \
    width##_reals sum = 0; \
    EACH(u, TAPS_Z) sum = ADD_TAP(sum, deep[u], widen_##width(read_##width(lanes + u * slice_lanes + (k)))); \
    store_##width(sum, source_row + (k)); }

void filter_row(local real* restrict filtered, global const lane* row, long ahead, const tile* part,
                const resize_geometry* g) {
    global const lane* const lanes = row + part->columns[0] * LANES;
    local const recipe* const recipes = RECIPES;
    local real* const source_row = SOURCE_ROW;
    const long source_count = SOURCE_LANES, count = part->width * LANES, slice_lanes = g->z.source_stride * LANES;
    weight deep[TAPS_Z];
    EACH(u, TAPS_Z) deep[u] = TAPS_Z == 1 ? 1 : part->deep[u];
    if (source_count < WIDE) {
        for (long k = 0; k < source_count; k += LANES) FILTER_ALONG_Z(pixel, k)
    } else {
        global const lane* const later = lanes + ahead;
        for (long k = 0; k < source_count; k += WIDE) {
            EACH(u, TAPS_Z) nd_prefetch(later + u * slice_lanes + k);
            FILTER_ALONG_Z(wide, min(k, source_count - WIDE))
        }
    }

    for (long k = 0; k * WIDE < count; ++k) {
        const picks firsts = recipes[k].firsts;
        wide_reals sum = 0;
        EACH(t, TAPS_X) {
            local const real* const taps = source_row + recipes[k].start + t * LANES;
            wide_reals tap = 0;
            EACH(v, RUN) tap = firsts < (pick)(v * WIDE) ? tap : pick_lanes(load_wide(taps + v * WIDE), firsts);
            sum = ADD_TAP(sum, recipes[k].weights[t], tap);
        }
        store_wide(sum, filtered + k * WIDE);
    }
}
)";

/// Each group is one item, which takes a tile of the output row by row. It filters each source row along x and z
/// once, into a ring of TAPS_Y rows that stays in the cache, and makes output rows from those in wide vectors.
inline constexpr const char* row_ring_skeleton = R"(
$vectors

typedef struct {
    int width;
    global const int* columns;
    global const weight* across;
    global const weight* deep;
    local real* memory; // for the filter's own use
} tile;

$filter

// A cache line, or two of doubles.
typedef union {
    wide_out_lanes vectors[sizeof(wide_out_lanes) < sizeof(uint16) ? sizeof(uint16) / sizeof(wide_out_lanes) : 1];
    uint16 lines[sizeof(wide_out_lanes) > sizeof(uint16) ? sizeof(wide_out_lanes) / sizeof(uint16) : 1];
} block;
#define BLOCK_LANES (long)(sizeof(block) / sizeof(out_lane))

$stream
#define BLEND(width, k) \
    width##_reals sum = 0; \
    EACH(t, TAPS_Y) sum = ADD_TAP(sum, down[t], load_##width(rows[t] + (k)));

// Writes less than a block. It keeps off the lines beside it, as a line that takes both kinds of store is very slow.
#define WRITE_RAGGED(from, to) { \
    long k = (from); \
    for (; k + WIDE <= (to); k += WIDE) { \
        BLEND(wide, k) \
        write_wide(narrow_wide(sum), lanes + k); \
    } \
    if (k < (to)) { \
        const long start = min(k, count - WIDE); \
        BLEND(wide, start) \
        const union { wide_out_lanes vector; out_lane at[WIDE]; } rest = {narrow_wide(sum)}; \
        EACH(l, WIDE - 1) if (l < (to) - k) lanes[k + l] = rest.at[k - start + l]; \
    } }

#define WRITE_BLOCKS(narrow) \
    for (long k = begin; k < end; k += BLOCK_LANES) { \
        block result; \
        EACH(v, BLOCK_LANES / WIDE) { \
            BLEND(wide, k + v * WIDE) \
            result.vectors[v] = narrow(sum); \
        } \
        EACH(v, sizeof result / sizeof(uint16)) nd_stream(result.lines[v], (global uint16*)(lanes + k) + v); \
    }

// Dividing by alpha takes half as long again as all the rest. Most of most images is opaque, and there the weights can
// do it. OPAQUE is the alpha of such pixels, or 0 if they are not looked for.
#define OPAQUE (real)$opaque

// Whether every alpha in a filtered row is OPAQUE, within the rounding error of its sum.
bool is_opaque(local const real* row, long count) {
    if (OPAQUE == 0 || count < WIDE) return false;
    union { wide_reals vector; real at[WIDE]; } least = {load_wide(row + count - WIDE)}, most = least;
    for (long k = 0; k < count - WIDE; k += WIDE) {
        const wide_reals sums = load_wide(row + k);
        least.vector = sums < least.vector ? sums : least.vector;
        most.vector = sums > most.vector ? sums : most.vector;
    }
    const real error = 2 * FLT_EPSILON * OPAQUE;
    bool result = true;
    EACH(k, WIDE) if (k % LANES == LANES - 1) result &= least.at[k] >= OPAQUE - error && most.at[k] <= OPAQUE + error;
    return result;
}

KERNEL(out_lane, lane, local wide_reals* memory) {
    local real* const ring = (local real*)memory;
    for (uint task = get_global_id(0); task < g.tasks; task += get_global_size(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, bottom = min(top + g.y.tile, g.y.size);
        const int left = task % g.tasks_across * g.x.tile;
        const tile part = {min(g.x.tile, g.x.size - left), &FIRST(x, left), WEIGHTS(x, left, TAPS_X),
                           WEIGHTS(z, z, TAPS_Z), ring + TAPS_Y * g.pitch};
        const long count = part.width * LANES;
        global const lane* const slice = source + (g.source_offset + FIRST(z, z) * g.z.source_stride) * LANES;
        begin_tile(&part, &g);
        int next = 0;        // the first source row that has not been in the ring
        int opaque_from = 0; // the rows that have been there since this one are all opaque

        for (int y = top; y < bottom; ++y) {
            const int first = FIRST(y, y);
            // The rows that a later output will need are fetched meanwhile.
            const long ahead = max(FIRST(y, min(y + 1, bottom - 1)) - first, $ahead) * g.y.source_stride * LANES;
            for (next = max(next, first); next < first + TAPS_Y; ++next) {
                local real* const filtered = ring + next % TAPS_Y * g.pitch;
                filter_row(filtered, slice + next * g.y.source_stride * LANES, ahead, &part, &g);
                if (!is_opaque(filtered, count)) opaque_from = next + 1;
            }

            local const real* rows[TAPS_Y];
            weight down[TAPS_Y];
            EACH(t, TAPS_Y) {
                rows[t] = ring + (uint)(first + t) % TAPS_Y * g.pitch;
                down[t] = WEIGHTS(y, y, TAPS_Y)[t];
            }
            global out_lane* const lanes = destination + (g.destination_offset + z * g.z.destination_stride +
                                                      y * g.y.destination_stride + left * DESTINATION_STEP(g)) * LANES;
            if (DESTINATION_STEP(g) != 1 || count < WIDE) {
                for (long x = 0; x < part.width; ++x) {
                    BLEND(pixel, x * LANES)
                    write_pixel(narrow_pixel(sum), lanes + x * DESTINATION_STEP(g) * LANES);
                }
                continue;
            }

            const long begin = min((long)(-(size_t)lanes % sizeof(uint16) / sizeof(out_lane)), count);
            const long end = count - (count - begin) % BLOCK_LANES;
            // Stores to the ragged ends go through the cache, and would hold up the others while they miss it.
            global const out_lane* const later = lanes + $ahead * g.y.destination_stride * LANES;
            nd_prefetch(later);
            nd_prefetch(later + count - 1);
            WRITE_RAGGED(0, begin)
            if (OPAQUE != 0 && first >= opaque_from) {
                wide_reals down[TAPS_Y];
                EACH(t, TAPS_Y) down[t] = (real)WEIGHTS(y, y, TAPS_Y)[t] / alphas_wide((wide_reals)OPAQUE);
                WRITE_BLOCKS(round_wide)
            } else {
                WRITE_BLOCKS(narrow_wide)
            }
            WRITE_RAGGED(end, count)
        }
    }
}
)";

/// The alpha of an opaque pixel of 8- or 16-bit unsigned lanes, or else 0.
inline index_t opaque_alpha(const resize_variant& variant) {
    const bool is_image = variant.to.kind == type_kind::unsigned_integer && variant.to.lane_bytes < 4;
    return variant.alpha.divides && is_image ? (index_t{1} << (8 * variant.to.lane_bytes)) - 1 : 0;
}

inline std::string row_ring_source(const resize_variant& variant, const cpu_resize_policy& policy) {
    const std::string pick = codegen::scalar_name(type_kind::unsigned_integer, variant.real_bytes());
    const char* const filter = variant.run == 0 ? pixel_filter_skeleton : shuffle_filter_skeleton;
    return fill(row_ring_skeleton, {{"vectors", resize_vectors(variant)},
                                    {"filter", fill(filter, {{"pick", pick}})},
                                    {"opaque", opaque_alpha(variant)},
                                    {"ahead", policy.ring_rows_ahead},
                                    {"stream", variant.streams ? codegen::streaming_store : codegen::cached_store}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
