#pragma once

// Conversions of IEEE binary16 numbers in OpenCL C. A half is kept as its bits, in a `ushort`, so that no device needs
// cl_khr_fp16. Rounding is to nearest, and a tie goes to the even neighbour.

namespace ndsafe::detail::codegen {

inline constexpr const char* half_conversions_on_gpus = R"(
float nd_half_to_float(ushort bits) { return vload_half(0, (const half*)&bits); }

ushort nd_to_half(float value) {
    ushort bits;
    vstore_half_rte(value, 0, (half*)&bits);
    return bits;
}
)";

// A loop with OpenCL's own functions in it does not vectorise on a CPU. On PoCL, clang's built-ins are 17 times as fast
// as those, and the arithmetic on bits is 2.6 times as fast. That lets the floating unit align and round a subnormal
// half, by adding a number whose last place is the half's.
inline constexpr const char* half_conversions_on_cpus = R"(
#if defined(__clang__) && defined(__F16C__)
float nd_half_to_float(ushort bits) { return __builtin_load_halff((const half*)&bits); }

ushort nd_to_half(float value) {
    ushort bits;
    __builtin_store_halff(value, (half*)&bits);
    return bits;
}
#else
float nd_half_to_float(ushort bits) {
    const uint sign = (uint)(bits & 0x8000) << 16, magnitude = (uint)(bits & 0x7fff) << 13;
    const uint subnormal = as_uint(as_float(magnitude + as_uint(0x1p-14f)) - 0x1p-14f);
    const uint finite = magnitude < (1 << 23) ? subnormal : magnitude + ((127 - 15) << 23);
    return as_float(sign | (magnitude < (31 << 23) ? finite : magnitude | 0x7f800000));
}

ushort nd_to_half(float value) {
    const uint sign = (as_uint(value) >> 16) & 0x8000, magnitude = as_uint(value) & 0x7fffffff;
    const uint subnormal = as_uint(as_float(magnitude) + 0.5f) - as_uint(0.5f);
    const uint normal = (magnitude - ((127 - 15) << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    const uint finite = magnitude < as_uint(0x1p-14f) ? subnormal : normal;
    const uint beyond = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return sign | (magnitude < as_uint(0x1p16f) ? finite : beyond);
}
#endif
)";

/// Defines `nd_half_to_float` and `nd_to_half`, which takes a float.
inline const char* half_conversions(bool is_cpu) {
    return is_cpu ? half_conversions_on_cpus : half_conversions_on_gpus;
}

/// Defines `nd_odd_float`, which takes a double that no float holds to the one of its two neighbours whose last bit is
/// set. That is never a tie between two halves, so it rounds to the same half as the double itself does.
inline constexpr const char* rounding_to_odd = R"(
float nd_odd_float(double value) {
    const float nearest = (float)value;
    const uint toward_zero = as_uint(nearest) - (fabs((double)nearest) > fabs(value) ? 1 : 0);
    return as_float(toward_zero | ((double)nearest != value ? 1 : 0));
}
)";

} // namespace ndsafe::detail::codegen
