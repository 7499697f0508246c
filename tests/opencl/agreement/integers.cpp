#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <limits>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_integers {

namespace nd = ndsafe;

TEST_CASE("integer arithmetic follows C++, not OpenCL C") {
    support::check_agreement(PROBE({
        SAME(a + b * 3 - (a - b));
        SAME(a * b);
        SAME(-a);
        SAME(~a);
        SAME(+tiny);
        SAME(!a);
        SAME(a / 7);
        SAME(a % 7);
        SAME(a / -3);
        SAME(a % -3);
        SAME(a / (b | 1));
        SAME(a % (b | 1));
        SAME(u / (byte + 1));
        SAME(u % 10);
        SAME(u * u);
        SAME(u - 1);
        SAME(-u);
        SAME(u + a);
        SAME(u + big);
        SAME(big + huge);
        SAME(huge / 3);
        SAME(huge % (u | 1));
        SAME(big / (a | 1));
        SAME(big * tiny);
        SAME(a < u);
        SAME(big < u);
        SAME(big < huge);
        SAME(tiny < byte);
        SAME(a == u);
        SAME((a < b) + (a <= b) * 2 + (a > b) * 4 + (a != b) * 8);
        SAME(-(a < b));
        SAME(byte + byte);
        SAME(byte * tiny);
        SAME(~byte);
        SAME(-byte);
        SAME(byte << 8);
        SAME(tiny >> 1);
        SAME(a >> 3);
        SAME(u >> 31);
        SAME(u << (byte & 31));
        SAME(1LL << (byte & 62));
        SAME(huge >> (u & 63));
        SAME(a >> (huge & 15));
        SAME(a & b | a ^ u);
        SAME(flag + flag);
        SAME(flag ^ (a > 0));
        SAME(a && b);
        SAME(a || flag);
        SAME(not a or (b and flag));
        SAME(compl a bitand 0xff);
        SAME(flag ? a : u);
        SAME(flag ? tiny : byte);
        SAME(flag ? 'a' : 'b');
        SAME(flag ? big : -1);
        SAME(x ? 1 : 2);
        SAME(a > 0 ? 1 : a < 0 ? -1 : 0);
        SAME(sizeof('a') + 10 * sizeof(a < b) + 100 * sizeof(flag ? tiny : tiny));
        SAME(sizeof(1LL) + sizeof(long long) + sizeof(std::size_t));
        SAME(sizeof(support::sample));
        SAME(1'000'000 + 0b1011 + 017 + 0xFF);
        SAME(0xFFFFFFFF + 1);
        SAME(4294967295 + 1);
        SAME(-2147483648);
        SAME(INT_MIN);
        SAME(INT64_MIN);
        SAME(UINT64_MAX);
        SAME('\n' + '\xff');
        SAME(std::numeric_limits<short>::lowest());
        SAME(std::numeric_limits<unsigned>::max() + a);
    }));
}

TEST_CASE("integer conversions and the library") {
    support::check_agreement(PROBE({
        SAME(char(a));
        SAME((unsigned char)a);
        SAME(static_cast<short>(u));
        SAME(std::uint16_t(tiny));
        SAME(int(huge));
        SAME(unsigned(big));
        SAME(std::uint64_t(a));
        SAME((long long)u);
        SAME(bool(byte & 0x80));
        SAME(bool(huge));
        SAME(bool(x));
        SAME(int(f));
        SAME(std::int64_t(d * 1e6));
        SAME(unsigned(f + 100));
        SAME(int{tiny});
        SAME(int());
        SAME(std::abs(a) - 5);
        SAME(std::abs(a) > -1);
        SAME(std::abs(tiny));
        SAME(std::abs(big));
        SAME(std::min(a, b));
        SAME(std::max(u, 7u));
        SAME(std::min(tiny, std::int8_t(3)));
        SAME(std::max<long>(a, u));
        SAME(std::min({a, b, 0}));
        SAME(std::clamp(a, -2, 100));
        SAME(std::clamp<unsigned>(a, 1, 9));
        SAME(std::popcount(u));
        SAME(std::popcount(byte));
        SAME(std::popcount(huge));
        SAME(std::countl_zero(u));
        SAME(std::countl_zero(byte));
        SAME(std::countr_zero(huge));
        SAME(std::countr_zero(byte));
        SAME(std::has_single_bit(u));
        SAME(std::rotl(u, a));
        SAME(std::rotr(huge, b));
        SAME(std::rotl(byte, 3));
        SAME(std::bit_cast<int>(f));
        SAME(std::bit_cast<std::int8_t>(byte));
        SAME(nd::saturate_cast<std::uint8_t>(a));
        SAME(nd::saturate_cast<short>(huge));
        SAME(nd::saturate_cast<unsigned>(big));
        SAME(nd::saturate_cast<int>(x));
        SAME(nd::saturate_cast<std::uint64_t>(x));
        SAME(nd::saturate_cast<std::int8_t>(d));
        SAME(nd::saturate_cast<bool>(f));
        SAME(byte += 200);
        SAME(tiny *= 3);
        SAME(byte >>= 1);
        SAME(byte /= -1);
        SAME(tiny -= u);
        SAME(a += 0.75f);
        SAME(b *= 0.5);
        SAME(u <<= 3);
        SAME(u %= 1000L);
        SAME(big ^= tiny);
        SAME(flag += 2);
        SAME(flag &= a);
        SAME(byte++);
        SAME(--tiny);
        SAME(++byte);
        SAME(a--);
        SAME(a);
        SAME(a = b = byte = a + 300);
        SAME((a += 2) *= 3);
        SAME((a++, a + 1));
    }));
}

} // namespace agreement_on_integers

LOOSE_ARITHMETIC_END
// NOLINTEND
