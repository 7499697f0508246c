#pragma once

#include <ndsafe.hpp>

#include <support/random.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

// Compares sorts on the device with `std::stable_sort`.

namespace support::sorting {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::to_size;

template <class T>
bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// Where each element comes from, if each line of `length` is sorted.
template <class T>
std::vector<index_t> stable_order(const std::vector<T>& keys, index_t length, bool is_descending) {
    std::vector<index_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    const T* const key = keys.data();
    const auto is_before = [&](index_t a, index_t b) {
        const nd::detail::widened<T> x = key[a], y = key[b];
        return y != y ? x == x : is_descending ? x > y : x < y; // NOLINT(misc-redundant-expression): NaN
    };
    for (index_t first = 0; first < std::ssize(order); first += length)
        std::stable_sort(order.data() + first, order.data() + first + length, is_before);
    return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& elements, const std::vector<index_t>& order) {
    std::vector<T> result;
    result.reserve(order.size());
    for (const index_t from : order)
        result.push_back(elements[to_size(from)]);
    return result;
}

/// Keys that differ only in the bits of `varying`. Floating ones include both zeros, infinities and NaNs.
template <class T>
std::vector<T> random_keys(support::random_source& random, index_t count, std::uint64_t varying = ~0ULL) {
    constexpr double inf = std::numeric_limits<double>::infinity(), nan = std::numeric_limits<double>::quiet_NaN();
    const std::uint64_t fixed = random.bits() & ~varying;
    std::vector<T> keys(to_size(count));
    for (T& key : keys) {
        const std::uint64_t bits = fixed | (random.bits() & varying);
        std::memcpy(static_cast<void*>(&key), &bits, sizeof key);
        if constexpr (!std::integral<T>)
            if (random.one_in(4)) key = static_cast<T>(random.one_of({0.0, -0.0, inf, -inf, nan, -nan, 1.5}));
    }
    return keys;
}

/// Sorts each line of `length` on the device. The values are the keys' positions, unless `Value` is void.
template <class Value = void, class T, class... Order>
void check_sort(const nd::queue& q, const std::vector<T>& keys, index_t length, Order... order) {
    CAPTURE(keys.size());
    CAPTURE(length);
    const std::vector<index_t> expected = stable_order(keys, length, sizeof...(Order) > 0);
    const nd::extent<2> sizes{length, std::ssize(keys) / length};
    nd::array<T, 2> sorted(q, sizes, keys);
    if constexpr (std::is_void_v<Value>) {
        nd::sort(q, sorted, nd::axis<0>, order...);
    } else {
        std::vector<Value> values(keys.size());
        std::iota(values.begin(), values.end(), Value{});
        nd::array<Value, 2> moved(q, sizes, values);
        nd::sort_by_key(q, sorted, moved, order..., nd::axis<0>);
        CHECK(have_same_bits(moved.to_vector(), in_order(values, expected)));
    }
    CHECK(have_same_bits(sorted.to_vector(), in_order(keys, expected)));
}

} // namespace support::sorting
