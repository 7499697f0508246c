// Sums the 64x64x64 tiles of a 256x256x256 volume, with an algorithm and with a group kernel.
// Usage: volume_sums [side]

#include "example.hpp"

#include <cstdint>

// There is no barrier to skip and no local sum to race on.
constexpr auto sum_groups = NDSAFE_LAMBDA([](nd::group<3> g, nd::out<std::int64_t, 3> sums, nd::in<int, 3> volume) {
    sums[g] = g.sum([&](nd::item<3> i) { return std::int64_t{volume[i]}; });
});

std::vector<std::int64_t> sum_on_host(const std::vector<int>& voxels, nd::index_t side) {
    const nd::index_t tiles = (side + 63) / 64;
    std::vector<std::int64_t> sums(static_cast<std::size_t>(tiles * tiles * tiles));
    for (nd::index_t k = 0; const int voxel : voxels) {
        const nd::index_t x = k % side, y = k / side % side, z = k / side / side;
        sums[static_cast<std::size_t>(x / 64 + tiles * (y / 64 + tiles * (z / 64)))] += voxel;
        ++k;
    }
    return sums;
}

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 256);
    const nd::queue q;
    nd::array<int, 3> volume(q, {side, side, side});
    // A tile's sum does not fit in an int.
    const auto voxels = example::tabulate(volume.size(), [](nd::index_t k) { return static_cast<int>(k % 100'003); });
    nd::copy(q, voxels, volume);
    const std::vector<std::int64_t> expected = sum_on_host(voxels, side);

    // A tile is not a group. As nd::local<64, 64, 64> this would not compile.
    example::show_refusal<nd::limit_error>([&] {
        nd::plan(nd::nd_range<3>{volume.extent(), {64, 64, 64}}, q.limits());
    });

    auto sums = nd::reduce(q, volume, nd::sum, nd::tiles{64, 64, 64});
    example::check(sums.to_vector() == expected, "nd::reduce gives the sum of each tile");
    example::measure(q, "nd::reduce", 4 * volume.size(), [&] {
        nd::reduce(q, volume, nd::sum, nd::tiles{64, 64, 64}, sums);
    });

    const nd::nd_range range{volume.extent(), nd::local<16, 4, 4>};
    example::show_plan(q, range);
    nd::array<std::int64_t, 3> group_sums(q, range.groups());
    nd::copy(q, nd::constant(sums.extent(), std::int64_t{0}), sums);
    example::measure(q, "group kernel", 4 * volume.size(), [&] {
        nd::launch(q, range, sum_groups, group_sums, volume);
        nd::reduce(q, group_sums, nd::sum, nd::tiles{4, 16, 16}, sums);
    });
    example::check(sums.to_vector() == expected, "the group kernel gives the same sums");
} catch (const std::exception& error) {
    return example::fail(error);
}
