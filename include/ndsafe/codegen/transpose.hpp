#pragma once

#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/codegen/streaming.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/layout.hpp>

#include <cstdint>
#include <string>

// Kernels that copy from a view that is fastest along y to one that is fastest along x, a tile at a time.

namespace ndsafe::detail {

/// All that the text of a transpose depends on.
struct transpose_variant {
    bool is_cpu = false;
    index_t word_bytes = 4;
    index_t words = 1;  // in an element
    index_t square = 1; // on a GPU, the side of the squares of narrow elements that move together, a word to a row
    index_t width = 1;  // of a tile
    index_t height = 1;
    index_t group = 1;
    bool is_dense = true; // `to` along x, and `from` along y
    bool streams = false; // stores bypass the cache

    constexpr bool operator==(const transpose_variant&) const = default;
};

/// The argument of a transpose. The device has a struct of the same layout.
struct transpose_geometry {
    layout to, from;
    std::uint32_t tasks_across, tasks_down, tasks, unused = 0;
};

inline constexpr const char* transpose_skeleton = R"(
#define WIDTH $width
#define HEIGHT $height
#define GROUP $group
#define IS_DENSE $is_dense
#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); ++k)
#define TO(x, y) corner_to[(x) * (IS_DENSE ? 1 : g.to.stride[0]) + (y) * g.to.stride[1]]
#define FROM(x, y) corner_from[(x) * g.from.stride[0] + (y) * (IS_DENSE ? 1 : g.from.stride[1])]

typedef $word word;
typedef $element element;
typedef struct { long offset, extent[3], stride[3]; } layout;
typedef struct { layout to, from; uint tasks_across, tasks_down, tasks, unused; } geometry;

$helpers

kernel void transpose(global element* restrict to, global const element* restrict from, const geometry g) {
    $tile
    for (uint task = get_group_id(0); task < g.tasks; task += get_num_groups(0)) {
        // A CPU goes on along the source's rows, which its prefetcher has begun; a GPU along the destination's.
        const uint across = $is_cpu ? task / g.tasks_down % g.tasks_across : task % g.tasks_across;
        const uint down = $is_cpu ? task % g.tasks_down : task / g.tasks_across % g.tasks_down;
        const long left = (long)across * WIDTH, top = (long)down * HEIGHT, z = task / (g.tasks_across * g.tasks_down);
        const int width = min(g.to.extent[0] - left, (long)WIDTH), height = min(g.to.extent[1] - top, (long)HEIGHT);
        global element* const corner_to =
            to + g.to.offset + left * g.to.stride[0] + top * g.to.stride[1] + z * g.to.stride[2];
        global const element* const corner_from =
            from + g.from.offset + left * g.from.stride[0] + top * g.from.stride[1] + z * g.from.stride[2];
        $move
    }
}
)";

/// An odd pitch spreads each column of the tile over the banks of local memory.
inline constexpr const char* gpu_transpose_tile = "local cell tile[WIDTH][HEIGHT | 1];";

inline constexpr const char* gpu_transpose_helpers = R"(
#define SQUARE $square
typedef struct __attribute__((aligned(SQUARE * sizeof(word)))) { element rows[SQUARE]; } cell;

cell read_cell(global const element* first, long stride) {
    cell held;
    EACH(row, SQUARE) held.rows[row] = first[row * (stride / SQUARE)];
#if SQUARE > 1 // swap the quarters off the diagonal, and then theirs
    EACH(round, SQUARE / 2) EACH(row, SQUARE) {
        const int gap = SQUARE / 2 >> round, bits = 16 >> round;
        const word mask = round == 0 ? 0x0000ffff : 0x00ff00ff, upper = held.rows[row], lower = held.rows[row | gap];
        if (row & gap) continue;
        held.rows[row] = (upper & mask) | (lower << bits & ~mask);
        held.rows[row | gap] = (upper >> bits & mask) | (lower & ~mask);
    }
#endif
    return held;
}

void write_cell(global element* first, long stride, cell held) {
    EACH(row, SQUARE) first[row * (stride / SQUARE)] = held.rows[row];
}

#define TURNS ((WIDTH * HEIGHT + GROUP - 1) / GROUP)

// Deals out the tile with `fast` varying fastest. Spelt like this, most of the arithmetic is constant.
#define FOR_TURNS(fast, slow, SIZE, action) EACH(turn, TURNS) { \
    const uint me = get_local_id(0), k = me + turn * GROUP; \
    const int fast = GROUP % SIZE == 0 ? me % SIZE : k % SIZE; \
    const int slow = GROUP % SIZE == 0 ? me / SIZE + turn * (GROUP / SIZE) : k / SIZE; \
    if (is_whole || (x < width && y < height)) action; }

// All loads are in flight before the first is used.
#define MOVE_TILE { \
    cell held[TURNS]; \
    FOR_TURNS(y, x, HEIGHT, held[turn] = read_cell(&FROM(x, y), g.from.stride[0])) \
    FOR_TURNS(y, x, HEIGHT, tile[x][y] = held[turn]) \
    barrier(CLK_LOCAL_MEM_FENCE); \
    FOR_TURNS(x, y, WIDTH, write_cell(&TO(x, y), g.to.stride[1], tile[x][y])) }
)";

inline constexpr const char* gpu_transpose_move = R"(
if (width == WIDTH && height == HEIGHT && WIDTH * HEIGHT % GROUP == 0) {
    const bool is_whole = true;
    MOVE_TILE
} else {
    const bool is_whole = false;
    MOVE_TILE
}
barrier(CLK_LOCAL_MEM_FENCE);
)";

inline constexpr const char* cpu_transpose_tile = "element tile[HEIGHT][WIDTH];";

inline constexpr const char* cpu_transpose_helpers = R"cl(
$stream
$prefetch
// Left to itself, the compiler turns strided loops into vector gathers, which are slower.
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable)")

#if $has_blocks && defined(__clang__)
#define BLOCK 16
#define HALF(v, k) v[k], v[k + 2], v[k + 4], v[k + 6], v[k + 8], v[k + 10], v[k + 12], v[k + 14]
#define ALTERNATE(a, b, k) ($word16)(HALF(a, k), HALF(b, k)) // not `.even` and `.odd`, on which Oclgrind crashes
typedef $word16 __attribute__((aligned(1))) block_row;

// Four rounds of parting even lanes from odd ones transpose 16 vectors.
void move_block(element* to, global const element* from, long stride) {
    $word16 rows[BLOCK], next[BLOCK];
    EACH(k, BLOCK) nd_prefetch((global const char*)(from + k * stride + HEIGHT)); // for the next tile
    EACH(k, BLOCK) rows[k] = *(global const block_row*)(from + k * stride);
    EACH(round, 4) {
        EACH(k, BLOCK / 2) {
            next[k] = ALTERNATE(rows[2 * k], rows[2 * k + 1], 0);
            next[k + BLOCK / 2] = ALTERNATE(rows[2 * k], rows[2 * k + 1], 1);
        }
        EACH(k, BLOCK) rows[k] = next[k];
    }
    EACH(k, BLOCK) *(block_row*)(to + k * WIDTH) = rows[k];
}
#endif

// Writes as much of a row as it can in whole cache lines.
void write_row(global word* to, const word* from, int count) {
    const int line = sizeof(uint16) / sizeof(word);
    const int begin = min((int)(-(size_t)to % sizeof(uint16) / sizeof(word)), count);
    int k = 0;
    for (; k < begin; ++k) to[k] = from[k];
    for (; k + line <= count; k += line) {
        union { word words[sizeof(uint16) / sizeof(word)]; uint16 all; } held;
        EACH(w, sizeof(uint16) / sizeof(word)) held.words[w] = from[k + w];
        nd_stream(held.all, (global uint16*)(to + k));
    }
    for (; k < count; ++k) to[k] = from[k];
}
)cl";

inline constexpr const char* cpu_transpose_move = R"(
#ifdef BLOCK
if (width >= BLOCK && height >= BLOCK) {
    // The last block of each axis overlaps the one before it.
    for (int x = 0; x < width; x += BLOCK)
        for (int y = 0; y < height; y += BLOCK) {
            const int block_x = min(x, width - BLOCK), block_y = min(y, height - BLOCK);
            move_block(&tile[block_y][block_x], &FROM(block_x, block_y), g.from.stride[0]);
        }
} else
#endif
if (WIDTH < HEIGHT) {
    for (long x = 0; x < width; ++x) SCALAR_LOOP for (long y = 0; y < height; ++y) tile[y][x] = FROM(x, y);
} else {
    for (long y = 0; y < height; ++y) SCALAR_LOOP for (long x = 0; x < width; ++x) tile[y][x] = FROM(x, y);
}
if (IS_DENSE && g.to.stride[1] == WIDTH && width == WIDTH) {
    write_row((global word*)corner_to, (const word*)tile, WIDTH * height * $words);
} else if (IS_DENSE) {
    for (long y = 0; y < height; ++y) write_row((global word*)&TO(0, y), (const word*)tile[y], width * $words);
} else {
    for (long y = 0; y < height; ++y) SCALAR_LOOP for (long x = 0; x < width; ++x) TO(x, y) = tile[y][x];
}
)";

NDSAFE_DETAIL_COLD_BEGIN

inline std::string transpose_source(const transpose_variant& variant) {
    const char* const word = codegen::word_name(variant.word_bytes);
    const bool has_blocks = variant.is_dense && variant.words == 1 && variant.word_bytes <= 8;
    const std::string helpers = fill(variant.is_cpu ? cpu_transpose_helpers : gpu_transpose_helpers,
                                     {{"stream", variant.streams ? codegen::streaming_store : codegen::cached_store},
                                      {"prefetch", codegen::prefetching},
                                      {"has_blocks", has_blocks},
                                      {"square", variant.square},
                                      {"word", variant.word_bytes == 8 ? "ulong" : word}});
    return fill(transpose_skeleton,
                {{"width", variant.width},
                 {"height", variant.height},
                 {"group", variant.group},
                 {"is_dense", variant.is_dense},
                 {"word", word},
                 {"element", variant.words == 1 ? "word" : text("struct { word at[", variant.words, "]; }")},
                 {"is_cpu", variant.is_cpu},
                 {"helpers", helpers},
                 {"tile", variant.is_cpu ? cpu_transpose_tile : gpu_transpose_tile},
                 {"move", fill(variant.is_cpu ? cpu_transpose_move : gpu_transpose_move, {{"words", variant.words}})}});
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
