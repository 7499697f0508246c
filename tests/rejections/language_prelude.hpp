// All that a case may use besides its own paragraph. It is precompiled, and so has no `#pragma once`.

#include <ndsafe/core/struct.hpp>
#include <ndsafe/language/accessor.hpp>
#include <ndsafe/language/lambda.hpp>
#include <ndsafe/language/module.hpp>
#include <ndsafe/language/per_item.hpp>
#include <ndsafe/range/nd_range.hpp>
#include <support/namesakes.hpp>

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
