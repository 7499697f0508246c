#pragma once

#include "random.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <utility>
#include <vector>

// Random functions in the kernel language, each with its meaning in exact integers. That follows C++20's rules and
// shares no code with the library, so it is an oracle for both results and faults.

namespace support::exact {

__extension__ using number = __int128;

struct integer_type {
    int bits = 32;
    bool is_signed = true;

    number lowest() const { return is_signed ? -(number{1} << (bits - 1)) : 0; }
    number highest() const { return lowest() + (number{1} << bits) - 1; }
    bool holds(number value) const { return value >= lowest() && value <= highest(); }
    number wrapped(number value) const { return ((value - lowest()) & ((number{1} << bits) - 1)) + lowest(); }
    std::string name() const { return (is_signed ? "int" : "uint") + std::to_string(bits) + "_t"; }
    integer_type promoted() const { return bits < 32 ? integer_type{} : *this; }
};

inline integer_type common_type(integer_type a, integer_type b) {
    a = a.promoted();
    b = b.promoted();
    if (a.bits != b.bits) return a.bits > b.bits ? a : b;
    return {a.bits, a.is_signed && b.is_signed};
}

inline std::string digits(number value) {
    return value < 0 ? std::to_string(static_cast<std::int64_t>(value))
                     : std::to_string(static_cast<std::uint64_t>(value));
}

/// What C++ leaves undefined, in the two parts of a message that stand around the function's name.
struct fault {
    std::string kind, operation;
};

/// A loop has gone on for too long to be worth running.
struct too_long {};

struct returned {};

/// The parameters `a`, `b`, `x`, `n` and `m`, then the variables, and the floating parameter `r`.
struct state {
    std::array<number, 12> values{};
    double real = 0;
    int turns = 0;
};

struct integer {
    std::string text;
    integer_type of;
    std::function<number(state&)> value;
};

struct real {
    std::string text;
    bool is_float;
    std::function<double(state&)> value;
};

struct statement {
    std::string text;
    std::function<void(state&)> run;
};

inline number checked(number exact, integer_type of, const std::string& operation) {
    if (of.is_signed && !of.holds(exact)) throw fault{"signed overflow", operation + " does not fit in " + of.name()};
    return of.wrapped(exact);
}

/// `op` is C++'s, and the operands have been converted.
inline number apply(const std::string& op, number a, number b, integer_type of) {
    const std::string operation = digits(a) + " " + op + " " + digits(b);
    if ((op == "<<" || op == ">>") && (b < 0 || b >= of.bits))
        throw fault{"shift out of range", operation + " needs a count from 0 to " + std::to_string(of.bits - 1)};
    if (op == "<<") return of.wrapped(static_cast<std::uint64_t>(a) << static_cast<unsigned>(b));
    if (op == ">>") return a >> static_cast<unsigned>(b);
    if (op == "&") return a & b;
    if (op == "%") return a % b;
    if (op == "*" && !of.is_signed) return of.wrapped(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
    return checked(op == "+" ? a + b : op == "-" ? a - b : a * b, of, operation);
}

inline number truncated(double value, bool is_float, integer_type to) {
    if (std::abs(value) < 1e30 && to.holds(static_cast<number>(value))) return static_cast<number>(value);
    std::array<char, 40> shown{};
    static_cast<void>(std::snprintf(shown.data(), shown.size(), "%.*g", is_float ? 9 : 17, value));
    throw fault{"conversion out of range",
                (std::isnan(value) ? "nan" : shown.data()) + (" does not fit in " + to.name())};
}

class function_writer {
public:
    explicit function_writer(random_source& random) : random_{random} {
        std::vector<statement> steps;
        std::string digest = "std::uint64_t{0}";
        for (std::size_t k = 0; k < variables; ++k) {
            steps.push_back(declare(any_type()));
            digest = "(" + digest + ") * 31U + static_cast<std::uint64_t>(" + known_.back().text + ")";
        }
        digest_ = digest;
        for (int k = 0; k < 3; ++k)
            steps.push_back(any_statement(2));
        body_ = in_order(steps);
    }

    std::string text() const {
        return "[](std::int64_t a, std::int64_t b, nd::index_t x, int n, std::int64_t m, double r) -> std::uint64_t "
               "{\n" +
               body_.text + "return " + digest_ + ";\n}";
    }

    /// Throws `fault` or `too_long`.
    std::uint64_t result(state given) const {
        try {
            body_.run(given);
        } catch (const returned&) { // NOLINT(bugprone-empty-catch): an early return gives the same digest
        }
        std::uint64_t digest = 0;
        for (std::size_t k = 0; k < variables; ++k)
            digest = digest * 31 + static_cast<std::uint64_t>(given.values.at(parameters + k));
        return digest;
    }

    /// A number at which some operation on some type begins to fail, or one beside that.
    static number edge(random_source& random) {
        const number power = random.one_in(6)
                                 ? random.one_of<number>({46341, 3037000500, 715827883})
                                 : number{1} << random.one_of({5, 6, 7, 8, 15, 16, 30, 31, 31, 31, 32, 62, 63, 63});
        return (random.one_in(2) ? power : -power) + random.between(-2, 1);
    }

private:
    static constexpr std::size_t parameters = 5, variables = 3;

    integer_type any_type() { return {random_.one_of({8, 16, 32, 32, 32, 32, 64, 64}), !random_.one_in(5)}; }

    static integer named(const std::string& name, integer_type of, std::size_t slot) {
        return {name, of, [slot](state& s) { return s.values.at(slot); }};
    }

    static integer cast(const integer& from, integer_type to) {
        return {"static_cast<std::" + to.name() + ">(" + from.text + ")", to,
                [from, to](state& s) { return to.wrapped(from.value(s)); }};
    }

    static integer literal(number value, integer_type of) {
        const number bits = integer_type{64, false}.wrapped(value);
        if (value >= 0 && value <= 1000) return {digits(value), {}, [value](state&) { return value; }};
        return cast({digits(bits) + "ULL", {64, false}, [bits](state&) { return bits; }}, of);
    }

    static integer binary(const std::string& op, const integer& a, const integer& b) {
        const bool shifts = op == "<<" || op == ">>";
        const integer_type of = shifts ? a.of.promoted() : common_type(a.of, b.of);
        return {"(" + a.text + " " + op + " " + b.text + ")", of, [=](state& s) {
                    const number left = of.wrapped(a.value(s)), right = b.value(s);
                    return apply(op, left, shifts ? right : of.wrapped(right), of);
                }};
    }

    static integer compared(const std::string& op, const integer& a, const integer& b) {
        return {a.text + " " + op + " " + b.text, {}, [=, of = common_type(a.of, b.of)](state& s) -> number {
                    const number left = of.wrapped(a.value(s)), right = of.wrapped(b.value(s));
                    return (left == right ? op.size() == 2 : (left < right) == (op[0] == '<')) ? 1 : 0;
                }};
    }

    static integer negated(const integer& a, bool only_if_negative) {
        const std::string name = only_if_negative ? "std::abs" : "-";
        return {"(" + name + "(" + a.text + "))", a.of.promoted(), [=](state& s) {
                    const number value = a.value(s);
                    if (only_if_negative && value >= 0) return value;
                    return checked(-value, a.of.promoted(), name + "(" + digits(value) + ")");
                }};
    }

    integer any_name() { return known_[random_.bits() % known_.size()]; }

    integer leaf() {
        if (random_.one_in(4)) return literal(random_.one_in(5) ? edge(random_) : random_.between(-2, 9), any_type());
        return random_.one_in(3) ? cast(any_name(), any_type()) : any_name();
    }

    integer any_integer(int depth) {
        if (depth == 0) return leaf();
        const integer a = any_integer(depth - 1);
        switch (random_.between(0, 11)) {
        case 0: return cast(a, any_type());
        case 1: return negated(a, a.of.is_signed && random_.one_in(2));
        case 2: return binary(random_.one_of({"&", "%"}), a, literal(random_.one_of({7, 63, 255}), {}));
        case 3: {
            const integer count =
                random_.one_in(2) ? leaf() : binary("&", leaf(), literal(random_.one_of({31, 63}), {}));
            return binary(random_.one_of({"<<", ">>"}), a, count);
        }
        case 4:
        case 5: return from_real();
        default: {
            const integer b = any_integer(depth - 1);
            return binary(random_.one_of({"+", "-", "*"}), a, b);
        }
        }
    }

    integer from_real() {
        const real from = any_real(2);
        if (random_.one_in(4))
            return {"std::llround(" + from.text + ")", {64, true}, [from](state& s) {
                        return truncated(std::round(from.value(s)), from.is_float, {64, true});
                    }};
        const integer_type to = any_type();
        return {"static_cast<std::" + to.name() + ">(" + from.text + ")", to,
                [from, to](state& s) { return truncated(from.value(s), from.is_float, to); }};
    }

    /// Each operation is exact or correctly rounded, so a device and the host agree to the bit.
    real any_real(int depth) {
        if (depth == 0) return real_leaf();
        const real a = any_real(depth - 1);
        const std::int64_t kind = random_.between(0, 7);
        // std::min and std::max have bounds of their own. PoCL 3.1 drops the `fmin` of `fmin(c < x ? c : x, c)`, even
        // in plain OpenCL C, and so gives NaN where `x` is.
        const double bound = kind == 2 || kind == 3
                                 ? random_.one_of({0.75, 1.0, 128.0, 255.5, 32767.0, 2147483520.0})
                                 : random_.one_of({0.0, 2.0, 127.5, 255.0, 256.0, 32768.0, 2147483648.0});
        const std::string constant = std::to_string(bound) + (a.is_float ? "f" : "");
        const auto with = [&](const std::string& before, const std::string& after, auto f) {
            return real{before + a.text + after, a.is_float, [a, f](state& s) {
                            const double exact = f(a.value(s));
                            return a.is_float ? double{static_cast<float>(exact)} : exact;
                        }};
        };
        switch (kind) {
        case 0: return with("std::fmin(", ", " + constant + ")", [=](double v) { return std::fmin(v, bound); });
        case 1: return with("std::fmax(", ", -" + constant + ")", [=](double v) { return std::fmax(v, -bound); });
        case 2: return with("std::min(", ", " + constant + ")", [=](double v) { return std::min(v, bound); });
        case 3: return with("std::max(-" + constant + ", ", ")", [=](double v) { return std::max(-bound, v); });
        case 4: return with("std::floor(", ")", [](double v) { return std::floor(v); });
        case 5: return with("(", " + " + constant + ")", [=](double v) { return v + bound; });
        case 6: return with("(", " * 2)", [](double v) { return v * 2; });
        default: return with("std::fabs(", ")", [](double v) { return std::fabs(v); });
        }
    }

    real real_leaf() {
        const bool is_float = random_.one_in(2);
        const integer whole = cast(any_name(), {random_.one_of({8, 16, 32}), random_.one_in(2)});
        const bool is_whole = random_.one_in(2);
        return {(is_float ? "float(" : "double(") + (is_whole ? whole.text : "r") + ")", is_float, [=](state& s) {
                    const double value = is_whole ? static_cast<double>(whole.value(s)) : s.real;
                    return is_float ? double{static_cast<float>(value)} : value;
                }};
    }

    integer any_test(const integer& subject) {
        const integer limit = any_integer(random_.one_in(4) ? 1 : 0);
        const integer first = compared(random_.one_of({"<", "<=", ">", ">="}), subject, limit);
        if (!random_.one_in(3)) return first;
        const integer second = any_test(any_name());
        const bool is_and = random_.one_in(2);
        return {first.text + (is_and ? " && (" : " || (") + second.text + ")", {}, [=](state& s) {
                    const number left = first.value(s);
                    return (left != 0) == is_and ? second.value(s) : left;
                }};
    }

    statement declare(integer_type of) {
        const integer first = cast(any_integer(1), of);
        const std::size_t slot = known_.size();
        known_.push_back(named("v" + std::to_string(slot), of, slot));
        return {"auto " + known_.back().text + " = " + first.text + ";\n",
                [first, slot](state& s) { s.values.at(slot) = first.value(s); }};
    }

    /// `op=` with a right side, or else `++` or `--`.
    statement update(std::size_t slot, const std::string& op, const integer* right) const {
        const integer changed =
            cast(binary(op, known_[slot], right != nullptr ? *right : literal(1, {})), known_[slot].of);
        return {right != nullptr ? known_[slot].text + " " + op + "= " + right->text : op + op + known_[slot].text,
                [changed, slot](state& s) { s.values.at(slot) = changed.value(s); }};
    }

    statement any_update(std::size_t slot) {
        const integer right = any_integer(static_cast<int>(random_.between(0, 2)));
        statement made = random_.one_in(3) ? update(slot, random_.one_of({"+", "-"}), nullptr)
                                           : update(slot, random_.one_of({"+", "-", "*"}), &right);
        made.text += ";\n";
        return made;
    }

    static statement in_order(const std::vector<statement>& steps) {
        std::string text;
        for (const statement& step : steps)
            text += step.text;
        return {text, [steps](state& s) {
                    for (const statement& step : steps)
                        step.run(s);
                }};
    }

    static statement loop(const std::string& head, const integer& test, const statement& body, const statement& step) {
        return {head + " {\n" + body.text + "}\n", [=](state& s) {
                    for (; test.value(s) != 0; step.run(s)) {
                        if (++s.turns > 100) throw too_long{};
                        body.run(s);
                    }
                }};
    }

    statement counted_loop(int depth) {
        const std::size_t slot = known_.size();
        const bool rises = !random_.one_in(3);
        const integer limit = any_name(), stride = literal(random_.between(1, 3), {});
        const integer_type of{random_.one_of({32, 32, 64}), true};
        // It starts a little short of its limit, which may be the end of its type.
        const integer start = cast(binary(rises ? "-" : "+", cast(limit, {64, false}), literal(3, {})), of);
        known_.push_back(named("k" + std::to_string(slot), of, slot));
        const integer test = compared(std::string{rises ? "<" : ">"} + (random_.one_in(2) ? "=" : ""), known_[slot],
                                      random_.one_in(4) ? limit : cast(limit, of));
        const statement step = update(slot, rises ? "+" : "-", random_.one_in(2) ? nullptr : &stride);
        const std::string head =
            "for (auto " + known_[slot].text + " = " + start.text + "; " + test.text + "; " + step.text + ")";
        const statement turns = loop(head, test, any_statement(depth - 1), step);
        known_.pop_back();
        return in_order({{"", [start, slot](state& s) { s.values.at(slot) = start.value(s); }}, turns});
    }

    /// Most test a variable and then change it, where what the test has shown must not outlive the change.
    statement any_statement(int depth) {
        const std::size_t slot = parameters + random_.bits() % variables;
        const std::int64_t kind = depth == 0 ? 0 : random_.between(0, 6);
        if (kind <= 1) return any_update(slot);
        if (kind == 2) return counted_loop(depth);
        const integer test = any_test(known_[slot]);
        const statement inner = any_statement(depth - 1);
        const statement body =
            random_.one_in(2) ? in_order({inner, any_update(slot)}) : in_order({any_update(slot), inner});
        if (kind == 3) return loop("while (" + test.text + ")", test, body, in_order({}));
        const statement leave{"return " + digest_ + ";\n", [](state&) { throw returned{}; }};
        const statement yes = kind == 4 ? leave : body, no = kind == 4 ? in_order({}) : any_update(slot);
        const statement choice{"if (" + test.text + ") {\n" + yes.text + "} else {\n" + no.text + "}\n",
                               [=](state& s) { (test.value(s) != 0 ? yes : no).run(s); }};
        return kind == 4 ? in_order({choice, body}) : choice;
    }

    random_source& random_;
    std::vector<integer> known_{named("a", {64, true}, 0), named("b", {64, true}, 1), named("x", {64, true}, 2),
                                named("n", {}, 3), named("m", {64, true}, 4)};
    std::string digest_;
    statement body_;
};

} // namespace support::exact
