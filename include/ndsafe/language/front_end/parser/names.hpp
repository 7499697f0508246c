#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/math_functions.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/arguments.hpp>
#include <ndsafe/language/front_end/parser/members.hpp>
#include <ndsafe/language/front_end/parser/type_names.hpp>
#include <ndsafe/language/front_end/parser/types.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/typing/lane_wise.hpp>
#include <ndsafe/language/front_end/typing/library_constants.hpp>
#include <ndsafe/language/front_end/typing/math_calls.hpp>
#include <ndsafe/language/front_end/typing/printing.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstddef>

// Expressions that start with a name: the user's own, or one from `std` or `nd`.

namespace ndsafe::detail::front_end {

/// `<T>`
constexpr const type& parse_type_argument(workspace& work) {
    work.expect(token_kind::less);
    const type& argument = parse_plain_type(work);
    work.expect_closing_angle();
    return argument;
}

constexpr node* or_refuse(workspace& work, node* found, const token& name) {
    return found != nullptr ? found : refuse(work, name, rule::library_name_is_not_supported);
}

/// Adjacent string literals, joined and without their quotes.
constexpr word parse_strings(workspace& work) {
    if (work.at->kind != token_kind::string) work.fail_expecting(rule::expected_token, "\"");
    int room = 0;
    for (const token* next = work.at; next->kind == token_kind::string; ++next)
        room += next->size;
    char* const joined = work.make_characters(room);
    int size = 0;
    for (; work.at->kind == token_kind::string; ++work.at)
        for (int k = 1; k + 1 < work.at->size; ++k)
            joined[size++] = work.spelling(*work.at).text[k];
    return {joined, size};
}

constexpr node* parse_printf(workspace& work) {
    work.expect(token_kind::left_parenthesis);
    const int offset = work.at->offset;
    const word format = parse_strings(work);
    node_list arguments;
    while (work.accept(token_kind::comma))
        arguments.push(work.parse.assignment(work));
    work.expect(token_kind::right_parenthesis);
    return format_checker{work, offset, arguments}.run(format);
}

constexpr node* parse_numeric_limits(workspace& work, const token& name) {
    const type& of = parse_type_argument(work);
    if (!of.is_scalar() || of.is_enum()) return refuse(work, name, rule::type_is_not_allowed_here, given(of));
    work.expect(token_kind::scope);
    const token& member = work.expect_name();
    if (work.at->kind != token_kind::left_parenthesis)
        return or_refuse(work, limit_constant(work, work.spelling(member), of), member);
    parse_no_arguments(work, member);
    return or_refuse(work, limit_function(work, work.spelling(member), of), member);
}

constexpr node* parse_mathematical_constant(workspace& work) {
    work.expect(token_kind::scope);
    const token& name = work.expect_name();
    const word stem = work.spelling(name).without_suffix("_v");
    const type& of = stem.size > 0 ? parse_type_argument(work) : type_of<double>;
    if (of.kind != type_kind::floating) return refuse(work, name, rule::type_is_not_allowed_here, given(of));
    return or_refuse(
        work, look_up_constant(work, mathematical_constants, stem.size > 0 ? stem : work.spelling(name), of), name);
}

/// Whether the description of a type says all that `std::is_same_v` would look at.
constexpr bool is_fully_described(const type& of) {
    return of.is_data() && of.kind != type_kind::array;
}

constexpr node* parse_is_same(workspace& work, const token& name) {
    work.expect(token_kind::less);
    const spelled_type left = parse_type(work);
    work.expect(token_kind::comma);
    const spelled_type right = parse_type(work);
    work.expect_closing_angle();
    if (left.is_deduced || right.is_deduced) return refuse(work, name, rule::expected_a_type);
    const bool is_same =
        left.is_const == right.is_const && left.reference == right.reference && same_host_type(*left.of, *right.of);
    return is_same && !is_fully_described(*left.of)
               ? refuse(work, name, rule::type_is_not_allowed_here, given(*left.of))
               : make_boolean(work, is_same);
}

constexpr node* parse_size_call(workspace& work, const token& name, bool is_signed) {
    node* const whole = parse_one_argument(work, name);
    if (whole->of->kind != type_kind::array)
        return refuse(work, name, rule::type_is_not_allowed_here, given(*whole->of));
    return array_size(work, whole, is_signed ? type_of<std::ptrdiff_t> : type_of<std::size_t>);
}

constexpr node* parse_swap(workspace& work, const token& name) {
    node_list arguments = parse_arguments(work);
    if (!has_count(work, name, arguments, 2)) return placeholder(work);
    node* const left = arguments.pop();
    return swap_call(work, name, left, arguments.pop());
}

constexpr node* parse_standard_name(workspace& work, const token& last) {
    const word name = work.spelling(last);
    if (const math_function& callee = find_math_function(name); callee.arity > 0) {
        const bool selects = callee.family == math_family::selection;
        const type& stated = selects && work.at->kind == token_kind::less ? parse_type_argument(work) : type_of<void>;
        const node_list arguments = parse_arguments(work);
        if (selects) return selection_call(work, last, callee, arguments, stated);
        return arguments.count > 0 && is_complex(*arguments.first->of)
                   ? library_call(work, complex_module, last, name, arguments)
                   : math_call(work, last, callee, arguments, false);
    }
    if (name == "real" || name == "imag") {
        node* const whole = parse_one_argument(work, last);
        return library_call(work, complex_module, last, name, {whole, whole, 1});
    }
    if (name == "arg" || name == "norm" || name == "conj" || name == "polar")
        return library_call(work, complex_module, last, name, parse_arguments(work));
    if (name == "make_pair") return parse_construction(work, deduced_like(type_of<std::pair<int, int>>));
    if (name == "numeric_limits") return parse_numeric_limits(work, last);
    if (name == "numbers") return parse_mathematical_constant(work);
    if (name == "printf") return parse_printf(work);
    if (name == "swap") return parse_swap(work, last);
    if (name == "size" || name == "ssize") return parse_size_call(work, last, name == "ssize");
    if (name == "is_same_v") return parse_is_same(work, last);
    if (name.without_suffix("_v").size > 0)
        return or_refuse(work, type_trait(work, name, parse_type_argument(work)), last);
    if (name == "bit_cast") {
        const type& to = parse_type_argument(work);
        return bit_cast_call(work, parse_one_argument(work, last), to);
    }
    const math_function& callee = find_float_function(name);
    return callee.arity > 0 ? math_call(work, last, callee, parse_arguments(work), true)
                            : or_refuse(work, nullptr, last);
}

constexpr node* parse_ndsafe_name(workspace& work, const token& last) {
    const word name = work.spelling(last);
    if (const math_function& callee = find_lane_wise_function(name); callee.arity > 0)
        return lane_wise_call(work, last, callee, parse_arguments(work));
    if (name != "saturate_cast") {
        const symbol* const meaning = work.reader != nullptr ? work.reader->look_up_in_library(work, name) : nullptr;
        return or_refuse(work, meaning != nullptr ? use_name(work, last, *meaning, true) : nullptr, last);
    }
    const type& to = parse_type_argument(work);
    return saturate_call(work, parse_one_argument(work, last), to);
}

/// A name that the text has not declared.
constexpr node* parse_global_name(workspace& work, int offset, word name) {
    if (name == "printf") return parse_printf(work);
    if (node* const constant = built_in_constant(work, name)) {
        work.expect(token_kind::left_parenthesis);
        work.accept(token_kind::string);
        work.expect(token_kind::right_parenthesis);
        return constant;
    }
    const bool is_called = work.at->kind == token_kind::left_parenthesis;
    if (is_called && work.reader != nullptr && work.reader->has_function(work, name))
        work.fail_at(offset, rule::call_needs_its_modules_name, name);
    const bool is_math = is_called && (find_math_function(name).arity > 0 || find_float_function(name).arity > 0);
    if (name == "__assert_fail" || name == "__assert_rtn" || name == "assert")
        work.fail_at(offset, rule::assert_is_not_allowed, "assert");
    work.fail_at(offset, is_math ? rule::math_name_needs_std_prefix : rule::name_is_not_visible_on_the_device, name);
    return placeholder(work);
}

constexpr node* parse_name(workspace& work) {
    token* const start = work.at;
    const int offset = start->offset;
    const bool is_global = work.accept(token_kind::scope);
    if (const library space = library_at(work, work.at); space != library::none) {
        work.at += 2;
        const token& last = work.expect_name();
        node* const made = space == library::standard ? parse_standard_name(work, last) : parse_ndsafe_name(work, last);
        made->offset = offset;
        return made;
    }
    const token& first = *work.at;
    if (first.kind != token_kind::name) return refuse(work, first, rule::expected_a_name);
    const bool is_qualified = work.at[1].kind == token_kind::scope;
    const user_name name = take_user_name(work, is_qualified ? start : work.at);
    if (name.meaning == nullptr || name.meaning->kind == symbol_kind::alias || (is_global && !is_qualified))
        return parse_global_name(work, offset, name.whole->spelling);
    return use_name(work, name.after[-1], *name.meaning, is_qualified);
}

} // namespace ndsafe::detail::front_end
