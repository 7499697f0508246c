#include <ndsafe.hpp>

#include "support/device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace maths_tests {

namespace nd = ndsafe;
using floats = std::vector<float>;

template <class T>
nd::array<T>& line();

static_assert(std::same_as<decltype(nd::pow(line<nd::half>(), 2.0)), nd::expression<float>>);
static_assert(std::same_as<decltype(nd::pow(line<int>(), 0.5)), nd::expression<double>>);
static_assert(std::same_as<decltype(nd::min(3U, line<int>())), nd::expression<int>>);
static_assert(std::same_as<decltype(nd::clamp(line<nd::uchar4>(), 0, 9)), nd::expression<nd::int4>>);
static_assert(std::same_as<decltype(nd::abs(line<std::complex<double>>())), nd::expression<double>>);
static_assert(std::same_as<decltype(nd::sqrt(4.0F)), float> && nd::max(1, 2) == 2);

/// Calls a function with the first `Arity` of three inputs.
template <int Arity, class Function, class Input>
auto call(Function function, const Input& a, const Input& b, const Input& c) {
    if constexpr (Arity == 1)
        return function(a);
    else if constexpr (Arity == 2)
        return function(a, b);
    else
        return function(a, b, c);
}

TEST_CASE("every floating function gives what the host's does") {
    struct row {
        std::string name;
        nd::expression<float> lazy;
        float expected;
    };
    const nd::queue& q = support::queue();
    const nd::array<float> b(q, floats{0.375F}), c(q, floats{-2.5F}), small(q, floats{0.625F}), large(q, floats{1.5F});
    std::vector<row> rows;
#define ROW(name, arity)                                                                                               \
    rows.push_back({#name,                                                                                             \
                    call<arity>([](const auto&... x) { return nd::name(x...); },                                       \
                                #name == std::string{"acosh"} ? large : small, b, c),                                  \
                    call<arity>([](auto... x) { return std::name(x...); },                                             \
                                #name == std::string{"acosh"} ? 1.5F : 0.625F, 0.375F, -2.5F)});
    NDSAFE_DETAIL_FLOATING_FUNCTIONS(ROW)
#undef ROW
    rows.push_back({"rsqrt", nd::rsqrt(small), 1 / std::sqrt(0.625F)});

    // A kernel for each would take long to build, so each kernel picks among many.
    constexpr std::size_t together = 16;
    const nd::array<int> number(q, std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
    for (std::size_t first = 0; first < rows.size(); first += together) {
        nd::expression<float> picked = nd::constant(number.extent(), 0.0F);
        for (std::size_t k = 0; k < together && first + k < rows.size(); ++k)
            picked = nd::where(number == k, rows[first + k].lazy, picked);
        const floats found = nd::evaluate(q, picked).to_vector();
        for (std::size_t k = 0; k < together && first + k < rows.size(); ++k)
            CHECK_MESSAGE(found[k] == doctest::Approx(rows[first + k].expected).epsilon(1e-5), rows[first + k].name);
    }
}

TEST_CASE("a chain of maths broadcasts, and is one kernel") {
    constexpr int width = 300, height = 120;
    floats values, scales, expected;
    for (int y = 0; y < height; ++y) {
        scales.push_back(static_cast<float>(y) / 50);
        for (int x = 0; x < width; ++x) {
            values.push_back(static_cast<float>(x - y) / 100);
            expected.push_back(std::min(std::exp(-std::abs(values.back())), std::sqrt(scales.back())));
        }
    }
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        const nd::array<float, 2> x(q, {width, height}, values), column(q, {1, height}, scales);
        const support::activity seen{q};
        const floats found = nd::evaluate(q, nd::min(nd::exp(-nd::abs(x)), nd::sqrt(column))).to_vector();
        CHECK(seen.launches() == 1);
        CHECK(std::ranges::equal(found, expected, [](float a, float b) { return std::abs(a - b) < 1e-6F; }));
    }
}

// Oclgrind cannot run this one, as it lacks LLVM's integer `abs`.
TEST_CASE("integers, vectors and halves") {
    const nd::queue& q = support::queue();
    const nd::array<int> n(q, std::vector{-7, 2, 9});
    CHECK(nd::evaluate(q, nd::min(n, 3U) + 100 * nd::clamp(nd::abs(n), 3, 8)).to_vector() ==
          std::vector{693, 302, 803});
    const nd::array<nd::float2> pairs(q, std::vector<nd::float2>{{-3, 4}});
    const nd::array<nd::half> halves(q, std::vector<nd::half>{1.5});
    CHECK(nd::evaluate(q, nd::max(pairs, nd::ceil(halves)) + nd::fmin(0.5, pairs)).to_vector()[0] ==
          nd::float2{-1, 4.5});
    CHECK_THROWS_AS(nd::max(nd::cast<unsigned>(n), -1), nd::argument_error);
    CHECK_THROWS_AS(nd::evaluate(q, nd::abs(n - 2'147'483'641)).to_vector(), nd::bounds_error);
}

TEST_CASE("functions that classify, round and scale") {
    const nd::queue& q = support::queue();
    using limits = std::numeric_limits<float>;
    const nd::array<float> x(q, floats{-2.5F, 0, limits::infinity(), limits::quiet_NaN()});
    const auto kinds =
        nd::isnan(x) + 2 * nd::isinf(x) + 4 * nd::isfinite(x) + 8 * nd::isnormal(x) + 16 * nd::signbit(x);
    CHECK(nd::evaluate(q, kinds).to_vector() == std::vector{28, 4, 2, 1});
    const auto rounded =
        nd::where(nd::isfinite(x), nd::lround(x) + nd::llround(x) + 10 * (nd::lrint(x) + nd::llrint(x)), 7);
    CHECK(nd::evaluate(q, rounded).to_vector() == std::vector<std::int64_t>{-46, 0, 7, 7});
    const nd::array<std::int64_t> powers(q, std::vector<std::int64_t>{3, std::int64_t{1} << 32});
    CHECK(nd::evaluate(q, nd::scalbn(nd::ldexp(1.5F, powers), -1)).to_vector() == floats{6, limits::infinity()});
}

TEST_CASE("complex functions") {
    const nd::queue& q = support::queue();
    const std::complex<float> w{0.5F, -1.25F};
    const nd::array<std::complex<float>> z(q, std::vector{w});
    const auto lazy = nd::exp(z) + nd::log(nd::conj(z)) * nd::real(z) + nd::sqrt(z) * nd::imag(z) +
                      nd::polar(nd::abs(z) + nd::norm(z), 2) * nd::arg(z);
    const auto expected = std::exp(w) + std::log(std::conj(w)) * w.real() + std::sqrt(w) * w.imag() +
                          std::polar(std::abs(w) + std::norm(w), 2.0F) * std::arg(w);
    CHECK(std::abs(nd::evaluate(q, lazy).to_vector()[0] - expected) < 1e-5F);
}

TEST_CASE("the same names serve scalars and vectors, in kernels and without a prefix") {
    using namespace nd;
    const queue& q = support::queue();
    const auto root = NDSAFE_LAMBDA([](float a) { return nd::sqrt(nd::max(nd::float2{a, 9}, 1)).x; });
    const array<float> x(q, floats{-16, 4});
    CHECK(evaluate(q, max(map(root, abs(x)), sqrt(float2{9, 9}).x)).to_vector() == floats{4, 3});
}

} // namespace maths_tests
