#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/opencl/access_printer.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/arithmetic_tests.hpp>
#include <ndsafe/opencl/library_calls.hpp>

#include <initializer_list>
#include <stdexcept>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The statements of a region, and its result if it has one.
struct printed_region {
    std::string lines;
    c_value result;
};

/// Prints a body that has been specialised as OpenCL C statements, which a skeleton puts into one of its holes.
class body_printer : protected access_printer {
public:
    /// Unless the skeleton `has_position` in its variables, a fault is put down to the first item.
    body_printer(kernel_text& kernel, const ir::body& code, bool has_position = true)
        : access_printer{kernel, code}, axes_{has_position ? kernel.form.axes() : 0} {}
    virtual ~body_printer() = default;

    printed_region print_body(std::initializer_list<std::string> parameters = {}) {
        kernel_.stack.start_body();
        return print_function(code_.root, parameters);
    }

protected:
    printed_region print_function(const ir::region& part, std::initializer_list<std::string> parameters) {
        parameters_ = parameters.begin();
        return print(part);
    }

    printed_region print(const ir::region& part) {
        if (++nesting_ > max_nesting)
            throw limit_error{text(kernel_.program.where, " nests branches and loops more than ", max_nesting,
                                   " deep once its helpers are inlined; use a `switch` or a table")};
        std::string outer = std::exchange(lines_, {});
        for (const id which : part.steps)
            print_step(which);
        --nesting_;
        return {std::exchange(lines_, std::move(outer)), part.result == id::none ? c_value{} : values_[part.result]};
    }

    /// How a group's work is shared out is for the family of group kernels to say.
    virtual void print_for_group(id /*which*/) { throw std::logic_error{"only a group kernel has a group"}; }

    bool is_in_phase_ = false;

private:
    /// Drivers' compilers take 256 levels of braces, of which a skeleton needs some.
    static constexpr int max_nesting = 232;

    /// Where a jump goes.
    struct exit {
        std::string label{};  // made when it is first needed
        std::string result{}; // of a scope
        bool needs_label = true;
    };

    void print_step(id which) {
        const instruction& step = code_[which];
        const auto first = [&]() -> const c_value& { return operand(step, 0); };
        const auto type_of_first = [&]() -> const type& { return *code_[step.operands[0]].of; };
        switch (step.code) {
        case opcode::integer: return define(which, integer_literal(*step.of, step.number));
        case opcode::floating: return define(which, floating_literal(kernel_, *step.of, step.spelling));
        case opcode::string: return define(which, {std::string{step.spelling}});
        case opcode::argument: return define(which, {kernel_.input(step.source, *step.of, step.name)});
        case opcode::parameter: return define(which, {parameters_[step.axis()]});
        case opcode::position: return define(which, {step.axis() < axes_ ? text("nd_", axis_names[step.axis()]) : "0"});
        case opcode::unary: return define(which, {ir::symbol_of(step.op) + first().operand(), true});
        case opcode::binary: return define(which, infix(kernel_, step, first(), operand(step, 1), guard_of(step)));
        case opcode::convert: return define(which, conversion(kernel_, step, type_of_first(), first()));
        case opcode::select: return define_choice(which, operand(step, 1), operand(step, 2));
        case opcode::within:
        case opcode::known_within: return define(which, is_within(step, first(), operand(step, 1)));
        case opcode::divisible: return define(which, is_divisible(type_of_first(), first(), operand(step, 1)));
        case opcode::fits: return define(which, is_fitting(kernel_, code_, step, first(), operand(step, 1)));
        case opcode::math: return define(which, library_call(kernel_, step, type_of_first(), operands_of(step)));
        case opcode::bit_cast: return print_bit_cast(which);
        case opcode::assemble:
            if (is_inlined_(which)) kernel_.stack.add_temporary(*step.of);
            return define(which, assembled(kernel_, *step.of, operands_of(step)));
        case opcode::element: return define(which, {element(step)});
        case opcode::lane: return define(which, {first().text + ".s" + subscript(step, operand(step, 1).text)});
        case opcode::member:
            return define(which, {text(first().text, ".", kernel_.types.member_name(type_of_first(), step.axis()))});
        case opcode::variable:
            return void(step.operands.empty() ? declare_zero(which, "t") : declare(which, "", "t", first().text));
        case opcode::load: return print_load(which, step.operands[0]);
        case opcode::store: return which == step_in_head_ ? void() : print_store(step);
        case opcode::atomic_load: return print_atomic_load(which, !is_in_phase_);
        case opcode::atomic_update: return print_atomic_update(which);
        case opcode::check: return code_.checks_arithmetic(step) ? print_arithmetic_check(step) : print_check(which);
        case opcode::same_extent: return;
        case opcode::at_item: item_ = operands_of(step); return;
        case opcode::print: return print_printf(step);
        case opcode::has_faulted: return define(which, {has_faulted, true});
        case opcode::halted:
            return define(which, {is_halted(kernel_, first().text, step.is(ir::mark::in_concert)), true});
        case opcode::branch: return print_branch(which);
        case opcode::loop: return print_loop(step);
        case opcode::switch_on: return print_switch(step);
        case opcode::case_label: return line("case ", integer_literal(*selector_, step.number).text, ":;");
        case opcode::default_label: return line("default:;");
        case opcode::scope: return print_scope(which);
        case opcode::leave:
            if (!step.operands.empty()) lines_ += assignment(kernel_, type_of_first(), scope_.result, first().text);
            return jump(scope_, "done");
        case opcode::break_out: return line("break;");
        case opcode::continue_on: return loop_.needs_label ? jump(loop_, "next") : line("continue;");
        case opcode::items_in_range:
        case opcode::in_interior:
        case opcode::counter:
        case opcode::slot:
        case opcode::shared:
        case opcode::per_item:
        case opcode::barrier:
        case opcode::group_halted:
        case opcode::share_fault:
        case opcode::for_items:
        case opcode::for_indices:
        case opcode::join:
        case opcode::scan: return print_for_group(which);
        }
    }

    void define_choice(id which, const c_value& yes, const c_value& no) {
        if (is_inlined_(which)) kernel_.stack.add_temporary(*code_[which].of);
        define(which, {text(operand(code_[which], 0).operand(), " ? ", yes.operand(), " : ", no.operand()), true});
    }

    void print_arithmetic_check(const instruction& check) {
        fault_site site = code_.sites[static_cast<std::size_t>(check.number)];
        site.names_item &= axes_ > 0;
        c_values shown = operands_of(check, 1);
        for (std::size_t k = 0; k < to_size(site.rank); ++k)
            if (const type& of = *code_[check.operands[1 + k]].of; of.kind == type_kind::floating)
                shown[k] = {text(of.size == 4 ? "as_int(" : "as_long(", shown[k].text, ")")};
        kernel_.remark(remark_on(code_, check, site));
        c_value* const item = shown.begin() + site.rank;
        const instruction& test = code_[check.operands[0]];
        const std::string bad =
            has_overflow_word(code_, test)
                ? overflow_word(kernel_, *code_[test.operands[0]].of, test.op, operand(test, 0), operand(test, 1)).text
                : "!" + operand(check, 0).operand();
        lines_ += noting_of(kernel_, bad, site, {shown.begin(), item}, {item, shown.end()}, {});
    }

    void print_bit_cast(id which) {
        const instruction& step = code_[which];
        const std::string both_ways = kernel_.fresh("bits");
        line("const union { ", kernel_.types.name(*code_[step.operands[0]].of), " from; ", kernel_.types.name(*step.of),
             " to; } ", both_ways, " = {", operand(step, 0).text, "};");
        values_[which] = {both_ways + ".to"};
    }

    void print_printf(const instruction& step) {
        std::string arguments;
        for (const c_value& each : operands_of(step))
            arguments += text(arguments.empty() ? "" : ", ", each.text);
        write(step, text("printf(", arguments, ");\n"));
    }

    void print_branch(id which) {
        const instruction& step = code_[which];
        printed_region yes = print(step.regions[0]), no = print(step.regions[1]);
        if (step.of->kind != type_kind::none && yes.lines.empty() && no.lines.empty()) {
            const bool is_bool = step.of->kind == type_kind::boolean;
            const bool is_and = is_bool && code_.is_constant(step.regions[1].result, 0);
            if (!is_and && !(is_bool && code_.is_constant(step.regions[0].result, 1)))
                return define_choice(which, yes.result, no.result);
            return define(which, {text(operand(step, 0).operand(), is_and ? " && " : " || ",
                                       (is_and ? yes : no).result.operand()),
                                  true});
        }
        if (step.of->kind != type_kind::none) {
            const std::string chosen = declare_zero(which, "chosen");
            yes.lines += assignment(kernel_, *step.of, chosen, yes.result.text);
            no.lines += assignment(kernel_, *step.of, chosen, no.result.text);
        }
        lines_ += braced(text("if (", operand(step, 0).text, ")"), yes.lines);
        if (!no.lines.empty()) lines_ += braced("else", no.lines);
    }

    /// The store that is all there is to a loop's step, if it can stand in the loop's head.
    id lone_store(const ir::region& part) const {
        for (const id which : part.steps) {
            if (is_inlined_(which)) continue;
            const instruction& step = code_[which];
            const bool is_plain = step.code == opcode::store && code_[step.operands[0]].code == opcode::variable &&
                                  code_[step.operands[0]].of->is_scalar();
            return is_plain && which == part.steps.back() ? which : id::none;
        }
        return id::none;
    }

    void print_loop(const instruction& loop) {
        const bool tests_first = !loop.is(ir::mark::test_last);
        const printed_region test = print(loop.regions[ir::loop_test]);
        const id in_head = step_in_head_ = lone_store(loop.regions[ir::loop_step]);
        const std::string step = print(loop.regions[ir::loop_step]).lines;
        const std::string head_step =
            in_head == id::none ? ""
                                : text(" ", operand(code_[in_head], 0).text, " = ", operand(code_[in_head], 1).text);

        const exit outer = std::exchange(loop_, {.needs_label = !tests_first || !step.empty()});
        std::string body = print(loop.regions[ir::loop_body]).lines;
        if (!loop_.label.empty()) body = text(braced("", body), loop_.label, ":;\n");
        loop_ = outer;

        const bool is_test_in_head = tests_first && test.lines.empty();
        const std::string leave = is_test_in_head ? "" : text(test.lines, "if (!", test.result.operand(), ") break;\n");
        if (loop.is(ir::mark::unrolled)) line("#pragma unroll");
        if (kernel_.device.quirks.reorders_floating_sums) line("#pragma clang loop vectorize(disable)");
        lines_ += braced(text("for (;", is_test_in_head ? " " + test.result.text : "", ";", head_step, ")"),
                         tests_first ? leave + body + step : body + leave);
    }

    void print_switch(const instruction& step) {
        const type* const outer = std::exchange(selector_, code_[step.operands[0]].of);
        const std::string cases = print(step.regions[0]).lines;
        lines_ += braced(text("switch (", operand(step, 0).text, ")"), cases);
        selector_ = outer;
    }

    void print_scope(id which) {
        const bool has_result = code_[which].of->kind != type_kind::none;
        const exit outer = std::exchange(scope_, {.result = has_result ? declare_zero(which, "result") : ""});
        const std::string inside = print(code_[which].regions[0]).lines;
        lines_ += scope_.label.empty() ? inside : text(braced("", inside), scope_.label, ":;\n");
        scope_ = outer;
    }

    void jump(exit& to, const char* hint) {
        if (to.label.empty()) to.label = kernel_.labels.push_back(text("nd_", hint, "_", kernel_.labels.size()));
        line("goto ", to.label, ";");
    }

    int axes_;
    int nesting_ = 0;
    const std::string* parameters_ = nullptr;
    exit scope_, loop_;
    id step_in_head_ = id::none;
    const type* selector_ = nullptr; // of the innermost `switch`
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
