#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>
#include <ndsafe/ir/printer.hpp>

#include <string>
#include <string_view>

// The checks on arithmetic that C++ leaves undefined. Every one is made here, and a later pass takes out those that
// cannot fail. A check guards nothing: the operation wraps round, or gives some other value of its type, and the bounds
// of later values allow for that.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// One of the library's own texts whose signed arithmetic is only on positions, which the host has kept small enough.
/// Their limits lie beyond what intervals can show, so they have no checks on arithmetic.
struct bounded_text {
    std::string_view where;
    bool includes_captures; // the functions that it captures are the library's too, and never a user's
};

inline constexpr bounded_text bounded_texts[] = {{"nd::interpolate", true}, {"nd::sample", true},
                                                 {"nd::reduce", false},     {"nd::fold", false},
                                                 {"nd::histogram", false},  {"nd::scatter", false}};

inline const bounded_text* find_bounded_text(std::string_view where) {
    for (const bounded_text& known : bounded_texts)
        if (known.where == where) return &known;
    return nullptr;
}

inline id fits(builder& build, operation op, id a, id b) {
    return build.add({.code = opcode::fits, .of = &type_of<bool>, .operands = {a, b}, .op = op});
}

/// The test that a number is within the range of an integer type, once it has lost any fraction.
inline id fits_type(builder& build, id number, const type& integer) {
    return fits(build, operation::none, number, build.zero(integer));
}

/// Notes a fault unless `test` holds. `what` has a placeholder for each operand that the fault has `shown`.
inline void check_arithmetic(walker& walk, id test, fault_kind kind, std::string what, const ids& shown,
                             const type& result) {
    walk.check(test, kind, std::move(what), shown, {});
    walk.code.sites.back().limit = kind == fault_kind::shift ? text("0 to ", 8 * result.size - 1) : name_of(result);
}

/// Checks `a op b`, if that is an operation on integers that can be undefined.
inline void check_operation(walker& walk, operation op, id a, id b) {
    const type& of = walk.type_of_value(a);
    const bool shifts = op == operation::shift_left || op == operation::shift_right;
    const bool can_grow = op == operation::add || op == operation::subtract || op == operation::multiply;
    if (!walk.checks_arithmetic || !(shifts || (can_grow && of.kind == type_kind::signed_integer))) return;
    check_arithmetic(walk, fits(walk, op, a, b), shifts ? fault_kind::shift : fault_kind::overflow,
                     text(placeholder_for(of), " ", symbol_of(op), " ", placeholder_for(walk.type_of_value(b))), {a, b},
                     of);
}

/// Checks that a signed integer has a negative, which `function` needs.
inline void check_negation(walker& walk, std::string_view function, id value) {
    const type& of = walk.type_of_value(value);
    if (!walk.checks_arithmetic || of.kind != type_kind::signed_integer) return;
    check_arithmetic(walk, fits(walk, operation::subtract, walk.zero(of), value), fault_kind::overflow,
                     text(function, "(", placeholder_for(of), ")"), {value}, of);
}

/// Converts a scalar, with a check if that is from floating point to an integer.
inline id checked_conversion(walker& walk, id from, const type& to) {
    const type& of = walk.type_of_value(from);
    if (walk.checks_arithmetic && of.kind == type_kind::floating && to.is_integer())
        check_arithmetic(walk, fits_type(walk, from, to), fault_kind::conversion, placeholder_for(of), {from}, to);
    return walk.convert(from, to);
}

/// Checks that the exact result of many operations fits a type, which `is_fitting` says. `what` names that result.
inline void check_total(walker& walk, id is_fitting, const char* what, const type& of) {
    check_arithmetic(walk, is_fitting, fault_kind::overflow, what, {}, lane_type_of(of));
}

/// The name of the library's function `(bool fits, Result result)`, whose call is the check of an algorithm's total.
inline constexpr const char* total_check_name = "the check of a total";

/// That call. `where` is the algorithm. Its items are not the user's, so the fault names none.
inline void lower_total_check(walker& walk, const meanings& arguments) {
    check_total(walk, walk.load(arguments[0]).data, "the total", *arguments[1].of);
    walk.code.sites.back().names_item = false;
}

/// The same for `(bool is_good, index_t segment, index_t begin, index_t end, index_t size)`, which checks offsets.
inline constexpr const char* segment_check_name = "the check of a segment";

inline void lower_segment_check(walker& walk, const meanings& arguments) {
    const auto number = [&](std::size_t k) { return walk.load(arguments[k]).data; };
    walk.check(number(0), fault_kind::segment, {}, {number(1), number(2), number(3)}, {number(4)});
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
