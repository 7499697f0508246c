#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/resize/alpha.hpp>
#include <ndsafe/kernels/resize/prelude.hpp>
#include <ndsafe/opencl/names.hpp>

#include <string>

// A GPU moves a byte no faster than a word, so its resize kernels move narrow lanes in words, and take those apart in
// registers.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline constexpr const char* resize_words_skeleton = R"(
$prelude

#define WORD_LANES (int)(sizeof(word) / sizeof(lane))
#define DIVIDE_UP(a, b) (((a) + (b) - 1) / (b))

// The weights of neighbouring entries are adjacent, so those of one entry are TAP_STEP apart.
#define TAP_STEP $interleaved
#define WEIGHTS(a, entry, count) \
    (weights + (g.a.weights_at + ((entry) & -TAP_STEP) * (count) + ((entry) & (TAP_STEP - 1))))

typedef $word word;
typedef $held held_word; // in a register
typedef $unit unit;
typedef $out_unit out_unit;
typedef struct { unit units[LANES * sizeof(lane) / sizeof(unit)]; } pixel;
typedef struct { out_unit units[LANES * sizeof(out_lane) / sizeof(out_unit)]; } out_pixel;

// Starts to bring a line into the cache that all compute units share.
void nd_prefetch(global const void* at) {
    $nd_prefetch
}

real widen_lane(held_word from, int k) {
    $widen
}

$multiplication
$division

out_lane narrow_lane(real value) { return $narrow_lane(value); }

// Narrows as many values as fill 32 bits.
uint narrow_word(const real* values) {
    uint bits = 0;
    $narrow_word
    return bits;
}

// Oclgrind takes the copy of a whole struct out of a larger union for uninitialised.
void write_pixel(global out_pixel* at, const out_pixel* value) {
    EACH(k, sizeof(out_pixel) / sizeof(out_unit)) at->units[k] = value->units[k];
}

#define NARROW(result, values, count) \
    DIVIDE_BY_ALPHA(values, count) \
    if (sizeof(out_lane) < 4 && (count) * sizeof(out_lane) % 4 == 0) { \
        EACH(w, (count) * sizeof(out_lane) / 4) result.words[w] = narrow_word(values + w * 4 / sizeof(out_lane)); \
    } else { \
        EACH(l, count) result.lanes[l] = narrow_lane(values[l]); \
    }
)";

/// The body of `widen_lane`. NVIDIA converts a narrow integer at an eighth of the rate at which it multiplies.
inline const char* lane_widening(const resize_variant& variant) {
    if (variant.from.lane_bytes >= 4) return "return from;";
    if (variant.from.is_half()) return "return nd_half_to_float(from >> 16 * k);";
    if (variant.reads_subnormals())
        return R"ptx(
if (WORD_LANES > 1)
    asm("prmt.b32 %0, %0, 0, %1;" : "+r"(from) : "r"(sizeof(lane) == 1 ? 0x4440 + k : 0x4410 + 0x22 * k));
return as_float(from);
)ptx";
    if (variant.accepts_ptx && variant.blends)
        return R"ptx(
asm("prmt.b32 %0, %0, 0, %1;" : "+r"(from) : "r"(sizeof(lane) == 1 ? 0x8880 + 0x1111 * k : 0x9910 + 0x2222 * k));
return as_int(from);
)ptx";
    const bool is_whole = !variant.blends && variant.word_bytes == variant.from.lane_bytes;
    return is_whole ? "return from;" : "return (lane)(from >> 8 * sizeof(lane) * k);";
}

/// The function that `narrow_lane` calls, if it needs one.
inline std::string lane_narrowing(const resize_variant& variant) {
    if (variant.to.is_half()) return "nd_to_half";
    return variant.blends && !variant.to.is_floating() ? text("convert_", lane_name(variant.to), "_sat_rte") : "";
}

/// The statements of `narrow_word`. NVIDIA's assembler makes one instruction of each pair of bytes.
inline std::string word_narrowing(const resize_variant& variant) {
    if (variant.to.lane_bytes >= 4) return "";
    if (!variant.blends) return "EACH(l, 4 / sizeof(out_lane)) bits += values[l] << 8 * sizeof(out_lane) * l;";
    if (!variant.accepts_ptx || variant.to.is_half())
        return R"(
const uint width = 8 * sizeof(out_lane);
EACH(l, 32 / width) bits |= (narrow_lane(values[l]) & ((1u << width) - 1)) << width * l;
)";
    const char* const bytes = R"ptx(
asm("cvt.pack.sat.$s8.s32.b32 %0, %1, %2, 0;" : "=r"(bits) : "r"(whole[3]), "r"(whole[2]));
asm("cvt.pack.sat.$s8.s32.b32 %0, %1, %2, %0;" : "+r"(bits) : "r"(whole[1]), "r"(whole[0]));
)ptx";
    const char* const shorts =
        R"ptx(asm("cvt.pack.sat.$s16.s32 %0, %1, %2;" : "=r"(bits) : "r"(whole[1]), "r"(whole[0]));)ptx";
    const char* const sign = variant.to.kind == type_kind::signed_integer ? "s" : "u";
    return fill(R"ptx(
int whole[4 / sizeof(out_lane)];
EACH(l, 4 / sizeof(out_lane)) asm("cvt.rni.s32.f32 %0, %1;" : "=r"(whole[l]) : "f"(values[l]));
$pack
)ptx",
                {{"pack", fill(variant.to.lane_bytes == 1 ? bytes : shorts, {{"s", sign}})}});
}

/// The prelude of the kernels for GPUs.
inline std::string resize_words(const resize_variant& variant) {
    const char* const ptx_fetch = R"ptx(asm volatile("prefetch.global.L2 [%0];" :: "l"(at));)ptx";
    const bool is_wide = variant.from.lane_bytes >= 4;
    return fill(resize_words_skeleton, {{"prelude", resize_prelude(variant)},
                                        {"interleaved", interleaved_entries},
                                        {"word", is_wide ? "lane" : codegen::word_name(variant.word_bytes)},
                                        {"held", is_wide ? "lane" : "uint"},
                                        {"unit", codegen::word_name(variant.from.alignment)},
                                        {"out_unit", codegen::word_name(variant.to.alignment)},
                                        {"nd_prefetch", variant.accepts_ptx ? ptx_fetch : ""},
                                        {"widen", lane_widening(variant)},
                                        {"multiplication", lane_multiplication(variant)},
                                        {"division", lane_division(variant)},
                                        {"narrow_lane", lane_narrowing(variant)},
                                        {"narrow_word", word_narrowing(variant)}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
