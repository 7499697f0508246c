#pragma once

#include <ndsafe/codegen/expressions.hpp>
#include <ndsafe/codegen/loops.hpp>
#include <ndsafe/codegen/operand.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/language/definition.hpp>

#include <cstddef>
#include <list>
#include <string>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The variables of one function operand and of the lambdas inside it.
struct frame {
    const definition* code;
    values bindings;
};

/// Writes typed trees into a kernel: it binds operands to variables, inlines every call, and writes the statements.
class emitter final : public walker {
public:
    explicit emitter(builder& under_construction) : walker{under_construction}, operands_(kernel.all.size()) {}

    /// Makes the operand at `position` ready for use. A view takes `as`, which is the type of its accessor.
    const value& bind_operand(std::size_t position, std::string_view name, const type& as) {
        const operand& given = kernel.all[position];
        value& bound = operands_[position];
        if (given.kind == operand_kind::function) return bound = bind_function(position);
        if (given.kind == operand_kind::value) return bound = bind_value(position, name);
        kernel.found.views[position].name = name;
        if (given.kind == operand_kind::computed) bind_operand(position + 1, name, as);
        return bound = {.of = &as, .operand = position};
    }

    /// Binds the kernel at position 0 and its arguments, which follow it. The first of the results is left for the
    /// item.
    values bind_kernel() {
        kernel.where = kernel.all[0].code->where();
        const variable* parameter = bind_operand(0, {}, type_of<void>).callee->parameters;
        values arguments(1);
        for (std::size_t k = next_sibling(kernel.all, 0); k < kernel.all.size(); k = next_sibling(kernel.all, k)) {
            parameter = parameter->next;
            arguments.push_back(bind_operand(k, parameter->name, *parameter->of));
        }
        return arguments;
    }

    const value& operand_value(std::size_t position) override { return operands_[position]; }

    value& binding(const variable& declared) override {
        return frame_->bindings[static_cast<std::size_t>(declared.id)];
    }

    value evaluate(const node& n) override {
        kernel.count_operation();
        if (n.kind == node_kind::lambda) {
            for (const node* copy = n.first; copy != nullptr; copy = copy->next)
                execute(*copy);
            return {.of = n.of, .callee = n.defined, .captured = frame_};
        }
        constexpr std::size_t longest_expression = 100; // keeps lines readable, and within drivers' nesting limits
        value result = emit_expression(*this, n);
        const bool is_long = !result.is_place && result.guard.empty() && result.code.size() > longest_expression;
        return is_long ? named(kernel, result, "t") : result;
    }

    value call(const value& callee, const values& arguments) override {
        const function& code = *callee.callee;
        if (++kernel.call_depth > max_call_depth)
            throw limit_error{text(kernel.where, " nests calls and expressions more than ", max_call_depth, " deep")};
        frame* const outer_frame = std::exchange(frame_, callee.captured);
        const std::string outer_where = std::exchange(kernel.where, frame_->code->where());
        const variable* parameter = code.parameters;
        for (const value& argument : arguments) {
            bind(*parameter, &argument);
            parameter = parameter->next;
        }
        value result = inline_body(code);
        kernel.where = outer_where;
        frame_ = outer_frame;
        --kernel.call_depth;
        return result;
    }

    void execute(const node& n) override {
        switch (n.kind) {
        case node_kind::block:
            for (const node* statement = n.first; statement != nullptr; statement = statement->next)
                execute(*statement);
            return;
        case node_kind::declare: return declare(n);
        case node_kind::branch: return write_branch(n);
        case node_kind::loop:
        case node_kind::do_loop: return write_loop(n);
        case node_kind::select: return write_switch(n);
        case node_kind::break_out: return kernel.line("break;");
        case node_kind::continue_on: return kernel.line(loop_->continue_statement());
        case node_kind::return_from: return write_return(n);
        case node_kind::post_update: { // nobody needs the old value
            node update = n;
            update.kind = node_kind::update;
            evaluate(update);
            return;
        }
        case node_kind::atomic_update: // likewise
            kernel.count_operation();
            emit_atomic_update(*this, n);
            return;
        default: evaluate(n);
        }
    }

private:
    static constexpr int max_call_depth = 256;

    /// The function being inlined, if it has a `return` before its end.
    struct exit {
        value result;
        std::string label;
        term_id bound = term_id::none;
    };

    value bind_function(std::size_t position) {
        const definition& code = *kernel.all[position].code;
        frame& fresh =
            frames_.emplace_back(frame{&code, values(static_cast<std::size_t>(code.parsed().variable_count))});
        std::size_t next = position + 1;
        for (const variable* capture = code.parsed().captures; capture != nullptr; capture = capture->next) {
            fresh.bindings[static_cast<std::size_t>(capture->id)] = bind_operand(next, capture->name, *capture->of);
            next = next_sibling(kernel.all, next);
        }
        return {.of = &code.signature(), .callee = code.parsed().root, .captured = &fresh};
    }

    value bind_value(std::size_t position, std::string_view name) {
        const type& of = *kernel.all[position].of;
        if (of.is_data()) return kernel.input({argument::source::bytes, position}, of, name);
        value numbers{.of = &of};
        for (int axis = 0; axis < of.count; ++axis)
            numbers.axes.push_back(kernel.input({argument::source::bytes, position, axis}, type_of<index_t>,
                                                text(name, "_", axis_names[axis])));
        return numbers;
    }

    /// Gives a variable its first value, or zero.
    void bind(const variable& declared, const value* first) {
        const type& of = *declared.of;
        const bool can_vary = of.is_data() || of.kind == type_kind::index || of.kind == type_kind::extent;
        if (first != nullptr && (!can_vary || (declared.is_reference && first->is_place))) {
            binding(declared) = *first;
            return;
        }
        if (first == nullptr) {
            binding(declared) = new_variable(kernel, of, declared.name);
            return;
        }
        const value given = convert(kernel, load(kernel, *first), of);
        if (declared.modifications > 0)
            binding(declared) = new_variable(kernel, of, declared.name, &given);
        else
            binding(declared) = given.is_stable && is_atom(given.code) ? given : named(kernel, given, declared.name);
    }

    void declare(const node& n) {
        const variable& declared = *n.declared;
        const type_kind kind = declared.of->kind;
        if (!declared.is_reference && (kind == type_kind::shared || kind == type_kind::shared_atomic)) {
            binding(declared) = declare_shared(kernel, n);
        } else if (!declared.is_reference && kind == type_kind::per_item) {
            binding(declared) = declare_per_item(*this, n);
        } else if (n.first == nullptr) {
            bind(declared, nullptr);
        } else {
            const value first = evaluate(*n.first);
            bind(declared, &first);
        }
    }

    static int count_returns(const node& n) {
        int count = n.kind == node_kind::return_from ? 1 : 0;
        for (const node* child = n.first; child != nullptr; child = child->next)
            count += count_returns(*child);
        return count;
    }

    value inline_body(const function& code) {
        const node* last = code.body->first;
        while (last != nullptr && last->next != nullptr)
            last = last->next;
        const bool ends_in_return = last != nullptr && last->kind == node_kind::return_from;
        const bool has_result = code.result->kind != type_kind::none;
        if (count_returns(*code.body) == (ends_in_return ? 1 : 0) && (ends_in_return || !has_result)) {
            for (const node* statement = code.body->first; statement != (ends_in_return ? last : nullptr);
                 statement = statement->next)
                execute(*statement);
            return ends_in_return && last->first != nullptr ? read(*last->first) : value{};
        }

        exit own{has_result ? new_variable(kernel, *code.result, "result") : value{}, kernel.fresh("done")};
        if (code.result->is_integer()) own.bound = own.result.initial;
        exit* const outer = std::exchange(exit_, &own);
        const int conditions = kernel.conditions;
        kernel.block("", kernel.capture([&] { execute(*code.body); }));
        kernel.line(own.label, ":;");
        kernel.conditions = conditions;
        exit_ = outer;
        own.result.is_stable = true;
        own.result.bound = own.bound;
        return load(kernel, own.result);
    }

    void write_return(const node& n) {
        if (n.first != nullptr) {
            const value result = read(*n.first);
            if (result.of->kind != type_kind::none) store(kernel, exit_->result, result);
            if (result.of->is_integer()) exit_->bound = kernel.bounds.either(exit_->bound, kernel.bound_of(result));
        }
        kernel.line("goto ", exit_->label, ";");
        ++kernel.conditions; // for the rest of the function
    }

    void write_branch(const node& n) {
        const value condition = read(*n.first);
        const node& yes = *n.first->next;
        if (kernel.is_always(condition, true)) return execute(yes);
        if (kernel.is_always(condition, false)) return yes.next != nullptr ? execute(*yes.next) : void();
        kernel.block(text("if (", bare(condition.code), ")"), kernel.capture_conditional([&] { execute(yes); }));
        if (yes.next != nullptr) kernel.block("else", kernel.capture_conditional([&] { execute(*yes.next); }));
    }

    void write_loop(const node& n) {
        loop_writer loop{*this, n};
        loop_writer* const outer = std::exchange(loop_, &loop);
        loop.write();
        loop_ = outer;
    }

    void write_switch(const node& n) {
        const value selector = pinned(kernel, read(*n.first));
        const node& body = *n.first->next;
        kernel.block(text("switch (", selector.code, ")"), kernel.capture_conditional([&] {
            for (const node* s = body.first; s != nullptr; s = s->next) {
                if (s->kind == node_kind::case_label)
                    kernel.line("case ", integer_constant(kernel, *selector.of, s->number).code, ":;");
                else if (s->kind == node_kind::default_label)
                    kernel.line("default:;");
                else
                    execute(*s);
            }
        }));
    }

    values operands_;
    std::list<frame> frames_;
    frame* frame_ = nullptr;
    exit* exit_ = nullptr;
    loop_writer* loop_ = nullptr;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
