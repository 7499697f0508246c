#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace rules_same_element_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("items do not all write one element") {
    support::check_rules(
        support::item_kernel,
        {
            {every_item_writes_the_same_element, "counts[0] += 1;", "counts[i.x()] = 1;"},
            {every_item_writes_the_same_element, "counts[n] += 1;", "bins[n].fetch_add(1);"},
            {every_item_writes_the_same_element, "if (n == 0) counts[0] += 1;", "if (i.x() == 0) counts[0] += 1;"},
            {every_item_writes_the_same_element, "if (n != 0) return; counts[0] += 1;",
             "if (i.x() != 0) return; counts[0] += 1;"},
            {every_item_writes_the_same_element, "const auto k = i.extent(0) - 1; counts[k] += 1;",
             "const auto k = i.x() - 1; counts[k] += 1;"},
            {every_item_writes_the_same_element, "counts[particles[0].kind] += 1;",
             "counts[particles[i.x()].kind] += 1;"},
            {every_item_writes_the_same_element, "for (int k = 0; k < n; ++k) counts[k] += k;",
             "for (int k = int(i.x()); k < n; ++k) counts[k] += k;"},
            {every_item_writes_the_same_element, "auto& r = counts[1]; ++r;", "auto& r = counts[i.y()]; ++r;"},
            {every_item_writes_the_same_element,
             "auto put = [&](nd::index_t k) { counts[k] += 1; }; put(i.x()); put(n);",
             "auto put = [&](nd::index_t k) { counts[k] += 1; }; put(i.x()); put(i.y());"},
            {every_item_writes_the_same_element, "auto skip = [&] { if (i.x() > 0) return; }; skip(); counts[0] += 1;",
             "auto skip = [&] { if (i.x() > 0) return; counts[0] += 1; }; skip();"},
            {every_item_writes_the_same_element, "counts[0] = int(i.x());", "counts[0] = n + int(i.extent(0));"},
            {every_item_writes_the_same_element, "counts[0] = particles[i.x()].kind;",
             "counts[0] = particles[0].kind;"},
            {every_item_writes_the_same_element, "counts[0] += 1;", "counts.exclusive(0) += 1;"},
            {every_item_writes_the_same_element, "counts[0] += 1;", "counts[bins[0].fetch_add(1)] = 1;"},
        });
}

TEST_CASE("nor do the items of a phase, though group-level code may") {
    support::check_rules(
        support::group_kernel,
        {
            {every_item_writes_the_same_element, "g.for_each([&](nd::item<2> i) { result[g] = float(i.x()); });",
             "result[g] = 1;"},
            {every_item_writes_the_same_element, "nd::shared<int, 4> s; g.for_each([&](auto i) { s[0] += 1; });",
             "nd::shared<int, 4> s; g.for_each([&](auto i) { s[i.local().x()] += 1; });"},
            {every_item_writes_the_same_element, "int k = 0; k += n; g.for_each([&](auto i) { counts[k] += 1; });",
             "int k = 0; k += n; g.for_each([&](auto i) { counts[k + i.x()] = 1; });"},
        });
}

TEST_CASE("a write that may be of the same bits is left to the launch") {
    for (const char* body : {"counts[0] = 1;", "bump(counts[0]);", "int k = int(i.x()); k = n; counts[0] = k;"})
        support::check_verdict(support::item_kernel(body), none);
}

} // namespace rules_same_element_tests
