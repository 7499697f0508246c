#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/ir/passes/lower/arithmetic_checks.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>

#include <algorithm>

// C++'s conversions and operators, on values that have been read. Vectors come apart into their lanes here.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// A lane of a vector that is a value. A scalar stands for each of its lanes.
inline id lane_of(walker& walk, id whole, int k) {
    const instruction& made = walk.code[whole];
    if (made.of->is_scalar()) return whole;
    if (made.code == opcode::assemble)
        return k < std::ssize(made.operands) ? made.operands[to_size(k)] : walk.zero(*made.of->element);
    return walk.load(walk.add({opcode::lane, made.of->element, {whole, walk.index(k)}}));
}

/// A vector or a struct whose k-th part is `f(k)`.
template <class Function>
id lane_wise(walker& walk, const type& result, Function f) {
    ids lanes;
    for (int k = 0; k < result.count; ++k)
        lanes.push_back(f(k));
    return walk.add({opcode::assemble, &result, std::move(lanes)});
}

/// A member of a struct that is a value.
inline id member_of(walker& walk, id whole, int k) {
    return walk.load(walk.add(
        {.code = opcode::member, .of = walk.type_of_value(whole).fields[k].of, .operands = {whole}, .number = k}));
}

inline id half_to_float(walker& walk, id value) {
    const id bits = member_of(walk, value, 0);
    return walk.add({.code = opcode::math, .of = &type_of<float>, .operands = {bits}, .spelling = "half_to_float"});
}

/// `value` is a float or a double.
inline id to_half(walker& walk, id value) {
    const id bits =
        walk.add({.code = opcode::math, .of = &type_of<std::uint16_t>, .operands = {value}, .spelling = "to_half"});
    return walk.add({opcode::assemble, &type_of<half>, {bits}});
}

inline id convert_data(walker& walk, id from, const type& to) {
    if (is_half(walk.type_of_value(from)) != is_half(to))
        return is_half(to) ? to_half(walk, from) : checked_conversion(walk, half_to_float(walk, from), to);
    if (to.is_scalar() || same_type(walk.type_of_value(from), to)) return checked_conversion(walk, from, to);
    if (is_complex(to))
        return lane_wise(walk, to, [&](int k) { return walk.convert(member_of(walk, from, k), *to.fields[k].of); });
    return lane_wise(walk, to, [&](int k) { return checked_conversion(walk, lane_of(walk, from, k), *to.element); });
}

inline meaning convert(walker& walk, const meaning& from, const type& to) {
    if (to.kind == type_kind::none) return {};
    // An `inout` stays one where it is taken for an `in`, since the kernel may be writing it.
    if (same_type(*from.of, to) || to.is_accessor()) return from;
    if (!to.has_axes()) return walk.value(convert_data(walk, from.data, to));
    if (from.of->has_axes()) return {.of = &to, .axes = from.numbers()};
    meaning position{.of = &to};
    for (int k = 0; k < to.count; ++k)
        position.axes.push_back(walk.convert(lane_of(walk, from.data, k), type_of<index_t>));
    return position;
}

/// The lesser or greater of two scalars, and `a` if they tie or either is NaN, as in std::min and std::max.
inline id extreme(builder& build, operation op, id a, id b) {
    const id picked =
        build.select(build.binary(op == operation::minimum ? operation::less : operation::greater, b, a), b, a);
    build.code[picked].op = op;
    return picked;
}

/// Integer `/` and `%`. Dividing by zero, or the lowest number by -1, is a fault and gives zero.
inline id checked_division(walker& walk, operation op, id a, id b) {
    const id is_safe = walk.check(walk.add({opcode::divisible, &type_of<bool>, {a, b}}), fault_kind::division,
                                  symbol_of(op), {a, b}, {});
    const id result = walk.binary(op, a, b);
    walk.code[result].guard = is_safe;
    return result;
}

/// Any binary operation on data but equality. `minimum` and `maximum` are the reductions' own, which propagate NaN.
inline id arithmetic(walker& walk, operation op, id a, id b) {
    const type &left = walk.type_of_value(a), &right = walk.type_of_value(b);
    if (!left.is_scalar() || !right.is_scalar())
        return lane_wise(walk, left.is_scalar() ? right : left, [&](int k) {
            const id first = lane_of(walk, a, k);
            return arithmetic(walk, op, first, lane_of(walk, b, k));
        });
    if (op == operation::minimum || op == operation::maximum) {
        const id picked = extreme(walk, op, a, b);
        return left.kind == type_kind::floating ? walk.select(walk.binary(operation::not_equal, b, b), b, picked)
                                                : picked;
    }
    if (left.size < 4 && !gives_bool(op)) { // reductions of narrow integers
        const id promoted = walk.convert(a, type_of<int>);
        return walk.convert(arithmetic(walk, op, promoted, walk.convert(b, type_of<int>)), left);
    }
    const bool divides = op == operation::divide || op == operation::remainder;
    check_operation(walk, op, a, b);
    return divides && left.is_integer() ? checked_division(walk, op, a, b) : walk.binary(op, a, b);
}

inline id unary(walker& walk, operation op, id value) {
    const type& of = walk.type_of_value(value);
    if (op == operation::none || op == operation::add) return value;
    if (of.kind == type_kind::vector)
        return lane_wise(walk, of, [&](int k) { return unary(walk, op, lane_of(walk, value, k)); });
    if (op != operation::negate || !of.is_integer()) return walk.unary(op, value);
    check_negation(walk, "-", value);
    return walk.binary(operation::subtract, walk.zero(of), value);
}

/// The sum or the difference of two indices.
inline meaning index_arithmetic(walker& walk, operation op, const meaning& a, const meaning& b) {
    meaning result{.of = a.of};
    for (std::size_t axis = 0; axis < to_size(a.of->count); ++axis)
        result.axes.push_back(arithmetic(walk, op, a.axes[axis], b.axes[axis]));
    return result;
}

inline meaning binary(walker& walk, operation op, const meaning& a, const meaning& b) {
    const bool compares = op == operation::equal || op == operation::not_equal;
    if (!compares && a.of->has_axes()) return index_arithmetic(walk, op, a, b);
    if (!compares || (a.of->is_scalar() && b.of->is_scalar())) return walk.value(arithmetic(walk, op, a.data, b.data));
    id all = id::none;
    for (int k = 0; k < a.of->count; ++k) {
        const auto part = [&](const meaning& m) {
            return m.of->has_axes() ? m.axes[to_size(k)] : lane_of(walk, m.data, k);
        };
        const id first = part(a);
        all = walk.both(all, walk.binary(operation::equal, first, part(b)));
    }
    return walk.value(op == operation::equal ? all : walk.unary(operation::logical_not, all));
}

inline id product_of(walker& walk, const ids& sizes) {
    id product = sizes[0];
    for (std::size_t axis = 1; axis < sizes.size(); ++axis)
        product = arithmetic(walk, operation::multiply, product, sizes[axis]);
    return product;
}

/// The first number that is too large for an integer type.
inline const char* end_of(const type& integer) {
    constexpr const char* ends[][2] = {
        {"0x1p8", "0x1p7"}, {"0x1p16", "0x1p15"}, {"0x1p32", "0x1p31"}, {"0x1p64", "0x1p63"}};
    return ends[std::countr_zero(to_size(integer.size))][integer.kind == type_kind::signed_integer ? 1 : 0];
}

/// nd::saturate_cast. Comparisons vectorise, and are exact on every driver, which OpenCL's convert_*_sat is not.
inline id saturate(walker& walk, id x, const type& to) {
    if (to.kind == type_kind::vector)
        return lane_wise(walk, to, [&](int k) { return saturate(walk, lane_of(walk, x, k), *to.element); });
    const type& from = walk.type_of_value(x);
    const bool is_floating = from.kind == type_kind::floating;
    if (!to.is_integer() || (!is_floating && values_of(to).contains(values_of(from)))) return walk.convert(x, to);
    const interval limits = values_of(to);
    if (!is_floating) {
        const id raised =
            extreme(walk, operation::maximum, x, walk.integer(from, std::max(limits.low, values_of(from).low)));
        const id high = walk.integer(from, std::min(limits.high, values_of(from).high));
        return walk.convert(extreme(walk, operation::minimum, raised, high), to);
    }
    const id end = walk.floating(from, end_of(to)), low = walk.integer(to, limits.low),
             high = walk.integer(to, limits.high);
    const region fitting = walk.nest([&] {
        const id whole = walk.convert(x, to);
        walk.code[whole].set(mark::exact);
        return whole;
    });
    const region below_start = walk.nest([&] {
        const id is_number = walk.binary(operation::equal, x, x);
        return walk.select(is_number, low, walk.zero(to));
    });
    const region below_end = walk.nest([&] {
        const id start = limits.low < 0 ? walk.unary(operation::negate, end) : walk.zero(from);
        return walk.branch(walk.binary(operation::greater, x, start), fitting, below_start);
    });
    return walk.branch(walk.binary(operation::greater_equal, x, end), builder::giving(high), below_end);
}

/// A function of the standard library, or the same for each lane.
inline id library_call(walker& walk, std::string_view name, const type& result, const ids& arguments) {
    if (result.kind == type_kind::vector)
        return lane_wise(walk, result, [&](int k) {
            ids lanes;
            for (const id argument : arguments)
                lanes.push_back(lane_of(walk, argument, k));
            return library_call(walk, name, *result.element, lanes);
        });
    if (name == "min" || name == "max")
        return extreme(walk, name == "min" ? operation::minimum : operation::maximum, arguments[0], arguments[1]);
    if (name == "clamp")
        return extreme(walk, operation::minimum, extreme(walk, operation::maximum, arguments[0], arguments[1]),
                       arguments[2]);
    if (name == "bit_cast") return walk.add({opcode::bit_cast, &result, arguments});
    const type& first = walk.type_of_value(arguments[0]);
    if (name == "abs") check_negation(walk, "std::abs", arguments[0]);
    const bool rounds = result.is_integer() && first.kind == type_kind::floating; // as `lround` does
    const id called =
        walk.add({.code = opcode::math, .of = rounds ? &first : &result, .operands = arguments, .spelling = name});
    return checked_conversion(walk, called, result);
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
