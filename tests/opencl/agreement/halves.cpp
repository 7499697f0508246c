#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_halves {

namespace nd = ndsafe;

TEST_CASE("a half rounds where it is stored, and is a float in arithmetic") {
    support::check_agreement(PROBE({
        const nd::half any = x, other(y), small{f}, whole = a, precise = d / 64, literal = -0.1, zero{};
        EXACT(any);
        EXACT(whole);
        EXACT(precise);
        EXACT(literal);
        EXACT(zero);
        EXACT(nd::half(huge));
        EXACT(any + other);
        EXACT(small * 3);
        EXACT(small * 0.1);
        EXACT(-any);
        EXACT(flag ? any : small);
        SAME(sizeof(any) + sizeof(any + any) + sizeof(+any) + sizeof(any * 1.0));
        SAME((any < other) + 2 * (any == other) + 4 * !any + 8 * (any && flag));
        SAME(int(small));
        SAME(nd::saturate_cast<std::uint8_t>(any));
        SAME(std::bit_cast<std::int16_t>(small));
        EXACT(std::bit_cast<nd::half>(std::uint16_t(u)));

        nd::half total = small;
        EXACT(total += 0.3f);
        EXACT(total -= 0.3);
        EXACT(total *= small);
        EXACT(total /= 4);
        f += total;
        EXACT(f);

        EXACT(std::min(any, other));
        EXACT(std::max({any, other, small}));
        EXACT(std::abs(any));
        EXACT(std::fmod(small, 3));
        SAME(sizeof(std::pow(small, 2)) + std::isnan(any));
        EXACT(nd::max(small, 1));

        std::array<nd::half, 3> row{1, x, small};
        row[flag] = d;
        EXACT(row[0] + row[1]);
        EXACT((nd::float2{small, 1} * small).x);
        EXACT(nd::float2(small).y);
        EXACT([](nd::half taken) -> nd::half { return taken * 1.5f; }(f));
    }));
}

} // namespace agreement_on_halves

LOOSE_ARITHMETIC_END
// NOLINTEND
