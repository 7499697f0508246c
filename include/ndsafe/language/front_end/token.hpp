#pragma once

#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/word.hpp>

#include <cstdint>

namespace ndsafe::detail::front_end {

enum class token_kind : std::uint8_t {
    end,
    name,
    number,
    character,
    string,
    // Punctuation.
    left_parenthesis,
    right_parenthesis,
    left_bracket,
    right_bracket,
    left_brace,
    right_brace,
    comma,
    semicolon,
    dot,
    colon,
    scope,
    question,
    arrow,
    equals,
    compound_assignment,
    increment, // or decrement
    plus,
    minus,
    star,
    ampersand,
    double_ampersand,
    less,
    greater,
    double_greater,
    tilde,
    exclamation,
    other_binary,
    // Keywords that can start a declaration.
    fundamental_type,
    auto_keyword,
    const_keyword,
    constexpr_keyword,
    decltype_keyword,
    typename_keyword,
    // Keywords that start a statement.
    if_keyword,
    for_keyword,
    while_keyword,
    do_keyword,
    switch_keyword,
    return_keyword,
    break_keyword,
    continue_keyword,
    case_keyword,
    default_keyword,
    // Other keywords.
    boolean,
    else_keyword,
    mutable_keyword,
    noexcept_keyword,
    sizeof_keyword,
    static_assert_keyword,
    static_cast_keyword,
    typedef_keyword,
    using_keyword,
    annotation, // a word and its parentheses, which do not change the meaning
    // Keywords that break a rule wherever they stand.
    about_pointers,
    about_allocation,
    about_exceptions,
    about_storage,
    goto_keyword,
    unsupported,
};

/// A spelling that always means the same.
struct lexeme {
    word spelling;
    token_kind kind = token_kind::name;
    operation op = operation::none;
    int precedence = 0; // of a binary operator
};

/// Those with the same first character are adjacent, and each comes before its own prefixes.
inline constexpr lexeme punctuators[] = {
    {"(", token_kind::left_parenthesis},
    {")", token_kind::right_parenthesis},
    {";", token_kind::semicolon},
    {",", token_kind::comma},
    {"[", token_kind::left_bracket},
    {"]", token_kind::right_bracket},
    {".", token_kind::dot},
    {"==", token_kind::other_binary, operation::equal, 6},
    {"=", token_kind::equals},
    {"::", token_kind::scope},
    {":", token_kind::colon},
    {"*=", token_kind::compound_assignment, operation::multiply},
    {"*", token_kind::star, operation::multiply, 10},
    {"++", token_kind::increment, operation::add},
    {"+=", token_kind::compound_assignment, operation::add},
    {"+", token_kind::plus, operation::add, 9},
    {"--", token_kind::increment, operation::subtract},
    {"-=", token_kind::compound_assignment, operation::subtract},
    {"->", token_kind::arrow},
    {"-", token_kind::minus, operation::subtract, 9},
    {"{", token_kind::left_brace},
    {"}", token_kind::right_brace},
    {"<<=", token_kind::compound_assignment, operation::shift_left},
    {"<<", token_kind::other_binary, operation::shift_left, 8},
    {"<=", token_kind::other_binary, operation::less_equal, 7},
    {"<", token_kind::less, operation::less, 7},
    {">>=", token_kind::compound_assignment, operation::shift_right},
    {">>", token_kind::double_greater, operation::shift_right, 8},
    {">=", token_kind::other_binary, operation::greater_equal, 7},
    {">", token_kind::greater, operation::greater, 7},
    {"/=", token_kind::compound_assignment, operation::divide},
    {"/", token_kind::other_binary, operation::divide, 10},
    {"&&", token_kind::double_ampersand, operation::logical_and, 2},
    {"&=", token_kind::compound_assignment, operation::bit_and},
    {"&", token_kind::ampersand, operation::bit_and, 5},
    {"?", token_kind::question},

    {"%=", token_kind::compound_assignment, operation::remainder},
    {"%", token_kind::other_binary, operation::remainder, 10},
    {"||", token_kind::other_binary, operation::logical_or, 1},
    {"|=", token_kind::compound_assignment, operation::bit_or},
    {"|", token_kind::other_binary, operation::bit_or, 3},
    {"^=", token_kind::compound_assignment, operation::bit_xor},
    {"^", token_kind::other_binary, operation::bit_xor, 4},
    {"!=", token_kind::other_binary, operation::not_equal, 6},
    {"!", token_kind::exclamation, operation::logical_not},
    {"~", token_kind::tilde, operation::bit_not},

};

/// The last entry stands for every other name.
inline constexpr lexeme keywords[] = {
    {"do", token_kind::do_keyword},
    {"if", token_kind::if_keyword},
    {"or", token_kind::other_binary, operation::logical_or, 1},
    {"and", token_kind::double_ampersand, operation::logical_and, 2},
    {"asm", token_kind::unsupported},
    {"for", token_kind::for_keyword},
    {"int", token_kind::fundamental_type},
    {"new", token_kind::about_allocation},
    {"not", token_kind::exclamation, operation::logical_not},
    {"try", token_kind::about_exceptions},
    {"xor", token_kind::other_binary, operation::bit_xor, 4},
    {"auto", token_kind::auto_keyword},
    {"bool", token_kind::fundamental_type},
    {"case", token_kind::case_keyword},
    {"char", token_kind::fundamental_type},
    {"else", token_kind::else_keyword},
    {"enum", token_kind::unsupported},
    {"goto", token_kind::goto_keyword},
    {"long", token_kind::fundamental_type},
    {"this", token_kind::about_pointers},
    {"true", token_kind::boolean},
    {"void", token_kind::fundamental_type},
    {"bitor", token_kind::other_binary, operation::bit_or, 3},
    {"break", token_kind::break_keyword},
    {"catch", token_kind::about_exceptions},
    {"class", token_kind::unsupported},
    {"compl", token_kind::tilde, operation::bit_not},
    {"const", token_kind::const_keyword},
    {"false", token_kind::boolean},
    {"float", token_kind::fundamental_type},
    {"or_eq", token_kind::compound_assignment, operation::bit_or},
    {"short", token_kind::fundamental_type},
    {"throw", token_kind::about_exceptions},
    {"union", token_kind::unsupported},
    {"using", token_kind::using_keyword},
    {"while", token_kind::while_keyword},
    {"__null", token_kind::about_pointers},
    {"and_eq", token_kind::compound_assignment, operation::bit_and},
    {"bitand", token_kind::ampersand, operation::bit_and, 5},
    {"delete", token_kind::about_allocation},
    {"double", token_kind::fundamental_type},
    {"extern", token_kind::about_storage},
    {"not_eq", token_kind::other_binary, operation::not_equal, 6},
    {"return", token_kind::return_keyword},
    {"signed", token_kind::fundamental_type},
    {"sizeof", token_kind::sizeof_keyword},
    {"static", token_kind::about_storage},
    {"struct", token_kind::unsupported},
    {"switch", token_kind::switch_keyword},
    {"typeid", token_kind::unsupported},
    {"xor_eq", token_kind::compound_assignment, operation::bit_xor},
    {"_Pragma", token_kind::annotation},
    {"alignas", token_kind::unsupported},
    {"alignof", token_kind::unsupported},
    {"default", token_kind::default_keyword},
    {"mutable", token_kind::mutable_keyword},
    {"nullptr", token_kind::about_pointers},
    {"typedef", token_kind::typedef_keyword},
    {"co_await", token_kind::unsupported},
    {"co_yield", token_kind::unsupported},
    {"continue", token_kind::continue_keyword},
    {"decltype", token_kind::decltype_keyword},
    {"noexcept", token_kind::noexcept_keyword},
    {"operator", token_kind::unsupported},
    {"requires", token_kind::unsupported},
    {"template", token_kind::unsupported},
    {"typename", token_kind::typename_keyword},
    {"unsigned", token_kind::fundamental_type},
    {"volatile", token_kind::unsupported},
    {"co_return", token_kind::unsupported},
    {"constexpr", token_kind::constexpr_keyword},
    {"namespace", token_kind::unsupported},
    {"const_cast", token_kind::unsupported},
    {"static_cast", token_kind::static_cast_keyword},
    {"dynamic_cast", token_kind::about_pointers},
    {"thread_local", token_kind::about_storage},
    {"static_assert", token_kind::static_assert_keyword},
    {"reinterpret_cast", token_kind::about_pointers},
    {"", token_kind::name},
};

struct symbol;

/// One for each distinct name in a text, so that looking a name up compares no characters.
struct identifier {
    word spelling;
    const lexeme* meaning = nullptr;
    symbol* innermost = nullptr;
    identifier* next_in_bucket = nullptr;
};

/// It has no default values, so that making room for many costs nothing.
struct token {
    token_kind kind;
    operation op;
    int precedence;
    int offset;
    int size;
    identifier* name; // of a name or a keyword
};

} // namespace ndsafe::detail::front_end
