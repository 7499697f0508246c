#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/printed.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace race_verdict_tests {

namespace nd = ndsafe;
using nd::detail::contains;
using support::queue;

bool is_proved(const std::string& source) {
    INFO(source.substr(0, source.find("\n\n")));
    return contains(source, "is proved free of races") && !contains(source, "is watched") &&
           !contains(source, "owners");
}

struct site {
    float density, pressure;
};
NDSAFE_STRUCT(site, density, pressure)

/// Whether a body is proved over 40x30 items. `a` has as many elements, and `flat` has 4,800.
bool proves(const std::string& body, int n = 0) {
    const nd::lambda<void(nd::item<2>, nd::inout<float, 2>, nd::inout<float>, nd::inout<site, 2>, nd::in<int, 2>, int)>
        kernel{"[](auto i, auto a, auto flat, auto sites, auto data, int n) { const auto x = i.x(), y = i.y(), w = "
               "i.extent(0), h = i.extent(1); " +
               body + "}"};
    nd::array<float, 2> a(queue(), {40, 30});
    nd::array<float> flat(queue(), {4800});
    nd::array<site, 2> sites(queue(), {40, 30});
    const nd::array<int, 2> data(queue(), {40, 30});
    return is_proved(nd::source(queue(), nd::nd_range<2>{{40, 30}}, kernel, a, flat, sites, data, n));
}

TEST_CASE("items that keep to their own elements, rows or columns are proved") {
    CHECK(proves("a[i] += 1;"));
    CHECK(proves("a(x, y) += a[i];"));
    CHECK(proves("const int u = int(x), v = int(y); a(u, v) += 1;"));
    CHECK(proves("if (y == 0) for (int k = 1; k < h; ++k) a(x, k) += a(x, k - 1);"));
    CHECK(proves("if (x != 0) return; for (auto k = w - 1; k > 0; --k) a(k, y) = a(k - 1, y);"));
    CHECK(proves("if (y == 0) a(x, data[i]) += 1;"));
    CHECK_FALSE(proves("a(x, data[i]) += 1;"));
    CHECK_FALSE(proves("for (int k = 1; k < h; ++k) a(x, k) += a(x, k - 1);"));
}

TEST_CASE("flattened positions are proved where the numbers keep them apart") {
    CHECK(proves("flat[y * w + x] += 1;"));
    CHECK(proves("flat[y * n + x] += 1;", 40));
    CHECK_FALSE(proves("flat[y * n + x] += 1;", 39));
    CHECK(proves("for (int c = 0; c < n; ++c) flat[4 * (y * w + x) + c] += 1;", 4));
    CHECK_FALSE(proves("for (int c = 0; c < n; ++c) flat[4 * (y * w + x) + c] += 1;", 5));
    CHECK(proves("for (auto k = y * w + x; k < flat.size(); k += w * h) flat[k] += 1;"));
    CHECK(proves("flat[(y * w + x) * 4 + (data[i] & 3)] += 1;"));
    CHECK_FALSE(proves("flat[std::uint8_t(y * w + x)] += 1;"));
}

TEST_CASE("fixed and periodic shifts of the written position are proved") {
    CHECK(proves("if (x + n < w) a(x + n, y) = float(x);", 3));
    CHECK(proves("a((x + n) % w, (y + h - 1) % h) = float(x);", 7));
    CHECK(proves("a(x == 0 ? w - 1 : x - 1, y + 1 < h ? y + 1 : 0) = float(x);"));
    CHECK(proves(R"(
        constexpr int cx[4] = {1, 0, -1, 0}, cy[4] = {0, 1, 0, -1};
        const auto wrap = [](nd::index_t k, nd::index_t size) { return k < 0 ? k + size : k >= size ? k - size : k; };
        for (int q = 0; q < 4; ++q) flat[(q * h + wrap(y + cy[q], h)) * w + wrap(x + cx[q], w)] = float(x);)"));
    CHECK(proves("a.wrapped(x + n, y - 1) = float(x);", -3));
    CHECK_FALSE(proves("a.mirrored(x + 1, y) = float(x);"));
    CHECK_FALSE(proves("a.clamped(x + 1, y) = float(x);"));
}

TEST_CASE("members, colours and flags are told apart") {
    CHECK(proves("sites[i].pressure = sites.clamped(x + 1, y).density;"));
    CHECK_FALSE(proves("sites[i].density = sites.clamped(x + 1, y).density;"));
    CHECK(proves("if ((x + y) % 2 == n) a[i] = a.clamped(x - 1, y) + a.clamped(x + 1, y) + a.clamped(x, y + 1);"));
    CHECK(proves("if ((x + y + n) & 1) a[i] = a.value_or(0.0f, x - 1, y) + a((x + 1) % w, y);"));
    CHECK_FALSE(proves("if ((x + y) % 2 == n) a[i] = a.clamped(x - 1, y - 1);"));
    CHECK(proves("flat[data[i]] = 1; if (x > 3) flat[0] = 1;"));
    CHECK_FALSE(proves("flat[data[i]] = 1; if (x > 3) flat[0] = 2;"));
}

TEST_CASE("a proof that needs no numbers serves every step of a time loop") {
    constexpr auto relax = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<int, 2> a, int step) {
        if ((i.x() + i.y() + step) % 2 == 0) a[i] = a.clamped(i.x() + 1, i.y()) + 1;
    });
    nd::array<int, 2> a(queue(), {9, 7});
    CHECK(contains(nd::source(queue(), nd::nd_range{a.extent()}, relax, a, 5),
                   "`a` is proved free of races for any launch"));
}

TEST_CASE("an argument that keeps changing is dropped from a proof that can do without it, and else is watched") {
    constexpr auto stream = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> f, int step) {
        constexpr int speeds[5] = {0, 1, -1, 8, -8};
        for (int k = 0; k < 5; ++k)
            f[k * 64 + (i.x() + 64 + speeds[k] * step % 64) % 64] *= 0.5f;
    });
    constexpr auto stride = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> f, int step) {
        for (int k = 0; k != 20; ++k)
            f[(k * 64 + i.x()) * step] *= 0.5f;
    });
    nd::array<float> f(queue(), {64});
    const auto after_many_steps = [&](const auto& kernel) {
        std::string source;
        for (int step = 1; step < 40; ++step)
            source = nd::source(queue(), nd::nd_range{f.extent()}, kernel, f, step);
        return source;
    };
    CHECK(contains(after_many_steps(stream), "`f` is proved free of races for "));
    CHECK(contains(after_many_steps(stride), "a proof for each new argument would take longer"));
}

/// Runs a kernel on 64 numbers in one group, as a CPU and as a GPU, having checked that it is proved.
template <class Kernel>
std::vector<int> in_local_memory(const Kernel& kernel, const std::vector<int>& numbers) {
    const nd::nd_range range{nd::extent{64}, nd::local<64>};
    std::vector<int> results[2];
    for (const bool is_cpu : {false, true}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<int> a(q, numbers);
        CHECK(is_proved(nd::source(q, range, kernel, a)));
        nd::launch(q, range, kernel, a);
        results[is_cpu ? 1 : 0] = a.to_vector();
    }
    CHECK(results[0] == results[1]);
    return results[0];
}

std::vector<int> scrambled() {
    std::vector<int> numbers(64);
    for (int k = 0; int& each : numbers)
        each = ++k * 37 % 101 - 50;
    return numbers;
}

TEST_SUITE("small") {

    TEST_CASE("a tree sum works in place") {
        constexpr auto tree = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<int> a) {
            nd::shared<int, 64> t;
            g.for_each([&](nd::item<1> i) { t[i.local()] = a[i]; });
            for (int half = 32; half > 0; half /= 2)
                g.for_each([&](nd::item<1> i) {
                    if (i.local().x() < half) t[i.local()] += t[i.local().x() + half];
                });
            g.for_each([&](nd::item<1> i) { a[i] = t[0]; });
        });
        const std::vector<int> numbers = scrambled();
        CHECK(in_local_memory(tree, numbers) == std::vector(64, std::accumulate(numbers.begin(), numbers.end(), 0)));
    }

    TEST_CASE("butterflies work in place") {
        constexpr auto hadamard = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<int> a) {
            nd::shared<int, 64> t;
            g.for_each([&](nd::item<1> i) { t[i.local()] = a[i]; });
            for (int span = 1; span < 64; span *= 2)
                g.for_each(nd::extent{32}, [&](nd::index<1> k) {
                    const auto low = k.x() / span * 2 * span + k.x() % span;
                    const int u = t[low], v = t[low + span];
                    t[low] = u + v;
                    t[low + span] = u - v;
                });
            g.for_each([&](nd::item<1> i) { a[i] = t[i.local()]; });
        });
        const std::vector<int> numbers = scrambled();
        std::vector<int> expected(64);
        for (unsigned row = 0; row < 64; ++row)
            for (unsigned column = 0; column < 64; ++column)
                expected[row] += std::popcount(row & column) % 2 == 0 ? numbers[column] : -numbers[column];
        CHECK(in_local_memory(hadamard, numbers) == expected);
    }

    TEST_CASE("a bitonic sort works in place") {
        constexpr auto bitonic = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<int> a) {
            nd::shared<int, 64> t;
            g.for_each([&](nd::item<1> i) { t[i.local()] = a[i]; });
            for (int size = 2; size <= 64; size <<= 1)
                for (int span = size >> 1; span > 0; span >>= 1)
                    g.for_each([&](nd::item<1> i) {
                        const auto own = i.local().x(), other = own ^ span;
                        if (other > own && (t[own] > t[other]) == ((own & size) == 0)) std::swap(t[own], t[other]);
                    });
            g.for_each([&](nd::item<1> i) { a[i] = t[i.local()]; });
        });
        std::vector<int> sorted = scrambled();
        std::sort(sorted.begin(), sorted.end());
        CHECK(in_local_memory(bitonic, scrambled()) == sorted);
    }

    // The matrix with min(x, y) + 1 at (x, y) is the product of two triangles of ones.
    TEST_CASE("the steps of an LU factorisation work in place") {
        constexpr auto factorise = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<int> a) {
            nd::shared<int, 8, 8> t;
            g.for_each([&](nd::item<1> i) { t(i.x() % 8, i.x() / 8) = a[i]; });
            for (int k = 0; k < 7; ++k) {
                g.for_each(nd::extent{7 - k}, [&](nd::index<1> row) { t(k, k + 1 + row.x()) /= t(k, k); });
                g.for_each(t.extent(), [&](nd::index<2> at) {
                    if (at.x() > k && at.y() > k) t[at] -= t(k, at.y()) * t(at.x(), k);
                });
            }
            g.for_each([&](nd::item<1> i) { a[i] = t(i.x() % 8, i.x() / 8); });
        });
        std::vector<int> matrix(64);
        for (int k = 0; k < 64; ++k)
            matrix[static_cast<std::size_t>(k)] = std::min(k % 8, k / 8) + 1;
        CHECK(in_local_memory(factorise, matrix) == std::vector(64, 1));
    }

    TEST_CASE("a wavefront works in place") {
        constexpr auto cheapest_paths = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<int> a) {
            nd::shared<int, 8, 8> t;
            g.for_each([&](nd::item<1> i) { t(i.x() % 8, i.x() / 8) = a[i]; });
            for (int diagonal = 2; diagonal < 15; ++diagonal)
                g.for_each(nd::extent{8}, [&](nd::index<1> k) {
                    const auto x = k.x(), y = diagonal - x;
                    if (x > 0 && y > 0 && y < 8) t(x, y) += std::min(t(x - 1, y), t(x, y - 1));
                });
            g.for_each([&](nd::item<1> i) { a[i] = t(i.x() % 8, i.x() / 8); });
        });
        std::vector<int> expected = scrambled();
        for (std::size_t k = 8; k < 64; ++k)
            if (k % 8 > 0) expected[k] += std::min(expected[k - 1], expected[k - 8]);
        CHECK(in_local_memory(cheapest_paths, scrambled()) == expected);
    }

} // TEST_SUITE

struct scramble {
    float gain;
    int factor;
};
NDSAFE_STRUCT(scramble, gain, factor)

TEST_CASE("what cannot be proved is watched once for the numbers that it depends on") {
    // Triangular numbers are a permutation modulo a power of two, and stay one when multiplied by an odd number.
    constexpr auto spread = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> a, scramble how, int step) {
        a[i.x() * (i.x() + 1) / 2 * how.factor % a.size()] += how.gain * static_cast<float>(step);
    });
    nd::array<float> a(queue(), {64});
    const nd::nd_range range{a.extent()};
    CHECK(contains(nd::source(queue(), range, spread, a, scramble{1, 3}, 1), "`a` is watched for races once"));
    nd::launch(queue(), range, spread, a, scramble{1, 3}, 1);
    CHECK(is_proved(nd::source(queue(), range, spread, a, scramble{2, 3}, 2)));
    nd::launch(queue(), range, spread, a, scramble{2, 3}, 2);
    CHECK(a.to_vector() == std::vector(64, 5.0f));

    for (int run = 0; run < 2; ++run)
        CHECK_THROWS_AS(nd::launch(queue(), range, spread, a, scramble{1, 2}, 1).wait(), nd::race_error);
    CHECK_THROWS_AS(nd::launch(queue(), nd::nd_range<1>{{65}}, spread, a, scramble{1, 3}, 1).wait(), nd::race_error);
}

TEST_CASE("items that meet with equal values are not remembered as having kept apart") {
    constexpr auto halve =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from) { to[i.x() / 2] = from[i]; });
    nd::array<int> to(queue(), {2}), equal(queue(), std::vector{1, 1, 2, 2}), unequal(queue(), std::vector{1, 1, 2, 3});
    nd::launch(queue(), nd::nd_range<1>{{4}}, halve, to, equal);
    CHECK(to.to_vector() == std::vector{1, 2});
    CHECK_THROWS_AS(nd::launch(queue(), nd::nd_range<1>{{4}}, halve, to, unequal).wait(), nd::race_error);
}

} // namespace race_verdict_tests
