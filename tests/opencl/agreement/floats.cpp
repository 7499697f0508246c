#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <numbers>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_floats {

namespace nd = ndsafe;

TEST_CASE("floating-point arithmetic has the same bits") {
    support::check_agreement(PROBE({
        EXACT(x + y);
        EXACT(x - y);
        EXACT(x * y);
        EXACT(-x);
        EXACT(f * 0.1);
        EXACT(f * 0.1f);
        EXACT(f + d);
        EXACT(d / f);
        EXACT(f + u);
        EXACT(f + big);
        EXACT(float(d));
        EXACT(float(huge));
        EXACT(double(huge));
        EXACT(float(a));
        EXACT(flag ? f : d);
        EXACT(flag ? 1 : x);
        EXACT((a == b) * 2.5f);
        EXACT(1.f + .5f + 1e1f);
        EXACT(0x1.8p-3f);
        EXACT(1'000.25);
        EXACT(0.1f);
        EXACT(1e-320);
        EXACT(FLT_MAX);
        EXACT(FLT_MIN);
        EXACT(DBL_MAX);
        EXACT(DBL_EPSILON);
        EXACT(-INFINITY);
        EXACT(NAN);
        EXACT(HUGE_VALF);
        EXACT(M_PI);
        EXACT(std::numbers::pi_v<float>);
        EXACT(std::numbers::e);
        EXACT(std::numbers::sqrt2 * std::numbers::ln2);
        EXACT(std::numbers::log2e);
        EXACT(std::numbers::log10e);
        EXACT(std::numbers::inv_pi);
        EXACT(std::numbers::inv_sqrtpi);
        EXACT(std::numbers::ln10);
        EXACT(std::numbers::sqrt3);
        EXACT(std::numbers::inv_sqrt3);
        EXACT(std::numbers::egamma);
        EXACT(std::numbers::phi);
        EXACT(std::numeric_limits<float>::max());
        EXACT(std::numeric_limits<float>::min());
        EXACT(std::numeric_limits<float>::epsilon());
        EXACT(std::numeric_limits<float>::lowest());
        EXACT(std::numeric_limits<double>::min());
        EXACT(std::numeric_limits<double>::lowest());
        EXACT(std::numeric_limits<double>::epsilon());
        EXACT(std::numeric_limits<double>::denorm_min());
        EXACT(std::numeric_limits<double>::infinity());
        EXACT(std::min(x, y));
        EXACT(std::max(x, y));
        EXACT(std::clamp(x, 0.0f, 1.0f));
        EXACT(std::max({x, y, f}));
        EXACT(std::min({x, y, f}));
        EXACT(std::fmin(x, 2.0f));
        EXACT(std::fmax(x, 0.5));
        EXACT(std::abs(x));
        EXACT(std::fabs(a));
        EXACT(std::floor(x));
        EXACT(std::ceil(f));
        EXACT(std::trunc(d));
        EXACT(std::round(f));
        EXACT(std::rint(f));
        EXACT(std::nearbyint(f));
        EXACT(std::fmod(f, 3));
        EXACT(std::fmod(x, 1.5f));
        EXACT(std::remainder(d, 7.0));
        EXACT(std::copysign(f, -0.0f));
        EXACT(std::fdim(f, 1.0f));
        EXACT(std::ldexp(f, a % 20));
        EXACT(std::scalbn(d, 3));
        EXACT(std::fma(f, f, -0.1f));
        EXACT(std::nextafter(f + 200, 0.0f));
        EXACT(std::logb(d));
        EXACT(std::sqrt(byte));
        EXACT(std::lerp(f, 7.0f, 1.0f));
        EXACT(std::lerp(f, 7.0f, 0.0f) + 0);
        EXACT(f++);
        EXACT(--f);
        EXACT(f += d);
        EXACT(d -= a);
        SAME((x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * (x >= y));
        SAME(!x);
        SAME(x && y);
        SAME(f > a);
        SAME(std::isnan(x));
        SAME(std::isinf(x));
        SAME(std::isfinite(double(x)));
        SAME(std::isnormal(x));
        SAME(std::signbit(y == y ? y : 0));
        SAME(std::lround(f));
        SAME(std::llrint(d));

        // A sum in a loop keeps its order.
        float total = 0;
        for (int k = 0; k < 1000 + byte; ++k)
            total += 0.1f;
        EXACT(total);
    }));
}

TEST_CASE("the other functions differ only in their last bits") {
    support::check_agreement(PROBE({
        CLOSE(f / 3);
        CLOSE(std::sqrt(x));
        CLOSE(std::cbrt(f));
        CLOSE(std::exp(f / 4));
        CLOSE(std::exp(x));
        CLOSE(std::exp2(f));
        CLOSE(std::expm1(f / 128));
        CLOSE(std::log(x));
        CLOSE(std::log2(byte));
        CLOSE(std::log10(d));
        CLOSE(std::log1p(f));
        CLOSE(std::pow(f, 2));
        CLOSE(std::pow(x, y));
        CLOSE(std::pow(f, 2.0));
        CLOSE(std::hypot(f, d));
        CLOSE(std::hypot(f, 3.0f, 4.0f));
        CLOSE(std::hypot(x, y));
        CLOSE(std::sin(f));
        CLOSE(std::cos(d));
        CLOSE(std::tan(f));
        CLOSE(std::asin(f / 128));
        CLOSE(std::acos(f / 64));
        CLOSE(std::atan(x));
        CLOSE(std::atan2(f, a));
        CLOSE(std::atan2(x, y));
        CLOSE(std::sinh(f / 4));
        CLOSE(std::cosh(f / 4));
        CLOSE(std::tanh(x));
        CLOSE(std::asinh(f));
        CLOSE(std::acosh(f));
        CLOSE(std::atanh(f / 128));
        CLOSE(std::erf(f / 32));
        CLOSE(std::erfc(f / 32));
        CLOSE(std::tgamma(byte / 16.0 + 0.5));
        CLOSE(std::lgamma(byte + 3.0));
        CLOSE(std::lerp(1.0f, 1000.0f, byte / 128.0f));
        CLOSE(std::lerp(2.0, 1.0, f - 200));
        CLOSE(std::lerp(1.0f, 2.0f, x == x && std::isinf(x) ? 0.5f : x));
    }));
}

} // namespace agreement_on_floats

LOOSE_ARITHMETIC_END
// NOLINTEND
