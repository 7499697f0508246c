#include <ndsafe/ir/passes/arithmetic.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace arithmetic_pass_tests {

namespace ir = ndsafe::detail::ir;
using support::lines_with;
using support::lowered_kernel;

bool is_checked(std::string_view statements) {
    return lines_with("fits", lowered_kernel{statements}.simplified()) != "\n";
}

TEST_CASE("each operation that can be undefined has a test, and no other") {
    lowered_kernel kernel{"const int a = from[i]; const unsigned u = a; const float f = a;"
                          "a + a, a - a, a * a, -a, std::abs(a), u << a, a >> u, int(f), std::lround(f * f * f);"
                          "u + u, u * u, -u, ~a, a << 31, short(a), bool(f), nd::saturate_cast<int>(f);"};
    CHECK(lines_with("fits", kernel.simplified()) == R"(
%5: bool = fits + %2, %2
%7: bool = fits - %2, %2
%9: bool = fits * %2, %2
%11: bool = fits - 0, %2
%13: bool = fits - 0, %2
%15: bool = fits << %3, %2
%17: bool = fits >> %2, %3
%19: bool = fits %4, 0
%24: bool = fits %23, 0
)");
}

TEST_CASE("types and constants prove a test for every launch") {
    lowered_kernel kernel{"to[i] = short(from[i]) * short(n) + (1 << (from[i] & 7));"};
    CHECK(lines_with("fits", kernel.simplified()) == "\n");
    CHECK(kernel.is_proved_for(INT32_MAX));
}

TEST_CASE("arithmetic on the item and arguments is assumed, and each launch proves it") {
    lowered_kernel kernel{"to[i] = int(i.x()) + n;"};
    CHECK(lines_with("fits", kernel.simplified()) == "\n");
    CHECK(kernel.is_proved_for(INT32_MAX - 99));
    CHECK(!kernel.is_proved_for(INT32_MAX - 98));
}

TEST_CASE("only the checks that are doubted come back") {
    lowered_kernel kernel{"to[i] = (n + 1) ^ (n - 1);"};
    kernel.doubted = ir::site_set_of(1);
    CHECK(lines_with("fits", kernel.simplified()) == "\n%2: bool = fits - n, 1\n");
    CHECK(kernel.is_proved_for(INT32_MIN));
}

TEST_CASE("nothing is assumed that only 0 or 1 could prove") {
    CHECK(is_checked("to[i] = from[i] + n;"));
    CHECK(is_checked("to[i] = from[i] * n;"));
    CHECK(!is_checked("to[i] = (from[i] & 255) * n;"));
}

TEST_CASE("a group's sum of values that are evidently small has no check") {
    const auto sum_of = [](const char* term) {
        return std::string{"to[g] = g.sum([&](nd::item<1> i) { return "} + term + "; });";
    };
    CHECK(!is_checked(sum_of("std::int64_t{from[i]}")));
    CHECK(!is_checked(sum_of("from[i] > 0 ? 1 : 0")));
    CHECK(!is_checked(sum_of("from[i] > 0 ? 67108863 : 0")));
    CHECK(is_checked(sum_of("from[i] > 0 ? 67108864 : 0")));
    CHECK(is_checked(sum_of("int(unsigned(from[i]))")));
}

TEST_CASE("a conversion is proved by the bounds of a floating value that cannot be NaN") {
    const std::string any = "const float f = std::bit_cast<float>(from[i]), byte = from[i] & 255; to[i] = ";
    CHECK(!is_checked(any + "std::uint8_t(std::fmin(std::fmax(f, 0.0f), 255.0f) + 0.5f);"));
    CHECK(!is_checked(any + "std::uint8_t(std::min(255.0f, std::max(0.0f, f)));"));
    CHECK(!is_checked(any + "std::uint8_t(std::round(0.25f * byte + byte / 2));"));
    CHECK(is_checked(any + "std::uint8_t(std::clamp(f, 0.0f, 255.0f));"));
    CHECK(is_checked(any + "std::uint8_t(byte + 1);"));
    CHECK(is_checked(any + "std::uint8_t(std::fmin(f, 255.0f));"));
    CHECK(is_checked(any + "int(1 / byte);"));
}

} // namespace arithmetic_pass_tests
