#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/arguments.hpp>
#include <ndsafe/language/front_end/parser/expressions.hpp>
#include <ndsafe/language/front_end/parser/types.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/typing/access.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/typing/variables.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

namespace ndsafe::detail::front_end {

/// How many names a structured binding of this type has.
constexpr int part_count(const type& of) {
    return has_parts(of) || of.has_axes() || (of.kind == type_kind::vector && of.count <= 4) ? of.count : 0;
}

/// Declares the variable behind a structured binding, and a reference for each name in the brackets at `opening`.
constexpr void declare_bindings(workspace& work, node_list& into, const spelled_type& spelled, const token* opening,
                                node* value) {
    variable* const whole = make_variable(work, "whole", *value->of);
    whole->is_const = spelled.is_const;
    const bool copies_c_array = value->of->is_c_array && spelled.reference == reference_kind::none;
    into.push(copies_c_array ? make_declare(work, whole, readable(work, value)) : declare(work, whole, spelled, value));
    int count = 0;
    for (const token* name = opening + 1; !work.has_failed(); name += 2) {
        if (name->kind != token_kind::name) work.fail_on(*name, rule::expected_a_name);
        if (count < part_count(*whole->of) && !work.has_failed()) {
            node* const part = whole->of->kind == type_kind::structure
                                   ? member_at(work, make_name(work, whole), count)
                                   : subscript_at(work, make_name(work, whole), count);
            variable* const binding = declare_variable(work, *name)->declared;
            binding->is_binding = true;
            into.push(declare(
                work, binding,
                {.is_const = whole->is_const, .reference = reference_kind::forwarding, .is_deduced = true}, part));
        }
        ++count;
        if (name[1].kind == token_kind::right_bracket) break;
        if (name[1].kind != token_kind::comma) work.fail_at(name[1].offset, rule::expected_token, "]");
    }
    if (count != part_count(*whole->of))
        work.fail_at(opening->offset, rule::wrong_argument_count, "the binding",
                     numbers(part_count(*whole->of), count));
}

/// Takes the `[a, b]` of a structured binding, and gives its first token.
constexpr const token* skip_binding_names(workspace& work, const spelled_type& spelled) {
    const token* const opening = work.at;
    if (!spelled.is_deduced || spelled.of->kind != type_kind::none) work.fail_on(*opening, rule::expected_a_name);
    work.at = token_stream::after_brackets(work.at);
    return opening;
}

/// The one expression of `= x`, `{x}` or `(x)`, where the declaration has no type of its own to construct.
constexpr node* parse_sole_value(workspace& work, const token& name) {
    if (work.accept(token_kind::equals)) return parse_initializer(work);
    node_list items = work.at->kind == token_kind::left_brace ? items_of(*parse_braces(work)) : parse_arguments(work);
    return has_count(work, name, items, 1) ? items.pop() : placeholder(work);
}

/// What follows the name of an `nd::shared`, an `nd::shared_atomic` or an `nd::per_item`.
constexpr node* parse_group_storage(workspace& work, const token& name, variable* declared) {
    const type& of = *declared->of;
    work.mentions_groups = true;
    node_list arguments;
    if (work.at->kind == token_kind::left_brace)
        arguments = items_of(*parse_braces(work));
    else if (work.at->kind == token_kind::left_parenthesis)
        arguments = parse_arguments(work);
    node* first_value = nullptr;
    if (of.kind != type_kind::per_item) {
        has_count(work, name, arguments, 0);
    } else if (arguments.count == 1 || has_count(work, name, arguments, 2)) {
        const node* const group = arguments.pop();
        if (group->of->kind != type_kind::group)
            refuse(work, *group, rule::type_is_not_allowed_here, given(*group->of));
        first_value = arguments.count > 0 ? initialize(work, arguments.pop(), *of.element)
                                          : construct(work, {}, *of.element, name.offset);
    }
    node* const made = make_declare(work, declared, first_value);
    made->offset = name.offset;
    return made;
}

/// Reads any first value, and completes `spelled` where that value decides the size or the rank. Null if there is none.
constexpr node* parse_first_value(workspace& work, const token& name, spelled_type& spelled, bool lacks_bound) {
    const token_kind next = work.at->kind;
    if (next != token_kind::equals && next != token_kind::left_brace && next != token_kind::left_parenthesis) {
        if (lacks_bound) work.fail_on(name, rule::expected_an_initializer);
        return nullptr;
    }
    if (spelled.is_deduced ? spelled.of->kind == type_kind::none : spelled.reference != reference_kind::none)
        return parse_sole_value(work, name);
    node* const value = next == token_kind::left_parenthesis
                            ? parse_construction(work, spelled)
                            : (work.accept(token_kind::equals), parse_initializer(work));
    const node_list items = is_braced_list(*value) ? items_of(*value) : node_list{value, value, 1};
    if (lacks_bound)
        spelled.of = &make_array_type(work, *spelled.of, items.count, true);
    else if (spelled.is_deduced)
        spelled.of = &deduce_from(work, items, *spelled.of);
    spelled.is_deduced = false;
    return value;
}

constexpr void parse_declarator(workspace& work, node_list& into, spelled_type spelled) {
    if (work.at->kind == token_kind::left_bracket) {
        const token* const names = skip_binding_names(work, spelled);
        declare_bindings(work, into, spelled, names, parse_sole_value(work, *names));
        return;
    }
    const token& name = work.expect_name();
    const bool lacks_bound = work.at->kind == token_kind::left_bracket && work.at[1].kind == token_kind::right_bracket;
    if (lacks_bound) work.at += 2;
    if ((lacks_bound || work.at->kind == token_kind::left_bracket) &&
        (spelled.is_deduced || spelled.reference != reference_kind::none))
        work.fail_on(name, rule::expected_a_type);
    spelled.of = &parse_array_bounds(work, *spelled.of);
    symbol* const meaning = declare_variable(work, name, *spelled.of);
    meaning->is_being_initialized = true;
    if (is_group_storage(*spelled.of) && spelled.reference == reference_kind::none) {
        into.push(parse_group_storage(work, name, meaning->declared));
    } else {
        node* const value = parse_first_value(work, name, spelled, lacks_bound);
        if (!work.has_failed()) into.push(declare(work, meaning->declared, spelled, value));
    }
    meaning->is_being_initialized = false;
}

/// A declaration of variables, without its semicolon.
constexpr void parse_variables(workspace& work, node_list& into) {
    const spelled_type specifier = parse_type_specifier(work);
    do
        parse_declarator(work, into, parse_reference(work, specifier));
    while (work.accept(token_kind::comma));
}

constexpr void declare_alias(workspace& work, const token& name, const spelled_type& spelled) {
    if (spelled.is_deduced) work.fail_on(name, rule::expected_a_type);
    if (!work.has_failed()) declare_name(work, name, symbol_kind::alias)->aliased = spelled;
}

/// The `module::name` of a using-declaration. Null after a failure.
constexpr const symbol* parse_imported_name(workspace& work, const token& keyword) {
    const token* const first = work.at->kind == token_kind::scope ? work.at + 1 : work.at;
    if (work.reader == nullptr || first->kind != token_kind::name || first[1].kind != token_kind::scope ||
        library_at(work, first) != library::none) {
        work.fail_on(keyword, rule::keyword_is_not_supported);
        return nullptr;
    }
    const user_name name = take_user_name(work, work.at);
    if (name.meaning == nullptr)
        work.fail_at(first->offset, rule::name_is_not_visible_on_the_device, name.whole->spelling);
    return work.has_failed() ? nullptr : name.meaning;
}

constexpr void parse_using_declaration(workspace& work, const token& keyword) {
    const symbol* const imported = parse_imported_name(work, keyword);
    if (imported == nullptr) return;
    require_new_name(work, work.at[-1]);
    declare_as(work, work.at[-1].name, *imported);
}

/// What follows `using`.
constexpr void parse_using(workspace& work, const token& keyword) {
    if (work.at[1].kind != token_kind::equals) return parse_using_declaration(work, keyword);
    const token& name = work.expect_name();
    work.expect(token_kind::equals);
    spelled_type spelled = parse_type(work);
    if (!spelled.is_deduced) spelled.of = &parse_array_bounds(work, *spelled.of);
    declare_alias(work, name, spelled);
}

constexpr void parse_typedef(workspace& work) {
    spelled_type spelled = parse_type(work);
    const token& name = work.expect_name();
    if (!spelled.is_deduced) spelled.of = &parse_array_bounds(work, *spelled.of);
    declare_alias(work, name, spelled);
}

/// The host compiler has judged a condition that is beyond integer arithmetic.
constexpr void parse_static_assert(workspace& work, const token& keyword) {
    work.expect(token_kind::left_parenthesis);
    const node* const condition = to_bool(work, parse_assignment(work));
    if (work.accept(token_kind::comma)) parse_strings(work);
    work.expect(token_kind::right_parenthesis);
    if (condition->is_constant && condition->constant == 0) work.fail_on(keyword, rule::static_assertion_failed);
}

constexpr bool starts_local_type(word keyword) {
    return keyword == "struct" || keyword == "class" || keyword == "enum";
}

/// A declaration, an expression or nothing, with its semicolon.
constexpr void parse_simple_statement(workspace& work, node_list& into) {
    const token& first = *work.at;
    if (first.kind == token_kind::using_keyword)
        parse_using(work, work.take());
    else if (first.kind == token_kind::static_assert_keyword)
        parse_static_assert(work, work.take());
    else if (work.accept(token_kind::typedef_keyword))
        parse_typedef(work);
    else if (first.kind == token_kind::unsupported && work.reader != nullptr && starts_local_type(work.spelling(first)))
        work.reader->local_type(work);
    else if (starts_declaration(work))
        parse_variables(work, into);
    else if (first.kind != token_kind::semicolon)
        into.push(discarded(work, parse_expression(work)));
    work.expect(token_kind::semicolon);
}

} // namespace ndsafe::detail::front_end
