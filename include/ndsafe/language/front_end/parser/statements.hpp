#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/declarations.hpp>
#include <ndsafe/language/front_end/parser/expressions.hpp>
#include <ndsafe/language/front_end/parser/headers.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/typing/operators.hpp>
#include <ndsafe/language/front_end/typing/variables.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

namespace ndsafe::detail::front_end {

constexpr void parse_statement(workspace& work, node_list& into);

/// One statement, or a block where there are several or they declare something.
constexpr node* as_statement(workspace& work, const node_list& statements) {
    return statements.count == 1 && statements.first->kind != node_kind::declare
               ? statements.first
               : make_statement(work, node_kind::block, statements.first);
}

/// The statements up to a closing brace, in the current scope.
constexpr node* parse_braced_statements(workspace& work) {
    work.expect(token_kind::left_brace);
    node_list statements;
    while (work.at->kind != token_kind::right_brace && work.at->kind != token_kind::end)
        parse_statement(work, statements);
    work.expect(token_kind::right_brace);
    return make_statement(work, node_kind::block, statements.first);
}

/// A block, a branch or the body of a loop, in a scope of its own.
constexpr node* parse_substatement(workspace& work) {
    open_scope(work);
    node_list statements;
    if (work.at->kind == token_kind::left_brace)
        statements.push(parse_braced_statements(work));
    else
        parse_statement(work, statements);
    close_scope(work);
    return as_statement(work, statements);
}

/// One `if` of a chain of them. Under `if constexpr` it has no condition, and a body only if that is taken.
struct if_arm {
    node_list declarations{};
    node* condition = nullptr;
    node* body = nullptr;
    if_arm* previous = nullptr;
};

/// Opens a scope, which the rest of the chain is in too.
constexpr void parse_if_arm(workspace& work, if_arm& arm) {
    open_scope(work);
    const bool is_constexpr = work.accept(token_kind::constexpr_keyword);
    node* const condition = to_bool(work, parse_header(work, arm.declarations));
    if (!is_constexpr || !condition->is_constant) arm.condition = condition;
    if (arm.condition != nullptr || condition->constant != 0)
        arm.body = parse_substatement(work);
    else
        skip_statement(work);
}

/// Reads an else-if chain in a loop, then builds it from its end.
constexpr node* parse_if(workspace& work) {
    pool<if_arm, 2> arms;
    if_arm* newest = nullptr;
    node* rest = nullptr;
    for (bool has_next = true; has_next;) {
        if_arm* const arm = arms.make();
        arm->previous = newest;
        parse_if_arm(work, *(newest = arm));
        if (!work.accept(token_kind::else_keyword)) break;
        const bool is_settled = arm->condition == nullptr && arm->body != nullptr;
        has_next = !is_settled && work.accept(token_kind::if_keyword);
        if (is_settled)
            skip_statement(work);
        else if (!has_next)
            rest = parse_substatement(work);
    }
    for (; newest != nullptr; newest = newest->previous) {
        if (newest->condition != nullptr)
            rest = make_statement(work, node_kind::branch, link(newest->condition, newest->body, rest));
        else if (newest->body != nullptr)
            rest = newest->body;
        if (rest != nullptr) newest->declarations.push(rest);
        rest = as_statement(work, newest->declarations);
        close_scope(work);
    }
    return rest;
}

constexpr node* parse_label(workspace& work, const type& selector, const node_list& earlier) {
    const token& keyword = work.take();
    node* const label = make_statement(work, keyword.kind == token_kind::case_keyword ? node_kind::case_label
                                                                                      : node_kind::default_label);
    if (label->kind == node_kind::case_label)
        label->number = wrapped(static_cast<std::uint64_t>(constant_value(work, *parse_assignment(work))), selector);
    work.expect(token_kind::colon);
    for (const node* other = earlier.first; other != nullptr; other = other->next) {
        if (other->kind == node_kind::declare)
            work.fail_at(keyword.offset, rule::jump_past_a_declaration, name_in(*other));
        if (other->kind == label->kind && other->number == label->number)
            work.fail_on(keyword, rule::duplicate_case_label);
    }
    return label;
}

constexpr node* parse_switch(workspace& work) {
    node_list outer;
    node* selector = typed_value_of(work, parse_header(work, outer));
    if (!is_integral(*selector->of))
        selector = refuse(work, *selector, rule::switch_needs_an_integer, given(*selector->of));
    selector = convert_scalar(work, selector, promoted(*selector->of));
    work.expect(token_kind::left_brace);
    open_scope(work);
    ++work.current->open_switches;
    node_list statements;
    for (work.skip_attributes(); work.at->kind != token_kind::right_brace && work.at->kind != token_kind::end;
         work.skip_attributes()) {
        if (work.at->kind == token_kind::case_keyword || work.at->kind == token_kind::default_keyword)
            statements.push(parse_label(work, *selector->of, statements));
        else
            parse_statement(work, statements);
    }
    --work.current->open_switches;
    close_scope(work);
    work.expect(token_kind::right_brace);
    outer.push(make_statement(work, node_kind::select,
                              link(selector, make_statement(work, node_kind::block, statements.first))));
    return as_statement(work, outer);
}

constexpr node* parse_loop_body(workspace& work) {
    ++work.current->open_loops;
    node* const body = parse_substatement(work);
    --work.current->open_loops;
    return body;
}

/// A condition that declares a variable moves into the body, as a test that breaks out.
constexpr node* make_loop(workspace& work, node_list declarations, node* condition, node* step, node* body) {
    if (declarations.count == 0) return make_statement(work, node_kind::loop, link(condition, step, body));
    declarations.push(
        make_statement(work, node_kind::branch, link(condition, body, make_statement(work, node_kind::break_out))));
    return make_statement(work, node_kind::loop,
                          link(make_boolean(work, true), step, as_statement(work, declarations)));
}

constexpr node* parse_while(workspace& work) {
    node_list declarations;
    work.expect(token_kind::left_parenthesis);
    node* const condition = to_bool(work, parse_condition(work, declarations));
    work.expect(token_kind::right_parenthesis);
    return make_loop(work, declarations, condition, make_statement(work, node_kind::block), parse_loop_body(work));
}

constexpr node* parse_do(workspace& work) {
    node* const body = parse_loop_body(work);
    work.expect(token_kind::while_keyword);
    node* const condition = to_bool(work, parse_parenthesized(work));
    work.expect(token_kind::semicolon);
    return make_statement(work, node_kind::do_loop, link(condition, make_statement(work, node_kind::block), body));
}

/// What a range-for runs over: an array, or braces whose values are of one type and constant.
constexpr node* parse_range(workspace& work, node_list& outer) {
    variable* const range = make_variable(work, "range", type_of<int>);
    const bool is_list = work.at->kind == token_kind::left_brace;
    node* value = is_list ? parse_braces(work) : parse_expression(work);
    if (is_list) {
        const node_list items = items_of(*value);
        const type& element = items.count > 0 ? *typed_value_of(work, items.first)->of : type_of<int>;
        value = construct(work, items, make_array_type(work, element, items.count, false), value->offset);
    }
    if (value->of->kind != type_kind::array)
        return refuse(work, *value, rule::type_is_not_allowed_here, given(*value->of));
    outer.push(declare(work, range, {.is_const = is_list, .reference = reference_kind::forwarding, .is_deduced = true},
                       value));
    return make_name(work, range);
}

constexpr node* parse_range_for(workspace& work, node_list& outer) {
    const spelled_type spelled = parse_type(work);
    const token* const name =
        work.at->kind == token_kind::left_bracket ? skip_binding_names(work, spelled) : &work.expect_name();
    work.expect(token_kind::colon);
    node* const range = parse_range(work, outer);
    work.expect(token_kind::right_parenthesis);
    if (spelled.is_deduced && spelled.of->kind != type_kind::none) work.fail_on(*name, rule::expected_a_type);
    if (work.has_failed()) return range;
    variable* const position = make_variable(work, "position", type_of<int>);
    node* const element = subscript(work, range, make_name(work, position));
    node_list body;
    if (name->kind == token_kind::left_bracket)
        declare_bindings(work, body, spelled, name, element);
    else
        body.push(declare(work, declare_variable(work, *name)->declared, spelled, element));
    body.push(parse_loop_body(work));
    append_counted_loop(work, outer, position, range->of->count, as_statement(work, body));
    return as_statement(work, outer);
}

constexpr node* parse_for(workspace& work) {
    const int first_variable = work.variable_count;
    node_list outer;
    work.expect(token_kind::left_parenthesis);
    if (!starts_range_declaration(work)) parse_simple_statement(work, outer);
    if (starts_range_declaration(work)) return parse_range_for(work, outer);
    node_list declarations;
    node* const condition = work.at->kind == token_kind::semicolon ? make_boolean(work, true)
                                                                   : to_bool(work, parse_condition(work, declarations));
    work.expect(token_kind::semicolon);
    // The step would be outside the scope that such a variable moves to.
    if (declarations.count > 0)
        work.fail_at(declarations.first->offset, rule::expected_an_expression, name_in(*declarations.first));
    node* const step = work.at->kind == token_kind::right_parenthesis ? make_statement(work, node_kind::block)
                                                                      : discarded(work, parse_expression(work));
    work.expect(token_kind::right_parenthesis);
    const bool steps =
        (step->kind == node_kind::update || step->kind == node_kind::post_update) && step->first->next->is_constant;
    if (steps && step->first->kind == node_kind::name && step->first->root->id >= first_variable)
        step->first->root->is_counter = true;
    outer.push(make_statement(work, node_kind::loop, link(condition, step, parse_loop_body(work))));
    return as_statement(work, outer);
}

constexpr node* parse_jump(workspace& work, const token& keyword) {
    const bool breaks = keyword.kind == token_kind::break_keyword;
    if (work.current->open_loops == 0 && (!breaks || work.current->open_switches == 0))
        work.fail_on(keyword, rule::break_or_continue_outside_a_loop);
    work.expect(token_kind::semicolon);
    return make_statement(work, breaks ? node_kind::break_out : node_kind::continue_on);
}

constexpr void deduce_result(workspace& work, const token& keyword, const type& returned) {
    open_function& lambda = *work.current;
    if (returned.kind != type_kind::none && !is_plain_value(returned))
        work.fail_on(keyword, rule::result_type_is_not_supported);
    if (lambda.has_returned && !same_type(returned, *lambda.result))
        work.fail_on(keyword, rule::return_types_differ, types(*lambda.result, returned));
    lambda.result = &returned;
    lambda.has_returned = true;
}

constexpr node* parse_return(workspace& work, const token& keyword) {
    node* value = nullptr;
    if (work.at->kind != token_kind::semicolon)
        value = work.at->kind == token_kind::left_brace ? parse_braces(work) : parse_expression(work);
    work.expect(token_kind::semicolon);
    if (value == nullptr && work.current->is_constructor) value = make_name(work, work.self);
    const bool has_value = value != nullptr && (value->of->kind != type_kind::none || is_braced_list(*value));
    if (!work.current->result_is_stated)
        deduce_result(work, keyword, has_value ? *typed_value_of(work, value)->of : type_of<void>);
    const type& result = *work.current->result;
    if (has_value) return make_statement(work, node_kind::return_from, initialize(work, value, result));
    if (result.kind != type_kind::none) work.fail_on(keyword, rule::no_conversion, types(result, type_of<void>));
    node* const leave = make_statement(work, node_kind::return_from);
    return value == nullptr ? leave : make_statement(work, node_kind::block, link(value, leave));
}

/// A statement that starts with a keyword, which has been taken.
constexpr node* parse_control(workspace& work, const token& keyword) {
    switch (keyword.kind) {
    case token_kind::if_keyword: return parse_if(work);
    case token_kind::for_keyword: return parse_for(work);
    case token_kind::while_keyword: return parse_while(work);
    case token_kind::do_keyword: return parse_do(work);
    case token_kind::switch_keyword: return parse_switch(work);
    case token_kind::return_keyword: return parse_return(work, keyword);
    case token_kind::break_keyword:
    case token_kind::continue_keyword: return parse_jump(work, keyword);
    default: return refuse(work, keyword, rule::case_label_must_be_directly_in_its_switch);
    }
}

constexpr void parse_statement(workspace& work, node_list& into) {
    work.descend();
    work.skip_attributes();
    const token_kind kind = work.at->kind;
    if (kind >= token_kind::if_keyword && kind <= token_kind::default_keyword) {
        open_scope(work);
        into.push(parse_control(work, work.take()));
        close_scope(work);
    } else if (kind == token_kind::left_brace) {
        into.push(parse_substatement(work));
    } else if (kind == token_kind::name && work.at[1].kind == token_kind::colon) {
        work.fail_on(*work.at, rule::goto_is_not_allowed);
    } else {
        parse_simple_statement(work, into);
    }
    work.ascend();
}

} // namespace ndsafe::detail::front_end
