#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Data has up to `max_rank` axes, and OpenCL launches over exactly three. The two have a type each, so that the
// compiler finds every place where one becomes the other.

namespace ndsafe {

/// The type of every size and index.
using index_t = std::int64_t;

namespace detail {

/// The most axes that a range, an array or a view can have.
inline constexpr int max_rank = 3;

inline constexpr const char* axis_names[max_rank] = {"x", "y", "z"};

/// One value for each axis, indexed by `int`. `Meaning` only tells apart types that hold the same.
template <class Value, int Axes, class Meaning = void>
struct axis_values {
    Value values[std::size_t{Axes}];

    /// The same value on every axis.
    static constexpr axis_values all(Value value) {
        axis_values result{};
        for (Value& each : result.values)
            each = value;
        return result;
    }

    constexpr Value& operator[](int axis) { return values[axis]; }
    constexpr Value operator[](int axis) const { return values[axis]; }

    constexpr bool empty() const {
        for (const Value each : values)
            if (each == 0) return true;
        return false;
    }

    constexpr Value product() const {
        if (empty()) return 0; // the other sizes alone might overflow
        Value result = 1;
        for (const Value each : values)
            result *= each;
        return result;
    }

    constexpr bool operator==(const axis_values&) const = default;
};

/// The sizes, strides or a position of data. Axes past the rank hold 1 in a size and 0 in a position.
using shape_t = axis_values<index_t, max_rank, struct of_data>;

/// A size or a position on the three-axis grid of a launch: of its items, its groups or its work-items.
using triple = axis_values<index_t, 3, struct of_launch>;

/// Each axis once, such as from the fastest in memory to the slowest.
using axis_order = axis_values<int, max_rank>;

/// Whether something holds along each axis.
using axis_mask = axis_values<bool, max_rank>;

/// The grid that has an item for each element.
constexpr triple to_grid(const shape_t& numbers) {
    static_assert(max_rank == 3, "further axes have to be folded onto the grid's three");
    return {numbers[0], numbers[1], numbers[2]};
}

/// The shape that has an element for each item.
constexpr shape_t to_shape(const triple& numbers) {
    static_assert(max_rank == 3, "further axes need 1 in a size and 0 in a position");
    return {numbers[0], numbers[1], numbers[2]};
}

/// Calls `visit` with each position in `extent`, in memory order.
template <class Numbers, class Visit>
constexpr void for_each_position(const Numbers& extent, Visit visit) {
    if (extent.empty()) return;
    for (index_t z = 0; z < extent[2]; ++z)
        for (index_t y = 0; y < extent[1]; ++y)
            for (index_t x = 0; x < extent[0]; ++x)
                visit(Numbers{x, y, z});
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
