#pragma once

#include <ndsafe/algorithm/coordinates.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>

#include <initializer_list>
#include <string>

namespace ndsafe::detail {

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
};

} // namespace ndsafe::detail
