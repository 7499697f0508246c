#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/type.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

// A parameter that is a struct of views takes a `std::tuple` with an argument for each member, in the struct's order.

namespace ndsafe::detail {

template <class Parameter>
concept struct_of_views = described<Parameter> && type_of<Parameter>.holds_views;

template <class Parameter>
inline constexpr std::make_index_sequence<std::size_t{type_of<Parameter>.count}> each_member{};

template <class Argument, class Parameter>
inline constexpr bool tuple_for = false;
template <class... Arguments, class Parameter>
inline constexpr bool tuple_for<std::tuple<Arguments...>, Parameter> =
    sizeof...(Arguments) == each_member<Parameter>.size();

template <std::size_t Offset, class Member>
std::type_identity<Member> member_at_offset(const typed_field<Member, Offset>&);

template <class T, class... Fields>
auto all_fields(const struct_members<T, Fields...>&) {
    struct all : Fields... {};
    return all{};
}

/// The type of the K-th member.
template <class Parameter, std::size_t K>
using member_type =
    std::remove_const_t<typename decltype(member_at_offset<to_size(type_of<Parameter>.fields[K].offset)>(
        all_fields(description<Parameter>::members)))::type>;

template <class Tuple, std::size_t K>
using member_argument = std::remove_reference_t<decltype(std::get<K>(std::declval<Tuple&>()))>;

} // namespace ndsafe::detail
