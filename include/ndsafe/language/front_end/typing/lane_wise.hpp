#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/math_functions.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/typing/math_calls.hpp>
#include <ndsafe/language/front_end/typing/operators.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

// The functions of `core/lane_wise.hpp`.

namespace ndsafe::detail::front_end {

/// The type of `a + b` for scalars and vectors, or void if they cannot be added.
constexpr const type& type_of_sum(workspace& work, const type& a, const type& b) {
    if (a.is_enum() || b.is_enum()) return type_of<void>;
    if (a.is_scalar() && b.is_scalar()) return common_type(a, b);
    if (suits_vector(operation::add, a, b)) return lane_wise_type(work, a, b);
    return suits_vector(operation::add, b, a) ? lane_wise_type(work, b, a) : type_of<void>;
}

constexpr node* lane_wise_call(workspace& work, const token& name, const math_function& callee, node_list arguments) {
    if (!has_count(work, name, arguments, callee.arity)) return placeholder(work);
    node_list values;
    const type* result = nullptr;
    while (arguments.count > 0) {
        values.push(number_of(work, typed_value_of(work, arguments.pop())));
        const type &next = *values.last->of, &earlier = result != nullptr ? *result : next;
        result = &type_of_sum(work, earlier, next);
        if (result->kind == type_kind::none) return refuse(work, name, rule::invalid_operands, types(earlier, next));
    }
    const type& lane = lane_type_of(*result);
    if (callee.family == math_family::floating
            ? lane.is_integer()
            : callee.family == math_family::absolute && lane.kind == type_kind::unsigned_integer)
        return refuse(work, name, rule::type_is_not_allowed_here, given(*result));
    while (values.count > 0) {
        node* const value = values.pop();
        arguments.push(convert(work, value, value->of->is_scalar() ? lane : *result));
    }
    return make_math(work, callee.name, *result, arguments.first);
}

} // namespace ndsafe::detail::front_end
