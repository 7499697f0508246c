#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

namespace ndsafe::detail::front_end {

/// Keeps group-level code the same for every item: no phase changes its variables, and it reads nothing that another
/// item or group could be changing. Neither does a scan's function, whose calls differ from device to device.
constexpr void check_group_level(workspace& work, const effect_list& effects) {
    for (const effect* next = effects.first; next != nullptr; next = next->next) {
        if (next->kind == effect_kind::write && next->is_on_variable() && next->object->phase != next->phase)
            blame(work, *next, rule::phase_assigns_to_a_group_level_variable);
        if (next->kind == effect_kind::read && next->phase == 0 &&
            (next->is_on(type_kind::inout) || next->is_on(type_kind::atomic)))
            blame(work, *next, rule::group_level_code_reads_writable_memory);
        if (next->kind == effect_kind::scan_is_disturbed)
            blame(work, *next, rule::scan_function_uses_memory_that_may_change);
    }
}

} // namespace ndsafe::detail::front_end
