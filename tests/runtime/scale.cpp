#include <ndsafe.hpp>

#include "../support/device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <malloc.h>

namespace scale_tests {

namespace nd = ndsafe;
using byte = std::uint8_t;
using nd::index_t;

constexpr index_t past_32_bits = (index_t{1} << 32) + 64;

bool has_room(const nd::queue& q, index_t bytes, int arrays) {
    const bool fits = bytes <= q.limits().max_allocation && 2 * arrays * bytes <= q.limits().global_memory;
    if (!fits) MESSAGE("left out: the device has too little memory");
    return fits;
}

TEST_CASE("more than 2^32 elements go through launch, copy, gather and reduce" * doctest::test_suite("large")) {
    const nd::queue& q = support::queue();
    if (!has_room(q, past_32_bits, 2)) return;
    constexpr auto mark = NDSAFE_LAMBDA(
        [](nd::item<1> i, nd::inout<std::uint8_t> x) { x[i] = static_cast<std::uint8_t>(x[i] + 1 + (i.x() >> 31)); });
    nd::array<byte> marks{q, past_32_bits};
    nd::launch(q, nd::nd_range{marks.extent()}, mark, marks);
    constexpr auto total = (std::uint64_t{1} << 31U) * (1 + 2) + 64 * 3;
    CHECK(nd::reduce(q, marks) == total);
    CHECK(nd::reduce(q, marks, nd::arg_max).index.x() == index_t{1} << 32);

    nd::array<byte> copied{q, past_32_bits};
    nd::copy(q, marks.flip(0), copied);
    const std::vector<index_t> edges{63, 64, (index_t{1} << 31) + 63, (index_t{1} << 31) + 64, past_32_bits - 1};
    CHECK(nd::evaluate(q, nd::gather(copied, edges)).to_vector() == std::vector<byte>{3, 2, 2, 1, 1});

    nd::gather(q, marks.slice((index_t{1} << 32) - 3, 4), marks, copied); // 1, 2 and 3 become 2, 2 and 3
    CHECK(nd::reduce(q, copied) == total + (std::uint64_t{1} << 31U));
    CHECK_THROWS_WITH_AS(nd::reduce(q, nd::gather(marks, std::vector{past_32_bits})), doctest::Contains("4294967360"),
                         nd::bounds_error);
}

TEST_CASE("2^31 + 1 bytes go to the device and back" * doctest::test_suite("large")) {
    constexpr index_t size = (index_t{1} << 31) + 1;
    const nd::queue& q = support::queue();
    if (!has_room(q, size, 2)) return;
    std::vector<byte> host(size, 1);
    host.back() = 2;
    const nd::array<byte> device{q, host};
    CHECK(nd::reduce(q, device) == size + 1);
    host.front() = host.back() = 0;
    nd::copy(q, device, host);
    CHECK(host.front() == 1);
    CHECK(host.back() == 2);
}

TEST_CASE("a million launches without a wait take no more memory than the first few" * doctest::test_suite("large")) {
    constexpr auto count =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> counts, nd::in<int> steps, int k) { counts[i] += steps[k]; });
    const nd::queue& q = support::queue();
    const nd::array<int> steps{q, std::vector{1, 1}};
    nd::array<int> counts{q, 1};
    const auto peak_heap_over = [&](int launches) {
        std::size_t peak = 0;
        for (int k = 0; k < launches; ++k) {
            nd::launch(q, nd::nd_range{counts.extent()}, count, counts, steps, k % 2);
            if (k % 10'000 == 0) peak = std::max(peak, mallinfo2().uordblks);
        }
        return peak;
    };
    const std::size_t early = peak_heap_over(50'000);
    constexpr std::size_t backlog = 16 << 20; // the driver's pending commands come and go
    CHECK(peak_heap_over(950'000) <= early + backlog);
    CHECK(counts.to_vector() == std::vector{1'000'000});
}

} // namespace scale_tests
