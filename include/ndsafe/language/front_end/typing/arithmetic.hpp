#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/tree.hpp>

#include <cstdint>

// C++'s rules for the types of arithmetic, and for the values of integer constants.

namespace ndsafe::detail::front_end {

constexpr bool is_integral(const type& of) {
    return of.kind >= type_kind::boolean && of.kind <= type_kind::unsigned_integer;
}

/// Whether a variable of this type holds a value of its own, and not an item, a view, local memory or a function.
constexpr bool is_plain_value(const type& of) {
    return of.kind >= type_kind::boolean && of.kind <= type_kind::extent && !of.holds_views;
}

constexpr bool is_group_storage(const type& of) {
    return of.kind >= type_kind::shared && of.kind <= type_kind::per_item;
}

constexpr bool has_elements(const type& of) {
    return of.kind >= type_kind::in && of.kind <= type_kind::per_item;
}

constexpr bool is_comparison(operation op) {
    return op >= operation::less && op <= operation::not_equal;
}

constexpr bool is_shift(operation op) {
    return op == operation::shift_left || op == operation::shift_right;
}

constexpr const type& integer_type(bool is_signed, index_t size) {
    if (size == 1) return is_signed ? type_of<std::int8_t> : type_of<std::uint8_t>;
    if (size == 2) return is_signed ? type_of<std::int16_t> : type_of<std::uint16_t>;
    if (size == 4) return is_signed ? type_of<std::int32_t> : type_of<std::uint32_t>;
    return is_signed ? type_of<std::int64_t> : type_of<std::uint64_t>;
}

/// `int`, `long` or `long long`, or the unsigned form of one.
constexpr const type& integer_of_rank(bool is_signed, integer_family rank) {
    if (rank == integer_family::long_long_integer) return is_signed ? type_of<long long> : type_of<unsigned long long>;
    if (rank == integer_family::long_integer) return is_signed ? type_of<long> : type_of<unsigned long>;
    return is_signed ? type_of<int> : type_of<unsigned>;
}

constexpr const type& promoted(const type& scalar) {
    if (scalar.size < 4) return type_of<int>;
    if (scalar.identity != 0 && scalar.is_enum()) return *scalar.element;
    return scalar.family < integer_family::plain ? integer_type(scalar.kind == type_kind::signed_integer, 4) : scalar;
}

/// The usual arithmetic conversions.
constexpr const type& common_type(const type& left, const type& right) {
    const type& a = promoted(left);
    const type& b = promoted(right);
    if ((a.kind == type_kind::floating) != (b.kind == type_kind::floating))
        return a.kind == type_kind::floating ? a : b;
    if (a.size != b.size) return a.size > b.size ? a : b;
    const type& higher = a.family > b.family ? a : b;
    return a.kind == b.kind ? higher : integer_of_rank(false, higher.family);
}

constexpr type vector_type(const type& lane, int lanes) {
    return {.kind = type_kind::vector,
            .size = lane.size * lanes,
            .alignment = lanes == 3 ? lane.size : lane.size * lanes,
            .element = &lane,
            .count = lanes};
}

/// Whether these are vectors that combine with each other, and convert to each other without a cast.
constexpr bool are_compatible_vectors(const type& a, const type& b) {
    return a.kind == type_kind::vector && b.kind == type_kind::vector && a.count == b.count &&
           (same_type(a, b) || (a.element->is_integer() && b.element->is_integer()));
}

/// `bits` converted to an integral type, and extended to 64 bits again.
constexpr std::int64_t wrapped(std::uint64_t bits, const type& to) {
    if (to.kind == type_kind::boolean) return bits != 0 ? 1 : 0;
    const index_t unused = 64 - 8 * to.size;
    if (to.kind == type_kind::signed_integer) return static_cast<std::int64_t>(bits << unused) >> unused;
    return static_cast<std::int64_t>(bits << unused >> unused);
}

constexpr bool is_less(std::int64_t left, std::int64_t right, const type& of) {
    return of.kind == type_kind::signed_integer ? left < right
                                                : static_cast<std::uint64_t>(left) < static_cast<std::uint64_t>(right);
}

/// Whether C++ gives `left op right` a value.
constexpr bool is_defined(operation op, std::int64_t right, const type& of) {
    if (is_shift(op)) return right >= 0 && right < 8 * of.size;
    return (op != operation::divide && op != operation::remainder) || right != 0;
}

constexpr std::uint64_t divided(operation op, std::int64_t left, std::int64_t right, const type& of) {
    const auto a = static_cast<std::uint64_t>(left);
    const auto b = static_cast<std::uint64_t>(right);
    if (of.kind != type_kind::signed_integer) return op == operation::divide ? a / b : a % b;
    if (right == -1) return op == operation::divide ? 0 - a : 0; // the lowest value would trap
    return static_cast<std::uint64_t>(op == operation::divide ? left / right : left % right);
}

/// The bits of `left op right`, for operands of the integer type `of`.
constexpr std::uint64_t folded(operation op, std::int64_t left, std::int64_t right, const type& of) {
    const auto a = static_cast<std::uint64_t>(left);
    const auto b = static_cast<std::uint64_t>(right);
    switch (op) {
    case operation::add: return a + b;
    case operation::subtract: return a - b;
    case operation::multiply: return a * b;
    case operation::shift_left: return a << b;
    case operation::shift_right:
        return of.kind == type_kind::signed_integer ? static_cast<std::uint64_t>(left >> b) : a >> b;
    case operation::bit_and: return a & b;
    case operation::bit_or: return a | b;
    case operation::bit_xor: return a ^ b;
    case operation::less: return std::uint64_t{is_less(left, right, of)};
    case operation::less_equal: return std::uint64_t{!is_less(right, left, of)};
    case operation::greater: return std::uint64_t{is_less(right, left, of)};
    case operation::greater_equal: return std::uint64_t{!is_less(left, right, of)};
    case operation::equal: return std::uint64_t{a == b};
    case operation::not_equal: return std::uint64_t{a != b};
    default: return divided(op, left, right, of);
    }
}

} // namespace ndsafe::detail::front_end
