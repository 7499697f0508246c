#pragma once

#include <ndsafe/range/plan.hpp>
#include <ndsafe/runtime/raw_kernel/prepared.hpp>

#include <algorithm>
#include <string>

// An existing kernel has no guard, so its range cannot be padded: exactly its items have to run.
namespace ndsafe::detail {

/// The largest group that divides the extent and has no more than `most` items, favouring x.
inline triple dividing_group(const triple& extent, index_t most, const device_limits& limits) {
    triple group{1, 1, 1};
    for (int axis = 0; axis < 3; most /= group[axis++]) {
        group[axis] = std::min({most, limits.max_local_size[axis], std::max<index_t>(extent[axis], 1)});
        while (extent[axis] % group[axis] != 0)
            --group[axis];
    }
    return group;
}

inline range_shape with_required_group(range_shape range, const triple& required, const std::string& where) {
    if (required.empty()) return range;
    bool fits = !range.has_group_size() || range.group == required;
    for (int axis = range.rank; axis < 3; ++axis)
        fits = fits && required[axis] == 1;
    if (!fits)
        throw limit_error{
            text(where, " requires groups of ", join(required, 3, "x"), ", but the range has rank ", range.rank,
                 range.has_group_size() ? text(" and groups of ", join(range.group, range.rank, "x")) : "",
                 "; state the required size, or leave the group size out")};
    range.group = required;
    return range;
}

/// The range with the group size that it will run with, and the limits that then apply.
struct exact_range {
    range_shape range;
    device_limits limits;
};

inline void check_single_enqueue(const exact_range& exact, const prepared_kernel& prepared, const std::string& where) {
    const range_shape& range = exact.range;
    const auto refuse = [&](const std::string& problem, const std::string& remedy) {
        return limit_error{
            text(problem, ", and ", where, " cannot run in parts because ", prepared.obstacle, "; ", remedy)};
    };
    if (first_padded_axis(range.extent, range.group) != no_axis) {
        const triple divisors = dividing_group(range.extent, range.group.product(), exact.limits);
        throw refuse(text("group size ", join(range.group, range.rank, "x"), " does not divide extent ",
                          join(range.extent, range.rank, "x")),
                     prepared.required_group.empty()
                         ? text(join(divisors, range.rank, "x"), " would fit, or leave the group size out")
                         : "round the extent up, and guard the kernel");
    }
    if (make_plan(range, exact.limits, where).enqueues > 1)
        throw refuse(text("extent ", join(range.extent, range.rank, "x"), " in groups of ",
                          join(range.group, range.rank, "x"), " is more than one enqueue can take"),
                     "use larger groups or a smaller range");
}

inline exact_range plan_exactly(const queue& q, const range_shape& wanted, const prepared_kernel& prepared,
                                const std::string& where) {
    exact_range exact{with_required_group(wanted, prepared.required_group, where), q.limits()};
    range_shape& range = exact.range;
    if (range.has_group_size()) check_group_fits(range, group_bounds_of(exact.limits), q.stream().quoted_name);
    // NVIDIA understates what kernels can take, so there the driver judges a stated size when it is enqueued.
    if (!range.has_group_size() || !q.stream().features.nvidia)
        exact.limits.max_group_size = std::min(exact.limits.max_group_size, prepared.max_group_size);

    const triple planned = make_plan(range, exact.limits, where).group;
    const bool must_divide = !range.has_group_size() && !prepared.obstacle.empty();
    range.group = must_divide ? dividing_group(range.extent, planned.product(), exact.limits) : planned;
    if (range.extent.empty()) return exact;

    if (*std::max_element(range.extent.values, range.extent.values + 3) > most_items_per_enqueue(exact.limits))
        throw limit_error{text("extent ", join(range.extent, range.rank, "x"), " does not fit the ",
                               exact.limits.address_bits, "-bit global ids of \"", q.name(),
                               "\"; use a smaller range")};
    if (!prepared.obstacle.empty()) check_single_enqueue(exact, prepared, where);
    return exact;
}

/// Calls `enqueue` with grids that cover the range once. Along each axis there are the whole groups and the remainder,
/// which is one smaller group.
template <class Enqueue>
void for_each_exact_grid(const exact_range& exact, Enqueue enqueue) {
    for (int remainders = 0; remainders < 1 << exact.range.rank; ++remainders) {
        range_shape part = exact.range;
        triple origin{0, 0, 0};
        for (int axis = 0; axis < part.rank; ++axis) {
            const index_t remainder = part.extent[axis] % part.group[axis];
            part.extent[axis] -= remainder;
            if ((remainders >> axis & 1) == 0) continue;
            origin[axis] = part.extent[axis];
            part.extent[axis] = part.group[axis] = remainder;
        }
        if (part.extent.empty()) continue;
        const range_plan plan = make_plan(part, exact.limits, {});
        for (index_t k = 0; k < plan.enqueues; ++k) {
            const enqueue_box box = plan.enqueue(k);
            grid items{.rank = part.rank, .local = part.group};
            for (int axis = 0; axis < 3; ++axis) {
                items.global[axis] = box.groups[axis] * part.group[axis];
                items.offset[axis] = origin[axis] + box.first_group[axis] * part.group[axis];
            }
            enqueue(items);
        }
    }
}

} // namespace ndsafe::detail
