#include <support/module_text.hpp>

#include <doctest/doctest.h>

#include <string>

namespace module_calls_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("the rules see through calls") {
    const char* const counter =
        "struct s { int a; int next() { return ++a; } int& get() { return a; } s(int k, int) : a(k) {} };";
    support::check_modules({
        {every_item_writes_the_same_element, "void f(nd::inout<int> a, long k) { ++a[k]; }", "m::f(counts, 0);", "0",
         "i.x()"},
        {order_of_evaluation_is_unspecified, counter, "m::s c{1, 2}; n = c.next() - c.next();", "-", ","},
        {order_of_evaluation_is_unspecified, counter, "m::s c(n++, n);", "(n++, n)", "{n++, n}"},
        {order_of_evaluation_is_unspecified, "int f(int k) { return k++ + k; }", "", "k++", "k"},
        {reference_may_dangle_or_alias, counter, "m::s c{1, 2}; const int& r = c.get();", "int&", "int"},
        {order_of_evaluation_is_unspecified, "struct s { int a; s(const int& k, int) : a(k) {} };",
         "m::s c{std::min(n, 1), n++};", "std::min(n, 1)", "n"},
        {order_of_evaluation_is_unspecified, "int f(int& k) { return ++k; }",
         "n = m::f(counts[i.x()]) - m::f(counts[i.x()]);", " - ", " && "},
        {order_of_evaluation_is_unspecified, "", "n = bins[0].exchange(1) - bins[0].exchange(2);", " - ", " && "},
        {reference_may_dangle_or_alias,
         "struct s { std::array<int, 2> a; const std::array<int, 2>& get() const { return a; } int set() { return a[0] "
         "= 1; } };",
         "m::s c{}; n = c.get()[c.set()];", "get()", "a"},
        {not_assignable, counter, "m::s c{1, 2}; c.get() = 1;", "get()", "a"},
        {reading_an_out, "float f(nd::out<float, 2> a) { return a(0, 0); }", "", "out", "in"},
        {local_index_needs_a_group_kernel, "long f(nd::item<2> i) { return i.local().x(); }", "m::f(i);", ".local()",
         ""},
        {missing_return, "int f(int k) { if (k) return 1; }", "", "if (k)", ""},
        {must_be_declared_at_group_level, "void f() { nd::shared<int, 2> a; }", "", "nd::shared", "std::array"},
        {recursion_is_not_allowed, "int f(int k) { return k ? f(k - 1) : 0; }", "", "f(k - 1)", "k"},
        {recursion_is_not_allowed, "struct s { int a; int f() const { return g(); } int g() const { return f(); } };",
         "", "return f()", "return a"},
        {recursion_is_not_allowed, "template <class T> void f(T& k) { f(k); }", "m::f(n);", "f(k)", "++k"},
        {parameter_type_is_not_supported, "int f(int&& k) { return k; }", "", "&&", "&"},
    });
    support::check_modules(
        {
            {phase_assigns_to_a_group_level_variable, "void f(int& k) { ++k; }", "g.for_each([&](auto) { m::f(n); });",
             "int&", "int"},
            {phase_cannot_start_inside_a_phase_or_helper, "void f(nd::group<2> g) { g.for_each([](auto) {}); }",
             "m::f(g);", "g.for_each([](auto) {})", "g.origin()"},
        },
        support::group_kernel);
}

TEST_CASE("a result by reference is refused where the host would see a later change through it") {
    const char* const views = "struct s { nd::inout<int> all; const int& at(long k) const { return all[k]; }"
                              "  void divide(long k, const int& by) const { all[k] /= by; all[k + 1] /= by; } };"
                              "struct t { s inner; const int& at(long k) const { return inner.at(k); } };"
                              "const int& at(nd::in<int> all, long k) { return all[k]; }";
    const char* const vectors = "struct s { nd::int2 v; const nd::int2& get() const { return v; } };"
                                "int next(nd::int2& v) { return ++v.x; }";
    constexpr auto alias = reference_may_dangle_or_alias;
    support::check_modules({
        {alias, views, "m::s v{counts}; v.divide(i.x(), v.at(i.x()));", "v.at", "+v.at"},
        {alias, views, "m::t v{{counts}}; v.inner.divide(i.x(), v.at(i.x()));", "v.at", "+v.at"},
        {alias, views, "m::s v{counts}; v.divide(i.x(), m::s{counts}.at(i.x()));", ", m::s", ", +m::s"},
        {alias, views, "m::s v{counts}; v.divide(i.x(), m::at(counts, i.x()));", "m::at", "+m::at"},
        {alias, vectors, "m::s c{}; nd::int2 a[2]; a[m::next(c.v)] = c.get();", "c.get()", "c.v"},
        {alias, vectors, "nd::int2 v, w, a[2]; a[m::next(v)] = n ? v : w;", "n ? v", "n ? w"},
        {alias, vectors, "nd::int2 v, w, a[2]; a[m::next(v)] += v;", "+= v", "+= w"},
        {alias, vectors, "nd::int2 v, w; nd::long2 a[2]; a[m::next(v)] += v;", "+= v", "+= w"},
        {order_of_evaluation_is_unspecified, vectors, "nd::int2 v; v << m::next(v);", "v <<", "v.x <<"},
    });
}

TEST_CASE("an open order is blamed on the expression, and not on a function that it calls") {
    const support::module_text counter{"struct s { int a; int next() { return ++a; } };"};
    const std::string message = counter.judge(support::item_kernel("m::s c{}; n = c.next() - c.next();")).second;
    CHECK_MESSAGE(message.find("n = c.next() - c.next();") != std::string::npos, message);
}

TEST_CASE("a comparison of structs has no say in that of enums") {
    const support::module_text both{
        "enum class e { a }; struct s { int k; }; bool operator<(s p, s q) { return p.k < q.k; }"};
    CHECK(both.judge(support::item_kernel("m::e v{}; n = v < m::e::a;")).first == none);
}

TEST_CASE("nor has their sum in that of a half and an enum") {
    const support::module_text both{"enum e { a }; struct s { int k; }; s operator+(s p, s q) { return {p.k + q.k}; }"};
    CHECK(both.judge(support::item_kernel("x = nd::half(x) + m::a;")).first == none);
}

TEST_CASE("a call is refused where the host might choose another function") {
    constexpr auto unsure = overload_may_differ_from_the_hosts;
    support::check_modules({
        {unsure, "void f(int) {} void f(float) {}", "m::f(1.0);", "1.0", "1.0f"},
        {unsure, "void f(int) {} void f(nd::int2) {}", "m::f({1});", "{1}", "1"},
        {unsure, "void f(nd::index<2>, int) {} void f(nd::extent<2>, long) {}", "m::f(i, 1);", "(i,",
         "(nd::index<2>(i),"},
        {unsure, "template <class T> void f(T) {} template <class T> void f(nd::vec<T, 2>) {}", "m::f(nd::int2{});",
         "int2", "int4"},
        {unsure, "struct s { int a; bool operator==(long) const { return 1; } };", "m::s{} == 1;", "1;", "1L;"},
        {unsure, "struct s { int a; s(nd::int2 v) : a(v.x) {} };", "m::s v({1, 2});", "({", "(nd::int2{"},
        {unsure,
         "struct s { int a; }; void g(s, long) {} template <class T> void f(T k) { g(k, 1); } void g(s, int) {}",
         "m::f(m::s{});", "g(k", "m::g(k"},
        {unsure, "struct s { int a; void f() {} void f() const {} };", "m::s v; m::s{}.f();", "m::s{}", "v"},
        {constructor_does_not_convert_by_itself, "struct s { int a; s(int k) : a(k) {} };", "m::s all[2]{n, {2}};",
         "{n,", "{{n},"},
        {constructor_does_not_convert_by_itself, "struct s { int a; s(int k) : a(k) {} }; void f(s) {}", "m::f(1);",
         "1", "m::s(1)"},
        {no_overload_takes_these_arguments, "enum class e { a }; void f(int) {}", "m::f(m::e::a);", "class", ""},
        {no_overload_takes_these_arguments, "template <class T> void f(T, T) {}", "m::f(n, x);", "f(n", "f<float>(n"},
        {no_overload_takes_these_arguments, "template <int N> void f(std::array<int, N>) {}", "m::f(table);", "<int N",
         "<std::size_t N"},
        {call_needs_its_modules_name, "template <class T> void swap(T&, T&) {}",
         "using m::swap; auto a = table; swap(a, a);", "swap(a", "m::swap(a"},
        {call_needs_its_modules_name, "template <class T> void f(T) {}", "using m::f; f(tint);", "f(tint", "m::f(tint"},
        {template_argument_cannot_be_deduced, "template <class T> T f(int k) { return k; }", "m::f(1);", "f(1",
         "f<int>(1"},
        {template_argument_cannot_be_deduced, "template <class T> void f(T&) {}", "m::f(table);", "T&", "const T&"},
        {template_argument_cannot_be_deduced, "template <class T> void f(T (&)[2]) {}", "int a[2]; m::f(a);", "f(a",
         "f<int>(a"},
        {no_overload_takes_these_arguments, "enum e { a }; template <e E> void f() {}", "m::f<0>();", "0", "m::a"},
        {library_name_is_not_supported, "template <std::integral T> void f(T) {}", "", "std::integral", "class"},
        {declaration_is_not_supported_in_a_module, "template <class T = int> void f(T) {}", "", "= int", ""},
    });
}

} // namespace module_calls_tests
