#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/resize/vectors.hpp>

#include <cstddef>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Each group is one item, which takes a tile of the output row by row. It first shrinks the source along y and z into
/// local memory, where whole vectors share one weight, which leaves far less for the slower pass along x. That takes as
/// many taps at once as fill a vector, so its table is padded to a multiple of them. Source rows must be dense.
inline constexpr const char* single_row_skeleton = R"(
$vectors
$quad_vectors
$weight_moves

#define CHAINS 4 // of sums, which share each weight and keep the multipliers busy

#define SHRINK(width, chains, place) { \
    width##_reals sums[chains] = {0}; \
    for (int u = 0; u < (TAPS_Z == 1 ? 1 : g.z.taps); ++u) { \
        global const lane* at = corner + u * slice_lanes; \
        width##_reals parts[chains] = {0}; \
        for (int t = 0; t < g.y.taps; ++t, at += row_lanes) { \
            if (t >= g.y.taps - fresh) \
                EACH(line, sizeof(lane)) nd_prefetch((global const char*)(at + ahead + k) + 64 * line); \
            EACH(c, chains) parts[c] = ADD_TAP(parts[c], down[t], widen_##width(read_##width(at + (place)))); \
        } \
        EACH(c, chains) sums[c] = TAPS_Z == 1 ? parts[c] : ADD_TAP(sums[c], deep[u], parts[c]); \
    } \
    EACH(c, chains) store_##width(sums[c], shrunk + (place)); }

// Lanes are picked one by one, which compilers turn into shuffles. Oclgrind takes wide swizzles for uninitialised.
#define QUAD(v, a, b, c, d) (quad_reals)(v.s##a, v.s##b, v.s##c, v.s##d)

// The weight of each lane's tap.
wide_reals lane_weights(global const weight* taps) {
    const wide_reals v = read_weights(taps);
    return (wide_reals)($each_weight);
}

// Stores the sum of the pixels in a vector. It may overwrite one lane more.
void store_total(wide_reals v, local real* at) {
#if LANES == 3
    store_quad((QUAD(v, 0, 1, 2, 3) + QUAD(v, 3, 4, 5, 6)) + (QUAD(v, 6, 7, 8, 9) + QUAD(v, 9, a, b, c)) +
               QUAD(v, c, d, e, f), at);
#elif LANES == 16
    store_pixel(v, at);
#else
    const quad_reals even = QUAD(v, 0, 1, 2, 3) + QUAD(v, 8, 9, a, b), odd = QUAD(v, 4, 5, 6, 7) + QUAD(v, c, d, e, f);
    const quad_reals quad = even + odd;
    store_pixel($total, at);
#endif
}

KERNEL(out_lane, lane, local wide_reals* memory) {
    local real* const restrict shrunk = (local real*)memory;
    local real* const restrict means = shrunk + g.pitch;
    const long row_lanes = g.y.source_stride * LANES, slice_lanes = g.z.source_stride * LANES;
    for (uint task = get_global_id(0); task < g.tasks; task += get_global_size(0)) {
        const uint band = task / g.tasks_across, z = band / g.tasks_down;
        const int top = band % g.tasks_down * g.y.tile, bottom = min(top + g.y.tile, g.y.size);
        const int left = task % g.tasks_across * g.x.tile, width = min(g.x.tile, g.x.size - left);
        global const int* const columns = &FIRST(x, left);
        const long begin = columns[0], count = (columns[width - 1] + g.x.window - begin) * LANES;
        global const lane* const slice = source + (g.source_offset + begin) * LANES + FIRST(z, z) * slice_lanes;
        global const weight* const deep = WEIGHTS(z, z, g.z.taps);
        store_wide((wide_reals)0, shrunk + count); // under the padding of the taps

        for (int y = top; y < bottom; ++y) {
            global const lane* const corner = slice + FIRST(y, y) * row_lanes;
            global const weight* const down = WEIGHTS(y, y, g.y.taps);
            // The rows that the next output adds are fetched meanwhile.
            const int fresh = FIRST(y, min(y + 1, bottom - 1)) - FIRST(y, y);
            const long ahead = fresh * row_lanes;
            if (count < WIDE) {
                for (long k = 0; k < count; k += LANES) SHRINK(pixel, 1, k)
            } else {
                for (long k = 0; k < count; k += CHAINS * WIDE) SHRINK(wide, CHAINS, min(k + c * WIDE, count - WIDE))
            }

            global const weight* across = WEIGHTS(x, left, g.x.taps);
            for (long x = 0; x < width; ++x) {
                local const real* taps = shrunk + (columns[x] - begin) * LANES;
                wide_reals sum = 0;
                _Pragma("unroll 1") for (int turn = 0; turn < (RUN > 0 ? RUN : g.x.taps / (WIDE / LANES)); ++turn) {
                    sum = ADD_TAP(sum, lane_weights(across), load_wide(taps));
                    across += WIDE / LANES;
                    taps += WIDE / LANES * LANES;
                }
                store_total(sum, means + x * LANES);
            }

            global out_lane* const output =
                destination + (g.destination_offset + z * g.z.destination_stride + y * g.y.destination_stride +
                               left * DESTINATION_STEP(g)) * LANES;
            const long last = width * LANES - WIDE;
            if (DESTINATION_STEP(g) != 1 || last < 0) {
                for (long x = 0; x < width; ++x)
                    write_pixel(narrow_pixel(load_pixel(means + x * LANES)), output + x * DESTINATION_STEP(g) * LANES);
            } else {
                for (long k = 0; k < last + WIDE; k += WIDE)
                    write_wide(narrow_wide(load_wide(means + min(k, last))), output + min(k, last));
            }
        }
    }
}
)";

inline std::string single_row_source(const resize_variant& variant) {
    const std::string digits = "0123456789abcdef";
    std::string each_weight;
    for (index_t lane = 0; lane < widest_vector; ++lane)
        each_weight +=
            text(lane == 0 ? "v.s" : ", v.s", digits.substr(static_cast<std::size_t>(lane / variant.lanes), 1));
    const char* const total = variant.lanes == 8   ? "(pixel_reals)(even, odd)"
                              : variant.lanes == 4 ? "quad"
                              : variant.lanes == 2 ? "quad.lo + quad.hi"
                                                   : "(quad.s0 + quad.s2) + (quad.s1 + quad.s3)";
    return fill(single_row_skeleton,
                {{"vectors", resize_vectors(variant)},
                 {"quad_vectors", vectors_of(variant, "quad", 4)},
                 {"weight_moves",
                  vector_moves({"global", "real", "real", "read_weights", "write_weights"}, "wide", widest_vector)},
                 {"total", total},
                 {"each_weight", each_weight}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
