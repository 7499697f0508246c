#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/atomics.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// The types of C++'s operators, with every conversion made explicit.

namespace ndsafe::detail::front_end {

constexpr node* refuse_operands(workspace& work, const token& sign, const node& left, const node& right) {
    return refuse(work, sign, rule::invalid_operands, types(*left.of, *right.of));
}

/// The vector in which `vector` is computed with `other`. Integer lanes promote as scalars do; floating ones stay.
constexpr const type& lane_wise_type(workspace& work, const type& vector, const type& other) {
    if (vector.element->kind == type_kind::floating) return vector;
    return work.keep(vector_type(common_type(*vector.element, lane_type_of(other)), vector.count));
}

constexpr node* unary(workspace& work, const token& sign, node* used) {
    if (node* const call = work.reader != nullptr ? overloaded(work, sign, used, nullptr) : nullptr) return call;
    if (used->of->is_scoped) return refuse_operands(work, sign, *used, *used);
    if (sign.kind == token_kind::exclamation) {
        node* const operand = to_bool(work, used);
        node* const made = make_operation(work, node_kind::unary, operation::logical_not, type_of<bool>, operand);
        return operand->is_constant ? with_constant(made, 1 - operand->constant) : made;
    }
    node* operand = number_of(work, sign.kind == token_kind::plus ? used : typed_value_of(work, used));
    const operation op = sign.kind == token_kind::minus ? operation::negate : operation::bit_not;
    const type& number = sign.kind == token_kind::plus ? *operand->of : lane_type_of(*operand->of);
    if (sign.kind == token_kind::tilde ? !is_integral(number) : !number.is_scalar())
        return refuse_operands(work, sign, *operand, *operand);
    if (operand->of->kind == type_kind::vector) {
        const type& lanes = lane_wise_type(work, *operand->of, *operand->of);
        return make_operation(work, node_kind::unary, op, lanes, convert_lanes(work, operand, lanes));
    }
    const type& result = promoted(*operand->of);
    if (sign.kind == token_kind::plus) return operand->type_is_guessed ? operand : cast(work, operand, result);
    operand = convert_scalar(work, operand, result);
    node* const made = make_operation(work, node_kind::unary, op, result, operand);
    const auto bits = static_cast<std::uint64_t>(operand->constant);
    return operand->is_constant
               ? with_constant(made, wrapped(sign.kind == token_kind::minus ? 0 - bits : ~bits, result))
               : made;
}

/// Whether the operator applies to two scalars of these types.
constexpr bool takes_scalars(operation op, const type& left, const type& right) {
    if (op >= operation::remainder && op <= operation::bit_xor) return is_integral(left) && is_integral(right);
    return left.is_scalar() && right.is_scalar();
}

/// Whether an operand of guessed type would give another result if that type were unsigned. Sums and products would
/// not, and for a comparison the host compiler warns.
constexpr bool depends_on_guess(operation op, const node& left, const node& right) {
    const type_kind left_kind = lane_type_of(*left.of).kind;
    const type_kind right_kind = lane_type_of(*right.of).kind;
    const bool left_is_safe =
        left.is_constant ? left.constant >= 0 : left_kind == type_kind::unsigned_integer && !left.type_is_guessed;
    const bool right_is_safe =
        right.is_constant ? right.constant >= 0 : right_kind == type_kind::unsigned_integer && !right.type_is_guessed;
    if (left_kind == type_kind::floating || right_kind == type_kind::floating) return false;
    if (is_comparison(op)) return (left.type_is_guessed && !left_is_safe) || (right.type_is_guessed && !right_is_safe);
    if (op == operation::shift_right) return left.type_is_guessed && !left_is_safe;
    return (op == operation::divide || op == operation::remainder) && !(left_is_safe && right_is_safe);
}

constexpr node* scalar_binary(workspace& work, const token& sign, node* left, node* right) {
    const operation op = sign.op;
    const bool has_guess = left->type_is_guessed || right->type_is_guessed;
    if (has_guess && depends_on_guess(op, *left, *right))
        return refuse(work, left->type_is_guessed ? *left : *right, rule::constant_needs_a_cast_to_fix_its_type);
    const bool shifts = is_shift(op);
    const type& operands = shifts ? promoted(*left->of) : common_type(*left->of, *right->of);
    const type& result = is_comparison(op) ? type_of<bool> : operands;
    const bool keeps_guess = (shifts ? left->type_is_guessed : has_guess) && result.is_integer();
    left = convert_scalar(work, left, operands);
    right = convert_scalar(work, right, shifts ? promoted(*right->of) : operands);
    node* const made = make_operation(work, node_kind::binary, op, result, link(left, right));
    made->type_is_guessed = keeps_guess;
    if (!left->is_constant || !right->is_constant || !is_defined(op, right->constant, operands)) return made;
    with_constant(made, wrapped(folded(op, left->constant, right->constant, operands), result));
    return keeps_guess && made->constant < 0 ? refuse(work, *made, rule::constant_needs_a_cast_to_fix_its_type) : made;
}

/// Whether `other` can stand beside a vector in lane-wise arithmetic.
constexpr bool suits_vector(operation op, const type& vector, const type& other) {
    if (vector.kind != type_kind::vector || op < operation::add) return false;
    return op <= (vector.element->is_integer() ? operation::bit_xor : operation::divide) &&
           (are_compatible_vectors(vector, other) || is_lane_operand(other, vector));
}

constexpr node* beside_vector(workspace& work, node* operand, const type& vector) {
    return operand->of->is_scalar() ? convert_scalar(work, operand, *vector.element)
                                    : convert_lanes(work, operand, vector);
}

/// An operand of a lane-wise shift, which promotes by itself, as a vector of `lanes`.
constexpr node* shift_operand(workspace& work, node* operand, int lanes) {
    return cast(work, operand, work.keep(vector_type(promoted(lane_type_of(*operand->of)), lanes)));
}

/// Lane-wise arithmetic, or the equality of two vectors.
constexpr node* vector_binary(workspace& work, operation op, node* left, node* right) {
    const bool has_guess = left->type_is_guessed || right->type_is_guessed;
    if (has_guess && depends_on_guess(op, *left, *right))
        return refuse(work, left->type_is_guessed ? *left : *right, rule::constant_needs_a_cast_to_fix_its_type);
    if (is_shift(op)) {
        const int lanes = (left->of->is_scalar() ? right : left)->of->count;
        left = shift_operand(work, typed_value_of(work, left), lanes);
        return make_operation(work, node_kind::binary, op, *left->of, link(left, shift_operand(work, right, lanes)));
    }
    const type& operands = left->of->is_scalar() ? lane_wise_type(work, *right->of, *left->of)
                                                 : lane_wise_type(work, *left->of, *right->of);
    node* const made = make_operation(work, node_kind::binary, op, is_comparison(op) ? type_of<bool> : operands,
                                      link(beside_vector(work, left, operands), beside_vector(work, right, operands)));
    made->type_is_guessed = has_guess && lane_type_of(*made->of).is_integer();
    return made;
}

constexpr node* as_index(workspace& work, node* position) {
    return convert(work, position, work.keep({.kind = type_kind::index, .count = position->of->count}));
}

constexpr bool moves_index(operation op, const type& left) {
    return left.kind == type_kind::index && (op == operation::add || op == operation::subtract);
}

constexpr node* logical(workspace& work, operation op, node* left, node* right) {
    node* const made = make_operation(work, node_kind::logical, op, type_of<bool>, link(left, right));
    if (!left->is_constant) return made;
    if ((left->constant != 0) == (op == operation::logical_or)) return with_constant(made, left->constant);
    return right->is_constant ? with_constant(made, right->constant) : made;
}

constexpr node* binary(workspace& work, const token& sign, node* left, node* right) {
    const operation op = sign.op;
    if (node* const call = work.reader != nullptr ? overloaded(work, sign, left, right) : nullptr) return call;
    if ((left->of->is_scoped || right->of->is_scoped) && !(is_comparison(op) && same_host_type(*left->of, *right->of)))
        return refuse_operands(work, sign, *left, *right);
    left = number_of(work, left);
    right = number_of(work, right);
    if (op == operation::logical_and || op == operation::logical_or)
        return logical(work, op, to_bool(work, left), to_bool(work, right));
    if (takes_scalars(op, *left->of, *right->of)) return scalar_binary(work, sign, left, right);
    const bool is_equality = op == operation::equal || op == operation::not_equal;
    if (is_equality ? are_compatible_vectors(*left->of, *right->of)
                    : suits_vector(op, *left->of, *right->of) || suits_vector(op, *right->of, *left->of))
        return vector_binary(work, op, left, right);
    if (is_position(*left->of) && is_position(*right->of)) {
        left = as_index(work, left);
        right = as_index(work, right);
    }
    if (!(is_equality ? left->of->has_axes() : moves_index(op, *left->of)) || !same_type(*left->of, *right->of))
        return refuse_operands(work, sign, *left, *right);
    return make_operation(work, node_kind::binary, op, is_equality ? type_of<bool> : *left->of, link(left, right));
}

constexpr node* conditional(workspace& work, const token& sign, node* condition, node* yes, node* no) {
    condition = to_bool(work, condition);
    yes = value_of(work, yes);
    no = value_of(work, no);
    const bool is_same = yes->of->is_scalar() ? same_host_type(*yes->of, *no->of) : same_type(*yes->of, *no->of);
    const bool is_choice = is_same && yes->category != value_category::value && no->category != value_category::value;
    const bool has_guess = yes->type_is_guessed || no->type_is_guessed;
    if (is_same ? !is_plain_value(*yes->of) : !yes->of->is_scalar() || !no->of->is_scalar())
        return refuse_operands(work, sign, *yes, *no);
    const type& result = is_same ? *yes->of : common_type(*yes->of, *no->of);
    yes = convert(work, yes, result);
    no = convert(work, no, result);
    node* const made = make(work, node_kind::conditional, result, link(condition, yes, no));
    if (is_choice) made->category = value_category::choice;
    made->is_read_only = (is_choice || !result.is_scalar()) && (yes->is_read_only || no->is_read_only);
    made->type_is_guessed = has_guess && lane_type_of(result).is_integer();
    const node& taken = condition->constant != 0 ? *yes : *no;
    return condition->is_constant && taken.is_constant ? with_constant(made, taken.constant) : made;
}

constexpr node* comma(workspace& work, node* left, node* right) {
    const bool is_choice = right->category != value_category::value;
    if (right->of->kind != type_kind::none) right = typed_value_of(work, right);
    if (right->of->kind != type_kind::none && !is_plain_value(*right->of))
        return refuse(work, *right, rule::type_is_not_allowed_here, given(*right->of));
    node* const made = make(work, node_kind::comma, *right->of, link(discarded(work, left), right));
    if (is_choice) made->category = value_category::choice;
    made->is_read_only = right->is_read_only;
    return made;
}

constexpr node* make_write(workspace& work, node_kind kind, operation op, node* target, node* value) {
    node* const made = with_effects(make_operation(work, kind, op, *target->of, link(target, value)));
    return kind == node_kind::post_update ? made : as_part_of(*target, made);
}

constexpr node* assign(workspace& work, node* target, node* written) {
    if (target->of->is_c_array) return refuse(work, *target, rule::not_assignable);
    if (!claim_for_writing(work, *target)) return placeholder(work);
    return make_write(work, node_kind::assign, operation::none, target, initialize(work, written, *target->of));
}

/// `target op= operand`, or `target++` if `kind` is `post_update`.
constexpr node* update(workspace& work, node_kind kind, const token& sign, node* target, node* operand) {
    const operation op = sign.op;
    if (node* const call = work.reader != nullptr ? overloaded(work, sign, target, operand) : nullptr) return call;
    if (target->of->is_enum() || operand->of->is_scoped) return refuse_operands(work, sign, *target, *operand);
    if (is_atomic_element(*target) && kind == node_kind::update && (op == operation::add || op == operation::subtract))
        return atomic_update(work, op, type_of<void>, target, operand);
    if (!claim_for_writing(work, *target)) return placeholder(work);
    readable(work, target);
    operand = number_of(work, operand);
    if (operand->type_is_guessed && depends_on_guess(op, *target, *operand)) return typed_value_of(work, operand);
    const type* computed_in = nullptr;
    if (const type& old = is_half(*target->of) ? type_of<float> : *target->of; takes_scalars(op, old, *operand->of)) {
        computed_in = is_shift(op) ? &promoted(old) : &common_type(old, *operand->of);
        operand = convert_scalar(work, operand, is_shift(op) ? promoted(*operand->of) : *computed_in);
    } else if (suits_vector(op, *target->of, *operand->of)) {
        computed_in = &lane_wise_type(work, old, is_shift(op) ? old : *operand->of);
        operand = is_shift(op) ? shift_operand(work, operand, old.count) : beside_vector(work, operand, *computed_in);
    } else if (moves_index(op, old) && is_position(*operand->of)) {
        computed_in = &old;
        operand = convert(work, operand, old);
    } else {
        return refuse_operands(work, sign, *target, *operand);
    }
    node* const made = make_write(work, kind, op, target, operand);
    made->computed_in = computed_in;
    return made;
}

constexpr node* increment(workspace& work, node_kind kind, const token& sign, node* target) {
    if (is_atomic_element(*target)) return refuse(work, *target, rule::atomic_needs_load_or_fetch);
    if (work.reader != nullptr) {
        node* const marker = kind == node_kind::post_update ? make_integer(work, type_of<int>, 0) : nullptr;
        if (node* const call = overloaded(work, sign, target, marker)) return call;
    }
    if (!target->of->is_scalar() || target->of->kind == type_kind::boolean || target->of->is_enum())
        return refuse_operands(work, sign, *target, *target);
    return update(work, kind, sign, target, make_integer(work, type_of<int>, 1));
}

} // namespace ndsafe::detail::front_end
