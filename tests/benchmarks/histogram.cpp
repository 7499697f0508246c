#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace bench::histograms {

using nd::index_t;
using nd::detail::text;

/// Whole numbers lie on the edges of the bins, where a floating element's bin takes longest to find.
enum class pattern : std::uint8_t { random, sorted, equal, skewed, whole };

template <class T>
std::string described(index_t size, pattern kind) {
    constexpr const char* names[]{"random", "sorted", "equal", "skewed", "whole"};
    return text(size, " ", names[static_cast<int>(kind)], " ", nd::detail::name_of(nd::detail::type_of<T>));
}

/// Numbers from 0 up to `high`.
template <class T>
nd::array<T> drawn(const nd::queue& q, index_t size, pattern kind, int high) {
    const bool is_sorted = kind == pattern::sorted, is_equal = kind == pattern::equal;
    const bool is_skewed = kind == pattern::skewed, is_whole = kind == pattern::whole;
    const auto element = NDSAFE_CLOSURE((size, high, is_sorted, is_equal, is_skewed, is_whole), (nd::index<1> i) {
        std::uint32_t mixed = static_cast<std::uint32_t>(i.x()) * 2654435761U;
        mixed = (mixed ^ mixed >> 15U) * 2246822519U;
        const nd::index_t bits = is_sorted ? (i.x() << 24) / size : (mixed ^ mixed >> 13U) >> 8U;
        const float even = is_equal ? 0.3F : static_cast<float>(bits) * 0x1p-24F;
        const float fourth = even * even * even * even;
        const float x = (is_skewed ? fourth * fourth : even) * static_cast<float>(high);
        return is_whole ? std::floor(x) : x;
    });
    return nd::evaluate(q, nd::cast<T>(nd::generate(nd::extent{size}, element)));
}

/// `bins` and `high` are powers of two, so that the edges are exact.
template <class T>
void histogram(session& s, index_t size, pattern kind, int bins, int high) {
    const std::string name = text(bins, " bins of ", described<T>(size, kind));
    if (!s.wants(name)) return;
    const nd::array<T> source = drawn<T>(s.q, size, kind, high);
    const std::vector<T> elements = source.to_vector();
    std::vector<std::int64_t> expected(static_cast<std::size_t>(bins));
    const double scale = static_cast<double>(bins) / high;
    for (const T element : elements)
        ++expected.data()[static_cast<int>(element * scale)];

    nd::array<std::int64_t> counts(s.q, {bins});
    row timed{name, static_cast<double>(size) * sizeof(T),
              s.finished([&] { nd::histogram(s.q, source, bins, 0, high, counts); }),
              [&] { return counts.to_vector() == expected; }};
    if constexpr (with_cuda::is_built)
        if (s.is_on_nvidia()) timed.peers.push_back({"CUB", with_cuda::histogram(elements, bins, high)});
    s.measure(timed);
}

/// The values are -1, 0 and 1, so that every sum is exact.
template <class T, class Operation>
void scatter(session& s, index_t size, pattern kind, int bins, Operation operation) {
    constexpr bool adds = std::is_same_v<Operation, std::remove_const_t<decltype(nd::sum)>>;
    const std::string name = text("scatter ", adds ? "sum" : "max", " to ", bins, " of ", described<T>(size, kind));
    if (!s.wants(name)) return;
    const nd::array<int> indices = drawn<int>(s.q, size, kind, bins);
    const nd::array<T> values = nd::evaluate(s.q, nd::cast<T>(noisy<int>(s.q, nd::extent{size}) % 3 - 1));
    std::vector<T> expected(static_cast<std::size_t>(bins));
    for (index_t k = 0; const int at : indices.to_vector()) {
        T& total = expected.data()[at];
        const auto value = static_cast<T>(noise(k++) % 3 - 1);
        total = adds ? total + value : std::max(total, value);
    }
    nd::array<T> totals(s.q, {bins});
    s.measure({name, static_cast<double>(size) * (sizeof(T) + sizeof(int)),
               s.finished([&] { nd::scatter(s.q, values, indices, totals, operation); }),
               [&] { return totals.to_vector() == expected; }});
}

void run(session& s) {
    const index_t bytes = index_t{1} << (s.q.limits().is_cpu ? 27 : 28);
    for (const pattern kind : {pattern::random, pattern::sorted, pattern::equal, pattern::skewed}) {
        histogram<std::uint8_t>(s, bytes, kind, 256, 256);
        histogram<float>(s, bytes / 4, kind, 256, 256);
        histogram<int>(s, bytes / 4, kind, 4096, 1 << 20);
        histogram<std::uint16_t>(s, bytes / 2, kind, 65536, 65536);
    }
    histogram<float>(s, bytes / 4, pattern::whole, 256, 256);
    histogram<float>(s, bytes / 4, pattern::random, 16, 1);
    histogram<float>(s, bytes / 4, pattern::random, 16384, 1);
    histogram<float>(s, bytes / 4, pattern::random, 1 << 20, 1);
    histogram<std::uint16_t>(s, bytes / 2, pattern::random, 256, 65536);
    if (s.q.limits().fp64) histogram<double>(s, bytes / 8, pattern::random, 256, 1);
    for (const index_t size : {1000, 1 << 16, 1 << 20, 1 << 24}) {
        histogram<std::uint8_t>(s, size, pattern::random, 256, 256);
        histogram<float>(s, size, pattern::random, 256, 256);
    }
    for (const pattern kind : {pattern::random, pattern::equal, pattern::skewed}) {
        scatter<int>(s, 1 << 24, kind, 256, nd::sum);
        scatter<float>(s, 1 << 24, kind, 256, nd::sum);
        scatter<float>(s, 1 << 24, kind, 256, nd::maximum);
        scatter<float>(s, 1 << 24, kind, 4096, nd::sum);
        if (s.q.limits().fp64) scatter<double>(s, 1 << 24, kind, 256, nd::sum);
    }
    for (const index_t size : {2000, 1 << 16})
        scatter<float>(s, size, pattern::random, 64, nd::sum);
}

const suite registered{"histogram", run};

} // namespace bench::histograms
