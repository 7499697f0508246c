#include <support/agreement.hpp>
#include <support/errors.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// clang-format off
NDSAFE_MODULE(probed::basics,
    using whole = std::int64_t;
    constexpr int taps = 3, twice_taps = 2 * taps;
    constexpr float half = 0.5;
    constexpr std::array<int, taps> weights{1, -2, twice_taps};
    constexpr short grid[][2] = {{1, 2}, {3, 4}};

    enum class shade : std::uint8_t { dark = 2, dim, light = dim + 200 };
    enum side { left, right = 5 };
    constexpr shade operator|(shade a, shade b) { return shade(int(a) | int(b)); }

    constexpr int weight(unsigned k) { return weights[k % taps]; }
    constexpr int first_weight = weight(3);
    inline void bump(int& k, int by = taps + 1) { k += by; }
    inline auto sign(int k) { if (k < 0) return -1; return k > 0 ? 1 : 0; }

    inline int which(int) { return 1; }
    inline int which(double) { return 2; }
    inline int which(unsigned) { return 3; }
    inline int which(shade) { return 4; }
    inline int which(long) { return 5; }
    template <class T> int generic(T) { return 10 + int(sizeof(T)); }
    inline int generic(short) { return 0; }
    inline int bound(int&) { return 1; }
    inline int bound(const int&) { return 2; }

    template <class T, std::size_t N> T total(const std::array<T, N>& all) {
        T sum{};
        for (T each : all) sum += each;
        return sum;
    }
    template <int Shift, class T> auto shifted(T k) { return k >> Shift; }
    template <class T, int Rank> T twice(ndsafe::in<T, Rank> from, ndsafe::index<Rank> at) { return 2 * from[at]; }
    inline void put(ndsafe::out<int> to, ndsafe::index_t at, int k) { to[at] = k; }
)

NDSAFE_MODULE(probed::shapes,
    using basics::which;
    inline int which(bool) { return 6; }

    struct point {
        int x = 7, y = basics::taps;
        static constexpr int rank = 2;

        static point diagonal(int k) { return {k, k}; }
        int dot(point other) const { return x * other.x / 4 + this->y * last(other) / 4; }
        static int last(const point& of) { return of.y; }
        int access() { return 1; }
        int access() const { return 2; }
        int operator[](int axis) const { return axis == 0 ? x : y; }
        int operator()(int a, int b = 2) const { return a * x + b; }
        point& operator+=(const point& other) { x += other.x; y += other.y; return *this; }
        point& operator++() { ++x; return *this; }
        point operator++(int) { const point old = *this; y++; return old; }
        friend bool operator==(point a, point b) { return a.x == b.x && a.y == b.y; }
    };
    inline point operator+(point a, point b) { return a += b; }
    inline point operator-(point a) { return {-a.x, -a.y}; }
    inline point operator*(point a, int k) { return {a.x * k, a.y * k}; }
    inline point operator*(int k, point a) { return a * (k + 1); }
    inline int operator*(point a, point b) { return a.dot(b); }
    constexpr point corners[2] = {{1, 2}, {.x = 9}};

    class counter {
    public:
        enum class pace { slow = 1, fast = 10 };
        counter() = default;
        explicit counter(unsigned first, pace speed = pace::slow) : state_{first}, step_(unsigned(speed)) { ++state_; }
        counter(unsigned a, unsigned b) : counter(a - b, pace::fast) {}
        unsigned next() { [this] { state_ += step_; }(); return state_ + history_[1]; }

    private:
        unsigned state_ = 1;
        unsigned step_ = 2;
        unsigned history_[2] = {0, step_ * 100};
    };

    struct body {
        char tag;
        ndsafe::float4 velocity;
        basics::shade colour;
        float speed() const { return colour == basics::shade::light ? velocity.x : velocity.y; }
        void stop() { velocity = {}; colour = basics::shade::dark; }
    };
    NDSAFE_STRUCT(body, tag, velocity, colour)
)
// clang-format on

NDSAFE_MODULE(hidden, constexpr int k = 1;)
NDSAFE_MODULE(
    probed::early, inline int f() { return hidden::k; })
NDSAFE_MODULE(probed::hidden, constexpr int k = 2;)

namespace agreement_on_modules {

namespace nd = ndsafe;

TEST_CASE("a module's constants, enums and functions") {
    support::check_agreement(PROBE(
        // clang-format off
        using probed::basics::shade;
        using probed::basics::which;
        probed::basics::whole room[probed::basics::twice_taps]{};
        SAME(sizeof room + ::probed::basics::first_weight);
        EXACT(probed::basics::half * f);
        SAME(probed::basics::weight(u) + probed::basics::grid[byte % 2][flag]);
        probed::basics::bump(a);
        probed::basics::bump(a, b);
        SAME(a * probed::basics::sign(b));
        const shade tone = flag ? shade::light : shade::dim;
        SAME(int(tone | shade::dark) + (tone < shade::light) + int(sizeof tone));
        switch (tone) {
        case shade::light: SAME(1); break;
        default: SAME(2);
        }
        SAME(probed::basics::left - probed::basics::side::right);
        SAME(which(byte) + 10 * which(f) + 100 * which(u) + 1000 * which(tone) + 10'000 * which(1L));
        SAME(which(probed::basics::right) + 10 * which(flag) + 100 * probed::shapes::which(flag));
        SAME(probed::basics::generic(short(a)) + 100 * probed::basics::generic(tiny));
        SAME(probed::basics::generic<double>(a) + 100 * probed::basics::generic<>(short(a)));
        SAME(probed::basics::bound(a) + 10 * probed::basics::bound(a + 1) + 100 * probed::basics::bound(tiny));
        SAME(probed::basics::total(probed::basics::weights));
        EXACT(probed::basics::total(std::array{d, 1.0}));
        SAME(probed::basics::shifted<3>(u) + probed::basics::shifted<1>(big));
        // clang-format on
        ));
}

TEST_CASE("a module's structs") {
    support::check_agreement(PROBE(
        // clang-format off
        using probed::shapes::counter;
        using point = probed::shapes::point;
        point p{a}, both[2];
        const point q = point::diagonal(b);
        SAME(p.y + both[1].x + point::rank + probed::shapes::corners[flag].y);
        SAME(p * q);
        SAME((2 * p + -q * 3)[flag]);
        SAME(p.access() + 10 * q.access() );
        p += q;
        ++p;
        const point old = p++;
        SAME(p(3) + old(1, p.y));
        SAME((p == old) + 2 * (p != old) + 4 * (q != point{b, b}));
        counter plain, slow{u}, fast(u, 3U);
        SAME(plain.next());
        SAME(slow.next());
        const counter mixed{fast.next(), fast.next()};
        SAME(counter{mixed}.next());
        SAME(counter(u, counter::pace::fast).next());
        SAME(sizeof(probed::shapes::body));
        // clang-format on
        ));
}

TEST_CASE("an argument's type leads to its module" * doctest::test_suite("small")) {
    using probed::basics::shade;
    using probed::shapes::body;
    const nd::queue& q = support::queue();
    nd::array<body> bodies(q, std::vector<body>{{'a', {1, 2, 3, 4}, shade::light}, {'b', {5, 6, 7, 8}, shade::dim}});
    nd::array<float> speeds(q, {2});
    nd::array<shade> before(q, {2});
    const auto halt =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<body> all, nd::out<float> speed, nd::out<shade> old, shade kept) {
            speed[i] = all[i].speed();
            old[i] = all[i].colour;
            if (all[i].colour != kept && kept != shade::dark) all[i].stop();
        });
    nd::launch(q, nd::nd_range<1>{2}, halt, bodies, speeds, before, shade::dim);
    CHECK(speeds.to_vector() == std::vector<float>{1, 6});
    CHECK(before.to_vector() == std::vector{shade::light, shade::dim});
    CHECK(bodies.to_vector()[0].colour == shade::dark);
    CHECK(bodies.to_vector()[1].speed() == 6);
}

TEST_CASE("a module's functions take items and views, and their accesses are checked") {
    const nd::queue& q = support::queue();
    const nd::array<int> from(q, std::vector{1, 2, 3});
    nd::array<int> to(q, {3});
    const auto doubled = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> result, nd::in<int> source, int shift) {
        probed::basics::put(result, i.x() + shift, probed::basics::twice(source, i));
    });
    nd::launch(q, nd::nd_range<1>{3}, doubled, to, from, 0);
    CHECK(to.to_vector() == std::vector{2, 4, 6});
    CHECK(support::message_of<nd::bounds_error>([&] {
              nd::launch(q, nd::nd_range<1>{3}, doubled, to, from, 1).wait();
          }).ends_with("[3] with extent 3, at item 2; `to` is the kernel's `result`"));
}

TEST_CASE("a module does not see one that comes after it") {
    const auto both = NDSAFE_LAMBDA([](int) { return 10 * probed::early::f() + probed::hidden::k; });
    CHECK(nd::evaluate(support::queue(), nd::map(both, std::vector{0})).to_vector()[0] == 12);
}

TEST_CASE("a module's tables reach phases and expressions") {
    const nd::queue& q = support::queue();
    nd::array<int> values(q, std::vector{0, 1, 2, 4});
    const auto weigh = NDSAFE_LAMBDA([](int k) { return probed::basics::weight(unsigned(k)); });
    CHECK(nd::evaluate(q, nd::map(weigh, nd::map(weigh, values))).to_vector() == std::vector{-2, 6, 1, 6});
    const auto in_groups = NDSAFE_CLOSURE((weigh), (nd::group<1> g, nd::inout<int> all) {
        g.for_each([&](nd::item<1> i) { all[i] = weigh(all[i]) * probed::basics::grid[g.x()][i.local().x()]; });
    });
    nd::launch(q, nd::nd_range{values.extent(), nd::local<2>}, in_groups, values);
    CHECK(values.to_vector() == std::vector{1, -4, 18, -8});
}

TEST_CASE("a module's function and constants leave the code that the body would") {
    const nd::queue& q = support::queue();
    nd::array<int> values(q, {8});
    const auto source_of = [&](const auto& kernel) {
        const std::string source = nd::source(q, nd::nd_range<1>{8}, kernel, values);
        return source.substr(source.find("kernel void"));
    };
    CHECK(source_of(NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> all) {
              all[i] = probed::basics::shifted<probed::basics::taps>(all[i]) +
                       probed::basics::weights[std::size_t(i.x() % 3)];
          })) == source_of(NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> all) {
              constexpr std::array<int, 3> weights{1, -2, 6};
              const int k = all[i];
              all[i] = (k >> 3) + weights[std::size_t(i.x() % 3)];
          })));
}

} // namespace agreement_on_modules
