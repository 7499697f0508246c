#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>

#include <algorithm>
#include <string>

// Finds the memory on which a kernel could race at all.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Between whom a race could be.
enum class rivals : std::uint8_t {
    units,   // the items of an item kernel, or the groups of a group kernel, which nothing ever orders
    members, // the items of one group, or the indices that they share out, in one phase
};

/// A view or a `shared` that a kernel writes, and those who could race on it.
struct subject {
    std::string name;
    std::size_t view = no_operand; // or else
    id tile = id::none;
    rivals between = rivals::units;
    ids accesses{}; // its loads and stores that count, in the order of the text
};

/// The instruction in one of whose regions each instruction stands, or none.
inline table<id> find_parents(const body& code) {
    table<id> parents{code, id::none};
    for (const id which : everything_in(code, code.root))
        for (const region& inner : code[which].regions)
            for (const id step : inner.steps)
                parents[step] = which;
    return parents;
}

/// The coordinates of the item of an item kernel, or of the group of a group kernel.
inline ids positions_in(const body& code) {
    ids all = code.root.steps;
    all.erase_if([&](id which) { return code[which].code != opcode::position; });
    return all;
}

/// The phase that an instruction is in, or none.
inline id phase_around(const body& code, const table<id>& parents, id which) {
    while (which != id::none && !code[which].is_phase())
        which = parents[which];
    return which;
}

/// The `element` or the `slot` that a place is a part of, or else its variable or value.
inline id element_of(const body& code, id place) {
    const opcode part = code[place].code;
    return part == opcode::lane || part == opcode::member ? element_of(code, code[place].operands[0]) : place;
}

/// Atomics cannot race, and the author vouches for exclusive accesses. Neither can items that keep to their own
/// elements, or a group with itself outside its phases.
inline lean_vector<subject> find_subjects(const body& code) {
    const table<id> parents = find_parents(code);
    lean_vector<subject> all;
    const auto add = [&](const subject& wanted, id access) {
        subject* known = std::find_if(all.begin(), all.end(), [&](const subject& each) {
            return each.view == wanted.view && each.tile == wanted.tile && each.between == wanted.between;
        });
        (known == all.end() ? all.push_back(wanted) : *known).accesses.push_back(access);
    };
    for (const id which : everything_in(code, code.root)) {
        if (code[which].code != opcode::load && code[which].code != opcode::store) continue;
        const id place = code[which].operands[0], whole = code.whole_of(place);
        const instruction& memory = code[whole];
        const bool is_view = memory.code == opcode::element;
        if ((!is_view && memory.code != opcode::shared) || code[element_of(code, place)].is(mark::exclusive)) continue;
        if (is_view) add({memory.name, memory.view}, which);
        const id phase = phase_around(code, parents, which);
        if (phase != id::none && code[phase].code != opcode::scan) // whose function reads only what nothing is writing
            add({memory.name, memory.view, is_view ? id::none : whole, rivals::members}, which);
    }
    all.erase_if([&](const subject& each) {
        bool is_written = false, is_own = true;
        for (const id access : each.accesses) {
            is_written |= code[access].writes();
            is_own &= code[element_of(code, code[access].operands[0])].is(mark::own);
        }
        return !is_written || is_own;
    });
    return all;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
