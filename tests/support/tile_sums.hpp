#pragma once

#include <ndsafe/core/extent.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace support {

/// Folds each of some dense elements into its tile's result by plain loops, as `add(result, element, index)`.
template <class Result, class T, class Add>
std::vector<Result> fold_tiles(const std::vector<T>& elements, const ndsafe::extent<3>& extent,
                               const ndsafe::extent<3>& tile, Add add) {
    const auto count = [&](int axis) { return (extent[axis] + tile[axis] - 1) / tile[axis]; };
    std::vector<Result> results(static_cast<std::size_t>(count(0) * count(1) * count(2)));
    const T* next = elements.data();
    for (ndsafe::index_t z = 0; z < extent.z(); ++z)
        for (ndsafe::index_t y = 0; y < extent.y(); ++y)
            for (ndsafe::index_t x = 0; x < extent.x(); ++x)
                add(results.data()[x / tile.x() + count(0) * (y / tile.y() + count(1) * (z / tile.z()))], *next++,
                    ndsafe::index{x, y, z});
    return results;
}

template <class T>
std::vector<std::int64_t> tile_sums(const std::vector<T>& elements, const ndsafe::extent<3>& extent,
                                    const ndsafe::extent<3>& tile) {
    return fold_tiles<std::int64_t>(elements, extent, tile, [](std::int64_t& sum, T element, const ndsafe::index<3>&) {
        sum += static_cast<std::int64_t>(element);
    });
}

} // namespace support
