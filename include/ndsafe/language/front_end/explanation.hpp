#pragma once

#include <ndsafe/core/pair.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/outline.hpp>
#include <ndsafe/language/front_end/rule.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace ndsafe::detail::front_end {

/// The rule and the way out. `$@` stands for the subject, `$<` for what is allowed and `$>` for what was given.
constexpr const char* sentence_for(rule broken) {
    switch (broken) {
    case rule::none:
    case rule::captured_function_needs_a_module:
    case rule::text_exceeds_the_compilers_constexpr_limit: break; // never at run time
    case rule::text_is_too_long: return "the text has $> characters and the limit is $<; move parts into helpers";
    case rule::too_many_tokens: return "the text has more than $< tokens; move parts into helpers";
    case rule::nesting_is_too_deep:
        return "brackets, statements and declarations that use one another nest more than $< deep; name the inner "
               "parts";
    case rule::chain_is_too_long: return "a chain of operators, else-ifs or calls is more than $< deep; split it";
    case rule::too_large_once_lambdas_are_inlined:
        return "the kernel has more than $< operations once its lambdas are inlined; use a loop";
    case rule::too_many_parameters: return "a local lambda takes at most $< parameters; capture the others";
    case rule::templates_are_used_too_often:
        return "the uses of templates and generic lambdas come to more than $< tokens; use a loop";
    case rule::struct_is_too_large:
        return "$@ has more than $< members at all levels, more than 44 levels or more than 2^30 bytes; use an array, "
               "or a view";
    case rule::array_size_is_out_of_range: return "a size of $> is outside the range 1 to $<";
    case rule::invalid_character: return "$@ cannot appear here";
    case rule::invalid_literal: return "$@ is not a literal that kernels accept";
    case rule::expected_token: return "expected $@";
    case rule::expected_a_name: return "expected a name";
    case rule::expected_a_type: return "expected a type";
    case rule::expected_an_expression: return "expected an expression";
    case rule::expected_an_integer_constant: return "expected an integer constant, made of literals and constants";
    case rule::expected_an_initializer: return "$@ needs an initial value";
    case rule::text_after_the_lambda: return "the text goes on after the lambda's closing brace";
    case rule::static_assertion_failed: return "the static assertion failed";
    case rule::pointers_are_not_allowed: return "pointers are not allowed; use an index, a reference or a std::array";
    case rule::new_and_delete_are_not_allowed: return "a device cannot allocate; use an array of fixed size";
    case rule::exceptions_are_not_allowed: return "a device has no exceptions; write a flag to an output";
    case rule::goto_is_not_allowed: return "goto is not allowed; use break, continue or return";
    case rule::assert_is_not_allowed: return "assert cannot run on a device; use std::printf, or write a flag";
    case rule::static_locals_are_not_allowed: return "a device keeps no variable between items; leave out $@";
    case rule::long_double_is_not_allowed: return "a device has no long double; use double";
    case rule::keyword_is_not_supported: return "$@ is not part of the kernel language";
    case rule::strings_are_only_printf_formats: return "a string can only be the format of std::printf";
    case rule::generic_lambdas_are_not_allowed:
        return "only a lambda inside a body can be generic, and only through `auto` parameters";
    case rule::mutable_lambdas_are_not_allowed: return "a lambda cannot be mutable; capture by reference";
    case rule::default_arguments_are_not_allowed: return "default arguments are not allowed; pass the value";
    case rule::parameter_type_is_not_supported: return "a device cannot take $@ as it is declared";
    case rule::result_type_is_not_supported: return "a lambda returns nothing, an element or an index, by value";
    case rule::capture_type_is_not_supported: return "$@ cannot be captured like this";
    case rule::name_is_not_visible_on_the_device:
        return "$@ is not visible on the device; pass it as an argument, or capture it with NDSAFE_CLOSURE";
    case rule::math_name_needs_std_prefix: return "$@ may name a different function on the host; put std:: before it";
    case rule::library_name_is_not_supported: return "$@ is not among the library names that a kernel can use";
    case rule::name_is_already_declared: return "$@ is already declared in this scope";
    case rule::several_structs_have_this_name:
        return "$@ could mean more than one struct; add its namespace, or use decltype";
    case rule::name_is_not_captured: return "the lambda does not capture $@; write [&]";
    case rule::name_is_used_in_its_own_initializer: return "$@ is used in its own initial value";
    case rule::constant_needs_a_cast_to_fix_its_type:
        return "the signature gives the value of $@ but not its type, which matters here; cast it, as in int(N)";
    case rule::no_such_member: return "$> has no member $@";
    case rule::declaration_is_not_supported_in_a_module: return "a module cannot hold this declaration; move it out";
    case rule::module_variable_must_be_constant: return "$@ could change, which a device cannot see; make it constexpr";
    case rule::function_needs_its_body_here: return "$@ must be defined where it is first declared";
    case rule::struct_needs_a_data_member: return "a device has no empty structs; make $@ a module of its own";
    case rule::enum_needs_an_underlying_type: return "$@ may not fit an int; give its enum a type, as in `: unsigned`";
    case rule::operator_cannot_be_overloaded: return "a module cannot define this operator; write a named function";
    case rule::operator_needs_a_type_of_its_module:
        return "an operator must take a struct of its own module, or an enum class of it unless it compares";
    case rule::recursion_is_not_allowed: return "$@ calls itself, and a device has no stack; use a loop";
    case rule::function_can_only_be_called: return "$@ is a function and can only be called; wrap it in a lambda";
    case rule::member_is_not_available_here: return "$@ has no finished object here; use a constructor's body";
    case rule::no_overload_takes_these_arguments: return "no function $@ takes these arguments";
    case rule::overload_may_differ_from_the_hosts:
        return "the host might choose another $@; cast the arguments to the types of the one that is meant";
    case rule::static_member_needs_its_structs_name: return "name $@ through the type $>, and not through an object";
    case rule::constructor_does_not_convert_by_itself: return "$> does not become $< by itself; call the constructor";
    case rule::call_needs_its_modules_name:
        return "a device does not find $@ through an argument's type as the host does; put the module's name before it";
    case rule::template_argument_cannot_be_deduced: return "give the template argument $@ in angle brackets";
    case rule::member_function_needs_a_module: return "$@ is not visible on the device; define $> in an NDSAFE_MODULE";
    case rule::swap_would_call_that_of_the_elements: return "the elements have a swap of their own; call it in a loop";
    case rule::struct_of_views_cannot_have_constructors:
        return "$@ holds views, so braces must list its members; make them public, and drop the constructors";
    case rule::struct_of_views_cannot_change:
        return "$@ holds views, so its members stay as they are; take a copy of one, or a const reference";
    case rule::local_type_needs_a_name_and_a_statement:
        return "give the type a name, and declare its variables in another statement";
    case rule::local_type_cannot_use_a_variable:
        return "a local type sees only the integer constants around it; make $@ a member, or put it in a module";
    case rule::type_differs_from_the_signature: return "the text has $> where the signature has $<";
    case rule::type_is_not_allowed_here: return "a value of type $> is not allowed here";
    case rule::no_conversion: return "$> does not convert to $<";
    case rule::invalid_operands: return "$@ does not apply to $< and $>";
    case rule::wrong_argument_count: return "wrong number of values for $@: it takes $< and is given $>";
    case rule::wrong_rank: return "$@ has rank $< and is used with rank $>";
    case rule::index_must_be_an_integer: return "an index must be an integer, not $>";
    case rule::too_many_initializers: return "there are too many values for $>";
    case rule::struct_needs_every_member_initialized:
        return "$> has default values that the device cannot see; give every member a value";
    case rule::struct_constructors_do_not_run_on_the_device:
        return "the constructors of $> do not run on the device; copy one and assign its members";
    case rule::return_types_differ: return "the lambda returns both $< and $>; state its result with ->";
    case rule::format_is_not_supported: return "$@ is not supported in a format";
    case rule::format_does_not_match_argument: return "the format $@ does not print $>";
    case rule::writing_an_in: return "$@ is an nd::in and cannot be written; make it an nd::inout";
    case rule::reading_an_out: return "$@ is an nd::out and cannot be read; make it an nd::inout";
    case rule::atomic_needs_load_or_fetch:
        return "$@ is atomic; use load, store, exchange, += or a member such as fetch_add";
    case rule::writing_a_constant: return "$@ is constant and cannot be changed";
    case rule::not_assignable:
        return "only a variable, or a part or an element of one, can be changed, and not what a function gives by "
               "reference";
    case rule::reference_may_dangle_or_alias:
        return "a reference cannot bind to a choice of values, or to what a function gives by reference; take a copy";
    case rule::order_of_evaluation_is_unspecified:
        return "$@ is changed and used in an order that C++ leaves open; use two statements";
    case rule::every_item_writes_the_same_element:
        return "every item writes the same element of $@; index it by the item, use nd::atomic or nd::reduce, or, if "
               "there is only one item, write it through `exclusive`";
    case rule::break_or_continue_outside_a_loop: return "$@ has no loop to leave";
    case rule::switch_needs_an_integer: return "a switch needs an integer, not $>; use `if`, or cast it";
    case rule::case_label_must_be_directly_in_its_switch: return "a label must be directly inside its switch";
    case rule::duplicate_case_label: return "the switch already has this label";
    case rule::jump_past_a_declaration: return "a label jumps past the declaration of $@; put braces around it";
    case rule::missing_return: return "the lambda can reach its end without returning a value";
    case rule::phase_must_be_a_whole_statement_or_right_hand_side:
        return "a phase must be a whole statement or a whole right-hand side; give its result a name";
    case rule::phase_cannot_start_inside_a_phase_or_helper:
        return "only a group kernel's own body can start a phase, not another phase or a helper";
    case rule::captured_helper_cannot_take_a_group: return "$@ could start a phase; pass it g.origin(), not the group";
    case rule::phase_assigns_to_a_group_level_variable:
        return "a phase cannot change $@, which belongs to the group; use nd::per_item, nd::shared or g.sum";
    case rule::group_level_code_reads_writable_memory:
        return "group-level code cannot read $@, which others may be writing; read it in a phase";
    case rule::per_item_is_indexed_only_by_the_item: return "$@ is indexed only by the phase's item; use nd::shared";
    case rule::must_be_declared_at_group_level: return "$@ must be declared in a group kernel, outside its phases";
    case rule::local_index_needs_a_group_kernel: return "local() is only for the item of a phase of a group kernel";
    case rule::scan_needs_a_lambda_to_combine_these_elements:
        return "to scan $> in this way, give the operation as a lambda, such as [](auto a, auto b) { return a * b; }";
    case rule::scan_function_uses_memory_that_may_change:
        return "a scan's function cannot use $@; it may only read an nd::in or another nd::shared";
    }
    return "";
}

/// With a space for each character that is not printable ASCII, so that columns line up and no NUL ends a message.
inline std::string printable(std::string_view characters) {
    std::string result;
    for (const char character : characters)
        result += character >= ' ' && character <= '~' ? character : ' ';
    return result;
}

/// What the character after a `$` stands for.
inline std::string fill_hole(char hole, const rejection& failure) {
    constexpr std::size_t longest_subject = 64;
    if (hole == '@') {
        const std::string subject = printable(failure.subject.view().substr(0, longest_subject));
        const bool is_prose = subject.starts_with("the ") || subject.starts_with("this ");
        return is_prose ? subject : text("`", subject, "`");
    }
    const mismatch& details = failure.details;
    if (details.holds == mismatch::form::types) {
        const type& of = hole == '<' ? *details.allowed_type : *details.given_type;
        const type& other = hole == '<' ? *details.given_type : *details.allowed_type;
        if (is_pair(of)) return text("std::pair<", name_of(*of.fields[0].of), ", ", name_of(*of.fields[1].of), ">");
        return text(of.name == other.name && of.scope != other.scope ? of.scope : "",
                    of.is_enum() ? std::string{of.name} : name_of(of));
    }
    return text(hole == '<' ? details.allowed : details.given);
}

/// The line and column of `offset`, then the text around it with a caret underneath.
inline std::string point_at(std::string_view source, std::size_t offset) {
    constexpr std::size_t reach = 50;
    std::size_t line = 1;
    std::size_t line_start = 0;
    for (std::size_t k = 0; k < offset; ++k) {
        if (source[k] != '\n') continue;
        ++line;
        line_start = k + 1;
    }
    const std::size_t first = offset - line_start > reach ? offset - reach : line_start;
    const std::string_view rest = source.substr(first, offset - first + reach);
    const std::string excerpt = printable(rest.substr(0, rest.find('\n')));
    return text("line ", line, ", column ", offset - line_start + 1, ":\n    ", excerpt, "\n    ",
                std::string(offset - first, ' '), "^");
}

/// The message of the `source_error` for `source`, which is called `where`.
inline std::string explain(const rejection& failure, std::string_view source, std::string_view where) {
    std::string message;
    for (const char* next = sentence_for(failure.broken); *next != '\0'; ++next) {
        if (*next == '$')
            message += fill_hole(*++next, failure);
        else
            message += *next;
    }
    if (failure.module != nullptr)
        return text(message, "; in the module ", failure.module->name.view(), ", which ", where, " uses, ",
                    point_at(failure.module->text.view(), static_cast<std::size_t>(failure.offset)));
    return text(message, "; in ", where, ", ", point_at(source, static_cast<std::size_t>(failure.offset)));
}

} // namespace ndsafe::detail::front_end
