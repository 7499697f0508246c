#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/literals.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/word.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

namespace ndsafe::detail::front_end {

/// Checks a format against its arguments, and respells it as one literal that OpenCL C reads as C++ does.
class format_checker {
public:
    constexpr format_checker(workspace& work, int offset, node_list arguments)
        : work_{work}, offset_{offset}, arguments_{arguments} {}

    /// `format` is what stands between the quotes.
    constexpr node* run(word format) {
        next_ = format.text;
        end_ = format.text + format.size;
        respelled_ = work_.make_characters(2 * format.size + 2);
        respelled_[size_++] = '"';
        while (next_ != end_ && !work_.has_failed())
            copy_piece();
        respelled_[size_++] = '"';
        if (arguments_.count > 0)
            work_.fail_at(offset_, rule::wrong_argument_count, "the format",
                          numbers(values_.count, values_.count + arguments_.count));
        node* const literal = make_statement(work_, node_kind::string_literal);
        literal->spelling = word{respelled_, size_}.view();
        literal->offset = offset_;
        literal->next = values_.first;
        return with_effects(make_statement(work_, node_kind::print, literal));
    }

private:
    constexpr char peek() const { return next_ == end_ ? '\0' : *next_; }
    constexpr void copy() { respelled_[size_++] = *next_++; }

    static constexpr bool is_one_of(char character, word choices) {
        for (int k = 0; k < choices.size; ++k)
            if (choices.text[k] == character) return true;
        return false;
    }

    constexpr void refuse_from(const char* start, rule broken, const mismatch& details = {}) {
        // The format is a copy that does not outlive constant evaluation, so the subject must be in the text.
        work_.fail_at(offset_, broken, find_in_text({start, static_cast<int>(next_ - start) + (next_ == end_ ? 0 : 1)}),
                      details);
    }

    constexpr word find_in_text(word piece) const {
        for (int start = offset_; start + piece.size <= work_.end->offset; ++start)
            if (word{work_.text + (start - work_.origin), piece.size} == piece)
                return {work_.text + (start - work_.origin), piece.size};
        return "%";
    }

    constexpr void copy_piece() {
        const char* const start = next_;
        if (*start == '?') respelled_[size_++] = '\\'; // or two of them could start a trigraph
        if (static_cast<unsigned char>(*start) < ' ' && *start != '\t')
            refuse_from(start, rule::format_is_not_supported);
        copy();
        if (*start == '%' && peek() != '%')
            copy_conversion(start);
        else if (*start == '%' || (*start == '\\' && simple_escape(peek()) >= 0))
            copy();
        else if (*start == '\\')
            refuse_from(start, rule::format_is_not_supported);
    }

    constexpr void copy_conversion(const char* start) {
        while (is_one_of(peek(), "-+ #0"))
            copy();
        while (is_digit(peek()))
            copy();
        if (peek() == '.') copy();
        while (is_digit(peek()))
            copy();
        const bool is_long = is_one_of(peek(), "lzjt");
        if (is_long && *next_++ == 'l' && peek() == 'l') ++next_;
        const bool is_floating = is_one_of(peek(), "fFeEgGaA");
        if (!is_floating && !is_one_of(peek(), "diouxX") && (is_long || peek() != 'c')) {
            refuse_from(start, rule::format_is_not_supported);
            return;
        }
        take_value(start, is_floating, is_long);
        if (is_long && !is_floating) respelled_[size_++] = 'l';
        copy();
    }

    constexpr void take_value(const char* start, bool is_floating, bool is_long) {
        if (arguments_.count == 0) {
            work_.fail_at(offset_, rule::wrong_argument_count, "the format", numbers(values_.count + 1, values_.count));
            return;
        }
        node* const value = typed_value_of(work_, arguments_.pop());
        const type& of = *value->of;
        if (is_floating ? of.kind == type_kind::floating : is_integral(of) && (of.size == 8) == is_long)
            values_.push(convert_scalar(work_, value, is_floating ? type_of<double> : promoted(of)));
        else
            refuse_from(start, rule::format_does_not_match_argument, given(of));
    }

    workspace& work_;
    int offset_;
    node_list arguments_;
    node_list values_{};
    const char* next_ = nullptr;
    const char* end_ = nullptr;
    char* respelled_ = nullptr;
    int size_ = 0;
};

} // namespace ndsafe::detail::front_end
