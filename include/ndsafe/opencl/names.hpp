#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>

#include <bit>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// What OpenCL C calls a scalar. A bool is a byte.
inline std::string scalar_name(type_kind kind, index_t bytes) {
    if (kind == type_kind::floating) return bytes == 4 ? "float" : "double";
    const char* name = bytes == 1 ? "char" : bytes == 2 ? "short" : bytes == 4 ? "int" : "long";
    return text(kind == type_kind::signed_integer ? "" : "u", name);
}

/// Hands out identifiers that resemble the user's. Each ends in an underscore, as no keyword, built-in or macro of
/// OpenCL C does, nor any fixed name in our skeletons.
class name_pool {
public:
    std::string fresh(std::string_view hint) {
        std::string stem;
        for (const char c : hint) {
            const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
            if (is_letter || (!stem.empty() && ((c >= '0' && c <= '9') || c == '_'))) stem += c;
        }
        while (stem.ends_with('_'))
            stem.pop_back();
        if (stem.empty()) stem = "t";

        int& uses = uses_[stem];
        if (++uses == 1) return stem + '_';
        while (!uses_.emplace(text(stem, uses), 1).second)
            ++uses;
        return text(stem, uses, "_");
    }

private:
    std::map<std::string, int> uses_;
};

/// The unsigned type of this many bytes, which is a power of two up to 64.
inline const char* word_name(index_t bytes) {
    constexpr const char* names[] = {"uchar", "ushort", "uint", "uint2", "uint4", "uint8", "uint16"};
    return names[std::countr_zero(static_cast<std::size_t>(bytes))];
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
