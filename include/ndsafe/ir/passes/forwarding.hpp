#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/link.hpp>
#include <ndsafe/ir/operand.hpp>

#include <cstddef>

// An item loads its own element of a shared view at most once, and not at all after it has stored it. Only statements
// write shared views, each a whole element, outside any branch or loop; and no other view overlaps one that they write.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

class forwarder {
public:
    forwarder(body& code, const operands& all)
        : code_{code}, is_shared_(all.size(), false), replacements_{code, id::none} {
        for (std::size_t k = 0; k < all.size(); ++k)
            if (is_link(all[k])) is_shared_[linked_view(all, k)] = true;
        visit(code.root, ids(all.size(), id::none));
    }

private:
    void follow(id& used) const {
        if (used != id::none && replacements_[used] != id::none) used = replacements_[used];
    }

    /// `known` has the value of the own element of each view, if there is one. What a region adds is not known after
    /// it.
    void visit(region& part, ids known) {
        part.steps.erase_if([&](id which) {
            instruction& step = code_[which];
            for (id& used : step.operands)
                follow(used);
            follow(step.guard);
            for (region& inner : step.regions)
                visit(inner, known);
            if (!step.accesses()) return false;
            const instruction& place = code_[step.operands[0]];
            if (place.code != opcode::element || !place.is(mark::own) || !is_shared_[place.view]) return false;
            id& value = known[place.view];
            if (step.code == opcode::store)
                value = step.operands[1];
            else if (value == id::none)
                value = which;
            else
                replacements_[which] = value;
            return replacements_[which] != id::none;
        });
        follow(part.result);
    }

    body& code_;
    lean_vector<bool> is_shared_;
    table<id> replacements_;
};

/// Takes out the loads of shared views whose values are known, from a body that has just been lowered.
inline body forward_elements(body code, const operands& all) {
    const forwarder forwarded{code, all};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
