#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace scopes_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a name is visible only if the device has it") {
    support::check_rules(
        support::item_kernel,
        {
            {name_is_not_visible_on_the_device, "n = host_table[0];", "n = table[0];"},
            {name_is_not_visible_on_the_device, "real r = 1;", "float r = 1;"},
            {name_is_not_visible_on_the_device, "n = ::n;", "n = n;"},
            {name_is_not_visible_on_the_device, "n = config::n;", "n = n;"},
            {name_is_not_visible_on_the_device, "{ int k = 1; } n = k;", "{ int k = 1; n = k; }"},
            {name_is_not_visible_on_the_device, "for (int k = 0; k < 2; ++k); n = k;",
             "for (int k = 0; k < 2; ++k) n = k;"},
            {name_is_not_visible_on_the_device, "if (sizeof(int) == 2) n = missing;",
             "if constexpr (sizeof(int) == 2) n = missing;"},
            {math_name_needs_std_prefix, "x = abs(x);", "x = std::abs(x);"},
            {math_name_needs_std_prefix, "x = sqrtf(x);", "x = std::sqrtf(x);"},
            {math_name_needs_std_prefix, "n = min(n, 1);", "auto min = [](int a, int) { return a; }; n = min(n, 1);"},
            {library_name_is_not_supported, "n = std::rand();", "n = std::abs(n);"},
            {library_name_is_not_supported, "x = std::numeric_limits<float>::round_error();",
             "x = std::numeric_limits<float>::epsilon();"},
            {name_is_already_declared, "int n = 1;", "{ int n = 1; }"},
            {name_is_used_in_its_own_initializer, "{ int n = n + 1; }", "{ int k = n + 1; }"},
            {name_is_used_in_its_own_initializer, "auto f = [&](int k) -> int { return f(k); };",
             "auto f = [&](int k) -> int { return k; };"},
            {name_is_not_captured, "auto f = [] { return n; };", "auto f = [n] { return n; };"},
            {name_is_not_captured, "int k = 1; auto f = [] { return [&] { return k; }(); };",
             "const int k = 1; auto f = [] { return [&] { return k; }(); };"},
        });
}

} // namespace scopes_tests
