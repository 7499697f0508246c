#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/core/type_name.hpp>

#include <cstdint>
#include <utility>

namespace ndsafe::detail {

inline constexpr std::uint64_t pair_identity = hash_of_name("std::pair");

constexpr bool is_pair(const type& of) {
    return of.identity == pair_identity;
}

constexpr field second_of_pair(const type& first, const type& second) {
    return {"second", &second, round_up(first.size, second.alignment)};
}

/// Whether the host would give a value of this type anything but zeros.
constexpr bool has_hidden_defaults(const type& of) {
    return of.kind == type_kind::array ? has_hidden_defaults(*of.element) : of.has_initializers;
}

constexpr type pair_type(const field* members) {
    const type &first = *members[0].of, &second = *members[1].of;
    const index_t alignment = first.alignment > second.alignment ? first.alignment : second.alignment;
    return {.kind = type_kind::structure,
            .size = round_up(members[1].offset + second.size, alignment),
            .alignment = alignment,
            .count = 2,
            .fields = members,
            .name = "std::pair",
            .identity = pair_identity,
            .has_initializers = has_hidden_defaults(first) || has_hidden_defaults(second)};
}

template <element First, element Second>
struct description<std::pair<First, Second>> {
    static constexpr field members[]{{"first", &type_of<First>}, second_of_pair(type_of<First>, type_of<Second>)};
    static constexpr type value = pair_type(members);
    static_assert(sizeof(std::pair<First, Second>) == value.size);
};

} // namespace ndsafe::detail
