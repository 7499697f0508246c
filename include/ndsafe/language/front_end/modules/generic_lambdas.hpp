#pragma once

#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>
#include <ndsafe/language/front_end/parser/lambdas.hpp>
#include <ndsafe/language/front_end/scopes.hpp>

#include <cstddef>
#include <utility>

// A local lambda with `auto` parameters is a template: its captures are read where it stands, and the rest for each
// call. No lambda can leave the scope that it is written in, so the names around it are still there.

namespace ndsafe::detail::front_end {

/// A capture by copy is made now, when only the tokens tell what the body may use.
constexpr void capture_what_is_named(workspace& work, const token* first, const token* end) {
    for (; first != end && work.current->captures == capture_default::by_copy; ++first) {
        const bool is_plain =
            first->kind == token_kind::name && first[-1].kind != token_kind::dot && first[-1].kind != token_kind::scope;
        const symbol* const meaning = is_plain ? first->name->innermost : nullptr;
        if (meaning != nullptr && meaning->kind == symbol_kind::variable && !meaning->is_being_initialized)
            captured(work, *first, *meaning, work.current);
    }
}

constexpr node* parse_generic_lambda(workspace& work) {
    const int offset = work.at->offset;
    generic_lambda& generic = *work.modules->generic_lambdas.make();
    generic.around = work.newest_symbol;
    enter_lambda(work, generic.lambda);
    generic.captures = work.newest_symbol;
    token* body = work.at;
    while (body->kind != token_kind::left_brace && body->kind != token_kind::end)
        body = token_stream::is_opening(body->kind) ? token_stream::after_brackets(body) : body + 1;
    token* const end = token_stream::after_brackets(body);
    generic.text = {work.at->offset - work.origin, end->offset - work.origin};
    capture_what_is_named(work, body, end);
    if (!work.has_failed()) work.at = end;
    leave_lambda(work, generic.lambda);
    function* const pattern = make_function(work, nullptr, type_of<void>, make_statement(work, node_kind::block), 0);
    pattern->generic = &generic;
    node* const made = make_lambda(work, pattern, generic.lambda.copies.first);
    made->offset = offset;
    return made;
}

/// A parameter as it is for this argument, if it has `auto`.
constexpr variable* parse_generic_parameter(workspace& work, const node& argument) {
    work.skip_attributes();
    if (!has_auto(work.at, after_type(work.at))) return parse_parameter(work, type_of<void>, false);
    if (argument.type_is_guessed) refuse(work, argument, rule::constant_needs_a_cast_to_fix_its_type);
    const bool is_forwarding = after_type(work.at)[-1].kind == token_kind::double_ampersand;
    if (is_forwarding && argument.category == value_category::choice)
        refuse(work, argument, rule::reference_may_dangle_or_alias);
    const bool is_lvalue = is_forwarding && argument.category == value_category::place;
    variable* const parameter = parse_parameter(work, *argument.of, false, false, is_lvalue);
    if ((parameter->is_reference || is_forwarding) && argument.is_read_only) parameter->is_const = true;
    return parameter;
}

/// Reads the parameters and the body. The last argument stands for any that are missing.
constexpr const function* read_instance(workspace& work, generic_lambda& generic, const node* argument) {
    open_function& lambda = generic.lambda;
    lambda = {lambda.enclosing, lambda.captures, lambda.copies};
    work.current = &lambda;
    open_scope(work);
    for (const symbol* capture = generic.captures; capture != generic.around; capture = capture->previous)
        declare_as(work, capture->name, *capture);
    open_scope(work);
    lexer{work, work.names}.run(static_cast<std::size_t>(generic.text.end), generic.text.first);
    return finish_lambda(work, lambda, parse_local_parameters(work, [&] {
                             const node& given = argument != nullptr ? *argument : *placeholder(work);
                             argument = given.next != nullptr ? given.next : argument;
                             return parse_generic_parameter(work, given);
                         }));
}

/// The function that a generic lambda is for these arguments, which are siblings.
constexpr node* instantiate_lambda(workspace& work, node* callee, const node* arguments) {
    generic_lambda& generic = *local_lambda(*callee)->generic;
    work.descend();
    if (work.has_failed()) return work.ascend(), callee;
    symbol* const newest = work.newest_symbol;
    for (symbol* later = newest; later != generic.around; later = later->previous)
        later->is_suspended = later->name->innermost == later;
    for (const symbol* later = newest; later != generic.around; later = later->previous)
        later->name->innermost = later->hidden;
    work.newest_symbol = generic.around;
    token *const at = work.at, *const end = work.end;
    open_function* const caller = work.current;

    const function* const defined = read_instance(work, generic, arguments);

    work.current = caller;
    work.at = work.has_failed() ? end : at;
    work.end = end;
    work.newest_symbol = newest;
    for (symbol* later = newest; later != generic.around; later = later->previous)
        if (later->is_suspended) later->name->innermost = later;
    work.ascend();
    node* const made = make_lambda(work, defined, callee->kind == node_kind::lambda ? callee->first : nullptr);
    made->offset = callee->offset;
    return made;
}

} // namespace ndsafe::detail::front_end
