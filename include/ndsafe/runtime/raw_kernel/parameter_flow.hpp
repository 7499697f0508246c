#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/runtime/raw_kernel/outline.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>

// Follows the parameters of OpenCL C functions, through local pointers and calls, to the writes and the work-item
// functions that they plainly reach. What is not plain is left out, so that little is refused in error.
NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::opencl_c {

/// A parameter is known by the position of its name. Two positions that no name has stand for where they end up.
class parameter_flow {
public:
    explicit parameter_flow(const outline& code) : code_{code}, sources_(code.size()), origins_(code.symbols()) {}

    void add_function(const declaration& function) {
        for (const std::size_t name : function.parameters)
            if (name != 0) declare(name, name);
        read_block(function.body);
        forget_after(0);
    }

    /// For each position, 1 if it is a parameter whose memory is written.
    std::string written_parameters() const { return parameters_that_reach(a_write); }

    /// One more than the highest axis that a work-item function is asked about.
    int rank() const {
        const std::string is_axis = parameters_that_reach(an_axis);
        int highest = 0;
        for (const small_argument& argument : small_arguments_)
            if (is_axis[argument.parameter] != 0) highest = std::max(highest, argument.value);
        return highest + 1;
    }

private:
    static constexpr std::size_t none = 0, a_write = 0, an_axis = 1;
    static constexpr std::size_t unset = ~std::size_t{0}; // the origin of a variable that has had no value yet

    struct source {
        std::size_t parameter;
        bool is_unchanged; // rather than offset
    };

    struct small_argument {
        std::size_t parameter;
        int value;
    };

    struct hidden_name {
        std::size_t symbol, origin;
    };

    /// An expression that stands for memory which the parameter `origin` points into.
    struct element {
        std::size_t origin = none, end = 0;
    };

    std::string parameters_that_reach(std::size_t end) const {
        std::string reaches(code_.size(), 0);
        reaches[end] = 1;
        for (positions pending{end}; !pending.empty();) {
            const lean_vector<source>& sources = sources_[pending.back()];
            pending.pop_back();
            for (const source& each : sources) {
                if (reaches[each.parameter] != 0 || (end == an_axis && !each.is_unchanged)) continue;
                reaches[each.parameter] = 1;
                pending.push_back(each.parameter);
            }
        }
        return reaches;
    }

    std::size_t& origin_of(std::size_t name) { return origins_[code_[name].symbol]; }

    void declare(std::size_t name, std::size_t origin) {
        hidden_.push_back({code_[name].symbol, origin_of(name)});
        origin_of(name) = origin;
    }

    void forget_after(std::size_t declared) {
        for (; hidden_.size() > declared; hidden_.pop_back())
            origins_[hidden_.back().symbol] = hidden_.back().origin;
    }

    bool is_operand_or_type(std::size_t k) const {
        return code_[k].is_name() && !code_[k].is_one_of({"return", "else", "do", "case", "goto"});
    }

    /// Reads the statements in braces, or in the parentheses of a `for`.
    void read_statements(std::size_t open) {
        bool is_declaration = false, is_declarator = false;
        for (std::size_t k = open + 1; k + 1 < code_.after(open); k = code_.after(k)) {
            if (k == open + 1 || code_[k - 1].is(";") || (code_[k - 1].is("}") && !is_declaration))
                is_declaration = is_declarator =
                    code_[k].starts_with("__attribute") ||
                    (is_operand_or_type(k) && (code_[k + 1].is_name() || code_[k + 1].is("*")));
            if (is_declaration && code_[k].is_one_of({"=", ","})) is_declarator = code_[k].is(",");
            if (!is_declarator)
                read_expression(k);
            else if (code_[k].is_name() && code_[k + 1].is_one_of({"=", ",", ";", "["}))
                declare(k, code_[k + 1].is("=") ? pointer_at(k + 2) : unset);
        }
    }

    void read_block(std::size_t open) {
        const std::size_t declared = hidden_.size();
        read_statements(open);
        forget_after(declared);
    }

    /// Reads one token, or all of the brackets that it opens.
    void read_expression(std::size_t k) {
        if (code_[k].is("{")) return read_block(k);
        if (code_[k].is("(") && code_[k - 1].is("for")) return read_statements(k);
        if (code_.is_member(k)) return;
        if (const element target = element_at(k); target.origin != none && is_changed(k, target.end))
            sources_[a_write].push_back({target.origin, false});
        if (code_[k].is_name()) {
            if (code_[k + 1].is("=") && !code_[k - 1].is("*")) assign(origin_of(k), pointer_at(k + 2));
            if (const std::size_t open = code_.call_at(k)) read_call(code_[k], code_.items_of(open));
        }
        for (std::size_t inner = k + 1; inner + 1 < code_.after(k); inner = code_.after(inner))
            read_expression(inner);
    }

    /// An assignment may be on only some paths, so a pointer with two origins has none that is plain.
    static void assign(std::size_t& origin, std::size_t assigned) {
        origin = origin == unset || origin == assigned ? assigned : none;
    }

    bool is_changed(std::size_t first, std::size_t end) const {
        return code_[first - 1].is_one_of({"++", "--"}) ||
               code_[end].is_one_of({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"});
    }

    std::size_t after_casts(std::size_t k) const {
        for (std::size_t casts = 0; casts < max_nesting && code_[k].is("(") && code_[code_.after(k) - 2].is("*");
             ++casts)
            k = code_.after(k);
        return k;
    }

    /// The parameter that the expression at `k` points into, as `p`, `(global int*)(p + 1)` and `&p[1]` do.
    std::size_t pointer_at(std::size_t k) {
        k = after_casts(k);
        if (code_[k].is("&")) return element_at(k + 1).origin;
        if (!code_[code_.after(k)].is_one_of({"+", "-", "++", "--", ")", ",", ";"})) return none;
        return operand_at(k);
    }

    /// The same for a name, or for an expression in parentheses.
    std::size_t operand_at(std::size_t k) {
        if (code_[k].is("(")) return pointer_at(k + 1);
        return origin_of(k) == unset ? none : origin_of(k);
    }

    /// The element at `k`, such as `p[i].x`, `p->x`, `*p++` or `(*(p + 1))`.
    element element_at(std::size_t k) {
        if (code_[k].is("*")) {
            const std::size_t operand = after_casts(code_[k + 1].is_one_of({"++", "--"}) ? k + 2 : k + 1);
            std::size_t end = code_.after(operand);
            if (code_[end].is_one_of({"[", "(", ".", "->"})) return {};
            if (code_[end].is_one_of({"++", "--"})) ++end;
            return {operand_at(operand), end};
        }
        if (code_[k].is("(") && is_operand_or_type(k - 1)) return {}; // a call, or a condition
        element found{none, code_.after(k)};
        if (code_[found.end].is_one_of({"[", "->"})) {
            found.origin = operand_at(k);
        } else if (code_[k].is("(")) {
            const element inner = element_at(k + 1);
            if (inner.end + 1 == found.end) found.origin = inner.origin;
        }
        while (found.origin != none && code_[found.end].is_one_of({"[", ".", "->"}))
            found.end = code_[found.end].is("[") ? code_.after(found.end) : found.end + 2;
        return found;
    }

    void read_call(const token& name, const positions& arguments) {
        if (arguments.empty()) return;
        if (const outline::meaning& known = code_.meaning_of(name); known.bodies > 0) {
            const positions& parameters = code_.declarations[known.last_body].parameters;
            // Which of several overloads is called is not plain.
            for (std::size_t k = 0; known.bodies == 1 && k < std::min(arguments.size(), parameters.size()); ++k)
                if (parameters[k] != 0) pass(arguments[k], parameters[k]);
        } else if (name.is_one_of({"get_global_id", "get_global_size", "get_global_offset", "get_local_id",
                                   "get_local_size", "get_enqueued_local_size", "get_group_id", "get_num_groups"})) {
            pass(arguments.front(), an_axis);
        } else if (name.starts_with("atom_") || name.starts_with("async_work_group_") ||
                   (name.starts_with("atomic_") && !name.starts_with("atomic_load"))) {
            pass(arguments.front(), a_write);
        } else if (name.starts_with("vstore") ||
                   name.is_one_of({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"})) {
            pass(arguments.back(), a_write);
        }
    }

    void pass(std::size_t argument, std::size_t parameter) {
        const auto is_alone = [&](std::size_t k) { return code_[code_.after(k)].is_one_of({",", ")"}); };
        std::size_t core = argument;
        while (code_[core].is("(") && is_alone(core))
            ++core;
        if (const std::size_t origin = pointer_at(argument); origin != none)
            sources_[parameter].push_back({origin, is_alone(core) && code_[core].symbol == code_[origin].symbol});
        if (!is_digit(*code_[core].text) || !is_alone(core)) return;
        const unsigned long value = std::strtoul(code_[core].text, nullptr, 0);
        if (value == 1 || value == 2) small_arguments_.push_back({parameter, static_cast<int>(value)});
    }

    const outline& code_;
    lean_vector<lean_vector<source>> sources_; // by position: the parameters that are passed to this one
    lean_vector<small_argument> small_arguments_;
    positions origins_;               // by symbol: the parameter that the variable of that name points into
    lean_vector<hidden_name> hidden_; // what the names in scope meant before they were declared
};

} // namespace ndsafe::detail::opencl_c
NDSAFE_DETAIL_COLD_END
