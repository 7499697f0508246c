#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace bench::scanning {

using nd::index_t;
using nd::detail::text;

constexpr index_t large = index_t{1} << 26;

/// The sum of the noise at so many places, each a `step` after the last.
double noise_total(index_t first, index_t count, index_t step = 1) {
    index_t total = 0;
    for (index_t k = 0; k < count; ++k)
        total += noise(first + k * step) & 7;
    return static_cast<double>(total);
}

template <class T, int Rank>
nd::array<T, Rank> small_noise(const nd::queue& q, const nd::extent<Rank>& extent) {
    return nd::evaluate(q, nd::cast<T>(noisy<std::uint8_t>(q, extent) & 7));
}

template <class T, class Result = T>
void whole_scan(session& s, const char* types, index_t size, bool is_in_place = false) {
    const std::string name = text("scan of ", size, " ", types, is_in_place ? ", in place" : "");
    if (!s.wants(name)) return;
    nd::array<T> from = small_noise<T>(s.q, nd::extent{size});
    nd::array<Result> other(s.q, {is_in_place ? 0 : size});
    const nd::view<Result> to = is_in_place ? nd::view<Result>{from.memory(), from.shape()} : nd::view_of(other);
    std::vector<peer> peers;
    if (const auto count = static_cast<std::size_t>(size); std::same_as<T, int> && std::same_as<Result, int>) {
        peers.push_back({"Boost.Compute", [&, count] {
                             with_boost::inclusive_scan(s.q.native(), other.buffer(), from.buffer(), count);
                         }});
        if constexpr (with_cuda::is_built)
            if (s.is_on_nvidia()) peers.push_back({"CUB", with_cuda::inclusive_scan(count)});
    }
    const auto is_right = [&] {
        return to.slice({size - 1}, {1}).to_vector()[0] == static_cast<Result>(noise_total(0, size));
    };
    s.measure({name, static_cast<double>(size) * (sizeof(T) + sizeof(Result)),
               s.finished([&] { nd::inclusive_scan(s.q, from, to); }), is_right, peers});
}

template <int Axis>
void lines(session& s, index_t width, index_t height) {
    const std::string name = text("scan of each ", Axis == 0 ? "row" : "column", " of ", width, "x", height, " floats");
    if (!s.wants(name)) return;
    const nd::array<float, 2> from = small_noise<float>(s.q, nd::extent{width, height});
    nd::array<float, 2> to(s.q, from.extent());
    const auto expected = [&](index_t k) {
        return Axis == 0 ? noise_total(k - k % width, k % width + 1) : noise_total(k % width, k / width + 1, width);
    };
    s.measure({name, 8.0 * static_cast<double>(to.size()),
               s.finished([&] { nd::inclusive_scan(s.q, from, to, nd::axis<Axis>); }),
               [&] { return has_elements(to, expected, 4); }});
}

void integral_image(session& s, index_t side) {
    const std::string name = text("integral image of ", side, "x", side, " floats");
    if (!s.wants(name)) return;
    const nd::array<float, 2> from = small_noise<float>(s.q, nd::extent{side, side});
    nd::array<float, 2> to(s.q, from.extent());
    const auto both_axes = [&] {
        nd::inclusive_scan(s.q, from, to, nd::axis<0>);
        nd::inclusive_scan(s.q, to, to, nd::axis<1>);
    };
    const auto is_right = [&] {
        return to.slice({side - 1, side - 1}, {1, 1}).to_vector()[0] == static_cast<float>(noise_total(0, to.size()));
    };
    s.measure({name, 16.0 * static_cast<double>(to.size()), s.finished(both_axes), is_right});
}

void selection(session& s, index_t size, int least) {
    const std::string name = text("keep ", 127 - least, " in 128 of ", size, " ints");
    if (!s.wants(name)) return;
    const nd::array<int> from = noisy<int>(s.q, nd::extent{size});
    nd::array<int> to(s.q, from.extent());
    const std::vector<int> numbers = from.to_vector();
    std::vector<int> kept = numbers;
    std::erase_if(kept, [&](int x) { return x <= least; });
    std::vector<peer> peers{
        {"Boost.Compute",
         [&] { with_boost::keep_above(s.q.native(), to.buffer(), from.buffer(), numbers.size(), least); }}};
    if constexpr (with_cuda::is_built)
        if (s.is_on_nvidia()) peers.push_back({"CUB", with_cuda::keep_above(numbers, least)});
    index_t count = 0;
    s.measure({name, 4.0 * static_cast<double>(numbers.size() + kept.size()),
               [&] { count = nd::copy_if(s.q, from, from > least, to); },
               [&] { return to.slice({0}, {count}).to_vector() == kept; }, peers});
}

void runs(session& s, index_t size) {
    const std::string name = text("runs of 100 among ", size, " ints");
    if (!s.wants(name)) return;
    const nd::array<int> keys =
        nd::evaluate(s.q, nd::generate(nd::extent{size},
                                       NDSAFE_LAMBDA([](nd::index<1> i) { return static_cast<int>(i.x() / 100); })));
    nd::array<index_t> offsets(s.q, {0});
    s.measure({name, 4.08 * static_cast<double>(size), s.finished([&] { offsets = nd::runs(s.q, keys); }),
               [&] { return has_elements(offsets, [&](index_t k) { return std::min(100 * k, size); }); }});
}

/// `length` turns a number from 0 up to 1 into that of a segment.
template <class Length>
void segment_sums(session& s, const char* lengths, index_t size, Length length) {
    const std::string name = text("segment sums of ", size, " floats, ", lengths);
    if (!s.wants(name)) return;
    std::mt19937 random{static_cast<unsigned>(size)};
    std::vector<int> offsets{0};
    while (offsets.back() < size)
        offsets.push_back(static_cast<int>(
            std::min(offsets.back() + length(static_cast<double>(random()) * 0x1p-32), static_cast<double>(size))));
    const nd::array<float> from = small_noise<float>(s.q, nd::extent{size});
    const nd::segments parts{nd::array<int>{s.q, offsets}};
    nd::array<float> to(s.q, {parts.size()});
    std::vector<peer> peers;
    if constexpr (with_cuda::is_built)
        if (s.is_on_nvidia()) peers.push_back({"CUB", with_cuda::segment_sums(offsets)});
    const auto expected = [&](index_t k) {
        return noise_total(offsets.data()[k], offsets.data()[k + 1] - offsets.data()[k]);
    };
    s.measure({name, static_cast<double>(4 * size + 8 * to.size()),
               s.finished([&] { nd::reduce(s.q, from, nd::sum, parts, to); }),
               [&] { return has_elements(to, expected); }, peers});
}

void run(session& s) {
    for (const index_t size : {index_t{1000}, index_t{4096}, index_t{1} << 20, index_t{5'000'001}, large, 4 * large})
        whole_scan<int>(s, "ints", size);
    whole_scan<unsigned>(s, "unsigned ints", large, true);
    whole_scan<float>(s, "floats", large);
    whole_scan<double>(s, "doubles", large / 2);
    whole_scan<std::int64_t>(s, "64-bit ints", large / 2);
    whole_scan<std::uint8_t, int>(s, "bytes into ints", large);
    for (const index_t width : {3, 64, 1001, 8192, 100'000, 1 << 22}) {
        lines<0>(s, width, large / width);
        lines<1>(s, width, large / width);
    }
    integral_image(s, 8192);
    for (const index_t size : {index_t{1000}, index_t{1} << 20, large})
        selection(s, size, 63);
    selection(s, large, 126);
    selection(s, large, -1);
    runs(s, large);
    for (const index_t size : {index_t{1000}, index_t{1} << 20, large})
        segment_sums(s, "1 to 15 long", size, [](double u) { return 1 + 15 * u; });
    segment_sums(s, "1 to 2000 long", large, [](double u) { return 1 + 2000 * u; });
    segment_sums(s, "by a power law", large, [](double u) { return std::pow(1 - u, -0.9); });
    segment_sums(s, "as one", large, [](double /*u*/) { return 1e9; });
    segment_sums(s, "mostly empty", large / 64, [](double u) { return u < 0.97 ? 0.0 : 1.0; });
}

const suite registered{"scans", run};

} // namespace bench::scanning
