#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <map>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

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

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
