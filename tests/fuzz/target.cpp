// The libFuzzer target. `run` builds and starts it.

#include "translate.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer picks the names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

// Few changes to single bytes leave a text valid, and only valid text reaches the code generator. So most mutations
// exchange whole pieces of one sort.

struct piece {
    std::size_t start;
    std::size_t size;
};

bool is_word(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// From `start` up to the first of `ends` that is outside any brackets opened on the way.
piece balanced_from(std::string_view text, std::size_t start, std::string_view ends) {
    std::size_t end = start;
    for (int open = 0; end < text.size(); ++end) {
        if (open == 0 && ends.find(text[end]) != std::string_view::npos) break;
        if (std::string_view{"([{"}.find(text[end]) != std::string_view::npos) ++open;
        if (std::string_view{")]}"}.find(text[end]) != std::string_view::npos && --open < 0) break;
    }
    return {start, end - start};
}

enum class sort : std::uint8_t { word, expression, statement };

piece pick(std::string_view text, sort wanted, std::minstd_rand& random) {
    std::size_t start = random() % text.size();
    if (wanted == sort::word) {
        while (start > 1 && is_word(text[start - 1]))
            --start;
        const std::string_view rest = text.substr(start);
        return {start, static_cast<std::size_t>(std::find_if_not(rest.begin(), rest.end(), is_word) - rest.begin())};
    }
    const std::size_t before = text.find_last_of(wanted == sort::expression ? "=([,?+*" : ";{", start);
    return balanced_from(text, before == std::string_view::npos ? 1 : before + 1,
                         wanted == sort::expression ? ";," : ";");
}

/// Puts a piece of `donor` in place of a piece of `text`, or beside a statement.
std::size_t graft(std::string text, std::string_view donor, std::uint8_t* result, std::size_t room, unsigned seed) {
    if (text.empty() || donor.empty()) return 0;
    std::minstd_rand random{seed};
    const auto wanted = static_cast<sort>(random() % 3);
    const piece old = pick(text, wanted, random), fresh = pick(donor, wanted, random);
    const std::string scion{donor.substr(fresh.start, fresh.size)};
    if (wanted == sort::statement && random() % 2 == 0)
        text.insert(old.start, scion + ";");
    else
        text.replace(old.start, old.size, scion);
    return text.copy(reinterpret_cast<char*>(result), room);
}

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

} // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    if (size == 0 || seed % 4 == 0) return LLVMFuzzerMutate(data, size, room);
    const std::string text{as_text(data, size)};
    return graft(text, text, data, room, seed);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size,
                                                 std::uint8_t* result, std::size_t room, unsigned seed) {
    return graft(std::string{as_text(first, first_size)}, as_text(second, second_size), result, room, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz::translate(as_text(data, size));
    return 0;
}
// NOLINTEND(readability-identifier-naming)
