#pragma once

#include <ndsafe/language/front_end/word.hpp>

#include <cstdint>
#include <span>

// A module's table of contents: where in its text each declaration lies. It is made once for each file, and lets a
// kernel read only the declarations that it uses.

namespace ndsafe::detail::front_end {

/// The characters of a module's text from `first` up to `end`.
struct text_range {
    int first = 0;
    int end = 0;
};

enum class entry_kind : std::uint8_t {
    alias,       // `head` is the type
    import,      // `head` is the name of a using-declaration
    constant,    // `head` is the type, and `body` the declarator with its value
    field,       // the same
    structure,   // its members follow it
    enumeration, // `head` is any underlying type, and its enumerators follow it
    enumerator,  // `body` is any value
    function,    // `head` goes from the result to the `body`. An operator's name is the first token of its sign
    constructor, // the same, and `body` starts with any initialisers of members
};

inline constexpr int no_entry = -1;

struct module_entry {
    entry_kind kind = entry_kind::alias;
    text_range name{};
    text_range head{};
    text_range body{};
    text_range template_parameters{};
    int parameters = 0;            // where a function's `(` is
    int parent = no_entry;         // the struct or the enum around it
    int end = 0;                   // the entry after this one and its members
    int next_in_bucket = no_entry; // an earlier entry whose name has the same `bucket_of`
    bool is_static = false;
    bool is_friend = false;
    bool is_operator = false;
    bool is_scoped = false;            // an `enum class`
    bool has_value = false;            // a field with a default value
    bool is_aggregate = true;          // a struct
    bool has_constructors = false;     // a struct, not counting those that are defaulted
    bool defaults_constructor = false; // a struct with `name() = default`

    constexpr bool is_template() const { return template_parameters.end != 0; }
};

/// A hash table of the entries by name.
struct module_index {
    static constexpr int bucket_count = 61;

    int count = 0;
    int newest[bucket_count]{};

    static constexpr int bucket_of(word name) {
        const int first = static_cast<unsigned char>(name.text[0]);
        return (name.size + 5 * first + 11 * static_cast<unsigned char>(name.text[name.size - 1])) % bucket_count;
    }
};

struct module_reader;

struct module_outline {
    word name;
    word text;
    std::uint64_t key = 0;
    const module_entry* entries = nullptr;
    module_index index{};
    std::span<const module_outline* const> uses{};
    const module_reader* reader = nullptr;

    constexpr word spelling(text_range range) const { return {text.text + range.first, range.end - range.first}; }
};

/// The entry after the whole declarations that start within `characters` of entry `first`.
constexpr int end_of_part(const module_outline& module, int first, int characters) {
    int end = first;
    while (end < module.index.count && module.entries[end].name.first < module.entries[first].name.first + characters)
        end = module.entries[end].end;
    return end;
}

// A namespace is known by a hash of its full name, because clang needs a template's argument to be a number here.

inline constexpr std::uint64_t global_key = 0xcbf29ce484222325;

/// The key of the namespace `name` inside the one with the key `outer`.
constexpr std::uint64_t key_within(std::uint64_t outer, word name) {
    constexpr std::uint64_t prime = 0x100000001b3;
    for (int k = 0; k < name.size; ++k)
        outer = (outer ^ static_cast<unsigned char>(name.text[k])) * prime;
    return outer * prime;
}

constexpr bool is_name_character(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') || character == '_' ||
           (character >= '0' && character <= '9') || static_cast<unsigned char>(character) >= 0x80;
}

/// The name that ends at `end`, or at spaces before that. It is empty if there is none.
constexpr word name_before(word text, int end) {
    while (end > 0 && text.text[end - 1] == ' ')
        --end;
    int first = end;
    while (first > 0 && is_name_character(text.text[first - 1]))
        --first;
    return {text.text + first, end - first};
}

/// Whether one of the names in `a::b::c` ends at `end`.
constexpr bool ends_part(word qualified, int end) {
    return is_name_character(qualified.text[end - 1]) &&
           (end == qualified.size || !is_name_character(qualified.text[end]));
}

/// How many names `a::b::c` has.
constexpr int depth_of(word qualified) {
    int depth = 0;
    for (int end = 1; end <= qualified.size; ++end)
        depth += ends_part(qualified, end) ? 1 : 0;
    return depth;
}

/// The key of the namespace that the first `depth` names of `a::b::c` make, or that all do.
constexpr std::uint64_t key_of(word qualified, int depth = -1) {
    std::uint64_t key = global_key;
    for (int end = 1; end <= qualified.size && depth != 0; ++end) {
        if (!ends_part(qualified, end)) continue;
        key = key_within(key, name_before(qualified, end));
        --depth;
    }
    return key;
}

} // namespace ndsafe::detail::front_end
