#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

// clang-format off
NDSAFE_MODULE(probed::locals,
    constexpr int step = 3;
    inline int bound(int&) { return 1; }
    inline int bound(const int&) { return 2; }
    struct box { int held = 4; };
    inline const box sealed() { return {}; }
    inline box loose() { return {}; }

    template <class T> T advanced(T from) {
        struct walker {
            T at;
            void advance() { at += step; }
        };
        walker w{from};
        w.advance();
        return w.at;
    }
    template <class A, class B> std::pair<B, A> flipped(const std::pair<A, B>& p) { return {p.second, p.first}; }
)
// clang-format on

namespace agreement_on_local_types {

namespace nd = ndsafe;

TEST_CASE("a body may declare structs and enums") {
    support::check_agreement(PROBE({
        constexpr int size = 3;
        using whole = long;
        enum class side : std::uint8_t { left = size, right };
        enum level { low, high = 7 };
        struct hit {
            whole best = size;
            side from = side::right;
            int a[size]{high};

            whole twice() const { return 2 * first() + probed::locals::step; }
            whole first() const { return best + a[0]; }
            hit& operator+=(int more) { return best += more, *this; }
        };
        class counter {
        public:
            explicit counter(int start) : size(start) {}
            int next() { return size++; }

        private:
            int size;
        };
        hit found;
        found += a;
        SAME(found.twice());
        SAME(int(hit{.from = flag ? side::left : side::right}.from) + low + sizeof(hit));
        counter c{b};
        c.next();
        SAME(c.next());
        SAME(probed::locals::advanced(big) + probed::locals::advanced(tiny));
    }));
}

TEST_CASE("pairs") {
    support::check_agreement(PROBE({
        const auto divide = [](int p, int q) -> std::pair<int, float> { return {p / q, p % q}; };
        auto [quotient, rest] = divide(a, 7);
        EXACT(quotient + rest);
        std::pair both{byte, d};
        both.first += 200;
        SAME(both.first + sizeof(both));
        EXACT(probed::locals::flipped(std::make_pair(f, big)).second);
        std::array<std::pair<probed::locals::box, bool>, 2> boxes;
        boxes[flag] = {{a}, true};
        SAME(boxes[0].first.held + boxes[1].second);
    }));
}

TEST_CASE("a generic lambda is read for each call, among the names around it") {
    support::check_agreement(PROBE({
        const auto scaled = [=](auto value, int by) { return value * by + a; };
        const auto bump = [&](auto& value) { value += b; };
        const auto which = [](auto&& value) { return probed::locals::bound(value); };
        const auto size = [&, extra = b](const auto& value) {
            if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(value)>>)
                return scaled(value, 0) + extra;
            else
                return sizeof(std::array<std::array<std::decay_t<decltype(value)>, 2>, 2>);
        };
        a = 5;
        {
            const int b = 1, scaled_twice = scaled(scaled(byte, 2), b);
            SAME(scaled_twice);
            bump(big);
            bump(a);
            SAME(which(a) + 10 * which(b) + 100 * which(3));
        }
        SAME(big + a);
        EXACT(scaled(nd::float2{f, 1}, 4).x);
        SAME(size(tiny) + size(d) + size(f));
        SAME([=](auto p, auto q) { return p < q ? a : b; }(u, huge));
    }));
}

TEST_CASE("a reference to a const temporary is const") {
    support::check_agreement(PROBE({
        using probed::locals::bound;
        const probed::locals::box fixed;
        auto&& sealed = probed::locals::sealed();
        auto&& loose = probed::locals::loose();
        auto&& either = flag ? fixed : probed::locals::loose();
        auto&& copied = probed::locals::box(fixed);
        auto&& returned = []() -> const probed::locals::box { return {}; }();
        SAME(bound(sealed.held) + 10 * bound(loose.held) + 100 * bound(either.held) + 1000 * bound(copied.held));
        SAME(bound(returned.held));
    }));
}

} // namespace agreement_on_local_types

LOOSE_ARITHMETIC_END
// NOLINTEND
