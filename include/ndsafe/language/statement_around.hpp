#pragma once

#include <ndsafe/language/front_end/word.hpp>

// Finds the statement that a compile error quotes. The text may be one that the parser has refused, so this looks only
// at semicolons and brackets, and only near the place.

namespace ndsafe::detail {

/// The most characters that are quoted on each side of the place.
inline constexpr int statement_reach = 256;

/// Whether the brace at `at` is that of a block, which has a semicolon in it, and not of a list of values.
constexpr bool is_brace_of_block(front_end::word text, int at) {
    const char brace = text.text[at];
    if (brace != '{' && brace != '}') return false;
    for (int depth = 0; at >= 0 && at < text.size; at += brace == '{' ? 1 : -1) {
        const char next = text.text[at];
        if (next == ';') return true;
        if (next == '{' || next == '}') depth += next == brace ? 1 : -1;
        if (depth == 0) break;
    }
    return false;
}

/// Whether the character at `at` stands in parentheses within its block, as the semicolons of `for (a; b; c)` do.
constexpr bool is_in_parentheses(front_end::word text, int at) {
    for (int k = at, depth = 0; k >= 0 && at - k < statement_reach && !is_brace_of_block(text, k); --k) {
        if (text.text[k] == ')') ++depth;
        if (text.text[k] == '(' && --depth < 0) return true;
    }
    return false;
}

constexpr bool separates_statements(front_end::word text, int at) {
    return text.text[at] == ';' ? !is_in_parentheses(text, at) : is_brace_of_block(text, at);
}

/// The statement that `offset` is in. Of one that has a block, it is only the head, such as `if (a < b) {`.
constexpr front_end::word statement_around(front_end::word text, int offset) {
    int first = offset;
    while (first > 0 && offset - first < statement_reach && !separates_statements(text, first - 1))
        --first;
    while (first < offset && text.text[first] == ' ')
        ++first;
    int end = offset;
    while (end < text.size && end - offset < statement_reach && (end == offset || !separates_statements(text, end - 1)))
        ++end;
    return {text.text + first, end - first};
}

} // namespace ndsafe::detail
