#pragma once

#include <ndsafe/language/front_end/modules/checks.hpp>
#include <ndsafe/language/front_end/modules/outliner.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>
#include <ndsafe/language/front_end/scopes.hpp>

#include <cstddef>

// A struct or an enum that a body declares is read as a module of its own, which sees the names around it.

namespace ndsafe::detail::front_end {

/// A name that no other module of the analysis has.
constexpr word local_module_name(workspace& work) {
    constexpr word stem = "ndsafe::local_";
    char* const name = work.make_characters(stem.size + 10);
    int size = 0;
    for (; size < stem.size; ++size)
        name[size] = stem.text[size];
    for (int rest = ++work.modules->local_count; rest > 0; rest /= 10)
        name[size++] = static_cast<char>('0' + rest % 10);
    return {name, size};
}

/// Outlines the declaration in a range of the text that is being read.
constexpr loaded_module& load_local_module(workspace& work, text_range range) {
    module_state& state = *work.modules;
    local_module& local = *state.locals.make();
    module_entry* const entries =
        local.entries.allocate(static_cast<int>(most_entries_in({work.text + range.first, range.end - range.first})));
    const word name = local_module_name(work);
    local.outline = {name, {work.text, range.end}, key_of(name), entries};
    const rejection failure = outliner{local.outline.text, entries, local.outline.index, range.first}.run();
    if (failure.broken != rule::none)
        work.fail_at(work.origin + failure.offset, failure.broken, failure.subject, failure.details);
    local.symbols = work.newest_symbol;
    local.outermost = work.newest_outermost;
    local.structs = work.newest_struct;
    local.within = state.place.within;
    loaded_module& module = add_module(state, local.outline, work.origin);
    module.local = &local;
    return module;
}

constexpr void declare_local_type(workspace& work) {
    const token& keyword = *work.at;
    token* opening = work.at;
    while (opening->kind != token_kind::left_brace && opening->kind != token_kind::semicolon &&
           opening->kind != token_kind::equals && opening->kind != token_kind::end)
        ++opening;
    token* const last = token_stream::after_brackets(opening);
    if (opening->kind != token_kind::left_brace || opening[-1].kind == keyword.kind ||
        last->kind != token_kind::semicolon)
        return work.fail_on(keyword, rule::local_type_needs_a_name_and_a_statement);
    loaded_module& module = load_local_module(work, {keyword.offset - work.origin, last->offset + 1 - work.origin});
    check_entries(work, module, 0, module.outline->index.count);
    for (int k = 0; k < module.outline->index.count && !work.has_failed(); ++k) {
        declaration& declared = *declaration_at(work, module, k);
        if (!is_member_of(*module.outline, *declared.entry, no_entry)) continue;
        declare_as(work, work.names.intern(name_of(declared)), meaning_of(work, declared));
    }
    if (!work.has_failed()) work.at = last;
}

} // namespace ndsafe::detail::front_end
