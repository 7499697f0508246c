#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/codegen/function_operand.hpp>
#include <ndsafe/runtime/layout_operations.hpp>

#include <cstdint>
#include <cstdlib>
#include <utility>

// A reduction with its types erased.

namespace ndsafe::detail {

/// An operation's steps as operands. `lift` and `finish` may be left empty.
struct reduction {
    reduce_traits traits;
    operands identity{}, lift{}, merge{}, combine{}, finish{};

    const type& accumulator() const { return *identity[0].of; }
};

/// With `finishes` false, the results are accumulators, which can be combined further.
template <class Steps>
reduction erase_steps(const reduce_traits& traits, const Steps& steps, bool finishes) {
    reduction erased{traits};
    append_value(erased.identity, steps.identity);
    append_function(erased.lift, steps.lift);
    append_function(erased.merge, steps.merge);
    append_function(erased.combine, steps.combine);
    if (finishes) append_function(erased.finish, steps.finish);
    return erased;
}

/// Elements to reduce by tiles, and where the results go. The results have the source's rank.
struct reduction_job {
    operands source;
    triple tile;
    operand results;
    index_t base = 0; // the number of the first element
};

/// Puts the axes of `source` in the order of memory, and those of `results` to match.
inline void order_axes(layout& source, triple& tile, layout& results) {
    const auto pitch = [&](int axis) { return source.extent[axis] == 1 ? INT64_MAX : std::abs(source.stride[axis]); };
    for (const int axis : {0, 1, 0})
        if (pitch(axis + 1) < pitch(axis))
            for (triple* numbers : {&source.extent, &source.stride, &tile, &results.extent, &results.stride})
                std::swap((*numbers)[axis], (*numbers)[axis + 1]);
    for (int axis = 0; axis < 3; ++axis) {
        if (source.stride[axis] >= 0 || source.extent[axis] % tile[axis] != 0) continue;
        source = flipped(source, 3, axis);
        results = flipped(results, 3, axis);
    }
}

/// Makes one axis of `axis` and the next, if the tiles and the memory allow it.
inline bool merge_axes(layout& source, triple& tile, layout& results, int axis) {
    const int next = axis + 1;
    const auto continues = [&](const layout& shape) {
        return shape.extent[axis] == 1 || shape.extent[next] == 1 ||
               shape.stride[next] == shape.stride[axis] * shape.extent[axis];
    };
    const bool has_whole_tiles =
        tile[axis] == source.extent[axis] || source.extent[next] == 1 || (tile[axis] == 1 && tile[next] == 1);
    if (!has_whole_tiles || !continues(source) || !continues(results)) return false;
    for (layout* shape : {&source, &results})
        if (shape->extent[axis] == 1) shape->stride[axis] = shape->stride[next];
    for (triple* sizes : {&source.extent, &tile, &results.extent})
        (*sizes)[axis] *= (*sizes)[next];
    for (triple* numbers : {&source.extent, &source.stride, &tile, &results.extent, &results.stride}) {
        (*numbers)[next] = (*numbers)[2];
        (*numbers)[2] = 1;
    }
    return true;
}

/// Restates the reduction of a view on as few and as long axes as possible.
inline void simplify(reduction_job& job, const reduce_traits& traits) {
    operand& source = job.source[0];
    if (source.kind != operand_kind::view) return;
    // Tiles of one element make a copy, which is faster writing in order than reading in order.
    const bool is_copy = job.tile.product() == 1;
    if (!traits.numbers_elements)
        order_axes(is_copy ? job.results.shape : source.shape, job.tile, is_copy ? source.shape : job.results.shape);
    for (int axis = 0; axis + 1 < source.rank;) {
        if (merge_axes(source.shape, job.tile, job.results.shape, axis))
            job.results.rank = --source.rank;
        else
            ++axis;
    }
}

} // namespace ndsafe::detail
