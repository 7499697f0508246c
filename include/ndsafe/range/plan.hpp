#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/range/device_limits.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/range/nd_range.hpp>

#include <algorithm>
#include <limits>
#include <ostream>
#include <string>
#include <string_view>

namespace ndsafe {

namespace detail {

/// The box of groups that one enqueue runs.
struct enqueue_box {
    triple first_group;
    triple groups;
};

/// How a range is padded and split. Axes past the rank hold 1.
struct range_plan {
    int rank = 1;
    triple group{1, 1, 1};
    triple padded{0, 1, 1};
    triple groups{0, 1, 1};
    triple groups_per_enqueue{1, 1, 1};
    index_t enqueues = 0; // none for an empty range

    /// The `k`-th of the enqueues.
    constexpr enqueue_box enqueue(index_t k) const {
        enqueue_box box{{0, 0, 0}, groups};
        if (enqueues == 1) return box;
        const triple boxes = count_groups(groups, groups_per_enqueue);
        for (int axis = 0; axis < 3; k /= boxes[axis++]) {
            box.first_group[axis] = k % boxes[axis] * groups_per_enqueue[axis];
            box.groups[axis] = std::min(groups_per_enqueue[axis], groups[axis] - box.first_group[axis]);
        }
        return box;
    }
};

inline std::string describe(const range_plan& plan) {
    return text("groups of ", join(plan.group, plan.rank, "x"), ", padded to ", join(plan.padded, plan.rank, "x"), ", ",
                plan.enqueues, plan.enqueues == 1 ? " enqueue" : " enqueues");
}

/// The most items that the device's `size_t` can count.
constexpr index_t most_items_per_enqueue(const device_limits& limits) {
    return limits.address_bits >= 63 ? std::numeric_limits<index_t>::max() : (index_t{1} << limits.address_bits) - 1;
}

constexpr group_bounds group_bounds_of(const device_limits& limits) {
    return {std::min(limits.max_group_size, most_items_per_enqueue(limits)),
            {limits.max_local_size[0], limits.max_local_size[1], limits.max_local_size[2]}};
}

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_padding(const grid_shape& range, const triple& group) {
    throw limit_error{text("extent ", join(range.extent, range.rank, "x"), " padded to groups of ",
                           join(group, range.rank, "x"), " has more than 2^63 - 1 items; use a smaller range")};
}

constexpr void pad(range_plan& plan, const grid_shape& range) {
    plan.groups = count_groups(range.extent, plan.group);
    index_t items = 1;
    for (int axis = 0; axis < 3; ++axis)
        if (__builtin_mul_overflow(plan.groups[axis], plan.group[axis], &plan.padded[axis]) ||
            __builtin_mul_overflow(items, std::max(plan.padded[axis], index_t{1}), &items))
            refuse_padding(range, plan.group);
}

constexpr void split(range_plan& plan, const device_limits& limits) {
    if (plan.groups.empty()) return;
    index_t room = std::min(most_groups_per_enqueue, most_items_per_enqueue(limits) / plan.group.product());
    const bool has_room_for_all = plan.groups.product() <= room;
    for (int axis = 0; axis < 3; ++axis) {
        plan.groups_per_enqueue[axis] = std::min(std::min(plan.groups[axis], limits.max_groups[axis]), room);
        if (!has_room_for_all) room /= plan.groups_per_enqueue[axis];
    }
    const bool is_whole = plan.groups_per_enqueue == plan.groups;
    plan.enqueues = is_whole ? 1 : count_groups(plan.groups, plan.groups_per_enqueue).product();
}

/// `blamed` names whose limits they are in a `limit_error`, as in `"gfx900"`.
constexpr range_plan make_plan(const grid_shape& range, const device_limits& limits, std::string_view blamed) {
    check_limits(limits);
    const group_bounds bounds = group_bounds_of(limits);
    if (range.has_group_size()) check_group_fits(range, bounds, blamed);

    range_plan plan{.rank = range.rank,
                    .group = range.has_group_size() ? range.group : pick_group(range.extent, bounds)};
    pad(plan, range);
    split(plan, limits);
    return plan;
}

} // namespace detail

/// How a range runs under one device's limits.
template <int Rank>
struct launch_plan {
    extent<Rank> group_size;
    /// The range's extent, rounded up to whole groups.
    extent<Rank> padded_size;
    /// More than one if the range has more groups or items than one enqueue can take; 0 if it is empty.
    index_t enqueues = 0;

    friend constexpr bool operator==(const launch_plan&, const launch_plan&) = default;
    friend std::ostream& operator<<(std::ostream& out, const launch_plan& plan) {
        return out << detail::describe({.rank = Rank,
                                        .group = detail::to_grid(plan.group_size.axes()),
                                        .padded = detail::to_grid(plan.padded_size.axes()),
                                        .enqueues = plan.enqueues});
    }
};

/// Plans a range with no device at hand. A `limit_error` gives the rule, the numbers and a group size that would work.
template <launch_range Range>
constexpr launch_plan<Range::rank> plan(const Range& range, const device_limits& limits) {
    static_assert(Range::rank <= detail::grid_rank, "nd::plan is about group sizes, which have ranks 1 to 3");
    using sizes = extent<Range::rank>;
    const detail::range_plan planned = detail::make_plan(detail::to_grid(range.shape()), limits, "this device");
    return {sizes::from_axes(detail::to_shape(planned.group)), sizes::from_axes(detail::to_shape(planned.padded)),
            planned.enqueues};
}

} // namespace ndsafe
