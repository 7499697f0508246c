#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/math_functions.hpp>
#include <ndsafe/language/front_end/modules/functions.hpp>
#include <ndsafe/language/front_end/modules/lookup.hpp>
#include <ndsafe/language/front_end/modules/members.hpp>
#include <ndsafe/language/front_end/modules/overloads.hpp>
#include <ndsafe/language/front_end/typing/calls.hpp>

// Calls of a module's functions, member functions, operators and constructors. In the tree each is the call of a
// lambda.

namespace ndsafe::detail::front_end {

/// Whether `from` is `to` or calls it, as far as bodies have been read.
constexpr bool leads_to(instance& from, const instance& to, int search) {
    if (&from == &to) return true;
    if (from.visited == search) return false;
    from.visited = search;
    for (const call_edge* next = from.newest_call; next != nullptr; next = next->previous)
        if (leads_to(*next->callee, to, search)) return true;
    return false;
}

/// Reads the body now if the rules must see into it, and otherwise puts it on the list for later.
constexpr void require_body(workspace& work, instance& callee) {
    if (!callee.defined->is_sealed) return read_body(work, callee);
    if (callee.is_waiting) return;
    callee.is_waiting = true;
    callee.next_waiting = work.modules->waiting;
    work.modules->waiting = &callee;
}

constexpr void note_call(workspace& work, instance& callee, const call_site& call) {
    module_state& state = *work.modules;
    instance* const caller = state.place.caller;
    if (callee.body == progress::being_read || (caller != nullptr && leads_to(callee, *caller, ++state.searches)))
        work.fail_at(call.offset, rule::recursion_is_not_allowed, call.name);
    if (caller != nullptr) caller->newest_call = &(*state.calls.make() = {&callee, caller->newest_call});
}

constexpr node* argument_for(workspace& work, const instance& callee, const call_site& call, int position) {
    const int k = position + call.skipped_by(callee);
    if (k >= call.count) return read_default_argument(work, callee, position);
    node* const written = call.arguments[k];
    if (written == nullptr) {
        work.fail_at(call.offset, rule::member_is_not_available_here, call.name);
        return placeholder(work);
    }
    // Any member function can be called on a temporary.
    if (position == 0 && callee.takes_object && written->category == value_category::value) return written;
    return pass_argument(work, written, callee.signature->fields[position]);
}

/// `callee` is null after a failure.
constexpr node* make_call(workspace& work, instance* callee, const call_site& call) {
    if (callee != nullptr) note_call(work, *callee, call);
    if (callee != nullptr) require_body(work, *callee);
    if (callee == nullptr || work.has_failed()) return placeholder(work);
    const type& signature = *callee->signature;
    node_list children;
    children.push(make(work, node_kind::lambda, signature));
    children.first->defined = callee->defined;
    children.first->offset = call.offset;
    bool changes_arguments = false;
    for (int k = 0; k < signature.count; ++k) {
        const field& parameter = signature.fields[k];
        changes_arguments =
            changes_arguments || parameter.passed == passing::by_reference || is_writable_view(*parameter.of);
        children.push(argument_for(work, *callee, call, k));
    }
    node* const made = make_invocation(work, node_kind::call, *signature.element, children.first);
    made->has_effects = made->has_effects || changes_arguments;
    made->is_read_only =
        callee->result.is_const && (!made->of->is_scalar() || callee->result.reference != reference_kind::none);
    // The tree has a copy of what a function gives by reference.
    if (callee->result.reference != reference_kind::none) made->category = value_category::choice;
    node* const ignored = call.skipped_by(*callee) > 0 ? call.arguments[0] : nullptr;
    return ignored != nullptr && ignored->kind != node_kind::name ? comma(work, ignored, made) : made;
}

/// Reads any template arguments, and the arguments in parentheses.
constexpr void parse_call(workspace& work, call_site& call, template_arguments& stated) {
    if (work.at->kind == token_kind::less) call.stated = &(stated = parse_stated_arguments(work));
    if (work.at->kind != token_kind::left_parenthesis)
        work.fail_at(call.offset, rule::function_can_only_be_called, call.name);
    call.append(work, parse_arguments(work));
}

/// `object` is null where there is none.
constexpr node* parse_member_call(workspace& work, node* object, const token& name, const declaration& whole) {
    call_site call{.name = work.spelling(name), .offset = name.offset, .has_object = true};
    call.arguments[call.count++] = object;
    template_arguments stated;
    parse_call(work, call, stated);
    overload_set overloads{work, call};
    overloads.gather(*whole.module, whole.position);
    return make_call(work, overloads.choose(), call);
}

/// Functions of `std` and `nd` that can take a vector, an array, an item or a view, beside those of mathematics.
inline constexpr word library_functions[] = {
    "addressof", "apply",  "as_const", "begin",     "cast",   "copy",     "cref",    "cross",  "data",
    "dot",       "empty",  "end",      "exchange",  "fill",   "forward",  "get",     "invoke", "length",
    "map",       "minmax", "move",     "normalize", "reduce", "ref",      "rsqrt",   "sample", "saturate_cast",
    "size",      "ssize",  "sum",      "swap",      "tie",    "to_array", "view_of", "real",   "imag",
    "arg",       "norm",   "conj",     "proj",      "polar",  "make_pair"};

constexpr bool is_library_function(word name) {
    for (const word& known : library_functions)
        if (known == name) return true;
    return find_math_function(name).arity > 0;
}

constexpr node* parse_function_call(workspace& work, const token& name, const declaration& one, bool is_qualified) {
    call_site call{work.spelling(name), name.offset};
    template_arguments stated;
    parse_call(work, call, stated);
    overload_set overloads{work, call};
    overloads.gather(*one.module, no_entry);
    for (int k = 0; k < call.count && !is_qualified; ++k)
        if (!is_braced_list(*call.arguments[k])) overloads.gather_through(*call.arguments[k]->of);
    instance* const callee = overloads.choose();
    if (callee != nullptr && !overloads.is_perfect(*callee) &&
        (overloads.has_foreign_argument() || (overloads.has_library_argument() && is_library_function(call.name))))
        work.fail_on(name, rule::call_needs_its_modules_name);
    return make_call(work, callee, call);
}

constexpr node* use_module_name(workspace& work, const token& name, const symbol& meaning, bool is_qualified) {
    declaration& named = *meaning.origin;
    if (meaning.kind == symbol_kind::member) return use_member(work, name, named);
    if (named.parent == nullptr) return parse_function_call(work, name, named, is_qualified);
    const bool has_object = work.self != nullptr && work.modules->place.within->parent == named.parent;
    return parse_member_call(work, has_object ? make_name(work, work.self) : nullptr, name, *named.parent);
}

constexpr node* call_member(workspace& work, node* object, const token& name) {
    const declaration* const whole = declaration_of(work, *object->of);
    const declaration* const member = whole != nullptr ? find_member(work, *whole, work.spelling(name)) : nullptr;
    if (whole == nullptr) return nullptr;
    if (member == nullptr) return refuse(work, name, rule::no_such_member, given(*object->of));
    return member->entry->kind == entry_kind::function
               ? parse_member_call(work, object, name, *whole)
               : refuse(work, name, rule::static_member_needs_its_structs_name, given(*object->of));
}

constexpr node* call_in_library(workspace& work, std::uint64_t key, const call_site& call) {
    overload_set overloads{work, call};
    if (loaded_module* const module = find_module(work, key)) overloads.gather(*module, no_entry);
    return overloads.is_empty() ? nullptr : make_call(work, overloads.choose(), call);
}

constexpr node* call_library(workspace& work, std::uint64_t key, const token& place, word name, node_list arguments) {
    call_site call{name, place.offset};
    call.append(work, arguments);
    return call_in_library(work, key, call);
}

constexpr bool is_comparison_sign(word sign) {
    return sign == "==" || sign == "!=" || sign == "<" || sign == ">" || sign == "<=" || sign == ">=";
}

/// Null if no operator could take the operands.
constexpr node* try_operator(workspace& work, const call_site& call) {
    overload_set overloads{work, call};
    if (const declaration* const whole = declaration_of(work, *call.arguments[0]->of))
        overloads.gather(*whole->module, whole->position);
    for (int k = 0; k < call.count; ++k)
        overloads.gather_through(*call.arguments[k]->of);
    const bool has_complex = is_complex(*call.arguments[0]->of) || is_complex(*call.arguments[call.count - 1]->of);
    if (overloads.is_empty()) return has_complex ? call_in_library(work, complex_module, call) : nullptr;
    instance* const callee = overloads.choose();
    // For an equality the host also tries the operands the other way round.
    const bool has_unseen_rivals = call.name == "==" || call.name == "!=" || overloads.has_foreign_argument();
    if (callee != nullptr && has_unseen_rivals && !overloads.is_perfect(*callee))
        work.fail_at(call.offset, rule::overload_may_differ_from_the_hosts, call.name);
    return make_call(work, callee, call);
}

constexpr bool can_have_operators(const type& of) {
    return (of.kind == type_kind::structure && !is_half(of)) || of.is_scoped;
}

constexpr node* call_operator(workspace& work, word sign, int offset, node* first, node_list others) {
    if (!can_have_operators(*first->of) && (others.count == 0 || !can_have_operators(*others.first->of)))
        return nullptr;
    // No module has a comparison for enums, and the built-in one beats any that takes structs.
    if (is_comparison_sign(sign) && first->of->is_enum() && others.count == 1 && others.first->of->is_enum())
        return nullptr;
    call_site call{sign, offset};
    call.arguments[call.count++] = first;
    call.append(work, others);
    if (node* const made = try_operator(work, call)) return made;
    if (sign != "!=") return nullptr;
    call.name = "==";
    node* const equal = try_operator(work, call);
    if (equal == nullptr) return nullptr;
    return make_operation(work, node_kind::unary, operation::logical_not, type_of<bool>, to_bool(work, equal));
}

constexpr node* construct_in_module(workspace& work, node_list arguments, const type& of, int offset) {
    declaration* const whole = declaration_of(work, of);
    if (whole == nullptr) return nullptr;
    if (arguments.count == 0 && (whole->entry->defaults_constructor || !whole->entry->has_constructors))
        return construct_by_default(work, *whole);
    call_site call{name_of(*whole), offset};
    call.append(work, arguments);
    // Braces alone could also make an object for the copy constructor.
    if (call.count == 1 && is_braced_list(*call.arguments[0]))
        work.fail_at(offset, rule::overload_may_differ_from_the_hosts, call.name);
    overload_set overloads{work, call};
    overloads.gather(*whole->module, whole->position);
    return make_call(work, overloads.choose(), call);
}

} // namespace ndsafe::detail::front_end
