#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// What a kernel does to storage, in order, with its local lambdas inlined and its references followed. The rules about
// reading and writing are stated over this list, so no helper or reference can hide a breach.

namespace ndsafe::detail::front_end {

/// A view, local memory, or one lifetime of a variable.
struct storage_object {
    const variable* declared = nullptr;
    int id = 0;    // below `effect_list::object_count`
    int phase = 0; // in which it was declared
    int writes = 0;
};

enum class effect_kind : std::uint8_t {
    read,
    write,
    // The operands of something whose order of evaluation C++ leaves open.
    first_operand,
    next_operand,
    end_of_operands,
    // A call has changed a variable or a view that it may also have a reference into; see `check_chosen_arguments`.
    choice_is_changed,
    // Within such an operand, a module's function or an exchange has changed an element.
    element_is_changed,
    // The function of a scan has written memory, or has read some that may be changing.
    scan_is_disturbed,
};

struct effect {
    effect_kind kind = effect_kind::read;
    const storage_object* object = nullptr;
    int offset = 0;
    int phase = 0; // 0 in group-level code or a plain function; all of a lambda that takes an item is phase 1
    bool is_certain_race = false; // every item makes this write to one element, each with a value of its own
    const effect* next = nullptr;

    constexpr bool is_on(type_kind storage) const {
        return kind <= effect_kind::write && object->declared->of->kind == storage;
    }
    constexpr bool is_on_variable() const {
        return kind <= effect_kind::write && is_plain_value(*object->declared->of);
    }
};

/// It has every effect on views and local memory, but of those on variables only the ones that could break a rule.
struct effect_list {
    const effect* first = nullptr;
    int object_count = 0;
};

constexpr void blame(workspace& work, const effect& culprit, rule broken) {
    work.fail_at(culprit.offset, broken, word{culprit.object->declared->name});
}

} // namespace ndsafe::detail::front_end
