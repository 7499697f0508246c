#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/declarations.hpp>
#include <ndsafe/language/front_end/modules/excursion.hpp>
#include <ndsafe/language/front_end/modules/lookup.hpp>
#include <ndsafe/language/front_end/parser/arguments.hpp>
#include <ndsafe/language/front_end/typing/calls.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>

// The data members of a module's struct: naming them, and giving them their first values.

namespace ndsafe::detail::front_end {

/// A member named without its object: in a member function, or in the initialiser of a later member.
constexpr node* use_member(workspace& work, const token& name, declaration& member) {
    const module_place& place = work.modules->place;
    const bool is_own = place.within != nullptr && place.within->parent == member.parent;
    if (is_own && work.self != nullptr) {
        node* const object = make_name(work, work.self);
        object->offset = name.offset;
        return member_at(work, object, find_field(*object->of, name_of(member)));
    }
    if (is_own && place.members != nullptr)
        for (const node* earlier = place.members->first; earlier != nullptr; earlier = earlier->next)
            if (word{earlier->root->name} == name_of(member)) return make_name(work, earlier->root);
    return refuse(work, name, rule::member_is_not_available_here);
}

/// The default value of a member, which may use the `earlier` ones if a constructor has them.
constexpr node* read_default_value(workspace& work, declaration& member, const type& of, const node_list* earlier,
                                   int offset) {
    if (!member.entry->has_value) return default_value(work, of, offset);
    const excursion inside{work, {.within = &member, .caller = work.modules->place.caller, .members = earlier}};
    inside.go_to(member.entry->body);
    work.take();
    while (work.at->kind == token_kind::left_bracket)
        work.at = token_stream::after_brackets(work.at);
    work.accept(token_kind::equals);
    node* const value = initialize(work, parse_initializer(work), of);
    inside.expect_end();
    return value;
}

constexpr node* default_member(workspace& work, const type& of, int position, int offset) {
    const declaration* const whole = declaration_of(work, of);
    if (whole == nullptr) return nullptr;
    const field& wanted = of.fields[position];
    return read_default_value(work, *find_member(work, *whole, word{wanted.name}), *wanted.of, nullptr, offset);
}

/// Where the value of a member is in the list of initialisers that starts at `first`, or null.
constexpr token* initializer_for(token* first, word name) {
    for (; first->kind == token_kind::colon || first->kind == token_kind::comma;
         first = token_stream::after_brackets(first + 2))
        if (first[1].name->spelling == name) return first + 2;
    return nullptr;
}

/// Reads a constructor's `: a(x), b{y}`, if any, into a variable for each member, in the members' order. Gives the
/// object that they make.
constexpr node* parse_member_initializers(workspace& work, declaration& whole, node_list& members) {
    const type& of = type_declared_by(work, whole);
    token* const list = work.at;
    if (token* const delegation = work.has_failed() ? nullptr : initializer_for(list, name_of(whole))) {
        work.at = delegation;
        return parse_construction(work, {&of});
    }
    work.modules->place.members = &members;
    node_list parts;
    int used = 0;
    for (declaration* member = next_member(work, whole, entry_kind::field); member != nullptr && !work.has_failed();
         member = next_member(work, whole, entry_kind::field, member)) {
        variable* const part = make_variable(work, name_of(*member), *of.fields[parts.count].of);
        token* const stated = initializer_for(list, name_of(*member));
        if (stated != nullptr) work.at = stated;
        used += stated != nullptr ? 1 : 0;
        members.push(make_declare(work, part,
                                  stated != nullptr
                                      ? parse_construction(work, {part->of})
                                      : read_default_value(work, *member, *part->of, &members, list->offset)));
        parts.push(make_name(work, part));
    }
    work.modules->place.members = nullptr;
    if (work.has_failed()) return placeholder(work);
    for (work.at = list; work.at->kind == token_kind::colon || work.at->kind == token_kind::comma; --used)
        work.at = token_stream::after_brackets(work.at + 2);
    if (used != 0) work.fail_on(list[1], rule::no_such_member, given(of));
    return make(work, node_kind::construct, of, parts.first);
}

/// What a constructor that the compiler writes gives, as the call of a lambda.
constexpr node* construct_by_default(workspace& work, declaration& whole) {
    const excursion inside{work, {&whole, work.modules->place.caller}};
    inside.go_to({});
    node_list statements;
    node* const object = parse_member_initializers(work, whole, statements);
    statements.push(make_statement(work, node_kind::return_from, object));
    const node* const body = make_statement(work, node_kind::block, statements.first);
    return call(work, make_lambda(work, make_function(work, nullptr, *object->of, body, 0), nullptr), {});
}

} // namespace ndsafe::detail::front_end
