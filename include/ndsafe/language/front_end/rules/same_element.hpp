#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

namespace ndsafe::detail::front_end {

/// Refuses a plain write that every item makes to one element. Group-level code writes once, so it is exempt.
constexpr void check_same_element(workspace& work, const effect_list& effects) {
    for (const effect* next = effects.first; next != nullptr; next = next->next) {
        if (next->kind != effect_kind::write || !next->is_by_all_alike || next->phase == 0) continue;
        if (next->is_on(type_kind::out) || next->is_on(type_kind::inout) || next->is_on(type_kind::shared))
            blame(work, *next, rule::every_item_writes_the_same_element);
    }
}

} // namespace ndsafe::detail::front_end
