#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/library.hpp>
#include <ndsafe/language/front_end/modules/outline.hpp>
#include <ndsafe/language/front_end/word.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

// Finds the modules that a text uses. Each qualifier in the text is hashed to a key, and the compiler is asked whether
// NDSAFE_MODULE has specialised `module_text` for that key.

/// A module that is not checked where it stands, so it costs nothing until a text is read with it.
#define NDSAFE_DETAIL_UNCHECKED_MODULE(space, ...)                                                                     \
    namespace space {                                                                                                  \
    __VA_ARGS__                                                                                                        \
    }                                                                                                                  \
    NDSAFE_DETAIL_MODULE_TEXT(space, __VA_ARGS__)

// By this level the user's own macros are expanded, so the front end reads what the host compiles.
#define NDSAFE_DETAIL_MODULE_TEXT(space, ...)                                                                          \
    template <>                                                                                                        \
    struct ndsafe::detail::module_text<::ndsafe::detail::front_end::key_of(#space)> {                                  \
        static constexpr ::ndsafe::detail::front_end::word name = #space;                                              \
        static constexpr ::ndsafe::detail::front_end::word text = "" #__VA_ARGS__;                                     \
    };

namespace ndsafe::detail {

/// Has the `name` and the `text` of the module with this key, and is incomplete if there is none.
template <std::uint64_t Key>
struct module_text;

/// Has its `outline`; see `language/module.hpp`.
template <std::uint64_t Key>
struct outlined_module;

/// The distinct keys that might be those of modules.
struct module_keys {
    static constexpr std::size_t capacity = 256;

    std::uint64_t keys[capacity]{};
    std::size_t count = 0;

    constexpr void add(std::uint64_t key) {
        for (std::size_t k = 0; k < count; ++k)
            if (keys[k] == key) return;
        if (count < capacity) keys[count++] = key;
    }

    /// Adds `a` and `a::b` for each `a::b::name`, as they would be named inside the namespace `outer`.
    constexpr void add_qualifiers(front_end::word text, std::uint64_t outer) {
        std::uint64_t key = outer;
        int previous_end = 0;
        for (int k = 1; k + 1 < text.size; ++k) {
            if (text.text[k] != ':' || text.text[k + 1] != ':') continue;
            const front_end::word name = front_end::name_before(text, k);
            while (previous_end < k && text.text[previous_end] == ' ')
                ++previous_end;
            const bool continues = name.text == text.text + previous_end;
            key = name.size > 0 ? front_end::key_within(continues ? key : outer, name) : outer;
            if (name.size > 0) add(key);
            previous_end = k + 2;
        }
    }

    constexpr void add_scopes(const type& of) {
        if (of.identity != 0) add_qualifiers(front_end::word{of.scope}, front_end::global_key);
        if (of.kind == type_kind::structure || of.kind == type_kind::function)
            for (int k = 0; k < of.count; ++k)
                add_scopes(*of.fields[k].of);
        if (of.kind == type_kind::array || of.kind >= type_kind::in) add_scopes(*of.element);
    }
};

/// The keys that a text in the namespace `inside` could mean, those of the namespaces around some types, and
/// the library's.
constexpr module_keys keys_in(front_end::word text, front_end::word inside, std::initializer_list<const type*> types) {
    module_keys found;
    if (front_end::is_library_module(front_end::key_of(inside))) return found;
    for (const std::uint64_t key : front_end::library_module_keys)
        found.add(key);
    for (int depth = front_end::depth_of(inside); depth >= 0; --depth)
        found.add_qualifiers(text, front_end::key_of(inside, depth));
    for (const type* of : types)
        found.add_scopes(*of);
    return found;
}

/// The answer depends on what has been declared so far, so each `User` asks anew. A module does not find itself.
template <class User, std::uint64_t Key>
constexpr bool finds_module() {
    return !requires { requires User::key == Key; } && requires { module_text<Key>::text; };
}

template <class User, std::uint64_t Key>
constexpr void append_module([[maybe_unused]] const front_end::module_outline**& next) {
    if constexpr (finds_module<User, Key>()) *next++ = &outlined_module<Key>::outline;
}

template <class User, std::size_t... Positions>
constexpr auto find_modules(std::index_sequence<Positions...> /*keys*/) {
    constexpr std::size_t count =
        (std::size_t{0} + ... + std::size_t{finds_module<User, User::keys.keys[Positions]>()});
    std::array<const front_end::module_outline*, count> found{};
    [[maybe_unused]] const front_end::module_outline** next = found.data();
    (append_module<User, User::keys.keys[Positions]>(next), ...);
    return found;
}

/// The modules whose keys are among `User::keys`.
template <class User>
inline constexpr auto modules_among = find_modules<User>(std::make_index_sequence<User::keys.count>{});

template <class User>
struct library_user {
    static constexpr module_keys keys = keys_in({}, {}, {});
};

/// The library's own modules, for a text that is read only at run time. `User` is any type that a template depends on.
template <class User>
inline constexpr const auto& library_modules = modules_among<library_user<User>>;

} // namespace ndsafe::detail
