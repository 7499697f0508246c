#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/compiled_lambda.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/language/front_end/analysis.hpp>
#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>

// Runs the front end at compile time. A refusal becomes a type whose name is the message.

namespace ndsafe {

/// A piece of a kernel's text in a compiler's message. Clang prints at most 32 characters of one.
template <std::size_t Size>
struct code {
    char characters[Size];
};

/// The type of a kernel that breaks a rule: the rule, the offending name, the text around it, and any numbers.
template <kernel_rule Broken, auto... Details>
struct rejected {};

/// The same for a rule that a type breaks.
template <kernel_rule Broken, class Type>
struct rejected_type {};

namespace detail {

/// A `rejection` that points only at text, so that it can outlive the analysis.
struct verdict {
    kernel_rule broken = kernel_rule::none;
    front_end::word subject{};
    front_end::word surroundings{};
    bool has_numbers = false;
    std::int64_t allowed = 0;
    std::int64_t given = 0;
};

constexpr verdict judge(front_end::word text, const type& signature, std::span<const named_type> captures) {
    constexpr int longest = 32;
    constexpr int before = 12;
    const front_end::analysis analysis{text.text, static_cast<std::size_t>(text.size), signature, captures, {}};
    const front_end::rejection& failure = analysis.failure();
    const int first = failure.offset > before ? failure.offset - before : 0;
    return {failure.broken,
            {failure.subject.text, failure.subject.size < longest ? failure.subject.size : longest},
            {text.text + first, text.size - first < longest ? text.size - first : longest},
            failure.details.holds == front_end::mismatch::form::numbers,
            failure.details.allowed,
            failure.details.given};
}

template <class Source, class Signature, class... Captures>
inline constexpr verdict verdict_on =
    judge(Source{}().text, type_of<Signature>, named_captures<Captures...>(Source{}()));

template <int Size>
constexpr code<std::size_t{Size} + 1> quote(front_end::word text) {
    code<std::size_t{Size} + 1> result{};
    for (int k = 0; k < Size; ++k)
        result.characters[k] = text.text[k];
    result.characters[Size] = '\0'; // without this assignment clang prints numbers
    return result;
}

template <const verdict& Verdict>
constexpr auto rejection_for() {
    constexpr auto subject = quote<Verdict.subject.size>(Verdict.subject);
    constexpr auto surroundings = quote<Verdict.surroundings.size>(Verdict.surroundings);
    if constexpr (Verdict.has_numbers)
        return rejected<Verdict.broken, subject, Verdict.allowed, Verdict.given, surroundings>{};
    else
        return rejected<Verdict.broken, subject, surroundings>{};
}

template <class T>
concept capturable = element<T> || device_function<T> || (described<T> && type_of<T>.kind == type_kind::index) ||
                     (described<T> && type_of<T>.kind == type_kind::extent);

/// Blames the first of the types whose entry in `Allowed` is false.
template <kernel_rule Broken, class First, class... Rest, bool FirstIsAllowed, bool... Allowed>
constexpr auto blame_type(std::integer_sequence<bool, FirstIsAllowed, Allowed...> /*allowed*/) {
    if constexpr (FirstIsAllowed)
        return blame_type<Broken, Rest...>(std::integer_sequence<bool, Allowed...>{});
    else
        return rejected_type < std::is_pointer_v<First> ? kernel_rule::pointers_are_not_allowed : Broken, First > {};
}

template <class Call>
struct call_operator {
    template <int Line, class Source, class Host, class Captures>
    static constexpr auto check(const Host& /*host*/, const Captures& /*captures*/) {
        return rejected<kernel_rule::mutable_lambdas_are_not_allowed>{};
    }
};

template <class Result, class Host, class... Parameters, bool IsNoexcept>
struct call_operator<Result (Host::*)(Parameters...) const noexcept(IsNoexcept)> {
    template <int Line, class Source, class... Captures>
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
        else if constexpr (verdict_on<Source, signature, Captures...>.broken != kernel_rule::none)
            return rejection_for<verdict_on<Source, signature, Captures...>>();
        else
            return compiled_lambda<signature, Line, Source, Host, Captures...>{host, captures};
    }
};

/// Gives a `compiled_lambda`, or an object whose type says what is wrong.
template <int Line, class Source, class Host, class... Captures>
constexpr auto check_lambda(Source /*source*/, const Host& host, const std::tuple<Captures...>& captures = {}) {
    if constexpr (requires { &Host::operator(); })
        return call_operator<decltype(&Host::operator())>::template check<Line, Source>(host, captures);
    else
        return rejected<kernel_rule::generic_lambdas_are_not_allowed>{};
}

} // namespace detail

} // namespace ndsafe
