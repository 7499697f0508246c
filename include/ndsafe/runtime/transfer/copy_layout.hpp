#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/launch/arrangement.hpp>
#include <ndsafe/runtime/memory/storage.hpp>

#include <cstdint>

// A copy between two views means the same in any order of axes and any unit of bytes. These choose the fastest.

namespace ndsafe::detail {

/// Two views of one element type, whose axes correspond.
struct view_pair {
    operand from, to;

    /// The destination leads.
    joint_axes axes() {
        joint_axes both;
        both.add(to.shape);
        both.add(from.shape);
        return both;
    }
};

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
        for (int axis = 1; axis < max_rank; ++axis)
            shape.stride[axis] = shape.stride[axis] * size / word;
        view->of = &word_type(word);
    }
}

inline view_pair simplified(view_pair views) {
    if (views.to.rank > 1 || views.to.shape.stride[0] < 0) {
        joint_axes axes = views.axes();
        axes.order();
        views.from.rank = views.to.rank = axes.merge(views.to.rank);
    }
    recast_as_words(views);
    return views;
}

} // namespace ndsafe::detail
