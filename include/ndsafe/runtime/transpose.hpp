#pragma once

#include <ndsafe/codegen/builtin.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/runtime/copy_layout.hpp>
#include <ndsafe/runtime/dispatch.hpp>

#include <algorithm>
#include <bit>

namespace ndsafe::detail {

/// `from` is fastest along y and `to` along x, so a tile is read one way and written the other. The tile's odd width
/// spreads each of its columns over the banks of local memory.
inline constexpr const char* transpose_text = R"(
[](nd::group<3> g, nd::out<T, 3> to, nd::in<T, 3> from) {
    nd::shared<T, $height + 1, $width> tile;
    const auto left = g.x() * $width, top = g.y() * $height;
    g.for_each(nd::extent<2>{$height, $width}, [&](nd::index<2> t) {
        tile(t.x(), t.y()) = from.clamped(left + t.y(), top + t.x(), g.z());
    });
    g.for_each(nd::extent<2>{$width, $height}, [&](nd::index<2> t) {
        const auto x = left + t.x(), y = top + t.y();
        if (x < to.extent(0) && y < to.extent(1)) to(x, y, g.z()) = tile(t.y(), t.x());
    });
})";

/// A tile of at most `elements`, which is square unless the extent is thin. Both sides are powers of two.
inline triple transpose_tile(const triple& extent, index_t elements) {
    const auto side = [&](int axis, index_t most) {
        return static_cast<index_t>(std::min(std::bit_ceil(to_size(extent[axis])), std::bit_floor(to_size(most))));
    };
    index_t square = tuning::transpose_side;
    while (square * square > elements)
        square /= 2;
    const index_t height = side(1, elements / side(0, square));
    return {side(0, elements / height), height, 1};
}

/// Copies simplified views whose fastest axes differ through tiles in local memory. Returns false for any others.
inline bool copy_transposed(const queue& q, view_pair views) {
    const device_limits& limits = q.limits();
    // Half of local memory, as the tile's padding may double it.
    const index_t elements = std::min(tuning::transpose_tile_bytes, limits.local_memory / 2) / views.to.of->size;
    const int across = fastest_axis(views.from);
    if (across == 0 || elements < tuning::transpose_side || views.to.shape.size() < tuning::least_transposed)
        return false;
    views.swap_axes(1, across);
    views.from.rank = views.to.rank = 3;

    const triple& extent = views.to.shape.extent;
    const triple tile = transpose_tile(extent, std::min(elements, tuning::transpose_side * tuning::transpose_side));
    const index_t group = std::min({tuning::transpose_group, limits.max_group_size, limits.max_local_size[0]});
    const triple items{divide_up(extent[0], tile[0]) * group, divide_up(extent[1], tile[1]), extent[2]};
    const auto source = [&] { return fill(transpose_text, {{"width", tile[0]}, {"height", tile[1]}}); };
    dispatch(q, {{3, items, {group, 1, 1}}},
             bind_kernel({"nd::copy", source, static_cast<int>(tile[0] << 16 | tile[1])},
                         position_type(type_kind::group, 3),
                         {{type_kind::out, {views.to}}, {type_kind::in, {views.from}}}));
    return true;
}

} // namespace ndsafe::detail
