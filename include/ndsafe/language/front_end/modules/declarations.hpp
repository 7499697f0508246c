#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/excursion.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>
#include <ndsafe/language/front_end/parser/declarations.hpp>
#include <ndsafe/language/front_end/parser/types.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

// Gives a module's aliases, constants, enums and structs their meanings.

namespace ndsafe::detail::front_end {

/// The name as `full_name` gives it on the host, so that both descriptions of a type have one identity.
constexpr std::string_view qualified_name(workspace& work, const declaration& declared) {
    const word outer =
        declared.parent != nullptr ? word{qualified_name(work, *declared.parent)} : declared.module->outline->name;
    const word parts[]{outer, "::", name_of(declared)};
    char* const joined = work.make_characters(outer.size + 2 + parts[2].size);
    int size = 0;
    for (const word& part : parts)
        for (int k = 0; k < part.size; ++k)
            if (part.text[k] != ' ') joined[size++] = part.text[k];
    return word{joined, size}.view();
}

constexpr void read_alias(workspace& work, declaration& alias) {
    const excursion inside{work, {&alias}};
    inside.go_to(alias.entry->head);
    spelled_type spelled = parse_type(work);
    if (spelled.is_deduced) blame(work, alias, rule::expected_a_type);
    if (!work.has_failed()) spelled.of = &parse_array_bounds(work, *spelled.of);
    inside.expect_end();
    alias.meaning = {.kind = symbol_kind::alias, .aliased = spelled};
}

constexpr void read_import(workspace& work, declaration& imported) {
    const excursion inside{work, {&imported}};
    inside.go_to(imported.entry->head);
    if (const symbol* const meaning = parse_imported_name(work, *work.at)) imported.meaning = *meaning;
    inside.expect_end();
    // The name leads to this module first, which may have overloads of its own.
    imported.imported = std::exchange(imported.meaning.origin, &imported);
    if (imported.parent != nullptr) blame(work, imported, rule::declaration_is_not_supported_in_a_module);
}

constexpr void read_constant(workspace& work, declaration& constant) {
    const excursion inside{work, {&constant}};
    inside.go_to(constant.entry->head);
    spelled_type spelled = parse_type(work);
    spelled.is_const = true;
    inside.expect_end();
    inside.go_to(constant.entry->body);
    node_list declared;
    parse_declarator(work, declared, spelled);
    inside.expect_end();
    if (work.has_failed()) return;
    variable* const made = declared.first->root;
    if (spelled.reference != reference_kind::none || !is_plain_value(*made->of))
        return blame(work, constant, rule::declaration_is_not_supported_in_a_module);
    made->initial = declared.first->first != nullptr ? declared.first->first : make_zero(work, *made->of);
    variable*& newest = work.modules->newest_constant;
    (newest == nullptr ? work.constants : newest->next) = made;
    constant.meaning.declared = newest = made;
}

/// Until its enum is complete, an enumerator has the `fixed` underlying type, or else that of its value.
constexpr void read_enumerator(workspace& work, declaration& enumerator, const type* fixed, const symbol* previous) {
    symbol& meaning = enumerator.meaning;
    meaning = {.kind = symbol_kind::constant, .aliased = {&type_of<int>}};
    if (enumerator.entry->body.end != 0) {
        const excursion inside{work, {&enumerator}};
        inside.go_to(enumerator.entry->body);
        const node* const value = work.parse.assignment(work);
        meaning.constant = constant_value(work, *value);
        meaning.aliased.of = value->of->is_enum() ? value->of->element : value->of;
        inside.expect_end();
    } else if (previous != nullptr) {
        meaning.constant = static_cast<std::int64_t>(static_cast<std::uint64_t>(previous->constant) + 1);
        meaning.aliased = previous->aliased;
    }
    if (fixed != nullptr) meaning.aliased.of = fixed;
    const std::int64_t lowest =
        meaning.aliased.of->kind == type_kind::signed_integer ? std::numeric_limits<int>::min() : 0;
    const bool is_plain =
        meaning.constant >= lowest && meaning.constant <= std::numeric_limits<int>::max() && !work.has_failed() &&
        wrapped(static_cast<std::uint64_t>(meaning.constant), *meaning.aliased.of) == meaning.constant;
    if (fixed == nullptr && !is_plain) blame(work, enumerator, rule::enum_needs_an_underlying_type);
    enumerator.reading = progress::read;
}

/// Null if the enum leaves it to the compiler.
constexpr const type* read_underlying_type(workspace& work, declaration& enumeration) {
    if (enumeration.entry->head.end == 0) return enumeration.entry->is_scoped ? &type_of<int> : nullptr;
    const excursion inside{work, {&enumeration}};
    inside.go_to(enumeration.entry->head);
    const type& stated = parse_plain_type(work);
    inside.expect_end();
    if (!is_integral(stated)) blame(work, enumeration, rule::expected_a_type);
    return work.has_failed() ? &type_of<int> : &stated;
}

constexpr void read_enumeration(workspace& work, declaration& enumeration) {
    const type* const fixed = read_underlying_type(work, enumeration);
    const symbol* previous = nullptr;
    bool has_negative = false;
    for (int k = enumeration.position + 1; k < enumeration.entry->end; ++k) {
        declaration& enumerator = *declaration_at(work, *enumeration.module, k);
        read_enumerator(work, enumerator, fixed, previous);
        previous = &enumerator.meaning;
        has_negative = has_negative || previous->constant < 0;
    }
    const type& made = work.keep(enum_type(fixed != nullptr ? *fixed : integer_type(has_negative, 4),
                                           fixed != nullptr ? promoted(*fixed) : type_of<int>,
                                           qualified_name(work, enumeration), enumeration.entry->is_scoped));
    enumeration.meaning = {.kind = symbol_kind::alias, .aliased = {&made}};
    for (int k = enumeration.position + 1; k < enumeration.entry->end; ++k)
        declaration_at(work, *enumeration.module, k)->meaning.aliased.of = &made;
}

/// The member of a kind that follows `previous` in a struct, or the first; or null.
constexpr declaration* next_member(workspace& work, const declaration& whole, entry_kind kind,
                                   const declaration* previous = nullptr) {
    const module_entry* const entries = whole.module->outline->entries;
    for (int k = previous != nullptr ? previous->entry->end : whole.position + 1; k < whole.entry->end;
         k = entries[k].end)
        if (entries[k].kind == kind) return declaration_at(work, *whole.module, k);
    return nullptr;
}

constexpr const type& read_field_type(workspace& work, declaration& member) {
    const excursion inside{work, {&member}};
    inside.go_to(member.entry->head);
    const spelled_type spelled = parse_type(work);
    inside.expect_end();
    if (!spelled.of->can_be_member() && !spelled.is_deduced)
        work.fail_at(work.origin + member.entry->name.first, rule::type_is_not_allowed_here, name_of(member),
                     given(*spelled.of));
    if (spelled.is_deduced || spelled.is_const || spelled.reference != reference_kind::none)
        blame(work, member, rule::declaration_is_not_supported_in_a_module);
    inside.go_to(member.entry->body);
    work.take();
    const type& of = parse_array_bounds(work, *spelled.of);
    return work.has_failed() ? type_of<int> : of;
}

constexpr index_t aligned(index_t offset, index_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

constexpr void read_structure(workspace& work, declaration& whole) {
    field* const fields = work.parameter_lists.make()->allocate(whole.entry->end - whole.position);
    const std::string_view name = qualified_name(work, whole);
    type made{.kind = type_kind::structure,
              .fields = fields,
              .name = name_of(whole).view(),
              .scope = scope_of(name),
              .is_aggregate = whole.entry->is_aggregate,
              .has_initializers = whole.entry->has_constructors};
    for (declaration* member = next_member(work, whole, entry_kind::field); member != nullptr;
         member = next_member(work, whole, entry_kind::field, member)) {
        const type& of = read_field_type(work, *member);
        fields[made.count] = {name_of(*member).view(), &of, aligned(made.size, of.alignment)};
        made.size = fields[made.count++].offset + of.size;
        made.alignment = of.alignment > made.alignment ? of.alignment : made.alignment;
        made.has_initializers = made.has_initializers || member->entry->has_value || has_hidden_defaults(of);
    }
    if (made.count == 0) blame(work, whole, rule::struct_needs_a_data_member);
    made.size = aligned(made.size, made.alignment);
    const std::span<const field> members{fields, static_cast<std::size_t>(made.count)};
    made.identity = struct_identity(name, members);
    made.holds_views = has_views_among(members);
    made.has_initializers = made.has_initializers || made.holds_views;
    if (made.holds_views && !made.is_aggregate) blame(work, whole, rule::struct_of_views_cannot_have_constructors);
    whole.meaning = {.kind = symbol_kind::alias,
                     .aliased = {&keep_struct(work, made, whole.module->origin + whole.entry->name.first)}};
}

/// What a name means once anything has failed.
inline constexpr symbol no_meaning{.kind = symbol_kind::constant, .aliased = {&type_of<int>}};

/// Reads a declaration unless that has been done. Of a function it reads nothing yet.
constexpr const symbol& meaning_of(workspace& work, declaration& declared) {
    if (declared.reading == progress::being_read) blame(work, declared, rule::name_is_used_in_its_own_initializer);
    if (declared.reading == progress::unread && !work.has_failed()) {
        declared.reading = progress::being_read;
        switch (declared.entry->kind) {
        case entry_kind::alias: read_alias(work, declared); break;
        case entry_kind::import: read_import(work, declared); break;
        case entry_kind::constant: read_constant(work, declared); break;
        case entry_kind::structure: read_structure(work, declared); break;
        case entry_kind::enumeration: read_enumeration(work, declared); break;
        case entry_kind::enumerator: meaning_of(work, *declared.parent); break;
        case entry_kind::field: declared.meaning = {.kind = symbol_kind::member, .origin = &declared}; break;
        default: declared.meaning = {.kind = symbol_kind::function, .origin = &declared};
        }
        declared.reading = progress::read;
    }
    return work.has_failed() ? no_meaning : declared.meaning;
}

constexpr const type& type_declared_by(workspace& work, declaration& declared) {
    return *meaning_of(work, declared).aliased.of;
}

} // namespace ndsafe::detail::front_end
