#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace rules_group_level_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("no phase changes a variable of the group") {
    support::check_rules(
        support::group_kernel,
        {
            {phase_assigns_to_a_group_level_variable, "g.for_each([&](auto i) { x += image[i]; });",
             "g.for_each([&](auto i) { float x = 0; x += image[i]; });"},
            {phase_assigns_to_a_group_level_variable, "int a[4]; g.for_each([&](auto i) { a[i.local().x()] = 1; });",
             "int a[4]; g.for_each([&](auto i) { int a[4]; a[i.local().x()] = 1; });"},
            {phase_assigns_to_a_group_level_variable, "g.for_each([&](auto) { auto& r = tint.gain; r = 1; });",
             "g.for_each([&](auto) { auto r = tint.gain; r = 1; });"},
            {phase_assigns_to_a_group_level_variable, "g.for_each([&](auto) { bump(n); });",
             "g.for_each([&](auto) { int n = 0; bump(n); });"},
            {phase_assigns_to_a_group_level_variable, "auto f = [&] { ++n; }; g.for_each([&](auto) { f(); });",
             "auto f = [&] { ++n; }; f();"},
            {phase_assigns_to_a_group_level_variable,
             "auto f = [](int& k) { k = 1; }; g.for_each([&](auto) { f(n); });",
             "auto f = [](int k) { k = 1; }; g.for_each([&](auto) { f(n); });"},
            {phase_assigns_to_a_group_level_variable, "g.for_each([&](auto) { float y = 0; std::swap(y, x); });",
             "g.for_each([&](auto) { float y = 0, x = 0; std::swap(y, x); });"},
            {phase_assigns_to_a_group_level_variable,
             "n = g.reduce(0, [&](int a, int b) { return n = a + b; }, [](auto) { return 1; });",
             "n = g.reduce(0, [&](int a, int b) { return a + b; }, [](auto) { return 1; });"},
            {phase_assigns_to_a_group_level_variable, "std::array<int, 2> a; g.for_each([&](auto) { a.fill(1); });",
             "std::array<int, 2> a; a.fill(1);"},
        });
}

TEST_CASE("a scan takes an operation that suits its elements") {
    support::check_rules(
        [](const char* body) { return support::group_kernel(std::string{"nd::shared<int, 4> s, t; "} + body); },
        {
            {scan_needs_a_lambda_to_combine_these_elements, "g.scan(s, nd::product);", "g.scan(s, ::nd::minimum);"},
            {scan_needs_a_lambda_to_combine_these_elements, "nd::shared<tinted, 4> p; g.exclusive_scan(p);",
             "nd::shared<tinted, 4> p; g.exclusive_scan(p, {1, 2}, [](auto a, auto) { return a; });"},
            {type_is_not_allowed_here, "g.scan(counts);", "g.scan(s);"},
            {type_is_not_allowed_here, "g.scan(s, 1);", "g.exclusive_scan(s, 1);"},
            {wrong_argument_count, "g.scan(s, [](int a) { return a; });", "g.scan(s, [](int a, int) { return a; });"},
            {return_types_differ, "g.scan(s, [](int a, int b) { return a < b; });",
             "g.scan(s, [](int a, int b) { return a ^ b; });"},
            {no_conversion, "g.exclusive_scan(s, tint, nd::sum);", "g.exclusive_scan(s, n, nd::sum);"},
            {scan_function_uses_memory_that_may_change, "g.scan(s, [&](int a, int b) { return a + s[b]; });",
             "g.scan(s, [&](int a, int b) { return a + t[b]; });"},
            {scan_function_uses_memory_that_may_change, "g.scan(s, [&](int a, int b) { return a + counts[b]; });",
             "g.scan(s, [&](int a, int b) { return a + particles[b].kind; });"},
            {scan_function_uses_memory_that_may_change, "g.scan(s, [&](int a, int b) { return t[a] = b; });",
             "g.scan(s, [&](int a, int b) { return a = b; }); t[0] = 1;"},
            {scan_function_uses_memory_that_may_change,
             "g.scan(s, [&](int a, int) { bins[0].fetch_add(1); return a; });",
             "g.scan(s, [&](int a, int) { return a; }); bins[0].fetch_add(1);"},
            {phase_assigns_to_a_group_level_variable, "g.scan(s, [&](int a, int b) { return n = a + b; });",
             "g.scan(s, [&](int a, int b) { return n + a + b; });"},
        });
}

TEST_CASE("group-level code reads nothing that others may be writing") {
    support::check_rules(
        support::group_kernel,
        {
            {group_level_code_reads_writable_memory, "if (counts[0] > 0) return;",
             "if (particles[0].kind > 0) return;"},
            {group_level_code_reads_writable_memory, "counts[g.x()] += 1;", "counts[g.x()] = 1;"},
            {group_level_code_reads_writable_memory, "n = bins[0].fetch_add(1);", "bins[0].fetch_add(1);"},
            {group_level_code_reads_writable_memory, "n = bins[0].load();",
             "nd::shared_atomic<int, 1> s; n = s[0].load();"},
            {group_level_code_reads_writable_memory, "auto f = [&]() { return counts[0]; }; n = f();",
             "auto f = [&](nd::item<2>) { return counts[0]; }; n = g.sum(f);"},
            {group_level_code_reads_writable_memory, "auto& r = counts[g.x()]; n = r;",
             "auto& r = counts[g.x()]; r = n;"},
        });
}

} // namespace rules_group_level_tests
