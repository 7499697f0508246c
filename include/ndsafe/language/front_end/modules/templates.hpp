#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/modules/excursion.hpp>
#include <ndsafe/language/front_end/modules/functions.hpp>
#include <ndsafe/language/front_end/parser/types.hpp>

#include <cstddef>
#include <cstdint>

// Finds the arguments of a function template, by matching the tokens of its parameters with the types of a call.

namespace ndsafe::detail::front_end {

/// `<T, 3>` after a function's name.
constexpr template_arguments parse_stated_arguments(workspace& work) {
    template_arguments stated;
    work.expect(token_kind::less);
    while (work.at->kind != token_kind::greater && stated.count < max_template_parameters && !work.has_failed()) {
        template_argument& next = stated.items[stated.count++];
        const token& first = *work.at;
        next.is_value = !starts_type(work, work.at);
        if (next.is_value) {
            const node* const value = work.parse.template_argument(work);
            next.value = constant_value(work, *value);
            next.of = value->of;
        } else {
            const spelled_type spelled = parse_type(work);
            if (spelled.is_deduced || spelled.is_const || spelled.reference != reference_kind::none)
                work.fail_on(first, rule::expected_a_type);
            next.of = spelled.of;
        }
        if (!work.accept(token_kind::comma)) break;
    }
    work.expect_closing_angle();
    return stated;
}

/// `<class T, int N>`. A constraint or a default value is refused, since either could change the host's choice.
constexpr template_arguments parse_template_parameters(workspace& work) {
    template_arguments parameters;
    work.expect(token_kind::less);
    do {
        template_argument& next = parameters.items[parameters.count++];
        const token& first = *work.at;
        next.is_value = first.kind != token_kind::typename_keyword && work.spelling(first) != "class";
        if (next.is_value)
            next.of = &parse_plain_type(work);
        else
            work.take();
        if (next.is_value && !is_integral(*next.of))
            work.fail_on(first, rule::type_is_not_allowed_here, given(*next.of));
        next.name = work.expect_name().name;
    } while (parameters.count < max_template_parameters && work.accept(token_kind::comma));
    if (!work.accept(token_kind::greater)) work.fail_expecting(rule::declaration_is_not_supported_in_a_module);
    return parameters;
}

/// Each function gives false only where the host's deduction is sure to fail too. What it cannot read it leaves
/// unknown.
class deduction {
public:
    constexpr deduction(workspace& work, template_arguments& arguments) : work_{work}, arguments_{arguments} {}

    /// Matches the parameter whose tokens start at `first`.
    constexpr bool match_parameter(token* first, const node& argument) {
        const token* const end = after_type(first);
        if (is_braced_list(argument) || end->kind == token_kind::left_parenthesis || !has_deduced_name(first, end))
            return true;
        const bool is_const = first->kind == token_kind::const_keyword;
        token* const name = is_const ? first + 1 : first;
        // `T&` would make `T` const, which a description of a type cannot say.
        if (!is_const && deduced_at(name) != nullptr && name[1].kind == token_kind::ampersand && argument.is_read_only)
            work_.fail_on(*name, rule::template_argument_cannot_be_deduced);
        return match_type(name, *argument.of);
    }

private:
    constexpr template_argument* deduced_at(const token* name) const {
        for (int k = 0; k < arguments_.count; ++k)
            if (arguments_.items[k].name == name->name && !arguments_.items[k].is_stated) return &arguments_.items[k];
        return nullptr;
    }

    constexpr bool has_deduced_name(const token* first, const token* end) const {
        while (first < end && deduced_at(first) == nullptr)
            ++first;
        return first < end;
    }

    /// The token after the template argument at `first`. Unlike `end_of_argument`, it may be the second half of `>>`.
    static constexpr token* after_argument(token* first) {
        token* const end = end_of_argument(first);
        int open = 0;
        for (const token* next = first; next != end; ++next)
            open += next->kind == token_kind::less ? 1 : next->kind == token_kind::greater ? -1 : 0;
        return open > 0 ? nullptr : end;
    }

    constexpr bool match_type(token* first, const type& given) {
        if (template_argument* const unknown = deduced_at(first)) {
            if (unknown->is_value || first[1].kind == token_kind::scope) return true;
            const bool agrees = !unknown->is_known || is_identical(*unknown->of, given);
            unknown->is_known = true;
            unknown->of = &given;
            return agrees;
        }
        if (first->kind == token_kind::scope) ++first;
        const library space = library_at(work_, first);
        if (space == library::none || first[3].kind != token_kind::less) return true;
        const word name = work_.spelling(first[2]);
        if (space == library::standard && (name == "complex" || name == "pair"))
            return (name == "pair" ? is_pair(given) : is_complex(given)) && match_members(first + 4, given);
        const type_kind kind = space == library::ndsafe ? template_kind(name)
                               : name == "array"        ? type_kind::array
                                                        : type_kind::none;
        if (kind == type_kind::none) return true;
        // An item and a group derive from an index.
        if (given.is_c_array || (kind == type_kind::index ? !is_position(given) : given.kind != kind)) return false;
        return match_template(first + 4, given);
    }

    constexpr bool match_members(token* first, const type& given) {
        token* const comma = after_argument(first);
        return match_type(first, *given.fields[0].of) &&
               (!is_pair(given) || comma == nullptr || comma->kind != token_kind::comma ||
                match_type(comma + 1, *given.fields[1].of));
    }

    constexpr bool match_template(token* next, const type& given) {
        if (given.has_axes()) return match_number(next, given.count, type_of<int>);
        if (!match_type(next, *given.element)) return false;
        next = after_argument(next);
        if (next == nullptr || next->kind != token_kind::comma) return !given.is_accessor() || given.count == 1;
        if (given.kind == type_kind::shared || given.kind == type_kind::shared_atomic) return true;
        return match_number(next + 1, given.count,
                            given.kind == type_kind::array ? type_of<std::size_t> : type_of<int>);
    }

    constexpr bool match_number(token* first, std::int64_t given, const type& of) {
        template_argument* const unknown = deduced_at(first);
        if (unknown == nullptr || !unknown->is_value || end_of_argument(first) != first + 1) return true;
        const bool agrees = is_identical(*unknown->of, of) && (!unknown->is_known || unknown->value == given);
        unknown->is_known = true;
        unknown->value = given;
        return agrees;
    }

    workspace& work_;
    template_arguments& arguments_;
};

constexpr bool take_stated_arguments(template_arguments& arguments, const template_arguments& stated) {
    for (int k = 0; k < stated.count; ++k) {
        template_argument& next = arguments.items[k];
        if (k >= arguments.count || next.is_value != stated.items[k].is_value) return false;
        next.is_known = next.is_stated = true;
        next.value = stated.items[k].value;
        if (!next.is_value) next.of = stated.items[k].of;
        if ((next.of->is_enum() || stated.items[k].of->is_scoped) && !is_identical(*next.of, *stated.items[k].of))
            return false;
        if (next.is_value && wrapped(static_cast<std::uint64_t>(next.value), *next.of) != next.value) return false;
    }
    return true;
}

/// Whether the template can take the `given` arguments of a call, which a null pointer follows.
constexpr bool deduce(workspace& work, declaration& declared, const template_arguments* stated, node* const* given,
                      template_arguments& arguments) {
    const excursion inside{work, {&declared}};
    inside.go_to(declared.entry->template_parameters);
    arguments = parse_template_parameters(work);
    if (work.has_failed() || (stated != nullptr && !take_stated_arguments(arguments, *stated))) return false;
    inside.go_to({declared.entry->parameters, declared.entry->head.end});
    for (bool has_next = starts_parameters(work); has_next; has_next = work.accept(token_kind::comma)) {
        work.skip_attributes();
        token* const first = work.at;
        work.at = end_of_parameter(first);
        if (*given == nullptr ? !has_default(first, work.at)
                              : !deduction{work, arguments}.match_parameter(first, **given++))
            return false;
    }
    return *given == nullptr && !work.has_failed();
}

constexpr bool same_arguments(const template_arguments& a, const template_arguments& b) {
    for (int k = 0; k < a.count; ++k)
        if (a.items[k].value != b.items[k].value || !is_identical(*a.items[k].of, *b.items[k].of)) return false;
    return true;
}

/// The instance of a template for the call at `offset`, or null if it has none.
constexpr instance* instantiate(workspace& work, declaration& declared, const template_arguments* stated,
                                node* const* given, int offset) {
    template_arguments arguments;
    if (!deduce(work, declared, stated, given, arguments)) return nullptr;
    for (int k = 0; k < arguments.count; ++k)
        if (!arguments.items[k].is_known)
            work.fail_at(offset, rule::template_argument_cannot_be_deduced, arguments.items[k].name->spelling);
    if (work.has_failed()) return nullptr;
    for (instance* earlier = declared.newest_instance; earlier != nullptr; earlier = earlier->previous)
        if (same_arguments(*earlier->arguments, arguments)) return earlier;
    return read_signature(work, declared, &(*work.modules->argument_lists.make() = arguments));
}

} // namespace ndsafe::detail::front_end
