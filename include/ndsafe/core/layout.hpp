#pragma once

#include <ndsafe/core/index.hpp>

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace ndsafe::detail {

/// The positions of a launch from `first` up to but excluding `end`.
struct box {
    shape_t first{};
    shape_t end{};

    bool operator==(const box&) const = default;
};

/// Where a view's elements lie in their memory, counted in elements. Strides may be negative.
struct layout {
    index_t offset = 0;
    shape_t extent = shape_t::all(1);
    shape_t stride = shape_t::all(1);

    static constexpr layout dense(const shape_t& extent) {
        layout result{0, extent};
#pragma GCC unroll 6
        for (int axis = 1; axis < max_rank; ++axis)
            result.stride[axis] = result.stride[axis - 1] * extent[axis - 1];
        return result;
    }

    constexpr index_t size() const { return extent.product(); }

    /// The position has at most `rank` axes.
    constexpr index_t offset_of(const shape_t& position, int rank = max_rank) const {
        index_t sum = offset;
        for (int axis = 0; axis < rank; ++axis)
            sum += position[axis] * stride[axis];
        return sum;
    }

    /// Whether both have one extent and the same strides. An axis of length 1 may have any stride.
    constexpr bool steps_like(const layout& other) const {
        for (int axis = 0; axis < max_rank; ++axis)
            if (extent[axis] > 1 && stride[axis] != other.stride[axis]) return false;
        return extent == other.extent;
    }

    /// Whether the elements are adjacent and in order, x fastest.
    constexpr bool is_dense() const {
        index_t expected = 1;
        for (int axis = 0; axis < max_rank; ++axis) {
            if (extent[axis] > 1 && stride[axis] != expected) return size() == 0;
            expected *= extent[axis];
        }
        return true;
    }

    /// Whether one element stands for several along an axis, as in a view that is broadcast.
    constexpr bool repeats_along(int axis) const { return extent[axis] > 1 && stride[axis] == 0; }

    constexpr bool repeats() const {
        for (int axis = 0; axis < max_rank; ++axis)
            if (repeats_along(axis)) return true;
        return false;
    }

    /// How far apart neighbours along an axis are. Those that do not exist count as the furthest.
    constexpr index_t pitch(int axis) const {
        return extent[axis] == 1 ? INT64_MAX : stride[axis] < 0 ? -stride[axis] : stride[axis];
    }

    /// The axes by their pitch, fastest first.
    constexpr axis_order order() const {
        axis_order axes = natural_order;
        for (int next = 1; next < max_rank; ++next)
            for (int place = next; place > 0 && pitch(axes[place]) < pitch(axes[place - 1]); --place)
                std::swap(axes[place - 1], axes[place]);
        return axes;
    }

    /// The lowest offset of any element of a layout that is not empty.
    constexpr index_t lowest() const { return offset_of(corner(-1)); }

    /// The highest offset of any element of a layout that is not empty.
    constexpr index_t highest() const { return offset_of(corner(1)); }

    constexpr bool operator==(const layout&) const = default;

private:
    constexpr shape_t corner(index_t direction) const {
        shape_t position{};
        for (int axis = 0; axis < max_rank; ++axis)
            if (stride[axis] * direction > 0) position[axis] = extent[axis] - 1;
        return position;
    }
};

} // namespace ndsafe::detail
