#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/access.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/typing/operators.hpp>
#include <ndsafe/language/front_end/typing/variables.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// Functions as values: making them and calling them.

namespace ndsafe::detail::front_end {

/// A function whose parameters are a list of variables.
constexpr function* make_function(workspace& work, const variable* parameters, const type& result, const node* body,
                                  int end_offset) {
    function* const made = work.functions.make();
    *made = {parameters, &result, body, end_offset, work.newest_function};
    work.newest_function = made;
    return made;
}

constexpr passing passing_for(const variable& parameter) {
    if (!parameter.is_reference) return passing::by_value;
    return parameter.is_const ? passing::by_const_reference : passing::by_reference;
}

constexpr const type& signature_of(workspace& work, const function* defined) {
    int count = 0;
    field* const fields = work.parameter_lists.make()->allocate(max_local_lambda_parameters);
    for (const variable* next = defined->parameters; next != nullptr && count < max_local_lambda_parameters;
         next = next->next)
        fields[count++] = {next->name, next->of, 0, passing_for(*next)};
    return work.keep({.kind = type_kind::function,
                      .element = defined->result,
                      .count = count,
                      .fields = fields,
                      .has_const_result = defined->has_const_result});
}

constexpr node* make_lambda(workspace& work, const function* defined, node* copies) {
    node* const made = make(work, node_kind::lambda, signature_of(work, defined), copies);
    made->defined = defined;
    if (made->depth <= defined->body->depth) made->depth = defined->body->depth + 1;
    return made;
}

constexpr node* pass_argument(workspace& work, node* written, const field& parameter) {
    const type& to = *parameter.of;
    if (parameter.passed == passing::by_value) return initialize(work, written, to);
    written = referent(written, to);
    if (binds_directly(*written, to, parameter.passed == passing::by_const_reference)) {
        if (parameter.passed == passing::by_reference && is_plain_value(to)) claim_for_writing(work, *written);
        return readable(work, written); // the callee is free to read it
    }
    if (parameter.passed == passing::by_const_reference) return initialize(work, written, to);
    return refuse(work, *written, same_type(*written->of, to) ? rule::not_assignable : rule::no_conversion,
                  types(to, *written->of));
}

/// Also a struct that holds one, and a reducer.
constexpr bool is_writable_view(const type& of) {
    for (int k = 0; of.holds_views && k < of.count; ++k)
        if (is_writable_view(*of.fields[k].of)) return true;
    return (of.is_accessor() && of.kind != type_kind::in) || of.kind == type_kind::reducer;
}

constexpr node* call(workspace& work, node* callee, node_list arguments) {
    const type& signature = *callee->of;
    if (arguments.count != signature.count)
        return refuse(work, *callee, rule::wrong_argument_count, numbers(signature.count, arguments.count));
    node_list children{callee, callee, 1};
    bool changes_arguments = false;
    for (int k = 0; k < signature.count; ++k) {
        const field& parameter = signature.fields[k];
        if (parameter.of->kind == type_kind::group && local_lambda(*callee) == nullptr)
            return refuse(work, *callee, rule::captured_helper_cannot_take_a_group);
        changes_arguments =
            changes_arguments || parameter.passed == passing::by_reference || is_writable_view(*parameter.of);
        children.push(pass_argument(work, arguments.pop(), parameter));
    }
    node* const made = make_invocation(work, node_kind::call, *signature.element, children.first);
    made->is_read_only = signature.has_const_result && !made->of->is_scalar();
    return changes_arguments ? with_effects(made) : made;
}

/// `callee(arguments...)`
constexpr node* parentheses(workspace& work, node* callee, const node_list& arguments) {
    if (is_generic_lambda(*callee)) callee = work.reader->lambda_for(work, callee, arguments.first);
    if (callee->of->kind == type_kind::function) return call(work, callee, arguments);
    if (has_elements(*callee->of)) return access(work, callee, arguments, access_mode::checked);
    if (work.reader != nullptr)
        if (node* const made = work.reader->call_operator(work, word{"("}, callee->offset, callee, arguments))
            return made;
    return refuse(work, *callee, rule::type_is_not_allowed_here, given(*callee->of));
}

/// `array.fill(value)`, as the call of a lambda that loops over the array.
constexpr node* fill(workspace& work, node* array, node* written) {
    const type& of = *array->of;
    variable* const target = make_variable(work, "filled", of);
    variable* const value = make_variable(work, "filling", *of.element);
    variable* const position = make_variable(work, "position", type_of<int>);
    target->is_reference = true;
    target->next = value;
    node_list body;
    node* const element = subscript(work, make_name(work, target), make_name(work, position));
    append_counted_loop(work, body, position, of.count, assign(work, element, make_name(work, value)));
    const function* const defined =
        make_function(work, target, type_of<void>, make_statement(work, node_kind::block, body.first), array->offset);
    return call(work, make_lambda(work, defined, nullptr), {link(array, written), written, 2});
}

} // namespace ndsafe::detail::front_end
