#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <bit>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>

// Checks the group sizes that users state, and picks the others.

namespace ndsafe::detail {

template <class Numbers>
struct basic_range {
    int rank = 1;
    Numbers extent = Numbers::sizes(0);
    Numbers group{}; // all 0 when the library picks
    bool exact = false;

    constexpr bool has_group_size() const { return group[0] != 0; }
    constexpr bool operator==(const basic_range&) const = default;
};

/// A range with its type erased.
using range_shape = basic_range<shape_t>;

/// A range as a device is given it.
using grid_shape = basic_range<triple>;

/// A range of more than three axes must consist of whole groups, if it has a group size.
constexpr grid_shape to_grid(const range_shape& range) {
    return {range.rank < grid_rank ? range.rank : grid_rank, to_grid(range.extent), to_grid(range.group), range.exact};
}

/// The largest group that a device, a kernel or a profile allows.
struct group_bounds {
    index_t total;
    triple per_axis;

    /// The most that `group` may have along one axis, as it is along the others. The axes from z on share one limit.
    constexpr index_t along(int axis, const shape_t& group) const {
        return axis < 2 ? per_axis[axis] : per_axis[2] / (group.product(2) / group[axis]);
    }
};

inline constexpr int no_axis = -1;

/// How many groups or tiles cover each axis.
template <int Axes, class Meaning>
constexpr auto count_groups(axis_values<index_t, Axes, Meaning> extent,
                            const axis_values<index_t, Axes, Meaning>& group) {
    for (int axis = 0; axis < Axes; ++axis)
        extent[axis] = divide_up(extent[axis], group[axis]);
    return extent;
}

constexpr int first_axis_above(const triple& group, const triple& limit) {
    for (int axis = 0; axis < 3; ++axis)
        if (group[axis] > limit[axis]) return axis;
    return no_axis;
}

constexpr int first_padded_axis(const triple& extent, const triple& group) {
    for (int axis = 0; axis < 3; ++axis)
        if (extent[axis] % group[axis] != 0) return axis;
    return no_axis;
}

/// The largest legal group of powers of two, near in shape to the one that the range states.
NDSAFE_DETAIL_COLD inline triple nearest_legal_group(const grid_shape& range, const group_bounds& bounds) {
    triple group{};
    for (int axis = 0; axis < 3; ++axis) {
        const index_t wanted = range.group[axis] < bounds.per_axis[axis] ? range.group[axis] : bounds.per_axis[axis];
        group[axis] = power_of_two_within(wanted);
        if (range.exact) group[axis] = std::gcd(group[axis], range.extent[axis]);
    }
    while (group.product() > bounds.total) {
        const int longer = group[2] >= group[1] ? 2 : 1;
        group[group[longer] >= group[0] ? longer : 0] /= 2;
    }
    return group;
}

constexpr bool is_within(const triple& group, const group_bounds& bounds) {
    return group.product() <= bounds.total && first_axis_above(group, bounds.per_axis) == no_axis;
}

/// Says which of the bounds the range's group exceeds.
NDSAFE_DETAIL_COLD inline std::string describe_excess(const grid_shape& range, const group_bounds& bounds) {
    std::string problem = text("group size ", join(range.group, range.rank, "x"));
    if (range.group.product() > bounds.total) {
        if (range.rank > 1) problem += text(" = ", range.group.product());
        problem += text(" exceeds the limit of ", bounds.total);
    } else {
        const int axis = first_axis_above(range.group, bounds.per_axis);
        problem += text(" has ", range.group[axis], " items along axis ", axis_names[axis],
                        ", which exceeds the limit of ", bounds.per_axis[axis]);
    }
    return problem;
}

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_large_group(const grid_shape& range, const group_bounds& bounds,
                                                               std::string_view blamed) {
    throw limit_error{text(describe_excess(range, bounds), " on ", blamed, "; ",
                           join(nearest_legal_group(range, bounds), range.rank, "x"),
                           " would fit, or leave the group size out")};
}

// These two come when a range is made. They suggest no group size, as the kernel may be wrong with another.

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_inexact_group(const grid_shape& range, int axis) {
    throw limit_error{text("group size ", join(range.group, range.rank, "x"), " does not divide extent ",
                           join(range.extent, range.rank, "x"), " along axis ", axis_names[axis],
                           ", as nd::exact demands; round the extent up to whole groups, or leave nd::exact out to "
                           "have the range padded")};
}

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_profile(const grid_shape& range, const group_bounds& profile) {
    throw limit_error{text(describe_excess(range, profile),
                           " on the range's profile; name a profile that allows this size, or adapt the kernel")};
}

/// Checks what holds for a stated group size on every device.
constexpr void check_group_shape(const grid_shape& range) {
    if (range.group.empty())
        throw limit_error{text("group size ", join(range.group, range.rank, "x"),
                               " has no items; each axis needs at least 1, or leave the group size out")};
    if (!range.exact) return;
    if (const int axis = first_padded_axis(range.extent, range.group); axis != no_axis)
        refuse_inexact_group(range, axis);
}

/// `blamed` names whose bounds they are, as in `"gfx900"`.
constexpr void check_group_fits(const grid_shape& range, const group_bounds& bounds, std::string_view blamed) {
    if (!is_within(range.group, bounds)) refuse_large_group(range, bounds, blamed);
}

/// Picks a legal group of about 256 items. Its sizes are powers of two, so that few variants of a kernel are built.
constexpr triple pick_group(const triple& extent, const group_bounds& bounds) {
    constexpr index_t target = 256;   // fills a GPU's compute unit, and few kernels have a lower limit
    constexpr index_t narrowest = 8;  // a row of 8 floats is one memory transaction
    constexpr index_t coalesced = 64; // two warps, or one wavefront, in a row
    const index_t budget = bounds.total < target ? bounds.total : target;

    triple group{1, 1, 1};
    index_t items = 1;
    const auto grow = [&](int axis, index_t ceiling, bool may_pad) {
        while (2 * items <= budget && group[axis] < extent[axis]) {
            const index_t doubled = 2 * group[axis];
            const index_t padding = -extent[axis] & (doubled - 1);
            if (doubled > ceiling || doubled > bounds.per_axis[axis] || (!may_pad && padding > extent[axis] / 4))
                return;
            group[axis] = doubled;
            items *= 2;
        }
    };
    grow(0, narrowest, true);
    grow(0, coalesced, false);
    for (const int axis : {1, 2, 0})
        grow(axis, target, false);
    // Only a range that is short along every axis still has items to spare.
    for (const int axis : {0, 1, 2})
        grow(axis, target, true);
    return group;
}

} // namespace ndsafe::detail
