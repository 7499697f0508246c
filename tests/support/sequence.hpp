#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace support {

/// `count` numbers from `first` up, in steps of one.
template <class T = int>
std::vector<T> sequence(std::int64_t count, std::int64_t first = 0) {
    std::vector<T> numbers(static_cast<std::size_t>(count));
    for (T& number : numbers)
        number = static_cast<T>(first++);
    return numbers;
}

} // namespace support
