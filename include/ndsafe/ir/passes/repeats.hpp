#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/definition.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

// An expression that uses an input twice holds two copies of it. Whether they are equal depends on their memory and
// values, which a kernel's text may not. So before a launch, each copy is wrapped in a *marker*: a computed view that
// only passes its elements on. Equal copies have markers of one definition, which makes that part of their structure.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline constexpr const char* marker_name = "a repeated input";

/// It lowers to a variable, the `same_extent` of `source`, the steps that compute the element, a store and a load.
inline constexpr const char* marker_text = "[](nd::index<Rank> i) { T value{}; value = source[i]; return value; }";

class repeat_sharer {
public:
    repeat_sharer(body& code, const operands& all) : code_{code}, all_{all}, replacements_{code, id::none} {
        visit(code.root, {});
    }

private:
    /// The element of a marked input at the item, or at the index of the computed view `within`.
    struct element {
        const definition* marker;
        std::size_t within;
        id value;
    };
    using elements = lean_vector<element>;

    void follow(id& used) const {
        if (used != id::none && replacements_[used] != id::none) used = replacements_[used];
    }

    /// What a region computes is not `known` after it.
    void visit(region& part, elements known) {
        const ids steps = std::exchange(part.steps, {});
        add_steps({steps.data(), steps.size()}, part.steps, known);
        follow(part.result);
    }

    void add_steps(std::span<const id> steps, ids& kept, elements& known) {
        while (!steps.empty()) {
            if (const definition* const marker = marker_at(steps)) {
                steps = steps.subspan(add_element(steps, marker, kept, known));
                continue;
            }
            instruction& step = code_[kept.push_back(steps[0])];
            for (id& used : step.operands)
                follow(used);
            follow(step.guard);
            // Each access to a computed view starts with this, and may be at another index.
            if (step.code == opcode::same_extent)
                known.erase_if([&](const element& each) { return each.within == step.view; });
            for (region& inner : step.regions)
                visit(inner, known);
            steps = steps.subspan(1);
        }
    }

    /// The marker whose steps come first, if any.
    const definition* marker_at(std::span<const id> steps) const {
        if (steps.size() < 2 || code_[steps[0]].code != opcode::variable) return nullptr;
        const instruction& next = code_[steps[1]];
        if (next.code != opcode::same_extent || next.view == 0) return nullptr;
        const definition* const function = all_[next.view - 1].code.get(); // whose only capture is `source`
        return function != nullptr && function->where() == marker_name ? function : nullptr;
    }

    /// Keeps the steps within a marker, unless its element is known. Returns how many steps the marker has.
    std::size_t add_element(std::span<const id> steps, const definition* marker, ids& kept, elements& known) {
        std::size_t store = 1;
        while (code_[steps[store]].code != opcode::store || code_[steps[store]].operands[0] != steps[0])
            ++store;
        const std::size_t within = code_[steps[1]].within;
        const auto is_wanted = [&](const element& each) { return each.marker == marker && each.within == within; };
        const element* found = std::find_if(known.begin(), known.end(), is_wanted);
        if (found == known.end()) {
            add_steps(steps.subspan(1, store - 1), kept, known);
            id value = code_[steps[store]].operands[1];
            follow(value);
            found = &known.push_back({marker, within, value});
        }
        replacements_[steps[store + 1]] = found->value;
        return store + 2;
    }

    body& code_;
    const operands& all_;
    table<id> replacements_;
};

/// Takes the markers out of a body that has just been lowered, and with them the steps that compute an element again.
inline body share_repeats(body code, const operands& all) {
    const repeat_sharer shared{code, all};
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
