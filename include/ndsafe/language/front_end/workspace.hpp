#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/token_stream.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/word.hpp>

#include <cstdint>
#include <span>

namespace ndsafe::detail::front_end {

/// Siblings on their way into a node.
struct node_list {
    node* first = nullptr;
    node* last = nullptr;
    int count = 0;

    constexpr void push(node* item) {
        (count++ == 0 ? first : last->next) = item;
        last = item;
    }

    /// There must be one.
    constexpr node* pop() {
        node* const item = first;
        first = item->next;
        item->next = nullptr;
        --count;
        return item;
    }
};

enum class reference_kind : std::uint8_t { none, lvalue, forwarding };

/// A type as a declaration spells it.
struct spelled_type {
    const type* of = &type_of<void>;
    bool is_const = false;
    reference_kind reference = reference_kind::none;
    /// The initial value decides: all of the type if `of` is void, or else its element and its count.
    bool is_deduced = false;
};

enum class capture_default : std::uint8_t { none, by_copy, by_reference };

/// A lambda whose body is being read.
struct open_function {
    open_function* enclosing = nullptr;
    capture_default captures = capture_default::none;
    node_list copies{}; // a `declare` for each capture by copy
    const type* result = &type_of<void>;
    bool result_is_stated = false;
    bool result_is_const = false;
    bool has_returned = false;
    bool is_constructor = false; // whose result is `self`
    int open_loops = 0;
    int open_switches = 0;
};

/// A variable around a local struct is `out_of_reach` in there.
enum class symbol_kind : std::uint8_t { variable, alias, constant, function, member, out_of_reach };

struct declaration;

/// What a name means in one scope.
struct symbol {
    symbol_kind kind = symbol_kind::variable;
    variable* declared = nullptr;
    spelled_type aliased{}; // also the type of a constant, which is void if it is not known
    std::int64_t constant = 0;
    declaration* origin = nullptr; // in a module: of a data member, or of one of the functions of this name
    const open_function* owner = nullptr;
    bool is_being_initialized = false;
    bool is_suspended = false; // while a module's declaration is read, which must not see it
    int scope = 0;
    identifier* name = nullptr;
    symbol* hidden = nullptr;   // the same name further out
    symbol* previous = nullptr; // declared before this one
};

/// A struct that occurs in the signature or in a capture.
struct known_struct {
    symbol meaning{};          // an alias, whose `name` has no qualifiers
    bool has_namesake = false; // so that name alone may mean another struct on the host
    known_struct* previous = nullptr;
};

struct workspace;

/// The grammar is recursive and headers are not, so a part reaches the parts that include it through these.
struct grammar {
    node* (*expression)(workspace&);
    node* (*assignment)(workspace&);
    node* (*template_argument)(workspace&);
    node* (*lambda)(workspace&, const type& auto_parameter);
};

struct module_state;

/// How the parser reaches `modules/`. Only a module's outline points here, so a program compiles that code only if a
/// text is refused without it. A function that gives a pointer gives null where no module has a say.
struct module_reader {
    void (*open)(workspace&, std::span<const module_outline* const>);
    void (*close)(workspace&);
    /// Reads the declarations from `first` up to `end` of a module, whether or not anything uses them.
    void (*check)(workspace&, const module_outline&, int first, int end);
    /// Reads the bodies that were put off.
    void (*finish)(workspace&);
    /// Makes the offset of a failure count from the start of the text that it is in.
    void (*locate_failure)(workspace&);
    /// The meaning of the name at `first`, which may be qualified, and its `last` token.
    const symbol* (*look_up)(workspace&, token* first, token*& last);
    /// The expression that starts with the name of a function or of a data member, which has been taken.
    node* (*use)(workspace&, const token& name, const symbol&, bool is_qualified);
    node* (*call_member)(workspace&, node* object, const token& name);
    node* (*call_operator)(workspace&, word sign, int offset, node* first, node_list others);
    node* (*call_constructor)(workspace&, node_list arguments, const type&, int offset);
    node* (*default_member)(workspace&, const type&, int position, int offset);
    /// The meaning of `nd::name`.
    const symbol* (*look_up_in_library)(workspace&, word name);
    node* (*call_library)(workspace&, std::uint64_t module, const token& place, word name, node_list arguments);
    /// Whether a type's module has a function called `swap`.
    bool (*has_own_swap)(workspace&, const type&);
    /// Whether a module of the program's own has a function that the host could find through an argument's type.
    bool (*has_function)(workspace&, word name);
    /// Reads the declaration of a struct or an enum in a body, up to its semicolon.
    void (*local_type)(workspace&);
    node* (*generic_lambda)(workspace&);
    /// The function that a generic lambda is for some arguments.
    node* (*lambda_for)(workspace&, node* generic, const node* arguments);
};

/// All that the front end knows while it reads one text. It owns the tree.
struct workspace : token_stream {
    grammar parse{};
    identifier_table names;

    symbol* newest_symbol = nullptr;
    symbol* newest_outermost = nullptr;
    known_struct* newest_struct = nullptr;
    int scope = 0;
    open_function* current = nullptr;

    const module_reader* reader = nullptr; // null if the text uses no module
    module_state* modules = nullptr;
    variable* self = nullptr; // `*this`
    const variable* constants = nullptr;

    int variable_count = 0;
    const function* newest_function = nullptr;
    bool mentions_groups = false; // has a phase, local memory or a local index

    pool<node, 32> nodes;
    pool<variable> variables;
    pool<symbol> symbols;
    pool<known_struct, 2> structs;
    pool<function, 2> functions;
    pool<type, 4> made_types;
    pool<owned_array<field>, 2> parameter_lists;
    pool<owned_array<char>, 2> strings;

    constexpr const type& keep(const type& made) { return *made_types.make() = made; }
    constexpr char* make_characters(int count) { return strings.make()->allocate(count); }
};

} // namespace ndsafe::detail::front_end
