#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"

#include <cmath>
#include <complex>
#include <cstdint>
#include <string>

namespace bench::reductions {

using nd::index_t;

void whole(session& s, index_t count, const std::string& size, bool has_extremes) {
    const nd::queue& q = s.q;
    if (!s.wants("sum, " + size) && !s.wants("maximum, " + size) && !s.wants("position of the maximum, " + size))
        return;
    nd::array<float> terms = noisy<float>(q, nd::extent{count});
    const auto n = static_cast<std::size_t>(count);
    const double bytes = 4.0 * static_cast<double>(count);
    double exact = 0;
    for (index_t k = 0; k < count; ++k)
        exact += noise(k);

    float result = 0;
    row sum{"sum, " + size,
            bytes,
            [&] { result = nd::reduce(q, terms); },
            [&] { return std::abs(result - exact) <= 1e-6 * exact; },
            {{"Boost", [&] { with_boost::sum(q.native(), terms.buffer(), n); }}}};
    if constexpr (with_cuda::is_built)
        if (s.is_on_nvidia()) sum.peers.push_back({"CUB", with_cuda::sum(n)});
    s.measure(sum);
    if (!has_extremes) return;

    nd::copy(q, std::vector{200.0f}, terms.slice({count / 3}, {1}));
    s.measure({"maximum, " + size,
               bytes,
               [&] { result = nd::reduce(q, terms, nd::maximum); },
               [&] { return result == 200; },
               {{"Boost", [&] { with_boost::maximum(q.native(), terms.buffer(), n); }}}});
    index_t position = 0;
    s.measure({"position of the maximum, " + size,
               bytes,
               [&] { position = nd::reduce(q, terms, nd::arg_max).index.x(); },
               [&] { return position == count / 3; },
               {{"Boost", [&] { with_boost::position_of_maximum(q.native(), terms.buffer(), n); }}}});
}

/// `make` gives the element for a small whole number, and `value` takes the sum back to a number.
template <class Make, class Value>
void sum_of(session& s, const std::string& type, const Make& make, Value value) {
    const std::string name = "sum, 256 MiB of " + type;
    if (!s.wants(name)) return;
    constexpr index_t bytes = 1 << 28, count = bytes / sizeof(make(0));
    const auto terms = nd::evaluate(s.q, nd::map(make, noisy<float>(s.q, nd::extent{count})));
    double exact = 0, result = 0;
    for (index_t k = 0; k < count; ++k)
        exact += noise(k);
    s.measure({name, bytes, [&] { result = value(nd::reduce(s.q, terms)); },
               [&] { return std::abs(result - exact) <= 1e-6 * exact; }});
}

void folds(session& s, index_t count, const std::string& size) {
    const nd::array<int> flags = noisy<int>(s.q, nd::extent{count});
    int exact = 0, result = 0;
    for (index_t k = 0; k < count; ++k)
        exact ^= noise(k);
    const auto measure = [&](const std::string& name, const auto& function) {
        s.measure({name + size, 4.0 * static_cast<double>(count),
                   [&] { result = nd::reduce(s.q, flags, nd::fold(0, function)); }, [&] { return result == exact; }});
    };
    measure("fold by a ^ b, ", NDSAFE_LAMBDA([](int a, int b) { return a ^ b; }));
    measure("fold with a trial, ", NDSAFE_LAMBDA([](int a, int b) { return (a | b) - (a & b); }));
}

constexpr const char* tile_sums_by_atomics = R"(
kernel void plain(global int* sums, global const int* volume) {
    local int sum;
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    const bool is_first = get_local_id(0) + get_local_id(1) == 0;
    if (is_first) sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, volume[x + 256 * (y + 256 * z)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_first) atomic_add(&sums[x / 64 + 4 * (y / 64 + 4 * (z / 64))], sum);
})";

constexpr const char* line_sums = R"(
kernel void plain(global float* sums, global const float* volume, int line_pitch, int step) {
    float sum = 0;
    for (int k = 0; k < 256; ++k) sum += volume[get_global_id(0) * line_pitch + k * step];
    sums[get_global_id(0)] = sum;
})";

void tiles(session& s) {
    const nd::queue& q = s.q;
    const nd::array<int, 3> volume = noisy<int>(q, nd::extent{256, 256, 256});
    nd::array<std::int64_t, 3> sums(q, {4, 4, 4});
    const plain_kernel atomics{q, tile_sums_by_atomics, sums.buffer(), volume.buffer()};
    const auto tile_sum = [](index_t tile) {
        index_t sum = 0;
        for (index_t k = 0; k < index_t{64} * 64 * 64; ++k)
            sum += noise(tile % 4 * 64 + k % 64 +
                         256 * (tile / 4 % 4 * 64 + k / 64 % 64 + 256 * (tile / 16 * 64 + k / 4096)));
        return sum;
    };
    s.measure({"64^3 tile sums of 256^3 ints",
               4.0 * 256 * 256 * 256,
               s.finished([&] {
                   nd::reduce(q, volume, nd::sum, nd::tiles{64, 64, 64}, sums);
               }),
               [&] { return has_elements(sums, tile_sum); },
               {{"atomics", [&] {
                     atomics.run({256, 256, 256}, {64, 4, 1});
                 }}}});
}

template <int Axis>
void along(session& s, const char* name, int line_pitch, int step) {
    const nd::queue& q = s.q;
    const nd::array<float, 3> volume = noisy<float>(q, nd::extent{256, 256, 256});
    nd::array<float, 2> sums(q, {256, 256});
    const plain_kernel plain{q, line_sums, sums.buffer(), volume.buffer(), line_pitch, step};
    const auto line_sum = [&](index_t line) {
        int sum = 0;
        for (index_t k = 0; k < 256; ++k)
            sum += noise(line * line_pitch + k * step);
        return sum;
    };
    s.measure({name,
               4.0 * 256 * 256 * 256,
               s.finished([&] { nd::reduce(q, volume, nd::sum, nd::axis<Axis>, sums); }),
               [&] { return has_elements(sums, line_sum); },
               {{"plain", [&] { plain.run({65536}, {256}); }}}});
}

void channels(session& s) {
    constexpr index_t pixels = index_t{7680} * 4320;
    const nd::array<std::uint8_t, 2> image = noisy<std::uint8_t>(s.q, nd::extent{3, pixels});
    nd::array<std::uint64_t> sums(s.q, {3});
    const auto channel_sum = [](index_t channel) {
        index_t sum = 0;
        for (index_t k = 0; k < pixels; ++k)
            sum += noise(3 * k + channel);
        return sum;
    };
    s.measure({"sum of each channel of 8K RGB8", 3.0 * pixels,
               s.finished([&] { nd::reduce(s.q, image, nd::sum, nd::axis<1>, sums); }),
               [&] { return has_elements(sums, channel_sum); }});
}

void run(session& s) {
    whole(s, 1024, "1,024 floats", false);
    whole(s, index_t{1} << 20, "2^20", false);
    whole(s, index_t{1} << 24, "2^24", true);
    whole(s, index_t{1} << 28, "2^28", true);
    sum_of(s, "halves", as_half, [](float sum) { return sum; });
    sum_of(s, "float2s", as_float2, [](nd::float2 sum) { return (sum.x - sum.y) / 2; });
    sum_of(s, "complex floats", as_complex<float>,
           [](std::complex<float> sum) { return (sum.real() - sum.imag()) / 2; });
    folds(s, 1024, "1,024 ints");
    folds(s, index_t{1} << 24, "2^24");
    tiles(s);
    along<0>(s, "sum along x of 256^3", 256, 1);
    along<2>(s, "sum along z of 256^3", 1, 65536);
    channels(s);
}

const suite registered{"reduce", run};

} // namespace bench::reductions
