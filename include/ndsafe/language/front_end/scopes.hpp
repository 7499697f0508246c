#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/variables.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// What names mean, and how a local lambda reaches the variables around it.

namespace ndsafe::detail::front_end {

constexpr void open_scope(workspace& work) {
    ++work.scope;
}

constexpr void close_scope(workspace& work) {
    for (; work.newest_symbol != nullptr && work.newest_symbol->scope == work.scope;
         work.newest_symbol = work.newest_symbol->previous)
        work.newest_symbol->name->innermost = work.newest_symbol->hidden;
    --work.scope;
}

constexpr symbol* make_symbol(workspace& work, identifier* name, symbol_kind kind) {
    symbol* const made = work.symbols.make();
    made->kind = kind;
    made->name = name;
    made->hidden = name->innermost;
    return name->innermost = made;
}

/// Gives a name a meaning outside the lambda, where every scope sees it.
constexpr symbol* declare_outermost(workspace& work, identifier* name, symbol_kind kind) {
    symbol* const made = make_symbol(work, name, kind);
    made->previous = work.newest_outermost;
    return work.newest_outermost = made;
}

/// Gives a name a meaning until its scope closes.
constexpr symbol* declare_in_scope(workspace& work, identifier* name, symbol_kind kind) {
    symbol* const made = make_symbol(work, name, kind);
    made->scope = work.scope;
    made->owner = work.current;
    made->previous = work.newest_symbol;
    return work.newest_symbol = made;
}

/// Gives a name the meaning that another symbol has.
constexpr void declare_as(workspace& work, identifier* name, const symbol& meaning) {
    symbol* const made = declare_in_scope(work, name, meaning.kind);
    made->declared = meaning.declared;
    made->aliased = meaning.aliased;
    made->constant = meaning.constant;
    made->origin = meaning.origin;
}

constexpr void require_new_name(workspace& work, const token& name) {
    if (name.name->innermost != nullptr && name.name->innermost->scope == work.scope)
        work.fail_on(name, rule::name_is_already_declared);
}

/// Like `declare_in_scope`, for a name that must be new to the scope. After a failure the token need not be a name.
constexpr symbol* declare_name(workspace& work, const token& name, symbol_kind kind) {
    if (name.kind != token_kind::name) return work.symbols.make();
    require_new_name(work, name);
    return declare_in_scope(work, name.name, kind);
}

constexpr symbol* declare_variable(workspace& work, const token& name, const type& of = type_of<int>) {
    symbol* const made = declare_name(work, name, symbol_kind::variable);
    made->declared = make_variable(work, work.spelling(name), of);
    return made;
}

/// Whether a copy of the variable could ever differ from the variable itself.
constexpr bool can_change(const variable& original) {
    return is_plain_value(*original.of) && (!original.is_const || original.is_reference);
}

/// The constant that `user` keeps in place of `original`.
constexpr variable* copy_for(workspace& work, open_function& user, variable* original) {
    for (const node* earlier = user.copies.first; earlier != nullptr; earlier = earlier->next)
        if (earlier->root != nullptr && earlier->root->copy_of == original) return earlier->root;
    variable* const copy = make_variable(work, word{original->name}, *original->of);
    copy->is_const = true;
    copy->copy_of = original;
    user.copies.push(make_declare(work, copy, readable(work, make_name(work, original))));
    return copy;
}

/// The variable that a name stands for inside `user`: the one declared, or a copy that some lambda on the way took.
constexpr variable* captured(workspace& work, const token& name, const symbol& meaning, open_function* user) {
    if (user == meaning.owner || !can_change(*meaning.declared)) return meaning.declared;
    variable* const outside = captured(work, name, meaning, user->enclosing);
    if (user->captures == capture_default::none) work.fail_on(name, rule::name_is_not_captured);
    return user->captures == capture_default::by_copy && can_change(*outside) ? copy_for(work, *user, outside)
                                                                              : outside;
}

/// The expression that a name stands for, unless it names a type. That of a function takes the arguments after it.
constexpr node* use_name(workspace& work, const token& name, const symbol& meaning, bool is_qualified = false) {
    if (meaning.kind == symbol_kind::out_of_reach) return refuse(work, name, rule::local_type_cannot_use_a_variable);
    if (meaning.kind >= symbol_kind::function) return work.reader->use(work, name, meaning, is_qualified);
    if (meaning.is_being_initialized) return refuse(work, name, rule::name_is_used_in_its_own_initializer);
    const bool is_constant = meaning.kind == symbol_kind::constant;
    const bool is_guessed = is_constant && meaning.aliased.of->kind == type_kind::none;
    node* const made = is_constant
                           ? make_integer(work, is_guessed ? type_of<int> : *meaning.aliased.of, meaning.constant)
                           : make_name(work, captured(work, name, meaning, work.current));
    made->type_is_guessed = is_guessed;
    made->offset = name.offset;
    return made;
}

} // namespace ndsafe::detail::front_end
