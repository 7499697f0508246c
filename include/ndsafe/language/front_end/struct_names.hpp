#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/token.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <initializer_list>
#include <string_view>

// Which of the structs in the signature and the captures a name stands for.

namespace ndsafe::detail::front_end {

/// The last part of `a::b::name`.
constexpr word unqualified(word name) {
    int start = name.size;
    while (start > 0 && name.text[start - 1] != ':' && name.text[start - 1] != ' ')
        --start;
    return {name.text + start, name.size - start};
}

/// Visits each struct that occurs in a type, as often as it occurs.
template <class Visit>
constexpr void for_each_struct_in(const type& of, const Visit& visit) {
    if (of.kind == type_kind::structure) visit(of);
    if (of.kind == type_kind::structure || of.kind == type_kind::function)
        for (int k = 0; k < of.count; ++k)
            for_each_struct_in(*of.fields[k].of, visit);
    if (of.kind == type_kind::array || of.kind >= type_kind::in) for_each_struct_in(*of.element, visit);
}

/// Notes that the host has the struct `other`, which makes its name uncertain for any different one.
constexpr void note_namesake(workspace& work, const type& other) {
    const word name = unqualified(word{other.name});
    for (known_struct* known = work.newest_struct; known != nullptr; known = known->previous)
        if (known->meaning.name->spelling == name && !same_type(*known->meaning.aliased.of, other))
            known->has_namesake = true;
}

/// Makes a struct known by the name that NDSAFE_STRUCT gave it.
constexpr void declare_struct(workspace& work, const type& of) {
    for (const known_struct* known = work.newest_struct; known != nullptr; known = known->previous)
        if (same_type(*known->meaning.aliased.of, of)) return;
    known_struct* const made = work.structs.make();
    made->meaning.kind = symbol_kind::alias;
    made->meaning.aliased.of = &of;
    made->meaning.name = work.names.intern(unqualified(word{of.name}));
    made->previous = work.newest_struct;
    work.newest_struct = made;
}

/// Removes the anonymous namespaces at the end of a scope, which a program does not write.
constexpr std::string_view without_anonymous(std::string_view scope) {
    for (const std::string_view anonymous : {"{anonymous}::", "(anonymous namespace)::"})
        if (scope.ends_with(anonymous)) return without_anonymous(scope.substr(0, scope.size() - anonymous.size()));
    return scope;
}

/// Whether the qualifiers from `first` up to the name at `last` are the innermost of those around a struct, or with a
/// leading `::` all of them.
constexpr bool has_qualifiers(const workspace& work, const token* first, const token* last, const type& of) {
    std::string_view scope = without_anonymous(of.scope);
    for (; last - first >= 2; last -= 2) {
        if (scope.empty()) return false;
        scope.remove_suffix(2);
        const word innermost = unqualified(word{scope});
        if (innermost != work.spelling(last[-2])) return false;
        scope = without_anonymous(scope.substr(0, scope.size() - innermost.view().size()));
    }
    return last == first || scope.empty();
}

struct struct_lookup {
    const symbol* meaning = nullptr; // null unless exactly one struct can be meant
    bool is_ambiguous = false;
};

/// Looks up the name `spelling`, whose tokens go from `first` to `last`.
constexpr struct_lookup find_struct(const workspace& work, const token* first, const token* last, word spelling) {
    struct_lookup found;
    for (const known_struct* known = work.newest_struct; known != nullptr; known = known->previous) {
        const type& of = *known->meaning.aliased.of;
        if (known->meaning.name != last->name || (spelling != word{of.name} && !has_qualifiers(work, first, last, of)))
            continue;
        if (found.meaning != nullptr || (first == last && known->has_namesake)) return {.is_ambiguous = true};
        found.meaning = &known->meaning;
    }
    return found;
}

} // namespace ndsafe::detail::front_end
