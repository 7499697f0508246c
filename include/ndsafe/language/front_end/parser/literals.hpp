#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>

// Numbers and characters.

namespace ndsafe::detail::front_end {

/// The value of a hexadecimal digit, or more than any base allows.
constexpr unsigned digit_value(char character) {
    if (is_digit(character)) return static_cast<unsigned>(character - '0');
    const int lower = character | ' ';
    return lower >= 'a' && lower <= 'f' ? static_cast<unsigned>(lower - 'a' + 10) : 16;
}

/// Reads the characters of one literal from left to right.
struct literal_reader {
    word spelling;
    int position = 0;
    std::uint64_t value = 0;
    bool has_overflowed = false;

    constexpr bool is_done() const { return position == spelling.size; }

    /// Takes a character, or its capital if it is a letter.
    constexpr bool accept(char wanted) {
        return position < spelling.size &&
               (spelling.text[position] == wanted || (wanted >= 'a' && spelling.text[position] == wanted - ' ')) &&
               (++position, true);
    }

    /// Adds digits to `value` and counts them.
    constexpr int read_digits(unsigned base) {
        int count = 0;
        for (; position < spelling.size; ++position) {
            if (count > 0 && spelling.text[position] == '\'' && position + 1 < spelling.size &&
                digit_value(spelling.text[position + 1]) < base)
                continue;
            const unsigned digit = digit_value(spelling.text[position]);
            if (digit >= base) break;
            has_overflowed = has_overflowed || value > (~std::uint64_t{0} - digit) / base;
            value = value * base + digit;
            ++count;
        }
        return count;
    }
};

/// The first type that holds the value, from the list that C++ gives for the base and the suffix.
constexpr node* integer_literal(workspace& work, const token& source, literal_reader& reader, bool is_decimal) {
    bool is_unsigned = reader.accept('u');
    integer_family rank = integer_family::plain;
    if (reader.accept('l'))
        rank = reader.accept('l') ? integer_family::long_long_integer : integer_family::long_integer;
    is_unsigned = is_unsigned || reader.accept('u');
    for (; rank <= integer_family::long_long_integer && reader.is_done() && !reader.has_overflowed;
         rank = static_cast<integer_family>(static_cast<int>(rank) + 1)) {
        const std::uint64_t highest = ~std::uint64_t{0} >> (64 - 8 * integer_of_rank(false, rank).size);
        const bool fits_signed = !is_unsigned && reader.value <= highest / 2;
        if (fits_signed || ((is_unsigned || !is_decimal) && reader.value <= highest))
            return make_integer(work, integer_of_rank(fits_signed, rank), static_cast<std::int64_t>(reader.value));
    }
    return refuse(work, source, rule::invalid_literal);
}

constexpr word without_separators(workspace& work, word digits) {
    int first = 0;
    while (first < digits.size && digits.text[first] != '\'')
        ++first;
    if (first == digits.size) return digits;
    char* const kept = work.make_characters(digits.size);
    int size = 0;
    for (int k = 0; k < digits.size; ++k)
        if (digits.text[k] != '\'') kept[size++] = digits.text[k];
    return {kept, size};
}

/// The reader is past the digits of the significand.
constexpr node* floating_literal(workspace& work, const token& source, literal_reader& reader, bool has_exponent) {
    if (has_exponent && !reader.accept('-')) reader.accept('+');
    if (has_exponent && reader.read_digits(10) == 0) return refuse(work, source, rule::invalid_literal);
    const word digits = without_separators(work, {reader.spelling.text, reader.position});
    const bool is_float = reader.accept('f');
    node* const made = make_floating(work, is_float ? type_of<float> : type_of<double>, digits);
    if (!is_float && reader.accept('l')) made->written = written_as::long_double;
    return reader.is_done() ? made : refuse(work, source, rule::invalid_literal);
}

constexpr node* number_literal(workspace& work, const token& source) {
    if (source.size == 1)
        return make_integer(work, type_of<int>, work.text[source.offset - work.origin] - '0'); // saves steps
    literal_reader reader{work.spelling(source)};
    const bool starts_with_zero = reader.accept('0');
    unsigned base = 10;
    if (starts_with_zero && reader.accept('x'))
        base = 16;
    else if (starts_with_zero && reader.accept('b'))
        base = 2;
    else
        reader.position = 0;

    int digits = reader.read_digits(base);
    const bool has_point = base != 2 && reader.accept('.');
    if (has_point) digits += reader.read_digits(base);
    const bool has_exponent = base != 2 && reader.accept(base == 16 ? 'p' : 'e');
    if (digits == 0 || (base == 16 && has_point && !has_exponent)) return refuse(work, source, rule::invalid_literal);
    if (has_point || has_exponent) return floating_literal(work, source, reader, has_exponent);
    if (starts_with_zero && base == 10) {
        reader = {reader.spelling};
        reader.read_digits(8);
    }
    return integer_literal(work, source, reader, !starts_with_zero);
}

/// What a backslash and this letter stand for, or -1.
constexpr int simple_escape(char letter) {
    switch (letter) {
    case 'a': return '\a';
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'v': return '\v';
    case '\\':
    case '\'':
    case '"':
    case '?': return letter;
    default: return -1;
    }
}

constexpr node* character_literal(workspace& work, const token& source) {
    literal_reader reader{{work.spelling(source).text + 1, source.size - 2}};
    const char* const inside = reader.spelling.text;
    bool is_valid = true;
    if (!reader.accept('\\')) {
        reader.value = static_cast<unsigned char>(inside[reader.position++]);
    } else if (simple_escape(inside[1]) >= 0) {
        reader.value = static_cast<std::uint64_t>(simple_escape(inside[reader.position++]));
    } else {
        const bool is_hexadecimal = reader.accept('x');
        const int digits = reader.read_digits(is_hexadecimal ? 16 : 8);
        is_valid = digits > 0 && (is_hexadecimal || digits <= 3) && !reader.has_overflowed && reader.value < 256;
    }
    if (!is_valid || !reader.is_done()) return refuse(work, source, rule::invalid_literal);
    return make_integer(work, type_of<char>, wrapped(reader.value, type_of<char>));
}

} // namespace ndsafe::detail::front_end
