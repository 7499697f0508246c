#pragma once

#include <ndsafe.hpp>

namespace lifetime {

namespace nd = ndsafe;

inline constexpr auto add_entry =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> sums, nd::in<int> table, int k) { sums[i] += table[k]; });

/// Launches `add_entry` from within the shared library.
[[gnu::visibility("default")]] void add_in_library(const nd::queue& q, nd::view<int> sums, nd::view<const int> table,
                                                   int k);

/// A queue that the shared library made before `main`.
[[gnu::visibility("default")]] const nd::queue& queue_of_library();

} // namespace lifetime
