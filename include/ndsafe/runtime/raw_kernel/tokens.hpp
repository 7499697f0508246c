#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

// Splits OpenCL C into lines of tokens, as a C preprocessor does.
NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::opencl_c {

/// Thrown when the meaning of a text cannot be worked out. `reason` follows "because" in a message.
struct cannot_follow {
    std::string reason;
};

/// The deepest that brackets, or the arguments of macros, are followed.
inline constexpr std::size_t max_nesting = 256;

inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80) != 0;
}

struct token {
    const char* text = "";
    std::size_t symbol = 0; // the same for all tokens with this text
    bool follows_space = false;
    bool is_final = false;   // it was met within the macro of its name, so it is never expanded
    bool ends_macro = false; // it only marks where the expansion of the macro of its name ends

    bool is(const char* other) const { return *text == *other && std::strcmp(text, other) == 0; }
    bool is_name() const { return is_letter(*text); }
    bool starts_with(const char* prefix) const { return std::strncmp(text, prefix, std::strlen(prefix)) == 0; }
    bool contains(const char* part) const { return std::strstr(text, part) != nullptr; }

    bool is_one_of(std::initializer_list<const char*> others) const {
        for (const char* other : others)
            if (is(other)) return true;
        return false;
    }
};

using tokens = lean_vector<token>;

/// Owns the text of tokens, and numbers the different texts from 0.
class symbol_table {
public:
    token make(std::string_view spelling) {
        const auto& [kept, symbol] = *symbols_.insert({std::string{spelling}, symbols_.size()}).first;
        return {.text = kept.c_str(), .symbol = symbol};
    }

    std::size_t size() const { return symbols_.size(); }

private:
    std::map<std::string, std::size_t> symbols_;
};

inline std::string_view without_byte_order_mark(std::string_view source) {
    return source.substr(source.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Ends every line with '\n', and joins those that end in a backslash to the next.
inline std::string with_lines_joined(std::string_view source) {
    std::string joined;
    for (std::size_t k = 0; k < source.size(); ++k) {
        const std::size_t next = source[k] == '\\' ? source.find_first_not_of(" \t\f\v", k + 1) : source.npos;
        const bool continues = next != source.npos && (source[next] == '\n' || source[next] == '\r');
        if (continues) k = next;
        if (!continues) joined += source[k] == '\r' ? '\n' : source[k];
        if (source[k] == '\r' && k + 1 < source.size() && source[k + 1] == '\n') ++k;
    }
    return joined + '\n';
}

/// The length of the space or the comment that `rest` starts with, or 0.
inline std::size_t length_of_space(std::string_view rest) {
    if (rest[0] != '/') return std::strchr(" \t\f\v", rest[0]) != nullptr ? 1 : 0;
    if (rest[1] == '/') return rest.find('\n');
    return rest[1] == '*' ? std::min(rest.find("*/", 2), rest.size() - 2) + 2 : 0;
}

/// The length of the token that `rest`, which ends with '\n', starts with.
inline std::size_t length_of_token(std::string_view rest) {
    const char* const c = rest.data();
    std::size_t length = 1;
    if (c[0] == '"' || c[0] == '\'') {
        while (c[length] != c[0] && c[length] != '\n')
            length += c[length] == '\\' && c[length + 1] != '\n' ? 2U : 1U;
        return c[length] == '\n' ? length : length + 1;
    }
    if (is_letter(c[0]) || is_digit(c[0])) {
        while (is_letter(c[length]) || is_digit(c[length]) || (is_digit(c[0]) && c[length] == '.'))
            ++length;
        return length;
    }
    for (const char* sign :
         {"%:%:", "<<=", ">>=", "...", "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
          "||",   "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "%:", "<%", "%>", "<:", ":>", "??"})
        if (*sign == *c && rest.starts_with(sign)) return std::strlen(sign);
    return 1;
}

/// The usual spelling of a digraph, or of any other token.
inline std::string_view usual_spelling(std::string_view spelling) {
    constexpr const char* digraphs[][2] = {{"%:%:", "##"}, {"%:", "#"}, {"<%", "{"},
                                           {"%>", "}"},    {"<:", "["}, {":>", "]"}};
    for (const auto& [digraph, usual] : digraphs)
        if (*digraph == spelling[0] && spelling == digraph) return usual;
    return spelling;
}

/// The lines that have tokens.
inline lean_vector<tokens> split_into_lines(std::string_view source, symbol_table& symbols) {
    // Compilers differ over trigraphs. Only the one for a backslash matters in a comment or a string.
    const auto refuse_trigraphs = [] { throw cannot_follow{"its source has trigraphs"}; };
    if (source.find("?\?/") != source.npos) refuse_trigraphs();
    const std::string joined = with_lines_joined(without_byte_order_mark(source));
    lean_vector<tokens> lines;
    bool starts_line = true, follows_space = false;
    for (std::string_view rest = joined; !rest.empty();) {
        const std::size_t space = rest[0] == '\n' ? 1 : length_of_space(rest);
        const std::size_t length = space > 0 ? space : length_of_token(rest);
        if (space == 0) {
            if (starts_line) lines.push_default();
            token& added = lines.back().push_back(symbols.make(usual_spelling(rest.substr(0, length))));
            added.follows_space = follows_space;
            if (added.is("??")) refuse_trigraphs();
        }
        starts_line = rest[0] == '\n' || (starts_line && space > 0);
        follows_space = space > 0;
        rest.remove_prefix(length);
    }
    return lines;
}

} // namespace ndsafe::detail::opencl_c
NDSAFE_DETAIL_COLD_END
