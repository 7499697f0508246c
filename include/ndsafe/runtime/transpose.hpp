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
    g.for_each([&](nd::item<3> i) {
        for (int turn = 0; turn < $width * $height / $group; ++turn) {
            const auto k = i.local().x() + turn * $group, x = k / $height, y = k % $height;
            tile(y, x) = from.clamped(left + x, top + y, g.z());
        }
    });
    g.for_each([&](nd::item<3> i) {
        for (int turn = 0; turn < $width * $height / $group; ++turn) {
            const auto k = i.local().x() + turn * $group, x = k % $width, y = k / $width;
            if (left + x < to.extent(0) && top + y < to.extent(1)) to(left + x, top + y, g.z()) = tile(y, x);
        }
    });
})";

inline index_t power_of_two_within(index_t most) {
    return static_cast<index_t>(std::bit_floor(to_size(most)));
}

/// A tile of at most `elements`, which is square unless the extent is thin. Both sides are powers of two.
inline triple transpose_tile(const triple& extent, index_t elements) {
    const auto side = [&](int axis, index_t most) {
        return power_of_two_within(std::min(2 * extent[axis] - 1, most));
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
    const index_t most_items = limits.is_cpu ? 1 : std::min(limits.max_group_size, limits.max_local_size[0]);
    const index_t group = std::min({tuning::transpose_group, power_of_two_within(most_items), tile.product()});
    const triple items{divide_up(extent[0], tile[0]) * group, divide_up(extent[1], tile[1]), extent[2]};
    const auto source = [&] { return fill(transpose_text, {{"width", tile[0]}, {"height", tile[1]}, {"group", group}}); };
    const int variant = std::countr_zero(to_size(tile[0])) << 16 | std::countr_zero(to_size(tile[1])) << 8 | std::countr_zero(to_size(group));
    dispatch(q, {{3, items, {group, 1, 1}}},
             bind_kernel({"nd::copy", source, variant},
                         position_type(type_kind::group, 3),
                         {{type_kind::out, {views.to}}, {type_kind::in, {views.from}}}));
    return true;
}

} // namespace ndsafe::detail
