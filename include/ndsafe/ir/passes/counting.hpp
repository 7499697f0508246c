#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>

// Recognises a counted loop: `k += step` or `k -= step` on a variable that nothing else changes, tested by `k < limit`
// or the like.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

struct counting {
    id counter = id::none; // the variable, or none if the loop is not counted
    id limit = id::none;
    id step = id::none;
    bool rises = false;
    bool is_strict = false;
};

/// How many instructions write to each variable, `shared` and `per_item`.
inline table<int> count_writes(const body& code) {
    table<int> writes{code};
    for (const id which : everything_in(code, code.root)) {
        const instruction& step = code[which];
        const bool totals = step.code == opcode::join;
        if (step.writes() || totals) writes[code.whole_of(step.operands[0])] += totals ? 2 : 1;
    }
    return writes;
}

inline const instruction& without_conversion(const body& code, id value) {
    return code[code[value].code == opcode::convert ? code[value].operands[0] : value];
}

/// The integer variable that a value has been loaded from within `part`, or none.
inline id variable_read_as(const body& code, const region& part, id value) {
    const instruction& read = without_conversion(code, value);
    for (const id step : part.steps)
        if (&code[step] == &read && read.code == opcode::load && code[read.operands[0]].code == opcode::variable &&
            read.of->is_integer() && code[value].of->is_integer() && code[value].of->size >= read.of->size)
            return read.operands[0];
    return id::none;
}

inline counting find_counting(const body& code, const instruction& loop, const table<int>& writes) {
    const instruction& test = code[loop.regions[loop_test].result];
    const bool compares =
        test.code == opcode::binary && test.op >= operation::less && test.op <= operation::greater_equal;
    if (loop.is(mark::test_last) || !compares || contains(code, loop.regions[loop_step], opcode::loop)) return {};
    const id counter = variable_read_as(code, loop.regions[loop_test], test.operands[0]);
    if (counter == id::none || writes[counter] != 1) return {};

    const type& of = *code[counter].of;
    const bool keeps_value = values_of(*code[test.operands[0]].of).contains(values_of(of));
    const bool rises = test.op <= operation::less_equal;
    if (!keeps_value && !(rises && of.kind == type_kind::signed_integer)) return {};
    for (const id which : loop.regions[loop_step].steps) {
        if (code[which].code != opcode::store || code[which].operands[0] != counter) continue;
        const instruction& change = without_conversion(code, code[which].operands[1]);
        if (change.code == opcode::binary && change.op == (rises ? operation::add : operation::subtract) &&
            variable_read_as(code, loop.regions[loop_step], change.operands[0]) == counter)
            return {counter, test.operands[1], change.operands[1], rises,
                    test.op == operation::less || test.op == operation::greater};
    }
    return {};
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
