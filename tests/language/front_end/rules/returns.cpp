#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace rules_returns_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a lambda with a result cannot reach its end") {
    support::check_rules(
        support::function_text<int(int)>,
        {
            {missing_return, "[](int k) { if (k > 0) return 1; }", "[](int k) { if (k > 0) return 1; else return 2; }"},
            {missing_return, "[](int k) { while (k > 0) if (--k == 3) return k; }",
             "[](int k) { while (true) if (--k == 3) return k; }"},
            {missing_return, "[](int k) { for (;;) { if (k > 0) break; return k; } }",
             "[](int k) { for (;;) { if (k > 0) continue; return k; } }"},
            {missing_return, "[](int k) { for (;;) { break; } }",
             "[](int k) { for (;;) switch (k) { default: break; } }"},
            {missing_return, "[](int k) { do { if (k > 0) continue; return k; } while (k > 1); }",
             "[](int k) { do { return k; } while (k > 1); }"},
            {missing_return, "[](int k) { switch (k) { case 0: return 1; case 1: return 2; } }",
             "[](int k) { switch (k) { case 0: return 1; default: return 2; } }"},
            {missing_return, "[](int k) { switch (k) { default: return 1; case 1: break; } }",
             "[](int k) { switch (k) { default: return 1; case 1: return 2; } }"},
            {missing_return, "[](int k) { auto f = [&]() -> int { if (k > 0) return 1; }; return f(); }",
             "[](int k) { auto f = [&]() -> int { if (k > 0) return 1; return 0; }; return f(); }"},
        });
}

} // namespace rules_returns_tests
