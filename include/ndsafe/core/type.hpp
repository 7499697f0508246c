#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type_name.hpp>
#include <ndsafe/core/vec.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace ndsafe::detail {

enum class type_kind : std::uint8_t {
    none, // void
    // Data, which has the same layout on the host and the device.
    boolean,
    signed_integer,
    unsigned_integer,
    floating,
    vector,    // `count` lanes of `element`
    array,     // `count` of `element`: a C array or a std::array
    structure, // `count` `fields`, in order of offset
    // One index_t for each of `count` axes.
    index,
    extent,
    item,
    group,
    // `element`s along `count` axes. The sizes of the two shared kinds are in `shape`.
    in,
    out,
    inout,
    atomic,
    shared,
    shared_atomic,
    per_item,
    reducer,  // of `element`s
    function, // takes `count` `fields` and returns `element`
};

enum class passing : std::uint8_t { by_value, by_const_reference, by_reference };

/// Tells apart integer types of one size and sign, such as `long` and `long long`. It is in the order of their rank.
enum class integer_family : std::uint8_t { character, unicode, plain, long_integer, long_long_integer };

struct type;

/// A member of a struct, or a parameter of a function.
struct field {
    std::string_view name;
    const type* of = nullptr;
    index_t offset = 0;
    passing passed = passing::by_value;
};

/// A C++ type as a value, for the front end at compile time and the code generator at run time.
/// An enum is its underlying type with a name, a scope and an identity, and its `element` is the type it promotes to.
/// One type may have several descriptions, so compare them with `same_type`, never by address.
struct type {
    type_kind kind = type_kind::none;
    index_t size = 0; // in bytes; data only
    index_t alignment = 1;
    const type* element = nullptr;
    int count = 0;
    const field* fields = nullptr;
    std::string_view name{};    // of a struct, as NDSAFE_STRUCT spelled it
    std::string_view scope{};   // the namespaces and classes around a struct, each followed by "::"
    std::uint64_t identity = 0; // a hash of a struct's full name and its members' names
    triple shape{1, 1, 1};
    bool is_aggregate = true;      // braces initialise the members in order
    bool has_initializers = false; // members left out of the braces would not be zero on the host
    bool is_c_array = false;       // so it decays to a pointer, where a std::array is copied
    integer_family family = integer_family::plain;
    bool is_scoped = false; // an `enum class`
    /// A struct with views among its members is no data: it only groups its members, and its layout has no meaning.
    bool holds_views = false;
    bool has_const_result = false; // a function

    constexpr bool is_enum() const { return identity != 0 && kind != type_kind::structure; }
    constexpr bool is_integer() const {
        return kind == type_kind::signed_integer || kind == type_kind::unsigned_integer;
    }
    constexpr bool is_scalar() const { return kind >= type_kind::boolean && kind <= type_kind::floating; }
    constexpr bool is_data() const {
        return kind >= type_kind::boolean && kind <= type_kind::structure && !holds_views;
    }
    constexpr bool has_axes() const { return kind >= type_kind::index && kind <= type_kind::group; }
    /// Whether this is one of the four kinds of parameter that take a view.
    constexpr bool is_accessor() const { return kind >= type_kind::in && kind <= type_kind::atomic; }
    constexpr bool can_be_member() const { return is_data() || is_accessor() || holds_views; }
};

/// Whether one type can stand for the other on a device, as `long` can for `long long`.
constexpr bool same_type(const type& a, const type& b) {
    if (a.kind != b.kind || (a.size != b.size && !a.holds_views) || a.count != b.count) return false;
    if (a.kind == type_kind::none || a.is_scalar() || a.has_axes()) return true;
    if (a.kind == type_kind::structure || a.kind == type_kind::function) {
        for (int k = 0; k < a.count; ++k) {
            const field &p = a.fields[k], &q = b.fields[k];
            if ((p.offset != q.offset && !a.holds_views) || p.passed != q.passed || !same_type(*p.of, *q.of))
                return false;
        }
    }
    return a.kind == type_kind::structure ? a.identity == b.identity
                                          : a.shape == b.shape && same_type(*a.element, *b.element);
}

/// The type of a vector's lanes. Any other type is its own.
constexpr const type& lane_type_of(const type& of) {
    return of.kind == type_kind::vector ? *of.element : of;
}

/// Whether C++ too has one type for two scalars or two vectors. For other types this is `same_type`.
constexpr bool same_host_type(const type& a, const type& b) {
    return same_type(a, b) && a.identity == b.identity && lane_type_of(a).family == lane_type_of(b).family;
}

/// Specialised, with a `static constexpr type value`, for each C++ type that a kernel can name.
template <class T>
struct description;

template <class T>
concept described = requires { description<std::remove_cv_t<T>>::value; };

template <described T>
inline constexpr const type& type_of = description<std::remove_cv_t<T>>::value;

template <>
struct description<void> {
    static constexpr type value{};
};

template <class T, class... Candidates>
concept one_of = (std::same_as<T, Candidates> || ...);

template <scalar T>
struct description<T> {
    static constexpr type value{.kind = std::same_as<T, bool>    ? type_kind::boolean
                                        : std::floating_point<T> ? type_kind::floating
                                        : std::is_signed_v<T>    ? type_kind::signed_integer
                                                                 : type_kind::unsigned_integer,
                                .size = sizeof(T),
                                .alignment = sizeof(T),
                                .family = one_of<T, char, wchar_t>                   ? integer_family::character
                                          : one_of<T, char8_t, char16_t, char32_t>   ? integer_family::unicode
                                          : one_of<T, long, unsigned long>           ? integer_family::long_integer
                                          : one_of<T, long long, unsigned long long> ? integer_family::long_long_integer
                                                                                     : integer_family::plain};
};

constexpr type enum_type(type underlying, const type& promoted, std::string_view full_name, bool is_scoped) {
    underlying.element = &promoted;
    underlying.scope = scope_of(full_name);
    underlying.name = full_name.substr(underlying.scope.size());
    underlying.identity = hash_of_name(full_name);
    underlying.is_scoped = is_scoped;
    return underlying;
}

template <class T>
    requires std::is_enum_v<T> && scalar<std::underlying_type_t<T>>
struct description<T> {
    using underlying = std::underlying_type_t<T>;
    static constexpr bool is_scoped = !std::is_convertible_v<T, underlying>;
    // Unlike `+`, `?:` cannot be overloaded.
    using promoted = std::common_type_t<std::conditional_t<is_scoped, underlying, T>, int>;

    static constexpr type value = enum_type(type_of<underlying>, type_of<promoted>, full_name<T>(), is_scoped);
};

template <class T, int N>
struct description<vec<T, N>> {
    static constexpr type value{type_kind::vector, sizeof(vec<T, N>), alignof(vec<T, N>), &type_of<T>, N};
};

constexpr type array_type(const type& element, int count, bool is_c_array) {
    return {.kind = type_kind::array,
            .size = element.size * count,
            .alignment = element.alignment,
            .element = &element,
            .count = count,
            .is_c_array = is_c_array};
}

template <described T, std::size_t N>
    requires(N > 0 && type_of<T>.is_data())
struct description<T[N]> {
    static constexpr type value = array_type(type_of<T>, static_cast<int>(N), true);
};

template <class T, std::size_t N>
    requires(N > 0 && described<T[N]>)
struct description<std::array<T, N>> {
    static constexpr type value = array_type(type_of<T>, static_cast<int>(N), false);
};

template <int Rank>
struct description<index<Rank>> {
    static constexpr type value{.kind = type_kind::index, .count = Rank};
};

template <int Rank>
struct description<extent<Rank>> {
    static constexpr type value{.kind = type_kind::extent, .count = Rank};
};

/// The type of an index, extent, item or group.
inline const type& position_type(type_kind kind, int rank) {
    static constexpr auto types = [] {
        std::array<std::array<type, max_rank>, 4> all{};
        for (std::size_t k = 0; k < all.size(); ++k)
            for (int count = 1; count <= max_rank; ++count)
                all[k][to_size(count - 1)] = {
                    .kind = static_cast<type_kind>(static_cast<std::size_t>(type_kind::index) + k), .count = count};
        return all;
    }();
    return types[static_cast<std::size_t>(kind) - static_cast<std::size_t>(type_kind::index)][to_size(rank - 1)];
}

NDSAFE_DETAIL_COLD_BEGIN

/// The name of a type in messages.
inline std::string name_of(const type& t) {
    const auto with_rank = [&](const char* name) { return text("nd::", name, "<", t.count, ">"); };
    const auto with_element = [&](const char* name, const std::string& numbers) {
        return text("nd::", name, "<", name_of(*t.element), numbers.empty() ? "" : ", ", numbers, ">");
    };
    switch (t.kind) {
    case type_kind::none: return "void";
    case type_kind::boolean: return "bool";
    case type_kind::signed_integer: return text("int", 8 * t.size, "_t");
    case type_kind::unsigned_integer: return text("uint", 8 * t.size, "_t");
    case type_kind::floating: return t.size == 4 ? "float" : "double";
    case type_kind::vector: return with_element("vec", text(t.count));
    case type_kind::array: return text("std::array<", name_of(*t.element), ", ", t.count, ">");
    case type_kind::structure: return std::string{t.name};
    case type_kind::index: return with_rank("index");
    case type_kind::extent: return with_rank("extent");
    case type_kind::item: return with_rank("item");
    case type_kind::group: return with_rank("group");
    case type_kind::in: return with_element("in", text(t.count));
    case type_kind::out: return with_element("out", text(t.count));
    case type_kind::inout: return with_element("inout", text(t.count));
    case type_kind::atomic: return with_element("atomic", text(t.count));
    case type_kind::shared: return with_element("shared", join(t.shape, t.count, ", "));
    case type_kind::shared_atomic: return with_element("shared_atomic", join(t.shape, t.count, ", "));
    case type_kind::per_item: return with_element("per_item", "");
    case type_kind::reducer: return with_element("reducer", "");
    case type_kind::function: break;
    }
    return "a function";
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail

namespace ndsafe {

/// What an array can hold: a scalar, an enum, an `nd::vec`, an NDSAFE_STRUCT, or a `std::array` of those.
template <class T>
concept element = detail::described<T> && detail::type_of<T>.is_data() && !std::is_array_v<T>;

} // namespace ndsafe
