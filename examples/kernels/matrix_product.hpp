#pragma once

#include <ndsafe.hpp>

namespace kernels {

namespace nd = ndsafe;

/// c = a * b for row-major matrices of any size, so x is the column. Launch it over c in groups of 16x16.
inline constexpr auto multiply_tiled =
    NDSAFE_LAMBDA([](nd::group<2> g, nd::out<float, 2> c, nd::in<float, 2> a, nd::in<float, 2> b) {
        nd::shared<float, 16, 16> a_tile;
        nd::shared<float, 16, 16> b_tile;
        nd::per_item<float> sum{g, 0.0f};

        for (nd::index_t first = 0; first < a.extent(0); first += 16) {
            g.for_each(a_tile.extent(), [&](nd::index<2> t) {
                a_tile[t] = a.value_or(0.0f, first + t.x(), g.origin().y() + t.y());
                b_tile[t] = b.value_or(0.0f, g.origin().x() + t.x(), first + t.y());
            });
            g.for_each([&](nd::item<2> i) {
                for (int k = 0; k < 16; ++k)
                    sum[i] += a_tile(k, i.local().y()) * b_tile(i.local().x(), k);
            });
        }
        g.for_each([&](nd::item<2> i) { c[i] = sum[i]; });
    });

} // namespace kernels
