#pragma once

#include <ndsafe.hpp>

namespace nd = ndsafe;

// clang-format off
NDSAFE_MODULE(d3q19,
    constexpr int directions = 19;
    constexpr nd::int3 velocities[directions] = {
        {0, 0, 0},
        {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
        {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1},
        {1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};

    inline float equilibrium(int k, float density, nd::float3 u) {
        const float weight = k == 0 ? 1.0f / 3 : k < 7 ? 1.0f / 18 : 1.0f / 36;
        const float cu = 3 * nd::dot(nd::float3(velocities[k]), u);
        return weight * density * (1 + cu + 0.5f * cu * cu - 1.5f * nd::dot(u, u));
    }
)
// clang-format on

namespace kernels {

/// One BGK step. The last axis of the populations is the direction. The residual is the squared change in velocity.
inline constexpr auto stream_and_collide =
    NDSAFE_LAMBDA([](nd::item<3> i, nd::out<float, 4> next, nd::in<float, 4> now, nd::inout<nd::float3, 3> velocity,
                     float omega, nd::reducer<float> residual) {
        float f[d3q19::directions] = {};
        float density = 0;
        nd::float3 u{};
        for (int k = 0; k < d3q19::directions; ++k) {
            const nd::int3 c = d3q19::velocities[k];
            f[k] = now.wrapped(i.x() - c.x, i.y() - c.y, i.z() - c.z, k);
            density += f[k];
            u += f[k] * nd::float3(c);
        }
        u /= density;
        for (int k = 0; k < d3q19::directions; ++k)
            next(i.x(), i.y(), i.z(), k) = f[k] + omega * (d3q19::equilibrium(k, density, u) - f[k]);

        const nd::float3 change = u - velocity[i];
        residual.combine(nd::dot(change, change));
        velocity[i] = u;
    });

} // namespace kernels
