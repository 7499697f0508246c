#pragma once

#include <ndsafe/core/pair.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/modules/library.hpp>
#include <ndsafe/language/front_end/modules/outline.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// What one analysis has read of its modules.

namespace ndsafe::detail::front_end {

enum class progress : std::uint8_t { unread, being_read, read };

struct loaded_module;
struct instance;

/// An entry of a module's outline, once something has named it.
struct declaration {
    const module_entry* entry = nullptr;
    loaded_module* module = nullptr;
    int position = 0;
    declaration* parent = nullptr;
    progress reading = progress::unread;
    symbol meaning{};
    const declaration* imported = nullptr; // one of the functions that a using-declaration names
    instance* newest_instance = nullptr;
};

/// The outline of a type that a body declares, and the names around it.
struct local_module {
    module_outline outline;
    owned_array<module_entry> entries;
    const symbol *symbols = nullptr, *outermost = nullptr;
    known_struct* structs = nullptr;
    const declaration* within = nullptr;
};

struct loaded_module {
    struct slot {
        declaration* made = nullptr;
    };

    const module_outline* outline = nullptr;
    int origin = 0; // the offset of its first character
    owned_array<slot> declarations;
    const local_module* local = nullptr;
    loaded_module* previous = nullptr;
};

/// A template's parameter, and its argument once that `is_known`.
struct template_argument {
    identifier* name = nullptr;
    const type* of = &type_of<void>; // the argument itself, or the type of a value
    bool is_value = false;
    bool is_known = false;
    bool is_stated = false; // in angle brackets, and so not deduced
    std::int64_t value = 0;
};

struct template_arguments {
    template_argument items[max_template_parameters]{};
    int count = 0;
};

/// A parameter as a function's declaration has it.
struct written_parameter {
    identifier* name = nullptr;
    variable* declared = nullptr;
    text_range default_value{};
};

struct call_edge {
    instance* callee = nullptr;
    call_edge* previous = nullptr;
};

/// A function, or a function template with its arguments.
struct instance {
    declaration* origin = nullptr;
    const template_arguments* arguments = nullptr;
    function* defined = nullptr;
    const type* signature = nullptr;
    written_parameter parameters[max_local_lambda_parameters]{}; // the object comes first
    int required = 0;                                            // how many have no default value
    bool takes_object = false;
    spelled_type result{};
    progress body = progress::unread;
    bool is_waiting = false;
    call_edge* newest_call = nullptr;
    int visited = 0; // by the search for recursion with this number
    instance* previous = nullptr;
    instance* next_waiting = nullptr;
};

/// Where the text that is being read stands. All is null in a lambda's own text.
struct module_place {
    declaration* within = nullptr;
    instance* caller = nullptr;
    bool is_in_template = false;
    const node_list* members = nullptr; // a `declare` for each one that a constructor has initialised so far
};

/// Which declaration a struct or an enum has; null if it is in no module.
struct known_type {
    std::uint64_t identity = 0;
    declaration* origin = nullptr;
    known_type* previous = nullptr;
};

struct generic_lambda {
    open_function lambda;
    symbol* around = nullptr;         // the newest name outside it
    const symbol* captures = nullptr; // these lead on to `around`
    text_range text{};                // from its parameters to its end
};

struct module_state {
    loaded_module* newest_module = nullptr;
    module_place place;
    known_type* newest_type = nullptr;
    variable* newest_constant = nullptr;
    instance* waiting = nullptr; // sealed functions whose bodies are still to be read
    int searches = 0;
    int local_count = 0;

    const loaded_module* checked = nullptr; // if the analysis is of a part of a module, which starts at `first_checked`
    int first_checked = 0;

    pool<loaded_module, 2> modules;
    pool<declaration, 4> declarations;
    pool<known_type, 4> types;
    pool<instance, 2> instances;
    pool<template_arguments, 1> argument_lists;
    pool<call_edge> calls;
    pool<local_module, 1> locals;
    pool<generic_lambda, 1> generic_lambdas;
};

constexpr loaded_module& add_module(module_state& state, const module_outline& outline, int origin) {
    loaded_module& made = *state.modules.make();
    made.outline = &outline;
    made.origin = origin;
    made.declarations.allocate(outline.index.count);
    made.previous = state.newest_module;
    return *(state.newest_module = &made);
}

/// The declaration that is being read, or that a local type's is inside. It is null in a lambda's own text.
constexpr const declaration* outside_local_types(const declaration* within) {
    return within != nullptr && within->module->local != nullptr ? outside_local_types(within->module->local->within)
                                                                 : within;
}

constexpr loaded_module* find_module(const workspace& work, std::uint64_t key) {
    loaded_module* found = work.modules->newest_module;
    while (found != nullptr && found->outline->key != key)
        found = found->previous;
    return found;
}

constexpr declaration* declaration_at(workspace& work, loaded_module& module, int position) {
    if (position == no_entry) return nullptr;
    declaration*& made = module.declarations[position].made;
    if (made != nullptr) return made;
    made = work.modules->declarations.make();
    made->entry = &module.outline->entries[position];
    made->module = &module;
    made->position = position;
    made->parent = declaration_at(work, module, made->entry->parent);
    return made;
}

constexpr word name_of(const declaration& declared) {
    return declared.module->outline->spelling(declared.entry->name);
}

constexpr void blame(workspace& work, const declaration& culprit, rule broken) {
    work.fail_at(culprit.module->origin + culprit.entry->name.first, broken, name_of(culprit));
}

/// The last entry of a module that the text being read can see. A member sees all of its struct.
constexpr int horizon_in(const workspace& work, const loaded_module& module) {
    const declaration* within = work.modules->place.within;
    if (module.local == nullptr) within = outside_local_types(within);
    if (within == nullptr || within->module != &module) return module.outline->index.count;
    if (within->entry->kind == entry_kind::enumerator) return within->position - 1;
    while (within->parent != nullptr)
        within = within->parent;
    return within->entry->end - 1;
}

/// The entry with a name that comes before entry `later`, or the last such of all; or `no_entry`.
constexpr int previous_named(const module_outline& outline, word name, int later = no_entry) {
    int next =
        later == no_entry ? outline.index.newest[module_index::bucket_of(name)] : outline.entries[later].next_in_bucket;
    while (next != no_entry && outline.spelling(outline.entries[next].name) != name)
        next = outline.entries[next].next_in_bucket;
    return next;
}

/// Whether a name finds this entry in a struct or an enum, or with `no_entry` in the module itself.
constexpr bool is_member_of(const module_outline& outline, const module_entry& entry, int scope) {
    if (entry.is_friend || entry.kind == entry_kind::constructor) return false;
    return entry.parent == scope || (entry.kind == entry_kind::enumerator && !outline.entries[entry.parent].is_scoped &&
                                     outline.entries[entry.parent].parent == scope);
}

/// The last entry of a name up to the entry `horizon`. A type comes only after anything else, which hides it.
constexpr int find_entry(const module_outline& outline, int scope, word name, int horizon) {
    int found = no_entry;
    for (int k = previous_named(outline, name); k != no_entry; k = previous_named(outline, name, k)) {
        const module_entry& entry = outline.entries[k];
        if (k > horizon || !is_member_of(outline, entry, scope)) continue;
        found = k;
        if (entry.kind != entry_kind::structure && entry.kind != entry_kind::enumeration) break;
    }
    return found;
}

/// The entry that a name finds from a declaration: in the enum and the structs around that, and then in its module.
constexpr int find_entry_around(const workspace& work, const declaration& within, word name) {
    const int horizon = horizon_in(work, *within.module);
    for (const declaration* scope = within.parent; scope != nullptr; scope = scope->parent)
        if (const int found = find_entry(*within.module->outline, scope->position, name, horizon); found != no_entry)
            return found;
    return find_entry(*within.module->outline, no_entry, name, horizon);
}

/// Whether C++ has one type for both, down to their elements.
constexpr bool is_identical(const type& a, const type& b) {
    if (!same_host_type(a, b) || a.is_c_array != b.is_c_array) return false;
    if (is_pair(a))
        return is_identical(*a.fields[0].of, *b.fields[0].of) && is_identical(*a.fields[1].of, *b.fields[1].of);
    return (a.kind != type_kind::array && a.kind < type_kind::in) || is_identical(*a.element, *b.element);
}

} // namespace ndsafe::detail::front_end
