#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace parse_lambdas_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("local lambdas are plain functions") {
    support::check_rules(
        support::item_kernel,
        {
            {generic_lambdas_are_not_allowed, "auto f = []<class T>() {};", "auto f = []() {};"},
            {mutable_lambdas_are_not_allowed, "auto f = [n]() mutable { return n; };", "auto f = [n]() { return n; };"},
            {default_arguments_are_not_allowed, "auto f = [](int k = 1) { return k; };",
             "auto f = [](int k) { return k; };"},
            {result_type_is_not_supported, "auto f = [&]() -> int& { return n; };",
             "auto f = [&]() -> int { return n; };"},
            {result_type_is_not_supported, "auto f = [&] { return [&] { return n; }; };",
             "auto f = [&] { return [&] { return n; }(); };"},
            {result_type_is_not_supported, "auto f = [&] { return image; };", "auto f = [&] { return image[i]; };"},
            {return_types_differ, "auto f = [&]() { if (n > 0) return 1; return x; };",
             "auto f = [&]() -> float { if (n > 0) return 1; return x; };"},
            {no_conversion, "return 1;", "return;"},
        });
}

TEST_CASE("the text must agree with its signature") {
    support::check_rules(
        support::function_text<float(ndsafe::float4, int&)>,
        {
            {type_differs_from_the_signature, "[](nd::double4 v, int& k) { return 1; }",
             "[](nd::float4 v, int& k) { return 1; }"},
            {type_differs_from_the_signature, "[](nd::vec<T, N> v, T& k) { return 1; }",
             "[](nd::vec<T, N> v, U& k) { return 1; }"},
            {type_differs_from_the_signature, "[](nd::in<T> v, int& k) { return 1; }",
             "[](nd::vec<T, 4> v, int& k) { return 1; }"},
            {type_differs_from_the_signature, "[](V v, int& k) -> double { return 1; }",
             "[](V v, int& k) -> real { return 1; }"},
            {parameter_type_is_not_supported, "[](auto v, int k) { return 1; }", "[](auto v, int& k) { return 1; }"},
            {wrong_argument_count, "[](nd::float4 v) { return 1; }", "[](nd::float4 v, int&) { return 1; }"},
            {no_conversion, "[](nd::float4 v, int& k) { return v; }", "[](nd::float4 v, int& k) { return v.x; }"},
            {text_after_the_lambda, "[](nd::float4 v, int& k) { return 1; };",
             "[](nd::float4 v, int& k) { return 1; }"},
            {capture_type_is_not_supported, "[y = 1](nd::float4 v, int& k) { return 1; }",
             "[](nd::float4 v, int& k) { return 1; }"},
            {name_is_not_visible_on_the_device, "[](lanes<T> v, int& k) { return T(1); }",
             "[](lanes<T> v, int& k) { return decltype(v)::value_type(1); }"},
            {constant_needs_a_cast_to_fix_its_type, "[](nd::vec<T, N> v, int& k) { return k / N; }",
             "[](nd::vec<T, N> v, int& k) { return k / int(N); }"},
            {constant_needs_a_cast_to_fix_its_type, "[](nd::vec<T, N> v, int& k) { return v.x * (k - N); }",
             "[](nd::vec<T, N> v, int& k) { return v.x * N; }"},
            {constant_needs_a_cast_to_fix_its_type,
             "[](nd::vec<T, N> v, int& k) { auto m = N; T a[N / 2]; return v[k * N]; }",
             "[](nd::vec<T, N> v, int& k) { int m = N; T a[N / 2]; return v[k * N]; }"},
        });
}

} // namespace parse_lambdas_tests
