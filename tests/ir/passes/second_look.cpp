#include <ndsafe/ir/passes/second_look.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

namespace second_look_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lowered_kernel;

TEST_CASE("a second look loads what the kernel would store, and compares") {
    const lowered_kernel kernel{"to.clamped(from[i]) = n;"};
    const ir::body look =
        ir::second_look(kernel.code, {ir::find_subjects(kernel.code), kernel.all.size(), "the kernel"});
    CHECK(support::lines_with("store", look) == "\n");
    CHECK(support::lines_with("check", look) == "\n%18: bool = check %17, %5, x, -1\n");
}

TEST_CASE("a screen only raises a doubt") {
    const lowered_kernel kernel{"to.clamped(from[i]) = n;"};
    const ir::body look =
        ir::second_look(kernel.code, {ir::find_subjects(kernel.code), kernel.all.size(), "the kernel", true});
    CHECK(support::lines_with("check", look) == "\n");
    CHECK(support::lines_with("store", look) == "\nstore %19, doubt_stamp\n");
}

TEST_CASE("it does not suit a kernel whose stores may depend on who comes first") {
    CHECK(ir::suits_second_look(lowered_kernel{"to[from[i]] = count[0].load();"}.code));
    CHECK_FALSE(ir::suits_second_look(
        lowered_kernel{"nd::shared_atomic<int, 1> t; g.for_each([&](auto i) { to[from[i]] = t[0].fetch_add(1); });"}
            .code));
}

TEST_CASE("it is conclusive where an item stores once, and another build would repeat the bits") {
    const auto suits = [](const char* statements) {
        const lowered_kernel kernel{statements};
        return ir::is_second_look_conclusive(kernel.code, ir::find_subjects(kernel.code)[0]);
    };
    CHECK(suits("if (n > 0) to[from[i]] = n; else to[from[i] + 1] = int(-float(n));"));
    CHECK_FALSE(suits("to[from[i]] = n; if (n > 0) to[from[i] + 1] = 0;"));
    CHECK_FALSE(suits("for (int k = 0; k < n; ++k) to[from[i] + k] = n;"));
    CHECK_FALSE(suits("to[from[i]] = int(0.1f * float(n));"));
    CHECK_FALSE(suits("if (n > 0) to[from[i]] = n; else to.exclusive(i.x()) = 0;"));
}

} // namespace second_look_pass_tests
