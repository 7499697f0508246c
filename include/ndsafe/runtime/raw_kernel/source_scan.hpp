#pragma once

#include <ndsafe/core/text.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

// Decides whether an OpenCL C kernel could tell that its range was run as several enqueues. In doubt, it could.
namespace ndsafe::detail {

inline std::string without_line_splices(std::string_view source) {
    std::string joined;
    for (std::size_t k = 0; k < source.size(); ++k) {
        const std::size_t next = source[k] == '\\' ? source.find_first_not_of(" \t\r", k + 1) : source.npos;
        if (next != source.npos && source[next] == '\n')
            k = next;
        else
            joined += source[k];
    }
    return joined;
}

/// The length of the comment or the quoted text that `rest` starts with, or 0.
inline std::size_t length_of_non_code(std::string_view rest) {
    if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    if (rest[0] != '"' && rest[0] != '\'') return 0;
    for (std::size_t k = 1; k < rest.size() && rest[k] != '\n'; k += rest[k] == '\\' ? 2U : 1U)
        if (rest[k] == rest[0]) return k + 1;
    return 0;
}

inline std::string only_code(std::string_view source) {
    const std::string joined = without_line_splices(source);
    std::string code;
    for (std::string_view rest = joined; !rest.empty();) {
        const std::size_t skipped = length_of_non_code(rest);
        code += skipped > 0 ? ' ' : rest[0];
        rest.remove_prefix(std::max<std::size_t>(skipped, 1));
    }
    return code;
}

inline bool reveals_the_enqueue(std::string_view word) {
    for (const std::string_view name :
         {"get_local_id", "get_local_size", "get_local_linear_id", "get_group_id", "get_num_groups", "get_global_size",
          "get_global_offset", "get_global_linear_id", "get_enqueued_local_size", "get_work_dim", "local", "__local",
          "barrier", "asm"})
        if (word == name) return true;
    for (const std::string_view part : {"work_group_", "sub_group", "__asm", "__builtin_amdgcn", "__nvvm"})
        if (word.find(part) != word.npos) return true;
    return false;
}

/// The first thing in `code` that reveals the enqueue or could hide something that does; empty if there is none.
inline std::string first_revealing_token(std::string_view code) {
    for (const std::string_view symbol : {"##", "%:", "??"})
        if (code.find(symbol) != code.npos) return std::string{symbol};
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (std::size_t start = code.find_first_of(letters); start != code.npos;) {
        const std::size_t end = code.find_first_not_of(letters, start);
        const std::string_view word = code.substr(start, end - start);
        if (word == "include" || word == "include_next" || word == "import" || word == "imacros") return "#include";
        if (reveals_the_enqueue(word)) return std::string{word};
        start = code.find_first_of(letters, end);
    }
    return {};
}

/// Why a program's kernels must run as one enqueue, as in "its source uses barrier"; empty if they need not.
inline std::string obstacle_to_splitting(std::string_view source, std::string_view options) {
    if (source.empty()) return "its source is not available";
    if (const std::string token = first_revealing_token(only_code(source)); !token.empty())
        return text("its source uses ", token);
    if (const std::string token = first_revealing_token(options); !token.empty())
        return text("its build options use ", token);
    return {};
}

} // namespace ndsafe::detail
