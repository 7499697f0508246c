#include <ndsafe/ir/passes/survey.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace usage_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lowered_kernel;

ndsafe::detail::survey survey_of(std::string_view statements) {
    const lowered_kernel kernel{statements};
    ir::program surveyed;
    ir::add_body(surveyed, kernel.code, {.runs_in_concert = true}, kernel.all);
    return surveyed.found;
}

constexpr std::size_t to = 1, from = 2, count = 3;

TEST_CASE("a view is always written only if every item writes it") {
    CHECK(survey_of("to[i] = 1;").views[to].is_always_written);
    CHECK(survey_of("to[i] = [&] { if (n > 0) return 1; return 2; }();").views[to].is_always_written);
    for (const char* statements : {"if (i.x() > 0) to[i] = 1;", "if (i.x() == 0) return; to[i] = 1;",
                                   "for (int k = 0; k < n; ++k) to[i] = 1;", "n > 0 && (to[i] = 1, true);"}) {
        const ndsafe::detail::view_usage usage = survey_of(statements).views[to];
        CHECK((usage.is_written && !usage.is_always_written && !usage.is_read));
    }
}

TEST_CASE("the survey knows which views stay at the item, and whether the axes matter") {
    const ndsafe::detail::survey plain = survey_of("to[i] += from[i];");
    CHECK((plain.is_at_item(to) && plain.views[from].is_only_at_item && !plain.views[count].is_used()));
    CHECK((plain.ignores_axes && !plain.reads_coordinates));

    const ndsafe::detail::survey gather = survey_of("to[i] = from[to[i]];");
    CHECK((!gather.views[from].is_only_at_item && !gather.ignores_axes && !gather.reads_coordinates));

    CHECK(survey_of("to[i] = int(n > 0 ? i.x() : 0);").reads_coordinates);
    CHECK_FALSE(survey_of("to[i] = int(to.size());").ignores_axes);
    CHECK_FALSE(survey_of("to[i] = int(i.extent(0));").ignores_axes);
}

TEST_CASE("it knows when the order of accesses would matter to aliases") {
    CHECK_FALSE(survey_of("to[i] = from[i]; to[i] += 1;").may_access_after_writing);
    CHECK(survey_of("to[i] = 1; to[i] += from[i];").may_access_after_writing);
}

TEST_CASE("it knows when some groups may skip a barrier") {
    const std::string phases =
        "g.for_each([&](nd::item<1> i) { to[i] = 1; }); g.for_each([&](nd::item<1> i) { ++to[i]; });";
    CHECK_FALSE(survey_of(phases).may_skip_barriers);
    CHECK(survey_of("if (n > 0) return;" + phases).may_skip_barriers);
}

} // namespace usage_pass_tests
