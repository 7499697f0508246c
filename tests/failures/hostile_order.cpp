#include <ndsafe.hpp>

#include "../support/device.hpp"
#include "driver.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <numeric>
#include <vector>

namespace hostile_order_tests {

namespace nd = ndsafe;

// The last group runs first, and waits for groups that may not start until it has ended.
constexpr const char* last_group_first = R"(
#define get_group_id(axis) (get_num_groups(axis) - 1 - get_group_id(axis))
#undef atomic_inc
#define atomic_inc(ticket) (get_global_size(0) - 1 - get_global_id(0))
)";

void check_toolbox(const nd::queue& q, int size) {
    std::vector<int> numbers, odd, offsets{0};
    std::vector<std::int64_t> totals;
    for (int k = 0; k < size; ++k) {
        numbers.push_back(k % 1009 * 7 % 11);
        if (numbers.back() % 2 == 1) odd.push_back(numbers.back());
    }
    for (int length = 1; offsets.back() + length <= size; length *= 2) {
        const auto first = numbers.begin() + offsets.back();
        totals.push_back(std::accumulate(first, first + length, 0));
        offsets.push_back(offsets.back() + length);
    }
    nd::array<int> a(q, numbers);
    CHECK(nd::copy_if(q, a, a & 1).to_vector() == odd);
    CHECK(nd::reduce(q, a, nd::sum, nd::segments{offsets}).to_vector() == totals);
    // A helper that came too late would read sums, and their product would overflow.
    nd::inclusive_scan(q, a * 100'000 / 100'000, a);
    std::inclusive_scan(numbers.begin(), numbers.end(), numbers.begin());
    CHECK(a.to_vector() == numbers);
}

TEST_CASE("scans, selections and segments are right when groups run backwards") {
    driver::prefix_sources(last_group_first);
    const nd::queue fresh = support::queue_in_another_context();
    nd::device_limits limits = fresh.limits();
    const bool is_gpu = boost::compute::device{fresh.native().get_device()}.type() == CL_DEVICE_TYPE_GPU;
    limits.max_group_size = is_gpu ? 32 : 2;
    for (const bool is_cpu : {false, true}) {
        CAPTURE(is_cpu);
        limits.is_cpu = is_cpu;
        // A GPU has to be given more groups than it can hold.
        if (!is_cpu || !is_gpu)
            check_toolbox(fresh.restricted_to(limits), is_cpu ? 600'000 : is_gpu ? 8'000'000 : 40'000);
    }
    driver::prefix_sources("\n");
}

TEST_CASE("they are right when each group is enqueued by itself") {
    nd::device_limits limits = support::queue().limits();
    limits.max_groups[0] = 1;
    check_toolbox(support::queue().restricted_to(limits), 100'000);
}

} // namespace hostile_order_tests
