#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/runtime/raw_kernel/macros.hpp>
#include <ndsafe/runtime/raw_kernel/tokens.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

// Turns OpenCL C and its build options into the tokens that the compiler sees.
NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::opencl_c {

/// Builds a text as the source was built, and gives the names of its kernels, separated by semicolons.
using kernel_lister = std::function<std::string(const std::string& source)>;

struct preprocessed {
    tokens code{};
    std::string doubt{}; // why there may be more to the program than `code`; empty if there is not
};

/// Splits at spaces that are not in quotes, and drops the quotes.
inline lean_vector<std::string> split_options(std::string_view options) {
    lean_vector<std::string> words(1);
    char quote = 0;
    for (const char c : options) {
        if (quote == 0 ? c == '"' || c == '\'' : c == quote)
            quote = quote == 0 ? c : '\0';
        else if (quote != 0 || std::strchr(" \t\r\n", c) == nullptr)
            words.back() += c;
        else if (!words.back().empty())
            words.push_default();
    }
    return words;
}

inline bool is_directive(const tokens& line, std::initializer_list<const char*> names) {
    return line.size() > 1 && line[0].is("#") && line[1].is_one_of(names);
}

inline bool opens_condition(const tokens& line) {
    return is_directive(line, {"if", "ifdef", "ifndef"});
}

inline bool starts_branch(const tokens& line) {
    return opens_condition(line) || is_directive(line, {"elif", "elifdef", "elifndef", "else"});
}

inline bool changes_macro(const tokens& line) {
    return line.size() > 2 && is_directive(line, {"define", "undef"});
}

inline bool includes_file(const tokens& line) {
    return is_directive(line, {"include", "include_next", "import"});
}

/// Gives 1 for each line that starts a branch which is compiled. Only the driver knows the macros that it defines
/// itself, so it is asked: it builds the directives alone, with an empty kernel in each branch.
inline std::string branches_taken(const lean_vector<tokens>& lines, const kernel_lister& kernels_in) {
    constexpr std::string_view prefix = "ndsafe_line_";
    std::string taken(lines.size(), 0), probe = "__kernel void ndsafe_probe(void) {}\n";
    if (std::none_of(lines.begin(), lines.end(), starts_branch)) return taken;
    for (std::size_t k = 0; k < lines.size(); ++k) {
        const tokens& line = lines[k];
        if (!starts_branch(line) && !changes_macro(line) && !includes_file(line) && !is_directive(line, {"endif"}))
            continue;
        for (const token& each : line)
            probe += text(each.follows_space ? " " : "", each.text);
        probe += starts_branch(line) ? text("\n__kernel void ", prefix, k, "(void) {}\n") : "\n";
    }
    const std::string names = kernels_in(probe);
    for (std::size_t at = names.find(prefix); at != names.npos; at = names.find(prefix, at + 1)) {
        const std::size_t line = std::strtoul(names.c_str() + at + prefix.size(), nullptr, 10);
        if (line < taken.size()) taken[line] = 1;
    }
    return taken;
}

/// Obeys -D and -U. Returns a doubt if another option may bring in text, or change the language.
inline std::string obey_options(std::string_view options, symbol_table& symbols, macro_table& macros) {
    const lean_vector<std::string> words = split_options(options);
    std::string doubt;
    for (std::size_t k = 0; k < words.size(); ++k) {
        const std::string_view word = words[k];
        for (const char* opaque : {"-i", "--", "-X", "-Wp", "-x", "@", "-cl-std=CLC++", "-cl-std=clc++"})
            if (word.starts_with(opaque)) doubt = text("its build options have ", word);
        if (!word.starts_with("-D") && !word.starts_with("-U")) continue;
        const std::string_view setting = word.size() == 2 && k + 1 < words.size() ? words[++k] : word.substr(2);
        const std::size_t equals = setting.find('=');
        const std::string directive = text(word[1] == 'D' ? "#define " : "#undef ", setting.substr(0, equals), " ",
                                           equals == setting.npos ? "1" : setting.substr(equals + 1));
        for (const tokens& line : split_into_lines(directive, symbols))
            if (changes_macro(line)) macros.obey(line);
    }
    return doubt;
}

inline preprocessed preprocess(std::string_view source, std::string_view options, symbol_table& symbols,
                               const kernel_lister& kernels_in) {
    if (source.find("pop_macro") != source.npos) throw cannot_follow{"its source uses pop_macro"};
    macro_table macros{symbols};
    preprocessed result{.doubt = obey_options(options, symbols, macros)};
    const lean_vector<tokens> lines = split_into_lines(source, symbols);
    const std::string taken = branches_taken(lines, kernels_in);

    tokens unexpanded;
    std::string is_compiled(1, 1); // the whole source, then each branch that is open
    for (std::size_t k = 0; k < lines.size(); ++k) {
        const tokens& line = lines[k];
        if (opens_condition(line)) is_compiled.push_back(0);
        if (starts_branch(line)) is_compiled.back() = taken[k];
        if (is_directive(line, {"endif"}) && is_compiled.size() > 1) is_compiled.pop_back();
        if (is_compiled.back() == 0) continue;
        if (includes_file(line)) result.doubt = "its source uses #include";
        if (!line[0].is("#")) unexpanded.append(line.begin(), line.end());
        if (!changes_macro(line)) continue;
        macros.expand(unexpanded, result.code);
        unexpanded.clear();
        macros.obey(line);
    }
    macros.expand(unexpanded, result.code);
    return result;
}

} // namespace ndsafe::detail::opencl_c
NDSAFE_DETAIL_COLD_END
