#pragma once

#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/token.hpp>
#include <ndsafe/language/front_end/word.hpp>

namespace ndsafe::detail::front_end {

/// The tokens of a text, the parser's position among them, and the first rule broken.
///
/// Constant evaluation has no exceptions. So a failure moves the position to the end, where every loop of the parser
/// stops, and whatever is built from then on is valid but never used.
struct token_stream {
    /// How many `end` tokens follow the text, which is how far the parser may look ahead.
    static constexpr int lookahead = 4;

    /// Each text has a range of offsets of this size, so an offset also tells which module it is in, if any.
    static constexpr int offsets_per_text = 2 * max_characters;

    const char* text = "";
    int origin = 0; // the offset of the first character of `text`
    pool<owned_array<token>, 2> tokens;
    token* at = nullptr;
    token* end = nullptr;
    rejection failure;
    int nesting = 0;
    int tokens_read = 0;

    constexpr bool has_failed() const { return failure.broken != rule::none; }
    constexpr word spelling(const token& of) const { return {text + (of.offset - origin), of.size}; }

    constexpr void fail_at(int offset, rule broken, word subject = {}, const mismatch& details = {}) {
        if (!has_failed()) failure = {broken, offset, subject, details};
        at = end;
    }

    constexpr void fail_on(const token& culprit, rule broken, const mismatch& details = {}) {
        fail_at(culprit.offset, broken, spelling(culprit), details);
    }

    /// Blames the next token: for being what it is if that is never allowed, or else for not being what was expected.
    constexpr void fail_expecting(rule broken, word expected = {}) {
        const rule own = rule_against(at->kind);
        if (own == rule::none && expected.size > 0)
            fail_at(at->offset, broken, expected);
        else
            fail_on(*at, own == rule::none ? broken : own);
    }

    constexpr const token& take() { return at->kind == token_kind::end ? *at : *at++; }

    constexpr bool accept(token_kind kind) { return at->kind == kind && (++at, true); }

    constexpr void expect(token_kind kind) {
        if (!accept(kind)) fail_expecting(rule::expected_token, spelling_of(kind));
    }

    /// Gives an `end` token after a failure.
    constexpr const token& expect_name() {
        if (at->kind != token_kind::name) fail_expecting(rule::expected_a_name);
        return take();
    }

    /// Takes the `>` after template arguments, even from the front of a `>>`.
    constexpr void expect_closing_angle() {
        if (at->kind == token_kind::double_greater)
            *at = {token_kind::greater, operation::none, 0, at->offset + 1, 1, nullptr};
        else
            expect(token_kind::greater);
    }

    /// The token after the bracket that closes the one at `opening`.
    static constexpr token* after_brackets(token* opening) {
        int open = 0;
        token* next = opening;
        for (; next->kind != token_kind::end && (open > 0 || next == opening); ++next) {
            if (is_opening(next->kind)) ++open;
            if (is_closing(next->kind)) --open;
        }
        return next;
    }

    static constexpr bool is_opening(token_kind kind) {
        return kind == token_kind::left_parenthesis || kind == token_kind::left_bracket ||
               kind == token_kind::left_brace;
    }

    static constexpr bool is_closing(token_kind kind) {
        return kind == token_kind::right_parenthesis || kind == token_kind::right_bracket ||
               kind == token_kind::right_brace;
    }

    constexpr void skip_attributes() {
        while (at->kind == token_kind::annotation ||
               (at->kind == token_kind::left_bracket && at[1].kind == token_kind::left_bracket))
            at = after_brackets(at->kind == token_kind::annotation ? at + 1 : at);
    }

    /// Every recursion of the parser passes between these two.
    constexpr void descend() {
        if (++nesting > max_nesting) fail_on(*at, rule::nesting_is_too_deep, numbers(max_nesting, nesting));
    }
    constexpr void ascend() { --nesting; }

private:
    static constexpr rule rule_against(token_kind kind) {
        switch (kind) {
        case token_kind::about_pointers: return rule::pointers_are_not_allowed;
        case token_kind::about_allocation: return rule::new_and_delete_are_not_allowed;
        case token_kind::about_exceptions: return rule::exceptions_are_not_allowed;
        case token_kind::about_storage: return rule::static_locals_are_not_allowed;
        case token_kind::goto_keyword: return rule::goto_is_not_allowed;
        case token_kind::unsupported: return rule::keyword_is_not_supported;
        case token_kind::mutable_keyword: return rule::mutable_lambdas_are_not_allowed;
        default: return rule::none;
        }
    }

    static constexpr word spelling_of(token_kind kind) {
        for (const lexeme& candidate : punctuators)
            if (candidate.kind == kind) return candidate.spelling;
        for (const lexeme& candidate : keywords)
            if (candidate.kind == kind) return candidate.spelling;
        return {};
    }
};

} // namespace ndsafe::detail::front_end
