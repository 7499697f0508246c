#pragma once

#include <ndsafe/core/for_each_macro.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/core/type_name.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

/// Lets arrays hold the struct `Type` and kernels use it. List every member, in any order.
/// Write it in the struct's namespace, or in the global one.
#define NDSAFE_STRUCT(Type, ...)                                                                                       \
    [[maybe_unused]] constexpr auto ndsafe_describe(                                                                   \
        ::ndsafe::detail::struct_tag<Type>,                                                                            \
        ::ndsafe::detail::names::tag<::ndsafe::detail::hash_of_name(#Type)> = {}) {                                    \
        return ::ndsafe::detail::describe_struct<Type>(                                                                \
            #Type, NDSAFE_DETAIL_FOR_EACH(NDSAFE_DETAIL_FIELD, Type, __VA_ARGS__));                                    \
    }

#define NDSAFE_DETAIL_FIELD(Type, member)                                                                              \
    ::ndsafe::detail::describe_field<decltype(Type::member), offsetof(Type, member), alignof(Type)>(#member)

/// Brings the global namespace into the argument-dependent lookup of `ndsafe_describe`.
struct ndsafe_global_namespace;

namespace ndsafe::detail {

template <class T, class = ::ndsafe_global_namespace>
struct struct_tag {};

// The tag has a namespace of its own, so that it does not lead argument-dependent lookup to the library's structs.
namespace names {

/// Picks the `ndsafe_describe` of a struct by the hash of its name; see `language/namesakes.hpp`.
template <std::uint64_t Name>
struct tag {};

} // namespace names

template <class Member, std::size_t Offset>
struct typed_field : field {};

/// `Fields` are in the order of the macro's list, and `fields` in that of the struct.
template <class T, class... Fields>
struct struct_members {
    using owner = T;

    std::string_view name;
    std::array<field, sizeof...(Fields)> fields;
};

template <class T>
concept struct_member = described<T> && type_of<T>.can_be_member();

template <class Member, std::size_t Offset, std::size_t StructAlignment>
constexpr typed_field<Member, Offset> describe_field(std::string_view name) {
    static_assert(struct_member<Member>, "a member of an NDSAFE_STRUCT must be a scalar, an nd::vec, another such "
                                         "struct or an array of them; or a kernel's view");
    constexpr const type& of = type_of<std::conditional_t<struct_member<Member>, Member, char>>;
    static_assert(index_t{Offset} % of.alignment == 0 && index_t{StructAlignment} >= of.alignment,
                  "devices cannot read a packed struct: each member of an NDSAFE_STRUCT must be aligned to its type");
    return {{name, &of, index_t{Offset}}};
}

struct any_member {
    template <class T>
    operator T() const;
};

template <class T, std::size_t... Members>
constexpr bool takes_initializers(std::index_sequence<Members...>) {
    return requires { T{{(static_cast<void>(Members), any_member{})}...}; };
}

template <class T, class... Fields>
constexpr struct_members<T, Fields...> describe_struct(std::string_view name, Fields... fields) {
    static_assert(std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T>,
                  "an NDSAFE_STRUCT must be trivially copyable and have standard layout");
    static_assert(!std::is_aggregate_v<T> || !takes_initializers<T>(std::make_index_sequence<sizeof...(Fields) + 1>{}),
                  "NDSAFE_STRUCT must list every member of the struct");
    struct_members<T, Fields...> result{name, {}};
    for (const field& member : {field{fields}...}) {
        const auto place = (std::size_t{0} + ... + (fields.offset < member.offset ? 1U : 0U));
        result.fields[place] = member;
    }
    return result;
}

/// Structs in the anonymous namespaces of two files can have one full name, so the members' names count too.
constexpr std::uint64_t struct_identity(std::string_view name, std::span<const field> fields) {
    std::uint64_t hash = hash_of_name(name);
    for (const field& member : fields)
        hash = hash_of_name(member.name, hash);
    return hash;
}

constexpr bool has_views_among(std::span<const field> fields) {
    for (const field& member : fields)
        if (!member.of->is_data()) return true;
    return false;
}

template <class T>
    requires requires { ndsafe_describe(struct_tag<T>{}); }
struct description<T> {
    static constexpr auto members = ndsafe_describe(struct_tag<T>{});

    static constexpr type value{.kind = type_kind::structure,
                                .size = sizeof(T),
                                .alignment = alignof(T),
                                .count = static_cast<int>(members.fields.size()),
                                .fields = members.fields.data(),
                                .name = members.name,
                                .scope = scope_of(full_name<T>()),
                                .identity = struct_identity(full_name<T>(), members.fields),
                                .is_aggregate = std::is_aggregate_v<T>,
                                .has_initializers = !std::is_trivially_default_constructible_v<T>,
                                .holds_views = has_views_among(members.fields)};
};

} // namespace ndsafe::detail
