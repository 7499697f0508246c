#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/arguments.hpp>
#include <ndsafe/language/front_end/parser/literals.hpp>
#include <ndsafe/language/front_end/parser/members.hpp>
#include <ndsafe/language/front_end/parser/names.hpp>
#include <ndsafe/language/front_end/parser/type_names.hpp>
#include <ndsafe/language/front_end/parser/types.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/access.hpp>
#include <ndsafe/language/front_end/typing/calls.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/operators.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstddef>

// Operators, by precedence climbing. Chains are read in loops, so only nesting uses the stack.

namespace ndsafe::detail::front_end {

constexpr node* parse_expression(workspace& work);
constexpr node* parse_assignment(workspace& work);
constexpr node* parse_unary(workspace& work);

constexpr node* parse_parenthesized(workspace& work) {
    work.expect(token_kind::left_parenthesis);
    node* const inner = parse_expression(work);
    work.expect(token_kind::right_parenthesis);
    return inner;
}

constexpr node* parse_static_cast(workspace& work) {
    const type& to = parse_type_argument(work);
    return cast(work, parse_parenthesized(work), to);
}

constexpr node* literal_for(workspace& work, const token& source) {
    if (source.kind == token_kind::number) return number_literal(work, source);
    if (source.kind == token_kind::character) return character_literal(work, source);
    return make_boolean(work, work.spelling(source) == "true");
}

constexpr bool is_this(const workspace& work, const token& candidate) {
    return work.self != nullptr && candidate.kind == token_kind::about_pointers && work.spelling(candidate) == "this";
}

/// Takes a `this`, and gives what it points at.
constexpr node* parse_this(workspace& work) {
    node* const object = make_name(work, work.self);
    work.take();
    return object;
}

constexpr node* parse_primary(workspace& work) {
    const token& first = *work.at;
    // Most operands are plain variables, and constant evaluation has few steps to spend on each.
    const symbol* const meaning = first.kind == token_kind::name ? first.name->innermost : nullptr;
    if (meaning != nullptr && meaning->kind != symbol_kind::alias && work.at[1].kind != token_kind::scope)
        return use_name(work, work.take(), *meaning);
    if (first.kind == token_kind::number || first.kind == token_kind::character || first.kind == token_kind::boolean) {
        node* const literal = literal_for(work, first);
        work.take();
        return literal;
    }
    if (first.kind == token_kind::left_parenthesis) return parse_parenthesized(work);
    if (first.kind == token_kind::left_bracket) return work.parse.lambda(work, type_of<void>);
    if (work.accept(token_kind::static_cast_keyword)) return parse_static_cast(work);
    if (starts_type(work, work.at)) return parse_construction(work, parse_type_specifier(work));
    if (first.kind == token_kind::name || first.kind == token_kind::scope) return parse_name(work);
    if (is_this(work, first) && work.at[1].kind == token_kind::arrow) {
        node* const object = parse_this(work);
        work.take();
        return parse_member(work, object);
    }
    work.fail_expecting(first.kind == token_kind::string ? rule::strings_are_only_printf_formats
                                                         : rule::expected_an_expression);
    return placeholder(work);
}

constexpr node* parse_postfix(workspace& work, node* operand) {
    for (;;) {
        const token_kind kind = work.at->kind;
        if (kind == token_kind::left_bracket) {
            ++work.at;
            operand = brackets(work, operand,
                               work.at->kind == token_kind::left_brace ? parse_braces(work) : parse_expression(work));
            work.expect(token_kind::right_bracket);
        } else if (kind == token_kind::dot) {
            ++work.at;
            operand = parse_member(work, operand);
        } else if (kind == token_kind::left_parenthesis) {
            operand = parentheses(work, operand, parse_arguments(work));
        } else if (kind == token_kind::increment) {
            operand = increment(work, node_kind::post_update, *work.at++, operand);
        } else {
            if (kind == token_kind::arrow) work.fail_on(*work.at, rule::pointers_are_not_allowed);
            return operand;
        }
    }
}

/// `(T)`
constexpr const type& parse_parenthesized_type(workspace& work) {
    work.expect(token_kind::left_parenthesis);
    const type& inner = parse_plain_type(work);
    work.expect(token_kind::right_parenthesis);
    return inner;
}

constexpr node* parse_sizeof(workspace& work, const token& keyword) {
    const node* const operand = holds_type(work, work.at)
                                    ? make(work, node_kind::construct, parse_parenthesized_type(work))
                                    : parse_unary(work);
    if (operand->type_is_guessed) return refuse(work, *operand, rule::constant_needs_a_cast_to_fix_its_type);
    if (operand->written == written_as::long_double) return refuse(work, *operand, rule::long_double_is_not_allowed);
    if (!operand->of->is_data() || is_atomic_element(*operand))
        return refuse(work, keyword, rule::type_is_not_allowed_here, given(*operand->of));
    return make_integer(work, type_of<std::size_t>, operand->of->size);
}

constexpr node* parse_prefixed(workspace& work) {
    if (work.at->kind == token_kind::left_parenthesis) {
        const type& to = parse_parenthesized_type(work);
        return cast(work, parse_unary(work), to);
    }
    const token& sign = work.take();
    if (sign.kind == token_kind::star && is_this(work, *work.at)) return parse_this(work);
    if (sign.kind == token_kind::star || sign.kind == token_kind::ampersand)
        return refuse(work, sign, rule::pointers_are_not_allowed);
    if (sign.kind == token_kind::sizeof_keyword) return parse_sizeof(work, sign);
    node* const operand = parse_unary(work);
    return sign.kind == token_kind::increment ? increment(work, node_kind::update, sign, operand)
                                              : unary(work, sign, operand);
}

constexpr node* parse_unary(workspace& work) {
    work.descend();
    const token_kind kind = work.at->kind;
    const bool has_prefix = (kind >= token_kind::increment && kind <= token_kind::ampersand) ||
                            kind == token_kind::tilde || kind == token_kind::exclamation ||
                            kind == token_kind::sizeof_keyword ||
                            (kind == token_kind::left_parenthesis && holds_type(work, work.at));
    node* const made = has_prefix ? parse_prefixed(work) : parse_postfix(work, parse_primary(work));
    work.ascend();
    return made;
}

/// Takes the operators of at least the given precedence.
constexpr node* parse_binary(workspace& work, int lowest, bool ends_at_angle) {
    node* left = parse_unary(work);
    while (work.at->precedence >= lowest &&
           (!ends_at_angle || (work.at->kind != token_kind::greater && work.at->kind != token_kind::double_greater))) {
        const token& sign = *work.at++;
        work.descend();
        left = binary(work, sign, left, parse_binary(work, sign.precedence + 1, ends_at_angle));
        work.ascend();
    }
    return left;
}

constexpr node* parse_template_argument(workspace& work) {
    return parse_binary(work, 1, true);
}

/// What follows `?`, `=` or an operator such as `+=`. These group from the right, so a chain of them nests.
constexpr node* parse_right_side(workspace& work, const token& sign, node* left) {
    if (sign.kind == token_kind::equals) return assign(work, left, parse_initializer(work));
    if (sign.kind == token_kind::compound_assignment)
        return update(work, node_kind::update, sign, left, parse_assignment(work));
    node* const yes = parse_expression(work);
    work.expect(token_kind::colon);
    return conditional(work, sign, left, yes, parse_assignment(work));
}

constexpr node* parse_assignment(workspace& work) {
    node* const left = parse_binary(work, 1, false);
    if (work.at->kind != token_kind::equals && work.at->kind != token_kind::compound_assignment &&
        work.at->kind != token_kind::question)
        return left;
    work.descend();
    node* const made = parse_right_side(work, *work.at++, left);
    work.ascend();
    return made;
}

constexpr node* parse_expression(workspace& work) {
    node* left = parse_assignment(work);
    while (work.at->kind == token_kind::comma) {
        ++work.at;
        left = comma(work, left, parse_assignment(work));
    }
    return left;
}

} // namespace ndsafe::detail::front_end
