#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// Data and items have up to `max_rank` axes, and OpenCL launches over exactly three. The two have a type each, so that
// the compiler finds every place where one becomes the other.

namespace ndsafe {

/// The type of every size and index.
using index_t = std::int64_t;

namespace detail {

/// The most axes that a range, an array or a view can have.
inline constexpr int max_rank = 6;

inline constexpr const char* axis_names[max_rank] = {"x", "y", "z", "w", "v", "u"};

/// The axes of OpenCL's grid, and the most that a group can have.
inline constexpr int grid_rank = 3;

/// One value for each axis, indexed by `int`. `Meaning` only tells apart types that hold the same.
/// Each launch takes its loops dozens of times, and compilers would not unroll them by themselves.
template <class Value, int Axes, class Meaning = void>
struct axis_values {
    Value values[std::size_t{Axes}]{};

    constexpr axis_values() = default;

    /// It takes a value for every axis, since no filling would suit both sizes and positions.
    template <std::convertible_to<Value>... Values>
        requires(sizeof...(Values) == Axes)
    constexpr axis_values(Values... each) : values{each...} {}

    /// These sizes, and 1 along the other axes.
    static constexpr axis_values sizes(Value x, Value y = 1, Value z = 1) {
        axis_values result = all(1);
        result[0] = x;
        result[1] = y;
        result[2] = z;
        return result;
    }

    /// These coordinates, and 0 along the other axes.
    static constexpr axis_values position(Value x, Value y = 0, Value z = 0) {
        axis_values result;
        result[0] = x;
        result[1] = y;
        result[2] = z;
        return result;
    }

    /// The same value on every axis.
    static constexpr axis_values all(Value value) {
        axis_values result{};
#pragma GCC unroll 6
        for (int axis = 0; axis < Axes; ++axis)
            result[axis] = value;
        return result;
    }

    constexpr Value& operator[](int axis) { return values[axis]; }
    constexpr Value operator[](int axis) const { return values[axis]; }

    constexpr bool empty() const {
#pragma GCC unroll 6
        for (int axis = 0; axis < Axes; ++axis)
            if (values[axis] == 0) return true;
        return false;
    }

    /// Of the axes from `first` on.
    constexpr Value product(int first = 0) const {
        std::uint64_t result = 1; // beside a size of 0, the others might overflow
#pragma GCC unroll 6
        for (int axis = 0; axis < Axes; ++axis)
            if (axis >= first) result *= static_cast<std::uint64_t>(values[axis]);
        return static_cast<Value>(result);
    }

    /// Moves the value at `axis` to the end, and those after it down by one.
    constexpr void move_to_end(int axis) {
        for (; axis + 1 < Axes; ++axis)
            std::swap(values[axis], values[axis + 1]);
    }

    constexpr bool operator==(const axis_values& other) const {
#pragma GCC unroll 6
        for (int axis = 0; axis < Axes; ++axis)
            if (values[axis] != other.values[axis]) return false;
        return true;
    }
};

/// The sizes, strides or a position of data or of items. Axes past the rank hold 1 in a size and 0 in a position.
using shape_t = axis_values<index_t, max_rank, struct of_data>;

/// A size or a position on the three-axis grid that a device is given: of its groups or its work-items.
using triple = axis_values<index_t, grid_rank, struct of_launch>;

/// Each axis once, such as from the fastest in memory to the slowest.
using axis_order = axis_values<int, max_rank>;

/// Whether something holds along each axis.
using axis_mask = axis_values<bool, max_rank>;

inline constexpr axis_order natural_order{0, 1, 2, 3, 4, 5};

/// The grid that has a point for each position within these sizes. The axes from z on share its last axis.
constexpr triple to_grid(const shape_t& sizes) {
    return {sizes[0], sizes[1], sizes.product(2)};
}

/// The same sizes as a shape.
constexpr shape_t to_shape(const triple& sizes) {
    return shape_t::sizes(sizes[0], sizes[1], sizes[2]);
}

/// Moves to the next position within `extent` along the axes from `first_axis` on. Returns false after the last.
template <int Axes, class Meaning>
constexpr bool advance_within(axis_values<index_t, Axes, Meaning>& position,
                              const axis_values<index_t, Axes, Meaning>& extent, int first_axis = 0) {
    for (int axis = first_axis; axis < Axes; ++axis) {
        if (++position[axis] < extent[axis]) return true;
        position[axis] = 0;
    }
    return false;
}

/// Calls `visit` with each position in `extent`, in memory order.
template <class Numbers, class Visit>
constexpr void for_each_position(const Numbers& extent, Visit visit) {
    if (extent.empty()) return;
    Numbers position;
    do {
        for (position[0] = 0; position[0] < extent[0]; ++position[0])
            visit(std::as_const(position));
    } while (advance_within(position, extent, 1));
}

/// The position that has this number within `extent`, counting with x fastest.
constexpr shape_t position_numbered(index_t number, const shape_t& extent) {
    shape_t position;
    for (int axis = 0; number != 0 && axis < max_rank; number /= extent[axis++])
        position[axis] = number % extent[axis];
    return position;
}

/// The first `rank` numbers, as in "20x40" or "3, 5".
template <class Numbers>
NDSAFE_DETAIL_COLD std::string join(const Numbers& numbers, int rank, std::string_view separator) {
    std::string result = text(numbers[0]);
    for (int axis = 1; axis < rank; ++axis)
        result += text(separator, numbers[axis]);
    return result;
}

} // namespace detail

} // namespace ndsafe
