// Random arithmetic against exact integers: a device has a fault just where C++ has undefined behaviour, and names the
// first such operation of some item.

#include <ndsafe.hpp>

#include <support/exact_arithmetic.hpp>
#include <support/random.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

namespace random_arithmetic_tests {

namespace nd = ndsafe;
namespace exact = support::exact;
using std::int64_t;
using std::uint64_t;

using function = nd::lambda<uint64_t(int64_t, int64_t, nd::index_t, int, int64_t, double)>;

struct inputs {
    std::vector<int64_t> a, b;
    std::vector<double> r;
    int n = 0;
    int64_t m = 0;
};

/// Small numbers, with none, a few or many that lie at an edge.
inputs draw_inputs(support::random_source& random) {
    const int64_t items = random.one_of({1, 1, 2, 5, 70}),
                  rarity = random.one_of<int64_t>({1, 3, 4 * items, 1'000'000});
    const int64_t lowest = random.one_of({-9, 0});
    const auto whole = [&] {
        return random.one_in(rarity) ? static_cast<int64_t>(exact::function_writer::edge(random))
                                     : random.between(lowest, 12);
    };
    const auto real = [&] {
        using limits = std::numeric_limits<double>;
        if (!random.one_in(rarity)) return random.real(static_cast<double>(lowest), 12);
        const auto edge = static_cast<double>(exact::function_writer::edge(random));
        return random.one_of({edge, edge + 0.5, std::nextafter(edge, 0.0), std::nextafter(edge, 2 * edge), -1.0, -0.75,
                              limits::quiet_NaN(), limits::infinity(), -limits::infinity()});
    };
    inputs drawn;
    for (int64_t k = 0; k < items; ++k) {
        drawn.a.push_back(whole());
        drawn.b.push_back(whole());
        drawn.r.push_back(real());
    }
    drawn.n = static_cast<int>(whole());
    drawn.m = whole();
    return drawn;
}

enum class context : std::uint8_t { items, in_place, groups, reduction };

/// The function's result for each item, or the sum of those.
std::vector<uint64_t> run_on_device(const function& f, const inputs& given, context where) {
    const nd::queue& q = support::small_device();
    const nd::array<int64_t> a(q, given.a), b(q, given.b);
    const nd::array<double> r(q, given.r);
    const int n = given.n;
    const int64_t m = given.m;
    nd::array<uint64_t> to(q, a.extent());
    if (where == context::items)
        nd::launch(q, nd::nd_range{a.extent()},
                   NDSAFE_CLOSURE((f, n, m), (nd::item<1> i, nd::out<uint64_t> y, nd::in<int64_t> p, nd::in<int64_t> s,
                                              nd::in<double> t) { y[i] = f(p[i], s[i], i.x(), n, m, t[i]); }),
                   to, a, b, r);
    if (where == context::in_place)
        nd::launch(
            q, nd::nd_range{a.extent()},
            NDSAFE_CLOSURE((f, n, m), (nd::item<1> i, nd::inout<uint64_t> y, nd::in<int64_t> p, nd::in<int64_t> s,
                                       nd::in<double> t) { y[i] += f(p[i], s[i], i.x(), n, m, t[i]); }),
            to, a, b, r);
    if (where == context::groups)
        nd::launch(q, nd::nd_range{a.extent(), nd::local<32>},
                   NDSAFE_CLOSURE(
                       (f, n, m),
                       (nd::group<1> g, nd::out<uint64_t> y, nd::in<int64_t> p, nd::in<int64_t> s, nd::in<double> t) {
                           g.for_each([&](nd::item<1> i) { y[i] = f(p[i], s[i], i.x(), n, m, t[i]); });
                       }),
                   to, a, b, r);
    if (where != context::reduction) return to.to_vector();
    const auto each =
        NDSAFE_CLOSURE((f, n, m), (int64_t p, int64_t s, nd::index_t x, double t) { return f(p, s, x, n, m, t); });
    const auto positions = nd::generate(a.extent(), NDSAFE_LAMBDA([](nd::index<1> i) { return i.x(); }));
    return {nd::reduce(q, nd::map(each, a, b, positions, r))};
}

struct outcome {
    std::vector<uint64_t> results;
    std::vector<std::string> messages; // of which a device must give one
};

outcome run_exactly(const exact::function_writer& written, const inputs& given, context where) {
    outcome expected;
    for (std::size_t x = 0; x < given.a.size(); ++x) {
        try {
            expected.results.push_back(written.result({{given.a[x], given.b[x], x, given.n, given.m}, given.r[x]}));
        } catch (const exact::fault& found) {
            const std::string message = found.kind + " in the text of an nd::lambda: " + found.operation;
            expected.messages.push_back(message + ", at item " + std::to_string(x));
            if (where == context::reduction) expected.messages.push_back(message);
        }
    }
    if (where == context::reduction)
        expected.results = {std::accumulate(expected.results.begin(), expected.results.end(), uint64_t{0})};
    return expected;
}

/// Returns whether it was meant to fault.
bool compare(const exact::function_writer& written, const function& f, const inputs& given, context where) {
    const outcome expected = run_exactly(written, given, where);
    const std::string first_expected = expected.messages.empty() ? "no fault" : expected.messages[0];
    CAPTURE(first_expected);
    CAPTURE(given.n);
    CAPTURE(given.m);
    try {
        const std::vector<uint64_t> results = run_on_device(f, given, where);
        REQUIRE(expected.messages.empty());
        REQUIRE(results == expected.results);
    } catch (const nd::bounds_error& error) {
        std::string message = error.what();
        if (const std::size_t sign = message.find("-nan"); sign != std::string::npos) message.erase(sign, 1);
        const std::size_t caller = message.find(", called from ");
        REQUIRE(caller != std::string::npos);
        message.erase(caller, message.find(": ", caller) - caller);
        CAPTURE(message);
        REQUIRE(std::count(expected.messages.begin(), expected.messages.end(), message) > 0);
    }
    return !expected.messages.empty();
}

TEST_CASE("random arithmetic has a fault just where exact integers say so") {
    if (!support::queue().limits().fp64) return;
    support::random_source random;
    int64_t faulty = 0, clean = 0;
    for (int64_t number = 0; number < support::cases(6); ++number) {
        const exact::function_writer written{random};
        const std::string text = written.text();
        CAPTURE(number);
        CAPTURE(text);
        const function f{text};
        for (int launch = 0; launch < 150; ++launch) {
            try {
                ++(compare(written, f, draw_inputs(random), static_cast<context>(number % 4)) ? faulty : clean);
            } catch (const exact::too_long&) { // NOLINT(bugprone-empty-catch): it was never launched
            }
        }
    }
    CAPTURE(faulty);
    CAPTURE(clean);
    CHECK(faulty > 0);
    CHECK(clean > 0);
}

} // namespace random_arithmetic_tests
