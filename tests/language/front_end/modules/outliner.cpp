#include <support/module_text.hpp>

#include <doctest/doctest.h>

namespace module_outliner_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a module holds only what a device can have") {
    constexpr auto unsupported = declaration_is_not_supported_in_a_module;
    support::check_modules({
        {module_variable_must_be_constant, "inline int k = 1;", "", "inline", "const"},
        {module_variable_must_be_constant, "struct s { int a; static inline int k = 1; };", "", "inline", "constexpr"},
        {function_needs_its_body_here, "int f();", "", ";", "{ return 1; }"},
        {function_needs_its_body_here, "struct s { int a; bool operator==(const s&) const = default; };", "",
         "= default;", "{ return true; }"},
        {unsupported, "namespace a { }", "", "namespace a { }", ""},
        {unsupported, "using namespace std;", "", "namespace std", "a = int"},
        {keyword_is_not_supported, "using std::sqrt;", "", "std::sqrt", "a = std::size_t"},
        {unsupported, "template <class T> struct s { int a; };", "", "template <class T>", ""},
        {unsupported, "template <class T> constexpr int k = 1;", "", "template <class T>", ""},
        {unsupported, "struct b { int a; }; struct s : b { int c; };", "", ": b", ""},
        {unsupported, "struct s { int a; } one;", "", "one", ""},
        {unsupported, "struct s { int a : 3; };", "", ": 3", "= 3"},
        {unsupported, "struct s { [[gnu::aligned(16)]] int a; };", "", "[[gnu::aligned(16)]]", ""},
        {unsupported, "struct s { int a; ~s() {} };", "", "~", ""},
        {unsupported, "struct s { int a; virtual int f() { return 1; } };", "", "virtual", "static"},
        {unsupported, "struct s { int a; template <class T> s(T) {} };", "", "template <class T> s(T)", "s(int)"},
        {unsupported, "struct s { int a; s(const s& o) : a(o.a + 1) {} };", "", "& o", "& o, int"},
        {unsupported, "struct s { int a; int f() && { return a; } };", "", "&&", "const"},
        {unsupported, "struct s { const int a; };", "", "const", ""},
        {unsupported, "constexpr auto f = [] { return 1; };", "", "};", "}();"},
        {pointers_are_not_allowed, "struct s { int* a; };", "", "*", ""},
        {struct_needs_a_data_member, "struct s { static const int a = 1; };", "", "static const", ""},
        {enum_needs_an_underlying_type, "enum e { a = 0x80000000 };", "", "e {", "e : unsigned {"},
        {operator_cannot_be_overloaded, "struct s { int a; operator int() const { return a; } };", "", "operator int",
         "int f"},
        {operator_cannot_be_overloaded, "struct s { int a; void operator=(int k) { a = k; } };", "", "r=", "r+="},
        {operator_cannot_be_overloaded, "struct s { int a; int operator&&(int k) { return k; } };", "", "&&", "&"},
        {operator_needs_a_type_of_its_module, "enum e { a }; int operator+(e, e) { return 1; }", "", "enum",
         "enum class"},
        {operator_needs_a_type_of_its_module, "enum class e { a }; bool operator<(e, e) { return 1; }", "", "<", "+"},
    });
}

TEST_CASE("a module that is cut short anywhere gets a verdict") {
    const std::string whole = "enum class e : int { a = 1, b }; typedef int t; using u = t[2]; constexpr t k = 1, l{2};"
                              "class s { public: s() = default; s(int v) : a(v), b{a} {} int a, b = k;"
                              " friend s operator-(s o) { return {-o.a}; } int operator[](int) const { return b; } };"
                              "template <class T, int N> auto f(nd::vec<T, N> v, T w = 1) -> T { return v[0] + w; }";
    const support::kernel_text kernel = support::item_kernel("n = m::f(nd::int2{n, (-m::s{n})[int(m::e::b)]});");
    CHECK(support::module_text{whole}.judge(kernel).first == none);
    for (std::size_t size = 0; size < whole.size(); ++size) {
        CAPTURE(size);
        CHECK(support::module_text{whole.substr(0, size)}.judge(kernel).first != none);
        const auto [broken, message] = support::module_text{std::string{whole}.erase(size, 1)}.judge(kernel);
        CHECK((broken == none || !message.starts_with(';')));
    }
}

} // namespace module_outliner_tests
