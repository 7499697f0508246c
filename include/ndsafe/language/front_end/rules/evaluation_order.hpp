#pragma once

#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// In `f(k++, k)` or `next() - next()`, one host compiler goes left to right and another right to left, so no order on
// the device could agree with both.

namespace ndsafe::detail::front_end {

/// How the operands of one expression use one variable.
struct operand_uses {
    const effect* expression = nullptr;
    int first_operand = 0;
    bool is_in_several = false;
    bool is_written = false;
};

constexpr void check_operands(workspace& work, const effect& start, const owned_array<operand_uses>& uses) {
    int operand = 0;
    int open = 1;
    int offset = start.offset; // of the operand, since the use itself may be deep in a function that it calls
    for (const effect* next = start.next; open > 0; next = next->next) {
        if (next->kind == effect_kind::first_operand) ++open;
        if (next->kind == effect_kind::end_of_operands) --open;
        if (next->kind == effect_kind::next_operand && open == 1) {
            ++operand;
            offset = next->offset;
        }
        if (next->object == nullptr) continue;
        operand_uses& use = uses[next->object->id];
        if (use.expression != &start) use = {&start, operand};
        use.is_in_several = use.is_in_several || operand != use.first_operand;
        use.is_written = use.is_written || next->kind == effect_kind::element_is_changed ||
                         (next->kind == effect_kind::write && next->is_on_variable());
        if (use.is_in_several && use.is_written)
            work.fail_at(offset, rule::order_of_evaluation_is_unspecified, word{next->object->declared->name});
    }
}

constexpr void check_evaluation_order(workspace& work, const effect_list& effects) {
    const owned_array<operand_uses> uses{effects.object_count};
    for (const effect* next = effects.first; next != nullptr && !work.has_failed(); next = next->next)
        if (next->kind == effect_kind::first_operand) check_operands(work, *next, uses);
}

} // namespace ndsafe::detail::front_end
