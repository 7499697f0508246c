// All that a case may use besides its own paragraph. It is precompiled, and so has no `#pragma once`.

#include <ndsafe.hpp>

#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace nd = ndsafe;

struct color {
    std::uint8_t r, g, b;
};
NDSAFE_STRUCT(color, r, g, b)

inline constexpr auto square = NDSAFE_LAMBDA([](float x) { return x * x; });

inline constexpr auto scale =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, float by) { to[i] = by * from[i]; });
