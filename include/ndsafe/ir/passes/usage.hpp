#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/passes/unroll.hpp>
#include <ndsafe/ir/survey.hpp>

#include <algorithm>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class usage_finder {
public:
    usage_finder(const body& code, survey& found) : code_{code}, found_{found} {
        visit(code.root, {.is_certain = true, .is_group_level = code.has_groups()});
        found.operations = std::max(found.operations, operations_in(code, code.root));
    }

private:
    struct surroundings {
        bool is_certain;     // every item gets here
        bool is_group_level; // outside the phases of a group kernel
    };

    /// Returns whether the region may leave the scope that it is in.
    bool visit(const region& part, surroundings around) {
        bool may_leave = false;
        for (const id which : part.steps) {
            const instruction& step = code_[which];
            note(step, around);
            may_leave |= step.code == opcode::leave;
            for (const region& inner : step.regions) {
                const bool is_scope = step.code == opcode::scope;
                const surroundings inside{around.is_certain && is_scope, around.is_group_level && !step.is_phase()};
                may_leave |= visit(inner, inside) && !is_scope;
            }
            around.is_certain &= !may_leave;
        }
        if (part.result != id::none) found_.reads_coordinates |= code_[part.result].code == opcode::position;
        return may_leave;
    }

    void note(const instruction& step, const surroundings& around) {
        // A check only shows the item; its condition is what would have read any coordinates.
        for (const id input : step.operands)
            found_.reads_coordinates |= code_[input].code == opcode::position && step.code != opcode::check;
        if (step.accesses()) note_access(step, around.is_certain);
        if (step.code == opcode::same_extent) note_extent(step);
        if (step.code == opcode::argument && step.source.from == argument::source::extent)
            found_.views[step.source.which].is_measured = true;
        found_.reads_range |= step.code == opcode::argument && step.source.is(setting::whole);
        found_.has_checks |= step.code == opcode::check && !code_.checks_arithmetic(step);
        found_.prints |= step.code == opcode::print;
        found_.may_halt |= step.code == opcode::halted || step.code == opcode::group_halted;
        found_.has_open_loops |= step.is(mark::open);

        const bool is_long = step.code == opcode::loop && !step.is(mark::unrolled);
        found_.has_loops |= step.code == opcode::loop;
        found_.has_long_loops |= is_long;
        found_.has_long_phases |= is_long && !around.is_group_level;
        const bool meets = step.code == opcode::barrier || step.code == opcode::group_halted ||
                           step.code == opcode::join || step.code == opcode::scan;
        found_.may_skip_barriers |= meets && !around.is_certain;
        if (step.code == opcode::shared) found_.shared_bytes += step.of->element->size * step.of->shape.product();
        if (step.code == opcode::per_item) found_.carried_bytes += step.of->element->size;
        if (step.code == opcode::join) found_.joined_bytes += code_[step.operands[0]].of->size;
        if (step.code == opcode::scan) found_.joined_bytes += code_[step.operands[0]].of->element->size;
    }

    void note_extent(const instruction& step) {
        found_.views[step.view].is_only_at_item &= step.within == the_range;
        if (step.within != no_operand && !found_.follows(step.view, step.within))
            found_.extent_rules.push_back({step.view, step.within});
    }

    void note_access(const instruction& step, bool is_certain) {
        const id whole = code_.whole_of(step.operands[0]);
        const instruction& element = code_[whole];
        if (element.code != opcode::element) return;
        view_usage& usage = found_.views[element.view];
        const bool is_atomic = step.code == opcode::atomic_load || step.code == opcode::atomic_update;
        usage.is_only_at_item &= element.is(mark::own) && !is_atomic;
        const bool writes = step.writes();
        const bool follows_write = last_written_ != no_operand && last_written_ != element.view;
        found_.may_access_after_writing |= follows_write || (writes && !is_certain);
        if (writes) {
            last_written_ = element.view;
            usage.is_written = true;
            usage.is_written_at_item &= element.is(mark::own) && !is_atomic;
            usage.is_always_written |= is_certain && whole == step.operands[0];
        }
        usage.is_loaded |= step.code == opcode::load;
        if (step.code != opcode::store) {
            usage.is_read = true;
            usage.is_always_read |= is_certain;
        }
    }

    const body& code_;
    survey& found_;
    std::size_t last_written_ = no_operand;
};

/// Adds what a body does to `found`. The body must be one that any item may run: the interior's lacks the branches that
/// only the edge takes, so it cannot speak for every item.
inline void find_usage(const body& code, survey& found) {
    const usage_finder finder{code, found};
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
