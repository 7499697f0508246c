#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace parse_expressions_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("what a device cannot run is refused by name") {
    support::check_rules(
        support::item_kernel,
        {
            {pointers_are_not_allowed, "int* p = n;", "int& p = n;"},
            {pointers_are_not_allowed, "auto p = &n;", "auto p = n;"},
            {pointers_are_not_allowed, "n = *n;", "n = +n;"},
            {pointers_are_not_allowed, "x = tint->gain;", "x = tint.gain;"},
            {pointers_are_not_allowed, "auto p = nullptr;", "auto p = 0;"},
            {pointers_are_not_allowed, "n = reinterpret_cast<int>(x);", "n = static_cast<int>(x);"},
            {pointers_are_not_allowed, "int a[2]; auto b = a;", "int a[2]; auto& b = a;"},
            {pointers_are_not_allowed, "int a[2]; n = (a + 1)[0];", "int a[2]; n = (a)[0];"},
            {pointers_are_not_allowed, "auto w = particles[0].weights;", "auto w = particles[0].weights[0];"},
            {pointers_are_not_allowed, "n = table.data()[0];", "n = table[0];"},
            {pointers_are_not_allowed, "auto f = [](int a[2]) { return a[0]; };",
             "auto f = [](int (&a)[2]) { return a[0]; };"},
            {new_and_delete_are_not_allowed, "auto p = new int(1);", "auto p = int(1);"},
            {exceptions_are_not_allowed, "if (n < 0) throw 1;", "if (n < 0) return;"},
            {exceptions_are_not_allowed, "try { n = 1; }", "{ n = 1; }"},
            {goto_is_not_allowed, "goto out;", "return;"},
            {goto_is_not_allowed, "again: n = 1;", "n = 1;"},
            {assert_is_not_allowed, R"(n > 0 ? void(0) : __assert_fail("n > 0");)", "n > 0 ? 1 : 0;"},
            {static_locals_are_not_allowed, "static const int k = 1;", "const int k = 1;"},
            {static_locals_are_not_allowed, "const thread_local int k = 1;", "const int k = 1;"},
            {long_double_is_not_allowed, "long double d = 1;", "double d = 1;"},
            {long_double_is_not_allowed, "x = x * 1.0L;", "x = x * 1.0;"},
            {long_double_is_not_allowed, "x = float(1.5L);", "x = double(1.5L);"},
            {keyword_is_not_supported, "volatile int k = 0;", "int k = 0;"},
            {keyword_is_not_supported, "union s { int a; };", "struct s { int a; };"},
            {keyword_is_not_supported, "using namespace std;", "using s = int;"},
            {strings_are_only_printf_formats, R"(auto s = "a";)", "auto s = 'a';"},
        });
}

TEST_CASE("operators take only what C++ gives them") {
    support::check_rules(
        support::item_kernel,
        {
            {invalid_operands, "n = x % 2;", "n = n % 2;"},
            {invalid_operands, "n = ~x;", "n = ~n;"},
            {invalid_operands, "bool b = 0; ++b;", "char b = 0; ++b;"},
            {invalid_operands, "nd::int2 v{}; v = v * 0.5f;", "nd::int2 v{}; v = v * 2;"},
            {invalid_operands, "nd::float2 v{}; nd::float3 w{}; v += w;", "nd::float2 v{}; nd::float2 w{}; v += w;"},
            {invalid_operands, "nd::float2 v{}; n = v < v;", "nd::float2 v{}; n = v == v;"},
            {invalid_operands, "n = tint == tint;", "n = tint.gain == tint.bias;"},
            {invalid_operands, "auto a = n > 0 ? image : image;", "auto a = n > 0 ? image[i] : image[i];"},
            {invalid_operands, "x = std::min(x, 1.0);", "x = std::min(x, 1.0f);"},
            {no_conversion, "x = tint;", "x = tint.gain;"},
            {no_conversion, "nd::float2 v = x;", "nd::float2 v = nd::float2(x);"},
            {no_conversion, "n = std::bit_cast<int>(1.0);", "n = std::bit_cast<int>(1.0f);"},
            {no_such_member, "x = tint.offset;", "x = tint.bias;"},
            {no_such_member, "n = i.z();", "n = i.y();"},
            {no_such_member, "nd::float8 v{}; x = v.w;", "nd::float4 v{}; x = v.w;"},
            {wrong_rank, "x = image(n);", "x = image(n, n);"},
            {wrong_rank, "n = counts[i];", "n = counts[i.x()];"},
            {wrong_rank, "nd::index<3> p = i;", "nd::index<2> p = i;"},
            {index_must_be_an_integer, "n = counts[x];", "n = counts[int(x)];"},
            {wrong_argument_count, "x = std::pow(x);", "x = std::pow(x, 2);"},
            {wrong_argument_count, "x = twice(x, x);", "x = twice(x);"},
            {wrong_argument_count, "nd::float3 v{1, 2};", "nd::float3 v{1, 2, 3};"},
            {type_is_not_allowed_here, "n = std::abs(1u);", "n = std::abs(1);"},
            {type_is_not_allowed_here, "n = std::popcount(1);", "n = std::popcount(1u);"},
        });
}

} // namespace parse_expressions_tests
