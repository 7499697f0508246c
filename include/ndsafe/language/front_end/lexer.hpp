#pragma once

#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/token.hpp>
#include <ndsafe/language/front_end/token_stream.hpp>
#include <ndsafe/language/front_end/word.hpp>

#include <cstddef>
#include <cstdint>

namespace ndsafe::detail::front_end {

/// The distinct names of a text.
class identifier_table {
public:
    constexpr identifier* intern(word spelling) {
        unsigned hash = 0;
        for (int k = 0; k < spelling.size; ++k)
            hash = (hash * 31 + static_cast<unsigned char>(spelling.text[k])) % bucket_count;
        identifier* found = buckets_[hash];
        while (found != nullptr && found->spelling != spelling)
            found = found->next_in_bucket;
        if (found != nullptr) return found;
        found = identifiers_.make();
        *found = {spelling, &meaning_of(spelling), nullptr, buckets_[hash]};
        return buckets_[hash] = found;
    }

private:
    static constexpr unsigned bucket_count = 251;

    static constexpr const lexeme& meaning_of(word spelling) {
        const lexeme* candidate = keywords;
        while (candidate->kind != token_kind::name &&
               (candidate->spelling.size != spelling.size || candidate->spelling.text[0] != spelling.text[0] ||
                candidate->spelling != spelling))
            ++candidate;
        return *candidate;
    }

    identifier* buckets_[bucket_count]{};
    pool<identifier, 16> identifiers_;
};

/// Where in `punctuators` the entries that start with each character begin, or -1.
struct punctuator_index {
    int first[256];

    constexpr punctuator_index() : first{} {
        for (int& position : first)
            position = -1;
        for (int k = static_cast<int>(sizeof punctuators / sizeof(lexeme)) - 1; k >= 0; --k)
            first[static_cast<unsigned char>(punctuators[k].spelling.text[0])] = k;
    }
};

inline constexpr punctuator_index punctuators_by_character{};

constexpr bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/// Splits a text, which a NUL must follow, into tokens.
class lexer {
public:
    constexpr lexer(token_stream& stream, identifier_table& names)
        : stream_{stream}, names_{names}, text_{stream.text}, origin_{stream.origin} {}

    /// Reads the first `characters` of the text, but for those before `start`.
    constexpr void run(std::size_t characters, int start = 0) {
        position_ = start;
        const bool is_too_long = characters > std::size_t{max_characters};
        size_ = is_too_long ? 0 : static_cast<int>(characters);
        token* const first = stream_.tokens.make()->allocate((size_ - start < max_tokens ? size_ - start : max_tokens) +
                                                             token_stream::lookahead);
        int count = 0;
        for (skip_blanks(); position_ < size_ && count < max_tokens; skip_blanks())
            if (text_[position_] == '/' && (text_[position_ + 1] == '/' || text_[position_ + 1] == '*'))
                skip_comment();
            else
                first[count++] = next_token();
        if (position_ < size_) fail(position_, rule::too_many_tokens, numbers(max_tokens, max_tokens + 1));
        if (!stream_.has_failed()) stream_.tokens_read += count + token_stream::lookahead;
        if (stream_.tokens_read > max_tokens_read)
            fail(start, rule::templates_are_used_too_often, numbers(max_tokens_read, stream_.tokens_read));
        if (is_too_long)
            fail(0, rule::text_is_too_long, numbers(max_characters, static_cast<std::int64_t>(characters)));
        for (int k = 0; k < token_stream::lookahead; ++k)
            first[count + k] = {token_kind::end, operation::none, 0, origin_ + size_, 0, nullptr};
        stream_.end = first + count;
        stream_.at = stream_.has_failed() ? stream_.end : first;
    }

private:
    constexpr void fail(int offset, rule broken, const mismatch& details = {}) {
        stream_.fail_at(origin_ + offset, broken, {text_ + offset, offset < size_ ? 1 : 0}, details);
        position_ = size_;
    }

    constexpr void skip_blanks() {
        while (text_[position_] == ' ' || (text_[position_] >= '\t' && text_[position_] <= '\r'))
            ++position_;
    }

    constexpr void skip_comment() {
        const int start = position_;
        const bool is_block = text_[start + 1] == '*';
        position_ += 2;
        while (position_ < size_ &&
               (is_block ? text_[position_] != '*' || text_[position_ + 1] != '/' : text_[position_] != '\n'))
            ++position_;
        if (!is_block) return;
        if (position_ == size_)
            stream_.fail_at(origin_ + start, rule::expected_token, "*/");
        else
            position_ += 2;
    }

    constexpr token next_token() {
        const auto first = static_cast<unsigned char>(text_[position_]);
        if ((first >= '0' && first <= '9') || (first == '.' && is_digit(text_[position_ + 1]))) return number();
        if (punctuators_by_character.first[first] >= 0)
            return punctuator(&punctuators[punctuators_by_character.first[first]]);
        return first == '"' || first == '\'' ? quoted() : name();
    }

    constexpr token name() {
        const int start = position_;
        skip_name_characters();
        if (position_ == start) fail(start, rule::invalid_character);
        identifier* const found = names_.intern({text_ + start, stream_.has_failed() ? 0 : position_ - start});
        return {found->meaning->kind, found->meaning->op,   found->meaning->precedence,
                origin_ + start,      found->spelling.size, found};
    }

    // Compilers spell a letter outside ASCII in UTF-8 or as a universal character name.
    constexpr void skip_name_characters() {
        for (const char* next = text_ + position_;
             (*next >= 'a' && *next <= 'z') || (*next >= 'A' && *next <= 'Z') || (*next >= '0' && *next <= '9') ||
             *next == '_' || *next == '$' || static_cast<unsigned char>(*next) >= 0x80 ||
             (*next == '\\' && (next[1] == 'u' || next[1] == 'U'));
             ++next)
            ++position_;
    }

    /// Takes all that the preprocessor would; `parser/literals.hpp` decides whether it is valid.
    constexpr token number() {
        const int start = position_;
        for (;; ++position_) {
            skip_name_characters();
            const char next = text_[position_];
            const int last = position_ > start ? text_[position_ - 1] | ' ' : 0;
            const bool is_exponent_sign = (next == '+' || next == '-') && (last == 'e' || last == 'p');
            if (next != '.' && next != '\'' && !is_exponent_sign) break;
        }
        return {token_kind::number, operation::none, 0, origin_ + start, position_ - start, nullptr};
    }

    constexpr token quoted() {
        const int start = position_++;
        while (position_ < size_ && text_[position_] != text_[start] && text_[position_] != '\n')
            position_ += text_[position_] == '\\' && position_ + 1 < size_ ? 2 : 1;
        if (text_[position_] == text_[start])
            ++position_;
        else
            fail(start, rule::invalid_literal);
        return {text_[start] == '"' ? token_kind::string : token_kind::character,
                operation::none,
                0,
                origin_ + start,
                position_ - start,
                nullptr};
    }

    /// Some entry from `found` on is this character alone, so the search ends.
    constexpr token punctuator(const lexeme* found) {
        const char* const here = text_ + position_;
        while ((found->spelling.size > 1 && found->spelling.text[1] != here[1]) ||
               (found->spelling.size > 2 && found->spelling.text[2] != here[2]))
            ++found;
        position_ += found->spelling.size;
        return {found->kind,          found->op, found->precedence, origin_ + position_ - found->spelling.size,
                found->spelling.size, nullptr};
    }

    token_stream& stream_;
    identifier_table& names_;
    const char* text_;
    int origin_;
    int size_ = 0;
    int position_ = 0;
};

} // namespace ndsafe::detail::front_end
