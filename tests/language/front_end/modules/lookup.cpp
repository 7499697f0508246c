#include <support/module_text.hpp>

#include <doctest/doctest.h>

namespace module_lookup_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a module and a kernel see each other's names only as C++ does") {
    constexpr auto invisible = name_is_not_visible_on_the_device;
    support::check_modules({
        {invisible, "constexpr int k = 1;", "n = k;", "n = k", "using m::k; n = k"},
        {invisible, "constexpr int k = 1;", "{ using m::k; } n = k;", "} n = k;", "n = k; }"},
        {invisible, "constexpr int k = 1;", "using m::j;", "j", "k"},
        {invisible, "template <class T> T f(T k) { return k + n; }", "m::f(1);", "+ n", "+ 1"},
        {invisible, "template <class T> void f(T) { particle p; }", "m::f(1);", "particle", "T"},
        {invisible, "int f() { return k; } constexpr int k = 1;", "", "return k", "return 1"},
        {invisible, "enum class e { a };", "auto k = m::a;", "m::a", "m::e::a"},
        {call_needs_its_modules_name, "struct s { int a; }; int f(s) { return 1; }", "n = f(m::s{});", "f(m", "m::f(m"},
        {call_needs_its_modules_name, "struct s { int a; }; int sin(s) { return 1; }", "sin(m::s{});", "sin", "m::sin"},
        {static_member_needs_its_structs_name, "struct s { int a; static constexpr int k = 1; };", "n = m::s{}.k;",
         "{}.", "::"},
        {math_name_needs_std_prefix, "float f(float x) { return sqrt(x); }", "", "sqrt", "std::sqrt"},
        {writing_a_constant, "constexpr int k[] = {1};", "m::k[0] = n;", "m::k[0] = n", "n = m::k[0]"},
        {function_can_only_be_called, "int f() { return 1; }", "auto g = m::f;", "f;", "f();"},
        {expected_an_integer_constant, "constexpr int f() { return 1; } constexpr int k = f();", "int a[m::k];",
         "= f()", "= 1"},
        {member_is_not_available_here, "struct s { int a = 1, b = a; };", "m::s v{2};", "2", "2, 2"},
        {member_is_not_available_here, "struct s { int a; s() : a(f()) {} int f() { return 1; } };", "", "int f",
         "static int f"},
        {no_such_member, "struct s { int a; int f() { return a; } };", "n = m::s{}.g();", "g()", "f()"},
        {member_function_needs_a_module, "", "x = tint.lit();", "lit()", "gain"},
        {invalid_operands, "enum class e { a };", "auto k = m::e::a | m::e::a;", "|", "<"},
        {invalid_operands, "enum e { a };", "auto k = m::a; k |= m::a;", "auto", "int"},
        {static_assertion_failed, "enum e { a };", "static_assert(std::is_integral_v<m::e>);", "m::e",
         "decltype(+m::a)"},
    });
}

TEST_CASE("a message points into the module") {
    CHECK(support::module_text{"template <class T>\nT f(T k) { return *k; }"}
              .judge(support::item_kernel("m::f(n);"))
              .second ==
          "pointers are not allowed; use an index, a reference or a std::array; in the module m, which the test uses, "
          "line 2, column 19:\n    T f(T k) { return *k; }\n                      ^");
}

} // namespace module_lookup_tests
