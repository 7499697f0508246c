#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/parser/type_names.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>
#include <ndsafe/language/front_end/typing/conversions.hpp>
#include <ndsafe/language/front_end/typing/initializers.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstdint>
#include <utility>

// Types. In the outermost lambda's parameters and result, `expected` is the part of the signature at the same position,
// and a name that is not known yet comes to mean it. Elsewhere `expected` is void.

namespace ndsafe::detail::front_end {

constexpr spelled_type parse_type(workspace& work, const type& expected = type_of<void>);

/// A type that is neither `auto` nor a reference.
constexpr const type& parse_plain_type(workspace& work, const type& expected = type_of<void>) {
    const token& first = *work.at;
    const spelled_type spelled = parse_type(work, expected);
    if (spelled.is_deduced || spelled.reference != reference_kind::none) work.fail_on(first, rule::expected_a_type);
    return work.has_failed() ? type_of<int> : *spelled.of;
}

constexpr void skip_template_arguments(workspace& work) {
    if (work.at->kind != token_kind::less) return;
    do
        work.at = end_of_argument(work.at + 1);
    while (work.at->kind == token_kind::comma);
    work.expect_closing_angle();
}

/// `expected` is 0 where the signature does not give the number.
constexpr std::int64_t parse_number_argument(workspace& work, std::int64_t expected) {
    token* const last = expected > 0 ? end_of_argument(work.at) : work.at;
    for (token* next = work.at; next != last; ++next) {
        if (next->kind != token_kind::name || next->name->innermost != nullptr) continue;
        if (work.at + 1 == last) declare_outermost(work, next->name, symbol_kind::constant)->constant = expected;
        work.at = last;
        return expected;
    }
    return constant_value(work, *work.parse.template_argument(work));
}

constexpr int parse_size_argument(workspace& work, std::int64_t expected, int most) {
    const token& first = *work.at;
    const std::int64_t size = parse_number_argument(work, expected);
    if (size < 1 || size > most) work.fail_on(first, rule::array_size_is_out_of_range, numbers(most, size));
    return work.has_failed() ? 1 : static_cast<int>(size);
}

constexpr void parse_shape(workspace& work, type& made, const type& expected) {
    std::int64_t room = max_array_bytes / made.element->size;
    do {
        work.expect(token_kind::comma);
        made.shape[made.count] = parse_size_argument(work, made.count < expected.count ? expected.shape[made.count] : 0,
                                                     static_cast<int>(room));
        room /= made.shape[made.count++];
    } while (made.count < grid_rank && work.at->kind == token_kind::comma);
}

constexpr bool can_hold(type_kind kind, const type& element) {
    if (kind == type_kind::vector) return element.is_scalar() && element.kind != type_kind::boolean;
    if (kind == type_kind::atomic || kind == type_kind::shared_atomic) return element.is_scalar() && element.size >= 4;
    return element.is_data() && (kind == type_kind::array || !element.is_c_array);
}

/// What is between the angle brackets of a template that has an element type.
constexpr type parse_element_and_sizes(workspace& work, const token& name, type_kind kind, const type& expected) {
    const type& element = parse_plain_type(work, expected.kind == kind ? *expected.element : type_of<void>);
    if (!can_hold(kind, element)) work.fail_on(name, rule::type_is_not_allowed_here, given(element));
    if (work.has_failed()) return type_of<int>;
    type made{.kind = kind, .element = &element};
    if (made.is_accessor())
        made.count = work.accept(token_kind::comma) ? parse_size_argument(work, expected.count, max_rank) : 1;
    if (kind == type_kind::shared || kind == type_kind::shared_atomic) parse_shape(work, made, expected);
    if (kind != type_kind::array && kind != type_kind::vector) return made;
    work.expect(token_kind::comma);
    const std::int64_t count = parse_number_argument(work, expected.count);
    if (kind == type_kind::array) return make_array_type(work, element, count, false);
    if (!is_lane_count(count)) work.fail_at(name.offset, rule::expected_token, "2, 3, 4, 8 or 16");
    return work.has_failed() ? type_of<int> : vector_type(element, static_cast<int>(count));
}

constexpr spelled_type parse_template(workspace& work, const token& name, type_kind kind, const type& in_signature) {
    const bool can_be_deduced = kind == type_kind::array || kind == type_kind::index || kind == type_kind::extent;
    if (can_be_deduced && work.at->kind != token_kind::less)
        return {.of = &work.keep({.kind = kind, .element = &type_of<void>}), .is_deduced = true};
    if (in_signature.kind != type_kind::none && in_signature.kind != kind)
        work.fail_on(
            name, rule::type_differs_from_the_signature,
            types(in_signature, work.keep({.kind = type_kind::structure, .name = work.spelling(name).view()})));
    work.expect(token_kind::less);
    if (work.has_failed()) return {&type_of<int>};
    type made{.kind = kind};
    if (made.has_axes())
        made.count = parse_size_argument(work, in_signature.count, max_rank);
    else
        made = parse_element_and_sizes(work, name, kind, in_signature);
    work.expect_closing_angle();
    return {&work.keep(made)};
}

/// A template without its arguments, which the initial value gives.
constexpr spelled_type deduced_like(const type& instance) {
    return {.of = &instance, .is_deduced = true};
}

/// What follows `std::complex` or `std::pair`, of which `like` is an instance.
constexpr spelled_type parse_pair_or_complex(workspace& work, const type& like, const type& expected) {
    if (!work.accept(token_kind::less)) return deduced_like(like);
    const auto member = [&](int k) -> const type& {
        return parse_plain_type(work, expected.identity == like.identity ? *expected.fields[k].of : type_of<void>);
    };
    const type& first = member(0);
    const type& second = is_pair(like) ? (work.expect(token_kind::comma), member(1)) : first;
    const type& made = instance_like(work, like, first, second);
    work.expect_closing_angle();
    return {&made};
}

constexpr spelled_type parse_library_type(workspace& work, library space, const type& expected) {
    work.at += 2;
    const token& last = work.expect_name();
    const word name = work.spelling(last);
    if (space == library::ndsafe) {
        if (name == "index_t") return {&type_of<index_t>};
        if (name == "half") return {&type_of<half>};
        if (const type_kind kind = template_kind(name); kind != type_kind::none)
            return parse_template(work, last, kind, expected);
        if (const type vector = named_vector(name); vector.kind != type_kind::none) return {&work.keep(vector)};
        if (name == "philox" && work.reader != nullptr)
            if (const symbol* const meaning = work.reader->look_up_in_library(work, name)) return meaning->aliased;
    } else if (name == "complex" || name == "pair") {
        return parse_pair_or_complex(work, name == "pair" ? type_of<std::pair<int, int>> : complex_type(type_of<float>),
                                     expected);
    } else if (name == "array") {
        return parse_template(work, last, type_kind::array, expected);
    } else if (const type& integer = standard_integer(name); integer.kind != type_kind::none) {
        return {&integer};
    } else if (expected.kind != type_kind::none && work.at->kind == token_kind::less &&
               name.without_suffix("_t").size > 0) {
        skip_template_arguments(work);
        return {&expected};
    } else if (strips_qualifiers(name)) {
        work.expect(token_kind::less);
        const spelled_type inner = parse_type(work);
        if (inner.of->is_c_array || inner.is_deduced) work.fail_on(last, rule::pointers_are_not_allowed);
        work.expect_closing_angle();
        return {work.has_failed() ? &type_of<int> : inner.of};
    }
    work.fail_on(last, rule::library_name_is_not_supported);
    return {&type_of<int>};
}

constexpr spelled_type parse_named_type(workspace& work, const type& expected) {
    token* const start = work.at;
    work.accept(token_kind::scope);
    if (const library space = library_at(work, work.at); space != library::none)
        return parse_library_type(work, space, expected);
    const token& first = *work.at;
    if (first.kind != token_kind::name) work.fail_expecting(rule::expected_a_type);
    if (work.has_failed()) return {&type_of<int>};
    const user_name name = take_user_name(work, start);
    if (name.has_arguments) skip_template_arguments(work);
    if (name.meaning != nullptr && name.meaning->kind == symbol_kind::alias) return name.meaning->aliased;
    if (const type& integer = global_integer(name); name.meaning == nullptr && integer.kind != type_kind::none)
        return {&integer};
    if (name.meaning != nullptr || expected.kind == type_kind::none) {
        work.fail_at(first.offset,
                     name.meaning != nullptr ? rule::expected_a_type
                     : name.is_ambiguous     ? rule::several_structs_have_this_name
                                             : rule::name_is_not_visible_on_the_device,
                     name.whole->spelling);
        return {&type_of<int>};
    }
    // A template's name stands for no one type, but that of a struct does together with its arguments.
    identifier* bound = name.whole;
    if (work.at->kind == token_kind::less)
        bound = expected.kind == type_kind::structure ? instance_name(work, start, work.at) : nullptr;
    skip_template_arguments(work);
    if (bound == name.whole || (bound != nullptr && work.at->kind != token_kind::scope))
        declare_outermost(work, bound, symbol_kind::alias)->aliased.of = &expected;
    return {&expected};
}

constexpr bool accept_const(workspace& work) {
    const token* const first = work.at;
    while (work.at->kind == token_kind::const_keyword || work.at->kind == token_kind::constexpr_keyword)
        ++work.at;
    return work.at != first;
}

/// The keywords of a fundamental type, which may come in any order.
struct fundamental_words {
    word base{};
    word sign{};
    int longs = 0;
    int shorts = 0;
    bool is_repeated = false;

    constexpr void add(word keyword) {
        if (keyword == "long")
            ++longs;
        else if (keyword == "short")
            ++shorts;
        else
            set(keyword == "signed" || keyword == "unsigned" ? sign : base, keyword);
    }

    constexpr bool is_valid() const {
        if (is_repeated || longs + 2 * shorts > 2) return false;
        return base.size == 0 || base == "int" || (longs + shorts == 0 && (sign.size == 0 || base == "char"));
    }

    constexpr const type& meaning() const {
        if (base == "float") return type_of<float>;
        if (base == "double") return type_of<double>;
        if (base == "bool") return type_of<bool>;
        if (base == "void") return type_of<void>;
        if (base == "char") return sign.size == 0 ? type_of<char> : integer_type(sign == "signed", 1);
        if (longs > 0)
            return integer_of_rank(sign != "unsigned",
                                   longs == 1 ? integer_family::long_integer : integer_family::long_long_integer);
        return integer_type(sign != "unsigned", shorts > 0 ? 2 : 4);
    }

private:
    constexpr void set(word& slot, word keyword) {
        is_repeated = is_repeated || slot.size > 0;
        slot = keyword;
    }
};

constexpr spelled_type parse_fundamental_type(workspace& work) {
    const token& first = *work.at;
    fundamental_words words;
    bool is_const = false;
    while (work.at->kind == token_kind::fundamental_type) {
        words.add(work.at++->name->spelling);
        is_const = accept_const(work) || is_const;
    }
    if (!words.is_valid())
        work.fail_on(first, words.base == "double" && words.longs == 1 ? rule::long_double_is_not_allowed
                                                                       : rule::expected_a_type);
    return {&words.meaning(), is_const};
}

constexpr spelled_type declared_type(const variable& named) {
    if (named.copy_of != nullptr) return declared_type(*named.copy_of);
    return {named.of, named.is_const,
            named.is_reference && !named.is_binding ? reference_kind::lvalue : reference_kind::none};
}

constexpr spelled_type parse_decltype(workspace& work) {
    work.expect(token_kind::left_parenthesis);
    node* const operand = work.parse.expression(work);
    const bool ends_with_name = !work.has_failed() && work.at[-1].kind == token_kind::name &&
                                (operand->kind == node_kind::name || work.at[-2].kind == token_kind::dot);
    work.expect(token_kind::right_parenthesis);
    if (operand->category == value_category::choice && !ends_with_name)
        refuse(work, *operand, rule::reference_may_dangle_or_alias);
    if (operand->type_is_guessed || operand->written == written_as::long_double) typed_value_of(work, operand);
    if (operand->kind == node_kind::name && operand->category == value_category::place && ends_with_name)
        return declared_type(*operand->declared);
    const bool is_member =
        ends_with_name && (operand->kind == node_kind::member || operand->kind == node_kind::subscript);
    if (is_member || operand->category != value_category::place) return {operand->of};
    return {operand->of, operand->is_read_only, reference_kind::lvalue};
}

/// `::value_type` after a type.
constexpr spelled_type parse_member_type(workspace& work, const type& whole, const type& expected) {
    const token& name = work.expect_name();
    if (work.spelling(name) == "value_type" && is_complex(whole)) return {whole.fields[0].of};
    if (work.spelling(name) == "value_type" &&
        (whole.kind == type_kind::vector || whole.kind == type_kind::array || has_elements(whole)) &&
        !work.has_failed())
        return {whole.element};
    if (expected.kind == type_kind::none) work.fail_on(name, rule::no_such_member, given(whole));
    return {&expected};
}

/// A type up to where the declarators start.
constexpr spelled_type parse_type_specifier(workspace& work, const type& expected = type_of<void>) {
    work.descend();
    const bool starts_const = accept_const(work);
    work.accept(token_kind::typename_keyword);
    spelled_type spelled;
    if (work.accept(token_kind::auto_keyword))
        spelled.is_deduced = true;
    else if (work.at->kind == token_kind::fundamental_type)
        spelled = parse_fundamental_type(work);
    else if (work.accept(token_kind::decltype_keyword))
        spelled = parse_decltype(work);
    else
        spelled = parse_named_type(work, expected);
    while (!spelled.is_deduced && work.accept(token_kind::scope))
        spelled = parse_member_type(work, *spelled.of, expected);
    if ((accept_const(work) || starts_const) && spelled.reference == reference_kind::none) spelled.is_const = true;
    work.ascend();
    return spelled;
}

constexpr spelled_type parse_reference(workspace& work, spelled_type spelled) {
    if (work.at->kind == token_kind::star) work.fail_on(*work.at, rule::pointers_are_not_allowed);
    if (work.accept(token_kind::ampersand))
        spelled.reference = reference_kind::lvalue;
    else if (work.accept(token_kind::double_ampersand) && spelled.reference == reference_kind::none)
        spelled.reference = reference_kind::forwarding;
    if (spelled.is_deduced && spelled.of->kind != type_kind::none && spelled.reference != reference_kind::none)
        work.fail_expecting(rule::expected_token, "<");
    return spelled;
}

constexpr spelled_type parse_type(workspace& work, const type& expected) {
    return parse_reference(work, parse_type_specifier(work, expected));
}

/// Any `[N][M]` after a declarator's name.
constexpr const type& parse_array_bounds(workspace& work, const type& element) {
    if (!work.accept(token_kind::left_bracket)) return element;
    work.descend();
    const std::int64_t count = constant_value(work, *work.parse.assignment(work));
    work.expect(token_kind::right_bracket);
    const type& inner = parse_array_bounds(work, element);
    work.ascend();
    return make_array_type(work, inner, count, true);
}

} // namespace ndsafe::detail::front_end
