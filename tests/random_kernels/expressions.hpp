#pragma once

#include "patterns.hpp"

#include <support/random.hpp>

#include <ndsafe/core/text.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace random_kernels {

using ndsafe::detail::text;

struct integer_type {
    const char* name;
    int bits;
    bool is_signed;

    double reach() const { return std::ldexp(1, is_signed ? bits - 1 : bits); }
};

inline constexpr integer_type int_type{"int", 32, true}, long_type{"std::int64_t", 64, true};
inline constexpr integer_type integer_types[] = {int_type,
                                                 int_type,
                                                 long_type,
                                                 long_type,
                                                 {"unsigned", 32, false},
                                                 {"std::uint64_t", 64, false},
                                                 {"std::int8_t", 8, true},
                                                 {"std::uint8_t", 8, false},
                                                 {"short", 16, true}};

/// What a variable of a signed type, or an element of a view, holds at most.
inline constexpr double stored_reach = 1000;

/// An expression without effects. Its magnitude is at most `reach`, which is how signed overflow is kept out.
struct expression {
    std::string code;
    integer_type type = int_type;
    double reach = stored_reach;
};

/// A view, a local array or a tile, and the code for its size along each axis.
struct indexable {
    std::string opening;
    std::string closing;
    std::vector<std::string> sizes;
};

/// What the code at some place may name.
struct scope {
    std::vector<expression> values{};
    std::vector<expression> small_values{}; // coordinates, arguments and counters: the stuff of proofs
    std::vector<expression> variables{};    // which may be assigned
    std::vector<indexable> readable{};
    std::vector<indexable> writable{};
    std::vector<std::string> functions{};  // int(int64_t), without effects
    std::vector<std::string> procedures{}; // void(int&, int)
    patterns value_patterns{};
    patterns changes{};                 // statements that change an object
    std::vector<std::string> digests{}; // an int for each object, which shows its state
    std::vector<object_kind> object_kinds{};
    bool has_source = false;
    bool is_in_loop = false;
};

class expression_writer {
public:
    support::random_source random;
    scope visible;

    template <class T>
    const T& any_of(const std::vector<T>& choices) {
        return choices[random.bits() % choices.size()];
    }

    const integer_type& any_type() { return integer_types[random.bits() % std::size(integer_types)]; }

    expression value(int depth) {
        if (depth == 0) return random.one_in(2) || visible.values.empty() ? small(0) : any_of(visible.values);
        if (!visible.value_patterns.empty() && random.one_in(3)) return {filled(any_of(visible.value_patterns), 0)};
        switch (random.between(0, 9)) {
        case 0: return random_cast(value(depth - 1));
        case 1: return {element_of(any_of(visible.readable), depth - 1)};
        case 2:
            if (!visible.has_source) return small(depth);
            return {
                in_order({"source.", random.one_of({"clamped(", "value_or(7, "}), list({small(1), small(1)}), ")"})};
        case 3: return {text("int(", condition(depth - 1), ")"), int_type, 1};
        case 4: return visible.functions.empty() ? small(depth) : call(depth);
        default: return combine([&] { return value(depth - 1); });
        }
    }

    /// Made only of what the code generator can find bounds for.
    expression small(int depth) {
        if (depth > 0)
            return random.one_in(6) ? random_cast(small(depth - 1)) : combine([&] { return small(depth - 1); });
        return random.one_in(3) ? expression{text(random.between(0, 5)), int_type, 5} : any_of(visible.small_values);
    }

    std::string condition(int depth) {
        if (depth > 0 && random.one_in(3))
            return joined({condition(depth - 1), random.one_of({" && ", " || ", " && !"}), condition(depth - 1)});
        return joined({value(depth).code, random.one_of({" < ", " <= ", " == ", " != ", " > "}), value(0).code});
    }

    /// Mostly in bounds, so that some launches of a kernel fault and others do not.
    std::string element_of(const indexable& whole, int depth) {
        std::string code = whole.opening;
        for (const std::string& size : whole.sizes)
            code += text(code == whole.opening ? "" : ", ", coordinate(size, depth));
        return code + whole.closing;
    }

    /// The pattern with random code in its holes, whose integers are values of that depth.
    std::string filled(const std::string& pattern, int depth, int sort_depth = 2) {
        std::string code;
        for (std::size_t k = 0; k < pattern.size(); ++k)
            code += pattern[k] == '$' ? hole(pattern[++k], depth, sort_depth) : pattern.substr(k, 1);
        return code;
    }

    std::string fresh(const char* stem) { return text(stem, ++names_); }

    /// Whatever `write` declares is out of scope afterwards.
    template <class Write>
    std::string nested(Write write) {
        const scope outer = visible;
        std::string code = write();
        visible = outer;
        return code;
    }

    /// What may be stored in a variable or an element of that type.
    static std::string storable(const expression& stored, const integer_type& type) {
        return type.is_signed && type.bits >= 16 ? bounded(stored).code : stored.code;
    }

    static expression bounded(const expression& any) {
        return any.reach <= stored_reach ? any : expression{text("(", any.code, " % 997)"), promoted(any.type)};
    }

    // Braces fix the order in which random pieces are drawn, so a seed means the same under every compiler.
    static std::string in_order(std::initializer_list<std::string> pieces) {
        std::string code;
        for (const std::string& piece : pieces)
            code += piece;
        return code;
    }

    static std::string joined(std::initializer_list<std::string> pieces) { return text("(", in_order(pieces), ")"); }

private:
    std::string hole(char letter, int depth, int sort_depth) {
        switch (letter) {
        case 'i': return text("int(", bounded(value(depth)).code, ")");
        case 's': return text("int(", value(depth).code, " % 8)");
        case 'b': return condition(0);
        case 'k': return text(random.between(1, 5));
        case 't': return any_type().name;
        default: {
            const patterns& choices = sorts.at(letter);
            return filled(sort_depth <= 0 || random.one_in(4) ? choices.front() : any_of(choices), 0, sort_depth - 1);
        }
        }
    }

    static std::string list(std::initializer_list<expression> pair) {
        return text(pair.begin()[0].code, ", ", pair.begin()[1].code);
    }

    static integer_type promoted(const integer_type& type) { return type.bits < 32 ? int_type : type; }

    static integer_type common(const integer_type& left, const integer_type& right) {
        const integer_type a = promoted(left), b = promoted(right);
        return a.bits > b.bits || (a.bits == b.bits && !a.is_signed) ? a : b;
    }

    static expression cast(const expression& from, const integer_type& to) {
        const bool keeps_value = (to.is_signed || !from.type.is_signed) && from.reach < to.reach();
        return {text("static_cast<", to.name, ">(", from.code, ")"), to, keeps_value ? from.reach : to.reach()};
    }

    expression random_cast(const expression& from) { return cast(from, any_type()); }

    expression call(int depth) {
        const std::string callee = any_of(visible.functions);
        return {text(callee, "(", bounded(value(depth - 1)).code, ")")};
    }

    template <class Operand>
    expression combine(Operand operand) {
        expression a = operand(), b = operand();
        const integer_type type = common(a.type, b.type);
        if (type.is_signed && (a.reach + 1) * (b.reach + 1) >= type.reach() / 2) a = bounded(a), b = bounded(b);
        const double larger = std::max(a.reach, b.reach);
        const auto make = [&](const std::string& code, double reach) {
            return expression{code, type, type.is_signed ? reach : type.reach()};
        };
        const auto infix = [&](const char* sign, double reach) { return make(joined({a.code, sign, b.code}), reach); };
        switch (random.between(0, 10)) {
        case 0:
        case 1: return infix(" + ", a.reach + b.reach);
        case 2:
        case 3: return infix(" - ", a.reach + b.reach);
        case 4: return infix(" * ", a.reach * b.reach);
        case 5: return make(joined({a.code, random.one_of({" / ", " % "}), "(", b.code, " | 1)"}), a.reach);
        case 6: return infix(random.one_of({" & ", " | ", " ^ "}), 2 * larger);
        case 7:
            return {joined({a.code, random.one_of({" >> 1", " / 2", " % 3", " & 3"})}), promoted(a.type), a.reach + 3};
        case 8: return make(text("std::", random.one_of({"min<", "max<"}), type.name, ">(", list({a, b}), ")"), larger);
        case 9: return make(joined({condition(0), " ? ", cast(a, type).code, " : ", b.code}), larger);
        default: return make(text(type.is_signed ? "std::abs" : "", infix(" - ", 0).code), a.reach + b.reach);
        }
    }

    std::string coordinate(const std::string& size, int depth) {
        const std::string raw = (random.one_in(3) ? value(depth) : small(static_cast<int>(random.between(0, 2)))).code;
        const std::string last = text(size, random.one_in(30) ? "" : " - 1");
        switch (random.between(0, 11)) {
        case 0: return raw;
        case 1: return text("std::min<std::int64_t>(", raw, ", ", last, ")");
        case 2: return text(raw, " % ", size);
        case 3:
        case 4: return text("std::uint64_t(", raw, ") % ", size);
        case 5: return text(last, " - std::uint8_t(", raw, ") % ", size);
        default: return text("std::clamp<std::int64_t>(", raw, ", 0, ", last, ")");
        }
    }

    int names_ = 0;
};

} // namespace random_kernels
