#include <ndsafe/distributed/partition.hpp>

#include "../support/random.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <vector>

namespace partition_tests {

using namespace ndsafe::detail;
using ndsafe::index_t;

TEST_CASE("shares follow the weights") {
    CHECK(shares_by_weight(10, {1, 4}) == std::vector<layers>{{0, 2}, {2, 10}});
    CHECK(shares_by_weight(2, {1, 1, 1}) == std::vector<layers>{{0, 1}, {1, 1}, {1, 2}});
    constexpr index_t most = std::numeric_limits<index_t>::max();
    CHECK(shares_by_weight(most, {0, 1e308, 0}) == std::vector<layers>{{0, 0}, {0, most}, {most, most}});
}

TEST_CASE("slabs cover every layer once, within the limits, or the refusal is justified") {
    support::random_source random;
    for (index_t round = 0; round < support::cases(2000); ++round) {
        const layer_sizes sizes{random.between(1, 60), random.between(1, 8), random.between(0, 4)};
        const member_memory memory{random.between(1, 200), 1 << 20};
        const std::vector<double> weights{random.real(0, 1), random.one_of({0.0, 1.0}), random.real(0.1, 1)};
        try {
            index_t next = 0;
            for (const slab_layers& slab : cut_into_slabs(sizes, weights, {memory, memory, memory})) {
                REQUIRE(slab.owned.first == next);
                REQUIRE(slab.owned.count() > 0);
                REQUIRE(weights[slab.member] > 0);
                REQUIRE(slab.held ==
                        common_layers({slab.owned.first - sizes.halo, slab.owned.end + sizes.halo}, {0, sizes.depth}));
                REQUIRE(slab.held.count() * sizes.bytes <= memory.max_allocation);
                next = slab.owned.end;
            }
            REQUIRE(next == sizes.depth);
        } catch (const ndsafe::limit_error&) {
            REQUIRE((1 + 2 * sizes.halo) * sizes.bytes > memory.max_allocation);
        }
    }
}

TEST_CASE("an array too large for a device is refused at once") {
    CHECK_THROWS_WITH_AS(cut_into_slabs({index_t{1} << 60, 4, 0}, {1}, {{1024, 4096}}),
                         doctest::Contains("but has 4096"), ndsafe::limit_error);
}

} // namespace partition_tests
