#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/modules/outline.hpp>
#include <ndsafe/language/front_end/parser/expressions.hpp>
#include <ndsafe/language/front_end/parser/lambdas.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/rules/chosen_arguments.hpp>
#include <ndsafe/language/front_end/rules/evaluation_order.hpp>
#include <ndsafe/language/front_end/rules/group_level.hpp>
#include <ndsafe/language/front_end/rules/placement.hpp>
#include <ndsafe/language/front_end/rules/returns.hpp>
#include <ndsafe/language/front_end/rules/same_element.hpp>
#include <ndsafe/language/front_end/rules/trace.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/struct_names.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/workspace.hpp>
#include <ndsafe/language/signature.hpp>

#include <cstddef>
#include <span>

// The front end reads a text in one pass, as a C++ compiler must, since only names' meanings tell a type from an
// operand:
//   lexer.hpp   splits the text into tokens;
//   parser/     reads the tokens, a file for each part of the grammar, and calls
//   typing/     which checks each construct and builds its nodes of the tree;
//   rules/      then checks what needs the whole tree;
//   modules/    reads each declaration of a module when a text first names it.

namespace ndsafe::detail::front_end {

/// The whole front end, at compile time and at run time alike. It owns the tree, which points into the text
/// and into the names of the captures.
class analysis {
public:
    /// A NUL must follow the `size` characters of `text`. `namesakes` are structs that the host sees where the text is.
    /// `modules` are those that the text may name.
    constexpr analysis(const char* text, std::size_t size, const type& signature, std::span<const named_type> captures,
                       std::span<const named_type> aliases, std::span<const type* const> namesakes = {},
                       std::span<const module_outline* const> modules = {}) {
        work_.text = text;
        open(modules);
        lexer{work_, work_.names}.run(size);
        declare_surroundings(signature, captures, aliases);
        for (const type* namesake : namesakes)
            note_namesake(work_, *namesake);
        tree_.root = parse_outermost_lambda(work_, signature);
        finish();
    }

    /// Checks the entries from `first` up to `end` of a module. The tree has no root.
    constexpr analysis(const module_outline& module, int first, int end) {
        const module_outline* const only[]{&module};
        open(only);
        lexer{work_, work_.names}.run(0);
        work_.reader->check(work_, module, first, end);
        finish();
    }

    analysis(const analysis&) = delete;
    analysis& operator=(const analysis&) = delete;
    constexpr ~analysis() {
        if (work_.reader != nullptr) work_.reader->close(work_);
    }

    constexpr const rejection& failure() const { return work_.failure; }

    /// Has meaning only if no rule is broken.
    constexpr const tree& parsed() const { return tree_; }

private:
    constexpr void open(std::span<const module_outline* const> modules) {
        work_.parse = {parse_expression, parse_assignment, parse_template_argument, parse_local_lambda};
        if (modules.empty()) return;
        work_.reader = modules[0]->reader;
        work_.reader->open(work_, modules);
    }

    constexpr void finish() {
        if (work_.reader != nullptr) work_.reader->finish(work_);
        tree_.variable_count = work_.variable_count;
        tree_.constants = work_.constants;
        check_rules();
        if (work_.reader != nullptr) work_.reader->locate_failure(work_);
    }

    /// Visits the parameters and the body of each part of a module that the rules do not reach from the root.
    template <class Visit>
    constexpr void for_each_module_part(const Visit& visit) const {
        if (work_.reader == nullptr) return;
        for (const function* next = work_.newest_function; next != nullptr; next = next->previous)
            if (next->body != nullptr && (next->is_sealed || (next->is_in_module && tree_.root == nullptr)))
                visit(next->parameters, *next->body);
        for (const variable* next = tree_.constants; next != nullptr; next = next->next)
            visit(nullptr, *next->initial);
    }

    constexpr variable* declare_capture(const named_type& capture) {
        identifier* const name = work_.names.intern(word{capture.name});
        variable* const made = make_variable(work_, name->spelling, *capture.of);
        made->is_const = true;
        made->is_constant = capture.constant_as != constancy::none &&
                            (capture.of->is_integer() || capture.of->kind == type_kind::boolean);
        made->constant = capture.constant;
        if (made->is_constant && capture.constant_as == constancy::value) {
            symbol* const number = declare_outermost(work_, name, symbol_kind::constant);
            number->aliased.of = capture.of;
            number->constant = capture.constant;
        } else {
            declare_outermost(work_, name, symbol_kind::variable)->declared = made;
        }
        return made;
    }

    constexpr void declare_surroundings(const type& signature, std::span<const named_type> captures,
                                        std::span<const named_type> aliases) {
        for (const named_type& alias : aliases)
            declare_outermost(work_, work_.names.intern(word{alias.name}), symbol_kind::alias)->aliased.of = alias.of;
        parameter_list captured;
        for (const named_type& capture : captures)
            captured.push(declare_capture(capture));
        tree_.captures = captured.first;
        const auto make_known = [this](const type& of) { declare_struct(work_, of); };
        for_each_struct_in(signature, make_known);
        for (const named_type& capture : captures)
            for_each_struct_in(*capture.of, make_known);
    }

    constexpr void check_rules() {
        if (!work_.has_failed()) check_returns(work_);
        if (!work_.has_failed() && work_.mentions_groups) {
            if (tree_.root != nullptr) placement_check{work_, *tree_.root};
            for_each_module_part([this](const variable*, const node& part) { placement_check{work_, part}; });
        }
        if (work_.has_failed()) return;
        trace traced{tree_.variable_count};
        if (tree_.root != nullptr) traced.add_root(tree_);
        for_each_module_part([&](const variable* parameters, const node& part) { traced.add_part(parameters, part); });
        if (tree_.root != nullptr && first_parameter_is(*tree_.root, type_kind::group))
            check_group_level(work_, traced.effects());
        check_same_element(work_, traced.effects());
        check_evaluation_order(work_, traced.effects());
        check_chosen_arguments(work_, traced.effects());
    }

    workspace work_;
    tree tree_;
};

} // namespace ndsafe::detail::front_end
