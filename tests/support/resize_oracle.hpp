#pragma once

#include <ndsafe/core/index.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

// Resizing and sampling by the textbook definitions, which share no code with the library.

namespace support {

using ndsafe::index_t;

inline double keys(double x, double a) {
    if (x <= 1) return (a + 2) * x * x * x - (a + 3) * x * x + 1;
    return x < 2 ? a * x * x * x - 5 * a * x * x + 8 * a * x - 4 * a : 0;
}

inline double filter_weight(const std::string& method, double distance) {
    const double x = std::abs(distance);
    const auto sinc = [](double t) { return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t); };
    if (method == "lanczos") return x < 3 ? sinc(x) * sinc(x / 3) : 0;
    if (method.ends_with("cubic")) return keys(x, method == "cubic" ? -0.75 : -0.5);
    return std::max(0.0, 1 - x);
}

/// The source elements of output `d` of `size`, from `source_size`, with weights that need not sum to 1.
inline std::vector<std::pair<index_t, double>> resize_taps(const std::string& method, bool corners, index_t source_size,
                                                           index_t size, index_t d) {
    if (method == "nearest") return {{(2 * d + 1) * source_size / (2 * size), 1}};
    const auto n = static_cast<double>(source_size), at = static_cast<double>(d), scale = n / static_cast<double>(size);
    const double centre = !corners    ? (at + 0.5) * scale - 0.5
                          : size == 1 ? 0
                                      : at * (n - 1) / static_cast<double>(size - 1);
    const bool clamps = method == "linear" || method == "cubic";
    const double widening = clamps ? 1 : std::max(scale, 1.0);

    std::vector<std::pair<index_t, double>> taps;
    const auto last = static_cast<index_t>(centre + 3 * widening) + 1;
    for (auto k = static_cast<index_t>(centre - 3 * widening) - 1; k <= last; ++k) {
        const auto position = static_cast<double>(k);
        const double weight =
            method == "area" ? std::max(0.0, std::min(position + 1, (at + 1) * scale) - std::max(position, at * scale))
                             : filter_weight(method, (position - centre) / widening);
        if (clamps || (k >= 0 && k < source_size))
            taps.emplace_back(std::clamp<index_t>(k, 0, source_size - 1), weight);
    }
    return taps;
}

/// Resizes values that have `lanes` adjacent numbers for each element.
inline std::vector<double> resized(std::vector<double> values, index_t lanes, const ndsafe::detail::shape_t& from,
                                   const ndsafe::detail::shape_t& to, const std::string& method, bool corners = false) {
    index_t inner = lanes;
    for (int axis = 0; axis < ndsafe::detail::max_rank; inner *= to[axis++]) {
        if (from[axis] == 1 && to[axis] == 1) continue;
        const index_t outer = std::ssize(values) / inner / from[axis];
        std::vector<double> next(static_cast<std::size_t>(inner * to[axis] * outer));
        for (index_t d = 0; d < to[axis]; ++d) {
            const auto taps = resize_taps(method, corners, from[axis], to[axis], d);
            for (index_t line = 0; line < inner * outer; ++line) {
                const auto place = [&](index_t k, index_t size) {
                    return static_cast<std::size_t>(line % inner + inner * (k + size * (line / inner)));
                };
                double sum = 0, total = 0;
                for (const auto& [k, weight] : taps) {
                    sum += weight * values[place(k, from[axis])];
                    total += weight;
                }
                next[place(d, to[axis])] = sum / total;
            }
        }
        values = std::move(next);
    }
    return values;
}

/// The element that position `k` stands for along an axis of `size`, or -1 for the filler.
inline index_t bordered(const std::string& border, index_t k, index_t size) {
    if (border == "fill") return k >= 0 && k < size ? k : -1;
    if (border == "clamp") return std::clamp<index_t>(k, 0, size - 1);
    while (k < 0 || k >= size)
        k = border == "wrap" ? (k < 0 ? k + size : k - size) : (k < 0 ? -1 - k : 2 * size - 1 - k);
    return k;
}

/// The lanes of one sample along `rank` axes. An element has as many as `filler`.
inline std::vector<double> sampled(const std::vector<double>& values, const ndsafe::detail::shape_t& extent,
                                   const std::array<double, 3>& at, int rank, const std::string& method,
                                   const std::string& border, const std::vector<double>& filler) {
    std::vector<double> sums(filler.size());
    double total = 0;
    for (index_t tap = 0; tap < index_t{1} << (3 * rank); ++tap) { // eight along each axis
        double weight = 1;
        index_t place = 0;
        for (int axis = rank - 1; axis >= 0; --axis) {
            const double centre = at.at(static_cast<std::size_t>(axis));
            const index_t k = static_cast<index_t>(std::floor(centre)) - 3 + (tap >> (3 * axis)) % 8;
            const index_t inside = bordered(border, k, extent[axis]);
            weight *= filter_weight(method, static_cast<double>(k) - centre);
            place = place < 0 || inside < 0 ? -1 : place * extent[axis] + inside;
        }
        const double* const lanes = place < 0 ? filler.data() : values.data() + place * std::ssize(filler);
        for (std::size_t lane = 0; lane < sums.size(); ++lane)
            sums[lane] += weight * lanes[lane];
        total += weight;
    }
    for (double& sum : sums)
        sum /= total;
    return sums;
}

} // namespace support
