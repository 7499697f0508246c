#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace initializers_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("braces fill what they would on the host, or are refused") {
    support::check_rules(
        support::item_kernel,
        {
            {too_many_initializers, "int a[2] = {1, 2, 3};", "int a[2] = {1, 2};"},
            {too_many_initializers, "std::array<nd::int2, 2> a{{1, 2}, {3, 4}};",
             "std::array<nd::int2, 2> a{{{1, 2}, {3, 4}}};"},
            {too_many_initializers, "int k{1, 2};", "int k{1};"},
            {struct_needs_every_member_initialized, "tinted t;", "tinted t = tint;"},
            {struct_needs_every_member_initialized, "tinted t{1};", "tinted t{1, 2};"},
            {struct_needs_every_member_initialized, "auto t = tinted();", "auto t = tinted(tint);"},
            {struct_needs_every_member_initialized, "tinted t{.bias = 1};", "tinted t{.gain = 1, .bias = 1};"},
            {struct_needs_every_member_initialized, "tinted t[2] = {tint};", "tinted t[2] = {tint, tint};"},
            {no_such_member, "particle p{.kind = 1, .place = {}};", "particle p{.place = {}, .kind = 1};"},
            {expected_an_initializer, "auto k;", "auto k = 1;"},
            {expected_an_initializer, "int& r;", "int& r = n;"},
            {expected_an_integer_constant, "int k = 2; int a[k];", "const int k = 2; int a[k];"},
            {expected_an_integer_constant, "int a[1 / 0];", "int a[1 / 1];"},
            {array_size_is_out_of_range, "int a[-1];", "int a[1];"},
            {array_size_is_out_of_range, "int a[1 << 20][1 << 20];", "int a[1 << 20][1 << 2];"},
            {wrong_argument_count, "auto [a, b] = particles[0];", "auto [a, b, c] = particles[0];"},
            {static_assertion_failed, R"(static_assert(sizeof(particle) == 20, "it has no padding");)",
             R"(static_assert(sizeof(particle) == 24, "it has no padding");)"},
        });
}

} // namespace initializers_tests
