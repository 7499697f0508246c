#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/shape.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <string>
#include <string_view>

// Pieces of the library's texts in the kernel language, for positions of any rank.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Repeats `skeleton` for each axis. `$a` is the axis's name, and `$n` its number.
inline std::string for_each_axis(int rank, const char* separator, const std::string& skeleton) {
    std::string result;
    for (int axis = 0; axis < rank; ++axis)
        result += text(axis == 0 ? "" : separator, fill(skeleton, {{"a", axis_names[axis]}, {"n", axis}}));
    return result;
}

/// One coordinate of the index or the item `name`.
inline std::string coordinate_of(std::string_view name, int axis) {
    return axis < grid_rank ? text(name, ".", axis_names[axis], "()") : text(name, "[", axis, "]");
}

/// One coordinate of the position that has a `number`, counting with x fastest. `size` gives each axis's, from `$n`.
inline std::string numbered_coordinate(std::string number, const char* size, int rank, int axis) {
    for (int earlier = 0; earlier < axis; ++earlier)
        number += " / " + fill(size, {{"n", earlier}});
    return axis + 1 < rank ? text(number, " % ", fill(size, {{"n", axis}})) : number;
}

/// An `nd::extent` of this rank, as a value.
inline operands extent_parts(const shape_t& sizes, int rank) {
    return {{.of = &position_type(type_kind::extent, rank),
             .bytes = std::string(reinterpret_cast<const char*>(sizes.values), sizeof sizes.values)}};
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
