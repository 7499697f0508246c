#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace rules_placement_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a phase is a whole statement or right-hand side of the kernel itself") {
    support::check_rules(
        support::group_kernel,
        {
            {phase_must_be_a_whole_statement_or_right_hand_side, "x = x + g.sum([&](auto i) { return image[i]; });",
             "x += g.sum([&](auto i) { return image[i]; });"},
            {phase_must_be_a_whole_statement_or_right_hand_side, "if (g.max([&](auto i) { return n; }));",
             "bool b = (g.max([&](auto i) { return n; }));"},
            {phase_must_be_a_whole_statement_or_right_hand_side, "for (; n > 0; g.for_each([](auto) {}));",
             "for (; n > 0; ) g.for_each([](auto) {});"},
            {phase_must_be_a_whole_statement_or_right_hand_side,
             "n > 0 && (x = g.min([&](auto i) { return image[i]; }));",
             "if (n > 0) (x = g.min([&](auto i) { return image[i]; }));"},
            {phase_cannot_start_inside_a_phase_or_helper, "g.for_each([&](auto) { g.for_each([](auto) {}); });",
             "g.for_each([&](auto) {});"},
            {phase_cannot_start_inside_a_phase_or_helper,
             "auto f = [&](nd::item<2>) { g.for_each([](auto) {}); }; g.for_each(f);",
             "auto f = [&](nd::item<2>) {}; g.for_each(f);"},
            {phase_cannot_start_inside_a_phase_or_helper, "nd::shared<int, 4> s; [&] { g.scan(s); }();",
             "nd::shared<int, 4> s; g.scan(s);"},
            {must_be_declared_at_group_level, "g.for_each([](auto) { nd::shared<int, 4> s; });",
             "nd::shared<int, 4> s; g.for_each([](auto) {});"},
            {must_be_declared_at_group_level, "[&] { nd::per_item<int> p{g}; }();", "{ nd::per_item<int> p{g}; };"},
            {per_item_is_indexed_only_by_the_item,
             "nd::per_item<int> p{g}; g.for_each([&](auto i) { p[i.local()] = 1; });",
             "nd::per_item<int> p{g}; g.for_each([&](auto i) { p[i] = 1; });"},
            {per_item_is_indexed_only_by_the_item, "nd::per_item<int> p{g}; n = p[g];", "nd::per_item<int> p{g}; ;"},
            {type_is_not_allowed_here, "nd::shared<int, 4> s; auto t = s;", "nd::shared<int, 4> s; auto& t = s;"},
            {no_conversion, "g.for_each([](nd::item<1>) {});", "g.for_each([](nd::item<2>) {});"},
        });
}

TEST_CASE("an item kernel has no group") {
    support::check_rules(support::item_kernel,
                         {
                             {must_be_declared_at_group_level, "nd::shared<int, 4> s;", "std::array<int, 4> s;"},
                             {local_index_needs_a_group_kernel, "n = i.local().x();", "n = i.x();"},
                         });
}

TEST_CASE("a captured helper cannot take the group, since its text is out of sight") {
    const auto broken_by = [](const ndsafe::detail::type& helper) {
        const std::string_view text = "[](nd::group<1> g) { helper(g); }";
        const ndsafe::detail::named_type captures[] = {{"helper", &helper}};
        const auto& signature = ndsafe::detail::type_of<void(ndsafe::group<1>)>;
        return ndsafe::detail::front_end::analysis{text.data(), text.size(), signature, captures, {}}.failure().broken;
    };
    CHECK(broken_by(ndsafe::detail::type_of<void(ndsafe::group<1>)>) == captured_helper_cannot_take_a_group);
    CHECK(broken_by(ndsafe::detail::type_of<void(ndsafe::index<1>)>) == none);
}

} // namespace rules_placement_tests
