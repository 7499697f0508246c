#pragma once

#include <ndsafe/core/cold.hpp>

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace ndsafe::detail {

/// A string or an integer on its way into `text`. It is trivial to make, so a call site compiles to very little.
class text_piece {
public:
    text_piece(const char* characters) : characters_{characters} {}
    text_piece(std::string_view characters) : characters_{characters} {}
    text_piece(const std::string& characters) : characters_{characters} {}

    template <std::integral Integer>
    text_piece(Integer number) : number_{static_cast<unsigned long long>(number)}, is_number_{true} {
        if constexpr (std::is_signed_v<Integer>) is_negative_ = number < 0;
    }
    text_piece(char) = delete; // would print as a number

    void append_to(std::string& result) const {
        if (is_negative_) result += '-';
        if (is_number_) result += std::to_string(is_negative_ ? 0 - number_ : number_);
        result += characters_;
    }

private:
    std::string_view characters_;
    unsigned long long number_ = 0;
    bool is_number_ = false;
    bool is_negative_ = false;
};

[[gnu::noinline]] inline std::string join_pieces(std::initializer_list<text_piece> pieces) {
    std::string result;
    for (const text_piece& piece : pieces)
        piece.append_to(result);
    return result;
}

NDSAFE_DETAIL_COLD_BEGIN

/// Concatenates strings and integers.
template <class... Pieces>
std::string text(const Pieces&... pieces) {
    return join_pieces({text_piece{pieces}...});
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail
