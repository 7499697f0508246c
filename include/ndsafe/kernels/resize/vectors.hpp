#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/resize/alpha.hpp>
#include <ndsafe/kernels/resize/prelude.hpp>

#include <string>

// A CPU's resize kernels move and convert lanes in vectors.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// The widest vector of OpenCL C.
inline constexpr index_t widest_vector = 16;

/// The vector of type `result` that has `function` of each lane of `vector`. Compilers join the calls into one.
inline std::string lane_by_lane(const std::string& result, const char* function, const char* vector, index_t width) {
    const std::string digits = "0123456789abcdef";
    std::string lanes;
    for (index_t lane = 0; lane < width; ++lane)
        lanes += text(lane == 0 ? "" : ", ", function, "(", vector,
                      width == 1 ? "" : ".s" + digits.substr(static_cast<std::size_t>(lane), 1), ")");
    return text("(", result, ")(", lanes, ")");
}

/// The reals that `lanes` stand for.
inline std::string vector_widening(const resize_variant& variant, index_t width, const std::string& suffix) {
    const std::string reals = resize_real_name(variant) + suffix;
    return variant.from.is_half() ? lane_by_lane(reals, "nd_half_to_float", "lanes", width)
                                  : text("convert_", reals, "(lanes)");
}

/// The body of `round`. Adding 1.5 times 2^23, or 2^52, rounds to nearest and leaves the integer in the low bits,
/// which is several times faster than a saturating conversion.
inline std::string vector_rounding(const resize_variant& variant, index_t width, const std::string& suffix) {
    if (variant.to.is_half())
        return text("return ", lane_by_lane("ushort" + suffix, "nd_to_half", "value", width), ";");
    if (!variant.blends || variant.to.is_floating()) return "return value;";
    const bool is_signed = variant.to.kind == type_kind::signed_integer;
    const index_t count = index_t{1} << (8 * variant.to.lane_bytes);
    const bool in_float = variant.real_bytes() == 4;
    return fill(R"(
const $real$n lowest = $lowest, highest = $highest;
value = value > lowest ? value : lowest;
value = value < highest ? value : highest;
return convert_$lane$n(as_$bits$n(value + $shifter));
)",
                {{"real", resize_real_name(variant)},
                 {"lane", lane_name(variant.to)},
                 {"n", suffix},
                 {"lowest", is_signed ? -count / 2 : 0},
                 {"highest", (is_signed ? count / 2 : count) - 1},
                 {"bits", in_float ? "int" : "long"},
                 {"shifter", in_float ? "0x1.8p23f" : "0x1.8p52"}});
}

/// The functions that load `in` scalars from an address space, and store `out` scalars there.
struct move_names {
    const char* space;
    const char* in;
    const char* out;
    std::string load;
    std::string store;
};

/// Defines them for the vectors `name`, at addresses that are aligned only like their scalars.
inline std::string vector_moves(const move_names& moves, const char* name, index_t width) {
    // PoCL moves each lane of a vload or a vstore on its own.
    const char* by_cast = R"(
#ifdef __clang__
typedef $ins __attribute__((aligned(1))) unaligned_$load;
typedef $outs __attribute__((aligned(1))) unaligned_$store;
$ins $load($space const $in* at) { return *($space const unaligned_$load*)at; }
void $store($outs value, $space $out* at) { *($space unaligned_$store*)at = value; }
#else
)";
    const char* portably = width == 1 ? R"(
$ins $load($space const $in* at) { return *at; }
void $store($outs value, $space $out* at) { *at = value; }
)"
                                      : R"(
$ins $load($space const $in* at) { return vload$n(0, at); }
void $store($outs value, $space $out* at) { vstore$n(value, 0, at); }
)";
    const bool casts = width != 1 && width != 3;
    return fill(casts ? text(by_cast, portably, "#endif\n") : portably, {{"space", moves.space},
                                                                         {"in", moves.in},
                                                                         {"out", moves.out},
                                                                         {"ins", text(name, "_", moves.in, "s")},
                                                                         {"outs", text(name, "_", moves.out, "s")},
                                                                         {"load", moves.load},
                                                                         {"store", moves.store},
                                                                         {"n", width}});
}

/// Defines `name_lanes`, `name_reals` and `name_out_lanes` as vectors of `width`. Lanes are read and written in global
/// memory, reals are loaded and stored in local memory, and `widen_name` and `narrow_name` convert between them.
inline std::string vectors_of(const resize_variant& variant, const char* name, index_t width) {
    const std::string suffix = width == 1 ? "" : text(width);
    const auto moves = [&](const char* space, const char* in, const char* out, const char* load, const char* store) {
        return vector_moves({space, in, out, text(load, name), text(store, name)}, name, width);
    };
    return fill(R"(
typedef $lane$n $lanes;
typedef $out_lane$n $out_lanes;
typedef $real$n $reals;
$global_moves
$local_moves
$reals alphas_$name($reals value) { return ($reals)($alphas); }
$reals widen_$name($lanes lanes) {
    const $reals value = $widening, alpha = alphas_$name(value);
    return $product;
}
$out_lanes round_$name($reals value) {
    $rounding
}
$out_lanes narrow_$name($reals value) {
    const $reals alpha = alphas_$name(value);
    return round_$name($quotient);
}
)",
                {{"lane", lane_name(variant.from)},
                 {"out_lane", lane_name(variant.to)},
                 {"real", resize_real_name(variant)},
                 {"n", suffix},
                 {"name", name},
                 {"lanes", text(name, "_lanes")},
                 {"out_lanes", text(name, "_out_lanes")},
                 {"reals", text(name, "_reals")},
                 {"global_moves", moves("global", "lane", "out_lane", "read_", "write_")},
                 {"local_moves", moves("local", "real", "real", "load_", "store_")},
                 {"alphas", alpha_lanes(variant, width)},
                 {"product", variant.alpha.multiplies ? alpha_product(variant) : "value"},
                 {"quotient", variant.alpha.divides ? alpha_quotient(variant) : "value"},
                 {"widening", vector_widening(variant, width, suffix)},
                 {"rounding", vector_rounding(variant, width, suffix)}});
}

/// The prelude of the kernels for CPUs, whose tables keep the weights of each output together.
inline std::string resize_vectors(const resize_variant& variant) {
    return fill(R"(
$prelude
$pixel_vectors
$wide_vectors

#define WIDE $wide
#define WEIGHTS(a, position, count) (weights + g.a.weights_at + (position) * (count))

$prefetching
)",
                {{"prelude", resize_prelude(variant)},
                 {"prefetching", codegen::prefetching},
                 {"pixel_vectors", vectors_of(variant, "pixel", variant.lanes)},
                 {"wide_vectors", vectors_of(variant, "wide", widest_vector)},
                 {"wide", widest_vector}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
