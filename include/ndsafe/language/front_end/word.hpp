#pragma once

#include <cstddef>
#include <string_view>

namespace ndsafe::detail::front_end {

/// A run of characters. It stands in for `std::string_view`, which takes ten times the steps in constant evaluation.
struct word {
    const char* text = "";
    int size = 0;

    constexpr word() = default;
    constexpr word(const char* first, int count) : text{first}, size{count} {}
    constexpr explicit word(std::string_view view) : text{view.data()}, size{static_cast<int>(view.size())} {}

    template <std::size_t Size>
    constexpr word(const char (&literal)[Size]) : text{literal}, size{static_cast<int>(Size) - 1} {}

    constexpr std::string_view view() const { return {text, static_cast<std::size_t>(size)}; }

    constexpr bool operator==(const word& other) const {
        if (size != other.size) return false;
        int k = 0;
        while (k < size && text[k] == other.text[k])
            ++k;
        return k == size;
    }

    /// What is left before `suffix`, or nothing if this does not end with it.
    constexpr word without_suffix(const word& suffix) const {
        const int rest = size - suffix.size;
        return rest > 0 && word{text + rest, suffix.size} == suffix ? word{text, rest} : word{};
    }
};

} // namespace ndsafe::detail::front_end
