#pragma once

#include <bit>
#include <cstdint>

namespace ndsafe::detail {

/// Whether the host computes with floats as IEEE 754 says, both as this code was compiled and as the thread is set.
///
/// Macros do not tell of every flag, nor of flushing to zero, which linking with -ffast-math turns on for the whole
/// program. So it also tries what each would change. Files may be built with different flags, and the linker keeps one
/// copy of each function; with `Code` in its name, this one comes from the same file as the code that it speaks for.
template <class Code>
bool has_exact_host_arithmetic() {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__NO_SIGNED_ZEROS__) || __FINITE_MATH_ONLY__
    return false;
#else
    const auto unknown = [](std::uint32_t bits) {
        const volatile std::uint32_t hidden = bits;
        return std::bit_cast<float>(std::uint32_t{hidden});
    };
    const auto bits_of = [](float value) {
        const volatile float hidden = value;
        return std::bit_cast<std::uint32_t>(float{hidden});
    };
    const float one = unknown(0x3f800000), tiny = unknown(0x30800000), nan = unknown(0x7fc00000),
                subnormal = unknown(1);
    const bool rounds_each_step_to_nearest = bits_of((one + tiny) - one) == 0 && bits_of((one - tiny) - one) == 0;
    return rounds_each_step_to_nearest && __builtin_isnan(nan) != 0 && bits_of(subnormal + subnormal) == 2;
#endif
}

} // namespace ndsafe::detail
