#pragma once

#include <ndsafe/codegen/names.hpp>
#include <ndsafe/codegen/resize/variant.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/core/cold.hpp>

#include <initializer_list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// The widest vector of OpenCL C.
inline constexpr index_t widest_vector = 16;

inline constexpr const char* resize_prelude_skeleton = R"(
$doubles
#define LANES $lanes
#define TAPS_X $taps_x
#define TAPS_Y $taps_y
#define TAPS_Z $taps_z
#define RUN $run
#define SOURCE_STEP(g) $source_step
#define DESTINATION_STEP(g) $destination_step
#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); ++k)
#define ADD_TAP(sum, weight, value) ($add_tap)
#define NTH_TAP(n, sum, weight, value) ((n) == 0 ? $first_tap : ADD_TAP(sum, weight, value))

typedef $lane lane;
typedef $real real;
typedef $weight weight;

typedef struct {
    long source_stride, destination_stride;
    int source_size, size, taps, tile, block, spread, lead, exponent, entries, firsts_at, weights_at;
} axis;

typedef struct {
    axis x, y, z;
    long source_offset, destination_offset, source_bytes;
    uint tasks_across, tasks_down, tasks;
    int pitch;
} geometry;

#define PARAMETERS(unit) global unit* restrict destination, global const unit* restrict source, \
                         global const int* restrict firsts, global const weight* restrict weights, const geometry g
#define FIRST(a, position) firsts[g.a.firsts_at + (position)]

$scalar_conversions
)";

inline std::string resize_lane_name(const resize_variant& variant) {
    return codegen::scalar_name(variant.lane_kind, variant.lane_bytes);
}

inline std::string resize_real_name(const resize_variant& variant) {
    return codegen::scalar_name(variant.blends ? type_kind::floating : variant.lane_kind, variant.real_bytes());
}

/// The body of `narrow`. Adding 1.5 times 2^23, or 2^52, rounds to nearest and leaves the integer in the low bits,
/// which on a CPU is several times faster than a saturating conversion.
inline std::string resize_rounding(const resize_variant& variant, const std::string& suffix) {
    if (!variant.blends || variant.lane_kind == type_kind::floating) return "return value;";
    // NVIDIA's compiler packs bytes in fewer instructions if they are converted straight into 32-bit registers.
    if (variant.accepts_ptx && suffix.empty() && resize_lane_name(variant) == "uchar")
        return R"ptx(uint byte; asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value)); return byte;)ptx";
    if (!variant.is_cpu()) return text("return convert_", resize_lane_name(variant), suffix, "_sat_rte(value);");
    const bool is_signed = variant.lane_kind == type_kind::signed_integer;
    const index_t count = index_t{1} << (8 * variant.lane_bytes);
    const bool in_float = variant.real_bytes() == 4;
    return fill(R"(
const $real$n lowest = $lowest, highest = $highest;
value = value > lowest ? value : lowest;
value = value < highest ? value : highest;
return convert_$lane$n(as_$bits$n(value + $shifter));
)",
                {{"real", resize_real_name(variant)},
                 {"lane", resize_lane_name(variant)},
                 {"n", suffix},
                 {"lowest", is_signed ? -count / 2 : 0},
                 {"highest", (is_signed ? count / 2 : count) - 1},
                 {"bits", in_float ? "int" : "long"},
                 {"shifter", in_float ? "0x1.8p23f" : "0x1.8p52"}});
}

/// `$load` and `$store`, which move a `$vector` at an address that is aligned only like one of its `$scalar`s.
inline std::string resize_moves(const resize_variant& variant, index_t width, std::initializer_list<hole> names) {
    // PoCL moves each lane of a vload or a vstore on its own.
    const char* by_cast = R"(
#ifdef __clang__
typedef $vector __attribute__((aligned(1))) loose_$vector;
$vector $load($space const $scalar* at) { return *($space const loose_$vector*)at; }
void $store($vector value, $space $scalar* at) { *($space loose_$vector*)at = value; }
#else
)";
    const char* portably = width == 1 ? R"(
$vector $load($space const $scalar* at) { return *at; }
void $store($vector value, $space $scalar* at) { *at = value; }
)"
                                      : R"(
$vector $load($space const $scalar* at) { return vload$n(0, at); }
void $store($vector value, $space $scalar* at) { vstore$n(value, 0, at); }
)";
    const bool casts = variant.is_cpu() && width != 1 && width != 3;
    return casts ? text(fill(by_cast, names), fill(portably, names), "#endif\n") : fill(portably, names);
}

/// Defines `name_lanes` and `name_reals` as vectors of `width`. Lanes are read and written in global memory, reals are
/// loaded and stored in local memory, and `widen_name` and `narrow_name` convert between them.
inline std::string resize_vectors(const resize_variant& variant, const char* name, index_t width) {
    const std::string suffix = width == 1 ? "" : text(width);
    const auto moves = [&](const char* space, const char* scalar, const char* load, const char* store) {
        return resize_moves(variant, width,
                            {{"space", space},
                             {"scalar", scalar},
                             {"vector", text(name, "_", scalar, "s")},
                             {"load", text(load, name)},
                             {"store", text(store, name)},
                             {"n", suffix}});
    };
    return fill(R"(
typedef $lane$n $lanes;
typedef $real$n $reals;
$global_moves
$local_moves
$reals widen_$name($lanes value) { return convert_$real$n(value); }
$lanes narrow_$name($reals value) {
    $rounding
}
)",
                {{"lane", resize_lane_name(variant)},
                 {"real", resize_real_name(variant)},
                 {"n", suffix},
                 {"name", name},
                 {"lanes", text(name, "_lanes")},
                 {"reals", text(name, "_reals")},
                 {"global_moves", moves("global", "lane", "read_", "write_")},
                 {"local_moves", moves("local", "real", "load_", "store_")},
                 {"rounding", resize_rounding(variant, suffix)}});
}

/// The types, constants and conversions that the resize kernels share.
inline std::string resize_prelude(const resize_variant& variant) {
    const bool uses_doubles = variant.blends && variant.real_bytes() == 8;
    // A tap of no weight is left out, lest an infinity spread beyond the filter.
    const char* add_tap = !variant.blends                            ? "value"
                          : variant.lane_kind == type_kind::floating ? "(weight) == 0 ? sum : sum + (weight) * (value)"
                                                                     : "sum + (weight) * (value)";
    const bool is_exact = variant.blends && variant.lane_kind != type_kind::floating;
    return fill(resize_prelude_skeleton,
                {{"doubles", uses_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" : ""},
                 {"lanes", variant.lanes},
                 {"taps_x", variant.taps[0]},
                 {"taps_y", variant.taps[1]},
                 {"taps_z", variant.taps[2]},
                 {"run", variant.run},
                 {"source_step", variant.dense_source ? "1" : "(g).x.source_stride"},
                 {"destination_step", variant.dense_destination ? "1" : "(g).x.destination_stride"},
                 {"add_tap", add_tap},
                 {"first_tap", is_exact ? "(weight) * (value)" : "ADD_TAP((real)0, weight, value)"},
                 {"lane", resize_lane_name(variant)},
                 {"real", resize_real_name(variant)},
                 {"weight", uses_doubles ? "double" : "float"},
                 {"scalar_conversions", resize_vectors(variant, "one", 1)}});
}

/// The prelude of the kernels for CPUs, whose tables keep the weights of each output together.
inline std::string resize_cpu_prelude(const resize_variant& variant) {
    return fill(R"(
$prelude
$pixel_vectors
$wide_vectors

#define WIDE $wide
#define WEIGHTS(a, position, count) (weights + g.a.weights_at + (position) * (count))
)",
                {{"prelude", resize_prelude(variant)},
                 {"pixel_vectors", resize_vectors(variant, "pixel", variant.lanes)},
                 {"wide_vectors", resize_vectors(variant, "wide", widest_vector)},
                 {"wide", widest_vector}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
