#pragma once

#include <ndsafe/codegen/resize/prelude.hpp>
#include <ndsafe/codegen/resize/tuning.hpp>
#include <ndsafe/codegen/streaming.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

// A GPU moves a byte no faster than a word, so its resize kernels move narrow lanes in words, and take those apart in
// registers.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline constexpr const char* resize_words_skeleton = R"(
$prelude
$stream

#define IS_SHIFTED $is_shifted
#define WORD_LANES (int)(sizeof(word) / sizeof(lane))
#define DIVIDE_UP(a, b) (((a) + (b) - 1) / (b))

// The weights of neighbouring outputs are adjacent, so those of one output are TAP_STEP apart.
#define TAP_STEP $interleaved
#define WEIGHTS(a, position, count) \
    (weights + (g.a.weights_at + ((position) & -TAP_STEP) * (count) + ((position) & TAP_STEP - 1)))

typedef $word word;
typedef $held held_word; // in a register
typedef $unit unit;
typedef struct { unit units[LANES * sizeof(lane) / sizeof(unit)]; } pixel;

// The four bytes that start `bytes` % 4 into `low`.
uint join_words(uint low, uint high, uint bytes) {
    $join
}

#if IS_SHIFTED
#define WORD_AT(low, high, address) join_words(low, high, (size_t)(address))
#else
#define WORD_AT(low, high, address) (low)
#endif

real widen_lane(held_word from, int k) {
    $widen
}

// Narrows as many values as fill 32 bits. Wider lanes do not use it.
uint narrow_word(const real* values) {
    $narrow
}

#define NARROW(result, values, count) \
    if (sizeof(lane) < 4 && (count) * sizeof(lane) % 4 == 0) { \
        EACH(w, (count) * sizeof(lane) / 4) result.words[w] = narrow_word(values + w * 4 / sizeof(lane)); \
    } else { \
        EACH(l, count) result.lanes[l] = narrow_one(values[l]); \
    }

// Where a buffer's whole words end, and what bytes it has after them.
typedef struct {
    global const word* at;
    word rest;
} buffer_end;

buffer_end end_of(global const void* buffer, long bytes) {
    buffer_end end = {(global const word*)buffer + (ulong)bytes / sizeof(word), 0};
#if IS_SHIFTED
    EACH(k, 3) if (k < (bytes & 3)) end.rest |= (uint)((global const uchar*)end.at)[k] << 8 * k;
#endif
    return end;
}

// Volatile keeps compilers from merging this with the loads that need no test.
word read_before(global const volatile word* at, buffer_end end) { return at < end.at ? *at : end.rest; }

global const word* word_holding(global const void* at) {
    return IS_SHIFTED ? (global const word*)((size_t)at & ~(size_t)3) : (global const word*)at;
}

// Starts to bring a line into the cache that all compute units share.
void fetch_early(global const void* at) {
    $fetch_early
}
)";

/// NVIDIA's store of a `uint4` that is the first to leave the cache, so that the source stays there.
inline constexpr const char* ptx_streaming_store = R"ptx(
#define nd_stream(value, address) asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" \
    :: "l"(address), "r"((value).x), "r"((value).y), "r"((value).z), "r"((value).w))
)ptx";

/// The body of `widen_lane`. NVIDIA converts a narrow integer at an eighth of the rate at which it multiplies.
inline const char* lane_widening(const resize_variant& variant) {
    if (variant.lane_bytes >= 4) return "return widen_one(from);";
    if (!variant.blends && variant.word_bytes == variant.lane_bytes) return "return from;";
    if (!variant.accepts_ptx || !variant.blends) return "return widen_one((lane)(from >> 8 * sizeof(lane) * k));";
    if (variant.reads_subnormals())
        return R"ptx(
uint bits = from;
if (WORD_LANES > 1)
    asm("prmt.b32 %0, %0, 0, %1;" : "+r"(bits) : "r"(sizeof(lane) == 1 ? 0x4440 + k : 0x4410 + 0x22 * k));
return as_float(bits);
)ptx";
    return R"ptx(
int bits = from;
asm("prmt.b32 %0, %0, 0, %1;" : "+r"(bits) : "r"(sizeof(lane) == 1 ? 0x8880 + 0x1111 * k : 0x9910 + 0x2222 * k));
return bits;
)ptx";
}

/// The body of `narrow_word`. NVIDIA's assembler makes one instruction of each pair of bytes.
inline std::string word_narrowing(const resize_variant& variant) {
    if (variant.lane_bytes >= 4) return "return 0;";
    if (!variant.blends)
        return R"(
uint bits = 0;
EACH(l, 4 / sizeof(lane)) bits += values[l] << 8 * sizeof(lane) * l;
return bits;
)";
    if (!variant.accepts_ptx)
        return R"(
uint bits = 0;
EACH(l, 4 / sizeof(lane))
    bits |= (narrow_one(values[l]) & (1u << 8 * sizeof(lane)) - 1) << 8 * sizeof(lane) * l;
return bits;
)";
    const char* const bytes = R"ptx(
asm("cvt.pack.sat.$s8.s32.b32 %0, %1, %2, 0;" : "=r"(bits) : "r"(whole[3]), "r"(whole[2]));
asm("cvt.pack.sat.$s8.s32.b32 %0, %1, %2, %0;" : "+r"(bits) : "r"(whole[1]), "r"(whole[0]));
)ptx";
    const char* const shorts =
        R"ptx(asm("cvt.pack.sat.$s16.s32 %0, %1, %2;" : "=r"(bits) : "r"(whole[1]), "r"(whole[0]));)ptx";
    const char* const sign = variant.lane_kind == type_kind::signed_integer ? "s" : "u";
    return fill(R"ptx(
int whole[4 / sizeof(lane)];
EACH(l, 4 / sizeof(lane)) asm("cvt.rni.s32.f32 %0, %1;" : "=r"(whole[l]) : "f"(values[l]));
uint bits;
$pack
return bits;
)ptx",
                {{"pack", fill(variant.lane_bytes == 1 ? bytes : shorts, {{"s", sign}})}});
}

/// The prelude of the kernels for GPUs.
inline std::string resize_words(const resize_variant& variant) {
    const char* const join =
        variant.accepts_ptx ? R"ptx(asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(bytes)); return low;)ptx"
                            : "return upsample(high, low) >> 8 * (bytes & 3);";
    return fill(resize_words_skeleton,
                {{"prelude", resize_prelude(variant)},
                 {"stream", variant.streams ? ptx_streaming_store : codegen::cached_store},
                 {"is_shifted", variant.is_shifted ? 1 : 0},
                 {"word", variant.lane_bytes >= 4 ? "lane" : codegen::word_name(variant.word_bytes)},
                 {"held", variant.lane_bytes >= 4 ? "lane" : "uint"},
{"interleaved", interleaved_outputs},
{"unit", codegen::word_name(variant.alignment)},
                 {"join", join},
{"fetch_early", variant.accepts_ptx ? R"ptx(asm volatile("prefetch.global.L2 [%0];" :: "l"(at));)ptx" : ""},
                 {"widen", lane_widening(variant)},
                 {"narrow", word_narrowing(variant)}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
