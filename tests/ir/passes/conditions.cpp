#include <ndsafe/ir/passes/conditions.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>

namespace conditions_tests {

/// Whether any check on arithmetic stays in statements about two variables that come from memory.
bool is_checked(const std::string& statements) {
    support::lowered_kernel kernel{"int k = from[i], end = to[i];" + statements};
    return support::lines_with("fits", kernel.simplified()) != "\n";
}

TEST_CASE("a test bounds its operands wherever it has held") {
    CHECK(!is_checked("if (k < end) ++k;"));
    CHECK(!is_checked("if (k < end) --end;"));
    CHECK(!is_checked("if (k <= end) {} else --k;"));
    CHECK(!is_checked("if (k >= 0 && k < 1000) to[i] = k * k + k;"));
    CHECK(!is_checked("if (k < 0 || !(k < 1000)) return; to[i] = 3 * k;"));
    CHECK(!is_checked("for (; k < n && to[i] > 0; ++k) {}"));
    CHECK(!is_checked("while (k > 0) { to[i] ^= k; --k; }"));
}

TEST_CASE("a test says nothing where it may not have held, or once its variable has changed") {
    CHECK(is_checked("if (k <= end) ++k;"));
    CHECK(is_checked("if (k < end) {} ++k;"));
    CHECK(is_checked("if (k < end || n > 0) ++k;"));
    CHECK(is_checked("if (k < end) { ++k; ++k; }"));
    CHECK(is_checked("if (k < end) { if (n > 0) k = end; ++k; }"));
    CHECK(is_checked("if (k < end) while (to[i] > 0) ++k;"));
    CHECK(is_checked("if (unsigned(k) < unsigned(end)) ++k;"));
    CHECK(is_checked("do ++k; while (k < end);"));
    CHECK(is_checked("switch (n) { case 0: if (k >= end) break; case 1: ++k; }"));
}

} // namespace conditions_tests
