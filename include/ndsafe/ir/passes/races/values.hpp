#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/passes/races/subjects.hpp>
#include <ndsafe/ir/passes/races/unknowns.hpp>
#include <ndsafe/ir/survey.hpp>

#include <cstdint>
#include <cstring>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// A launch, and which of its numbers a proof may use. The rest are unknowns, so that it holds whatever they are.
struct known_launch {
    const operands& all;
    const survey& found; // whose rules on extents it obeys
    shape_t range;
    inputs known = 0;
    bool is_small = false; // every extent fits an `int`
};

/// Gives the values of a body's instructions as linear sums. Signed arithmetic is taken not to overflow, since a launch
/// in which it does is an error anyway.
class symbolic_values {
public:
    unknowns numbers;

protected:
    symbolic_values(const body& code, const known_launch& launch)
        : code_{code}, values_{code}, here_{varies::by_unit}, launch_{launch} {
        const int rank = std::max(static_cast<int>(positions_in(code).size()), grid_rank);
        for (int axis = 0; axis < rank; ++axis) {
            const linear whole = extent(argument::of(setting::whole, axis), launch.range[axis], 1);
            const index_t items = std::max<index_t>(code.group[axis], 1);
            const wide most = numbers.bounds_of(whole).high;
            const linear at = numbers.any({0, (most - 1) / items}, origin{varies::by_unit} | numbers.origin_of(whole));
            positions_.push_back(numbers.defined(at, {{below(at * items, whole)}}));
            const linear size = numbers.any({1, items}, origin{varies::by_unit} | numbers.origin_of(whole));
            items_in_range_.push_back(numbers.defined(size, {{at_most(at * items + size, whole)}}));
        }
    }

    /// Any value of a type. Those that are not integers are unknowns too, of which only the origin matters.
    linear any(const type& of, const origin& from) {
        return numbers.any(of.is_integer() || of.kind == type_kind::boolean ? values_of(of) : unbounded, from);
    }

    linear value_of(id which) {
        const instruction& step = code_[which];
        const auto operand = [&](std::size_t k) -> const linear& { return values_[step.operands[k]]; };
        const bool is_whole = step.of->is_integer() || step.of->kind == type_kind::boolean;
        if (step.code == opcode::integer) return {step.number};
        if (step.code == opcode::check) return {1};
        if (step.code == opcode::known_within) return {0};
        if (step.code == opcode::position) return positions_[to_size(step.axis())];
        if (step.code == opcode::items_in_range) return items_in_range_[to_size(step.axis())];
        if (step.code == opcode::argument) return of_argument(step, *step.of, 0);
        if (step.code == opcode::load) return of_load(step);
        if (step.code == opcode::select) return numbers.choice(operand(0), operand(1), operand(2));
        if (step.code == opcode::within)
            return numbers.both(numbers.is_at_least_zero(operand(0)), compare(operation::less, operand(0), operand(1)));
        if (!step.is_value() || step.code == opcode::parameter) return any(*step.of, {here_});
        if (is_whole && !step.operands.empty() && code_[step.operands[0]].of->kind < type_kind::floating) {
            if (step.code == opcode::convert) return converted(operand(0), *code_[step.operands[0]].of, *step.of);
            if (step.code == opcode::unary && step.op == operation::logical_not) return linear{1} - operand(0);
            if (step.code == opcode::unary && step.op == operation::bit_not)
                return numbers.wrapped(linear{-1} - operand(0), values_of(*step.of));
            if (step.code == opcode::binary) return of_binary(step, operand(0), operand(1));
        }
        return opaque(step);
    }

    /// Something that depends on its operands alone, and would be known better if those were that are given.
    linear opaque(const instruction& step) {
        origin from;
        for (const id used : step.operands) {
            const origin own = numbers.origin_of(values_[used]);
            from = from | own | origin{.wanted = own.how == varies::never && step.of->is_integer() ? own.given : 0};
        }
        return any(*step.of, from);
    }

    const body& code_;
    table<linear> values_; // of a variable, the present one
    lean_vector<linear> positions_;
    varies here_; // how a number that is made here may vary

private:
    struct given_number {
        argument source;
        index_t offset;
        linear value;
    };

    linear given(const argument& source, index_t offset, const interval& bounds) {
        for (const given_number& each : given_)
            if (each.source == source && each.offset == offset) return each.value;
        return given_.push_back({source, offset, numbers.any(bounds, {.given = input_for(source)})}).value;
    }

    linear extent(const argument& source, index_t size, index_t least) {
        if ((launch_.known & input_for(source)) != 0) return {size};
        return given(source, 0, {least, launch_.is_small ? INT32_MAX : INT64_MAX});
    }

    /// An argument, or the scalar `offset` bytes into it.
    linear of_argument(const instruction& step, const type& of, index_t offset) {
        const argument& source = step.source;
        if (source.is(setting::whole) ||
            (source.from == argument::source::extent && launch_.found.is_at_item(source.which)))
            return extent(argument::of(setting::whole, source.axis), launch_.range[source.axis], 1);
        if (source.from == argument::source::extent)
            return extent(source, launch_.all[source.which].shape.extent[source.axis], 0);
        const bool is_whole = of.is_integer() || of.kind == type_kind::boolean;
        if (source.from != argument::source::bytes || !is_whole) return any(of, {});
        if ((launch_.known & input_for(source)) == 0) return given(source, offset, values_of(of));
        std::uint64_t bits = 0; // hosts and devices are little-endian
        std::memcpy(&bits, launch_.all[source.which].bytes.data() + source.axis * of.size + offset, to_size(of.size));
        return numbers.wrapped({bits}, values_of(of));
    }

    /// Follows a part of a value back to the instruction that made it, or to an argument and an offset into that.
    id source_of(id part, index_t& offset) const {
        const instruction& step = code_[part];
        if (step.code == opcode::load && code_[step.operands[0]].is_address()) {
            const id source = source_of(step.operands[0], offset);
            return source == id::none && step.of->is_scalar() ? part : source;
        }
        if (step.code != opcode::lane && step.code != opcode::member) return step.is_address() ? id::none : part;
        const id whole = source_of(step.operands[0], offset);
        const linear k = step.code == opcode::member ? linear{step.number} : values_[step.operands[1]];
        const type& of = *code_[step.operands[0]].of;
        if (whole == id::none || !k.is_constant() || k.constant < 0 || k.constant >= of.count) return id::none;
        const auto at = static_cast<index_t>(k.constant);
        if (code_[whole].code == opcode::assemble && at < std::ssize(code_[whole].operands))
            return source_of(code_[whole].operands[to_size(at)], offset);
        offset += step.code == opcode::member ? of.fields[at].offset : at * step.of->size;
        return code_[whole].code == opcode::argument ? whole : id::none;
    }

    linear of_load(const instruction& step) {
        const id place = step.operands[0];
        if (code_[place].code == opcode::variable) return values_[place];
        index_t offset = 0;
        const id source = step.of->is_scalar() ? source_of(place, offset) : id::none;
        if (source != id::none)
            return code_[source].code == opcode::argument ? of_argument(code_[source], *step.of, offset)
                                                          : values_[source];
        // What never changes gives the same to all who read it at the same place.
        const instruction& whole = code_[code_.whole_of(place)];
        origin from{whole.is_value() || (whole.is(mark::read_only) && !whole.is(mark::own)) ? varies::never : here_};
        for (id part = place; code_[part].is_address(); part = code_[part].operands[0]) {
            for (const id used : code_[part].operands)
                from = from | numbers.origin_of(values_[used]);
            if (code_[part].code == opcode::element) break;
        }
        if (whole.is_value()) from.wanted |= the_turns_of_loops;
        return any(*step.of, from);
    }

    linear converted(const linear& sum, const type& from, const type& to) {
        return values_of(to).contains(values_of(from)) ? sum : numbers.wrapped(sum, values_of(to));
    }

    linear compare(operation op, const linear& a, const linear& b) {
        if (op == operation::equal) return numbers.is_zero(a - b);
        if (op == operation::not_equal) return linear{1} - numbers.is_zero(a - b);
        const linear gap = op == operation::less || op == operation::less_equal ? b - a : a - b;
        return numbers.is_at_least_zero(gap + (op == operation::less || op == operation::greater ? -1 : 0));
    }

    /// Whether `low` fits in the zero bits at the bottom of `high`, so that `|` and `^` add them.
    bool are_apart(const linear& high, const linear& low) const {
        wide bits = high.constant;
        for (const linear::term& each : high.terms)
            bits |= each.factor;
        return interval{0, (bits & -bits) - 1}.contains(numbers.bounds_of(low));
    }

    linear of_bits(const instruction& step, const linear& a, const linear& b) {
        const bool is_and = step.op == operation::bit_and;
        if (!is_and && (are_apart(a, b) || are_apart(b, a))) return a + b;
        if (!b.is_constant()) return opaque(step);
        const linear common = numbers.masked(a, b.constant);
        return is_and ? common : a + b - common * (step.op == operation::bit_xor ? 2 : 1);
    }

    linear of_binary(const instruction& step, const linear& a, const linear& b) {
        const operation op = step.op;
        if (op >= operation::less && op <= operation::not_equal) return compare(op, a, b);
        if (op == operation::logical_and) return numbers.both(a, b);
        if (op == operation::logical_or) return numbers.either(a, b);
        const bool is_bitwise = op >= operation::bit_and && op <= operation::bit_xor;
        if ((is_bitwise || op == operation::multiply) && a.is_constant() && !b.is_constant())
            return of_binary(step, b, a);
        // Nothing that follows can overflow with numbers of this size.
        if (a.magnitude() > unbounded.high || b.magnitude() > unbounded.high) return opaque(step);
        if (is_bitwise) return of_bits(step, a, b);

        const bool shifts = op == operation::shift_left || op == operation::shift_right;
        const bool wraps = step.of->kind != type_kind::signed_integer || shifts;
        const auto result = [&](const linear& sum) { return wraps ? numbers.wrapped(sum, values_of(*step.of)) : sum; };
        if (op == operation::add || op == operation::subtract) return result(op == operation::add ? a + b : a - b);
        if (!b.is_constant() || (shifts && (b.constant < 0 || b.constant >= 8 * step.of->size))) return opaque(step);
        const wide number = shifts ? wide{1} << b.constant : b.constant;
        if (op == operation::multiply || op == operation::shift_left)
            return can_multiply(a.magnitude(), number) ? result(a * number) : opaque(step);
        if (op == operation::shift_right) return numbers.divide_down(a, number).quotient;
        if (number <= 0) return opaque(step);
        const unknowns::division parts = numbers.divide(a, number);
        return op == operation::divide ? parts.quotient : parts.remainder;
    }

    const known_launch& launch_;
    lean_vector<linear> items_in_range_;
    lean_vector<given_number> given_;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
