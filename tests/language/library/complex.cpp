#include <support/agreement.hpp>
#include <support/device.hpp>
#include <support/loose_arithmetic.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

namespace complex_tests {

namespace nd = ndsafe;

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

TEST_CASE("complex numbers are made, converted and changed as on the host") {
    support::check_agreement(PROBE({
        using number = std::complex<float>;
        const number any{x, y}, real = a, zero{};
        const std::complex<double> wide = any;
        std::array<number, 2> both{1, {f, 2}};
        EXACT(real.real() + real.imag() + zero.imag());
        EXACT(std::imag(wide));
        EXACT(number(std::complex{d, d}).real());
        EXACT((any + both[flag]).real());
        EXACT((f - any).imag());
        EXACT((-any * f).imag());
        EXACT((+any / 4.0f).real());
        EXACT(std::conj(any - f).imag());
        SAME((any == number{y, x}) + 2 * (any != x) + 4 * (0.0f == any) + sizeof(wide) + sizeof(number::value_type));
        both[0] += 2;
        both[0] -= any;
        both[1] *= 0.1;
        both[1] /= 8;
        both[1] += std::complex{d, 0.1};
        both[flag].imag(b);
        EXACT(both[0].real() + both[0].imag());
        EXACT(both[1].real() + both[1].imag());
        CLOSE(std::norm(any));
        CLOSE(std::abs(any));
        CLOSE(std::arg(any));
        CLOSE(std::polar(2.0f, f).real());
    }));
}

LOOSE_ARITHMETIC_END
// NOLINTEND

/// A number with an infinite part is infinite whatever the other is, which fusing an addition can change. Finite parts
/// may differ in the last bits of the larger.
template <class T>
bool is_close(std::complex<T> found, std::complex<T> expected) {
    using limits = std::numeric_limits<T>;
    const auto is_infinite = [](std::complex<T> z) { return std::isinf(z.real()) || std::isinf(z.imag()); };
    if (is_infinite(found) || is_infinite(expected)) return is_infinite(found) && is_infinite(expected);
    const T room =
        8 * limits::epsilon() * std::fmax(std::abs(expected.real()), std::abs(expected.imag())) + limits::min();
    const auto agree = [&](T a, T b) { return std::abs(a - b) <= room || (std::isnan(a) && std::isnan(b)); };
    return agree(found.real(), expected.real()) && agree(found.imag(), expected.imag());
}

template <class T>
constexpr auto functions_of = NDSAFE_LAMBDA([](std::complex<T> a, std::complex<T> b) {
    return std::array{a * b, a / b, std::exp(a), std::log(a), std::sqrt(a)};
});

TEST_CASE_TEMPLATE("products, quotients and functions are the standard library's, also at the extremes", T, float,
                   double) {
    using limits = std::numeric_limits<T>;
    const T parts[]{0,
                    -T{0},
                    1,
                    T(-2.5),
                    T(1e-3),
                    89,
                    limits::max() / T(1.5),
                    -std::sqrt(limits::min()) * 4,
                    limits::infinity(),
                    -limits::infinity(),
                    limits::quiet_NaN()};
    std::vector<std::complex<T>> numbers, left, right;
    for (const T real : parts)
        for (const T imag : parts)
            numbers.emplace_back(real, imag);
    for (const std::complex<T> a : numbers) {
        left.insert(left.end(), numbers.size(), a);
        right.insert(right.end(), numbers.begin(), numbers.end());
    }
    const nd::queue& q = support::queue();
    nd::array<std::array<std::complex<T>, 5>> results(q, {left.size()});
    nd::copy(q, nd::map(functions_of<T>, nd::array(q, left), nd::array(q, right)), results);
    const auto found = results.to_vector();
    for (std::size_t k = 0; k < left.size(); ++k) {
        const std::complex<long double> a = left[k], b = right[k];
        // Where something overflows on the way, the host's library may miss the result that a wider type finds.
        const std::array wide{a * b, a / b, std::exp(a), std::log(a), std::sqrt(a)};
        const std::array hosts = functions_of<T>(left[k], right[k]);
        for (std::size_t f = 0; f < hosts.size(); ++f) {
            const bool agrees = is_close(found[k][f], hosts[f]) || is_close(found[k][f], std::complex<T>(wide[f]));
            REQUIRE_MESSAGE(agrees, "function ", f, " of ", a, " and ", b, " is ", found[k][f], ", not ", hosts[f]);
        }
    }
}

} // namespace complex_tests
