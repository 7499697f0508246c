#pragma once

#include <ndsafe/core/complex.hpp>
#include <ndsafe/language/module_lookup.hpp>

// The operators and functions of std::complex on a device. The host has the standard library's, so this is only text.
// Infinities follow Annex G of the C standard, as they do there: a number with an infinite part is infinite.

// clang-format off
NDSAFE_DETAIL_MODULE_TEXT(ndsafe::detail::complex_numbers,
    template <class T> T real(std::complex<T> z) { return z.real(); }
    template <class T> T imag(std::complex<T> z) { return z.imag(); }
    template <class T> T abs(std::complex<T> z) { return std::hypot(z.real(), z.imag()); }
    template <class T> T arg(std::complex<T> z) { return std::atan2(z.imag(), z.real()); }
    template <class T> T norm(std::complex<T> z) { return z.real() * z.real() + z.imag() * z.imag(); }
    template <class T> std::complex<T> conj(std::complex<T> z) { return {z.real(), -z.imag()}; }
    template <class T> std::complex<T> polar(T r, T angle = 0) { return {r * std::cos(angle), r * std::sin(angle)}; }

    // The setters `z.real(x)` and `z.imag(x)`.
    template <class T, class U> void real(std::complex<T>& z, U x) { z = {T(x), z.imag()}; }
    template <class T, class U> void imag(std::complex<T>& z, U x) { z = {z.real(), T(x)}; }

    template <class T> std::complex<T> operator+(std::complex<T> z) { return z; }
    template <class T> std::complex<T> operator-(std::complex<T> z) { return {-z.real(), -z.imag()}; }

    template <class T> bool operator==(std::complex<T> a, std::complex<T> b) {
        return a.real() == b.real() && a.imag() == b.imag();
    }
    template <class T> bool operator==(std::complex<T> a, T b) { return a.real() == b && a.imag() == 0; }
    template <class T> bool operator==(T a, std::complex<T> b) { return b == a; }

    template <class T> std::complex<T> operator+(std::complex<T> a, std::complex<T> b) {
        return {a.real() + b.real(), a.imag() + b.imag()};
    }
    template <class T> std::complex<T> operator-(std::complex<T> a, std::complex<T> b) {
        return {a.real() - b.real(), a.imag() - b.imag()};
    }
    template <class T> std::complex<T> operator+(std::complex<T> a, T b) { return {a.real() + b, a.imag()}; }
    template <class T> std::complex<T> operator-(std::complex<T> a, T b) { return {a.real() - b, a.imag()}; }
    template <class T> std::complex<T> operator*(std::complex<T> a, T b) { return {a.real() * b, a.imag() * b}; }
    template <class T> std::complex<T> operator/(std::complex<T> a, T b) { return {a.real() / b, a.imag() / b}; }
    template <class T> std::complex<T> operator+(T a, std::complex<T> b) { return b + a; }
    template <class T> std::complex<T> operator-(T a, std::complex<T> b) { return -b + a; }
    template <class T> std::complex<T> operator*(T a, std::complex<T> b) { return b * a; }

    // Comparisons, `|` and `&` stand for calls and branches here, so that a CPU's loops of products vectorise.
    template <class T> bool is_infinite(T x) { return (x < 0 ? -x : x) == std::numeric_limits<T>::infinity(); }
    template <class T> bool is_lost(T real, T imag) { return (real != real) & (imag != imag); }

    /// A product whose parts are both NaN is infinite if any of its four terms is.
    template <class T> std::complex<T> operator*(std::complex<T> a, std::complex<T> b) {
        const auto term = [](T p, T q) { return p * q == p * q ? p * q : T(0); };
        T real = a.real() * b.real() - a.imag() * b.imag(), imag = a.real() * b.imag() + a.imag() * b.real();
        if (is_lost(real, imag)) {
            const T x = term(a.real(), b.real()) - term(a.imag(), b.imag());
            const T y = term(a.real(), b.imag()) + term(a.imag(), b.real());
            const bool is_large = is_infinite(x) | is_infinite(y);
            real = is_large ? x : real;
            imag = is_large ? y : imag;
        }
        return {real, imag};
    }

    /// Smith's method, which squares nothing. Halving the largest numbers keeps its sums finite.
    template <class T> std::complex<T> plain_quotient(std::complex<T> a, std::complex<T> b) {
        const T largest = std::max({std::abs(a.real()), std::abs(a.imag()), std::abs(b.real()), std::abs(b.imag())});
        const T scale = largest > std::numeric_limits<T>::max() / 2 ? T(0.5F) : T(1);
        const bool turns = std::abs(b.real()) < std::abs(b.imag());
        const std::complex<T> n = (turns ? std::complex<T>{a.imag(), -a.real()} : a) * scale;
        const std::complex<T> d = (turns ? std::complex<T>{b.imag(), -b.real()} : b) * scale;
        const T ratio = d.imag() / d.real();
        return std::complex<T>{n.real() + n.imag() * ratio, n.imag() - n.real() * ratio} / (d.real() + d.imag() * ratio);
    }

    template <class T> std::complex<T> operator/(std::complex<T> a, std::complex<T> b) {
        const auto is_finite = [](std::complex<T> z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); };
        const auto is_large = [](std::complex<T> z) { return is_infinite(z.real()) || is_infinite(z.imag()); };
        const std::complex<T> quotient = plain_quotient(a, b);
        if (!is_lost(quotient.real(), quotient.imag())) return quotient;
        if (b == T(0)) return a * std::copysign(std::numeric_limits<T>::infinity(), b.real());
        if (is_finite(a) && is_large(b)) return {};
        return is_large(a) && is_finite(b) ? a * std::conj(b) : quotient;
    }
    template <class T> std::complex<T> operator/(T a, std::complex<T> b) { return std::complex<T>{a} / b; }

    /// An operand of a compound assignment to a `std::complex<T>`, beside one of type `Other`. A scalar becomes a `T`,
    /// and two complex numbers meet in the wider type.
    template <class T, class Other, class U> auto operand(U x) {
        if constexpr (std::is_arithmetic_v<U> || std::is_same_v<U, ndsafe::half>) return T(x);
        else if constexpr (sizeof(Other) > sizeof(U)) return Other(x);
        else return x;
    }
    template <class T, class U> std::complex<T>& operator+=(std::complex<T>& a, U b) {
        return a = std::complex<T>(operand<T, U>(a) + operand<T, std::complex<T>>(b));
    }
    template <class T, class U> std::complex<T>& operator-=(std::complex<T>& a, U b) {
        return a = std::complex<T>(operand<T, U>(a) - operand<T, std::complex<T>>(b));
    }
    template <class T, class U> std::complex<T>& operator*=(std::complex<T>& a, U b) {
        return a = std::complex<T>(operand<T, U>(a) * operand<T, std::complex<T>>(b));
    }
    template <class T, class U> std::complex<T>& operator/=(std::complex<T>& a, U b) {
        return a = std::complex<T>(operand<T, U>(a) / operand<T, std::complex<T>>(b));
    }

    template <class T> std::complex<T> exp(std::complex<T> z) {
        const T x = z.real(), y = z.imag();
        if (y == 0) return {std::exp(x), y};
        if (std::isinf(x) && !std::isfinite(y)) return x < 0 ? std::complex<T>{} : std::complex<T>{x, y - y};
        // In two factors, a radius that overflows can still give a part that does not.
        const T factor = x > 64 ? std::exp(x / 2) : T(1);
        return polar(x > 64 ? factor : std::exp(x), y) * factor;
    }

    template <class T> std::complex<T> log(std::complex<T> z) {
        const T x = std::fmax(std::abs(z.real()), std::abs(z.imag())), y = std::fmin(std::abs(z.real()), std::abs(z.imag()));
        const T scale = x > std::numeric_limits<T>::max() / 2 ? T(2) : T(1), radius = std::abs(z / scale);
        const bool is_near_one = radius > T(0.75F) && radius < T(1.5F);
        return {is_near_one ? std::log1p((x - 1) * (x + 1) + y * y) / 2 : std::log(radius) + (scale - 1) * std::numbers::ln2_v<T>,
                std::arg(z)};
    }

    template <class T> std::complex<T> sqrt(std::complex<T> z) {
        const T x = z.real(), y = z.imag();
        if (std::isinf(y) || z == T(0)) return {std::abs(y), y};
        const T scale = std::fmax(std::abs(x), std::abs(y)) > 1 ? T(2) : T(1);
        const std::complex<T> scaled = z / (scale * scale);
        const T larger = scale * std::sqrt((std::abs(scaled.real()) + std::abs(scaled)) / 2), smaller = y / (2 * larger);
        return x < 0 ? std::complex<T>{std::abs(smaller), std::copysign(larger, y)} : std::complex<T>{larger, smaller};
    }
)
// clang-format on
