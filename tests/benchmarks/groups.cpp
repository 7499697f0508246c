#include "data.hpp"
#include "harness.hpp"

#include <algorithm>

// Group kernels that do little for each element, beside unchecked OpenCL C with one work-item for each item.

namespace bench::groups {

using nd::index_t;

constexpr int width = 7001, height = 6003, side = 16;
constexpr nd::nd_range range{nd::extent{width, height}, nd::local<side, side>};

constexpr auto sum_groups = NDSAFE_LAMBDA([](nd::group<2> g, nd::out<float, 2> sums, nd::in<float, 2> image) {
    sums[g] = g.sum([&](nd::item<2> i) { return image[i]; });
});

constexpr const char* plain_sums = R"(
kernel void plain(global float* sums, global const float* image, int w, int h) {
    local float partial[256];
    const int x = get_global_id(0), y = get_global_id(1), me = get_local_id(0) + 16 * get_local_id(1);
    partial[me] = x < w && y < h ? image[x + w * y] : 0;
    for (int gap = 128; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap) partial[me] += partial[me + gap];
    }
    if (me == 0) sums[get_group_id(0) + get_num_groups(0) * get_group_id(1)] = partial[0];
})";

constexpr auto blur_tiles = NDSAFE_LAMBDA([](nd::group<2> g, nd::out<float, 2> result, nd::in<float, 2> image) {
    nd::shared<float, 18, 18> tile;
    g.for_each(tile.extent(), [&](nd::index<2> t) {
        tile[t] = image.clamped(g.origin().x() + t.x() - 1, g.origin().y() + t.y() - 1);
    });
    g.for_each([&](nd::item<2> i) {
        const auto x = i.local().x() + 1, y = i.local().y() + 1;
        result[i] = (tile(x - 1, y) + tile(x + 1, y) + tile(x, y - 1) + tile(x, y + 1)) / 4;
    });
});

constexpr const char* plain_blur = R"(
kernel void plain(global float* result, global const float* image, int w, int h) {
    local float tile[18][18];
    const int left = get_group_id(0) * 16, top = get_group_id(1) * 16, x = get_local_id(0), y = get_local_id(1);
    for (int k = x + 16 * y; k < 18 * 18; k += 256)
        tile[k / 18][k % 18] = image[clamp(left + k % 18 - 1, 0, w - 1) + w * clamp(top + k / 18 - 1, 0, h - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + x < w && top + y < h)
        result[left + x + w * (top + y)] = (tile[y + 1][x] + tile[y + 1][x + 2] + tile[y][x + 1] + tile[y + 2][x + 1]) / 4;
})";

int pixel(index_t x, index_t y) {
    return noise(std::clamp<index_t>(x, 0, width - 1) + width * std::clamp<index_t>(y, 0, height - 1));
}

void sums(session& s, const nd::array<float, 2>& image) {
    nd::array<float, 2> results(s.q, range.groups());
    const plain_kernel plain{s.q, plain_sums, results.buffer(), image.buffer(), width, height};
    const auto group_sum = [&](index_t k) {
        const index_t left = k % results.extent(0) * side, top = k / results.extent(0) * side;
        int sum = 0;
        for (index_t y = top; y < std::min<index_t>(top + side, height); ++y)
            for (index_t x = left; x < std::min<index_t>(left + side, width); ++x)
                sum += pixel(x, y);
        return sum;
    };
    s.measure({"sum of each 16x16 group, 7001x6003",
               4.0 * width * height,
               s.finished([&] { nd::launch(s.q, range, sum_groups, results, image); }),
               [&] { return has_elements(results, group_sum); },
               {{"twin", [&] {
                     plain.run({width, height}, {side, side});
                 }}}});
}

void blur(session& s, const nd::array<float, 2>& image) {
    nd::array<float, 2> result(s.q, image.extent());
    const plain_kernel plain{s.q, plain_blur, result.buffer(), image.buffer(), width, height};
    const auto mean = [](index_t k) {
        const index_t x = k % width, y = k / width;
        return (pixel(x - 1, y) + pixel(x + 1, y) + pixel(x, y - 1) + pixel(x, y + 1)) / 4.0;
    };
    s.measure({"blur through a shared tile, 7001x6003",
               8.0 * width * height,
               s.finished([&] { nd::launch(s.q, range, blur_tiles, result, image); }),
               [&] { return has_elements(result, mean); },
               {{"twin", [&] {
                     plain.run({width, height}, {side, side});
                 }}}});
}

void run(session& s) {
    const nd::array<float, 2> image = noisy<float>(s.q, range.extent());
    sums(s, image);
    blur(s, image);
}

const suite registered{"groups", run};

} // namespace bench::groups
