#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

namespace ndsafe::detail::front_end {

/// The indices at which one phase has read, or has written, one `nd::shared`.
struct used_indices {
    int phase = 0;
    std::uint64_t first = 0;
    bool are_several = false;

    constexpr void add(const effect& use) {
        if (phase != use.phase) *this = {use.phase, use.element};
        are_several = are_several || use.element != first;
    }

    constexpr bool differ_from(const effect& use) const {
        return phase == use.phase && (are_several || use.element != first);
    }
};

/// Refuses a phase that writes an `nd::shared` at one index and reads it at another, in either order.
constexpr void check_shared_races(workspace& work, const effect_list& effects) {
    const owned_array<used_indices> reads{effects.object_count};
    const owned_array<used_indices> writes{effects.object_count};
    for (const effect* next = effects.first; next != nullptr; next = next->next) {
        if (next->phase == 0 || !next->is_on(type_kind::shared)) continue;
        const bool is_write = next->kind == effect_kind::write;
        if ((is_write ? reads : writes)[next->object->id].differ_from(*next))
            blame(work, *next, rule::phase_writes_and_reads_shared_at_different_indices);
        (is_write ? writes : reads)[next->object->id].add(*next);
    }
}

} // namespace ndsafe::detail::front_end
