#include <support/kernel_text.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string>
#include <type_traits>

// The host compiler is the oracle for the type of each expression, and for the value of each constant.

LOOSE_ARITHMETIC_BEGIN

namespace operators_tests {

namespace nd = ndsafe;

/// Calls `inspect` with the tree of `expression`.
template <class Inspect>
void inspect_expression(const std::string& expression, Inspect inspect) {
    const auto kernel = support::function_text<void()>("[] { auto value = " + expression + "; }");
    const auto analysis = support::analyze(kernel);
    INFO(expression);
    REQUIRE_MESSAGE(analysis.failure().broken == nd::kernel_rule::none,
                    nd::detail::front_end::explain(analysis.failure(), kernel.text, "the test"));
    inspect(*analysis.parsed().root->body->first->first);
}

void check_type(const std::string& expression, const nd::detail::type& expected) {
    inspect_expression(expression, [&](const nd::detail::node& made) {
        CHECK(name_of(*made.of) == name_of(expected));
        CHECK(same_host_type(*made.of, expected));
    });
}

void check_constant(const std::string& expression, const nd::detail::type& of, std::int64_t expected) {
    check_type(expression, of);
    inspect_expression(expression, [&](const nd::detail::node& made) {
        CHECK(made.is_constant);
        CHECK(made.constant == expected);
    });
}

#define TEXT_OF(...) #__VA_ARGS__
#define TYPE_OF(...) nd::detail::type_of<std::remove_cvref_t<decltype(__VA_ARGS__)>>
#define CHECK_TYPE(...) check_type(TEXT_OF(__VA_ARGS__), TYPE_OF(__VA_ARGS__))
#define CHECK_CONSTANT(...)                                                                                            \
    check_constant(TEXT_OF(__VA_ARGS__), TYPE_OF(__VA_ARGS__), static_cast<std::int64_t>(__VA_ARGS__))

template <class... Scalars>
struct each_pair {
    template <class Left>
    static void with_left() {
        const auto value = [](const nd::detail::type& of) { return name_of(of) + "(1)"; };
        const std::string left = value(nd::detail::type_of<Left>);
        (check_type(left + " * " + value(nd::detail::type_of<Scalars>), TYPE_OF(Left{} * Scalars{})), ...);
        (check_type("true ? " + left + " : " + value(nd::detail::type_of<Scalars>), TYPE_OF(true ? Left{} : Scalars{})),
         ...);
        (check_type("std::pow(" + left + ", " + value(nd::detail::type_of<Scalars>) + ")",
                    TYPE_OF(std::pow(Left{}, Scalars{}))),
         ...);
        check_type("-" + left, TYPE_OF(-Left{}));
    }

    static void check() { (with_left<Scalars>(), ...); }
};

TEST_CASE("every pair of scalar types combines as on the host") {
    each_pair<bool, std::int8_t, std::uint8_t, short, std::uint16_t, int, unsigned, std::int64_t, std::uint64_t, float,
              double>::check();
}

TEST_CASE("integer types of one size stay apart as on the host") {
    CHECK_TYPE(1L + 1LL);
    CHECK_TYPE(1LL * 1UL);
    CHECK_TYPE(1UL - 1L);
    CHECK_TYPE(1L << 1LL);
    CHECK_TYPE(1U + 1LL);
    CHECK_TYPE((long long)1L);
    CHECK_TYPE(std::int64_t(1LL));
    CHECK_TYPE(std::int8_t('a'));
    CHECK_TYPE(true ? 1L : 1LL);
    CHECK_TYPE(true ? 'a' : std::int8_t(1));
    CHECK_TYPE(std::min<long long>(1L, 2L) + 0);
    CHECK_TYPE(std::llround(1.f));
    CHECK_TYPE(std::llrint(1.f));
    CHECK_TYPE(std::lrint(1.f));
    CHECK_CONSTANT(std::is_same_v<long, long long> + 2 * std::is_same_v<std::int64_t, long>);
    CHECK_CONSTANT(std::is_same_v<char, signed char> + 2 * std::is_same_v<nd::char2, nd::vec<signed char, 2>>);
}

TEST_CASE("literals have the host's types and values") {
    CHECK_CONSTANT(2147483647);
    CHECK_CONSTANT(2147483648);
    CHECK_CONSTANT(0x7fffffff);
    CHECK_CONSTANT(0x80000000);
    CHECK_CONSTANT(0x1'0000'0000);
    CHECK_CONSTANT(0xFFFFFFFFFFFFFFFF);
    CHECK_CONSTANT(4294967296u);
    CHECK_CONSTANT(037777777777);
    CHECK_CONSTANT(0);
    CHECK_CONSTANT(0b1011);
    CHECK_CONSTANT(1LL);
    CHECK_CONSTANT(1uL);
    CHECK_CONSTANT(1llU);
    CHECK_CONSTANT('a');
    CHECK_CONSTANT('\'');
    CHECK_CONSTANT('\0');
    CHECK_CONSTANT('\xff');
    CHECK_CONSTANT('\101');
    CHECK_TYPE(1.);
    CHECK_TYPE(.5f);
    CHECK_TYPE(09e-1F);
    CHECK_TYPE(0x1.8p+1f);
    CHECK_TYPE(1'000.000'1);
}

TEST_CASE("a malformed literal is refused") {
    for (const std::string literal :
         {"09", "0x", "0b2", "1e", "1.0u", "1f", "0x1.8", "1uu", "1lul", "1_km", "1'", "1..2", "9223372036854775808",
          "0x10000000000000000", "''", "'ab'", "'\\q'", "'\\x100'", "'\\0000'"}) {
        INFO(literal);
        const auto kernel = support::function_text<void()>("[] { auto value = " + literal + " ; }");
        CHECK(support::analyze(kernel).failure().broken == nd::kernel_rule::invalid_literal);
    }
}

TEST_CASE("integer constants have the host's values") {
    CHECK_CONSTANT(2 + 3 * 4 - 20 / 3 % 4);
    CHECK_CONSTANT(-7 / 2 * 10 + -7 % 2);
    CHECK_CONSTANT(-1 / 2u);
    CHECK_CONSTANT(-1 < 1u);
    CHECK_CONSTANT(-1 < 1L);
    CHECK_CONSTANT(0u - 1 + 0L);
    CHECK_CONSTANT(-8 >> 1L);
    CHECK_CONSTANT(std::uint8_t(200) << 4);
    CHECK_CONSTANT(~0ull >> 60);
    CHECK_CONSTANT((6 & 3) | (8 ^ 1));
    CHECK_CONSTANT((signed char)200 + (unsigned short int)-1);
    CHECK_CONSTANT(bool(256) + !5);
    CHECK_CONSTANT(1 > 2 ? 3 : 2 >= 2 ? 4u : 5);
    CHECK_CONSTANT((1 != 1 and 2 == 2) or not(3 <= 2));
    CHECK_CONSTANT(std::min(3, -4) * std::max<long>(1, 2) + std::max({1, 9, 5}));
    CHECK_CONSTANT(sizeof(nd::uchar3) + sizeof 'a' + sizeof(std::array<nd::vec<short, 8>, (2 > 1) + 2>));
    CHECK_CONSTANT(std::array<int, 3>{}.size());
    CHECK_CONSTANT(std::is_signed_v<unsigned> + std::is_same_v<float, decltype(1.f * 2)>);
}

TEST_CASE("the library's names and macros have the host's types") {
    CHECK_CONSTANT(INT_MIN);
    CHECK_CONSTANT(INT64_MIN);
    CHECK_CONSTANT(UINT_MAX);
    CHECK_CONSTANT(std::numeric_limits<std::int8_t>::lowest());
    CHECK_CONSTANT(std::numeric_limits<std::uint64_t>::max());
    CHECK_CONSTANT(std::numeric_limits<bool>::max());
    CHECK_CONSTANT(std::numeric_limits<float>::digits);
    CHECK_TYPE(DBL_MAX);
    CHECK_TYPE(FLT_EPSILON);
    CHECK_TYPE(INFINITY);
    CHECK_TYPE(NAN);
    CHECK_TYPE(HUGE_VAL);
    CHECK_TYPE(M_PI);
    CHECK_TYPE(std::numbers::pi_v<float>);
    CHECK_TYPE(std::abs(short(1)));
    CHECK_TYPE(std::abs(1.f));
    CHECK_TYPE(std::sqrt(4));
    CHECK_TYPE(std::ldexp(1.f, 2));
    CHECK_TYPE(std::lround(1.f));
    CHECK_TYPE(std::isnan(1.f));
    CHECK_TYPE(std::fma(1.f, 1.f, 1));
    CHECK_TYPE(std::rotl(std::uint8_t(1), 1));
    CHECK_TYPE(nd::float4(1) * 2.0);
    CHECK_TYPE(nd::uchar4(1) + nd::uchar4(1));
    CHECK_TYPE(nd::short2(1) * nd::uint2(1));
    CHECK_TYPE(1LL / nd::ulong3(1));
    CHECK_TYPE(-nd::ushort8(1));
    CHECK_TYPE(nd::index{1, 2u});
    CHECK_TYPE(std::array{1.f, 2.f});
}

#undef TEXT_OF
#undef TYPE_OF
#undef CHECK_TYPE
#undef CHECK_CONSTANT

} // namespace operators_tests

LOOSE_ARITHMETIC_END
