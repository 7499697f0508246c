#include <ndsafe.hpp>

#include <support/device.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace element_access_tests {

namespace nd = ndsafe;

constexpr auto fold = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int, 2> from, nd::index_t first) {
    const auto x = first + i.x();
    to[i] = 100 * from.clamped(x, 7) + 10 * from.wrapped(x, -1) + from.mirrored(nd::index<2>{x, -2});
});

TEST_CASE("a view can be clamped, wrapped and mirrored at any distance") {
    const std::vector<int> rows{0, 0, 0, 1, 2, 3};
    const std::pair<nd::index_t, std::vector<int>> cases[] = {
        {-7, {131, 111, 122, 133, 113, 122, 131, 111, 222, 333, 313, 322, 331, 311}},
        {INT64_MIN, {122, 131, 111}}, // the lowest number is 4 more than a multiple of 6, and the highest 1 more
        {INT64_MAX - 2, {331, 311, 322}}};
    for (const auto& [first, expected] : cases) {
        const nd::nd_range<1> range{std::ssize(expected)};
        std::vector<int> on_host(expected.size());
        nd::launch(nd::host, range, fold, on_host, nd::view_of(rows, nd::extent{3, 2}), first);
        CHECK(on_host == expected);
        for (const bool is_cpu : {true, false}) {
            const nd::queue& q = support::queue_with_schedule(is_cpu);
            nd::array<int> to(q, range.extent());
            nd::launch(q, range, fold, to, nd::array<int, 2>(q, {3, 2}, rows), first);
            CHECK(to.to_vector() == expected);
        }
    }
    nd::array<int> to(support::queue(), {1});
    CHECK_THROWS_AS(
        nd::launch(support::queue(), nd::nd_range<1>{1}, fold, to, nd::array<int, 2>(support::queue(), {0, 2}), 0)
            .wait(),
        nd::bounds_error);
}

} // namespace element_access_tests
