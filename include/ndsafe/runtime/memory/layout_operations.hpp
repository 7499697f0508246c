#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/text.hpp>

#include <algorithm>

// What `slice`, `step` and the rest do to a view, with every check and without its type.
namespace ndsafe::detail {

NDSAFE_DETAIL_ENTRY layout sliced(layout shape, int rank, const shape_t& origin, const shape_t& extent) {
    for (int axis = 0; axis < rank; ++axis)
        if (origin[axis] < 0 || origin[axis] > shape.extent[axis] - extent[axis])
            throw argument_error{text("a slice of extent ", join(extent, rank, "x"), " at (", join(origin, rank, ", "),
                                      ") does not lie within extent ", join(shape.extent, rank, "x"), " on axis ",
                                      axis)};
    if (!extent.empty()) shape.offset = shape.offset_of(origin);
    shape.extent = extent;
    return shape;
}

NDSAFE_DETAIL_ENTRY layout stepped(layout shape, int rank, const shape_t& steps) {
    for (int axis = 0; axis < rank; ++axis) {
        if (steps[axis] < 1)
            throw argument_error{text("the step on axis ", axis, " is ", steps[axis],
                                      " but must be at least 1; use flip to run backwards")};
        shape.extent[axis] = divide_up(shape.extent[axis], steps[axis]);
        if (shape.extent[axis] > 1) shape.stride[axis] *= steps[axis]; // otherwise unused, and it could overflow
    }
    return shape;
}

NDSAFE_DETAIL_ENTRY layout permuted(const layout& shape, int rank, const shape_t& order) {
    layout result = shape;
    for (int axis = 0; axis < rank; ++axis) {
        if (std::count(order.values, order.values + rank, axis) != 1)
            throw argument_error{
                text("the order (", join(order, rank, ", "), ") must name each axis from 0 to ", rank - 1, " once")};
    }
    for (int axis = 0; axis < rank; ++axis) {
        result.extent[axis] = shape.extent[static_cast<int>(order[axis])];
        result.stride[axis] = shape.stride[static_cast<int>(order[axis])];
    }
    return result;
}

inline layout flipped(layout shape, int rank, int axis) {
    if (axis < 0 || axis >= rank) throw argument_error{text("axis ", axis, " does not exist in rank ", rank)};
    if (shape.size() == 0 || shape.extent[axis] == 1) return shape;
    shape.offset += (shape.extent[axis] - 1) * shape.stride[axis];
    shape.stride[axis] = -shape.stride[axis];
    return shape;
}

/// The elements that have the coordinate `k` along `axis`, without that axis.
NDSAFE_DETAIL_ENTRY layout layer_of(layout shape, int rank, int axis, index_t k) {
    if (k < 0 || k >= shape.extent[axis])
        throw argument_error{
            text("layer ", k, " does not lie within extent ", join(shape.extent, rank, "x"), " on axis ", axis)};
    if (shape.size() > 0) shape.offset += k * shape.stride[axis];
    shape.extent[axis] = 1;
    shape.extent.move_to_end(axis);
    shape.stride.move_to_end(axis);
    return shape;
}

/// The same elements in the same order on as few axes as possible.
inline layout coalesced(const layout& shape) {
    layout result{shape.offset};
    int last = -1;
    for (int axis = 0; axis < max_rank; ++axis) {
        if (shape.extent[axis] == 1) continue;
        if (last < 0 || shape.stride[axis] != result.stride[last] * result.extent[last])
            result.stride[++last] = shape.stride[axis];
        result.extent[last] *= shape.extent[axis];
    }
    return result;
}

NDSAFE_DETAIL_ENTRY layout reshaped(const layout& shape, int rank, const shape_t& extent, int new_rank) {
    const auto refuse = [&](const std::string& reason) {
        return argument_error{text("cannot reshape extent ", join(shape.extent, rank, "x"), " to ",
                                   join(extent, new_rank, "x"), ": ", reason)};
    };
    if (extent.product() != shape.size())
        throw refuse(text("they have ", shape.size(), " and ", extent.product(), " elements"));
    layout result = layout::dense(extent);
    result.offset = shape.offset;
    if (shape.is_dense()) return result;

    // Each new axis takes its elements from one evenly spaced run of the old ones.
    layout runs = coalesced(shape);
    int run = 0;
    for (int axis = 0; axis < max_rank; ++axis) {
        if (extent[axis] == 1) continue;
        if (runs.extent[run] == 1) ++run;
        if (runs.extent[run] % extent[axis] != 0)
            throw refuse("the view's elements are not evenly spaced; copy it into an array first");
        result.stride[axis] = runs.stride[run];
        runs.stride[run] *= extent[axis];
        runs.extent[run] /= extent[axis];
    }
    return result;
}

/// The same lanes, taken `to` at a time instead of `from`.
NDSAFE_DETAIL_ENTRY layout regrouped(const layout& shape, index_t from, index_t to) {
    if (from == to) return shape;
    const auto refuse = [&](const std::string& reason) {
        return argument_error{text("cannot regroup the view into elements of ", to, " lanes: ", reason)};
    };
    index_t row = 0;
    if (__builtin_mul_overflow(shape.extent[0], from, &row)) throw refuse("x would have more than 2^63 - 1 of them");
    if (row % to != 0) throw refuse(text("x has ", row, " lanes, which ", to, " does not divide; reshape or slice it"));
    layout result{0, shape.extent};
    result.extent[0] = row / to;
    if (shape.size() == 0) return result;
    if (shape.extent[0] > 1 && shape.stride[0] != 1)
        throw refuse("its elements are not adjacent along x; copy it into an array first");

    const auto convert = [&](index_t elements, const char* what) {
        if (elements * from % to != 0)
            throw refuse(text(what, elements * from, " lanes, so they would be misaligned; use multiples of ", to));
        return elements * from / to;
    };
    result.offset = convert(shape.offset, "its offset is ");
    for (int axis = 1; axis < max_rank; ++axis)
        if (shape.extent[axis] > 1) result.stride[axis] = convert(shape.stride[axis], "it has a stride of ");
    return result;
}

} // namespace ndsafe::detail
