#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace lexer_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("the lexer refuses what is not a token, and skips comments") {
    support::check_rules(support::item_kernel, {
                                                   {invalid_character, "n = 1 @ 2;", "n = 1 + 2;"},
                                                   {invalid_character, "#if 1", "/* #if 1 */"},
                                                   {expected_token, "/* n = 1;", "/* n = 1; */"},
                                                   {invalid_literal, "n = 'a;", "n = 'a';"},
                                                   {invalid_literal, R"(std::printf("a);)", R"(std::printf("a");)"},
                                                   {expected_an_expression, "n = / / 2; // comment", "n = 1; // 2"},
                                               });
}

TEST_CASE("any C++ identifier is a name") {
    support::check_rules(
        support::item_kernel,
        {
            {expected_a_name, "int default;",
             "int local, kernel, global, half, constant, restrict, main, M_PI_F, std, nd, größe, a$b;"},
            {expected_a_name, "int and = 1;", "int android = 1;"},
        });
}

} // namespace lexer_tests
