#include <ndsafe/mpi.hpp>

#include "group.hpp"

#include <doctest/doctest.h>

#include <string>
#include <vector>

namespace group_tests {

namespace nd = ndsafe;
using doctest::Contains;

nd::device_group make_group(void (*change)(nd::device_limits&)) {
    static const nd::queue own = nd::mpi::world().queues().front();
    return nd::mpi::world(restricted(own, change));
}

constexpr auto count = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> visits) { visits[i] += 1; });

TEST_CASE("the group has one device for each rank") {
    const nd::device_group group = make_group();
    int rank = 0, size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(group.rank() == rank);
    CHECK(group.size() == size);
    CHECK(group.queues().size() == 1);
}

TEST_CASE("a refusal on one rank is raised on all, with its type, and none starts") {
    const nd::device_group all = make_group();
    const bool is_last = all.rank() + 1 == all.size();
    const nd::device_group group =
        is_last ? make_group([](nd::device_limits& limits) { limits.max_group_size = 8; }) : make_group();
    nd::partitioned<int> visits(group, 100);
    const std::string blamed = nd::detail::text("rank ", all.size() - 1, ": group size 16");
    CHECK_THROWS_WITH_AS(nd::launch(group, nd::nd_range{visits.extent(), nd::local<16>}, count, visits),
                         Contains(blamed.c_str()), nd::limit_error);
    CHECK(nd::reduce(group, visits) == 0);
}

TEST_CASE("ranks that disagree get an error rather than a hang") {
    const nd::device_group group = make_group();
    if (group.size() == 1) return;
    CHECK_THROWS_WITH_AS((nd::partitioned<int>(group, 100 + group.rank())), Contains("the same calls"),
                         nd::argument_error);
    nd::partitioned<int> visits(group, 100);
    CHECK_THROWS_AS(group.rank() == 0 ? group.finish()
                                      : nd::launch(group, nd::nd_range{visits.extent()}, count, visits),
                    nd::argument_error);
    CHECK(nd::reduce(group, visits) == 0);
}

TEST_CASE("when a rank ends early, the others get an error rather than a hang" * doctest::test_suite("last")) {
    const nd::device_group group = make_group();
    const nd::partitioned<int> numbers(group, 100);
    if (group.rank() == 1) return;
    CHECK_THROWS_WITH_AS(nd::reduce(group, numbers), Contains("rank 1 has ended"), nd::device_error);
    CHECK_THROWS_AS(group.finish(), nd::device_error);
}

} // namespace group_tests
