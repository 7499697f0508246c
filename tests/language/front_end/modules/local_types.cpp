#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace local_types_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("what a local type cannot be or do") {
    support::check_rules(
        support::item_kernel,
        {
            {local_type_needs_a_name_and_a_statement, "struct { int a; } one;", "struct s { int a; }; s one;"},
            {local_type_needs_a_name_and_a_statement, "struct s { int a; } one;", "struct s { int a; };"},
            {local_type_needs_a_name_and_a_statement, "enum { a, b };", "enum e { a, b };"},
            {local_type_cannot_use_a_variable, "constexpr float k = 1; struct s { float a = k; }; s one;",
             "constexpr int k = 1; struct s { float a = k; }; s one;"},
            {local_type_cannot_use_a_variable, "struct s { int a; int f() { return n; } };",
             "struct s { int n; int f() { return n; } };"},
            {recursion_is_not_allowed, "struct s { int a; int f() { return f(); } };",
             "struct s { int a; int f() { return a; } };"},
            {name_is_not_visible_on_the_device, "{ struct s { int a; }; } s one;", "struct s { int a; }; { s one; }"},
            {no_conversion, "struct s { int a; }; s one; { struct s { int a; }; one = s{}; }",
             "struct s { int a; }; s one; { one = s{}; }"},
            {no_conversion, "struct s { int a, b; }; std::pair<s, int> p(1, 2);",
             "struct s { int a, b; }; std::pair<s, int> p({1}, 2);"},
            {swap_would_call_that_of_the_elements, "struct s { int a; void swap() {} }; s p[2], q[2]; std::swap(p, q);",
             "struct s { int a; }; s p[2], q[2]; std::swap(p, q);"},
        });
}

TEST_CASE("a group compares enums, but does not add them") {
    support::check_rules(support::group_kernel,
                         {{type_is_not_allowed_here, "enum class e { a }; g.sum([](auto) { return e::a; });",
                           "enum class e { a }; g.max([](auto) { return e::a; });"}});
}

TEST_CASE("a short text cannot ask for endless work") {
    const auto chain = [](std::string text, const std::string& link, int count) {
        for (int k = 1; k <= count; ++k)
            for (const char next : link)
                text += next == '@' ? std::to_string(k) : next == '#' ? std::to_string(k - 1) : std::string{next};
        return support::item_kernel(text);
    };
    support::check_verdict(chain("int p0;", "auto p@ = std::make_pair(p#, p#);", 60), struct_is_too_large);
    support::check_verdict(chain("using s0 = int;", "struct s@ { s# a, b; };", 60), struct_is_too_large);
    support::check_verdict(chain("using s0 = int;", "struct s@ { s# a; };", 60), struct_is_too_large);
    support::check_verdict(chain("using s0 = int;", "struct s@ { s# a, b; };", 10), none);
    support::check_verdict(chain("struct s { int a = 1; }; s v[9000][9000];", "", 0),
                           too_large_once_lambdas_are_inlined);
    std::string uses = "auto f@ = [&](auto a) { return 0";
    for (int k = 0; k < 40; ++k)
        uses += " + sizeof(f#(a))";
    support::check_verdict(chain("auto f0 = [](int) { return 1; };", uses + "; };", 5), none);
    support::check_verdict(chain("auto f0 = [](int) { return 1; };", uses + "; }; f@(1);", 5),
                           templates_are_used_too_often);
}

TEST_CASE("a struct of views does not change, and the rules see through it") {
    const auto with_struct = [](auto surround) {
        return [=](std::string_view body) {
            return surround("struct s { nd::inout<int> all; nd::in<int> seen; int k; }; s v{counts, counts, 1};" +
                            std::string{body});
        };
    };
    support::check_rules(
        with_struct(support::item_kernel),
        {
            {struct_of_views_cannot_change, "v.k = 2;", "v.all[i.x()] = v.k;"},
            {not_assignable, "v = v;", "s w = v;"},
            {expected_an_initializer, "s w{counts};", "s w{counts, counts};"},
            {result_type_is_not_supported, "[&] { return v; }();", "[&] { return v.k; }();"},
            {type_is_not_allowed_here, "std::array<s, 1> many{v};", "std::array<int, 1> many{v.k};"},
            {writing_an_in, "v.seen[i.x()] = 1;", "v.all[i.x()] = 1;"},
            {every_item_writes_the_same_element, "v.all[v.k] += 1;", "v.all[i.x()] += 1;"},
            {struct_of_views_cannot_have_constructors, "class t { nd::in<int> a; };", "struct t { nd::in<int> a; };"},
        });
    support::check_rules(with_struct(support::group_kernel),
                         {{group_level_code_reads_writable_memory, "n = v.seen[0];", "n = v.k;"}});
}

} // namespace local_types_tests
