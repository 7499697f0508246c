#pragma once

#include <ndsafe/core/half.hpp>
#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/type.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

// A histogram's edges are doubles, which a device may lack and its elements may not be. So the host turns each into a
// *threshold*: the least element that has reached it. Comparing with those is exact.

namespace ndsafe::detail {

struct equal_bins {
    index_t count;
    double low, high;

    /// Where bin `k` starts, with the roundings of NumPy's `linspace`.
    double edge(index_t k) const {
        const double width = high - low, step = width / static_cast<double>(count), steps = static_cast<double>(k);
        const volatile double offset =
            step == 0 ? steps / static_cast<double>(count) * width : steps * step; // not fused
        return std::min(low + offset, high);
    }

    bool operator==(const equal_bins&) const = default;
};

/// The finite values of a type of number, as far as they are doubles.
class number_line {
public:
    explicit number_line(const type& of) {
        if (is_half(of)) {
            take_limits<half>();
        } else if (of.kind == type_kind::floating) {
            of.size == 4 ? take_limits<float>() : take_limits<double>();
        } else {
            const bool is_signed = of.kind == type_kind::signed_integer;
            digits_ = of.kind == type_kind::boolean ? 1 : static_cast<int>(8 * of.size) - (is_signed ? 1 : 0);
            lowest = is_signed ? -std::ldexp(1.0, digits_) : 0;
            highest = std::floor(std::nextafter(std::ldexp(1.0, digits_), 0));
        }
    }

    bool is_integer = true;
    double lowest = 0, highest = 0;

    /// The least value that has reached an edge. As in NumPy, an edge of floating elements is rounded to the nearest.
    /// This and the next may lie beyond the type's ends.
    double from(double edge) const { return is_integer ? std::ceil(edge) : nearest(edge); }

    /// The greatest value that has not passed an edge.
    double up_to(double edge) const { return -from(-edge); }

    /// How far the value before `x` lies above `origin`, which is less than `x`.
    double distance_before(double x, double origin) const {
        if (is_integer) return x - origin - 1;
        const double below = std::nextafter(x, origin);
        const int place = last_place(below);
        return std::ldexp(std::floor(std::ldexp(below, -place)), place) - origin;
    }

    /// An integer in two's complement, or the type's greatest if that is less.
    std::uint64_t bits_of(double x) const {
        if (x > highest) return ~std::uint64_t{0} >> (64 - digits_);
        return x < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(x)) : static_cast<std::uint64_t>(x);
    }

private:
    template <class T>
    void take_limits() {
        is_integer = false;
        digits_ = std::numeric_limits<T>::digits;
        least_exponent_ = std::numeric_limits<T>::min_exponent;
        highest = static_cast<double>(std::numeric_limits<T>::max());
        lowest = -highest;
    }

    int last_place(double x) const {
        int exponent = 0;
        std::frexp(x, &exponent);
        return std::max(exponent, least_exponent_) - digits_;
    }

    double nearest(double x) const {
        const int place = last_place(x);
        return std::ldexp(std::nearbyint(std::ldexp(x, -place)), place);
    }

    int digits_ = 0, least_exponent_ = 0;
};

/// The thresholds of the bins from 0 on, as far as they are elements. There are none if no element is within the range.
inline std::vector<double> thresholds_of(const equal_bins& bins, const number_line& line) {
    const double last = std::min(line.up_to(bins.high), line.highest);
    std::vector<double> thresholds;
    for (index_t k = 0; k < bins.count; ++k) {
        const double threshold = std::max(line.from(bins.edge(k)), line.lowest);
        if (threshold > last) break;
        thresholds.push_back(threshold);
    }
    return thresholds;
}

/// How a device guesses a bin in floats. It takes an element's distance from the first threshold, times `scale`, but at
/// most `top`. Adding `below` and `above` to that, and rounding to the nearest, gives bounds on the bin.
struct bin_guess {
    float scale, top, below, above;

    bool is_exact() const { return below == above; }

    /// At least the distance between those bounds.
    int reach() const { return static_cast<int>(std::lround(above - below)) + 1; }
};

NDSAFE_STRUCT(bin_guess, scale, top, below, above)

/// The guess never falls as the element grows, so bounds that hold on both sides of each threshold hold everywhere.
/// Where the elements lie far enough apart, as small integers do, the two bounds are the same.
inline bin_guess guess_for(const equal_bins& bins, const number_line& line, const std::vector<double>& thresholds) {
    const auto count = static_cast<double>(bins.count), width = bins.high - bins.low;
    const bool suits_floats = width > 0x1p-80 && width < 0x1p80; // otherwise the bounds take in all bins
    const double scale = suits_floats ? static_cast<float>(count / width) : 0;
    const double first = thresholds[0], last = thresholds.back();
    const double span = std::max(count, suits_floats && last > first ? line.distance_before(last, first) * scale : 0);
    const double error = 5 * 0x1p-24 * (span + 2); // of four roundings
    double below = count, above = error;
    for (std::size_t k = 1; k < thresholds.size(); ++k) {
        const auto bin = static_cast<double>(k);
        above = std::max(above, bin - (thresholds[k] - first) * scale + error);
        if (thresholds[k] > first)
            below = std::min(below, bin - line.distance_before(thresholds[k], first) * scale - error);
    }
    below = std::min(below, above);
    const double top = suits_floats ? static_cast<double>(thresholds.size()) - 0.5 - (below + above) / 2 : 0;
    return {static_cast<float>(scale), static_cast<float>(top), static_cast<float>(below - 0.5),
            static_cast<float>(above - 0.5)};
}

} // namespace ndsafe::detail
