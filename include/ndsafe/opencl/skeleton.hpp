#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

struct hole {
    std::string_view name;
    text_piece filling;
};

inline std::string filling_of(std::string_view name, std::initializer_list<hole> holes) {
    for (const hole& candidate : holes)
        if (candidate.name == name) return text(candidate.filling);
    throw std::logic_error{text("nothing fills the hole $", name)};
}

/// Replaces each `$name` in a piece of OpenCL C with `lookup(name)`. A name is lower-case letters and underscores.
/// A filling of several lines is indented like the line that it lands in, and a line that ends up blank is dropped.
template <class Lookup>
std::string fill_with_lookup(std::string_view skeleton, const Lookup& lookup) {
    std::string result;
    std::size_t line_start = 0;
    bool line_has_hole = false;
    for (std::size_t k = skeleton.starts_with('\n') ? 1 : 0; k < skeleton.size();) {
        if (skeleton[k] == '\n') {
            const bool is_blank = result.find_first_not_of(' ', line_start) == std::string::npos;
            if (is_blank) result.resize(line_start);
            if (!is_blank || !line_has_hole) result += '\n';
            line_start = result.size();
            line_has_hole = false;
            ++k;
        } else if (skeleton[k] != '$') {
            result += skeleton[k++];
        } else {
            const std::string_view rest = skeleton.substr(k + 1);
            const std::string_view name = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
            std::string filling = lookup(name);
            if (filling.ends_with('\n')) filling.pop_back();
            const std::size_t text_start = result.find_first_not_of(' ', line_start);
            const std::size_t indent = (text_start == std::string::npos ? result.size() : text_start) - line_start;
            for (const char c : filling) {
                result += c;
                if (c == '\n') result.append(indent, ' ');
            }
            line_has_hole = true;
            k += 1 + name.size();
        }
    }
    return result;
}

inline std::string fill(std::string_view skeleton, std::initializer_list<hole> holes) {
    return fill_with_lookup(skeleton, [&](std::string_view name) { return filling_of(name, holes); });
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
