#pragma once

#include <ndsafe/core/lane_wise.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/module_lookup.hpp>

#include <cmath>

// clang-format off
NDSAFE_DETAIL_UNCHECKED_MODULE(ndsafe::geometry,
    /// The sum of the lanes of `a * b`, from first to last.
    template <class T, class U, int N>
    constexpr auto dot(ndsafe::vec<T, N> a, ndsafe::vec<U, N> b) {
        const auto products = a * b;
        auto sum = products[0] + products[1];
        if constexpr (N > 2) sum += products[2];
        if constexpr (N > 3) sum += products[3];
        if constexpr (N > 4)
            for (int k = 4; k < N; ++k)
                sum += products[k];
        return sum;
    }

    template <class T>
    constexpr auto cross(ndsafe::vec<T, 3> a, ndsafe::vec<T, 3> b) {
        using lanes = ndsafe::vec<T, 3>;
        return lanes{a.y, a.z, a.x} * lanes{b.z, b.x, b.y} - lanes{a.z, a.x, a.y} * lanes{b.y, b.z, b.x};
    }

    /// `std::sqrt(dot(v, v))`, so the square of the length must fit the type.
    template <class T, int N>
    T length(ndsafe::vec<T, N> v) {
        return ndsafe::sqrt(geometry::dot(v, v));
    }

    /// `v * rsqrt(dot(v, v))`. A vector of zeros has no direction, and gives NaN.
    template <class T, int N>
    ndsafe::vec<T, N> normalize(ndsafe::vec<T, N> v) {
        return v * ndsafe::rsqrt(geometry::dot(v, v));
    }
)
// clang-format on

namespace ndsafe {
using namespace geometry;
} // namespace ndsafe
