#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>

#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline bool gives_bool(operation op) {
    return op >= operation::less && op <= operation::logical_or;
}

/// Appends instructions to a region of a body.
class builder {
public:
    builder(body& under_construction, region& first) : code{under_construction}, current_{&first} {}

    body& code;

    region& current() { return *current_; }
    const type& type_of_value(id which) const { return *code[which].of; }

    id add(instruction made) { return current_->steps.push_back(code.add(std::move(made))); }

    /// A region of what `write` adds, whose result is what that returns.
    template <class Write>
    region nest(Write write) {
        region inner;
        region* const outer = std::exchange(current_, &inner);
        inner.result = write();
        current_ = outer;
        return inner;
    }

    /// `number` may also be the bits of a large unsigned one.
    id integer(const type& of, wide number) {
        if (number < values_of(of).low) number += wide{1} << (8 * of.size);
        return add({.code = opcode::integer, .of = &of, .number = number});
    }

    id index(index_t number) { return integer(type_of<index_t>, number); }

    id floating(const type& of, std::string_view spelling) {
        return add({.code = opcode::floating, .of = &of, .spelling = spelling});
    }

    id zero(const type& of) {
        if (!of.is_scalar()) return add({opcode::assemble, &of});
        return of.kind == type_kind::floating ? floating(of, "0") : integer(of, 0);
    }

    id unary(operation op, id value) {
        return add({.code = opcode::unary, .of = &type_of_value(value), .operands = {value}, .op = op});
    }

    id binary(operation op, id left, id right) {
        const type& of = gives_bool(op) ? type_of<bool> : type_of_value(left);
        return add({.code = opcode::binary, .of = &of, .operands = {left, right}, .op = op});
    }

    /// Of two bools, either of which may be missing.
    id both(id a, id b) { return a == id::none ? b : b == id::none ? a : binary(operation::logical_and, a, b); }

    id convert(id scalar, const type& to) {
        const instruction& from = code[scalar];
        if (same_type(*from.of, to)) return scalar;
        if (to.kind == type_kind::boolean) return binary(operation::not_equal, scalar, zero(*from.of));
        if (from.code == opcode::integer && to.is_integer() && values_of(to).contains({from.number, from.number}))
            return integer(to, from.number);
        return add({opcode::convert, &to, {scalar}});
    }

    id select(id condition, id yes, id no) { return add({opcode::select, &type_of_value(yes), {condition, yes, no}}); }

    id branch(id condition, region yes, region no = {}) {
        instruction made{opcode::branch, yes.result == id::none ? &type_of<void> : code[yes.result].of, {condition}};
        made.regions.push_back(std::move(yes));
        made.regions.push_back(std::move(no));
        return add(std::move(made));
    }

    /// A region that has no steps of its own.
    static region giving(id value) { return {.result = value}; }

    /// Appends a copy of a region's steps, and returns the copy of its result.
    id add_copy_of(const region& original) {
        table<id> copies{code, id::none};
        const region copy = copy_of(original, copies);
        current_->steps.append(copy.steps.begin(), copy.steps.end());
        return copy.result;
    }

private:
    region copy_of(region part, table<id>& copies) {
        const auto follow = [&](id& used) {
            if (used != id::none && copies[used] != id::none) used = copies[used];
        };
        for (id& step : part.steps) {
            instruction copy = code[step];
            for (id& used : copy.operands)
                follow(used);
            follow(copy.guard);
            for (region& inner : copy.regions)
                inner = copy_of(inner, copies);
            step = copies[step] = code.add(std::move(copy));
        }
        follow(part.result);
        return part;
    }

    region* current_;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
