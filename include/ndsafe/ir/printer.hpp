#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/ir/instruction.hpp>

#include <string>

// A body as text, for tests and for whoever works on a pass. Nothing reads it back.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline constexpr const char* opcode_names[] = {
    "integer",      "floating",    "string",        "argument",     "parameter",   "position", "items_in_range",
    "in_interior",  "counter",     "unary",         "binary",       "convert",     "select",   "within",
    "known_within", "divisible",   "fits",          "math",         "bit_cast",    "assemble", "element",
    "slot",         "lane",        "member",        "variable",     "shared",      "per_item", "load",
    "store",        "atomic_load", "atomic_update", "check",        "same_extent", "at_item",  "print",
    "barrier",      "has_faulted", "halted",        "group_halted", "share_fault", "branch",   "loop",
    "switch",       "case",        "default",       "scope",        "leave",       "break",    "continue",
    "for_items",    "for_indices", "join",          "scan"};
static_assert(std::size(opcode_names) == static_cast<std::size_t>(opcode::scan) + 1);

inline constexpr const char* mark_names[] = {
    "own",  "read_only", "exclusive", "may_stray", "test_last", "interior", "counted",   "may_wrap",   "may_stall",
    "open", "unrolled",  "stops",     "exact",     "narrow",    "by_float", "by_double", "for_leader", "in_concert"};
static_assert(std::size(mark_names) == static_cast<std::size_t>(mark::in_concert) + 1);

/// As C writes it, where it does.
inline const char* symbol_of(operation op) {
    constexpr const char* symbols[] = {"",   "+", "-",  "*",  "/",  "%", "<<", ">>", "&", "|", "^",   "<",
                                       "<=", ">", ">=", "==", "!=", "&", "|",  "-",  "~", "!", "min", "max"};
    return symbols[static_cast<int>(op)];
}

inline std::string digits_of(wide number) {
    return number < 0 ? text(static_cast<std::int64_t>(number)) : text(static_cast<std::uint64_t>(number));
}

/// Constants, arguments and positions are written where they are used. Other results are numbered as they come.
class printer {
public:
    explicit printer(const body& code) : code_{code}, numbers_{code} {}

    std::string lines(const region& part, const std::string& indent) {
        std::string result;
        for (const id step : part.steps)
            if (short_form(code_[step]).empty()) result += indent + line(step, indent);
        return part.result == id::none ? result : text(result, indent, "yield ", name(part.result), "\n");
    }

private:
    static std::string short_form(const instruction& step) {
        if (step.code == opcode::integer) return digits_of(step.number);
        if (step.code == opcode::floating || step.code == opcode::string) return std::string{step.spelling};
        if (step.code == opcode::position) return axis_names[step.axis()];
        return step.code == opcode::argument ? step.name : "";
    }

    std::string name(id which) const {
        const std::string known = short_form(code_[which]);
        return known.empty() ? text("%", numbers_[which]) : known;
    }

    static std::string details(const instruction& step) {
        if (step.code == opcode::case_label) return digits_of(step.number);
        const bool is_numbered = step.code == opcode::parameter || step.code == opcode::member ||
                                 step.code == opcode::counter || step.code == opcode::items_in_range;
        return is_numbered ? text(step.axis()) : text(symbol_of(step.op), step.spelling);
    }

    std::string line(id which, const std::string& indent) {
        const instruction& step = code_[which];
        std::string result;
        if (step.of->kind != type_kind::none)
            result = text("%", numbers_[which] = ++count_, ": ", name_of(*step.of), " = ");
        result += opcode_names[static_cast<int>(step.code)];
        if (!details(step).empty()) result += " " + details(step);
        if (!step.name.empty()) result += text(" `", step.name, "`");
        for (const id& used : step.operands)
            result += text(&used == step.operands.begin() ? " " : ", ", name(used));
        if (step.guard != id::none) result += " if " + name(step.guard);
        for (std::size_t k = 0; k < std::size(mark_names); ++k)
            if (step.is(static_cast<mark>(k))) result += text(" [", mark_names[k], "]");
        for (const region& inner : step.regions) {
            const std::string inside = lines(inner, indent + "    ");
            result += inside.empty() ? " {}" : text(" {\n", inside, indent, "}");
        }
        return result + "\n";
    }

    const body& code_;
    table<int> numbers_;
    int count_ = 0;
};

inline std::string printed(const body& code) {
    return printer{code}.lines(code.root, "");
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
