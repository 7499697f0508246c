#pragma once

#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/modules/outline.hpp>
#include <ndsafe/language/front_end/parser/type_names.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/token_stream.hpp>

#include <cstddef>

// Splits a module's text into declarations by their punctuation alone, without knowing what any name means.

namespace ndsafe::detail::front_end {

/// Each entry has a comma, a semicolon or a brace to itself.
constexpr std::size_t most_entries_in(word text) {
    std::size_t count = 1;
    for (const char* next = text.text; next != text.text + text.size; ++next)
        count += *next == ',' || *next == ';' || *next == '{' || *next == '}' ? 1 : 0;
    return count;
}

class outliner : token_stream {
public:
    /// `entries` must have room for `most_entries_in` the source, which starts at the character `first`.
    constexpr outliner(word source, module_entry* entries, module_index& index, int first = 0)
        : entries_{entries}, index_{index} {
        text = source.text;
        for (int& newest : index_.newest)
            newest = no_entry;
        lexer{*this, names_}.run(static_cast<std::size_t>(source.size), first);
    }

    constexpr rejection run() {
        while (at->kind != token_kind::end)
            declaration(no_entry);
        return failure;
    }

private:
    constexpr bool is(word spelled) const { return at->name != nullptr && at->name->spelling == spelled; }
    constexpr bool accept_word(word spelled) { return is(spelled) && (++at, true); }
    constexpr void refuse_declaration() { fail_on(*at, rule::declaration_is_not_supported_in_a_module); }

    /// Passes a token, or brackets and all that they hold.
    constexpr void skip() {
        at = is_opening(at->kind) ? after_brackets(at) : at->kind == token_kind::end ? at : at + 1;
    }

    constexpr text_range skip_to(token_kind one, token_kind other = token_kind::end) {
        const int first = at->offset;
        while (at->kind != one && at->kind != other && at->kind != token_kind::end && !is_closing(at->kind))
            skip();
        return {first, at->offset};
    }

    constexpr void skip_angles() {
        do
            at = end_of_argument(at + 1);
        while (at->kind == token_kind::comma);
        take();
    }

    /// Gives the entry's position.
    constexpr int add(module_entry entry, entry_kind kind, const token& name) {
        if (has_failed()) return 0;
        int& newest = index_.newest[module_index::bucket_of(spelling(name))];
        entry.kind = kind;
        entry.name = {name.offset, name.offset + name.size};
        entry.next_in_bucket = newest;
        entry.end = index_.count + 1;
        entries_[index_.count] = entry;
        return newest = index_.count++;
    }

    constexpr void declaration(int parent) {
        if (accept(token_kind::semicolon)) return;
        const module_entry entry{.parent = parent};
        if (accept(token_kind::static_assert_keyword)) return skip(); // the host compiler has judged it
        if (accept(token_kind::using_keyword)) return using_declaration(entry);
        if (accept(token_kind::typedef_keyword)) return typedef_declaration(entry);
        if (is("struct") || is("class")) return structure(entry);
        if (accept_word("enum")) return enumeration(entry);
        function_or_variables(entry);
    }

    constexpr void using_declaration(module_entry entry) {
        if (at->kind != token_kind::name && at->kind != token_kind::scope) return refuse_declaration();
        const token& first = *at;
        const bool is_alias = at[1].kind == token_kind::equals;
        if (is_alias) at += 2;
        entry.head = skip_to(token_kind::semicolon);
        const token& name = is_alias ? first : at[-1];
        expect(token_kind::semicolon);
        add(entry, is_alias ? entry_kind::alias : entry_kind::import, name);
    }

    constexpr void typedef_declaration(module_entry entry) {
        entry.head = skip_to(token_kind::semicolon);
        const token& name = at[-1];
        if (name.kind != token_kind::name) return refuse_declaration();
        entry.head.end = name.offset;
        expect(token_kind::semicolon);
        add(entry, entry_kind::alias, name);
    }

    /// Takes the `};` after the members of a struct or an enum.
    constexpr void close(int self) {
        expect(token_kind::right_brace);
        if (!accept(token_kind::semicolon)) refuse_declaration();
        entries_[self].end = index_.count;
    }

    constexpr void structure(const module_entry& entry) {
        bool is_public = spelling(take()) == "struct";
        const token& name = expect_name();
        if (accept(token_kind::semicolon)) return;
        accept_word("final");
        if (!accept(token_kind::left_brace)) return refuse_declaration();
        const int self = add(entry, entry_kind::structure, name);
        descend();
        while (at->kind != token_kind::right_brace && at->kind != token_kind::end) {
            if (at->kind == token_kind::name && at[1].kind == token_kind::colon) {
                is_public = is("public");
                at += 2;
                continue;
            }
            const int member = index_.count;
            declaration(self);
            if (!is_public && member < index_.count && entries_[member].kind == entry_kind::field)
                entries_[self].is_aggregate = false;
        }
        ascend();
        close(self);
    }

    constexpr void enumeration(module_entry entry) {
        entry.is_scoped = accept_word("class") || accept_word("struct");
        const token& name = expect_name();
        if (accept(token_kind::colon)) entry.head = skip_to(token_kind::left_brace, token_kind::semicolon);
        if (!accept(token_kind::left_brace)) return refuse_declaration();
        const int self = add(entry, entry_kind::enumeration, name);
        while (at->kind != token_kind::right_brace && at->kind != token_kind::end) {
            module_entry enumerator{.parent = self};
            const token& label = expect_name();
            skip_attributes();
            if (accept(token_kind::equals)) enumerator.body = skip_to(token_kind::comma);
            if (at->kind != token_kind::right_brace) expect(token_kind::comma);
            add(enumerator, entry_kind::enumerator, label);
        }
        close(self);
    }

    /// Takes the words before a type, and tells whether they make a variable constant.
    constexpr bool specifiers(module_entry& entry) {
        for (bool is_constexpr = false;;) {
            if (accept(token_kind::constexpr_keyword))
                is_constexpr = true;
            else if (accept_word("static"))
                entry.is_static = true;
            else if (accept_word("friend"))
                entry.is_friend = true;
            else if (!accept_word("inline") && !accept_word("explicit") && !accept_word("consteval"))
                return is_constexpr || at->kind == token_kind::const_keyword;
        }
    }

    /// Stops at `operator`, or at the token after the name that is declared.
    constexpr void skip_type_and_name() {
        while (at->kind != token_kind::end && !is("operator")) {
            if (at->kind == token_kind::less) {
                skip_angles();
            } else if (accept(token_kind::decltype_keyword)) {
                skip();
            } else if (at->kind == token_kind::name || at->kind == token_kind::scope || at->kind == token_kind::star ||
                       at->kind == token_kind::ampersand || at->kind == token_kind::double_ampersand ||
                       (at->kind >= token_kind::fundamental_type && at->kind <= token_kind::typename_keyword)) {
                ++at;
            } else {
                return;
            }
        }
    }

    /// Whether no parameter can start so, which makes `name(first...` a variable and not a function.
    static constexpr bool starts_value(const token& first) {
        return first.kind == token_kind::number || first.kind == token_kind::minus;
    }

    constexpr void function_or_variables(module_entry entry) {
        if (accept_word("template")) {
            if (at->kind != token_kind::less || at[1].kind == token_kind::greater) return refuse_declaration();
            const int first = at->offset;
            skip_angles();
            entry.template_parameters = {first, at->offset};
        }
        const token* const start = at;
        skip_attributes();
        const bool has_attributes = at != start;
        const bool is_constant = specifiers(entry);
        if (is("virtual")) return refuse_declaration();
        const token* const first = at;
        entry.head.first = at->offset;
        skip_type_and_name();
        if (accept_word("operator")) return operator_function(entry);
        if (at == first || at[-1].kind != token_kind::name || (at - 1 != first && at[-2].kind == token_kind::scope))
            return refuse_declaration();
        if (at->kind == token_kind::left_parenthesis && !starts_value(at[1]))
            return function(entry, at[-1], at - 1 == first);
        --at;
        const bool is_field = entry.parent != no_entry && !entry.is_static;
        if (at == first || entry.is_template() || entry.is_friend || (is_field && has_attributes))
            return refuse_declaration();
        if (!is_field && !is_constant && at[-1].kind != token_kind::const_keyword)
            return fail_on(*at, rule::module_variable_must_be_constant);
        entry.head.end = at->offset;
        declarators(entry, is_field ? entry_kind::field : entry_kind::constant);
    }

    /// A comma may also stand between template arguments in a value.
    constexpr bool ends_declarator() const {
        if (at->kind != token_kind::comma)
            return at->kind == token_kind::semicolon || at->kind == token_kind::end || is_closing(at->kind);
        return at[1].kind == token_kind::name && at[2].kind != token_kind::greater &&
               at[2].kind != token_kind::double_greater && at[2].kind != token_kind::scope && at[2].precedence == 0;
    }

    constexpr void declarators(module_entry entry, entry_kind kind) {
        do {
            const token& name = expect_name();
            while (at->kind == token_kind::left_bracket)
                skip();
            entry.has_value = !ends_declarator();
            if (entry.has_value && at->kind != token_kind::equals && !is_opening(at->kind)) refuse_declaration();
            while (!ends_declarator())
                skip();
            entry.body = {name.offset, at->offset};
            if (at->kind != token_kind::comma && at->kind != token_kind::semicolon) expect(token_kind::semicolon);
            add(entry, kind, name);
        } while (accept(token_kind::comma));
        expect(token_kind::semicolon);
    }

    static constexpr bool can_be_overloaded(const token& sign) {
        if (sign.name != nullptr || sign.op == operation::logical_and || sign.op == operation::logical_or) return false;
        return sign.op != operation::none || is_opening(sign.kind);
    }

    constexpr void operator_function(module_entry entry) {
        const token& sign = *at;
        skip();
        entry.is_operator = true;
        const bool is_defaulted_assignment =
            sign.kind == token_kind::equals && after_brackets(at)->kind == token_kind::equals;
        if (at->kind != token_kind::left_parenthesis || !(can_be_overloaded(sign) || is_defaulted_assignment))
            return fail_on(sign, rule::operator_cannot_be_overloaded);
        function(entry, sign, false);
    }

    /// A deleted function is left out, since the host has chosen it for no call. So is a defaulted copy.
    constexpr void defaulted_function(const module_entry& entry, const token& name, bool is_default_constructor) {
        const bool is_deleted = accept_word("delete");
        if (!is_deleted && entry.is_operator && name.kind != token_kind::equals)
            return fail_on(name, rule::function_needs_its_body_here);
        if (!is_deleted) expect(token_kind::default_keyword);
        if (!is_deleted && is_default_constructor) entries_[entry.parent].defaults_constructor = true;
        expect(token_kind::semicolon);
    }

    constexpr void function(module_entry entry, const token& name, bool is_constructor) {
        if (is_constructor && entry.parent == no_entry)
            return fail_on(name, rule::declaration_is_not_supported_in_a_module);
        if (is_constructor) entries_[entry.parent].is_aggregate = false;
        entry.parameters = at->offset;
        const bool takes_nothing = at[1].kind == token_kind::right_parenthesis || spelling(at[1]) == "void";
        while (at->kind != token_kind::left_brace && at->kind != token_kind::colon && at->kind != token_kind::equals &&
               at->kind != token_kind::semicolon && at->kind != token_kind::end)
            skip();
        entry.head.end = entry.body.first = at->offset;
        if (accept(token_kind::equals)) return defaulted_function(entry, name, is_constructor && takes_nothing);
        while (accept(token_kind::colon) || accept(token_kind::comma)) {
            expect_name();
            skip();
        }
        if (at->kind != token_kind::left_brace) return fail_on(name, rule::function_needs_its_body_here);
        skip();
        if (at[-1].kind != token_kind::right_brace) return expect(token_kind::right_brace);
        entry.body.end = at[-1].offset + 1;
        if (is_constructor) entries_[entry.parent].has_constructors = true;
        // NDSAFE_STRUCT expands to a function of this name, which is for the host alone.
        if (spelling(name) != "ndsafe_describe")
            add(entry, is_constructor ? entry_kind::constructor : entry_kind::function, name);
    }

    identifier_table names_;
    module_entry* entries_;
    module_index& index_;
};

} // namespace ndsafe::detail::front_end
