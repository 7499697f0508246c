#pragma once

#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/algorithm/statements/execute.hpp>
#include <ndsafe/algorithm/statements/pairs.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/struct.hpp>
#include <ndsafe/runtime/races/guarded_reduction.hpp>

#include <cstdint>
#include <string>

// Launches a kernel that has reducers, with its types erased.

namespace ndsafe::detail {

/// What one item has combined so far. Two levels keep each accumulation as short as `nd::reduce` does, for up to
/// 8192^2 values. Where an item combines only a few, a driver sees that, and drops the count and the second level.
template <class Total>
struct running_total {
    Total recent;
    Total earlier;
    std::uint32_t count; // of the recent values
    bool has_earlier;
};

template <class Total>
NDSAFE_STRUCT(running_total<Total>, recent, earlier, count, has_earlier)

/// Appends the argument of a reducer, as `ir/passes/lower/reducers.hpp` takes it.
NDSAFE_DETAIL_ENTRY void append_reducer(operands& all, const reduction& steps, const type& running) {
    static_assert(codegen::longest_accumulation == 8192);
    constexpr const char* adding = R"([](Running total, T value) -> Running {
        if (total.count == 8192) {
            total.earlier = total.has_earlier ? combine(total.earlier, total.recent) : total.recent;
            total.has_earlier = true;
            total.count = 0;
        }
        const Total term = static_cast<Total>(lift(value, 0));
        total.recent = total.count == 0 ? term : combine(total.recent, term);
        ++total.count;
        return total;
    })";
    constexpr const char* closing = R"([](Running total) -> Total {
        return total.count == 0 ? identity : total.has_earlier ? combine(total.earlier, total.recent) : total.recent;
    })";
    const capture for_adding[]{{"lift", steps.lift}, {"combine", steps.combine}};
    const capture for_closing[]{{"identity", steps.identity}, {"combine", steps.combine}};
    append_builtin(all, {"nd::reducer", adding}, {running, running, *steps.lift[0].of->fields[0].of}, for_adding,
                   {{"Total", &steps.accumulator()}});
    append_builtin(all, {"nd::reducer", closing}, {steps.accumulator(), running}, for_closing);
}

/// What becomes of the values of one reducer.
struct reducer_target {
    stored_reduction work; // has the result of no values, if there is one
    operand destination;
};

/// A kernel and its arguments, with a target for each of its reducers.
struct reducer_launch {
    range_shape range;
    operands kernel;
    lean_vector<reducer_target> targets;

    /// The steps that take the tuples of accumulators, which the items give, to the tuple of results.
    reduction steps() const {
        reduction joined = targets[0].work.steps;
        for (std::size_t k = 1; k < targets.size(); ++k)
            joined = side_by_side(joined, targets[k].work.steps);
        joined.lift = joined.identity;
        joined.merge = joined.combine;
        return joined;
    }

    void check_not_empty() const {
        const operand items{.rank = range.rank, .shape = {.extent = range.extent}};
        for (const reducer_target& each : targets)
            detail::check_not_empty(each.work.steps.traits, items);
    }
};

/// The items of a launch as one tile. The reduction chooses its own groups, which no item can tell.
inline launch_shape as_one_tile(launch_shape shape) {
    shape.range = {shape.range.rank, shape.range.extent};
    shape.tile = shape.range.extent;
    return shape;
}

/// What `guarded_reduction` takes.
inline operands first_pass_of(const operands& kernel, int rank, const reduction& steps) {
    return pass_operands({kernel, {}, dense_view(steps.accumulator(), rank, shape_t::all(1))}, unfinished(steps),
                         false);
}

/// The one result of a reducer that is given no values, on the host.
inline operand result_of_nothing(const reducer_target& target) {
    const operand& value = target.work.of_nothing[0];
    return host_operand(*value.of, target.destination.rank, shape_t::all(1), value.bytes.data());
}

NDSAFE_DETAIL_ENTRY event launch_with_reducers(const queue& q, const reducer_launch& given) {
    const submission work{q};
    given.check_not_empty();
    operands destinations;
    for (const reducer_target& each : given.targets) {
        if (!is_host_view(each.destination)) work.check_usable(*each.destination.memory, true);
        destinations.push_back(each.destination).rank = given.range.rank;
    }
    if (given.range.has_group_size())
        check_group_fits(to_grid(given.range), group_bounds_of(q.limits()), q.stream().quoted_name);
    if (given.range.extent.empty()) {
        guarded_dispatch(q, {given.range}, given.kernel); // for its checks
        for (const reducer_target& each : given.targets)
            copy_parts(q, converted(*each.destination.of, {result_of_nothing(each)}), each.destination);
        return work.finish_event();
    }
    const reduction steps = given.steps();
    return guarded_reduction(q, as_one_tile({given.range}), first_pass_of(given.kernel, given.range.rank, steps),
                             [&](const operand& totals) {
                                 reduce_to_each(q, {{totals}, totals.shape.extent, {}}, steps, destinations);
                             });
}

NDSAFE_DETAIL_ENTRY std::string source_with_reducers(const queue& q, const reducer_launch& given) {
    if (given.range.extent.empty()) return guarded_source(q, {given.range}, given.kernel);
    return guarded_reduction_source(q, as_one_tile({given.range}),
                                    first_pass_of(given.kernel, given.range.rank, given.steps()));
}

} // namespace ndsafe::detail
