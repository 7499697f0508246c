#pragma once

#include <ndsafe/language/front_end/modules/calls.hpp>
#include <ndsafe/language/front_end/modules/declarations.hpp>
#include <ndsafe/language/front_end/modules/functions.hpp>
#include <ndsafe/language/front_end/modules/lookup.hpp>
#include <ndsafe/language/front_end/modules/members.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <span>
#include <type_traits>

// The start and the end of an analysis that uses modules, and the table through which the parser reaches the rest.

namespace ndsafe::detail::front_end {

/// Loads modules and those that they use.
constexpr void load_modules(workspace& work, std::span<const module_outline* const> outlines) {
    module_state& state = *work.modules;
    for (const module_outline* outline : outlines) {
        if (find_module(work, outline->key) != nullptr) continue;
        loaded_module* const made = state.modules.make();
        made->outline = outline;
        made->origin =
            token_stream::offsets_per_text + (state.newest_module != nullptr ? state.newest_module->origin : 0);
        made->declarations.allocate(outline->index.count);
        made->previous = state.newest_module;
        state.newest_module = made;
        load_modules(work, outline->uses);
    }
}

constexpr void open_modules(workspace& work, std::span<const module_outline* const> outlines) {
    work.modules = new module_state;
    load_modules(work, outlines);
}

constexpr void close_modules(workspace& work) {
    delete work.modules;
}

/// Operators are found through their operands' types, and none may replace one that an enum has already.
constexpr void check_operator(workspace& work, const instance& made) {
    for (const variable* next = made.defined->parameters; next != nullptr; next = next->next) {
        const declaration* const whole = declaration_of(work, *next->of);
        if (whole != nullptr && whole->module == made.origin->module && can_have_operators(*next->of) &&
            !(next->of->is_enum() && is_comparison_sign(name_of(*made.origin))))
            return;
    }
    blame(work, *made.origin, rule::operator_needs_a_type_of_its_module);
}

constexpr void check_function(workspace& work, declaration& declared) {
    instance& made = *instance_of(work, declared);
    if (work.has_failed()) return;
    const type& signature = *made.signature;
    if (declared.entry->is_operator) check_operator(work, made);
    // A device copies a struct's bytes, and would run no copy constructor.
    if (declared.entry->kind == entry_kind::constructor && signature.count > 0 && made.required <= 1 &&
        same_type(*signature.fields[0].of, *made.result.of))
        blame(work, declared, rule::declaration_is_not_supported_in_a_module);
    for (int k = made.required; k < signature.count; ++k)
        read_default_argument(work, made, k);
    require_body(work, made);
}

/// The rest of a template is checked for each list of arguments that a call gives it.
constexpr void check_template(workspace& work, declaration& declared) {
    const excursion inside{work, {&declared}};
    inside.go_to(declared.entry->template_parameters);
    parse_template_parameters(work);
}

constexpr void check_declarations(workspace& work, const module_outline& outline, int first, int end) {
    loaded_module& module = *find_module(work, outline.key);
    work.modules->checked = &module;
    work.modules->first_checked = first;
    for (int k = first; k < end && !work.has_failed(); ++k) {
        declaration& declared = *declaration_at(work, module, k);
        if (declared.entry->is_template())
            check_template(work, declared);
        else if (declared.entry->kind >= entry_kind::function)
            check_function(work, declared);
        else
            meaning_of(work, declared);
    }
}

/// NDSAFE_MODULE has checked each function that is no template, so at compile time nothing else need read it again.
constexpr bool needs_body(const module_state& state, const instance& made) {
    return !std::is_constant_evaluated() || made.arguments != nullptr ||
           (made.origin->module == state.checked && made.origin->position >= state.first_checked);
}

constexpr void read_waiting_bodies(workspace& work) {
    module_state& state = *work.modules;
    while (state.waiting != nullptr && !work.has_failed()) {
        instance& next = *state.waiting;
        state.waiting = next.next_waiting;
        if (needs_body(state, next)) read_body(work, next);
    }
}

constexpr void locate_failure(workspace& work) {
    for (const loaded_module* module = work.modules->newest_module; module != nullptr; module = module->previous) {
        if (work.failure.offset < module->origin) continue;
        work.failure.offset -= module->origin;
        work.failure.module = module->outline;
        return;
    }
}

inline constexpr module_reader the_module_reader{.open = open_modules,
                                                 .close = close_modules,
                                                 .check = check_declarations,
                                                 .finish = read_waiting_bodies,
                                                 .locate_failure = locate_failure,
                                                 .look_up = look_up_in_modules,
                                                 .use = use_module_name,
                                                 .call_member = call_member,
                                                 .call_operator = call_operator,
                                                 .call_constructor = construct_in_module,
                                                 .default_member = default_member};

} // namespace ndsafe::detail::front_end
