#pragma once

#include <ndsafe/core/index.hpp>

#include <cstddef>
#include <vector>

namespace support {

/// `f(0)`, `f(1)` and so on, `count` times.
template <class T, class Function>
std::vector<T> tabulate(ndsafe::index_t count, Function f) {
    std::vector<T> values;
    values.reserve(static_cast<std::size_t>(count));
    for (ndsafe::index_t k = 0; k < count; ++k)
        values.push_back(static_cast<T>(f(k)));
    return values;
}

/// Small integers in no simple order, which any element type holds exactly.
template <class T>
std::vector<T> scrambled(ndsafe::index_t count) {
    return tabulate<T>(count, [](ndsafe::index_t k) { return (k * 7919 + k / 13) % 101; });
}

} // namespace support
