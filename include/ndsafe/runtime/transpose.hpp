#pragma once

#include <ndsafe/codegen/transpose.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/runtime/copy_layout.hpp>
#include <ndsafe/runtime/skeleton_kernels.hpp>
#include <ndsafe/runtime/submission.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

namespace ndsafe::detail {

/// One side of a tile: a power of two up to `most`, or else all of a thin axis.
inline index_t tile_side(index_t size, index_t most) {
    return size <= std::min(most, tuning::transpose_thin_side) ? size
                                                               : power_of_two_within(std::min(2 * size - 1, most));
}

/// Chooses a tile of at most `elements`, for views in which `from` is fastest along y.
inline transpose_variant choose_transpose(const view_pair& views, index_t elements, const device_limits& limits) {
    const triple& extent = views.to.shape.extent;
    const index_t size = views.to.of->size;
    const index_t bits = size | views.to.memory->alignment() | views.from.memory->alignment();
    transpose_variant variant{.is_cpu = limits.is_cpu, .word_bytes = codegen::word_bytes(bits, tuning::load_bytes)};
    variant.words = size / variant.word_bytes;
    variant.is_dense = views.to.shape.stride[0] == 1 && views.from.shape.stride[1] == 1;

    // A CPU writes long rows, and reads a few lines from each of many. A GPU does best with a square.
    const index_t square = index_t{1} << ((std::bit_width(to_size(elements)) - 1) / 2);
    const index_t wanted_height = limits.is_cpu ? std::max<index_t>(tuning::transpose_read_bytes / size, 1) : square;
    variant.width = tile_side(extent[0], elements / tile_side(extent[1], std::min(wanted_height, elements)));
    variant.height = tile_side(extent[1], elements / variant.width);
    if (limits.is_cpu) {
        variant.streams = views.to.shape.size() * size >= tuning::streamed_bytes;
    } else {
        const index_t most_items = std::min(limits.max_group_size, limits.max_local_size[0]);
        variant.group = power_of_two_within(std::min(tuning::transpose_group, most_items));
    }
    return variant;
}

/// The most elements in a tile.
inline index_t transpose_capacity(index_t element_size, const device_limits& limits) {
    if (limits.is_cpu) return tuning::transpose_cpu_tile_bytes / element_size;
    // Padding may take up to half as much again, and each item holds its share in registers.
    const index_t items = std::min({tuning::transpose_group, limits.max_group_size, limits.max_local_size[0]});
    return std::min(std::min(tuning::transpose_tile_bytes, limits.local_memory / 2) / element_size,
                    items * tuning::transpose_in_flight);
}

/// Restates views of narrow elements as the first words of squares of them, if every row of a square is an aligned
/// word. Returns the side of a square, or 1.
inline index_t recast_as_squares(view_pair& views) {
    layout &from = views.from.shape, &to = views.to.shape;
    const index_t side = views.to.of->size <= 2 ? 4 / views.to.of->size : 1;
    const index_t bits = to.extent[0] | to.extent[1] | to.offset | from.offset | to.stride[1] | from.stride[0] |
                         (to.extent[2] > 1 ? to.stride[2] | from.stride[2] : 0);
    const bool is_aligned =
        bits % side == 0 && (views.to.memory->alignment() | views.from.memory->alignment()) % 4 == 0;
    if (side == 1 || !is_aligned || to.stride[0] != 1 || from.stride[1] != 1) return 1;
    for (operand* view : {&views.from, &views.to}) {
        view->of = &word_type(4);
        for (index_t* number :
             {&view->shape.offset, &view->shape.extent[0], &view->shape.extent[1], &view->shape.stride[2]})
            *number /= side;
    }
    return side;
}

/// Copies simplified views whose fastest axes differ. Returns false, having done nothing, if tiles would not pay.
inline bool copy_transposed(const queue& q, view_pair views) {
    const int across = fastest_axis(views.from);
    const index_t elements = transpose_capacity(views.to.of->size, q.limits());
    if (across == 0 || elements < tuning::least_transposed_tile || views.to.shape.size() < tuning::least_transposed)
        return false;
    views.swap_axes(1, across);

    // A tile has two axes, whereas an ordinary GPU kernel can make up short rows with their neighbours along the third.
    const layout& from = views.from.shape;
    const bool has_nearer_third = from.extent[2] > 1 && std::abs(from.stride[2]) < std::abs(from.stride[0]);
    if (!q.limits().is_cpu && has_nearer_third && from.extent[1] <= tuning::transpose_thin_side) return false;

    const index_t side = q.limits().is_cpu ? 1 : recast_as_squares(views);
    transpose_variant variant =
        choose_transpose(views, transpose_capacity(side * views.to.of->size, q.limits()), q.limits());
    variant.square = side;
    // Small matrices would leave most of a group idle, whereas an ordinary kernel takes several at once.
    if (variant.width * variant.height < std::max(tuning::least_transposed_tile, 2 * variant.group)) return false;
    const triple& extent = views.to.shape.extent;
    const triple tiles{divide_up(extent[0], variant.width), divide_up(extent[1], variant.height), extent[2]};
    if (tiles.product() > INT32_MAX) return false;
    const transpose_geometry geometry{views.to.shape, views.from.shape, static_cast<std::uint32_t>(tiles[0]),
                                      static_cast<std::uint32_t>(tiles[1]),
                                      static_cast<std::uint32_t>(tiles.product())};

    submission work{q};
    auto& kernels = cache_in<skeleton_kernels<transpose_variant, transpose_source>>(q.state().transpose_kernels, work);
    const skeleton_kernel& kernel = kernels.get(work, q, variant, "transpose");
    if (kernel.max_group_size < variant.group) return false;
    work.use(*views.from.memory, false);
    work.use(*views.to.memory, true);
    work.bind(kernel.native.get(), 0, *views.to.memory);
    work.bind(kernel.native.get(), 1, *views.from.memory);
    submission::bind_bytes(kernel.native.get(), 2, &geometry, sizeof geometry);
    work.enqueue(kernel.native.get(), task_grid(tiles.product(), variant.group, q.limits()), "nd::copy", false);
    return true;
}

} // namespace ndsafe::detail
