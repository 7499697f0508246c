#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>

#include <cstddef>
#include <span>

// To an item, a reducer is a variable of its own that holds a *running total*, and starts at zero. Its argument is two
// functions: one takes a running total and a value to the next running total, and the other takes the last to an
// accumulator. So nothing that looks for races, or runs an item again, has to know about reducers.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Inlines one of a reducer's functions. Drivers fold most of it away, so it counts for little in a launch's plan.
inline meaning call_for_reducer(walker& walk, const meaning& function, const meanings& arguments) {
    constexpr index_t operations = 8;
    const index_t weight = walk.current().weight;
    const std::size_t first = walk.code.size();
    const meaning result = walk.load(walk.call(function, arguments));
    for (std::size_t k = first; k < walk.code.size(); ++k)
        for (region& inner : walk.code[static_cast<id>(k)].regions)
            inner.weight = 0;
    walk.current().weight = weight + operations;
    return result;
}

inline void lower_combine(walker& walk, const node& n) {
    const meaning reducer = walk.evaluate(*n.first), term = walk.read(*n.first->next);
    const meaning next = call_for_reducer(walk, reducer, {walk.value(walk.load(reducer.data)), term});
    walk.write({.code = opcode::store, .operands = {reducer.data, next.data}});
}

/// A running total, and the function that makes an accumulator of it.
struct item_total {
    id variable;
    meaning closing;
};

/// The accumulators of an item's reducers as a `tuple`: one of them, or a pair of a tuple and the last.
inline id tuple_of_totals(walker& walk, std::span<const item_total> totals, const type& tuple) {
    const id last = call_for_reducer(walk, totals.back().closing, {walk.value(walk.load(totals.back().variable))}).data;
    if (totals.size() == 1) return last;
    const id others = tuple_of_totals(walk, totals.first(totals.size() - 1), *tuple.fields[0].of);
    return walk.add({opcode::assemble, &tuple, {others, last}});
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
