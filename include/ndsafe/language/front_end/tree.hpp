#pragma once

#include <ndsafe/core/type.hpp>

#include <cstdint>
#include <string_view>

// The typed tree that the front end builds and the code generator reads. Everything implicit in the text is explicit
// here: each conversion is a node, and constants such as `sizeof` and `numeric_limits` have become literals.

namespace ndsafe::detail {

/// The comment on each kind lists its children. A *place* is a variable, or a member, subscript or access of one.
enum class node_kind : std::uint8_t {
    // Expressions.
    integer_literal,  // `number` holds the bits; also bool and characters
    floating_literal, // `spelling` is C++'s without suffix or separators, or "inf" or "nan"
    string_literal,   // `spelling` includes the quotes; only in `print`
    name,             // of `declared`
    convert,          // (value): among scalars and half; among vectors; to an index; inout to in; anything to void
    unary,            // (value), promoted; bool for `logical_not`
    binary,           // (left, right), of one type unless a shift. Beside a vector, a scalar has the lanes' type
    logical,          // (left, right), both bool; short-circuits
    conditional,      // (bool, value, value); never a place
    comma,            // (left, right)
    assign,           // (place, value); is the place
    update,           // (place, value): place = place op value, computed in `computed_in`; is the place. Also ++x
    post_update,      // the same, but gives the old value: x++
    member,           // (struct): field `number`
    subscript,        // (array, vector, index, extent, item or group; integer). Also v.x and i.x()
    construct,        // (values...) of data, index or extent; those left out are zero. A vector of one repeats it
    access,           // (accessor, shared or per_item; an item, group or index, or one integer per axis). See `mode`
    extent_of,        // (accessor, shared, item or group) gives an extent; a.extent(0) is a subscript of it
    size_of,          // (accessor, shared or extent) gives the number of elements
    local_index,      // (item) gives its index within its group
    origin,           // (group) gives the index of its first item
    math,             // (values...): the std:: function `spelling`, with converted arguments; lane-wise for a vector
    saturate,         // (scalar or vector): nd::saturate_cast to `of`
    swap,             // (place, place)
    print,            // (string_literal, promoted values...), which match the format
    atomic_update,    // (access of an atomic, value) by `op`; a compare-exchange is `equal`, and has `expected` last
    atomic_load,      // (access of an atomic)
    combine,          // (reducer, value)
    lambda,           // (a `declare` for each capture by copy...): the function `defined`
    call,             // (function, arguments...); the argument for a reference that is not const is a place
    for_each_item,    // (group, function of an item)
    for_each_index,   // (group, extent, function of an index)
    group_reduce,     // (group, function of an item): `add`, `minimum` or `maximum`, of the function's result type
    group_fold,       // (group, identity, function of two values, function of an item)
    group_scan,       // (group, shared, first value if exclusive, function of two values unless there is an `op`)
    // Statements. An expression can be one too.
    block,      // (statements...)
    declare,    // (value, if any) of `declared`; a place for a reference to one; the first value of a per_item
    branch,     // (bool, statement, optional statement)
    loop,       // (bool, step statement, body): for, while and range-for, after any declarations in an enclosing block
    do_loop,    // (bool, step statement, body): tests after the body; the step is an empty block
    select,     // (promoted integer, block): switch. Its labels are direct children of the block
    case_label, // `number`
    default_label,
    break_out,
    continue_on,
    return_from, // (value, if any), of the function's result type
};

enum class operation : std::uint8_t {
    none,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    shift_left,
    shift_right,
    bit_and,
    bit_or,
    bit_xor,
    less, // comparisons give bool; vectors, indices and extents have only `equal` and `not_equal`
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    logical_and,
    logical_or,
    negate,
    bit_not,
    logical_not,
    minimum,
    maximum,
};

/// What an access does with a position outside the extent. `value_or` has its fallback as a last child.
enum class access_mode : std::uint8_t { checked, exclusive, unchecked, clamped, wrapped, mirrored, value_or };

/// Whether the author promises that such an access is free of races.
constexpr bool is_vouched_for(access_mode mode) {
    return mode == access_mode::exclusive || mode == access_mode::unchecked;
}

/// Whether an expression names storage. A `choice` does so on the host but not in the tree, as `std::min(a, b)` does.
enum class value_category : std::uint8_t { value, place, choice };

/// How an expression was written, where that decides what it may become.
enum class written_as : std::uint8_t { plain, braces, designator, long_double };

struct function;
namespace front_end {
struct generic_lambda;
} // namespace front_end
struct node;

struct variable {
    std::string_view name;
    const type* of = nullptr;
    int id = 0; // unique in its tree, below `tree::variable_count`
    bool is_const = false;
    bool is_reference = false;
    /// How many places in the text could change it or a part of it: assignments, and bindings to a mutable reference.
    int modifications = 0;
    const variable* next = nullptr; // the next parameter, capture or constant
    const node* initial = nullptr;  // the value of a module's constant, which no statement declares

    // The front end's own notes.
    bool is_write_only = false; // a reference into an nd::out
    bool is_binding = false;    // a name of a structured binding, whose `decltype` is no reference
    bool is_counter = false;    // declared by a `for` whose step changes it by a constant
    bool is_constant = false;   // an integer whose value is `constant`
    std::int64_t constant = 0;
    const function* defined = nullptr; // the local lambda that it holds
    const variable* copy_of = nullptr; // if a lambda captured that one by copy
};

struct node {
    node_kind kind = node_kind::block;
    operation op = operation::none;
    access_mode mode = access_mode::checked;
    const type* of = nullptr; // void for a statement; the element for an access
    const type* computed_in = nullptr;
    node* first = nullptr; // the first child
    node* next = nullptr;  // the next sibling
    const variable* declared = nullptr;
    const function* defined = nullptr;
    std::int64_t number = 0;
    std::string_view spelling{};

    // The front end's own notes.
    variable* root = nullptr;  // of a place: the variable that it is in, or is reached through
    std::int64_t constant = 0; // if `is_constant`
    int offset = 0;            // in the text
    int depth = 1;             // this and `weight`, the number of nodes, count local lambdas as inlined
    int weight = 1;
    value_category category = value_category::value;
    written_as written = written_as::plain;
    bool is_constant = false;
    bool is_read_only = false;
    bool is_write_only = false;
    bool has_effects = false;     // may change a variable or memory, or print
    bool type_is_guessed = false; // made from a constant such as N, whose type the signature does not give
};

/// A lambda: the outermost one, or one inside it, whose body names the enclosing variables directly. Or a module's
/// function, which takes the object first if it is a member, and returns it if it is a constructor.
struct function {
    const variable* parameters = nullptr;
    const type* result = nullptr;
    const node* body = nullptr;

    // The front end's own notes.
    int end_offset = 0;                 // of the closing brace
    const function* previous = nullptr; // in the same text
    bool is_in_module = false;
    /// A module's function that can change nothing of its caller's, so that the caller is checked without its body.
    bool is_sealed = false;
    bool has_const_result = false;
    front_end::generic_lambda* generic = nullptr; // if it only stands for the functions that calls make of that
};

struct tree {
    const function* root = nullptr;
    const variable* captures = nullptr;  // of an NDSAFE_CLOSURE, in order
    const variable* constants = nullptr; // of modules, as far as they are used
    int variable_count = 0;
};

} // namespace ndsafe::detail
