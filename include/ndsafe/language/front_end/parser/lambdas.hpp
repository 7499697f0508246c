#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/declarations.hpp>
#include <ndsafe/language/front_end/parser/statements.hpp>
#include <ndsafe/language/front_end/parser/types.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/typing/calls.hpp>
#include <ndsafe/language/front_end/typing/variables.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// The outermost lambda, whose signature is known beforehand, and the lambdas inside it.

namespace ndsafe::detail::front_end {

/// A name in a capture list, and the variable that it will stand for in the body.
struct listed_capture {
    const token* name = nullptr;
    variable* declared = nullptr;
    const listed_capture* previous = nullptr;
};

/// `x`, `&x`, `y = value` or `&y = place`, which is read in the scope around the lambda.
constexpr variable* parse_capture(workspace& work, open_function& lambda, const token& name, bool is_reference) {
    const token_kind next = work.at->kind;
    if (next == token_kind::equals || next == token_kind::left_brace || next == token_kind::left_parenthesis) {
        const spelled_type spelled{.is_const = !is_reference,
                                   .reference = is_reference ? reference_kind::lvalue : reference_kind::none,
                                   .is_deduced = true};
        variable* const declared = make_variable(work, work.spelling(name), type_of<int>);
        lambda.copies.push(declare(work, declared, spelled, parse_sole_value(work, name)));
        return declared;
    }
    const symbol* const meaning = work.has_failed() ? nullptr : name.name->innermost;
    if (meaning == nullptr || meaning->kind != symbol_kind::variable)
        work.fail_on(name, rule::name_is_not_visible_on_the_device);
    variable* const original = work.has_failed() ? nullptr : use_name(work, name, *meaning)->root;
    return work.has_failed() || is_reference || !can_change(*original) ? original : copy_for(work, lambda, original);
}

/// Reads the brackets, then enters the lambda: in a scope for the captures, and one inside it for the rest.
constexpr void enter_lambda(workspace& work, open_function& lambda) {
    pool<listed_capture, 2> captures;
    const listed_capture* newest = nullptr;
    work.expect(token_kind::left_bracket);
    while (work.at->kind != token_kind::right_bracket && !work.has_failed()) {
        const bool is_reference = work.accept(token_kind::ampersand);
        if (is_reference ? work.at->kind != token_kind::name : work.accept(token_kind::equals)) {
            lambda.captures = is_reference ? capture_default::by_reference : capture_default::by_copy;
        } else if (is_this(work, *work.at)) {
            work.take();
        } else {
            const token& name = work.expect_name();
            newest = &(*captures.make() = {&name, parse_capture(work, lambda, name, is_reference), newest});
        }
        if (!work.accept(token_kind::comma)) break;
    }
    work.expect(token_kind::right_bracket);
    if (work.at->kind == token_kind::less) work.fail_on(*work.at, rule::generic_lambdas_are_not_allowed);
    lambda.enclosing = work.current;
    work.current = &lambda;
    open_scope(work);
    for (; newest != nullptr && !work.has_failed(); newest = newest->previous)
        declare_name(work, *newest->name, symbol_kind::variable)->declared = newest->declared;
    open_scope(work);
}

constexpr void leave_lambda(workspace& work, const open_function& lambda) {
    close_scope(work);
    close_scope(work);
    work.current = lambda.enclosing;
}

struct parameter_list {
    variable* first = nullptr;
    variable* last = nullptr;
    int count = 0;

    constexpr void push(variable* parameter) {
        if (count++ == 0)
            first = parameter;
        else
            last->next = parameter;
        last = parameter;
    }
};

constexpr const type& without_bounds(const type& of) {
    return of.is_c_array ? without_bounds(*of.element) : of;
}

/// `stand_in` is what `auto` means here, or void. With `binds_names`, unknown names come to mean its parts. With
/// `gets_lvalue`, `&&` makes a reference too.
constexpr variable* parse_parameter(workspace& work, const type& stand_in, bool binds_names,
                                    bool allows_default = false, bool gets_lvalue = false) {
    work.skip_attributes();
    const token& first = *work.at;
    spelled_type spelled = parse_type(work, binds_names ? without_bounds(stand_in) : type_of<void>);
    if (spelled.is_deduced && stand_in.kind == type_kind::none)
        work.fail_on(first, rule::generic_lambdas_are_not_allowed);
    if (spelled.is_deduced) spelled.of = &stand_in;
    const bool refers_to_array = work.accept(token_kind::left_parenthesis);
    if (refers_to_array) spelled = parse_reference(work, spelled);
    variable* const parameter = work.at->kind == token_kind::name ? declare_variable(work, work.take())->declared
                                                                  : make_variable(work, "unnamed", type_of<int>);
    if (refers_to_array) work.expect(token_kind::right_parenthesis);
    parameter->of = &parse_array_bounds(work, *spelled.of);
    parameter->is_const = spelled.is_const;
    parameter->is_reference = spelled.reference == reference_kind::lvalue || gets_lvalue;
    if (parameter->of->is_c_array && !parameter->is_reference)
        work.fail_at(first.offset, rule::pointers_are_not_allowed, word{parameter->name});
    if (work.at->kind == token_kind::equals && !allows_default)
        work.fail_on(*work.at, rule::default_arguments_are_not_allowed);
    const type& of = *parameter->of;
    if (of.kind == type_kind::none || (of.kind == type_kind::function && !binds_names) ||
        (is_group_storage(of) && !parameter->is_reference))
        work.fail_at(first.offset, rule::parameter_type_is_not_supported, word{parameter->name});
    return parameter;
}

/// Takes the `(` of a parameter list, or all of a list that is empty.
constexpr bool starts_parameters(workspace& work) {
    if (!work.accept(token_kind::left_parenthesis)) return false;
    if (work.spelling(*work.at) == "void" && work.at[1].kind == token_kind::right_parenthesis) work.take();
    return !work.accept(token_kind::right_parenthesis);
}

template <class ParseOne>
constexpr parameter_list parse_local_parameters(workspace& work, const ParseOne& parse_one) {
    parameter_list parameters;
    if (!starts_parameters(work)) return parameters;
    do {
        if (parameters.count == max_local_lambda_parameters)
            work.fail_on(*work.at, rule::too_many_parameters,
                         numbers(max_local_lambda_parameters, parameters.count + 1));
        parameters.push(parse_one());
    } while (work.accept(token_kind::comma));
    work.expect(token_kind::right_parenthesis);
    return parameters;
}

constexpr void match_parameter(workspace& work, const token& first, variable& parameter, const field& expected) {
    const bool changes_argument = passing_for(parameter) == passing::by_reference;
    if (!same_type(*parameter.of, *expected.of))
        work.fail_on(first, rule::type_differs_from_the_signature, types(*expected.of, *parameter.of));
    else if (changes_argument != (expected.passed == passing::by_reference))
        work.fail_at(first.offset, rule::parameter_type_is_not_supported, word{parameter.name});
    parameter.of = expected.of;
    parameter.is_reference = expected.passed != passing::by_value;
    parameter.is_const = parameter.is_const || expected.passed == passing::by_const_reference;
}

constexpr parameter_list parse_signature_parameters(workspace& work, const type& signature) {
    const token& opening = *work.at;
    parameter_list parameters;
    for (bool has_next = starts_parameters(work); has_next;) {
        const token& first = *work.at;
        const bool is_expected = parameters.count < signature.count;
        variable* const parameter =
            parse_parameter(work, is_expected ? *signature.fields[parameters.count].of : type_of<int>, true);
        if (is_expected) match_parameter(work, first, *parameter, signature.fields[parameters.count]);
        parameters.push(parameter);
        has_next = work.accept(token_kind::comma);
        if (!has_next) work.expect(token_kind::right_parenthesis);
    }
    if (parameters.count != signature.count)
        work.fail_at(opening.offset, rule::wrong_argument_count, "the signature",
                     numbers(signature.count, parameters.count));
    return parameters;
}

/// What lies between the parameters and the body. The outermost lambda's result is known already.
constexpr void parse_result(workspace& work, open_function& lambda) {
    work.skip_attributes();
    while (work.accept(token_kind::constexpr_keyword) || work.accept(token_kind::noexcept_keyword))
        work.skip_attributes();
    if (!work.accept(token_kind::arrow)) return;
    const token& first = *work.at;
    const spelled_type spelled = parse_type(work, *lambda.result);
    if (spelled.reference != reference_kind::none) work.fail_on(first, rule::result_type_is_not_supported);
    lambda.result_is_const = spelled.is_const;
    if (spelled.is_deduced) return;
    if (lambda.result_is_stated && !same_type(*spelled.of, *lambda.result))
        work.fail_on(first, rule::type_differs_from_the_signature, types(*lambda.result, *spelled.of));
    lambda.result = spelled.of;
    lambda.result_is_stated = true;
}

/// Reads from the result to the closing brace, and leaves the lambda.
constexpr const function* finish_lambda(workspace& work, open_function& lambda, const parameter_list& parameters) {
    parse_result(work, lambda);
    const type& stated = *lambda.result;
    if (stated.kind != type_kind::none && (!is_plain_value(stated) || stated.is_c_array))
        work.fail_on(*work.at, rule::result_type_is_not_supported);
    const node* const body = parse_braced_statements(work);
    leave_lambda(work, lambda);
    function* const made =
        make_function(work, parameters.first, *lambda.result, body, work.has_failed() ? 0 : work.at[-1].offset);
    made->has_const_result = lambda.result_is_const;
    return made;
}

constexpr node* parse_local_lambda(workspace& work, const type& auto_parameter) {
    if (work.reader != nullptr && auto_parameter.kind == type_kind::none) {
        token* const opening = token_stream::after_brackets(work.at);
        if (opening->kind == token_kind::left_parenthesis && has_auto(opening, token_stream::after_brackets(opening)))
            return work.reader->generic_lambda(work);
    }
    const int offset = work.at->offset;
    open_function lambda;
    enter_lambda(work, lambda);
    const function* const defined = finish_lambda(
        work, lambda, parse_local_parameters(work, [&] { return parse_parameter(work, auto_parameter, false); }));
    node* const made = make_lambda(work, defined, lambda.copies.first);
    made->offset = offset;
    return made;
}

constexpr const function* parse_outermost_lambda(workspace& work, const type& signature) {
    open_function lambda{.result = signature.element, .result_is_stated = true};
    enter_lambda(work, lambda);
    if (lambda.copies.count > 0) refuse(work, *lambda.copies.first, rule::capture_type_is_not_supported);
    const function* const defined = finish_lambda(work, lambda, parse_signature_parameters(work, signature));
    if (work.at->kind != token_kind::end) work.fail_on(*work.at, rule::text_after_the_lambda);
    return defined;
}

} // namespace ndsafe::detail::front_end
