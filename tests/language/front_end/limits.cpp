#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace limits_of_text_tests {

namespace front_end = ndsafe::detail::front_end;
using ndsafe::detail::text;
using enum ndsafe::kernel_rule;

std::string repeated(std::string_view piece, int times) {
    std::string result;
    for (int k = 0; k < times; ++k)
        result += piece;
    return result;
}

/// A body made of a head, then `opening` some times, a core, and `closing` as many times.
struct pattern {
    std::string_view head, opening, core, closing, tail = ";";

    support::kernel_text times(int count) const {
        return support::item_kernel(text(head, repeated(opening, count), core, repeated(closing, count), tail));
    }
};

TEST_CASE("nesting of every kind is refused before it can overflow the stack") {
    for (const pattern& nest : {pattern{"n = ", "(", "n", ")"},
                                {"n = ", "- ", "n", ""},
                                {"", "{", "", "}"},
                                {"", "if (n) ", "", ""},
                                {"", "n = ", "1", ""},
                                {"n = ", "n ? 1 : ", "2", ""},
                                {"n = ", "(int)", "n", ""},
                                {"n = ", "table[", "0", "]"},
                                {"n = ", "std::abs(", "n", ")"},
                                {"int a", "[1]", "", ""},
                                {"n = ", "int{", "1", "}"},
                                {"", "[&] {", "", "}();"},
                                {"", "std::array<", "int", ", 1>", " a;"},
                                {"if constexpr (false) ", "for (;;) ", "", ""},
                                {"n = ", "sizeof ", "n", ""},
                                {"", "decltype(", "int", "())", " a;"}}) {
        support::check_verdict(nest.times(12), none);
        support::check_verdict(nest.times(3000), nesting_is_too_deep);
    }
}

TEST_CASE("chains may be long, but the tree's depth is bounded") {
    for (const pattern& chain : {pattern{"n = ", "n + ", "1", ""},
                                 {"", "n++, ", "n++", ""},
                                 {"", "if (n) n = 1; else ", "n = 2", ""},
                                 {"n = std::min({", "n, ", "1})", ""}}) {
        support::check_verdict(chain.times(front_end::max_depth - 10), none);
        support::check_verdict(chain.times(3000), chain_is_too_long);
    }
}

/// Lambdas that each call the one before.
support::kernel_text ladder(int rungs, int calls) {
    std::string body = "auto f0 = [&] { ++n; };";
    for (int k = 1; k <= rungs; ++k)
        body += text("auto f", k, " = [&] { ", repeated(text("f", k - 1, "();"), calls), " };");
    return support::item_kernel(text(body, "f", rungs, "();"));
}

TEST_CASE("the limits count lambdas as inlined") {
    support::check_verdict(ladder(10, 2), none);
    support::check_verdict(ladder(60, 2), too_large_once_lambdas_are_inlined);
    support::check_verdict(ladder(50, 1), none);
    support::check_verdict(ladder(500, 1), chain_is_too_long);
}

TEST_CASE("the size of a text is bounded") {
    support::check_verdict(support::item_kernel(repeated(";", front_end::max_tokens - 100)), none);
    support::check_verdict(support::item_kernel(repeated(";", front_end::max_tokens)), too_many_tokens);
    support::check_verdict(support::item_kernel(repeated(" ", front_end::max_characters)), text_is_too_long);
    const pattern parameters{"auto f = [](", "int, ", "int) {}", ""};
    support::check_verdict(parameters.times(front_end::max_local_lambda_parameters - 1), none);
    support::check_verdict(parameters.times(front_end::max_local_lambda_parameters), too_many_parameters);
}

} // namespace limits_of_text_tests
