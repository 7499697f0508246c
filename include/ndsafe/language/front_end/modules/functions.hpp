#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/declarations.hpp>
#include <ndsafe/language/front_end/modules/excursion.hpp>
#include <ndsafe/language/front_end/modules/members.hpp>
#include <ndsafe/language/front_end/parser/lambdas.hpp>
#include <ndsafe/language/front_end/typing/calls.hpp>

// Reads a module's function in two steps. Choosing among overloads needs only signatures, and the body of a sealed
// function is not needed to check a call either.

namespace ndsafe::detail::front_end {

/// The `,` or `)` after the parameter, or the rest of one, at `first`.
constexpr token* end_of_parameter(token* first) {
    int angles = 0;
    for (; first->kind != token_kind::end && !token_stream::is_closing(first->kind);
         first = token_stream::is_opening(first->kind) ? token_stream::after_brackets(first) : first + 1) {
        if (first->kind == token_kind::comma && angles <= 0) break;
        if (first->kind == token_kind::less) ++angles;
        if (first->kind == token_kind::greater) --angles;
        if (first->kind == token_kind::double_greater) angles -= 2;
    }
    return first;
}

/// Whether the parameter from `first` up to `end` has a default value.
constexpr bool has_default(const token* first, const token* end) {
    while (first != end && first->kind != token_kind::equals)
        ++first;
    return first != end;
}

constexpr void skip_to_parameters(workspace& work, const declaration& declared) {
    while (work.at->kind != token_kind::end && work.at->offset != work.origin + declared.entry->parameters)
        ++work.at;
}

constexpr void parse_function_parameter(workspace& work, instance& made, parameter_list& parameters) {
    if (parameters.count == max_local_lambda_parameters)
        return work.fail_on(*work.at, rule::too_many_parameters, numbers(parameters.count, parameters.count + 1));
    work.skip_attributes();
    const token* const after = after_type(work.at);
    if (after != work.at && after[-1].kind == token_kind::double_ampersand)
        work.fail_on(after[-1], rule::parameter_type_is_not_supported);
    const symbol* const earlier = work.newest_symbol;
    written_parameter& written = made.parameters[parameters.count];
    parameters.push(written.declared = parse_parameter(work, type_of<void>, false, true));
    if (work.newest_symbol != earlier) written.name = work.newest_symbol->name;
    if (!work.accept(token_kind::equals)) {
        made.required = parameters.count;
        return;
    }
    const int first = work.at->offset;
    work.at = end_of_parameter(work.at);
    written.default_value = {first - work.origin, work.at->offset - work.origin};
}

constexpr bool can_be_sealed(const instance& made) {
    for (const variable* next = made.defined->parameters; next != nullptr; next = next->next)
        if (!is_plain_value(*next->of) || passing_for(*next) == passing::by_reference) return false;
    return !made.result.is_deduced;
}

constexpr void check_result(workspace& work, const instance& made) {
    const spelled_type& result = made.result;
    const bool is_good = result.is_deduced ? result.of->kind == type_kind::none
                                           : result.of->kind == type_kind::none ||
                                                 (is_plain_value(*result.of) && !result.of->is_c_array);
    if (!is_good || result.reference == reference_kind::forwarding)
        blame(work, *made.origin, rule::result_type_is_not_supported);
}

/// Reads a function's signature. `arguments` is null unless it is a template.
constexpr instance* read_signature(workspace& work, declaration& declared, const template_arguments* arguments) {
    const module_entry& entry = *declared.entry;
    instance& made = *work.modules->instances.make();
    made.origin = &declared;
    made.arguments = arguments;
    made.previous = declared.newest_instance;
    made.takes_object =
        entry.kind == entry_kind::function && declared.parent != nullptr && !entry.is_static && !entry.is_friend;
    parameter_list parameters;
    if (made.takes_object) {
        parameters.push(made.parameters[made.required++].declared =
                            make_variable(work, "self", type_declared_by(work, *declared.parent)));
        parameters.first->is_reference = true;
    }
    const excursion inside{work, {&declared}};
    inside.declare(arguments);
    inside.go_to(entry.head);
    made.result = entry.kind == entry_kind::constructor ? spelled_type{&type_declared_by(work, *declared.parent)}
                                                        : parse_type(work);
    if (entry.is_operator ? work.spelling(*work.at) != "operator" : work.at->offset != work.origin + entry.name.first)
        work.fail_expecting(rule::declaration_is_not_supported_in_a_module);
    skip_to_parameters(work, declared);
    open_scope(work);
    for (bool has_next = starts_parameters(work); has_next;) {
        parse_function_parameter(work, made, parameters);
        has_next = work.accept(token_kind::comma);
        if (!has_next) work.expect(token_kind::right_parenthesis);
    }
    if (made.takes_object) parameters.first->is_const = work.accept(token_kind::const_keyword);
    work.accept(token_kind::noexcept_keyword);
    if (work.accept(token_kind::arrow)) made.result = parse_type(work);
    close_scope(work);
    inside.expect_end();
    check_result(work, made);
    made.defined = make_function(work, parameters.first, *made.result.of, nullptr, work.origin + entry.body.end - 1);
    made.defined->is_in_module = true;
    made.defined->is_sealed = can_be_sealed(made);
    made.signature = &signature_of(work, made.defined);
    return declared.newest_instance = &made;
}

/// The one instance of a function that is no template.
constexpr instance* instance_of(workspace& work, declaration& declared) {
    return declared.newest_instance != nullptr ? declared.newest_instance : read_signature(work, declared, nullptr);
}

/// Makes the object, runs the statements on it, and returns it.
constexpr node* parse_constructor_body(workspace& work, const instance& made) {
    node_list statements;
    node* const object = parse_member_initializers(work, *made.origin->parent, statements);
    work.self = make_variable(work, "self", *made.result.of);
    work.current->is_constructor = true;
    statements.push(make_declare(work, work.self, object));
    statements.push(parse_braced_statements(work));
    statements.push(make_statement(work, node_kind::return_from, make_name(work, work.self)));
    return make_statement(work, node_kind::block, statements.first);
}

constexpr void read_body(workspace& work, instance& made) {
    if (made.body != progress::unread || work.has_failed()) return;
    made.body = progress::being_read;
    const excursion inside{work, {made.origin, &made, made.arguments != nullptr}};
    inside.declare(made.arguments);
    inside.go_to(made.origin->entry->body);
    open_function body{.result = made.result.of, .result_is_stated = !made.result.is_deduced};
    work.current = &body;
    if (made.takes_object) work.self = made.parameters[0].declared;
    open_scope(work);
    for (int k = 0; k < made.signature->count; ++k)
        if (const written_parameter& written = made.parameters[k]; written.name != nullptr)
            declare_in_scope(work, written.name, symbol_kind::variable)->declared = written.declared;
    made.defined->body = made.origin->entry->kind == entry_kind::constructor ? parse_constructor_body(work, made)
                                                                             : parse_braced_statements(work);
    close_scope(work);
    work.current = nullptr;
    made.defined->result = body.result;
    if (made.result.is_deduced) made.signature = &signature_of(work, made.defined);
    made.body = progress::read;
}

/// The default value of a parameter, which each call evaluates anew.
constexpr node* read_default_argument(workspace& work, const instance& callee, int position) {
    const excursion inside{work, {callee.origin, work.modules->place.caller, callee.arguments != nullptr}};
    inside.declare(callee.arguments);
    inside.go_to(callee.parameters[position].default_value);
    node* const value = pass_argument(work, parse_initializer(work), callee.signature->fields[position]);
    inside.expect_end();
    return value;
}

} // namespace ndsafe::detail::front_end
