#pragma once

#include "peers.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

// The peers' sorts, of unsigned keys of 32 or 64 bits. Any values have 32 bits.

namespace bench {

namespace with_boost {

/// In place, and waits.
template <class Key>
void sort(command_queue& commands, const buffer& keys, std::size_t count);
void sort_by_key(command_queue& commands, const buffer& keys, const buffer& values, std::size_t count);

} // namespace with_boost

namespace with_cuda {

/// From its own copy of the keys to another, with scratch that is already allocated.
template <class Key>
std::function<void()> sort(const std::vector<Key>& keys, bool has_values);

} // namespace with_cuda

} // namespace bench
