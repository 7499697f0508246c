#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <utility>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_statements {

namespace nd = ndsafe;

TEST_CASE("control flow") {
    support::check_agreement(PROBE({
        int sum = 0;
        for (int k = 0; k < 10; ++k) {
            if (k % 3 == (u & 1)) continue;
            if (k > (byte & 15)) break;
            sum += k;
        }
        SAME(sum);
        for (int low = 0, high = byte; low < high; ++low, high -= 2)
            sum ^= low * high;
        SAME(sum);
        for (std::uint8_t k = byte; k != 3; k += 1)
            ++sum; // wraps round
        SAME(sum);
        for (unsigned k = u % 9; k-- > 0;)
            sum += k;
        SAME(sum);
        for (int k = 9; k >= a % 5; k -= 2)
            sum -= k;
        SAME(sum);
        for (float t = 0; t < f; t += 7.5f)
            ++sum;
        SAME(sum);
        int turns = 0;
        for (;;)
            if (++turns > (byte & 7)) break;
        SAME(turns);
        do {
            if (--turns % 2) continue;
            sum += 100;
        } while (turns > 0);
        SAME(sum);
        while (const unsigned digit = (u /= 10) % 10)
            sum += digit;
        SAME(sum);
        for (int row = 0; row < 3; ++row)
            for (int column = row; column < 3; ++column) {
                if (column == byte % 3) break;
                sum += row * 3 + column;
            }
        SAME(sum);
        for (int k = 0; k < 6; ++k) {
            switch (k + tiny % 2) {
            case -1: sum += 1; [[fallthrough]];
            case 0: sum *= 2; break;
            default: sum -= 3; [[fallthrough]];
            case 2 + 1: continue;
            case 'b' - 'a': {
                const int step = k * 2;
                sum += step;
            } break;
            case 4:
                for (;;)
                    break;
                sum += 7;
            }
            sum += 1000;
        }
        SAME(sum);
        switch (const auto top = huge >> 62; top) {
        case 3: SAME(top); break;
        case 0xFFFF'FFFF'FFFF'FFFF: SAME(1);
        }
        switch (byte) {
        case 255: SAME(255); break;
        case 128: int late = a; SAME(late);
        }
        if (int rest = a % 3)
            SAME(rest);
        else if (int other = b % 2; other > rest)
            SAME(other);
        else
            SAME(-9);
        if (flag) {
            if (a > 0) SAME(1);
        } else
            SAME(2);
        if constexpr (sizeof(a) == 4)
            SAME(4);
        else
            SAME(8);
        int effects = 0;
        SAME(a > 0 && ++effects > 0);
        SAME(b > 0 || (effects += 10) > 0);
        SAME(flag ? effects++ : effects--);
        SAME(effects);
        SAME(b != 0 && a / b > 1);
        SAME(b == 0 ? 0 : a % b);
        {
            const int outer = a;
            int a = outer + 1;
            {
                const float a = 0.5f;
                EXACT(a);
            }
            SAME(a);
        }
        const int local = 1, kernel = 2, global = 3, half = 4, constant = 5, restrict = 6, uint = 7, min = 8,
                  float4 = 9, M_PI_F = 10, nd_x = 11, barrier = 12, größe = 13, main = 14;
        SAME(local + kernel + global + half + constant + restrict + uint + min + float4 + M_PI_F + nd_x + barrier +
             größe + main + a);
        if (a > b) return;
        SAME(a);
    }));
}

TEST_CASE("references and local lambdas") {
    support::check_agreement(PROBE({
        int& same = a;
        const int& view = a;
        const int& copy = a + 0;
        const long& converted = a;
        same += 5;
        SAME(view);
        SAME(copy);
        SAME(converted);
        int cells[4] = {};
        int k = byte & 1;
        int& cell = cells[k];
        ++k;
        cell = 7;
        SAME(cells[0] + 10 * cells[1] + 100 * cells[2]);
        const auto advance = [&] { return k++; };
        cells[advance()] = k;
        SAME(cells[1] + 10 * cells[2]);
        cells[k & 3] += advance();
        SAME(cells[2] + 10 * cells[3]);
        decltype(cells[0]) first = cells[0];
        decltype(b) second = b;
        first = second++;
        SAME(cells[0] - b);
        std::swap(cells[0], cells[byte & 3]);
        std::swap(a, b);
        SAME(cells[0] + a);
        auto& stepped = ++b;
        stepped *= 2;
        SAME(b);

        const auto by_copy = [=] { return a; };
        const auto by_reference = [&] { return a; };
        const auto listed = [a, &b, twice = a * 2, &alias = a] { return a + b + twice + alias; };
        const auto nested = [=] { return [&] { return view; }(); };
        a += 100, b += 1000;
        SAME(by_copy());
        SAME(by_reference());
        SAME(listed());
        SAME(nested());
        const auto sign = [](float value) -> int {
            if (value > 0) return 1;
            if (value < 0) return -1.5f;
            return 0;
        };
        SAME(sign(x) + 3 * sign(a) + 9 * sign(sign(y)));
        const auto search = [&](int wanted) {
            for (int place = 0; place < 4; ++place)
                if (cells[place] == wanted) return place;
            return -1;
        };
        SAME(search(7) * 10 + search(0));
        const auto bump = [](int& target, int by) {
            by *= 2;
            target += by;
        };
        bump(cells[u & 3], k);
        SAME(cells[u & 3] + k);
        const auto watch = [&](const int& seen) {
            ++a;
            return seen;
        };
        SAME(watch(a));
        SAME(watch(a + 0));
        SAME(watch(+a));
        SAME(watch(int(a)));
        const auto before = [&](int seen) {
            ++a;
            return seen;
        };
        SAME(before(a));
        const auto next = [&] {
            u = u * 1664525u + 1013904223u;
            return u >> 28;
        };
        const std::array<unsigned, 3> drawn{next(), u & 3, next()};
        SAME(drawn[0] * 256 + drawn[1] * 16 + drawn[2]);
        SAME(u >> next());
        u += next();
        SAME(u);
        const auto leave = [&] {
            if (flag) return;
            b = 0;
        };
        for (int turn = 0; turn < 2; ++turn) {
            leave();
            flag = !flag;
            SAME(b);
        }
        const auto total = [](const int(&all)[4]) {
            int sum = 0;
            for (int one : all)
                sum += one;
            return sum;
        };
        SAME(total(cells));
        const auto neighbour = [](nd::in<support::sample> all, nd::index<1> at) { return all.clamped(at.x() + 1).a; };
        SAME(neighbour(samples, i));
    }));
}

} // namespace agreement_on_statements

LOOSE_ARITHMETIC_END
// NOLINTEND
