#include <ndsafe.hpp>

#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <vector>

namespace tune_tests {

namespace nd = ndsafe;

// Run twice on the same data, it would read out of bounds.
constexpr auto advance = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> at, nd::in<int> next) { at[i] = next[at[i]]; });

TEST_CASE("tune gives a legal range and leaves the arguments as they were") {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_group_size = 100; });
    nd::array<int> at(q, {1001});
    const nd::array<int> next(q, std::vector{5});
    const nd::nd_range<1> best = nd::tune(q, nd::nd_range{at.extent()}, advance, at.flip(0), next);
    CHECK(best.extent() == at.extent());
    CHECK((best.group_size() == nd::extent{32} || best.group_size() == nd::extent{64}));
    CHECK(at.to_vector() == std::vector(1001, 0));

    nd::launch(q, best, advance, at.flip(0), next);
    CHECK(at.to_vector() == std::vector(1001, 5));
}

TEST_CASE("tune refuses what launch would, and takes an empty range") {
    const nd::queue& q = support::queue();
    nd::array<int> at(q, {8}), none(q, {0});
    CHECK_THROWS_AS(nd::tune(q, nd::nd_range<1>{8}, advance, at, at), nd::argument_error);
    CHECK(nd::tune(q, nd::nd_range<1>{0}, advance, none, at).size() == 0);
}

template <class Kernel>
concept tunable =
    requires(nd::queue q, Kernel kernel, nd::array<int> at) { nd::tune(q, nd::nd_range<1>{8}, kernel, at, at); };

// An existing kernel may be right for only one group size, so no other is ever tried.
static_assert(tunable<decltype(advance)>);
static_assert(!tunable<nd::opencl_kernel<nd::inout<int>, nd::in<int>>>);

} // namespace tune_tests
