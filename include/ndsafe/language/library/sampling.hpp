#pragma once

#include <ndsafe/core/half.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/module_lookup.hpp>

#include <cmath>
#include <type_traits>
#include <utility>

// What `a.sample(position)` calls.

// clang-format off
NDSAFE_DETAIL_UNCHECKED_MODULE(ndsafe::detail::sampling,
    /// An element with floating lanes: `float` where that holds every value, and otherwise `double`.
    template <class T>
    constexpr auto floating(T element) {
        if constexpr (std::is_same_v<T, float> || std::is_same_v<T, ndsafe::half>) return float(element);
        else if constexpr (std::is_arithmetic_v<T> && sizeof(T) < 4) return float(element);
        else if constexpr (std::is_arithmetic_v<T>) return double(element);
        else if constexpr (std::is_floating_point_v<typename T::value_type>) return element;
        else return ndsafe::vec<decltype(sampling::floating(element[0])), int(sizeof(T) / sizeof(element[0]))>(element);
    }

    template <class T, class Fraction>
    constexpr auto weight_for(T /*blended*/, Fraction fraction) {
        if constexpr (std::is_arithmetic_v<T>) return T(fraction);
        else return typename T::value_type(fraction);
    }

    /// A neighbour without weight has no say, even if it is infinite or NaN.
    template <class T, class Fraction>
    constexpr auto blend(T low, T high, Fraction fraction) {
        const auto a = sampling::floating(low), b = sampling::floating(high);
        const auto weight = sampling::weight_for(a, fraction);
        return weight == 0 ? a : a * (1 - weight) + b * weight;
    }

    /// The element at or before a coordinate, and the way from there to the next. NaN counts as 0.
    template <class Real>
    std::pair<ndsafe::index_t, Real> split(Real coordinate, ndsafe::index_t size) {
        static_assert(std::is_floating_point_v<Real>, "the coordinates of a sample are float or double");
        const Real inside = std::fmax(std::fmin(std::fmax(coordinate, Real(0)), Real(size - 1)), Real(0));
        const Real whole = std::floor(std::fmin(inside, Real(0x1p62F)));
        return {ndsafe::index_t(whole), inside - whole};
    }

    template <class View, class Real>
    auto sample_row(const View& view, Real position) {
        const auto [x, u] = sampling::split(position, view.extent(0));
        return sampling::blend(view.clamped(x), view.clamped(x + 1), u);
    }

    template <class View, class Real, int Rank>
    auto sample_grid(const View& view, ndsafe::vec<Real, Rank> position) {
        const auto x = sampling::split(position.x, view.extent(0)), y = sampling::split(position.y, view.extent(1));
        const auto at = [&](int right, int down, [[maybe_unused]] ndsafe::index_t z,
                            [[maybe_unused]] ndsafe::index_t w) {
            if constexpr (Rank == 2) return view.clamped(x.first + right, y.first + down);
            else if constexpr (Rank == 3) return view.clamped(x.first + right, y.first + down, z);
            else return view.clamped(x.first + right, y.first + down, z, w);
        };
        const auto plane = [&](ndsafe::index_t z, ndsafe::index_t w) {
            return sampling::blend(sampling::blend(at(0, 0, z, w), at(1, 0, z, w), x.second),
                                   sampling::blend(at(0, 1, z, w), at(1, 1, z, w), x.second), y.second);
        };
        if constexpr (Rank == 2) {
            return plane(0, 0);
        } else {
            const auto z = sampling::split(position.z, view.extent(2));
            const auto volume = [&](ndsafe::index_t w) {
                return sampling::blend(plane(z.first, w), plane(z.first + 1, w), z.second);
            };
            if constexpr (Rank == 3) {
                return volume(0);
            } else {
                const auto w = sampling::split(position.w, view.extent(3));
                return sampling::blend(volume(w.first), volume(w.first + 1), w.second);
            }
        }
    }
)
// clang-format on
