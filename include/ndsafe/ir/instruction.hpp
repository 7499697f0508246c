#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/ir/argument.hpp>
#include <ndsafe/ir/proof.hpp>
#include <ndsafe/language/fault.hpp>
#include <ndsafe/language/front_end/tree.hpp>

#include <cstdint>
#include <string>

// The intermediate representation. A kernel's body is a tree of regions, each a list of typed instructions, with every
// call inlined. An instruction names its operands by their ids, and may use any that comes earlier in its own region or
// in one around it. Values never change; whatever does change is a *place*, which only loads and stores touch.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

enum class id : std::uint32_t { none = 0xffffffff };
using ids = lean_vector<id>;

/// The comment on each lists its (operands) and its {regions}.
enum class opcode : std::uint8_t {
    // Values.
    integer,        // `number`; also a bool
    floating,       // `spelling` is C++'s without a suffix, or "inf" or "nan"
    string,         // `spelling` includes the quotes; only for `print`
    argument,       // `source`; an extent is at least `number`
    parameter,      // the `number`-th of a function that a skeleton calls
    position,       // of the item, or of the group, along the axis `number`
    items_in_range, // of the group, along the axis `number`
    in_interior,    // whether the group is
    counter,        // (size): of the enclosing phase, along the axis `number`
    unary,          // (value) by `op`
    binary,         // (left, right) by `op`. Both sides count. A division's guard says that it is safe
    convert,        // (scalar)
    select,         // (bool, yes, no). `op` is `minimum` or `maximum` if it picks that one of the two
    within,         // (index, size): whether 0 <= index < size
    known_within,   // the same if that is proved, and otherwise false
    divisible,      // (dividend, divisor): whether the quotient exists
    fits,           // (left, right): whether C++ defines `op` on them; with none, whether left fits the type of right
    math,           // (values...): the std:: function `spelling`
    bit_cast,       // (value)
    assemble,       // (parts...) of a vector, array or struct; those left out are zero

    // Places. Their guard says that their own coordinates are good.
    element, // (coordinates...) of `view`; it has none if it is the item's own
    slot,    // (shared or per_item, coordinates...)
    lane,    // (array or vector, index); this and the next also pick a part of a value, to be loaded
    member,  // (struct): the field `number`

    // Declarations, which are places too.
    variable, // (first value, if it is not zero)
    shared,   // of the group; it starts at zero
    per_item, // (first value)

    // Accesses. Where any guard of the place fails, a load gives zero and nothing is written.
    load,        // (place)
    store,       // (place, value)
    atomic_load, // (place)
    // (place, value) by `op`, which gives the old value. With none it is an exchange, or the function `spelling`, and
    // with `equal` a compare-exchange, whose expected value comes last.
    atomic_update,

    // Other effects.
    check,        // (bool, then what the fault shows: the index, the item, the extent) at the site `number`; the bool
    same_extent,  // the launch must make sure that `view` has the extent of `within`, if there is one
    at_item,      // (coordinates...): in a phase, the item whose own elements are meant
    print,        // (format, values...)
    barrier,      // among the group's work-items
    has_faulted,  // whether this work-item has
    halted,       // (turns): whether to give up on that many turns of a loop, because some kernel has faulted
    group_halted, // the same for one turn, as the whole group agrees
    share_fault,  // tells the group if this work-item has faulted

    // Control.
    branch,    // (bool) {yes, no}; gives the result of the one that ran, if they have results
    loop,      // {test, body, step}. `number` is the most turns that it can have
    switch_on, // (integer) {body, with the labels}
    case_label,
    default_label,
    scope, // {body} of a function with early returns; gives the value that it is left with
    leave, // (value, if any): the innermost scope
    break_out,
    continue_on,

    // A group's phases. A `combine` is a function of two parameters.
    for_items,   // {body}; or (variable) {body, combine}, which leaves a total of the body's results in the variable
    for_indices, // (sizes..., their product) {body}. `number` is the most turns that it can have
    join,        // (variable) {combine}: makes one total of the work-items' totals
    scan,        // (shared, first if any) {combine}: a `first` goes in front, and pushes the last element out
};

/// What passes have found out about an instruction, or have decided for it.
enum class mark : std::uint8_t {
    own,        // an element: it is the item's own
    read_only,  // an element: of an `nd::in`
    exclusive,  // an element or a slot: the author vouches that nobody races on it
    may_stray,  // a `within`: the author expects it to fail at times
    test_last,  // a loop: it runs its body before the first test
    interior,   // a phase: this copy is for groups in the interior
    counted,    // a loop: a counter steps towards a limit, and `bound` is the counter's
    may_wrap,   // such a loop: the counter could pass the end of its type
    may_stall,  // such a loop: the step could be zero, or go the wrong way
    open,       // a loop: how many turns it has is not known when it starts
    unrolled,   // a loop
    stops,      // a phase: its loops end once the work-item has faulted
    exact,      // arithmetic or a conversion: the result fits its type
    narrow,     // on 64-bit integers: it is computed in 32 bits
    by_float,   // a division: it multiplies by the reciprocal, in float
    by_double,  // the same in double
    for_leader, // an effect: only one work-item of the group has it
    in_concert, // a `halted`: the faults of the group's other work-items count too
};

struct region {
    ids steps{};
    id result = id::none;
    index_t weight = 0; // roughly how many operations the text has here, without those of the regions within
};

struct instruction {
    opcode code = opcode::integer;
    const type* of = &type_of<void>;
    ids operands{};
    id guard = id::none;
    lean_vector<region> regions{};
    operation op = operation::none;
    wide number = 0;
    std::string_view spelling{};
    std::string name{}; // the user's, if it has one
    argument source{};
    std::size_t view = no_operand;
    std::size_t within = no_operand;
    term_id bound = term_id::none; // of an integer, or of the elements of a table of them
    std::uint32_t marks = 0;

    bool is(mark which) const { return (marks >> static_cast<int>(which) & 1U) != 0; }
    void set(mark which, bool holds = true) { marks |= (holds ? 1U : 0U) << static_cast<int>(which); }

    int axis() const { return static_cast<int>(number); }
    bool is_value() const { return code <= opcode::assemble; }
    /// Whether it only says where something is, and does nothing by itself.
    bool is_address() const { return code >= opcode::element && code <= opcode::member; }
    bool writes() const { return code == opcode::store || code == opcode::atomic_update; }
    bool accesses() const { return code >= opcode::load && code <= opcode::atomic_update; }
    bool is_phase() const { return code >= opcode::for_items; }
};

/// The regions of a loop.
inline constexpr std::size_t loop_test = 0, loop_body = 1, loop_step = 2;

/// What one item or one group does, or a function that a skeleton calls.
class body {
public:
    region root;
    lean_vector<fault_site> sites;
    lean_vector<std::string> view_names; // for each operand, as the text knows it
    shape_t group{};                     // of a group kernel

    bool has_groups() const { return !group.empty(); }

    std::size_t size() const { return size_; }
    instruction& operator[](id which) { return pages_[place_of(which) / page][place_of(which) % page]; }
    const instruction& operator[](id which) const { return pages_[place_of(which) / page][place_of(which) % page]; }

    /// It is in no region yet. References to other instructions stay good.
    id add(instruction made) {
        if (size_ % page == 0) pages_.push_back(lean_vector<instruction>(page));
        const auto which = static_cast<id>(size_++);
        (*this)[which] = std::move(made);
        return which;
    }

    static std::size_t place_of(id which) { return static_cast<std::size_t>(which); }

    /// Whether an instruction is a check on overflow, a shift or a conversion. Those guard nothing.
    bool checks_arithmetic(const instruction& step) const {
        return step.code == opcode::check && sites[static_cast<std::size_t>(step.number)].is_arithmetic();
    }

    bool is_constant(id which, wide number) const {
        return (*this)[which].code == opcode::integer && (*this)[which].number == number;
    }

    /// The variable, element, array or value that a place is a part of.
    id whole_of(id place) const {
        const instruction& part = (*this)[place];
        return part.is_address() && part.code != opcode::element ? whole_of(part.operands[0]) : place;
    }

private:
    static constexpr std::size_t page = 16;

    lean_vector<lean_vector<instruction>> pages_;
    std::size_t size_ = 0;
};

/// Something for each instruction of a body.
template <class T>
class table {
public:
    explicit table(const body& code, T first = {}) : entries_(code.size(), first) {}
    T& operator[](id which) { return entries_[body::place_of(which)]; }
    const T& operator[](id which) const { return entries_[body::place_of(which)]; }

private:
    lean_vector<T> entries_;
};

/// Every instruction in a region and in those within it, in the order of the text.
inline void collect(const body& code, const region& part, ids& all) {
    for (const id step : part.steps) {
        all.push_back(step);
        for (const region& inner : code[step].regions)
            collect(code, inner, all);
    }
}

inline ids everything_in(const body& code, const region& part) {
    ids all;
    collect(code, part, all);
    return all;
}

inline bool contains(const body& code, const region& part, opcode wanted) {
    for (const id step : everything_in(code, part))
        if (code[step].code == wanted) return true;
    return false;
}

/// Every id that an instruction uses directly.
inline ids inputs_of(const instruction& step) {
    ids all = step.operands;
    if (step.guard != id::none) all.push_back(step.guard);
    for (const region& inner : step.regions)
        if (inner.result != id::none) all.push_back(inner.result);
    return all;
}

/// Whether any instruction uses each one.
inline table<bool> find_used(const body& code) {
    table<bool> is_used{code};
    for (const id which : everything_in(code, code.root))
        for (const id input : inputs_of(code[which]))
            is_used[input] = true;
    return is_used;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END
