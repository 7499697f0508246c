#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

namespace ndsafe::detail::front_end {

/// Refuses the race that the text alone shows: every item updates one element, or stores there what it has computed
/// from its position. Group-level code writes once, so it is exempt. A launch finds all other races.
constexpr void check_same_element(workspace& work, const effect_list& effects) {
    for (const effect* next = effects.first; next != nullptr; next = next->next) {
        if (!next->is_certain_race || next->phase == 0) continue;
        if (next->is_on(type_kind::out) || next->is_on(type_kind::inout) || next->is_on(type_kind::shared))
            blame(work, *next, rule::every_item_writes_the_same_element);
    }
}

} // namespace ndsafe::detail::front_end
