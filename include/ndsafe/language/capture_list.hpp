#pragma once

#include <ndsafe/core/for_each_macro.hpp>
#include <ndsafe/language/signature.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

// What NDSAFE_CLOSURE makes of its list of captures, in which an entry is a plain name, or `constexpr` and any name.

namespace ndsafe::detail {

/// Whether `a::b` and `a.b` occur in a list of captures only after `constexpr`. A compiler's own errors about them do
/// not name the cause.
constexpr bool are_plain_names(const char* list) {
    for (bool is_constant = false; *list != '\0'; ++list) {
        if (*list == ',') is_constant = false;
        if (*list == 'c' && std::string_view{list}.starts_with("constexpr")) is_constant = true;
        if (!is_constant && (*list == ':' || *list == '.')) return false;
    }
    return true;
}

/// `Declared` is the `decltype` of the name, which is not const for a template's parameter or an enumerator. The value
/// is a copy, since a lambda can pass a local constant that way without capturing it.
template <class Declared, class T>
constexpr named_type named_constant(std::string_view name, [[maybe_unused]] T value) {
    const bool is_variable = std::is_const_v<std::remove_reference_t<Declared>>;
    named_type named{name, nullptr, is_variable ? constancy::variable : constancy::value};
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) named.constant = static_cast<std::int64_t>(value);
    return named;
}

} // namespace ndsafe::detail

// As in `for_each_macro.hpp`, this keeps the macros below out of the notes that g++ adds to an error.
#pragma GCC system_header

/// The host lambda's own captures. It needs none for a constant, and could not have one for a template's parameter.
#define NDSAFE_DETAIL_COPIES(...) NDSAFE_DETAIL_AFTER_COMMA(NDSAFE_DETAIL_EACH_CAPTURE(NDSAFE_DETAIL_COPY, __VA_ARGS__))
#define NDSAFE_DETAIL_COPY(name, unused) , name = name
#define NDSAFE_DETAIL_COPY_CONSTANT(entry, name)

/// The value of each entry.
#define NDSAFE_DETAIL_VALUES(...)                                                                                      \
    NDSAFE_DETAIL_AFTER_COMMA(NDSAFE_DETAIL_EACH_CAPTURE(NDSAFE_DETAIL_VALUE, __VA_ARGS__))
#define NDSAFE_DETAIL_VALUE(name, unused) , name
#define NDSAFE_DETAIL_VALUE_CONSTANT(entry, name) , name

/// A comma and a `named_type` for each entry, which lacks its type as yet.
#define NDSAFE_DETAIL_NAMES(...) NDSAFE_DETAIL_EACH_CAPTURE(NDSAFE_DETAIL_NAME, __VA_ARGS__)
#define NDSAFE_DETAIL_NAME(name, unused)                                                                               \
    , ::ndsafe::detail::named_type {                                                                                   \
        #name                                                                                                          \
    }
#define NDSAFE_DETAIL_NAME_CONSTANT(entry, name) , ::ndsafe::detail::named_constant<decltype(name)>(#name, name)

/// Expands `use(name, )` for a plain entry, and `use_CONSTANT(entry, name)` for a constant. Pasting turns the keyword
/// into a comma, which makes the name after it a further argument.
#define NDSAFE_DETAIL_EACH_CAPTURE(use, ...) NDSAFE_DETAIL_SEQUENCE(NDSAFE_DETAIL_CAPTURE, use, __VA_ARGS__)
#define NDSAFE_DETAIL_CAPTURE(use, entry) NDSAFE_DETAIL_SPLIT(use, entry, NDSAFE_DETAIL_CAPTURE_STARTS_WITH_##entry)
#define NDSAFE_DETAIL_CAPTURE_STARTS_WITH_constexpr , // NOLINT(readability-identifier-naming): it ends in the keyword
#define NDSAFE_DETAIL_SPLIT(...) NDSAFE_DETAIL_CHOOSE(__VA_ARGS__)
#define NDSAFE_DETAIL_CHOOSE(use, entry, pasted, ...) use##__VA_OPT__(_CONSTANT)(entry, __VA_ARGS__)
