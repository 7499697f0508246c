#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace parse_statements_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("jumps and labels stay where a device can follow them") {
    support::check_rules(
        support::item_kernel,
        {
            {break_or_continue_outside_a_loop, "if (n > 0) break;", "while (n > 0) break;"},
            {break_or_continue_outside_a_loop, "switch (n) { default: continue; }", "switch (n) { default: break; }"},
            {break_or_continue_outside_a_loop, "while (n > 0) [] { break; }();", "while (n > 0) [] { return; }();"},
            {case_label_must_be_directly_in_its_switch, "switch (n) { case 0: if (x > 0) { case 1: n = 2; } }",
             "switch (n) { case 0: if (x > 0) { n = 2; } }"},
            {duplicate_case_label, "switch (n) { case 1: case 2 - 1:; }", "switch (n) { case 1: case 2 + 1:; }"},
            {duplicate_case_label, "switch (n) { default: default:; }", "switch (n) { default: case 0:; }"},
            {jump_past_a_declaration, "switch (n) { case 0: int k = 1; case 1:; }",
             "switch (n) { case 0: { int k = 1; } case 1:; }"},
            {expected_an_integer_constant, "switch (n) { case n:; }", "switch (n) { case 'n':; }"},
            {switch_needs_an_integer, "switch (x) {}", "switch (n) {}"},
            {type_is_not_allowed_here, "for (auto v : image) n += 1;", "for (auto v : table) n += 1;"},
        });
}

TEST_CASE("a discarded branch is passed over whatever its shape") {
    support::check_rules(
        support::item_kernel,
        {
            {name_is_not_visible_on_the_device,
             "if constexpr (true) for (a; b; c) if (d) e; else do f; while (g); else n = 1;",
             "if constexpr (false) for (a; b; c) if (d) e; else do f; while (g); else n = 1;"},
            {name_is_not_visible_on_the_device, "if constexpr (false) n = 1; else if (a) { b; } else switch (c) { d; }",
             "if constexpr (true) n = 1; else if (a) { b; } else switch (c) { d; }"},
        });
}

} // namespace parse_statements_tests
