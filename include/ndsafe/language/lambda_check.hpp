#pragma once

#include <ndsafe/core/refused.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/compiled_lambda.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/language/module_lookup.hpp>
#include <ndsafe/language/namesakes.hpp>
#include <ndsafe/language/signature.hpp>
#include <ndsafe/language/statement_around.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

// Runs the front end at compile time. A refusal becomes a type whose name is the message.

namespace ndsafe::refused {

/// A piece of a kernel's text. Clang prints at most 32 characters of one.
template <int Size>
struct code {
    char characters[std::size_t{Size} + 1];
};

/// The offending name or token.
template <code Code>
struct at;

/// The statement around it, in pieces. The macro has joined the lines, so there is no line number to give.
template <code... Pieces>
struct in;

template <kernel_rule Broken, class... Details>
struct kernel {};

struct capture_marked_constexpr_is_not_a_constant {};

} // namespace ndsafe::refused

namespace ndsafe::detail {

/// A `rejection` that points only at text, so that it can outlive the analysis.
struct verdict {
    kernel_rule broken = kernel_rule::none;
    front_end::word subject{};
    front_end::word surroundings{};
    bool has_numbers = false;
    std::int64_t allowed = 0;
    std::int64_t given = 0;
};

inline constexpr int piece_size = 32;

constexpr verdict verdict_of(const front_end::rejection& failure, front_end::word text) {
    if (failure.broken == kernel_rule::none) return {};
    return {failure.broken,
            {failure.subject.text, failure.subject.size < piece_size ? failure.subject.size : piece_size},
            statement_around(failure.module != nullptr ? failure.module->text : text, failure.offset),
            failure.details.holds == front_end::mismatch::form::numbers,
            failure.details.allowed,
            failure.details.given};
}

constexpr verdict judge(const lambda_source& source, const type& signature, std::span<const named_type> captures,
                        std::span<const type* const> nearby) {
    const front_end::analysis analysis{
        source.text.text, static_cast<std::size_t>(source.text.size), signature, captures, {}, nearby, source.modules};
    return verdict_of(analysis.failure(), source.text);
}

/// A `Source` that also gives the modules that its text and the types of its parameters and captures lead to.
template <class Source, class... Types>
struct source_with_modules {
    static constexpr module_keys keys = keys_in(Source{}().text, {}, {&type_of<Types>...});

    constexpr auto operator()() const {
        auto source = Source{}();
        source.modules = modules_among<source_with_modules>;
        return source;
    }
};

template <class Source, class Finder, class Signature, class... Captures>
struct candidate {
    static constexpr verdict judged() {
        return judge(Source{}(), type_of<Signature>, named_captures<Captures...>(Source{}()),
                     namesakes<Finder, Signature, Captures...>(
                         std::make_index_sequence<struct_count<Signature, Captures...>>{}));
    }
};

// As a template argument, an evaluation that runs out of steps fails quietly, and not with pages of notes.
template <class Candidate, kernel_rule Broken = Candidate::judged().broken>
auto broken_rule(int /*preferred*/) -> std::integral_constant<kernel_rule, Broken>;
template <class Candidate>
auto broken_rule(long /*fallback*/)
    -> std::integral_constant<kernel_rule, kernel_rule::text_exceeds_the_compilers_constexpr_limit>;

template <class Candidate>
inline constexpr verdict verdict_on = Candidate::judged();

template <int Size>
constexpr auto quote(front_end::word text) {
    refused::code<Size> result{};
    for (int k = 0; k < Size; ++k)
        result.characters[k] = text.text[k];
    result.characters[Size] = '\0'; // without this assignment clang prints numbers
    return result;
}

template <const verdict& Verdict, int First>
constexpr auto piece_from() {
    constexpr int rest = Verdict.surroundings.size - First;
    return quote<(rest < piece_size ? rest : piece_size)>({Verdict.surroundings.text + First, rest});
}

template <const verdict& Verdict, int... Pieces>
auto in_pieces(std::integer_sequence<int, Pieces...>) -> refused::in<piece_from<Verdict, Pieces * piece_size>()...>*;

template <const verdict& Verdict>
constexpr auto refusal_for() {
    constexpr int pieces = (Verdict.surroundings.size + piece_size - 1) / piece_size;
    using subject = refused::at<quote<Verdict.subject.size>(Verdict.subject)>;
    using surroundings = std::remove_pointer_t<decltype(in_pieces<Verdict>(std::make_integer_sequence<int, pieces>{}))>;
    if constexpr (Verdict.has_numbers)
        return refused::kernel<Verdict.broken, subject, refused::expected<Verdict.allowed>,
                               refused::given<Verdict.given>, surroundings>{};
    else
        return refused::kernel<Verdict.broken, subject, surroundings>{};
}

template <class T>
concept capturable = element<T> || device_function<T> || (described<T> && type_of<T>.kind == type_kind::index) ||
                     (described<T> && type_of<T>.kind == type_kind::extent);

/// Blames the first of the types whose entry in `Allowed` is false.
template <kernel_rule Broken, class First, class... Rest, bool FirstIsAllowed, bool... Allowed>
constexpr auto blame_type(std::integer_sequence<bool, FirstIsAllowed, Allowed...> /*allowed*/) {
    if constexpr (FirstIsAllowed)
        return blame_type<Broken, Rest...>(std::integer_sequence<bool, Allowed...>{});
    else if constexpr (Broken == kernel_rule::capture_type_is_not_supported &&
                       std::is_function_v<std::remove_pointer_t<First>>)
        return refused::kernel<kernel_rule::captured_function_needs_a_module, First>{};
    else if constexpr (std::is_pointer_v<First>)
        return refused::kernel<kernel_rule::pointers_are_not_allowed, First>{};
    else
        return refused::kernel<Broken, First>{};
}

/// Whether a text that is refused should be read again with modules. None can use a module and pass without it, so
/// the others never pay for the search.
template <class Source, class... Types>
constexpr bool lacks_modules() {
    if constexpr (Source{}().modules.empty())
        return !source_with_modules<Source, Types...>{}().modules.empty();
    else
        return false;
}

template <int Line, class Source, class Finder, class Signature, class Host, class... Captures>
constexpr auto check_text(const Host& host, const std::tuple<Captures...>& captures) {
    using text = candidate<Source, Finder, Signature, Captures...>;
    constexpr kernel_rule broken = decltype(broken_rule<text>(0))::value;
    if constexpr (broken == kernel_rule::none)
        return compiled_lambda<Signature, Line, Source, Host, Captures...>{host, captures};
    else if constexpr (!requires { typename std::integral_constant<int, Source{}().text.size>; })
        return refused::capture_marked_constexpr_is_not_a_constant{};
    else if constexpr (lacks_modules<Source, Signature, Captures...>())
        return check_text<Line, source_with_modules<Source, Signature, Captures...>, Finder, Signature>(host, captures);
    else if constexpr (broken == kernel_rule::text_exceeds_the_compilers_constexpr_limit)
        return refused::kernel<broken>{};
    else
        return refusal_for<verdict_on<text>>();
}

template <class Call>
struct call_operator {
    template <int Line, class Source, class Finder, class Host, class Captures>
    static constexpr auto check(const Host& /*host*/, const Captures& /*captures*/) {
        return refused::kernel<kernel_rule::mutable_lambdas_are_not_allowed>{};
    }
};

template <class Result, class Host, class... Parameters, bool IsNoexcept>
struct call_operator<Result (Host::*)(Parameters...) const noexcept(IsNoexcept)> {
    template <int Line, class Source, class Finder, class... Captures>
    static constexpr auto check(const Host& host, const std::tuple<Captures...>& captures) {
        using signature = Result(Parameters...);
        if constexpr (!(described_parameter<Parameters> && ...))
            return blame_type<kernel_rule::parameter_type_is_not_supported, Parameters...>(
                std::integer_sequence<bool, described_parameter<Parameters>...>{});
        else if constexpr (!described<Result>)
            return blame_type<kernel_rule::result_type_is_not_supported, Result>(std::integer_sequence<bool, false>{});
        else if constexpr (!(capturable<Captures> && ...))
            return blame_type<kernel_rule::capture_type_is_not_supported, Captures...>(
                std::integer_sequence<bool, capturable<Captures>...>{});
        else
            return check_text<Line, Source, Finder, signature>(host, captures);
    }
};

/// Gives a `compiled_lambda`, or an object whose type says what is wrong.
template <int Line, class Source, class Finder, class Host, class... Captures>
constexpr auto check_lambda(Source /*source*/, Finder /*finder*/, const Host& host,
                            const std::tuple<Captures...>& captures = {}) {
    if constexpr (requires { &Host::operator(); })
        return call_operator<decltype(&Host::operator())>::template check<Line, Source, Finder>(host, captures);
    else
        return refused::kernel<kernel_rule::generic_lambdas_are_not_allowed>{};
}

} // namespace ndsafe::detail
