#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <array>
#include <complex>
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
    inline int beside_a_later_enumerator() {
        constexpr int step = 20;
        enum class pace { fast = step + 1, step };
        return int(pace::fast);
    }
    inline int beside_inner_names() {
        constexpr int step = 30;
        struct outer {
            struct inner { int step; };
            enum class pace { step };
            int held = step;
            int get() const { return held + step; }
        };
        return outer{}.get();
    }
    struct fixed {
        int raw;
        fixed(int whole, int fraction = 0) : raw(256 * whole) {
            if (fraction <= 0) return;
            raw += fraction;
        }
    };
    constexpr ndsafe::int2 down(0, -1), up(-down);
    int const depth = 7;
    struct roots {
        std::array<std::complex<float>, 2> both;
        roots(float first, float second) : both({first, second}) {}
    };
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

TEST_CASE("a name within a local type hides one around it only where it is in scope") {
    support::check_agreement(PROBE({
        SAME(probed::locals::beside_a_later_enumerator());
        SAME(probed::locals::beside_inner_names());
        struct sample {
            int held;
            static int one() { return 1; }
            int get() const { return held + sample::one(); }
        };
        SAME(sample{a}.get());
    }));
}

TEST_CASE("braces in parentheses make a whole object, and a constructor may return early") {
    support::check_agreement(PROBE({
        const probed::locals::roots found(f, 2);
        EXACT(found.both[0].imag());
        EXACT(found.both[1].real());
        const std::array<int, 3> three({a, b, 3});
        SAME(three[byte % 3U]);
        SAME(probed::locals::fixed(a, b).raw);
        SAME(probed::locals::up[u & 1] * probed::locals::depth);
        for (const auto& only : {three})
            SAME(sizeof only);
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
