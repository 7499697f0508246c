#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/access.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// Giving variables their types and first values, apart from any syntax.

namespace ndsafe::detail::front_end {

/// Whether a reference of type `to` refers to `written` itself, and not to a converted copy. One that `can_copy`, as
/// `const T&` and `T&&` can, does so unless C++ has one type for both.
constexpr bool binds_directly(const node& written, const type& to, bool can_copy) {
    return written.category == value_category::place && !is_atomic_element(written) &&
           (can_copy ? same_host_type(*written.of, to) : same_type(*written.of, to));
}

/// What a reference of type `to` is bound to: `written`, or the `x` of `{x}` if that has the reference's own type.
constexpr node* referent(node* written, const type& to) {
    const bool is_wrapped = is_braced_list(*written) && written->number == 1 && same_host_type(*written->first->of, to);
    return is_wrapped ? written->first : written;
}

constexpr node* declare_value(workspace& work, variable* declared, node* value) {
    if (value != nullptr && declared->is_const && value->is_constant) {
        declared->is_constant = true;
        declared->constant = value->constant;
    }
    if (value != nullptr && value->of->kind == type_kind::function) declared->defined = local_lambda(*value);
    return make_declare(work, declared, value);
}

/// A reference to a temporary becomes a plain variable, which lives just as long.
constexpr node* declare_reference(workspace& work, variable* declared, const spelled_type& spelled, node* written) {
    const type& of = *declared->of;
    const bool can_copy = spelled.is_const || spelled.reference != reference_kind::lvalue;
    written = referent(written, of);
    if (written->category == value_category::choice && same_host_type(*written->of, of))
        return refuse(work, *written, rule::reference_may_dangle_or_alias);
    declared->is_const = spelled.is_const || (spelled.is_deduced && written->is_read_only);
    if (!binds_directly(*written, of, can_copy)) {
        if (!can_copy && !is_atomic_element(*written))
            return refuse(work, *written, same_type(*written->of, of) ? rule::not_assignable : rule::no_conversion,
                          types(of, *written->of));
        return declare_value(work, declared,
                             of.is_c_array && same_type(*written->of, of) ? written : initialize(work, written, of));
    }
    declared->is_reference = true;
    declared->is_write_only = written->is_write_only;
    if (of.kind == type_kind::function) declared->defined = local_lambda(*written);
    if (!declared->is_const && is_plain_value(of)) claim_for_writing(work, *written);
    return make_declare(work, declared, written);
}

/// Declares a variable as `spelled name = written` does. Without a value, `written` is null.
constexpr node* declare(workspace& work, variable* declared, const spelled_type& spelled, node* written) {
    declared->is_const = spelled.is_const;
    declared->of = spelled.of;
    if (written == nullptr) {
        const bool can_start_empty =
            is_plain_value(*spelled.of) && !spelled.is_deduced && spelled.reference == reference_kind::none;
        if (!can_start_empty) work.fail_at(work.at->offset, rule::expected_an_initializer, word{declared->name});
        const bool has_defaults = can_start_empty && has_hidden_defaults(*spelled.of);
        return make_declare(work, declared, has_defaults ? default_value(work, *spelled.of, work.at->offset) : nullptr);
    }
    if (spelled.is_deduced && spelled.of->kind == type_kind::none) {
        if (written->type_is_guessed || written->of->kind == type_kind::none) written = typed_value_of(work, written);
        declared->of = written->of;
    }
    if (spelled.reference != reference_kind::none) return declare_reference(work, declared, spelled, written);
    return declare_value(work, declared, initialize(work, written, *declared->of));
}

/// `for (int counter = 0; counter < count; ++counter) body`, appended to `into`.
constexpr void append_counted_loop(workspace& work, node_list& into, variable* counter, int count, node* body) {
    const type& of = *counter->of;
    counter->modifications = 1;
    counter->is_counter = true;
    node* const test = make_operation(work, node_kind::binary, operation::less, type_of<bool>,
                                      link(make_name(work, counter), make_integer(work, of, count)));
    node* const step = make_operation(work, node_kind::update, operation::add, of,
                                      link(make_name(work, counter), make_integer(work, of, 1)));
    step->computed_in = &of;
    into.push(make_declare(work, counter, make_integer(work, of, 0)));
    into.push(make_statement(work, node_kind::loop, link(test, step, body)));
}

} // namespace ndsafe::detail::front_end
