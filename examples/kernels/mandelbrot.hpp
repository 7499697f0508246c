#pragma once

#include <ndsafe.hpp>

namespace kernels {

namespace nd = ndsafe;

/// Counts the steps, up to `most_steps`, that each point takes to escape. Pixel (0, 0) lies at `corner`.
inline constexpr auto escape_steps =
    NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> steps, nd::float2 corner, float pixel_size, int most_steps) {
        const float cx = corner.x + pixel_size * static_cast<float>(i.x());
        const float cy = corner.y + pixel_size * static_cast<float>(i.y());
        float x = 0, y = 0;
        int step = 0;
        for (; step < most_steps && x * x + y * y <= 4; ++step) {
            const float next_x = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next_x;
        }
        steps[i] = step;
    });

} // namespace kernels
