#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace rules_evaluation_order_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("no result depends on an order that C++ leaves open") {
    support::check_rules(
        support::item_kernel,
        {
            {order_of_evaluation_is_unspecified, "x = image(n++, n);", "x = image(n++, 0);"},
            {order_of_evaluation_is_unspecified, "n = n++ + n++;", "n = n++ && n++;"},
            {order_of_evaluation_is_unspecified, "auto v = nd::int2(n++, n++);", "auto v = nd::int2{n++, n++};"},
            {order_of_evaluation_is_unspecified, "auto next = [&] { return ++n; }; x = next() - next();",
             "auto next = [&] { return ++n; }; x = next() << next();"},
            {order_of_evaluation_is_unspecified,
             "auto next = [&] { int k = n; n = ++k; return k; }; x = next() - next();",
             "auto next = [=] { int k = n; ++k; return k; }; x = next() - next();"},
            {order_of_evaluation_is_unspecified, "int k = 0; int& r = n; x = std::min(n, r = 2);",
             "int k = 0; int& r = k; x = std::min(n, r = 2);"},
            {order_of_evaluation_is_unspecified, "x = n + (bump(n), 1);", "x = n + (bump(counts[i.x()]), 1);"},
        });
}

} // namespace rules_evaluation_order_tests
