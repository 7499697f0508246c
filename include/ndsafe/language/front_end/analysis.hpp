#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/lexer.hpp>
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
//   rules/      then checks what needs the whole tree.

namespace ndsafe::detail::front_end {

/// The whole front end, at compile time and at run time alike. It owns the tree, which points into the text
/// and into the names of the captures.
class analysis {
public:
    /// A NUL must follow the `size` characters of `text`. `namesakes` are structs that the host sees where the text is.
    constexpr analysis(const char* text, std::size_t size, const type& signature, std::span<const named_type> captures,
                       std::span<const named_type> aliases, std::span<const type* const> namesakes = {}) {
        work_.text = text;
        work_.parse = {parse_expression, parse_assignment, parse_template_argument, parse_local_lambda};
        lexer{work_, work_.names}.run(size);
        declare_surroundings(signature, captures, aliases);
        for (const type* namesake : namesakes)
            note_namesake(work_, *namesake);
        tree_.root = parse_outermost_lambda(work_, signature);
        tree_.variable_count = work_.variable_count;
        check_rules();
    }

    constexpr const rejection& failure() const { return work_.failure; }

    /// Has meaning only if no rule is broken.
    constexpr const tree& parsed() const { return tree_; }

private:
    constexpr void declare_surroundings(const type& signature, std::span<const named_type> captures,
                                        std::span<const named_type> aliases) {
        for (const named_type& alias : aliases)
            declare_outermost(work_, work_.names.intern(word{alias.name}), symbol_kind::alias)->aliased.of = alias.of;
        parameter_list captured;
        for (const named_type& capture : captures) {
            identifier* const name = work_.names.intern(word{capture.name});
            captured.push(make_variable(work_, name->spelling, *capture.of));
            captured.last->is_const = true;
            declare_outermost(work_, name, symbol_kind::variable)->declared = captured.last;
        }
        tree_.captures = captured.first;
        const auto make_known = [this](const type& of) { declare_struct(work_, of); };
        for_each_struct_in(signature, make_known);
        for (const named_type& capture : captures)
            for_each_struct_in(*capture.of, make_known);
    }

    constexpr void check_rules() {
        if (!work_.has_failed()) check_returns(work_);
        if (!work_.has_failed() && work_.mentions_groups) placement_check{work_, *tree_.root};
        if (work_.has_failed()) return;
        const trace traced{tree_};
        if (first_parameter_is(*tree_.root, type_kind::group)) check_group_level(work_, traced.effects());
        check_same_element(work_, traced.effects());
        check_evaluation_order(work_, traced.effects());
        check_chosen_arguments(work_, traced.effects());
    }

    workspace work_;
    tree tree_;
};

} // namespace ndsafe::detail::front_end
