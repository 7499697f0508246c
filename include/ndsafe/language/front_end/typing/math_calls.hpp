#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/math_functions.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// Picks the overload that the host's library would.

namespace ndsafe::detail::front_end {

constexpr node* make_math(workspace& work, word name, const type& result, node* arguments) {
    node* const made = make(work, node_kind::math, result, arguments);
    made->spelling = name.view();
    return made;
}

constexpr node* convert_each(workspace& work, node_list arguments, const type& to) {
    node_list converted;
    while (arguments.count > 0)
        converted.push(convert(work, arguments.pop(), to));
    return converted.first;
}

/// Only the overload for floats is the best for a half, so the host has chosen that one or none.
constexpr const type& floating_overload(const node* arguments, int count) {
    bool are_floats = true;
    for (; count > 0; --count, arguments = arguments->next) {
        if (is_half(*arguments->of)) return type_of<float>;
        are_floats = are_floats && same_type(*arguments->of, type_of<float>);
    }
    return are_floats ? type_of<float> : type_of<double>;
}

constexpr node* floating_call(workspace& work, const math_function& callee, node_list arguments, bool is_float) {
    const bool scales = callee.family == math_family::scale;
    const type& taken = is_float ? type_of<float> : floating_overload(arguments.first, scales ? 1 : arguments.count);
    if (scales) {
        node* const significand = convert(work, arguments.pop(), taken);
        return make_math(work, callee.name, taken, link(significand, convert(work, arguments.pop(), type_of<int>)));
    }
    node* const converted = convert_each(work, arguments, taken);
    if (callee.family == math_family::classify) return make_math(work, callee.name, type_of<bool>, converted);
    if (callee.family != math_family::to_long) return make_math(work, callee.name, taken, converted);
    const bool is_long_long = callee.name == "llround" || callee.name == "llrint";
    return make_math(work, callee.name, is_long_long ? type_of<long long> : type_of<long>, converted);
}

constexpr node* absolute_call(workspace& work, node* used) {
    node* const value = number_of(work, typed_value_of(work, used));
    if (!value->of->is_scalar() || promoted(*value->of).kind == type_kind::unsigned_integer)
        return refuse(work, *value, rule::type_is_not_allowed_here, given(*value->of));
    return make_math(work, "abs", promoted(*value->of), convert_scalar(work, value, promoted(*value->of)));
}

constexpr node* bit_call(workspace& work, const math_function& callee, node_list arguments) {
    node* const bits = typed_value_of(work, arguments.pop());
    if (bits->of->kind != type_kind::unsigned_integer)
        return refuse(work, *bits, rule::type_is_not_allowed_here, given(*bits->of));
    if (callee.family == math_family::rotate)
        return make_math(work, callee.name, *bits->of, link(bits, convert(work, arguments.pop(), type_of<int>)));
    return make_math(work, callee.name, callee.family == math_family::test_bits ? type_of<bool> : type_of<int>, bits);
}

/// Any function of the table but a `selection`. With `is_float` it was called by a name such as `sqrtf`.
constexpr node* math_call(workspace& work, const token& name, const math_function& callee, node_list arguments,
                          bool is_float) {
    if (!has_count(work, name, arguments, callee.name == "hypot" && arguments.count == 3 ? 3 : callee.arity))
        return placeholder(work);
    if (callee.family <= math_family::scale) return floating_call(work, callee, arguments, is_float);
    return callee.family == math_family::absolute ? absolute_call(work, arguments.pop())
                                                  : bit_call(work, callee, arguments);
}

constexpr node* select_between(workspace& work, word name, node* left, node* right) {
    node* const made = make_math(work, name, *left->of, link(left, right));
    if (!left->is_constant || !right->is_constant) return made;
    return with_constant(made, is_less(left->constant, right->constant, *left->of) == (name == "min")
                                   ? left->constant
                                   : right->constant);
}

/// `min`, `max` and `clamp`. `stated` is the template argument, or void.
constexpr node* selection_call(workspace& work, const token& name, const math_function& callee, node_list arguments,
                               const type& stated) {
    const bool is_list =
        callee.arity == 2 && arguments.count == 1 && is_braced_list(*arguments.first) && arguments.first->number > 0;
    if (is_list)
        arguments = items_of(*arguments.first);
    else if (!has_count(work, name, arguments, callee.arity))
        return placeholder(work);
    const type& of = stated.kind != type_kind::none ? stated : *arguments.first->of;
    if (!of.is_scalar() && !is_half(of)) return refuse(work, name, rule::type_is_not_allowed_here, given(of));
    node_list values;
    while (arguments.count > 0) {
        node* const value =
            stated.kind == type_kind::none ? typed_value_of(work, arguments.pop()) : convert(work, arguments.pop(), of);
        if (!same_type(*value->of, of)) return refuse(work, name, rule::invalid_operands, types(of, *value->of));
        values.push(number_of(work, value));
    }
    node* made = callee.arity == 3 ? make_math(work, callee.name, *values.first->of, values.first) : values.pop();
    while (callee.arity == 2 && values.count > 0 && !work.has_failed())
        made = select_between(work, callee.name, made, values.pop());
    if (is_half(of)) made = convert(work, made, of);
    made->category = is_list ? value_category::value : value_category::choice;
    return made;
}

constexpr node* bit_cast_call(workspace& work, node* used, const type& to) {
    node* const value = typed_value_of(work, used);
    const type &from = *value->of, &bits = type_of<std::uint16_t>;
    if (is_half(from)) return bit_cast_call(work, make(work, node_kind::member, bits, value), to);
    if (is_half(to)) return make(work, node_kind::construct, to, bit_cast_call(work, value, bits));
    if (!from.is_scalar() || !to.is_scalar() || from.size != to.size || to.kind == type_kind::boolean)
        return refuse(work, *value, rule::no_conversion, types(to, from));
    return make_math(work, "bit_cast", to, value);
}

constexpr node* saturate_call(workspace& work, node* used, const type& to) {
    node* const value = number_of(work, typed_value_of(work, used));
    const type& from = *value->of;
    const bool are_vectors = from.kind == type_kind::vector && to.kind == type_kind::vector && from.count == to.count;
    if (!are_vectors && (!from.is_scalar() || !to.is_scalar()))
        return refuse(work, *value, rule::no_conversion, types(to, from));
    return make(work, node_kind::saturate, to, value);
}

/// Whether the host's `std::swap` would call a module's for the parts of such a value.
constexpr bool swaps_parts_itself(workspace& work, const type& of) {
    if (work.reader == nullptr || (of.kind != type_kind::array && !is_pair(of))) return false;
    for (int k = 0; k < (is_pair(of) ? 2 : 1); ++k)
        if (const type& part = is_pair(of) ? *of.fields[k].of : *of.element;
            work.reader->has_own_swap(work, part) || swaps_parts_itself(work, part))
            return true;
    return false;
}

constexpr node* swap_call(workspace& work, const token& name, node* left, node* right) {
    if (swaps_parts_itself(work, *left->of)) return refuse(work, name, rule::swap_would_call_that_of_the_elements);
    if (!same_type(*left->of, *right->of))
        return refuse(work, name, rule::invalid_operands, types(*left->of, *right->of));
    if (!claim_for_writing(work, *left) || !claim_for_writing(work, *right)) return placeholder(work);
    return with_effects(make_statement(work, node_kind::swap, link(readable(work, left), readable(work, right))));
}

} // namespace ndsafe::detail::front_end
