#pragma once

#include <ndsafe.hpp>

namespace kernels {

namespace nd = ndsafe;

/// One explicit step of diffusion with a seven-point stencil. Clamping at the faces makes them insulating.
inline constexpr auto diffuse =
    NDSAFE_LAMBDA([](nd::item<3> i, nd::out<float, 3> next, nd::in<float, 3> now, float rate) {
        const auto x = i.x(), y = i.y(), z = i.z();
        const float neighbours = now.clamped(x - 1, y, z) + now.clamped(x + 1, y, z) + now.clamped(x, y - 1, z) +
                                 now.clamped(x, y + 1, z) + now.clamped(x, y, z - 1) + now.clamped(x, y, z + 1);
        next[i] = now[i] + rate * (neighbours - 6 * now[i]);
    });

} // namespace kernels
