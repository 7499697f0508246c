#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// Lists in parentheses and braces.

namespace ndsafe::detail::front_end {

constexpr node* parse_braces(workspace& work);

/// An expression, or braces whose type is not known yet.
constexpr node* parse_initializer(workspace& work) {
    return work.at->kind == token_kind::left_brace ? parse_braces(work) : work.parse.assignment(work);
}

/// `.name = value` or `.name{value}`, after the dot.
constexpr node* parse_designated(workspace& work) {
    const token& name = work.expect_name();
    if (work.at->kind != token_kind::left_brace) work.expect(token_kind::equals);
    node* const made = make_statement(work, node_kind::member, parse_initializer(work));
    made->written = written_as::designator;
    made->spelling = work.spelling(name).view();
    made->offset = name.offset;
    return made;
}

constexpr node* parse_braces(workspace& work) {
    const int offset = work.at->offset;
    work.descend();
    work.expect(token_kind::left_brace);
    node_list items;
    while (work.at->kind != token_kind::right_brace && !work.has_failed()) {
        items.push(work.accept(token_kind::dot) ? parse_designated(work) : parse_initializer(work));
        if (!work.accept(token_kind::comma)) break;
    }
    work.expect(token_kind::right_brace);
    work.ascend();
    node* const made = make_statement(work, node_kind::construct, items.first);
    made->written = written_as::braces;
    made->number = items.count;
    made->offset = offset;
    return made;
}

constexpr node_list parse_arguments(workspace& work) {
    work.expect(token_kind::left_parenthesis);
    node_list arguments;
    if (work.accept(token_kind::right_parenthesis)) return arguments;
    do
        arguments.push(work.at->kind == token_kind::left_brace ? parse_braces(work) : work.parse.assignment(work));
    while (work.accept(token_kind::comma));
    work.expect(token_kind::right_parenthesis);
    return arguments;
}

constexpr void parse_no_arguments(workspace& work, const token& callee) {
    has_count(work, callee, parse_arguments(work), 0);
}

constexpr node* parse_one_argument(workspace& work, const token& callee) {
    node_list arguments = parse_arguments(work);
    return has_count(work, callee, arguments, 1) ? arguments.pop() : placeholder(work);
}

/// `(arguments)` or `{items}` after a type.
constexpr node* parse_construction(workspace& work, const spelled_type& spelled) {
    const int offset = work.at->offset;
    if (spelled.reference != reference_kind::none || (spelled.is_deduced && spelled.of->kind == type_kind::none))
        work.fail_on(*work.at, rule::expected_an_expression);
    if (work.at->kind == token_kind::left_brace) {
        const node* const list = parse_braces(work);
        return from_list(work, *list,
                         spelled.is_deduced ? deduce_from(work, items_of(*list), *spelled.of) : *spelled.of);
    }
    const node_list arguments = parse_arguments(work);
    // In `T({a, b})` the braces make a whole `T` for the copy constructor, and not its first part.
    if (arguments.count == 1 && is_braced_list(*arguments.first) && !spelled.is_deduced && spelled.of->is_aggregate)
        return from_list(work, *arguments.first, *spelled.of);
    return construct(work, arguments, spelled.is_deduced ? deduce_from(work, arguments, *spelled.of) : *spelled.of,
                     offset);
}

} // namespace ndsafe::detail::front_end
