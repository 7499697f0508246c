#pragma once

#include <ndsafe/ir/function_operand.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/lambda.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>

namespace ndsafe {

namespace detail {

/// Which source elements an output element draws on.
enum class footprint : std::uint8_t {
    nearest, // one, which is copied
    fixed,   // those within the filter's radius; beyond an edge, the edge element again
    widened, // the same with the radius stretched when shrinking, and nothing beyond an edge
    cell,    // those that the output cell overlaps: a filter of radius 1 with a flat top
};

// A filter gives the weight at a distance x >= 0, for the host and the device, in `float` and in `double`.

template <class Real>
constexpr auto triangle_filter() {
    return NDSAFE_LAMBDA([](Real x) -> Real { return x < 1 ? 1 - x : 0; });
}

/// Keys' cubic, whose slope at 1 is `a`.
template <class Real>
constexpr auto keys_filter(Real a) {
    return NDSAFE_CLOSURE((a), (Real x)->Real {
        const Real inner = ((a + 2) * x - (a + 3)) * x * x + 1, outer = a * (x - 1) * (x - 2) * (x - 2);
        return x < 1 ? inner : x < 2 ? outer : 0;
    });
}

template <class Real>
constexpr auto lanczos_filter() {
    return NDSAFE_LAMBDA([](Real x) -> Real {
        if (x < std::numeric_limits<Real>::epsilon()) return 1;
        if (x >= 3) return 0;
        // Taking the sine of the fraction makes the weight exactly 0 at whole distances.
        const Real whole = std::floor(x), angle = std::numbers::pi_v<Real> * x;
        const Real sine = std::sin(std::numbers::pi_v<Real> * (x - whole));
        return (whole == 1 ? -3 : 3) * sine * std::sin(angle / 3) / (angle * angle);
    });
}

struct filter {
    int radius;
    double (*on_host)(double x);
    void (*append)(operands& all, bool in_double);
};

/// `Make` turns a zero of either precision into the device function of that precision.
template <class Make>
constexpr filter make_filter(int radius, Make /*make*/) {
    return {radius, [](double x) { return Make{}(0.0)(x); },
            [](operands& all, bool in_double) {
                in_double ? append_function(all, Make{}(0.0)) : append_function(all, Make{}(0.0F));
            }};
}

struct filters {
    static constexpr filter triangle() {
        return make_filter(1, []<class Real>(Real) { return triangle_filter<Real>(); });
    }
    static constexpr filter sharp_cubic() {
        return make_filter(2, []<class Real>(Real) { return keys_filter(Real{-0.75F}); });
    }
    static constexpr filter smooth_cubic() {
        return make_filter(2, []<class Real>(Real) { return keys_filter(Real{-0.5F}); });
    }
    static constexpr filter lanczos() {
        return make_filter(3, []<class Real>(Real) { return lanczos_filter<Real>(); });
    }
};

} // namespace detail

/// How `nd::interpolate` and `nd::sample` find a value between elements: one of the constants below.
struct interpolation {
    const char* name;
    detail::footprint covers;
    detail::filter weight;

    bool operator==(const interpolation& other) const { return std::string_view{name} == other.name; }
};

/// The element under each output element's centre, as PyTorch's `nearest-exact`.
inline constexpr interpolation nearest{"nearest", detail::footprint::nearest, detail::filters::triangle()};

/// As in PyTorch and OpenCV: between pixel centres, with edges clamped. The cubic's a is -0.75.
inline constexpr interpolation linear{"linear", detail::footprint::fixed, detail::filters::triangle()};
inline constexpr interpolation cubic{"cubic", detail::footprint::fixed, detail::filters::sharp_cubic()};

/// The exact mean over each output cell.
inline constexpr interpolation area{"area", detail::footprint::cell, detail::filters::triangle()};

/// As Pillow's BILINEAR, BICUBIC and LANCZOS, which take in every source element when shrinking.
inline constexpr interpolation antialiased_linear{"antialiased_linear", detail::footprint::widened,
                                                  detail::filters::triangle()};
inline constexpr interpolation antialiased_cubic{"antialiased_cubic", detail::footprint::widened,
                                                 detail::filters::smooth_cubic()};
inline constexpr interpolation lanczos{"lanczos", detail::footprint::widened, detail::filters::lanczos()};

} // namespace ndsafe
