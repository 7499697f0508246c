#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace generic_lambdas_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a generic lambda is checked for each call") {
    support::check_rules(
        support::item_kernel,
        {
            {invalid_operands, "auto f = [](auto k) { return k % 2; }; f(n), f(x);",
             "auto f = [](auto k) { return k % 2; }; f(n);"},
            {name_is_not_visible_on_the_device, "auto f = [&](auto) { return k; }; int k; f(1);",
             "int k; auto f = [&](auto) { return k; }; f(1);"},
            {name_is_not_captured, "[](auto) { return n; }(1);", "[=](auto) { return n; }(1);"},
            {writing_a_constant, "[](auto& k) { k = 1; }(table[0]);", "[](auto& k) { k = 1; }(n);"},
            {reference_may_dangle_or_alias, "[](auto&&) {}(std::min(n, 1));", "[](auto) {}(std::min(n, 1));"},
            {wrong_argument_count, "[](auto, auto) {}(1);", "[](auto, auto) {}(1, 2);"},
            {parameter_type_is_not_supported, "[](auto) {}(twice);", "[](auto) {}(image);"},
            {nesting_is_too_deep, "auto f = [&](auto k) { f(k); }; f(1);", "auto f = [&](auto k) {}; f(1);"},
        });
    support::check_rules(support::group_kernel,
                         {{phase_assigns_to_a_group_level_variable, "auto f = [&](auto i) { n = 1; }; g.for_each(f);",
                           "auto f = [&](auto i) { result[i] = 1; }; g.for_each(f);"}});
}

} // namespace generic_lambdas_tests
