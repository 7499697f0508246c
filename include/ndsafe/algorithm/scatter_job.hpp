#pragma once

#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>

#include <initializer_list>
#include <string>

namespace ndsafe::detail {

inline constexpr const char* finding_bin = R"(
const nd::index_t position[] = {$position};
bool is_inside = true;
nd::index_t bin = 0;
for (int axis = $axes - 1; axis >= 0; --axis) {
    is_inside = is_inside && position[axis] >= 0 && position[axis] < destination.extent(axis);
    bin = bin * destination.extent(axis) + position[axis];
}
)";

/// The three sides of a scatter, all on the device.
struct scatter_job {
    operands values, indices, destination;

    /// Runs a kernel that has an item for each value.
    void run(const queue& q, const builtin& kernel, std::initializer_list<builtin_argument> arguments) const {
        const int rank = indices[0].rank;
        dispatch(q, {{rank, indices[0].shape.extent}},
                 bind_kernel(kernel, position_type(type_kind::item, rank), arguments));
    }

    /// The lanes of the index `at`, as the arguments of an access to the destination.
    std::string at() const { return coordinates_text("at", *indices[0].of); }

    /// The statements that define `is_inside` for the index `at`, and `bin`, the number of its element.
    std::string find_bin() const {
        std::string position;
        for (int axis = 0; axis < destination[0].rank; ++axis)
            position += text(axis > 0 ? ", " : "", "static_cast<nd::index_t>(",
                             coordinate_text("at", *indices[0].of, axis), ")");
        return fill(finding_bin, {{"position", position}, {"axes", destination[0].rank}});
    }

    /// The coordinates of the element with the number `bin`, as the arguments of an access to the destination.
    std::string at_bin() const {
        std::string coordinates;
        for (int axis = 0; axis < destination[0].rank; ++axis)
            coordinates += text(axis == 0 ? "" : ", ",
                                numbered_coordinate("bin", "destination.extent($n)", destination[0].rank, axis));
        return coordinates;
    }
};

} // namespace ndsafe::detail
