#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/runtime/raw_kernel/tokens.hpp>

#include <cstddef>
#include <cstring>
#include <utility>

// Expands the macros of OpenCL C.
NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::opencl_c {

/// The most tokens that the macros of one source may read and write between them.
inline constexpr std::size_t max_expansion = std::size_t{1} << 20U;

class macro_table {
public:
    explicit macro_table(symbol_table& symbols) : symbols_{symbols} {}

    /// `line` is a #define with a name, or an #undef.
    void obey(const tokens& line) {
        const token variadic = symbols_.make("__VA_ARGS__");
        macros_.resize(symbols_.size());
        parameter_numbers_.resize(symbols_.size());
        macro& made = macros_[line[2].symbol] = {.is_defined = line[1].is("define")};
        std::size_t k = 3;
        tokens parameters;
        made.takes_arguments = k < line.size() && line[k].is("(") && !line[k].follows_space;
        if (made.takes_arguments) {
            for (++k; k < line.size() && !line[k].is(")"); ++k) {
                made.is_variadic = line[k].is("...");
                if (line[k].is_name()) parameters.push_back(line[k]);
                if (made.is_variadic && !line[k - 1].is_name()) parameters.push_back(variadic);
            }
            ++k;
        }
        for (const token& parameter : parameters)
            parameter_numbers_[parameter.symbol] = ++made.parameters;
        for (; k < line.size(); ++k) {
            made.body.push_back(line[k]);
            made.parameter_numbers.push_back(parameter_numbers_[line[k].symbol]);
        }
        for (const token& parameter : parameters)
            parameter_numbers_[parameter.symbol] = 0;
    }

    /// Appends the expansion of `input` to `output`.
    void expand(const tokens& input, tokens& output, std::size_t depth = 0) {
        if (depth > max_nesting) throw cannot_follow{text("its macros nest more than ", max_nesting, " deep")};
        tokens pending; // the next is last
        push_in_front(input, pending);
        while (has_next(pending)) {
            token name = take(pending);
            macro* const called = name.is_final ? nullptr : macro_named(name);
            if (called == nullptr || (called->takes_arguments && !(has_next(pending) && pending.back().is("(")))) {
                output.push_back(name);
                continue;
            }
            const tokens replacement = substitute(*called, take_arguments(*called, pending), depth);
            called->is_expanding = name.ends_macro = true;
            pending.push_back(name);
            push_in_front(replacement, pending);
        }
    }

private:
    struct macro {
        bool is_defined = false;
        bool takes_arguments = false;
        bool is_variadic = false;
        bool is_expanding = false;
        std::size_t parameters = 0;
        tokens body{};
        lean_vector<std::size_t> parameter_numbers{}; // for each token of the body: from 1, or 0 for no parameter
    };

    macro* macro_named(const token& name) {
        return name.symbol < macros_.size() && macros_[name.symbol].is_defined ? &macros_[name.symbol] : nullptr;
    }

    void spend(std::size_t work) {
        spent_ += work;
        if (spent_ > max_expansion) throw cannot_follow{text("its macros take more than ", max_expansion, " tokens")};
    }

    static void push_in_front(const tokens& input, tokens& pending) {
        for (std::size_t k = input.size(); k-- > 0;)
            pending.push_back(input[k]);
    }

    bool has_next(tokens& pending) {
        for (; !pending.empty() && pending.back().ends_macro; pending.pop_back())
            macros_[pending.back().symbol].is_expanding = false;
        return !pending.empty();
    }

    token take(tokens& pending) {
        token next = pending.back();
        pending.pop_back();
        const macro* const named = macro_named(next);
        if (named != nullptr && named->is_expanding) next.is_final = true;
        return next;
    }

    lean_vector<tokens> take_arguments(const macro& called, tokens& pending) {
        if (!called.takes_arguments) return {};
        spend(called.parameters);
        lean_vector<tokens> arguments(1);
        pending.pop_back();
        for (std::size_t depth = 0; has_next(pending); spend(1)) {
            const token next = take(pending);
            if (next.is(")") && depth-- == 0) {
                arguments.resize(called.parameters);
                return arguments;
            }
            if (next.is("(")) ++depth;
            if (next.is(",") && depth == 0 && !(called.is_variadic && arguments.size() == called.parameters))
                arguments.push_default();
            else
                arguments.back().push_back(next);
        }
        throw cannot_follow{"its source has a directive among the arguments of a macro"};
    }

    tokens substitute(const macro& called, const lean_vector<tokens>& arguments, std::size_t depth) {
        const tokens& body = called.body;
        tokens result;
        std::size_t paste_start = 0; // where the operands that are being pasted together begin in the result
        for (std::size_t k = 0; k < body.size(); ++k) {
            if (body[k].is("__VA_OPT__")) throw cannot_follow{"its source uses __VA_OPT__"};
            const bool follows_paste = k > 0 && body[k - 1].is("##");
            const bool is_pasted = follows_paste || (k + 1 < body.size() && body[k + 1].is("##"));
            const std::size_t start = result.size(), number = called.parameter_numbers[k];
            if (body[k].is("##")) continue;
            if (!follows_paste) paste_start = start;

            tokens piece;
            if (called.takes_arguments && body[k].is("#")) {
                piece.push_back(symbols_.make("\"\"")); // what a string says does not matter
                ++k;
            } else if (number == 0) {
                piece.push_back(body[k]);
            } else if (is_pasted) {
                piece = arguments[number - 1];
            } else {
                spend(arguments[number - 1].size());
                expand(arguments[number - 1], piece, depth + 1);
            }
            spend(piece.size() + 1);

            // `, ## __VA_ARGS__` pastes nothing.
            const bool joins = start > paste_start && !piece.empty() && !result.back().is(",");
            if (joins) result.back() = paste(result.back(), piece.front());
            for (std::size_t j = joins ? 1 : 0; j < piece.size(); ++j)
                result.push_back(piece[j]);
        }
        return result;
    }

    token paste(const token& left, const token& right) {
        // The driver's own macros have not been expanded here, so the driver may make another name.
        for (const token& operand : {left, right})
            if (operand.starts_with("CL_") ||
                (operand.starts_with("__") && std::string_view{operand.text}.ends_with("__")))
                throw cannot_follow{text("its source pastes ", operand.text, " into a name")};
        spend((std::strlen(left.text) + std::strlen(right.text)) / 8);
        return symbols_.make(text(left.text, right.text));
    }

    symbol_table& symbols_;
    lean_vector<macro> macros_;                  // by symbol
    lean_vector<std::size_t> parameter_numbers_; // by symbol, of the macro that is being defined
    std::size_t spent_ = 0;
};

} // namespace ndsafe::detail::opencl_c
NDSAFE_DETAIL_COLD_END
