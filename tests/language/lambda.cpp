#include <support/errors.hpp>

#include <ndsafe/core/struct.hpp>
#include <ndsafe/language/lambda.hpp>

#include <doctest/doctest.h>

#include <array>
#include <string>
#include <type_traits>

namespace lambda_tests {

namespace nd = ndsafe;

namespace geometry {
struct point {
    float x, y;
};
NDSAFE_STRUCT(point, x, y)
} // namespace geometry

constexpr int line_of_square = __LINE__ + 1;
constexpr auto square = NDSAFE_LAMBDA([](float x) {
    // A comment, with a comma.
    return x * x;
});

template <class T, int N>
constexpr auto sum_of_lanes = NDSAFE_LAMBDA([](nd::vec<T, N> v) {
    T sum{};
    for (int k = 0; k < N; ++k)
        sum += v[k];
    return sum;
});

static_assert(square(3) == 9);
static_assert(std::is_same_v<decltype(square)::signature, float(float)>);
static_assert(nd::device_function<decltype(square)> && nd::device_function<nd::lambda<int()>>);
static_assert(!nd::device_function<float (*)(float)>);

TEST_CASE("a lambda keeps its text and its first line, and is parsed once") {
    CHECK(square.definition()->source() == "[](float x) { return x * x; }");
    CHECK(square.definition()->where() == "the function at lambda.cpp:" + std::to_string(line_of_square));
    CHECK(decltype(square){square}.definition() == square.definition());
}

TEST_CASE("a template's parameters take their meaning from the signature") {
    CHECK(sum_of_lanes<int, 3>({1, 2, 3}) == 6);
    CHECK(name_of(*sum_of_lanes<int, 3>.definition()->parsed().root->body->first->declared->of) == "int32_t");
    CHECK(name_of(*sum_of_lanes<double, 8>.definition()->parsed().root->body->first->declared->of) == "double");
}

TEST_CASE("a closure copies what it captures, and its values are not part of its text") {
    const auto make = [](float gain) {
        const std::array<geometry::point, 2> corners{{{1, 2}, {3, 4}}};
        return NDSAFE_CLOSURE((gain, corners, square), (std::size_t k) {
            const geometry::point corner = corners[k];
            return gain * square(corner.y);
        });
    };
    CHECK(make(2)(1) == 32);
    CHECK(std::get<0>(make(5).captures()) == 5);
    CHECK(make(2).definition() == make(3).definition());
    CHECK(NDSAFE_CLOSURE((), () { return 7; })() == 7);
}

TEST_CASE("the user's macros are expanded first") {
#define TWICE(value) (2 * (value))
    CHECK(NDSAFE_LAMBDA([](int k) { return TWICE(k); }).definition()->source() == "[](int k) { return (2 * (k)); }");
#undef TWICE
}

std::string refusal_of(const std::string& text) {
    return support::message_of<nd::source_error>([&] { nd::lambda<float(float)>{text}; });
}

TEST_CASE("bad run-time text gets the rule and the place") {
    CHECK(refusal_of("[](float x) {\n  return gain * x;\n}") ==
          "`gain` is not visible on the device; pass it as an argument, or capture it with NDSAFE_CLOSURE; in the text "
          "of an nd::lambda, line 2, column 10:\n"
          "      return gain * x;\n"
          "             ^");
    CHECK(
        refusal_of("[](double x) { return x; }").starts_with("the text has double where the signature has float; in"));
    CHECK(refusal_of("[](float x) { return std::pow(x); }")
              .starts_with("wrong number of values for `pow`: it takes 2 and is given 1"));
    CHECK(refusal_of("[](float x) { return x }")
              .starts_with("expected `;`; in the text of an nd::lambda, line 1, column 24"));
    CHECK(refusal_of(std::string{"[](float x) { return x; }\0!", 27}).find("column 26") != std::string::npos);
    // NOLINTNEXTLINE(bugprone-string-constructor): it is meant to be huge
    CHECK(refusal_of(std::string(10'000'000, '('))
              .starts_with("the text has 10000000 characters and the limit is 262144"));
}

TEST_CASE("run-time text cannot be called on the host, but a closure may capture it") {
    const nd::lambda<float(float)> formula{"[](float x) { return x + 1; }"};
    const auto doubled = NDSAFE_CLOSURE((formula), (float x) { return 2 * formula(x); });
    CHECK(doubled.definition()->parsed().captures->name == "formula");
    CHECK_THROWS_AS(doubled(1), nd::argument_error);
}

} // namespace lambda_tests
