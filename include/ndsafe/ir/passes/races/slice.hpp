#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/passes/races/subjects.hpp>

#include <algorithm>
#include <cstdint>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// A set of the things that a launch knows, with a bit for each: the values or the extents of its operands, and these.
using inputs = std::uint64_t;

inline constexpr inputs the_extent_of_the_range = inputs{1} << 63U;
inline constexpr inputs the_turns_of_loops = inputs{1} << 62U; // in that loops of few turns are followed one by one

/// Operands that are far apart share a bit, so a set may hold more than was put into it.
inline inputs input_for(std::size_t position) {
    return inputs{1} << position % 62;
}

inline inputs input_for(const argument& source) {
    return source.from == argument::source::setting ? the_extent_of_the_range : input_for(source.which);
}

/// The part of a body that decides where some accesses go, and whether they happen.
class slice {
public:
    slice(const body& code, const ids& accesses) : runs{code}, counts{code}, code_{code}, parents_{find_parents(code)} {
        for (const id access : accesses) {
            need_to_run(access);
            pending_.push_back(code[access].operands[0]);
        }
        while (!pending_.empty()) {
            const id next = pending_.back();
            pending_.pop_back();
            if (!need_given(next) && !std::exchange(counts[next], true)) need_value(next);
        }
    }

    /// Some bytes of a value that the launch is given, or the extent of a view.
    struct given_part {
        std::size_t position;
        index_t offset, size;

        bool operator==(const given_part&) const = default;
    };

    table<bool> runs;   // it matters whether the instruction runs
    table<bool> counts; // and also what it gives or stores
    lean_vector<given_part> parts;
    inputs given = the_extent_of_the_range;   // those that the parts are of
    inputs extents = the_extent_of_the_range; // the part of that which is geometry
    bool reads_memory = false;

private:
    void need_all(const ids& values) { pending_.append(values.begin(), values.end()); }

    void need_to_run(id which) {
        if (which == id::none || std::exchange(runs[which], true)) return;
        need_to_run(parents_[which]);
        const instruction& step = code_[which];
        if (step.code == opcode::branch || step.code == opcode::switch_on || step.code == opcode::for_indices)
            need_all(step.operands);
        if (step.code == opcode::loop) pending_.push_back(step.regions[loop_test].result);
        for (const region& inner : step.regions)
            for (const id part : everything_in(code_, inner))
                if (owner_of(part) == which) code_[part].code == opcode::leave ? need_to_run(part) : need_all({part});
    }

    /// The construct that a jump or a label belongs to, or the phase of a counter.
    id owner_of(id which) const {
        const auto nearest = [&](opcode one, opcode other) {
            while (code_[which].code != one && code_[which].code != other)
                which = parents_[which];
            return which;
        };
        const opcode kind = code_[which].code;
        if (kind == opcode::leave) return nearest(opcode::scope, opcode::scope);
        if (kind == opcode::break_out) return nearest(opcode::loop, opcode::switch_on);
        if (kind == opcode::continue_on) return nearest(opcode::loop, opcode::loop);
        if (kind == opcode::case_label || kind == opcode::default_label)
            return nearest(opcode::switch_on, opcode::switch_on);
        return kind == opcode::counter || kind == opcode::at_item ? parents_[which] : id::none;
    }

    /// If this is an argument, or a member of one, notes just that part of it.
    bool need_given(id which) {
        index_t offset = 0;
        id whole = which;
        for (; code_[whole].code == opcode::member; whole = code_[whole].operands[0])
            offset += code_[code_[whole].operands[0]].of->fields[code_[whole].axis()].offset;
        const instruction& step = code_[whole];
        if (step.code != opcode::argument) return false;
        need_to_run(whole);
        counts[whole] = true;
        given |= input_for(step.source);
        if (step.source.from != argument::source::bytes) extents |= input_for(step.source);
        const given_part part{step.source.which, offset + step.source.axis * step.of->size, code_[which].of->size};
        if (step.source.from != argument::source::setting && std::find(parts.begin(), parts.end(), part) == parts.end())
            parts.push_back(part);
        return true;
    }

    void need_value(id which) {
        need_to_run(which);
        const instruction& step = code_[which];
        if (step.code == opcode::check) return; // a launch in which one fails is an error anyway
        need_all(step.operands);
        for (const region& side : step.regions)
            if (step.code == opcode::branch && side.result != id::none) pending_.push_back(side.result);
        if (step.accesses()) {
            const opcode whole = code_[code_.whole_of(step.operands[0])].code;
            reads_memory |= whole == opcode::element || whole == opcode::shared;
        }
        if (step.code == opcode::variable || step.code == opcode::per_item || step.code == opcode::scope)
            need_what_sets(which);
    }

    void need_what_sets(id target) {
        for (const id which : everything_in(code_, code_.root)) {
            const instruction& step = code_[which];
            const bool stores = step.code == opcode::store && code_.whole_of(step.operands[0]) == target;
            if (stores || (step.code == opcode::leave && owner_of(which) == target)) pending_.push_back(which);
            if (step.code != opcode::join || step.operands[0] != target) continue;
            reads_memory = true; // a group's total is not followed any further
            need_to_run(which);
        }
    }

    const body& code_;
    const table<id> parents_;
    ids pending_; // whose values count
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
