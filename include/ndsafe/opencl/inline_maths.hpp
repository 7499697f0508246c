#pragma once

// Maths functions with no call and no branch, for a driver whose own would keep a loop from vectorising. They are as
// accurate as OpenCL asks of its own.

namespace ndsafe::detail::codegen {

// e^x is 2^n e^r, with r within ln(2) / 2 of zero, where eight terms of Taylor's series are enough. Adding `shift`
// rounds n, and leaves it in the low bits. ln(2) comes in two parts, and 2^n in two factors, which reach the subnormal
// numbers and infinity.
inline constexpr const char* inline_exp = R"(
float nd_exp(float given) {
    const float shift = 0x1.8p23f, x = given < -104.0f ? -104.0f : given > 89.0f ? 89.0f : given;
    const float shifted = x * M_LOG2E_F + shift, n = shifted - shift;
    const float r = (x - n * 0x1.62e4p-1f) - n * 0x1.7f7d1cp-20f;
    const float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
    const float series = 1 + (r + r * r * (0.5f + r * (1.0f / 6 + r * tail)));
    const uint exponents = as_uint(shifted) - as_uint(shift) + 2 * 127;
    return series * as_float(exponents / 2 << 23) * as_float((exponents - exponents / 2) << 23);
}
)";

} // namespace ndsafe::detail::codegen
