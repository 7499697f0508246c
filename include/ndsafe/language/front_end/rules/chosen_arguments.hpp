#pragma once

#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// Given `std::min(a, b)` or `c ? a : b`, a reference parameter refers to `a` or `b` on the host, and to a copy on a
// device. The two agree unless the call changes one of them.

namespace ndsafe::detail::front_end {

constexpr void check_chosen_arguments(workspace& work, const effect_list& effects) {
    for (const effect* next = effects.first; next != nullptr && !work.has_failed(); next = next->next)
        if (next->kind == effect_kind::choice_is_changed)
            work.fail_at(next->offset, rule::reference_may_dangle_or_alias, "this call");
}

} // namespace ndsafe::detail::front_end
