#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/word.hpp>

#include <cstdint>

namespace ndsafe {

/// Why a kernel is refused. A compiler prints the name; `nd::source_error` prints the sentence in `explanation.hpp`.
enum class kernel_rule : std::uint8_t {
    none,
    // Limits.
    text_is_too_long,
    text_exceeds_the_compilers_constexpr_limit,
    too_many_tokens,
    nesting_is_too_deep,
    chain_is_too_long,
    too_large_once_lambdas_are_inlined,
    templates_are_used_too_often,
    too_many_parameters,
    struct_is_too_large,
    array_size_is_out_of_range,
    // Syntax.
    invalid_character,
    invalid_literal,
    expected_token,
    expected_a_name,
    expected_a_type,
    expected_an_expression,
    expected_an_integer_constant,
    expected_an_initializer,
    text_after_the_lambda,
    static_assertion_failed,
    // C++ that a device cannot run.
    pointers_are_not_allowed,
    new_and_delete_are_not_allowed,
    exceptions_are_not_allowed,
    goto_is_not_allowed,
    assert_is_not_allowed,
    static_locals_are_not_allowed,
    long_double_is_not_allowed,
    keyword_is_not_supported,
    strings_are_only_printf_formats,
    generic_lambdas_are_not_allowed,
    mutable_lambdas_are_not_allowed,
    default_arguments_are_not_allowed,
    parameter_type_is_not_supported,
    result_type_is_not_supported,
    capture_type_is_not_supported,
    // Names.
    name_is_not_visible_on_the_device,
    math_name_needs_std_prefix,
    library_name_is_not_supported,
    name_is_already_declared,
    several_structs_have_this_name,
    name_is_not_captured,
    name_is_used_in_its_own_initializer,
    constant_needs_a_cast_to_fix_its_type,
    no_such_member,
    // Modules.
    declaration_is_not_supported_in_a_module,
    module_variable_must_be_constant,
    function_needs_its_body_here,
    struct_needs_a_data_member,
    enum_needs_an_underlying_type,
    operator_cannot_be_overloaded,
    operator_needs_a_type_of_its_module,
    recursion_is_not_allowed,
    function_can_only_be_called,
    member_is_not_available_here,
    static_member_needs_its_structs_name,
    constructor_does_not_convert_by_itself,
    no_overload_takes_these_arguments,
    overload_may_differ_from_the_hosts,
    call_needs_its_modules_name,
    template_argument_cannot_be_deduced,
    member_function_needs_a_module,
    captured_function_needs_a_module,
    swap_would_call_that_of_the_elements,
    struct_of_views_cannot_have_constructors,
    struct_of_views_cannot_change,
    local_type_needs_a_name_and_a_statement,
    local_type_cannot_use_a_variable,
    // Types.
    type_differs_from_the_signature,
    type_is_not_allowed_here,
    no_conversion,
    invalid_operands,
    wrong_argument_count,
    wrong_rank,
    index_must_be_an_integer,
    too_many_initializers,
    struct_needs_every_member_initialized,
    struct_constructors_do_not_run_on_the_device,
    return_types_differ,
    format_is_not_supported,
    format_does_not_match_argument,
    // Reading and writing.
    writing_an_in,
    reading_an_out,
    atomic_needs_load_or_fetch,
    writing_a_constant,
    not_assignable,
    reference_may_dangle_or_alias,
    order_of_evaluation_is_unspecified,
    every_item_writes_the_same_element,
    // Control flow.
    break_or_continue_outside_a_loop,
    switch_needs_an_integer,
    case_label_must_be_directly_in_its_switch,
    duplicate_case_label,
    jump_past_a_declaration,
    missing_return,
    // Group kernels.
    phase_must_be_a_whole_statement_or_right_hand_side,
    phase_cannot_start_inside_a_phase_or_helper,
    captured_helper_cannot_take_a_group,
    phase_assigns_to_a_group_level_variable,
    group_level_code_reads_writable_memory,
    per_item_is_indexed_only_by_the_item,
    must_be_declared_at_group_level,
    local_index_needs_a_group_kernel,
    scan_needs_a_lambda_to_combine_these_elements,
    scan_function_uses_memory_that_may_change,
};

namespace detail::front_end {

using rule = kernel_rule;

/// Two numbers or two types that should have agreed.
struct mismatch {
    enum class form : std::uint8_t { nothing, numbers, types };

    form holds = form::nothing;
    std::int64_t allowed = 0;
    std::int64_t given = 0;
    const type* allowed_type = nullptr;
    const type* given_type = nullptr;
};

constexpr mismatch numbers(std::int64_t allowed, std::int64_t given) {
    return {.holds = mismatch::form::numbers, .allowed = allowed, .given = given};
}

constexpr mismatch types(const type& allowed, const type& given) {
    return {.holds = mismatch::form::types, .allowed_type = &allowed, .given_type = &given};
}

struct module_outline;

/// The first rule that a text breaks.
struct rejection {
    rule broken = rule::none;
    int offset = 0; // in the text
    word subject{}; // the offending name or token
    mismatch details{};
    const module_outline* module = nullptr; // if the offset is in a module's text, and not in the lambda's
};

} // namespace detail::front_end

} // namespace ndsafe
