#pragma once

#include <ndsafe/codegen/operand.hpp>
#include <ndsafe/runtime/storage.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

// A copy between two views means the same in any order of axes and any unit of bytes. These choose the fastest.

namespace ndsafe::detail {

/// Two views of one element type, whose axes correspond.
struct view_pair {
    operand from, to;

    void swap_axes(int a, int b) {
        for (layout* shape : {&from.shape, &to.shape}) {
            std::swap(shape->extent[a], shape->extent[b]);
            std::swap(shape->stride[a], shape->stride[b]);
        }
    }
};

/// Makes the destination run forwards along each axis, fastest axis first and those of size 1 last.
inline void order_axes(view_pair& views) {
    const layout& to = views.to.shape;
    for (int axis = 0; axis < 3; ++axis) {
        if (to.stride[axis] >= 0) continue;
        for (layout* shape : {&views.from.shape, &views.to.shape}) {
            shape->offset += (shape->extent[axis] - 1) * shape->stride[axis];
            shape->stride[axis] = -shape->stride[axis];
        }
    }
    const auto pace = [&](int axis) { return to.extent[axis] == 1 ? INT64_MAX : to.stride[axis]; };
    for (const int axis : {0, 1, 0})
        if (pace(axis) > pace(axis + 1)) views.swap_axes(axis, axis + 1);
}

/// Joins each axis to the one before it where both views carry straight on. The axes must be in order.
inline void merge_axes(view_pair& views) {
    layout &from = views.from.shape, &to = views.to.shape;
    for (const int axis : {1, 0}) {
        const auto carries_on = [&](const layout& shape) {
            return shape.stride[axis + 1] == shape.stride[axis] * shape.extent[axis];
        };
        if (!carries_on(from) || !carries_on(to)) continue;
        from.extent[axis] = to.extent[axis] *= to.extent[axis + 1];
        from.extent[axis + 1] = to.extent[axis + 1] = 1;
    }
    order_axes(views);
    views.from.rank = views.to.rank = to.extent[2] > 1 ? 3 : to.extent[1] > 1 ? 2 : 1;
}

/// The unsigned integer of 1, 2, 4 or 8 bytes.
inline const type& word_type(index_t bytes) {
    return bytes == 1   ? type_of<std::uint8_t>
           : bytes == 2 ? type_of<std::uint16_t>
           : bytes == 4 ? type_of<std::uint32_t>
                        : type_of<std::uint64_t>;
}

/// The largest word of up to 8 bytes that every piece of `piece_bytes` starts and ends on.
inline index_t common_word_bytes(const view_pair& views, index_t piece_bytes, int first_axis) {
    index_t bits = piece_bytes | 8;
    for (const operand* view : {&views.from, &views.to}) {
        bits |= view->memory->alignment() | view->shape.offset * view->of->size;
        for (int axis = first_axis; axis < view->rank; ++axis)
            bits |= view->shape.stride[axis] * view->of->size;
    }
    return bits & -bits;
}

/// Recasts the views as plain words where it can, so that copies of any type share kernels and move whole words.
inline void recast_as_words(view_pair& views) {
    const index_t size = views.to.of->size;
    const bool has_dense_rows = views.from.shape.stride[0] == 1 && views.to.shape.stride[0] == 1;
    const index_t piece_bytes = has_dense_rows ? size * views.to.shape.extent[0] : size;
    const index_t word = common_word_bytes(views, piece_bytes, has_dense_rows ? 1 : 0);
    if (!has_dense_rows && word != size) return;
    for (operand* view : {&views.from, &views.to}) {
        layout& shape = view->shape;
        shape.offset = shape.offset * size / word;
        shape.extent[0] = shape.extent[0] * size / word;
        for (int axis = 1; axis < 3; ++axis)
            shape.stride[axis] = shape.stride[axis] * size / word;
        view->of = &word_type(word);
    }
}

inline view_pair simplified(view_pair views) {
    order_axes(views);
    merge_axes(views);
    recast_as_words(views);
    return views;
}

/// The axis along which a view's elements are closest together.
inline int fastest_axis(const operand& view) {
    int fastest = 0;
    for (int axis = 1; axis < view.rank; ++axis)
        if (std::abs(view.shape.stride[axis]) < std::abs(view.shape.stride[fastest])) fastest = axis;
    return fastest;
}

} // namespace ndsafe::detail
