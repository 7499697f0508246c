#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/struct_names.hpp>
#include <ndsafe/language/front_end/token.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstddef>
#include <cstdint>

// Telling a type from an expression by looking ahead, without taking any token.

namespace ndsafe::detail::front_end {

enum class library : std::uint8_t { none, standard, ndsafe };

/// Which library the name at `first` is qualified by.
constexpr library library_at(const workspace& work, const token* first) {
    if (first->kind != token_kind::name || first[1].kind != token_kind::scope) return library::none;
    const word name = work.spelling(*first);
    if (name == "std") return library::standard;
    return name == "nd" || name == "ndsafe" ? library::ndsafe : library::none;
}

/// The type that `std::name` is among the integer types, or void.
constexpr const type& standard_integer(word name) {
    const word stem = name.without_suffix("_t");
    if (stem.size == 0) return type_of<void>;
    if (stem == "size") return type_of<std::size_t>;
    if (stem == "ptrdiff") return type_of<std::ptrdiff_t>;
    const bool is_signed = stem.text[0] != 'u';
    const word rest = is_signed ? stem : word{stem.text + 1, stem.size - 1};
    if (rest == "int64") return integer_type(is_signed, 8);
    if (rest == "int32") return integer_type(is_signed, 4);
    if (rest == "int16") return integer_type(is_signed, 2);
    return rest == "int8" ? integer_type(is_signed, 1) : type_of<void>;
}

constexpr bool strips_qualifiers(word standard_name) {
    return standard_name == "remove_cvref_t" || standard_name == "decay_t";
}

constexpr bool is_lane_count(std::int64_t lanes) {
    return lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
}

/// The lanes' type in `nd::float4` and its relatives, given the name without its number; or void.
constexpr const type& lane_type(word stem) {
    if (stem == "float") return type_of<float>;
    if (stem == "double") return type_of<double>;
    const bool is_signed = stem.size == 0 || stem.text[0] != 'u';
    const word rest = is_signed ? stem : word{stem.text + 1, stem.size - 1};
    if (rest == "int") return integer_type(is_signed, 4);
    if (rest == "char") return integer_type(is_signed, 1);
    if (rest == "short") return integer_type(is_signed, 2);
    return rest == "long" ? integer_type(is_signed, 8) : type_of<void>;
}

/// The vector that `nd::name` is, or void.
constexpr type named_vector(word name) {
    const int digits = name.without_suffix("16").size > 0 ? 2 : 1;
    if (name.size <= digits) return {};
    const int lanes = digits == 2 ? 16 : name.text[name.size - 1] - '0';
    const type& lane = is_lane_count(lanes) ? lane_type({name.text, name.size - digits}) : type_of<void>;
    return lane.kind == type_kind::none ? type{} : vector_type(lane, lanes);
}

struct type_template {
    word name;
    type_kind kind = type_kind::none;
};

inline constexpr type_template type_templates[] = {
    {"in", type_kind::in},
    {"out", type_kind::out},
    {"item", type_kind::item},
    {"index", type_kind::index},
    {"inout", type_kind::inout},
    {"group", type_kind::group},
    {"vec", type_kind::vector},
    {"extent", type_kind::extent},
    {"atomic", type_kind::atomic},
    {"shared", type_kind::shared},
    {"shared_atomic", type_kind::shared_atomic},
    {"per_item", type_kind::per_item},
    {"reducer", type_kind::reducer},
};

/// The kind of type that the template `nd::name` makes.
constexpr type_kind template_kind(word name) {
    for (const type_template& candidate : type_templates)
        if (candidate.name == name) return candidate.kind;
    return type_kind::none;
}

constexpr bool is_library_type(library space, word name) {
    if (space == library::standard)
        return name == "array" || name == "complex" || name == "pair" || strips_qualifiers(name) ||
               standard_integer(name).kind != type_kind::none;
    return name == "index_t" || name == "half" || name == "philox" || template_kind(name) != type_kind::none ||
           named_vector(name).kind != type_kind::none;
}

/// The `,` or `>` that ends the template argument at `first`.
constexpr token* end_of_argument(token* first) {
    for (int open = 0; first->kind != token_kind::end && first->kind != token_kind::semicolon;) {
        if (open == 0 && (first->kind == token_kind::comma || first->kind == token_kind::greater)) break;
        if (open <= 1 && first->kind == token_kind::double_greater) break;
        open += first->kind == token_kind::less ? 1 : 0;
        open -= first->kind == token_kind::greater ? 1 : 0;
        open -= first->kind == token_kind::double_greater ? 2 : 0;
        first = token_stream::is_opening(first->kind) ? token_stream::after_brackets(first) : first + 1;
    }
    return first;
}

/// A name that stands for `name<arguments>`, where `opening` is the `<`. Null if the arguments have angle brackets of
/// their own, or a name that a block has declared, so that the same spelling may mean another type elsewhere.
constexpr identifier* instance_name(workspace& work, const token* first, const token* opening) {
    const token* last = opening;
    for (; last[1].kind != token_kind::greater && last[1].kind != token_kind::double_greater; ++last) {
        const token& next = last[1];
        const bool is_local =
            next.name != nullptr && next.name->innermost != nullptr && next.name->innermost->scope > 0;
        if (is_local || next.kind == token_kind::less || next.kind == token_kind::semicolon ||
            next.kind == token_kind::end)
            return nullptr;
    }
    return work.names.intern({work.spelling(*first).text, last->offset + last->size - first->offset});
}

/// One of the user's own names, which may be qualified, as `geometry::point` and `::point` are.
struct user_name {
    identifier* whole = nullptr;
    const symbol* meaning = nullptr;
    token* after = nullptr;
    bool is_ambiguous = false;  // it could mean more than one struct
    bool has_arguments = false; // which start at `after`
};

/// The name at `first`, which is a name or a `::` before one.
constexpr user_name user_name_at(workspace& work, token* first) {
    token* last = first->kind == token_kind::scope ? first + 1 : first;
    if (work.reader != nullptr) {
        token* end = last;
        if (const symbol* const meaning = work.reader->look_up(work, first, end)) return {end->name, meaning, end + 1};
    }
    const symbol* const leading = last->name->innermost;
    const bool is_alias = leading != nullptr && leading->kind == symbol_kind::alias;
    if (is_alias && (last == first || leading->aliased.of->kind != type_kind::structure))
        return {last->name, leading, last + 1};
    while (last[1].kind == token_kind::scope && last[2].kind == token_kind::name)
        last += 2;
    identifier* const whole =
        last == first ? first->name
                      : work.names.intern({work.spelling(*first).text, last->offset + last->size - first->offset});
    if (whole->innermost != nullptr) return {whole, whole->innermost, last + 1};
    if (last[1].kind == token_kind::less)
        if (const identifier* const instance = instance_name(work, first, last + 1);
            instance != nullptr && instance->innermost != nullptr)
            return {whole, instance->innermost, last + 1, false, true};
    const struct_lookup found = find_struct(work, first, last, whole->spelling);
    return {whole, found.meaning, last + 1, found.is_ambiguous};
}

/// Takes the name that comes next. Looking it up may read a module's declaration, which can fail.
constexpr user_name take_user_name(workspace& work, token* first) {
    const user_name name = user_name_at(work, first);
    if (!work.has_failed()) work.at = name.after;
    return name;
}

/// The type that a name such as `int32_t` or `::size_t` has if the text gives it no other meaning, or void.
constexpr const type& global_integer(const user_name& name) {
    const word whole = name.whole->spelling;
    const word last = unqualified(whole);
    return last.size == whole.size || (whole.text[0] == ':' && last.size + 2 == whole.size) ? standard_integer(last)
                                                                                            : type_of<void>;
}

constexpr bool starts_type(workspace& work, token* start) {
    const token* const first = start->kind == token_kind::scope ? start + 1 : start;
    if (first->kind != token_kind::name)
        return first->kind >= token_kind::fundamental_type && first->kind <= token_kind::typename_keyword;
    if (first == start && first[1].kind != token_kind::scope && first->name->innermost != nullptr)
        return first->name->innermost->kind == symbol_kind::alias;
    if (const library space = library_at(work, first); space != library::none)
        return is_library_type(space, work.spelling(first[2]));
    const user_name name = user_name_at(work, start);
    return name.meaning != nullptr ? name.meaning->kind == symbol_kind::alias
                                   : name.is_ambiguous || global_integer(name).kind != type_kind::none;
}

/// The token after the type that starts at `first`, and after any `&` or `*`.
constexpr token* after_type(token* first) {
    token* next = first;
    bool has_base = false;
    for (;; ++next) {
        if (next->kind == token_kind::decltype_keyword) {
            next = token_stream::after_brackets(next + 1) - 1;
            has_base = true;
        } else if (next->kind == token_kind::less && has_base) {
            do
                next = end_of_argument(next + 1);
            while (next->kind == token_kind::comma);
            if (next->kind == token_kind::end) return next;
        } else if (next->kind == token_kind::scope) {
            has_base = false;
        } else if (next->kind == token_kind::fundamental_type || next->kind == token_kind::auto_keyword ||
                   (next->kind == token_kind::name && !has_base)) {
            has_base = true;
        } else if (next->kind != token_kind::const_keyword && next->kind != token_kind::constexpr_keyword &&
                   next->kind != token_kind::typename_keyword && next->kind != token_kind::ampersand &&
                   next->kind != token_kind::double_ampersand && next->kind != token_kind::star) {
            return next;
        }
    }
}

constexpr bool has_auto(const token* first, const token* end) {
    while (first < end && first->kind != token_kind::auto_keyword)
        ++first;
    return first < end;
}

/// Whether the parenthesis at `opening` holds a type and nothing else.
constexpr bool holds_type(workspace& work, token* opening) {
    return opening->kind == token_kind::left_parenthesis && starts_type(work, opening + 1) &&
           after_type(opening + 1)->kind == token_kind::right_parenthesis;
}

/// Whether a declaration comes next, and not an expression such as `float(x)`.
constexpr bool starts_declaration(workspace& work) {
    if (!starts_type(work, work.at)) return false;
    const token_kind after = after_type(work.at)->kind;
    return after != token_kind::left_parenthesis && after != token_kind::left_brace;
}

} // namespace ndsafe::detail::front_end
