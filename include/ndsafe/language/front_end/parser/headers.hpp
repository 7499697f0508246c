#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/declarations.hpp>
#include <ndsafe/language/front_end/parser/expressions.hpp>
#include <ndsafe/language/front_end/parser/type_names.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// What stands in the parentheses of `if`, `switch` and the loops, and statements that `if constexpr` discards.

namespace ndsafe::detail::front_end {

/// The first `;` before the bracket that closes the current one, or else that bracket.
constexpr token* end_of_clause(token* first) {
    while (first->kind != token_kind::end && first->kind != token_kind::semicolon &&
           !token_stream::is_closing(first->kind))
        first = token_stream::is_opening(first->kind) ? token_stream::after_brackets(first) : first + 1;
    return first;
}

/// An expression, or the declaration of a variable whose value is the condition.
constexpr node* parse_condition(workspace& work, node_list& declarations) {
    if (!starts_declaration(work)) return parse_expression(work);
    const spelled_type spelled = parse_type(work);
    if (work.at->kind != token_kind::name) work.fail_expecting(rule::expected_a_name);
    parse_declarator(work, declarations, spelled);
    return work.has_failed() ? placeholder(work) : make_name(work, declarations.last->root);
}

/// `(initializer; condition)`, where the initializer is optional.
constexpr node* parse_header(workspace& work, node_list& declarations) {
    work.expect(token_kind::left_parenthesis);
    if (end_of_clause(work.at)->kind == token_kind::semicolon) parse_simple_statement(work, declarations);
    node* const condition = parse_condition(work, declarations);
    work.expect(token_kind::right_parenthesis);
    return condition;
}

constexpr bool starts_range_declaration(workspace& work) {
    if (!starts_type(work, work.at)) return false;
    token* const name = after_type(work.at);
    return token_stream::after_brackets(name)->kind == token_kind::colon;
}

/// Passes over a statement whose types need not make sense.
constexpr void skip_statement(workspace& work) {
    work.descend();
    for (bool has_else = true; has_else;) {
        work.skip_attributes();
        const token_kind kind = work.at->kind;
        if (kind == token_kind::if_keyword || kind == token_kind::for_keyword || kind == token_kind::while_keyword ||
            kind == token_kind::switch_keyword) {
            work.take();
            work.accept(token_kind::constexpr_keyword);
            work.at = token_stream::after_brackets(work.at);
            skip_statement(work);
        } else if (kind == token_kind::left_brace) {
            work.at = token_stream::after_brackets(work.at);
        } else {
            if (work.accept(token_kind::do_keyword)) skip_statement(work);
            work.at = end_of_clause(work.at);
            work.expect(token_kind::semicolon);
        }
        has_else = kind == token_kind::if_keyword && work.accept(token_kind::else_keyword);
    }
    work.ascend();
}

} // namespace ndsafe::detail::front_end
