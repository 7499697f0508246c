#include <support/kernel_text.hpp>

#include <doctest/doctest.h>

#include <string>

namespace tree_tests {

using ndsafe::detail::node;

/// The count for the parameter `n` of an item kernel with this body.
int modifications_of_n(const char* body) {
    const support::kernel_text kernel = support::item_kernel(body);
    const auto analysis = support::analyze(kernel);
    REQUIRE(analysis.failure().broken == ndsafe::kernel_rule::none);
    const ndsafe::detail::variable* parameter = analysis.parsed().root->parameters;
    while (parameter->name != "n")
        parameter = parameter->next;
    return parameter->modifications;
}

TEST_CASE("every way to change a variable is counted, since proofs of bounds rely on it") {
    for (const char* body :
         {"n = 1;", "n++;", "--n;", "(n) <<= 1;", "int& r = n;", "auto&& r = n;", "decltype((n)) r = n;", "bump(n);",
          "int k = 0; std::swap(k, n);", "auto f = [&] { n = 1; };", "auto f = [&r = n] {};", "[](int& k) {}(n);"}) {
        INFO(body);
        CHECK(modifications_of_n(body) == 1);
    }
    CHECK(modifications_of_n("++n = 2;") == 2);
    CHECK(modifications_of_n("const int& r = n; int k = n; ++k; [](const int&) {}(n); { int n = 0; ++n; }") == 0);
}

TEST_CASE("a format is respelled for OpenCL C") {
    const auto kernel = support::item_kernel(R"(std::printf("%-4" "lld%zu%.2lf%%?\n", i.x(), sizeof n, x);)");
    const auto analysis = support::analyze(kernel);
    const node& print = *analysis.parsed().root->body->first;
    CHECK(print.first->spelling == R"("%-4ld%lu%.2f%%\?\n")");
}

constexpr ndsafe::kernel_rule judged(std::string_view text) {
    return ndsafe::detail::front_end::analysis{text.data(), text.size(), ndsafe::detail::type_of<int(int)>, {}, {}}
        .failure()
        .broken;
}

// The same front end runs at compile time.
static_assert(judged("[](int k) { return k + 1; }") == ndsafe::kernel_rule::none);
static_assert(judged("[](int k) { return j + 1; }") == ndsafe::kernel_rule::name_is_not_visible_on_the_device);
static_assert(judged("") == ndsafe::kernel_rule::expected_token);

} // namespace tree_tests
