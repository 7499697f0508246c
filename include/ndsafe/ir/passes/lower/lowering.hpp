#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/link.hpp>
#include <ndsafe/ir/passes/lower/constants.hpp>
#include <ndsafe/ir/passes/lower/expressions.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>
#include <ndsafe/ir/passes/lower/reducers.hpp>

#include <list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// The variables of one function operand and of the lambdas inside it.
struct frame {
    const definition* code;
    meanings bindings;
    bool checks_arithmetic = true;
};

/// Lowers typed trees into a body: it binds operands to variables, inlines every call, and adds the statements.
class lowering final : public walker {
public:
    lowering(const operands& kernel, body& under_construction, bool has_doubles)
        : walker{kernel, under_construction}, has_doubles_{has_doubles}, operands_(kernel.size()) {}

    /// Makes the operand at `position` ready for use. A view takes `as`, which is the type of its accessor.
    const meaning& bind_operand(std::size_t position, std::string_view name, const type& as) {
        const operand& given = all[position];
        meaning& bound = operands_[position];
        if (given.kind == operand_kind::function) return bound = bind_function(position);
        if (is_link(given)) return bound = operands_[linked_view(all, position)];
        if (given.kind == operand_kind::value) return bound = bind_value(position, name);
        code.view_names[position] = name;
        if (given.kind == operand_kind::computed) bind_operand(position + 1, name, as);
        return bound = {.of = &as, .view = position};
    }

    const meaning& operand_meaning(std::size_t position) override { return operands_[position]; }

    meaning call(const meaning& callee, const meanings& arguments) override {
        if (call_depth_ == 0) launched = where;
        if (++call_depth_ > max_call_depth)
            throw limit_error{text(where, " nests calls and expressions more than ", max_call_depth, " deep")};
        if (callee.captured->code->where() == total_check_name) lower_total_check(*this, arguments);
        if (callee.captured->code->where() == segment_check_name) lower_segment_check(*this, arguments);
        frame* const outer_frame = std::exchange(frame_, callee.captured);
        const std::string outer_where = std::exchange(where, frame_->code->where());
        const bool outer_checks = std::exchange(checks_arithmetic, frame_->checks_arithmetic);
        const variable* parameter = callee.callee->parameters;
        for (const meaning& argument : arguments) {
            bind(*parameter, &argument);
            parameter = parameter->next;
        }
        if (callee.callee == frame_->code->parsed().root) bind_tables();
        meaning result = inline_body(*callee.callee);
        checks_arithmetic = outer_checks;
        where = outer_where;
        frame_ = outer_frame;
        --call_depth_;
        return result;
    }

    /// Lowers an expression or a statement.
    meaning evaluate(const node& n) override {
        if (n.kind < node_kind::block) count_operation();
        const auto first = [&] { return read(*n.first); };
        switch (n.kind) {
        case node_kind::integer_literal: return value(integer(*n.of, n.number));
        case node_kind::floating_literal: return value(floating(*n.of, n.spelling));
        case node_kind::string_literal: return value(add({.code = opcode::string, .spelling = n.spelling}));
        case node_kind::name: return n.declared->initial != nullptr ? constant(*n.declared) : binding(*n.declared);
        case node_kind::convert: return lower_conversion(*this, n, has_doubles_);
        case node_kind::unary: return value(ir::unary(*this, n.op, first().data));
        case node_kind::binary: {
            const meanings sides = read_all(n.first);
            return ir::binary(*this, n.op, sides[0], sides[1]);
        }
        case node_kind::logical: return value(lower_logical(*this, n));
        case node_kind::conditional: return lower_conditional(*this, n);
        case node_kind::comma: return evaluate(*n.first), evaluate(*n.first->next);
        case node_kind::assign:
        case node_kind::update:
        case node_kind::post_update: return lower_assignment(*this, n);
        case node_kind::member: return lower_part(*this, n, lower_member);
        case node_kind::subscript: return lower_part(*this, n, lower_subscript);
        case node_kind::construct: return lower_construction(*this, n);
        case node_kind::access: return lower_access(*this, n);
        case node_kind::extent_of: return {.of = n.of, .axes = sizes_of(*this, first())};
        case node_kind::size_of: return value(product_of(*this, sizes_of(*this, first())));
        case node_kind::local_index: return lower_local_index(*this, n);
        case node_kind::origin: return {.of = n.of, .axes = first().numbers(1)};
        case node_kind::math: return value(library_call(*this, n.spelling, *n.of, data_of(read_all(n.first))));
        case node_kind::saturate: return value(saturate(*this, first().data, *n.of));
        case node_kind::swap: lower_swap(*this, n); break;
        case node_kind::print: lower_print(*this, n); break;
        case node_kind::atomic_update: return lower_atomic_update(*this, n);
        case node_kind::atomic_load: return value(add({opcode::atomic_load, n.of, {evaluate(*n.first).data}}));
        case node_kind::combine: lower_combine(*this, n); break;
        case node_kind::lambda: execute_all(n.first); return {.of = n.of, .callee = n.defined, .captured = frame_};
        case node_kind::call: return lower_call(*this, n);
        case node_kind::for_each_item:
        case node_kind::for_each_index:
        case node_kind::group_reduce:
        case node_kind::group_fold:
        case node_kind::group_scan: return lower_phase(*this, n);
        case node_kind::block: execute_all(n.first); break;
        case node_kind::declare: declare(n); break;
        case node_kind::branch: lower_if(n); break;
        case node_kind::loop:
        case node_kind::do_loop: lower_loop(n); break;
        case node_kind::select:
            add({.code = opcode::switch_on, .operands = {first().data}, .regions = {statements(n.first->next)}});
            break;
        case node_kind::case_label: add({.code = opcode::case_label, .number = n.number}); break;
        case node_kind::default_label: add({opcode::default_label}); break;
        case node_kind::break_out: add({opcode::break_out}); break;
        case node_kind::continue_on: add({opcode::continue_on}); break;
        case node_kind::return_from: lower_return(n); break;
        }
        return {};
    }

private:
    static constexpr int max_call_depth = 256;

    void count_operation() {
        ++current().weight;
        if (++operations_ > max_kernel_operations)
            throw limit_error{text(where, " has more than ", max_kernel_operations,
                                   " operations once its helpers are inlined; split it into several kernels")};
    }

    meaning& binding(const variable& declared) { return frame_->bindings[to_size(declared.id)]; }

    /// Makes the arrays and structs among the modules' constants, as if the body began by declaring them.
    void bind_tables() {
        const variable* const constants = frame_->code->parsed().constants;
        for (const variable* next = constants; next != nullptr; next = next->next)
            binding(*next) = {};
        for (const variable* next = constants; next != nullptr; next = next->next) {
            if (next->of->kind != type_kind::array && next->of->kind != type_kind::structure) continue;
            const meaning table = read(*next->initial);
            bind(*next, &table);
        }
    }

    /// A module's constant, which is computed where it is used unless it is a table that has been made.
    meaning constant(const variable& declared) {
        if (declared.is_constant) return value(integer(*declared.of, declared.constant));
        return binding(declared).data != id::none ? binding(declared) : read(*declared.initial);
    }

    meaning bind_function(std::size_t position) {
        const definition& text = *all[position].code;
        frame& fresh = frames_.emplace_back(frame{&text, meanings(to_size(text.parsed().variable_count))});
        const bounded_text* const bounded = find_bounded_text(text.where());
        fresh.checks_arithmetic = bounded == nullptr;
        std::size_t next = position + 1;
        for (const variable* capture = text.parsed().captures; capture != nullptr; capture = capture->next) {
            const meaning& bound = fresh.bindings[to_size(capture->id)] =
                bind_operand(next, capture->name, *capture->of);
            if (bounded != nullptr && bounded->includes_captures && bound.captured != nullptr)
                bound.captured->checks_arithmetic = false;
            next = next_sibling(all, next);
        }
        return {.of = &text.signature(), .callee = text.parsed().root, .captured = &fresh};
    }

    meaning bind_value(std::size_t position, std::string_view name) {
        const type& of = *all[position].of;
        const auto given = [&](const type& part, std::string label, int axis) {
            if (all[position].is_constant) {
                const id made = constant_from(*this, part, all[position].bytes.data() + axis * part.size);
                code[made].name = std::move(label);
                return made;
            }
            return add({.code = opcode::argument,
                        .of = &part,
                        .name = std::move(label),
                        .source = {argument::source::bytes, position, axis}});
        };
        if (of.is_data()) return value(given(of, std::string{name}, 0));
        meaning numbers{.of = &of};
        for (int axis = 0; axis < of.count; ++axis)
            numbers.axes.push_back(given(type_of<index_t>, text(name, "_", axis_names[axis]), axis));
        return numbers;
    }

    /// Gives a variable its first value, or zero. One that never changes is simply that value.
    void bind(const variable& declared, const meaning* first) {
        const type& of = *declared.of;
        const bool can_vary = of.is_data() || of.kind == type_kind::index || of.kind == type_kind::extent;
        if (first == nullptr) {
            binding(declared) = variable_of(of, declared.name);
        } else if (!can_vary || (declared.is_reference && first->is_place)) {
            binding(declared) = *first;
        } else {
            const meaning given = ir::convert(*this, load(*first), of);
            binding(declared) = declared.modifications > 0 ? variable_of(of, declared.name, &given) : given;
            if (declared.modifications == 0 && of.is_data() && code[given.data].name.empty())
                code[given.data].name = declared.name;
        }
    }

    void declare(const node& n) {
        const variable& declared = *n.declared;
        const type_kind kind = declared.is_reference ? type_kind::none : declared.of->kind;
        if (kind == type_kind::shared || kind == type_kind::shared_atomic || kind == type_kind::per_item) {
            const bool is_shared = kind != type_kind::per_item;
            binding(declared) = value(add({.code = is_shared ? opcode::shared : opcode::per_item,
                                           .of = declared.of,
                                           .operands = is_shared ? ids{} : ids{read(*n.first).data},
                                           .name = std::string{declared.name}}));
            binding(declared).kernels_name = declared.name;
        } else if (n.first == nullptr) {
            bind(declared, nullptr);
        } else {
            const meaning first = evaluate(*n.first);
            bind(declared, &first);
        }
    }

    void execute_all(const node* first, const node* end = nullptr) {
        for (const node* statement = first; statement != end; statement = statement->next)
            evaluate(*statement);
    }

    /// A region of one statement, if there is one.
    region statements(const node* statement) {
        return nest([&] {
            if (statement != nullptr) evaluate(*statement);
            return id::none;
        });
    }

    void lower_if(const node& n) {
        const id condition = read(*n.first).data;
        const node *const yes = n.first->next, *const no = yes->next;
        if (code[condition].code == opcode::integer) {
            const node* const taken = code.is_constant(condition, 0) ? no : yes;
            if (taken != nullptr) evaluate(*taken);
            return;
        }
        const region first = statements(yes);
        branch(condition, first, statements(no));
    }

    void lower_loop(const node& n) {
        const node* const step = n.first->next;
        instruction made{opcode::loop};
        made.regions = {nest([&] { return read(*n.first).data; }), statements(step->next), statements(step)};
        made.set(mark::test_last, n.kind == node_kind::do_loop);
        add(std::move(made));
    }

    static int count_returns(const node& n) {
        int count = n.kind == node_kind::return_from ? 1 : 0;
        for (const node* child = n.first; child != nullptr; child = child->next)
            count += count_returns(*child);
        return count;
    }

    meaning inline_body(const function& callee) {
        const node* last = callee.body->first;
        while (last != nullptr && last->next != nullptr)
            last = last->next;
        const bool ends_in_return = last != nullptr && last->kind == node_kind::return_from;
        const type& result = *callee.result;
        if (count_returns(*callee.body) == (ends_in_return ? 1 : 0) &&
            (ends_in_return || result.kind == type_kind::none)) {
            execute_all(callee.body->first, ends_in_return ? last : nullptr);
            return ends_in_return && last->first != nullptr ? read(*last->first) : meaning{};
        }

        const bool needs_variable = !result.is_data() && result.kind != type_kind::none;
        const meaning outer = std::exchange(returned_, needs_variable ? variable_of(result, "result") : meaning{});
        const id scope = add({.code = opcode::scope,
                              .of = result.is_data() ? &result : &type_of<void>,
                              .regions = {statements(callee.body)}});
        const meaning returned = std::exchange(returned_, outer);
        return result.is_data() ? value(scope) : load(returned);
    }

    void lower_return(const node& n) {
        const meaning result = n.first != nullptr ? read(*n.first) : meaning{};
        if (returned_.is_place) store(returned_, result);
        add({.code = opcode::leave, .operands = result.of->is_data() ? ids{result.data} : ids{}});
    }

    bool has_doubles_;
    meanings operands_;
    std::list<frame> frames_;
    frame* frame_ = nullptr;
    meaning returned_; // where the function being inlined leaves an index or an extent
    int call_depth_ = 0;
    index_t operations_ = 0;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
