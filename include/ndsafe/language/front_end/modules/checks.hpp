#pragma once

#include <ndsafe/language/front_end/modules/calls.hpp>
#include <ndsafe/language/front_end/modules/declarations.hpp>
#include <ndsafe/language/front_end/modules/functions.hpp>
#include <ndsafe/language/front_end/modules/lookup.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>

// Checks a module's declarations whether or not anything uses them.

namespace ndsafe::detail::front_end {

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
    if (declared.entry->is_operator) blame(work, declared, rule::operator_cannot_be_overloaded);
    const excursion inside{work, {&declared}};
    inside.go_to(declared.entry->template_parameters);
    parse_template_parameters(work);
    // With one argument, a constructor's template could take the place of the copy constructor.
    if (declared.entry->kind != entry_kind::constructor || work.has_failed()) return;
    inside.go_to({declared.entry->parameters, declared.entry->head.end});
    token* const comma = starts_parameters(work) ? end_of_parameter(work.at) : work.at;
    if (comma->kind != token_kind::comma || has_default(comma + 1, end_of_parameter(comma + 1)))
        blame(work, declared, rule::declaration_is_not_supported_in_a_module);
}

constexpr void check_entries(workspace& work, loaded_module& module, int first, int end) {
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

} // namespace ndsafe::detail::front_end
