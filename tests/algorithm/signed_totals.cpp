// A signed sum or product is a fault just if its true value does not fit, in whatever order its terms meet.

#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/random.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace signed_total_tests {

namespace nd = ndsafe;
using std::int64_t;
__extension__ using number = __int128;

template <class T>
constexpr T lowest = std::numeric_limits<T>::min();
template <class T>
constexpr T highest = std::numeric_limits<T>::max();

template <class T>
std::optional<T> if_it_fits(number exact) {
    return exact >= lowest<T> && exact <= highest<T> ? std::optional{static_cast<T>(exact)} : std::nullopt;
}

/// What `work` returns, or nothing if it throws this message.
template <class Work>
auto unless_fault(const std::string& message, Work work) -> std::optional<decltype(work())> {
    try {
        return work();
    } catch (const nd::bounds_error& error) {
        CHECK(std::string{error.what()}.substr(0, message.size()) == message);
        return std::nullopt;
    }
}

template <class T>
number sum_of(const std::vector<T>& terms) {
    number sum = 0;
    for (const T term : terms)
        sum += term;
    return sum;
}

/// Large terms that mostly cancel, so that partial sums overflow and the true one lies at an edge of the type.
template <class T>
std::vector<T> draw_terms(support::random_source& random, std::size_t count) {
    std::vector<T> terms{random.one_of<T>({lowest<T>, highest<T>, 0}), static_cast<T>(random.between(-1, 1))};
    while (terms.size() + 1 < count) {
        terms.push_back(std::max(static_cast<T>(random.bits()), static_cast<T>(-highest<T>)));
        terms.push_back(random.one_in(2 * static_cast<int64_t>(count)) ? terms.back() : static_cast<T>(-terms.back()));
    }
    terms.resize(count);
    for (std::size_t k = 1; k < count; ++k)
        std::swap(terms[k], terms[random.bits() % (k + 1)]);
    return terms;
}

const std::string sum_fault = "signed overflow in nd::sum: the total does not fit in int64_t";

TEST_CASE("a sum of 64-bit integers, whole, along an axis and by small tiles") {
    const nd::queue& q = support::small_device();
    support::random_source random;
    for (int64_t round = 0; round < support::cases(40); ++round) {
        const std::size_t count = random.one_of<std::size_t>({4, 5000});
        std::vector<int64_t> terms = draw_terms<int64_t>(random, count);
        const std::optional<int64_t> expected = if_it_fits<int64_t>(sum_of(terms));
        CHECK(unless_fault(sum_fault, [&] { return nd::reduce(q, terms); }) == expected);
        terms.resize(2 * count);
        const nd::array<int64_t, 2> rows(q, {count, 2}, terms);
        CHECK(unless_fault(sum_fault, [&] { return nd::reduce(q, rows, nd::sum, nd::axis<0>).to_vector()[0]; }) ==
              expected);
    }
}

TEST_CASE("each lane of a sum is checked") {
    const nd::queue& q = support::small_device();
    std::vector<nd::long2> terms{{1, highest<int64_t>}, {2, 1}, {3, -1}};
    CHECK(nd::reduce(q, terms) == nd::long2{6, highest<int64_t>});
    terms[2].y = 0;
    CHECK(support::message_of<nd::bounds_error>([&] { nd::reduce(q, terms); }) == sum_fault);
}

TEST_CASE("more than 2^32 ints can have a sum that does not fit" * doctest::test_suite("large")) {
    const nd::queue& q = support::queue();
    constexpr nd::index_t most = nd::index_t{1} << 32;
    CHECK(nd::reduce(q, nd::constant(nd::extent{most}, lowest<int>)) == lowest<int64_t>);
    CHECK(nd::reduce(q, nd::constant(nd::extent{most + 1}, highest<int>)) == (most + 1) * highest<int>);
    const auto too_many = nd::constant(nd::extent{most + 1}, lowest<int>);
    CHECK(support::message_of<nd::bounds_error>([&] { nd::reduce(q, too_many); }) == sum_fault);
    nd::array<int64_t> total(q, {1});
    nd::reduce(q, too_many, nd::sum, total);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }) == sum_fault);
}

TEST_CASE("a signed product") {
    const nd::queue& q = support::small_device();
    support::random_source random;
    const std::string fault = "signed overflow in nd::product: the total does not fit in int64_t";
    nd::array<int64_t> total(q, {1});
    for (int64_t round = 0; round < support::cases(300); ++round) {
        std::vector<int64_t> factors(200, 1);
        number exact = 1;
        for (int64_t bits = random.between(60, 66); bits > 0;) {
            const int64_t shift = random.between(1, std::min<int64_t>(bits, 40));
            const int64_t factor = ((int64_t{1} << shift) + random.one_of({0, 0, 0, -1, 1})) * random.one_of({1, -1});
            const auto place = std::find(factors.begin() + random.between(0, 130), factors.end(), 1);
            exact *= * place = factor;
            bits -= shift;
        }
        if (random.one_in(8)) exact = factors[random.bits() % factors.size()] = 0;
        const std::optional<int64_t> expected = if_it_fits<int64_t>(exact);
        CHECK(unless_fault(fault, [&] { return nd::reduce(q, factors, nd::product); }) == expected);
        CHECK(unless_fault(fault, [&] { return nd::reduce(q, factors, nd::product, total), total.to_vector()[0]; }) ==
              expected);
    }
}

template <class T>
void check_groups(const char* name) {
    constexpr auto sum = NDSAFE_LAMBDA(
        [](nd::group<1> g, nd::out<T> to, nd::in<T> from) { to[g] = g.sum([&](nd::item<1> i) { return from[i]; }); });
    constexpr auto scan = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<T> to, nd::in<T> from) {
        nd::shared<T, 5, 3> tile;
        g.for_each(tile.extent(), [&](nd::index<2> t) { tile[t] = from[t.x() + 5 * t.y()]; });
        g.scan(tile);
        to[g] = tile(4, 2);
    });
    const nd::queue& q = support::small_device();
    support::random_source random;
    CAPTURE(name);
    const auto check = [&](const auto& kernel, const std::vector<T>& terms, std::optional<T> expected) {
        const nd::nd_range range{nd::extent{terms.size()}, nd::local<32>};
        nd::array<T> to(q, {1});
        CHECK(unless_fault("signed overflow in the kernel", [&] {
                  nd::launch(q, range, kernel, to, nd::array<T>(q, terms));
                  return to.to_vector()[0];
              }) == expected);
        std::vector<T> on_host(1);
        CHECK(unless_fault("signed overflow in a kernel on the host", [&] {
                  nd::launch(nd::host, range, kernel, on_host, terms);
                  return on_host[0];
              }) == expected);
    };
    for (int64_t round = 0; round < support::cases(60); ++round) {
        std::vector<T> terms = draw_terms<T>(random, random.one_of<std::size_t>({2, 21, 32}));
        check(sum, terms, if_it_fits<T>(sum_of(terms)));

        // Each prefix goes to an edge, and at times one past it.
        number prefix = 0;
        bool all_fit = true;
        terms.resize(15);
        for (T& term : terms) {
            const number past = random.one_in(12) ? 1 : 0;
            const number goal = random.one_in(2) ? highest<T> + past : lowest<T> - past;
            prefix += term = static_cast<T>(std::clamp<number>(goal - prefix, lowest<T>, highest<T>));
            all_fit = all_fit && if_it_fits<T>(prefix);
        }
        check(scan, terms, all_fit ? if_it_fits<T>(prefix) : std::nullopt);
    }
}

TEST_CASE("a group's sum and its scan, on a device and on the host") {
    check_groups<std::int8_t>("int8_t");
    check_groups<int>("int");
    check_groups<int64_t>("int64_t");
}

TEST_CASE("each lane of a group's sum is checked") {
    constexpr auto sum = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<nd::long3> to, nd::in<nd::long3> from) {
        to[g] = g.sum([&](nd::item<1> i) { return from[i]; });
    });
    const nd::queue& q = support::small_device();
    nd::array<nd::long3> to(q, {1});
    const auto total = [&](int64_t last) {
        const nd::array<nd::long3> from(q,
                                        std::vector<nd::long3>{{1, -1, lowest<int64_t>}, {2, -2, -1}, {3, -3, last}});
        nd::launch(q, nd::nd_range{from.extent(), nd::local<32>}, sum, to, from);
        return to.to_vector()[0];
    };
    CHECK(total(1) == nd::long3{6, -6, lowest<int64_t>});
    CHECK(support::message_of<nd::bounds_error>([&] {
              total(0);
          }).ends_with(": the total of g.sum does not fit in int64_t, at group 0"));
}

template <class T>
void check_scatter(const std::string& name) {
    const nd::queue& q = support::small_device();
    support::random_source random;
    const std::string fault = "signed overflow in nd::scatter: the total does not fit in " + name;
    for (int64_t round = 0; round < support::cases(40); ++round) {
        // Bins that lie 1024 apart share a tally, where one that wraps upwards must not hide one that wraps downwards.
        std::vector<T> bins(3000), values;
        std::vector<int> indices;
        std::optional<std::vector<T>> expected = bins;
        for (const int bin : {7, 1031, 2055}) {
            const std::vector<T> terms = draw_terms<T>(random, 30);
            bins.data()[bin] = terms[0];
            values.insert(values.end(), terms.begin() + 1, terms.end());
            indices.resize(values.size(), bin);
            const std::optional<T> total = if_it_fits<T>(sum_of(terms));
            if (!total) expected.reset();
            if (total && expected) expected->data()[bin] = *total;
        }
        CHECK(unless_fault(fault, [&] { return nd::scatter(q, values, indices, bins, nd::sum), bins; }) == expected);
    }
}

TEST_CASE("a scatter's sum, with what the destination held") {
    check_scatter<std::int16_t>("int16_t");
    check_scatter<int>("int32_t");
    if (support::queue().stream().features.int64_atomics) check_scatter<int64_t>("int64_t");
}

TEST_CASE("unsigned totals and atomics wrap round") {
    const nd::queue& q = support::small_device();
    const std::vector<std::uint64_t> terms{highest<std::uint64_t>, 3};
    CHECK(nd::reduce(q, terms) == 2);
    CHECK(nd::reduce(q, terms, nd::product) == highest<std::uint64_t> - 2);
    nd::array<int> count(q, std::vector{highest<int>});
    nd::launch(q, nd::nd_range<1>{2}, NDSAFE_LAMBDA([](nd::item<1>, nd::atomic<int> c) { c[0].fetch_add(1); }), count);
    CHECK(count.to_vector()[0] == lowest<int> + 1);
}

} // namespace signed_total_tests
