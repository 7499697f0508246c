#include <ndsafe/language/statement_around.hpp>

#include <doctest/doctest.h>

#include <string>

namespace statement_around_tests {

namespace detail = ndsafe::detail;

/// The statement around the word "bad".
std::string quoted(const std::string& text) {
    return std::string{
        detail::statement_around(detail::front_end::word{text}, static_cast<int>(text.find("bad"))).view()};
}

TEST_CASE("a refusal quotes the whole statement, however it is spaced") {
    CHECK(quoted("[] { a; b = bad + c; d; }") == "b = bad + c;");
    CHECK(quoted("[]{bad;d;}") == "bad;");
    CHECK(quoted("[] { if (a) { b; } bad(c); }") == "bad(c);");
    CHECK(quoted("[] { T v{ {1, 2}, { bad }, {} }; d; }") == "T v{ {1, 2}, { bad }, {} };");
    CHECK(quoted(R"([] { a; printf("%d; %d", 1, bad); })") == R"(printf("%d; %d", 1, bad);)");
    CHECK(quoted("[] { g.for_each([&](auto i) { a; bad; b; }); }") == "bad;");
}

TEST_CASE("the head of a loop is quoted whole") {
    CHECK(quoted("[] { a; for (int k{0}; k < bad; ++k) { b; } }") == "for (int k{0}; k < bad; ++k) {");
    CHECK(quoted("[] { for (int k = f(0); k < 3; ++k) b += bad; c; }") == "for (int k = f(0); k < 3; ++k) b += bad;");
    CHECK(quoted("[] { for (;;) a; bad; }") == "bad;");
}

TEST_CASE("a very long statement is cut on both sides of the place") {
    const std::string filler(1000, 'x');
    CHECK(quoted("{ " + filler + "bad" + filler + "; }").size() == 2 * detail::statement_reach);
    CHECK(quoted("bad {") == "bad {");
}

} // namespace statement_around_tests
