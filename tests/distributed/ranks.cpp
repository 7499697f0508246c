// Arrays of more than three axes, on any group.

#include "../support/positions.hpp"
#include "../support/sequence.hpp"
#include "group.hpp"

#include <doctest/doctest.h>

#include <vector>

namespace group_tests {

TEST_CASE("an array of five axes is cut along the last") {
    namespace nd = ndsafe;
    constexpr auto slide = NDSAFE_LAMBDA([](nd::item<5> i, nd::out<int, 5> next, nd::in<int, 5> now, int reach) {
        next[i] = now.clamped(i.x(), i.y(), i.z(), i.w() + 1, i[4] + reach) - now[i];
    });
    const nd::device_group group = make_group();
    const nd::extent size{3, 2, 4, 5, 12};
    nd::partitioned<int, 5> now(group, size, nd::halo{1}), next(group, size);
    nd::copy(group, support::sequence(size.size()), now);
    nd::launch(group, nd::nd_range{size}, slide, next, now, 1);
    CHECK(next.to_vector() ==
          support::at_each<int>(size, [](auto i) { return (i.w() < 4 ? 24 : 0) + (i[4] < 11 ? 120 : 0); }));

    const auto dip = nd::generate(size, NDSAFE_LAMBDA([](nd::index<5> i) {
                                      return i == nd::index{2, 0, 3, 1, 10} ? -9999 : 0;
                                  }));
    CHECK(nd::reduce(group, now + dip, nd::arg_min).index == nd::index{2, 0, 3, 1, 10});

    if (group.size() == 1) return;
    const auto too_far = [&] {
        nd::launch(group, nd::nd_range{size}, slide, next, now, 2);
        group.finish();
    };
    CHECK_THROWS_WITH_AS(too_far(), doctest::Contains("read beyond the halo"), nd::bounds_error);
}

} // namespace group_tests
