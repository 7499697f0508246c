#pragma once

#include <ndsafe.hpp>

#include <complex>
#include <cstdint>

namespace bench {

namespace nd = ndsafe;

/// The k-th element of every input: from 0 to 127, in no order that a device could take advantage of.
inline constexpr auto noise = NDSAFE_LAMBDA([](nd::index_t k) {
    const std::uint32_t mixed = static_cast<std::uint32_t>(k) * 2654435761U;
    return static_cast<int>((mixed ^ mixed >> 15U) & 127U);
});

template <class T, int Rank>
nd::array<T, Rank> noisy(const nd::queue& q, const nd::extent<Rank>& extent) {
    nd::array<T, Rank> elements(q, extent);
    nd::launch(q, nd::nd_range<1>{extent.size()},
               NDSAFE_CLOSURE((noise), (nd::item<1> i, nd::out<T> to) { to[i] = static_cast<T>(noise(i.x())); }),
               elements.reshape(nd::extent{extent.size()}));
    return elements;
}

// Elements that stand for a number, and that add up as it does.
inline constexpr auto as_half = NDSAFE_LAMBDA([](float x) -> nd::half { return x; });
inline constexpr auto as_float2 = NDSAFE_LAMBDA([](float x) { return nd::float2{x, -x}; });
template <class T>
inline constexpr auto as_complex = NDSAFE_LAMBDA([](T x) {
    return std::complex<T>{x, -x};
});

/// Whether `expected(k)` is the k-th element of `array`, x fastest, at both ends and at some places between.
template <class T, int Rank, class Expected>
bool has_elements(const nd::array<T, Rank>& array, Expected expected, nd::index_t samples = 64) {
    const auto flat = array.reshape(nd::extent{array.size()});
    for (nd::index_t n = 0; n < std::min(samples, array.size()); ++n) {
        const nd::index_t k = n == 1 ? array.size() - 1 : n * 2654435761 % array.size();
        if (flat.slice({k}, {1}).to_vector()[0] != static_cast<T>(expected(k))) return false;
    }
    return true;
}

} // namespace bench
