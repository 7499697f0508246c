#pragma once

#include <ndsafe/core/struct.hpp>

// Two structs of one name, whose members lie in different orders.

namespace rgb {
struct pixel {
    float r, g, b;
};
NDSAFE_STRUCT(pixel, r, g, b)
} // namespace rgb

namespace bgr {
struct pixel {
    float b, g, r;
};
NDSAFE_STRUCT(pixel, b, g, r)
} // namespace bgr
