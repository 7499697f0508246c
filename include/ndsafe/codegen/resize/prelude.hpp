#pragma once

#include <ndsafe/codegen/resize/variant.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/core/cold.hpp>

#include <bit>
#include <cstdint>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline constexpr const char* resize_prelude_skeleton = R"(
$doubles
#define LANES $lanes
#define TAPS_X $taps_x
#define TAPS_Y $taps_y
#define TAPS_Z $taps_z
#define RUN $run
#define IS_PACKED $is_packed
#define SOURCE_STEP $source_step
#define DESTINATION_STEP $destination_step
#define ADD_TAP(sum, weight, value) ($add_tap)

typedef $lane lane;
typedef $real real;
typedef $weight weight;
typedef struct __attribute__((aligned($alignment))) { lane at[LANES]; } pixel;

typedef struct {
    long source_stride, destination_stride;
    int source_size, size, taps, firsts_at, weights_at, tile;
} axis;

typedef struct {
    axis x, y, z;
    long source_offset, destination_offset;
    uint tasks_across, tasks_down, tasks;
    int pitch;
} geometry;

#define PARAMETERS global pixel* restrict destination, global const pixel* restrict source, \
                   global const int* restrict firsts, global const weight* restrict weights, const geometry g
#define FIRST(a, position) firsts[g.a.firsts_at + (position)]
#define WEIGHTS(a, position, count) (weights + g.a.weights_at + (position) * (count))

$scalar_conversions
)";

inline std::string resize_scalar_name(type_kind kind, index_t bytes) {
    if (kind == type_kind::floating) return bytes == 4 ? "float" : "double";
    const char* name = bytes == 1 ? "char" : bytes == 2 ? "short" : bytes == 4 ? "int" : "long";
    return text(kind == type_kind::signed_integer ? "" : "u", name);
}

inline std::string resize_lane_name(const resize_variant& variant) {
    return resize_scalar_name(variant.lane_kind, variant.lane_bytes);
}

inline std::string resize_real_name(const resize_variant& variant) {
    return resize_scalar_name(variant.blends ? type_kind::floating : variant.lane_kind, variant.real_bytes());
}

/// The body of `narrow`. Adding 1.5 times 2^23, or 2^52, rounds to nearest and leaves the integer in the low bits,
/// at several times the speed of a saturating conversion.
inline std::string resize_rounding(const resize_variant& variant, const std::string& suffix) {
    if (!variant.blends || variant.lane_kind == type_kind::floating) return "return value;";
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

/// Defines `name_lanes` and `name_reals` as vectors of `width`, and functions to load, store and convert them.
inline std::string resize_vectors(const resize_variant& variant, const char* name, index_t width) {
    const std::string suffix = width == 1 ? "" : text(width);
    return fill(R"(
typedef $lane$n $lanes;
typedef $real$n $reals;
#define $load(at) $loaded
#define $store(value, at) $stored
$reals $widen($lanes value) { return convert_$real$n(value); }
$lanes $narrow($reals value) {
    $rounding
}
)",
                {{"lane", resize_lane_name(variant)},
                 {"real", resize_real_name(variant)},
                 {"n", suffix},
                 {"lanes", text(name, "_lanes")},
                 {"reals", text(name, "_reals")},
                 {"load", text("load_", name)},
                 {"store", text("store_", name)},
                 {"widen", text("widen_", name)},
                 {"narrow", text("narrow_", name)},
                 {"loaded", width == 1 ? "(*(at))" : text("vload", width, "(0, at)")},
                 {"stored", width == 1 ? "(*(at) = (value))" : text("vstore", width, "(value, 0, at)")},
                 {"rounding", resize_rounding(variant, suffix)}});
}

/// The types, constants and conversions that the resize kernels share.
inline std::string resize_prelude(const resize_variant& variant) {
    const bool uses_doubles = variant.blends && variant.real_bytes() == 8;
    // A tap of no weight is left out, lest an infinity spread beyond the filter.
    const char* add_tap = !variant.blends                            ? "value"
                          : variant.lane_kind == type_kind::floating ? "(weight) == 0 ? sum : sum + (weight) * (value)"
                                                                     : "sum + (weight) * (value)";
    return fill(resize_prelude_skeleton,
                {{"doubles", uses_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" : ""},
                 {"lanes", variant.lanes},
                 {"taps_x", variant.taps[0]},
                 {"taps_y", variant.taps[1]},
                 {"taps_z", variant.taps[2]},
                 {"run", variant.run},
                 {"is_packed", variant.is_packed},
                 {"source_step", variant.dense_source ? "1" : "g.x.source_stride"},
                 {"destination_step", variant.dense_destination ? "1" : "g.x.destination_stride"},
                 {"add_tap", add_tap},
                 {"lane", resize_lane_name(variant)},
                 {"real", resize_real_name(variant)},
                 {"weight", uses_doubles ? "double" : "float"},
                 {"alignment", variant.alignment},
                 {"scalar_conversions", resize_vectors(variant, "one", 1)}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
