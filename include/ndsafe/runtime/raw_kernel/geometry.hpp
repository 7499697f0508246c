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

inline void check_rank(const grid_shape& range, const prepared_kernel& prepared, const std::string& where) {
    const int rank = prepared.facts.rank;
    if (range.rank < rank)
        throw argument_error{text(where, " uses axis ", axis_names[rank - 1], ", but the range has rank ", range.rank,
                                  "; give it a range of rank ", rank,
                                  ", with a size of 1 along any axis that it is not to move along")};
}

inline grid_shape with_required_group(grid_shape range, const triple& required, const std::string& where) {
    if (required.empty()) return range;
    const auto refuse = [&](const std::string& problem) {
        return limit_error{
            text(where, " requires groups of ", join(required, 3, "x"), ", but the range has ", problem)};
    };
    const int rank = required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1;
    if (range.rank < rank) throw refuse(text("rank ", range.rank, "; give it a range of rank ", rank));
    if (range.has_group_size() && range.group != required)
        throw refuse(text("groups of ", join(range.group, range.rank, "x"),
                          "; state the required size, or leave the group size out"));
    range.group = required;
    return range;
}

/// A kernel that can tell its group size may be right for only one, so no other is picked, or suggested.
inline void check_own_group(const grid_shape& range, const device_limits& limits, const queue& q,
                            const prepared_kernel& prepared, const std::string& where) {
    const std::string& reason = prepared.facts.sees_groups;
    if (!range.has_group_size())
        throw argument_error{
            text(where, " may depend on its group size, because ", reason,
                 "; state the size that it was written for, as in nd::nd_range{extent, nd::local<...>}")};
    if (const group_bounds bounds = group_bounds_of(limits); !is_within(range.group, bounds))
        throw limit_error{text(describe_excess(range, bounds), " on ", q.stream().quoted_name, ", and ", where,
                               " may depend on its group size, because ", reason,
                               "; use a device that allows this size, or adapt the kernel")};
}

/// The range with the group size that it will run with, and the limits that then apply.
struct exact_range {
    grid_shape range;
    device_limits limits;
    bool is_group_fixed;
};

inline void check_single_enqueue(const exact_range& exact, const prepared_kernel& prepared, const std::string& where) {
    const grid_shape& range = exact.range;
    const bool may_regroup = prepared.facts.sees_groups.empty();
    const auto refuse = [&](const std::string& problem, const std::string& remedy) {
        return limit_error{text(problem, ", and ", where, " cannot run in parts because ", prepared.facts.sees_enqueues,
                                "; ", remedy)};
    };
    if (first_padded_axis(range.extent, range.group) != no_axis) {
        const triple divisors = dividing_group(range.extent, range.group.product(), exact.limits);
        throw refuse(text("group size ", join(range.group, range.rank, "x"), " does not divide extent ",
                          join(range.extent, range.rank, "x")),
                     may_regroup ? text(join(divisors, range.rank, "x"), " would fit, or leave the group size out")
                                 : "round the extent up to whole groups, and guard the kernel or pad its arrays");
    }
    if (make_plan(range, exact.limits, where).enqueues > 1)
        throw refuse(text("extent ", join(range.extent, range.rank, "x"), " in groups of ",
                          join(range.group, range.rank, "x"), " is more than one enqueue can take"),
                     may_regroup ? "use larger groups or a smaller range" : "use a smaller range");
}

inline exact_range plan_exactly(const queue& q, const grid_shape& wanted, const prepared_kernel& prepared,
                                const std::string& where) {
    check_rank(wanted, prepared, where);
    exact_range exact{with_required_group(wanted, prepared.required_group, where), q.limits(),
                      !prepared.facts.sees_groups.empty()};
    grid_shape& range = exact.range;
    if (range.has_group_size() && !exact.is_group_fixed)
        check_group_fits(range, group_bounds_of(exact.limits), q.stream().quoted_name);
    // NVIDIA understates what kernels can take, so there the driver judges a stated size when it is enqueued.
    if (!range.has_group_size() || !q.stream().features.quirks.understates_group_limit)
        exact.limits.max_group_size = std::min(exact.limits.max_group_size, prepared.max_group_size);
    if (exact.is_group_fixed) check_own_group(range, exact.limits, q, prepared, where);

    const triple planned = make_plan(range, exact.limits, where).group;
    const bool must_divide = !range.has_group_size() && !prepared.facts.sees_enqueues.empty();
    range.group = must_divide ? dividing_group(range.extent, planned.product(), exact.limits) : planned;
    if (range.extent.empty()) return exact;

    if (*std::max_element(range.extent.values, range.extent.values + 3) > most_items_per_enqueue(exact.limits))
        throw limit_error{text("extent ", join(range.extent, range.rank, "x"), " does not fit the ",
                               exact.limits.address_bits, "-bit global ids of \"", q.name(),
                               "\"; use a smaller range")};
    if (!prepared.facts.sees_enqueues.empty()) check_single_enqueue(exact, prepared, where);
    return exact;
}

/// Calls `enqueue` with grids that cover the range once. Along each axis there are the whole groups and the remainder,
/// which is one smaller group.
template <class Enqueue>
void for_each_exact_grid(const exact_range& exact, Enqueue enqueue) {
    for (int remainders = 0; remainders < 1 << exact.range.rank; ++remainders) {
        grid_shape part = exact.range;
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
            grid items{.rank = part.rank, .local = part.group, .is_group_fixed = exact.is_group_fixed};
            for (int axis = 0; axis < 3; ++axis) {
                items.global[axis] = box.groups[axis] * part.group[axis];
                items.offset[axis] = origin[axis] + box.first_group[axis] * part.group[axis];
            }
            enqueue(items);
        }
    }
}

} // namespace ndsafe::detail
