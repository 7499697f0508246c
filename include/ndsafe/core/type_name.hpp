#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The full names of C++ types. Unlike an address, a name is the same in every shared library of a program.

namespace ndsafe::detail {

/// The name of `T` as the compiler prints it, with its namespaces and template arguments.
template <class T>
constexpr auto full_name() {
    // This ends in "[with T = name]" or "[T = name]".
    const std::string_view function{__PRETTY_FUNCTION__, sizeof __PRETTY_FUNCTION__ - 2};
    return function.substr(function.find('=') + 2);
}

/// The `a::b::` of `a::b::name<c::d>`.
constexpr std::string_view scope_of(std::string_view name) {
    std::size_t size = name.size();
    for (int open = 0; size > 0 && (open > 0 || name[size - 1] != ':'); --size)
        open += name[size - 1] == '>' ? 1 : name[size - 1] == '<' ? -1 : 0;
    return name.substr(0, size);
}

/// The FNV-1a hash of a name, which may go on from that of other names.
constexpr std::uint64_t hash_of_name(std::string_view name, std::uint64_t hash = 0xcbf29ce484222325) {
    constexpr std::uint64_t prime = 0x100000001b3;
    for (const char character : name)
        hash = (hash ^ static_cast<unsigned char>(character)) * prime;
    return hash * prime; // as for a NUL, which keeps "a", "bc" apart from "ab", "c"
}

} // namespace ndsafe::detail
