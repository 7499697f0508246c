#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/declarations.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>
#include <ndsafe/language/front_end/struct_names.hpp>

#include <cstdint>
#include <initializer_list>

// Finds the declaration that a name or a type has in a module.

namespace ndsafe::detail::front_end {

constexpr declaration* find_member(workspace& work, loaded_module& module, int scope, word name, int horizon) {
    return declaration_at(work, module, find_entry(*module.outline, scope, name, horizon));
}

constexpr declaration* find_member(workspace& work, const declaration& whole, word name) {
    return find_member(work, *whole.module, whole.position, name, whole.entry->end);
}

/// Looks for a type by its name, in the module whose name starts its scope.
constexpr declaration* search_for_type(workspace& work, loaded_module& module, const type& of) {
    const module_outline& outline = *module.outline;
    const word name = unqualified(word{of.name});
    if (name.size == 0 || key_of(word{of.scope}, depth_of(outline.name)) != outline.key) return nullptr;
    for (int k = previous_named(outline, name); k != no_entry; k = previous_named(outline, name, k)) {
        if (outline.entries[k].kind != (of.is_enum() ? entry_kind::enumeration : entry_kind::structure)) continue;
        declaration* const found = declaration_at(work, module, k);
        if (found->reading != progress::being_read && same_host_type(type_declared_by(work, *found), of)) return found;
    }
    return nullptr;
}

/// The declaration of a struct or an enum, or null if the type is anything else or in no module.
constexpr declaration* declaration_of(workspace& work, const type& of) {
    if (of.identity == 0) return nullptr;
    module_state& state = *work.modules;
    for (const known_type* known = state.newest_type; known != nullptr; known = known->previous)
        if (known->identity == of.identity) return known->origin;
    declaration* found = nullptr;
    for (loaded_module* module = state.newest_module; module != nullptr && found == nullptr; module = module->previous)
        found = search_for_type(work, *module, of);
    state.newest_type = &(*state.types.make() = {of.identity, found, state.newest_type});
    return found;
}

/// Looks in a declaration's module, and then around that if it is local.
constexpr declaration* find_around(workspace& work, const declaration* within, word name) {
    if (within == nullptr) return nullptr;
    loaded_module& module = *within->module;
    declaration* const found = declaration_at(work, module, find_entry_around(work, *within, name));
    return found != nullptr || module.local == nullptr ? found : find_around(work, module.local->within, name);
}

constexpr declaration* find_unqualified(workspace& work, word name) {
    return find_around(work, work.modules->place.within, name);
}

constexpr bool is_qualifier(const token* name) {
    return name[1].kind == token_kind::scope && name[2].kind == token_kind::name;
}

/// A kernel may have loaded modules that come after the one being read, which the host did not see there.
constexpr bool can_name(const declaration* within, const loaded_module& module) {
    if (within == nullptr || within->module == &module) return true;
    for (const module_outline* used : within->module->outline->uses)
        if (used->key == module.outline->key) return true;
    return false;
}

/// Finds `module::name`, trying the namespaces around the text from the innermost, and moves `last` to that name.
constexpr declaration* find_qualified(workspace& work, token*& last, bool is_global) {
    const declaration* const within = outside_local_types(work.modules->place.within);
    const word inside = within != nullptr && !is_global ? within->module->outline->name : word{};
    for (int depth = depth_of(inside); depth >= 0; --depth) {
        std::uint64_t key = key_of(inside, depth);
        bool names_module = false;
        for (token* part = last; is_qualifier(part); part += 2) {
            key = key_within(key, part->name->spelling);
            loaded_module* const module = find_module(work, key);
            if (module == nullptr || !can_name(within, *module)) continue;
            names_module = true;
            if (declaration* const found =
                    find_member(work, *module, no_entry, part[2].name->spelling, horizon_in(work, *module)))
                return last = part + 2, found;
        }
        if (names_module) break;
    }
    return nullptr;
}

/// The struct or the enum that a declaration is or stands for, or null.
constexpr declaration* as_scope(workspace& work, declaration& named) {
    if (named.entry->kind == entry_kind::structure || named.entry->kind == entry_kind::enumeration) return &named;
    const symbol& meaning = meaning_of(work, named);
    return meaning.kind == symbol_kind::alias ? declaration_of(work, *meaning.aliased.of) : nullptr;
}

/// The struct or the enum that a name of the text itself stands for, as that of a parameter's type does.
constexpr declaration* local_scope(workspace& work, const token* name) {
    const symbol* const meaning = name->name->innermost != nullptr
                                      ? name->name->innermost
                                      : find_struct(work, name, name, name->name->spelling).meaning;
    return meaning != nullptr && meaning->kind == symbol_kind::alias ? declaration_of(work, *meaning->aliased.of)
                                                                     : nullptr;
}

constexpr const symbol* look_up_in_library(workspace& work, word name) {
    for (const std::uint64_t key : {geometry_module, random_module})
        if (loaded_module* const module = find_module(work, key); module != nullptr && !work.has_failed())
            if (declaration* const found = find_member(work, *module, no_entry, name, module->outline->index.count))
                return &meaning_of(work, *found);
    return nullptr;
}

constexpr bool has_own_swap(workspace& work, const type& of) {
    const declaration* const declared = declaration_of(work, of);
    return declared != nullptr && previous_named(*declared->module->outline, "swap") != no_entry;
}

constexpr bool has_function(workspace& work, word name) {
    for (const loaded_module* module = work.modules->newest_module; module != nullptr; module = module->previous) {
        const module_outline& outline = *module->outline;
        const int found = find_entry(outline, no_entry, name, horizon_in(work, *module));
        if (found != no_entry && outline.entries[found].kind == entry_kind::function && !is_library_module(outline.key))
            return true;
    }
    return false;
}

constexpr const symbol* look_up_in_modules(workspace& work, token* first, token*& last) {
    const bool is_global = first->kind == token_kind::scope;
    const symbol* const local = is_global ? nullptr : last->name->innermost;
    if (!is_qualifier(last)) {
        declaration* const found =
            is_global || local != nullptr ? nullptr : find_unqualified(work, last->name->spelling);
        return found != nullptr ? &meaning_of(work, *found) : nullptr;
    }
    const bool is_alias = local != nullptr && local->kind == symbol_kind::alias;
    declaration* found = is_global || is_alias ? nullptr : find_unqualified(work, last->name->spelling);
    // Before `::`, C++ passes over the names of variables and functions.
    if (found != nullptr && (found->entry->kind == entry_kind::function || found->entry->kind == entry_kind::field ||
                             found->entry->kind == entry_kind::constant))
        found = nullptr;
    if (found == nullptr && !is_global) found = local_scope(work, last);
    if (found == nullptr && is_alias) return nullptr;
    if (found == nullptr) found = find_qualified(work, last, is_global);
    for (; found != nullptr && is_qualifier(last); last += 2) {
        const declaration* const scope = as_scope(work, *found);
        if (scope == nullptr) break;
        found = find_member(work, *scope, last[2].name->spelling);
    }
    return found != nullptr ? &meaning_of(work, *found) : nullptr;
}

} // namespace ndsafe::detail::front_end
