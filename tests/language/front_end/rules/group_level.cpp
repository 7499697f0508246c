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
