#pragma once

#include <ndsafe.hpp>

namespace kernels {

namespace nd = ndsafe;

/// One BGK step of a periodic D2Q9 lattice. The populations have extent {width, height, 9}.
inline constexpr auto stream_and_collide =
    NDSAFE_LAMBDA([](nd::item<2> i, nd::out<float, 3> next, nd::in<float, 3> now, float omega) {
        constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        constexpr int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr float weight[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                                     1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};
        const auto wrap = [](nd::index_t k, nd::index_t size) { return k < 0 ? k + size : k >= size ? k - size : k; };

        float f[9] = {};
        float density = 0, ux = 0, uy = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = now(wrap(i.x() - cx[q], i.extent(0)), wrap(i.y() - cy[q], i.extent(1)), q);
            density += f[q];
            ux += static_cast<float>(cx[q]) * f[q];
            uy += static_cast<float>(cy[q]) * f[q];
        }
        ux /= density;
        uy /= density;

        for (int q = 0; q < 9; ++q) {
            const float cu = 3 * (static_cast<float>(cx[q]) * ux + static_cast<float>(cy[q]) * uy);
            const float equilibrium = weight[q] * density * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
            next(i.x(), i.y(), q) = f[q] + omega * (equilibrium - f[q]);
        }
    });

} // namespace kernels
