#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace printing_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a format is checked against its arguments") {
    support::check_rules(
        support::item_kernel,
        {
            {format_does_not_match_argument, R"(std::printf("%d", x);)", R"(std::printf("%f", x);)"},
            {format_does_not_match_argument, R"(std::printf("%d", i.x());)", R"(std::printf("%ld", i.x());)"},
            {format_does_not_match_argument, R"(printf("%llu", 1u);)", R"(printf("%u", 1u);)"},
            {format_does_not_match_argument, R"(std::printf("%f", tint);)", R"(std::printf("%f", tint.gain);)"},
            {format_is_not_supported, R"(std::printf("%n", n);)", R"(std::printf("%d", n);)"},
            {format_is_not_supported, R"(std::printf("%*d", n);)", R"(std::printf("%4d", n);)"},
            {format_is_not_supported, R"(std::printf("100%");)", R"(std::printf("100%%");)"},
            {format_is_not_supported, R"(std::printf("\x25d");)", R"(std::printf("\td");)"},
            {wrong_argument_count, R"(std::printf("%d %d", n);)", R"(std::printf("%d %d", n, n);)"},
            {wrong_argument_count, R"(std::printf(" " "d", n);)", R"(std::printf("% " "d", n);)"},
            {type_is_not_allowed_here, R"(n = std::printf("a");)", R"(std::printf("a");)"},
        });
}

} // namespace printing_tests
