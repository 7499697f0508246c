#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/resize/variant.hpp>
#include <ndsafe/opencl/generated_kernel.hpp>
#include <ndsafe/opencl/halves.hpp>
#include <ndsafe/opencl/names.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline constexpr const char* resize_prelude_skeleton = R"(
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
typedef $out_lane out_lane;
typedef $real real;
typedef $weight weight;
$half_conversions

#define KERNEL(to, from, local_memory) \
    kernel void $name(const resize_geometry g, global to* restrict destination, global const from* restrict source, \
                      global const int* restrict firsts, global const weight* restrict weights, local_memory)
#define FIRST(a, position) firsts[g.a.firsts_at + (position)]
)";

/// A half is held as its bits.
inline std::string lane_name(const pixel_format& format) {
    return format.is_half() ? "ushort" : codegen::scalar_name(format.kind, format.lane_bytes);
}

inline std::string resize_real_name(const resize_variant& variant) {
    return codegen::scalar_name(variant.blends ? type_kind::floating : variant.from.kind, variant.real_bytes());
}

/// The types and constants that the resize kernels share.
inline std::string resize_prelude(const resize_variant& variant) {
    // A tap of no weight is left out, lest an infinity spread beyond the filter.
    const bool is_finite = !variant.from.is_floating() || !variant.to.is_floating();
    const char* const add_tap = !variant.blends ? "value"
                                : is_finite     ? "sum + (weight) * (value)"
                                                : "(weight) == 0 ? sum : sum + (weight) * (value)";
    const bool has_halves = variant.from.is_half() || variant.to.is_half();
    return fill(resize_prelude_skeleton,
                {{"name", codegen::generated_kernel_name},
                 {"lanes", variant.lanes},
                 {"taps_x", variant.taps[0]},
                 {"taps_y", variant.taps[1]},
                 {"taps_z", variant.taps[2]},
                 {"run", variant.run},
                 {"source_step", variant.from.is_dense ? "1" : "(g).x.source_stride"},
                 {"destination_step", variant.to.is_dense ? "1" : "(g).x.destination_stride"},
                 {"add_tap", add_tap},
                 {"first_tap", variant.blends && is_finite ? "(weight) * (value)" : "ADD_TAP((real)0, weight, value)"},
                 {"lane", lane_name(variant.from)},
                 {"out_lane", lane_name(variant.to)},
                 {"real", resize_real_name(variant)},
                 {"half_conversions", has_halves ? codegen::half_conversions(variant.is_cpu()) : ""},
                 {"weight", variant.uses_doubles() ? "double" : "float"}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
