#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/core/type_name.hpp>
#include <ndsafe/language/front_end/struct_names.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

// A kernel that captures an `rgb::pixel` may stand where `pixel` means `bgr::pixel`, and its text cannot show that. But
// NDSAFE_STRUCT puts an overload of `ndsafe_describe` beside each struct, and the compiler can look that function up
// from where the kernel stands.

/// A lambda whose result type, given a `names::tag`, is the `struct_members` of the nearest struct of that name.
#define NDSAFE_DETAIL_STRUCT_FINDER [](auto ndsafe_name) -> decltype(ndsafe_describe({}, ndsafe_name)) { return {}; }

namespace ndsafe::detail {

/// Writes the hashed name of each struct that occurs in `types`, as far as there is room, and counts them.
constexpr std::size_t list_struct_names(std::initializer_list<const type*> types, std::span<std::uint64_t> hashes) {
    std::size_t count = 0;
    for (const type* whole : types)
        front_end::for_each_struct_in(*whole, [&](const type& of) {
            if (count < hashes.size())
                hashes[count] = hash_of_name(front_end::unqualified(front_end::word{of.name}).view());
            ++count;
        });
    return count;
}

template <std::size_t Count>
constexpr std::array<std::uint64_t, Count> struct_names(std::initializer_list<const type*> types) {
    std::array<std::uint64_t, Count> hashes{};
    list_struct_names(types, hashes);
    return hashes;
}

template <class... Types>
inline constexpr std::size_t struct_count = list_struct_names({&type_of<Types>...}, {});

template <class... Types>
inline constexpr auto struct_names_in = struct_names<struct_count<Types...>>({&type_of<Types>...});

/// The struct that `Finder` finds by a name, or void.
template <class Finder, std::uint64_t Name>
constexpr const type* struct_named() {
    if constexpr (requires { Finder{}(names::tag<Name>{}); })
        return &type_of<typename decltype(Finder{}(names::tag<Name>{}))::owner>;
    else
        return &type_of<void>;
}

/// What `Finder` finds by the name of each struct that occurs in `Types`.
template <class Finder, class... Types, std::size_t... Positions>
constexpr std::array<const type*, sizeof...(Positions)> namesakes(std::index_sequence<Positions...> /*structs*/) {
    return {struct_named<Finder, struct_names_in<Types...>[Positions]>()...};
}

} // namespace ndsafe::detail
