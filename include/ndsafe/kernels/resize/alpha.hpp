#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/kernels/resize/variant.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <cstddef>
#include <string>

// How the resize kernels weight a pixel by its alpha, which is its last lane. The other lanes are multiplied by it as
// they are loaded, and their sums are divided by its sum as they are stored. A pixel has a power of two of lanes.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// The greatest sum of alpha that is stored as zero or less. The other lanes of such a pixel are stored as zero.
inline const char* transparent_limit(const resize_variant& variant) {
    if (variant.to.is_half()) return "(real)0x1p-25f";
    return variant.to.is_floating() ? "(real)0" : "(real)0.5f";
}

/// `value` times `alpha`. A transparent pixel counts for nothing, even if it holds an infinity.
inline const char* alpha_product(const resize_variant& variant) {
    return variant.from.is_floating() ? "alpha == (real)0 ? (real)0 : value * alpha" : "value * alpha";
}

/// `value` divided by `alpha`, unless that is transparent.
inline std::string alpha_quotient(const resize_variant& variant) {
    return text("alpha <= ", transparent_limit(variant), " ? (real)0 : value / alpha");
}

/// For a CPU: the lanes of a vector that has the alphas of the pixels in `value`, and 1 where `value` has those itself.
inline std::string alpha_lanes(const resize_variant& variant, index_t width) {
    const std::string digits = "0123456789abcdef";
    std::string lanes;
    for (index_t lane = 0; lane < width; ++lane) {
        const index_t last = lane | (variant.lanes - 1);
        const bool is_colour = variant.alpha.any() && lane < last && last < width;
        lanes += text(lane == 0 ? "" : ", ",
                      is_colour ? text("value.s", digits.substr(static_cast<std::size_t>(last), 1)) : "(real)1");
    }
    return lanes;
}

/// For a GPU: defines `TIMES_ALPHA`, which takes a lane and its pixel's alpha as `widen_lane` gives them.
inline std::string lane_multiplication(const resize_variant& variant) {
    if (!variant.alpha.multiplies) return "#define TIMES_ALPHA(is_alpha, value, alpha) (value)";
    // The product of two subnormals would be zero. The bits of one become its integer as the low bits of 2^23.
    const char* const rescale = "alpha = as_float(as_uint(alpha) | as_uint(0x1p23f)) - 0x1p23f;";
    return fill(R"(
real times_alpha(real value, real alpha) {
    $rescale
    return $product;
}
#define TIMES_ALPHA(is_alpha, value, alpha) ((is_alpha) ? (value) : times_alpha(value, alpha))
)",
                {{"rescale", variant.reads_subnormals() ? rescale : ""}, {"product", alpha_product(variant)}});
}

/// For a GPU: defines `DIVIDE_BY_ALPHA`, which changes the sums of `count` lanes in place.
inline std::string lane_division(const resize_variant& variant) {
    if (!variant.alpha.divides) return "#define DIVIDE_BY_ALPHA(sums, count)";
    // An integer's lanes share one reciprocal, which NVIDIA finds to the last bit but one in a single instruction.
    const char* const ptx_reciprocal = R"ptx(
real scale;
asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(scale) : "f"(alpha));)ptx";
    const bool is_ptx = variant.accepts_ptx && variant.real_bytes() == 4;
    const std::string shared = text(is_ptx ? ptx_reciprocal : "real scale = 1 / alpha;",
                                    "\nscale = alpha <= ", transparent_limit(variant), " ? 0 : scale;");
    return fill(R"(
void divide_by_alpha(real* sums) {
    const real alpha = sums[LANES - 1];
    $reciprocal
    EACH(l, LANES - 1) {
        const real value = sums[l];
        sums[l] = $quotient;
    }
}
#define DIVIDE_BY_ALPHA(sums, count) EACH(p, (count) / LANES) divide_by_alpha(sums + p * LANES);
)",
                {{"reciprocal", variant.to.is_floating() ? "" : shared},
                 {"quotient", variant.to.is_floating() ? alpha_quotient(variant) : "value * scale"}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
