#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/runtime/raw_kernel/tokens.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

// Finds the brackets, and the functions and other declarations, of preprocessed OpenCL C.
NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::opencl_c {

/// Of tokens in an outline. No token that matters is at 0 or 1.
using positions = lean_vector<std::size_t>;

/// A declaration at the top level of a program.
struct declaration {
    std::size_t first = 0, end = 0;
    std::size_t body = 0;   // the opening brace, if it defines a function
    positions parameters{}; // their names, if it defines a function; 0 for one without
};

inline bool is_built_in_type(std::string_view name) {
    name = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (const std::string_view known : {"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long",
                                         "ulong", "half", "float", "double"})
        if (name == known) return true;
    return false;
}

class outline {
public:
    /// The declarations of one name, as indices into `declarations`.
    struct meaning {
        positions functions{}; // with or without a body
        positions others{};    // types and variables
        std::size_t bodies = 0;
        std::size_t last_body = 0;
    };

    outline(const tokens& code, symbol_table& symbols) : code_(2, symbols.make(";")) {
        code_.append(code.begin(), code.end());
        meanings_.resize(symbols.size());
        match_brackets();
        for (std::size_t k = 2; k < code_.size();)
            k = add_declaration(k);
    }

    lean_vector<declaration> declarations;
    positions unnamed; // the declarations whose names were not made out

    /// Past the end there are only semicolons.
    const token& operator[](std::size_t k) const { return code_[k < code_.size() ? k : 0]; }
    std::size_t size() const { return code_.size(); }
    std::size_t symbols() const { return meanings_.size(); }
    const meaning& meaning_of(const token& name) const { return meanings_[name.symbol]; }

    /// The position after a token, or after all of the brackets that it opens.
    std::size_t after(std::size_t k) const { return (k < code_.size() ? closers_[k] : k) + 1; }

    bool is_member(std::size_t k) const { return code_[k - 1].is_one_of({".", "->"}); }

    /// The parenthesis that opens the arguments, if the name at `k` is called; otherwise 0.
    std::size_t call_at(std::size_t k) const {
        std::size_t next = k + 1;
        while ((*this)[next].is(")") && code_[2 * k - next].is("("))
            ++next;
        return (*this)[next].is("(") ? next : 0;
    }

    /// Where each item starts in the list that the bracket at `open` starts.
    positions items_of(std::size_t open) const {
        positions starts;
        for (std::size_t k = open + 1; k < closers_[open]; k = after(k))
            if (k == open + 1 || code_[k - 1].is(",")) starts.push_back(k);
        return starts;
    }

private:
    static bool is_annotation(const token& name) {
        return name.is_one_of({"__attribute__", "__attribute", "_Pragma", "kernel_exec", "__kernel_exec"});
    }

    void match_brackets() {
        positions open;
        for (std::size_t k = 0; k < code_.size(); ++k) {
            closers_.push_back(k);
            if (code_[k].is_one_of({"(", "[", "{"})) open.push_back(k);
            if (open.size() > max_nesting)
                throw cannot_follow{text("its brackets nest more than ", max_nesting, " deep")};
            if (!code_[k].is_one_of({")", "]", "}"})) continue;
            if (open.empty()) throw cannot_follow{"its brackets do not match"};
            closers_[open.back()] = k;
            open.pop_back();
        }
        if (!open.empty()) throw cannot_follow{"its brackets do not match"};
    }

    positions parameters_in(std::size_t open) const {
        positions names = items_of(open);
        for (std::size_t& name : names)
            for (std::size_t k = std::exchange(name, 0); !code_[k].is(",") && k < closers_[open]; k = after(k))
                if (code_[k].is_name() && !is_annotation(code_[k])) name = k;
        return names;
    }

    /// Returns the position after the declaration that starts at `first`.
    std::size_t add_declaration(std::size_t first) {
        const outline& code = *this;
        const std::size_t number = declarations.size();
        declaration found{.first = first};
        std::size_t function = 0, k = first;
        bool is_named = false, is_value = false;
        for (; !code[k].is(";") && found.body == 0; k = after(k)) {
            if (code[k].is_one_of({"=", ","})) is_value = code[k].is("=");
            if (is_value) continue;
            if (code[k].is("{") && code[k - 1].is(")")) found.body = k;
            if (!code[k].is_name() || is_annotation(code[k]) || is_built_in_type(code[k].text)) continue;
            // In `real (name)(void)`, what comes before the parentheses is not the name.
            if (code[k + 1].is("(") && !code[after(k + 1)].is_one_of({"(", "["})) {
                meanings_[code[k].symbol].functions.push_back(number);
                function = k;
                is_named = true;
            } else if (code[k + 1].is_one_of({";", ",", "[", "{", "="}) &&
                       !code[k].is_one_of({"struct", "union", "enum"})) {
                meanings_[code[k].symbol].others.push_back(number);
                is_named = true;
            }
        }
        found.end = found.body != 0 ? k : k + 1;
        if (found.body != 0 && function != 0) {
            found.parameters = parameters_in(function + 1);
            ++meanings_[code[function].symbol].bodies;
            meanings_[code[function].symbol].last_body = number;
        }
        if (!is_named) unnamed.push_back(number);
        return declarations.push_back(std::move(found)).end;
    }

    tokens code_;
    positions closers_;             // of the bracket at each position; the position itself for any other token
    lean_vector<meaning> meanings_; // by symbol
};

} // namespace ndsafe::detail::opencl_c
NDSAFE_DETAIL_COLD_END
