#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace bench::rearranging {

using nd::index_t;

constexpr const char* plain_transpose = R"(
kernel void plain(global T* to, global const T* from, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < height && y < width) to[x + (long)y * height] = from[y + (long)x * width];
})";

constexpr const char* plain_sample = R"(
kernel void plain(global float* to, global const float* image, global const float2* at, int side, int count) {
    const int i = get_global_id(0);
    if (i >= count) return;
    const float2 whole = floor(at[i]), part = at[i] - whole;
    const int2 low = clamp(convert_int2(whole), 0, side - 1), high = clamp(convert_int2(whole) + 1, 0, side - 1);
    to[i] = mix(mix(image[low.x + low.y * side], image[high.x + low.y * side], part.x),
                mix(image[low.x + high.y * side], image[high.x + high.y * side], part.x), part.y);
})";

template <class T>
void transpose(session& s, const std::string& type, int width, int height) {
    const std::string name = nd::detail::text("transpose ", width, "x", height, " ", type, "s");
    if (!s.wants(name)) return;
    const nd::array<T, 2> from = noisy<T>(s.q, nd::extent{width, height});
    nd::array<T, 2> to(s.q, {height, width});
    const plain_kernel plain{s.q, "#define T " + type + plain_transpose, to.buffer(), from.buffer(), width, height};
    s.measure({name,
               2.0 * sizeof(T) * width * height,
               s.finished([&] {
                   nd::copy(s.q, from.permute({1, 0}), to);
               }),
               [&] { return has_elements(to, [&](index_t k) { return noise(k / height + k % height * width); }); },
               {{"plain", [&] {
                     plain.run({height, width}, {16, 16});
                 }}}});
}

/// The same for elements that OpenCL C has no name for. `make` gives the one for a small whole number.
template <class Make>
void transpose_of(session& s, const std::string& type, int width, int height, const Make& make) {
    const std::string name = nd::detail::text("transpose ", width, "x", height, " ", type);
    if (!s.wants(name)) return;
    const auto from = nd::evaluate(s.q, nd::map(make, noisy<float>(s.q, nd::extent{width, height})));
    nd::array<decltype(make(0)), 2> to(s.q, {height, width});
    const auto expected = [&](index_t k) { return make(static_cast<float>(noise(k / height + k % height * width))); };
    s.measure({name, 2.0 * sizeof(make(0)) * width * height, s.finished([&] {
                   nd::copy(s.q, from.permute({1, 0}), to);
               }),
               [&] { return has_elements(to, expected); }});
}

void strided_copies(session& s) {
    const nd::array<float, 3> volume = noisy<float>(s.q, nd::extent{300, 300, 301});
    nd::array<float, 3> inner(s.q, {298, 298, 299}), mirrored(s.q, volume.extent());
    const auto rectangle_copy = [&] {
        const std::size_t from[]{4, 1, 1}, to[]{0, 0, 0}, region[]{4 * 298, 298, 299};
        s.q.native()
            .enqueue_copy_buffer_rect(volume.buffer(), inner.buffer(), from, to, region, 4 * 300, 4 * 300 * 300, 0, 0)
            .wait();
    };
    const auto inner_element = [](index_t k) {
        return noise(1 + k % 298 + 300 * (1 + k / 298 % 298 + 300 * (1 + k / 298 / 298)));
    };
    s.measure({"copy the interior of 300x300x301 floats",
               8.0 * static_cast<double>(inner.size()),
               s.finished([&] {
                   nd::copy(s.q, volume.slice({1, 1, 1}, inner.extent()), inner);
               }),
               [&] { return has_elements(inner, inner_element); },
               {{"rect copy", rectangle_copy}}});
    s.measure({"flip 300x300x301 floats along x", 8.0 * static_cast<double>(volume.size()),
               s.finished([&] { nd::copy(s.q, volume.flip(0), mirrored); }),
               [&] { return has_elements(mirrored, [](index_t k) { return noise(k + 299 - 2 * (k % 300)); }); }});
}

void scatters(session& s) {
    const nd::queue& q = s.q;
    constexpr int count = 1 << 24;
    const auto partner = NDSAFE_LAMBDA([](nd::index<1> i) { return static_cast<int>(i.x() ^ 0x1235); });
    const nd::array<int> indices = nd::evaluate(q, nd::generate(nd::extent{count}, partner));
    const nd::array<float> values = noisy<float>(q, nd::extent{count});
    nd::array<float> to(q, {count}), sums(q, {count});
    const auto is_moved = [&](const nd::array<float>& result) {
        return has_elements(result, [&](index_t k) { return noise(partner(k)); });
    };
    s.measure(
        {"scatter 2^24 floats",
         12.0 * count,
         s.finished([&] { nd::scatter(q, values, indices, to); }),
         [&] { return is_moved(to); },
         {{"Boost", [&] { with_boost::scatter(q.native(), to.buffer(), values.buffer(), indices.buffer(), count); }}}});
    s.measure({"scatter 2^24 floats, summing", 16.0 * count,
               s.finished([&] { nd::scatter(q, values, indices, sums, nd::sum); }), [&] { return is_moved(sums); }});
}

void samples(session& s) {
    constexpr int side = 4096, count = side * side;
    const auto shifted = NDSAFE_LAMBDA([](nd::index<2> i) { return nd::float2{i.x(), i.y()} + 0.5F; });
    const nd::array<float, 2> image = noisy<float>(s.q, nd::extent{side, side});
    const auto at = nd::evaluate(s.q, nd::generate(image.extent(), shifted));
    nd::array<float, 2> to(s.q, image.extent());
    const plain_kernel plain{s.q, plain_sample, to.buffer(), image.buffer(), at.buffer(), side, count};
    const auto mean = [](index_t k) {
        const index_t right = k % side + 1 < side ? 1 : 0, below = k + side < count ? side : 0;
        return (noise(k) + noise(k + right) + noise(k + below) + noise(k + right + below)) / 4.0;
    };
    s.measure({"sample 4096x4096 floats, linear",
               16.0 * count,
               s.finished([&] { nd::copy(s.q, nd::sample(image, at), to); }),
               [&] { return has_elements(to, mean); },
               {{"plain", [&] { plain.run({count}, {256}); }}}});
}

void run(session& s) {
    strided_copies(s);
    transpose<float>(s, "float", 8192, 8192);
    transpose<float>(s, "float", 8191, 4099);
    transpose<double>(s, "double", 4096, 4096);
    transpose<std::uint8_t>(s, "uchar", 8192, 16384);
    transpose<std::uint8_t>(s, "uchar", 8191, 16387);
    transpose<std::int16_t>(s, "short", 10'000, 6000);
    transpose_of(s, "halves", 10'000, 6000, as_half);
    transpose_of(s, "float2s", 4096, 4096, as_float2);
    transpose_of(s, "complex floats", 4096, 4096, as_complex<float>);
    transpose<float>(s, "float", 3, 1'000'000);
    scatters(s);
    samples(s);
}

const suite registered{"rearrange", run};

} // namespace bench::rearranging
