#include <ndsafe/ir/passes/races.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>

namespace races_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lowered_kernel;

std::string subjects_of(const char* statements) {
    std::string names;
    for (const ir::subject& each : ir::find_subjects(lowered_kernel{statements}.code))
        names += ndsafe::detail::text(each.name, each.between == ir::rivals::members ? " in a phase" : "", ";");
    return names;
}

TEST_CASE("the subjects are what is written plainly, and not only at the item") {
    CHECK(subjects_of("to[i] += from[3]; count[from[i]].fetch_add(1);") == "");
    CHECK(subjects_of("to[i] = to.exclusive(3);") == "");
    CHECK(subjects_of("to[i] = to[3];") == "to;");
    CHECK(subjects_of("nd::shared<int, 32> t; t[0] = 1; g.for_each([&](auto i) { to[i] = t[0]; });") == "");
    CHECK(subjects_of("nd::shared<int, 32> t; g.for_each([&](auto i) { to[i.x()] = t[i.local()] = 1; });") ==
          "t in a phase;to;to in a phase;");
}

TEST_CASE("a slice has what decides the place and the condition of an access, but not the value") {
    const auto slice_of = [](const char* statements) {
        const lowered_kernel kernel{statements};
        const ir::slice part{kernel.code, ir::find_subjects(kernel.code)[0].accesses};
        return std::string{part.reads_memory ? "memory" : ""} + ((part.given & ir::input_for(4)) != 0 ? "n" : "");
    };
    CHECK(slice_of("to[i.x()] = from[i] + n;") == "");
    CHECK(slice_of("if (i.x() > n) return; to[i.x()] = from[i];") == "n");
    CHECK(slice_of("int k = 0; while (from[k] > 0) ++k; to[i.x() + k] = n;") == "memory");
    CHECK(slice_of("for (int k = 0; k < 9; ++k) { to[i.x()] = k; if (from[k] == n) break; }") == "memoryn");
}

TEST_CASE("a proof that fails says which numbers it wants") {
    lowered_kernel kernel{"to[i.x() * n] += 1;"};
    kernel.interior(3);
    const ir::subject to = ir::find_subjects(kernel.code)[0];
    const auto finding = [&](ir::inputs known) {
        return ir::rule_out_races(kernel.code, to, {kernel.code, to.accesses},
                                  {kernel.all, {}, kernel.items.end, known});
    };
    CHECK_FALSE(finding(0).is_proved);
    CHECK(finding(0).wanted == ir::input_for(4));
    CHECK(finding(ir::input_for(4)).is_proved);
    kernel.interior(0);
    CHECK_FALSE(finding(ir::input_for(4)).is_proved);
}

} // namespace races_pass_tests
