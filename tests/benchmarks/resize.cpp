#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"
#include "support/random.hpp"
#include "support/resize_oracle.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace bench::resizing {

using nd::index_t;
using nd::detail::shape_t;
using nd::detail::text;

/// Output `k`, x fastest, when the source's element n is `value(n)`.
template <class Value>
double expected_mean(const shape_t& from, const shape_t& to, const char* method, index_t k, Value value) {
    const auto taps = [&](int axis, index_t d) { return support::resize_taps(method, false, from[axis], to[axis], d); };
    double sum = 0, total = 0;
    for (const auto& [z, deep] : taps(2, k / to[0] / to[1]))
        for (const auto& [y, down] : taps(1, k / to[0] % to[1]))
            for (const auto& [x, across] : taps(0, k % to[0])) {
                sum += deep * down * across * value(x + from[0] * (y + from[1] * z));
                total += deep * down * across;
            }
    return sum / total;
}

/// How many of the source's rows, or slices, have any weight. Shrinking with few taps skips the others.
double weighed_positions(const char* method, index_t source_size, index_t size) {
    std::vector<bool> has_weight(static_cast<std::size_t>(source_size));
    for (index_t d = 0; d < size; ++d)
        for (const auto& [position, weight] : support::resize_taps(method, false, source_size, size, d))
            if (weight != 0) has_weight[static_cast<std::size_t>(position)] = true;
    return static_cast<double>(std::count(has_weight.begin(), has_weight.end(), true));
}

void add_peers(const session& s, const resize_job& job, row& timed) {
    const auto add = [&](const char* name, const work& peer) {
        if (peer) timed.peers.push_back({name, peer});
    };
    if constexpr (with_opencv::is_built) add("OpenCV", with_opencv::resize(job, !s.q.limits().is_cpu));
    if constexpr (with_npp::is_built)
        if (s.is_on_nvidia()) add("NPP", with_npp::resize(job));
}

template <class T, int Rank>
void resize(session& s, const char* kind, const nd::extent<Rank>& from, const nd::extent<Rank>& to,
            const nd::interpolation& method, bool is_in_chain = false) {
    using lane = typename nd::detail::lane_of<T>::type;
    constexpr index_t lanes = std::max(nd::detail::type_of<T>.count, 1);
    const std::string name = text(kind, " ", join(from.axes(), Rank, "x"), " to ", join(to.axes(), Rank, "x"), ", ",
                                  method.name, is_in_chain ? ", in a chain" : "");
    if (!s.wants(name)) return;
    const nd::array<lane> values = noisy<lane>(s.q, nd::extent{from.size() * lanes});
    nd::array<lane> results(s.q, {to.size() * lanes});
    const auto source = values.template as<T>().reshape(from);
    const auto destination = results.template as<T>().reshape(to);
    const auto chain = nd::map(NDSAFE_LAMBDA([](T pixel) { return pixel; }), nd::interpolate(source, to, method));

    const auto is_right = [&] {
        for (index_t n = 0; n < 64; ++n) {
            const index_t k = n == 1 ? results.size() - 1 : n * 2654435761 % results.size();
            const double exact = expected_mean(from.axes(), to.axes(), method.name, k / lanes,
                                               [&](index_t at) { return noise(at * lanes + k % lanes); });
            const double error =
                results.slice({k}, {1}).to_vector()[0] - (std::is_unsigned_v<lane> ? std::max(exact, 0.0) : exact);
            if (!(std::abs(error) <= (std::is_integral_v<lane> ? 0.501 : 0.001))) return false;
        }
        return true;
    };
    double read = static_cast<double>(from.x());
    for (int axis = 1; axis < Rank; ++axis)
        read *= weighed_positions(method.name, from[axis], to[axis]);
    row timed{name, (read + static_cast<double>(to.size())) * sizeof(T), s.finished([&] {
                  is_in_chain ? nd::copy(s.q, chain, destination) : nd::interpolate(s.q, source, destination, method);
              }),
              is_right};
    if constexpr (Rank == 2 && sizeof(lane) == 1) {
        const auto narrow = [](index_t size) { return static_cast<int>(size); };
        add_peers(s, {lanes, narrow(from.x()), narrow(from.y()), narrow(to.x()), narrow(to.y()), method.name}, timed);
    }
    s.measure(timed);
}

/// An RGBA resize with `nd::alpha_weighted`.
void resize_with_alpha(session& s, const nd::extent<2>& from, const nd::extent<2>& to,
                       const nd::interpolation& method) {
    const std::string name = text("RGBA8 ", join(from.axes(), 2, "x"), " to ", join(to.axes(), 2, "x"), ", ",
                                  method.name, ", alpha-weighted");
    if (!s.wants(name)) return;
    const nd::array<std::uint8_t> values = noisy<std::uint8_t>(s.q, nd::extent{from.size() * 4});
    const auto source = values.as<nd::uchar4>().reshape(from);
    nd::array<nd::uchar4> results(s.q, {to.size()});

    const auto is_right = [&] {
        for (index_t n = 0; n < 64; ++n) {
            const index_t k = n * 2654435761 % results.size();
            const auto mean = [&](auto value) { return expected_mean(from.axes(), to.axes(), method.name, k, value); };
            const double alpha = mean([](index_t at) { return noise(4 * at + 3); });
            const double red = mean([](index_t at) { return noise(4 * at) * noise(4 * at + 3); });
            const nd::uchar4 found = results.slice({k}, {1}).to_vector()[0];
            if (!(std::abs(found.w - std::max(alpha, 0.0)) <= 0.501)) return false;
            if (!(std::abs(found.x - (found.w == 0 ? 0 : std::clamp(red / alpha, 0.0, 255.0))) <= 0.51)) return false;
        }
        return true;
    };
    s.measure({name, 4 * static_cast<double>(from.size() + to.size()),
               s.finished([&] { nd::interpolate(s.q, source, results.reshape(to), method, nd::alpha_weighted); }),
               is_right});
}

void run(session& s) {
    for (const nd::interpolation& method : {nd::nearest, nd::linear, nd::cubic, nd::lanczos})
        resize<nd::uchar4, 2>(s, "RGBA8", {1920, 1080}, {7680, 4320}, method);
    for (const nd::interpolation& method : {nd::area, nd::antialiased_linear, nd::lanczos})
        resize<nd::uchar4, 2>(s, "RGBA8", {7680, 4320}, {1920, 1080}, method);
    for (const nd::interpolation& method : {nd::linear, nd::cubic})
        resize_with_alpha(s, {1920, 1080}, {7680, 4320}, method);
    resize_with_alpha(s, {7680, 4320}, {1920, 1080}, nd::lanczos);
    for (const nd::interpolation& method : {nd::linear, nd::cubic}) {
        resize<nd::uchar4, 2>(s, "RGBA8", {3841, 2161}, {5761, 3241}, method);
        resize<nd::uchar3, 2>(s, "RGB8", {1920, 1080}, {7680, 4320}, method);
        resize<std::uint8_t, 2>(s, "grey8", {5120, 4096}, {10240, 8192}, method);
        resize<float, 2>(s, "float", {3000, 2500}, {6000, 5000}, method);
        resize<std::int16_t, 3>(s, "int16", {512, 512, 100}, {360, 360, 400}, method);
    }
    resize<nd::uchar3, 2>(s, "RGB8", {7680, 4320}, {1052, 592}, nd::area);
    resize<float, 2>(s, "float", {6000, 6000}, {4000, 4000}, nd::area);
    resize<std::int16_t, 3>(s, "int16", {512, 512, 400}, {110, 110, 150}, nd::antialiased_linear);
    resize<float, 1>(s, "float", {10'000'000}, {30'000'001}, nd::linear);
    resize<float, 2>(s, "float", {3000, 2500}, {6000, 5000}, nd::linear, true);
    resize<nd::uchar4, 2>(s, "RGBA8", {1920, 1080}, {7680, 4320}, nd::linear, true);
    resize<nd::uchar4, 2>(s, "RGBA8", {1920, 1080}, {7680, 4320}, nd::nearest, true);
    resize<float, 2>(s, "float", {3000, 2500}, {6000, 5000}, nd::cubic, true);
    resize<nd::uchar3, 2>(s, "RGB8", {7680, 4320}, {1920, 1080}, nd::lanczos, true);
}

/// A resize by factors from a sixth to six on each axis, of about as many bytes as the rows above.
template <class T, int Rank>
void resize_at_random(session& s, const char* kind, support::random_source& random) {
    const double side = std::pow(random.real(64e6, 256e6) / sizeof(T), 1.0 / Rank);
    shape_t large = shape_t::all(1), small = large;
    for (int axis = 0; axis < Rank; ++axis) {
        large[axis] = std::llround(side * random.real(0.7, 1.4));
        small[axis] = std::llround(static_cast<double>(large[axis]) / random.real(1, 6));
    }
    if (random.one_in(2)) std::swap(large, small);
    resize<T>(s, kind, nd::extent<Rank>::from_axes(small), nd::extent<Rank>::from_axes(large),
              random.one_of({nd::nearest, nd::linear, nd::cubic, nd::area, nd::antialiased_linear, nd::lanczos}));
}

void sweep(session& s) {
    support::random_source random;
    for (index_t k = 0; k < support::cases(5); ++k) {
        resize_at_random<nd::uchar3, 2>(s, "RGB8", random);
        resize_at_random<nd::uchar4, 2>(s, "RGBA8", random);
        resize_at_random<float, 2>(s, "float", random);
        resize_at_random<std::int16_t, 3>(s, "int16", random);
    }
    s.print_worst(5);
}

const suite registered{"resize", run}, registered_sweep{"sweep_resize", sweep, false};

} // namespace bench::resizing
