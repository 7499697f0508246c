// Counts bytes into 256 bins, with atomics in local memory.
// Usage: histogram [length]

#include "kernels/histogram.hpp"
#include "example.hpp"

#include <cstdint>

int main(int argc, char** argv) try {
    const nd::index_t length = example::size_argument(argc, argv, 100'000'007);
    const auto host_bytes = example::tabulate(length, [](nd::index_t k) {
        return static_cast<std::uint8_t>(k * 7919 % 127 + k * 104'729 % 130); // more in the middle than at the ends
    });
    std::vector<std::uint32_t> expected(256);
    for (const std::uint8_t byte : host_bytes)
        ++expected[byte];

    const nd::queue q;
    const nd::array<std::uint8_t> bytes(q, host_bytes);
    nd::array<std::uint32_t> bins(q, {256});

    // About 64 bytes for each item repay the merging of its group's counts.
    const nd::nd_range range{nd::extent{length / 64 + 1}, nd::local<256>};
    example::show_plan(q, range);
    example::measure(q, "histogram", length, [&] {
        nd::copy(q, nd::constant(bins.extent(), std::uint32_t{0}), bins);
        nd::launch(q, range, kernels::count_bytes, bins, bytes);
    });
    example::check(bins.to_vector() == expected, "every bin has the host's count");
} catch (const std::exception& error) {
    return example::fail(error);
}
