#pragma once

#include <ndsafe.hpp>

#include <cstdint>

namespace kernels {

namespace nd = ndsafe;

/// Adds the count of each byte value to the 256 bins. Each group counts in local memory first. The range may be any
/// size: its items stride through the bytes.
inline constexpr auto count_bytes =
    NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<std::uint32_t> bins, nd::in<std::uint8_t> bytes) {
        nd::shared_atomic<std::uint32_t, 256> counts;
        g.for_each([&](nd::item<1> i) {
            for (nd::index_t k = i.x(); k < bytes.size(); k += i.extent(0))
                counts[bytes[k]].fetch_add(1);
        });
        g.for_each(counts.extent(), [&](nd::index<1> value) { bins[value].fetch_add(counts[value].load()); });
    });

} // namespace kernels
