#pragma once

#include <ndsafe/language/front_end/modules/calls.hpp>
#include <ndsafe/language/front_end/modules/checks.hpp>
#include <ndsafe/language/front_end/modules/declarations.hpp>
#include <ndsafe/language/front_end/modules/functions.hpp>
#include <ndsafe/language/front_end/modules/generic_lambdas.hpp>
#include <ndsafe/language/front_end/modules/local_types.hpp>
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
        add_module(state, *outline,
                   token_stream::offsets_per_text + (state.newest_module != nullptr ? state.newest_module->origin : 0));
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

constexpr void check_declarations(workspace& work, const module_outline& outline, int first, int end) {
    loaded_module& module = *find_module(work, outline.key);
    work.modules->checked = &module;
    work.modules->first_checked = first;
    check_entries(work, module, first, end);
}

/// NDSAFE_MODULE has checked each function that is no template, so at compile time nothing else need read it again.
constexpr bool needs_body(const module_state& state, const instance& made) {
    return !std::is_constant_evaluated() || made.arguments != nullptr || made.origin->module->local != nullptr ||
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
        if (module->local != nullptr || work.failure.offset < module->origin) continue;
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
                                                 .default_member = default_member,
                                                 .look_up_in_library = look_up_in_library,
                                                 .call_library = call_library,
                                                 .has_own_swap = has_own_swap,
                                                 .has_function = has_function,
                                                 .local_type = declare_local_type,
                                                 .generic_lambda = parse_generic_lambda,
                                                 .lambda_for = instantiate_lambda};

} // namespace ndsafe::detail::front_end
