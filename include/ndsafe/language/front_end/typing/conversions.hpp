#pragma once

#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// Using an expression: as a value, as a value of another type, as something to write to, or not at all.

namespace ndsafe::detail::front_end {

constexpr bool is_atomic_element(const node& used) {
    return used.kind == node_kind::access &&
           (used.first->of->kind == type_kind::atomic || used.first->of->kind == type_kind::shared_atomic);
}

/// Checks that an expression may be read, in place or by copy.
constexpr node* readable(workspace& work, node* used) {
    if (used->is_write_only) return refuse(work, *used, rule::reading_an_out);
    if (used->kind == node_kind::access && is_atomic_element(*used))
        return refuse(work, *used, rule::atomic_needs_load_or_fetch);
    if (used->written == written_as::long_double) return refuse(work, *used, rule::long_double_is_not_allowed);
    if (used->of->kind == type_kind::none) return refuse(work, *used, rule::type_is_not_allowed_here, given(*used->of));
    return used;
}

/// Checks that an expression may be copied.
constexpr node* value_of(workspace& work, node* used) {
    if (used->of->is_c_array) return refuse(work, *used, rule::pointers_are_not_allowed);
    if (is_group_storage(*used->of)) return refuse(work, *used, rule::type_is_not_allowed_here, given(*used->of));
    return readable(work, used);
}

/// The same where the expression's own type decides something, as it does for `auto`.
constexpr node* typed_value_of(workspace& work, node* used) {
    return used->type_is_guessed ? refuse(work, *used, rule::constant_needs_a_cast_to_fix_its_type)
                                 : value_of(work, used);
}

/// The value of an operand of arithmetic, in which a half is a float.
constexpr node* number_of(workspace& work, node* used) {
    node* const value = value_of(work, used);
    return is_half(*value->of) ? make(work, node_kind::convert, type_of<float>, value) : value;
}

/// Checks that an expression may be written, and counts it as a modification.
constexpr bool claim_for_writing(workspace& work, const node& target) {
    if (target.category != value_category::place || !is_plain_value(*target.of))
        refuse(work, target, rule::not_assignable);
    else if (is_atomic_element(target))
        refuse(work, target, rule::atomic_needs_load_or_fetch);
    else if (target.is_read_only)
        refuse(work, target, target.root->of->kind == type_kind::in ? rule::writing_an_in : rule::writing_a_constant);
    else if (target.root->of->holds_views)
        refuse(work, target, rule::struct_of_views_cannot_change);
    else if (!target.root->of->is_accessor())
        ++target.root->modifications;
    return !work.has_failed();
}

/// Makes an expression a temporary, which is not `const`.
constexpr node* as_copy(node* value) {
    value->category = value_category::value;
    value->is_read_only = false;
    return value;
}

/// Converts to a type that a device does not tell from the value's own, such as `long` to `long long`. That needs no
/// node, but the result is a copy, so a reference that binds to it does not follow the original.
constexpr node* convert_in_name_only(node* value, const type& to) {
    value->of = &to;
    return as_copy(value);
}

/// Converts a value that is known to be a scalar to another scalar type.
constexpr node* convert_scalar(workspace& work, node* value, const type& to) {
    if (value->type_is_guessed && !value->is_constant && to.kind == type_kind::floating)
        return refuse(work, *value, rule::constant_needs_a_cast_to_fix_its_type);
    value->type_is_guessed = false;
    if (value->of->kind == to.kind && value->of->size == to.size)
        return value->of->family == to.family && value->of->identity == to.identity ? value
                                                                                    : convert_in_name_only(value, to);
    node* const made = make(work, node_kind::convert, to, value);
    return value->is_constant && is_integral(to)
               ? with_constant(made, wrapped(static_cast<std::uint64_t>(value->constant), to))
               : made;
}

/// Converts a vector to another with as many lanes.
constexpr node* convert_lanes(workspace& work, node* value, const type& to) {
    if (value->type_is_guessed && to.element->kind == type_kind::floating)
        return refuse(work, *value, rule::constant_needs_a_cast_to_fix_its_type);
    value->type_is_guessed = false;
    if (!same_type(*value->of, to)) return make(work, node_kind::convert, to, value);
    return same_host_type(*value->of, to) ? value : convert_in_name_only(value, to);
}

/// A coordinate, or the subscript of an array.
constexpr node* to_coordinate(workspace& work, node* used) {
    if (!is_integral(*used->of)) return refuse(work, *used, rule::index_must_be_an_integer, given(*used->of));
    return convert_scalar(work, readable(work, used), type_of<index_t>);
}

/// Whether this is an index, or an item or a group, which are indices too.
constexpr bool is_position(const type& of) {
    return of.has_axes() && of.kind != type_kind::extent;
}

/// The implicit conversions.
constexpr node* convert(workspace& work, node* used, const type& to) {
    node* const value = value_of(work, used);
    const type& from = *value->of;
    if (from.is_scalar() && to.is_scalar()) return convert_scalar(work, value, to);
    if (are_compatible_vectors(from, to)) return convert_lanes(work, value, to);
    if (same_type(from, to)) return value;
    if (is_half(from) && to.is_scalar()) return convert_scalar(work, number_of(work, value), to);
    if (is_half(to) && from.is_scalar())
        return make(work, node_kind::convert, to, is_integral(from) ? convert(work, value, type_of<float>) : value);
    if (is_complex(to) && is_complex(from)) return make(work, node_kind::convert, to, value);
    if (is_complex(to) && (from.is_scalar() || is_half(from)))
        return make(work, node_kind::construct, to, convert(work, value, *to.fields[0].of));
    if (to.kind == type_kind::in && from.kind == type_kind::inout && from.count == to.count &&
        same_type(*from.element, *to.element))
        return make(work, node_kind::convert, to, value);
    if (to.kind == type_kind::index && is_position(from))
        return from.count == to.count ? make(work, node_kind::convert, to, value)
                                      : refuse(work, *value, rule::wrong_rank, numbers(from.count, to.count));
    if ((to.kind == type_kind::index || to.kind == type_kind::extent) && to.count == 1 && from.is_integer())
        return make(work, node_kind::construct, to, to_coordinate(work, value));
    const bool has_constructors = !to.is_aggregate && !is_half(to);
    return refuse(work, *value, has_constructors ? rule::constructor_does_not_convert_by_itself : rule::no_conversion,
                  types(to, from));
}

constexpr node* to_bool(workspace& work, node* used) {
    return convert(work, used, type_of<bool>);
}

/// An expression whose value nothing uses.
constexpr node* discarded(workspace& work, node* unused) {
    if (is_atomic_element(*unused) || unused->written == written_as::long_double) return readable(work, unused);
    const bool does_nothing =
        unused->kind == node_kind::name || (unused->kind == node_kind::lambda && unused->first == nullptr);
    return does_nothing ? make(work, node_kind::convert, type_of<void>, make_integer(work, type_of<int>, 0)) : unused;
}

/// Whether a scalar may stand for every lane of a vector.
constexpr bool is_lane_operand(const type& scalar, const type& vector) {
    return scalar.is_scalar() && (scalar.kind != type_kind::floating || vector.element->kind == type_kind::floating);
}

/// The explicit conversions: `static_cast<T>(x)`, `(T)x` and `T(x)`.
constexpr node* cast(workspace& work, node* used, const type& to) {
    if (to.kind == type_kind::none) return make(work, node_kind::convert, to, discarded(work, used));
    // This is how g++ spells DBL_MAX and its relatives.
    if (used->written == written_as::long_double && same_type(to, type_of<double>)) used->written = written_as::plain;
    if ((!is_plain_value(to) && !to.holds_views) || to.is_c_array)
        return refuse(work, *used, rule::type_is_not_allowed_here, given(to));
    const type& from = is_half(*used->of) ? type_of<float> : *used->of;
    if (to.kind == type_kind::vector && is_lane_operand(from, to))
        return make(work, node_kind::construct, to, convert(work, used, *to.element));
    const bool are_vectors = to.kind == type_kind::vector && from.kind == type_kind::vector && from.count == to.count;
    node* const value = are_vectors ? convert_lanes(work, value_of(work, used), to) : convert(work, used, to);
    return as_copy(value);
}

constexpr std::int64_t constant_value(workspace& work, const node& expression) {
    if (!expression.is_constant) refuse(work, expression, rule::expected_an_integer_constant);
    return expression.constant;
}

} // namespace ndsafe::detail::front_end
