#include "data.hpp"
#include "harness.hpp"

#include <array>
#include <cmath>
#include <string>

// Arrays of four to six axes.

namespace bench::many_axes {

using nd::index_t;
using nd::detail::join;
using nd::detail::position_numbered;
using nd::detail::text;

constexpr nd::extent batch{128, 128, 64, 64};

/// `from` holds the noise.
template <class T, int Rank>
void permute(session& s, const std::string& name, const nd::array<T, Rank>& from, const nd::index<Rank>& order) {
    const nd::view<const T, Rank> turned = from.permute(order);
    nd::array<T, Rank> to(s.q, turned.extent());
    const auto expected = [&](index_t k) {
        return static_cast<float>(noise(turned.shape().offset_of(position_numbered(k, to.extent().axes()))));
    };
    s.measure({name, 2.0 * sizeof(T) * static_cast<double>(to.size()), s.finished([&] { nd::copy(s.q, turned, to); }),
               [&] { return has_elements(to, expected); }});
}

void channels(session& s) {
    const nd::array<float, 4> images = noisy<float>(s.q, batch);
    permute(s, "128x128x64x64 halves, channels moved first", nd::evaluate(s.q, nd::map(as_half, images)), {2, 0, 1, 3});

    constexpr index_t plane = batch.x() * batch.y(), count = plane * batch.w();
    nd::array<float> means(s.q, {batch.z()});
    const auto is_right = [&] {
        index_t total = 0;
        for (index_t k = 0; k < count; ++k)
            total += noise(k % plane + plane * (5 + batch.z() * (k / plane)));
        return std::abs(means.to_vector()[5] - static_cast<double>(total) / count) < 1e-4;
    };
    s.measure({"128x128x64x64 floats, the mean of each channel", 4.0 * batch.size(),
               s.finished([&] { nd::reduce(s.q, images * (1.0F / count), nd::sum, nd::axes<0, 1, 3>, means); }),
               is_right});
}

template <int... Axes>
void sum_along(session& s, const nd::array<float, 6>& source) {
    auto sums = nd::reduce(s.q, source, nd::sum, nd::axes<Axes...>);
    const auto first_sum = [&](index_t /*k*/) {
        auto part = nd::detail::shape_t::all(1);
        ((part[Axes] = source.extent(Axes)), ...);
        index_t total = 0;
        for_each_position(part, [&](const auto& at) { total += noise(source.shape().offset_of(at)); });
        return total;
    };
    s.measure(
        {text("sum of 24x20x16x12x28x26 floats along axes ", join(std::array{Axes...}.data(), sizeof...(Axes), ", ")),
         4.0 * static_cast<double>(source.size() + sums.size()),
         s.finished([&] { nd::reduce(s.q, source, nd::sum, nd::axes<Axes...>, sums); }),
         [&] { return has_elements(sums, first_sum, 1); }});
}

void six_axes(session& s) {
    const nd::array<float, 6> source = noisy<float>(s.q, nd::extent{24, 20, 16, 12, 28, 26});
    for (const nd::index<6>& order :
         {nd::index{5, 4, 3, 2, 1, 0}, nd::index{3, 0, 5, 2, 4, 1}, nd::index{0, 4, 2, 5, 1, 3}})
        permute(s, text("permute 24x20x16x12x28x26 floats by ", join(order.axes(), 6, ", ")), source, order);
    sum_along<0, 2, 4>(s, source);
    sum_along<1, 3, 5>(s, source);
    sum_along<1, 4>(s, source);
}

/// The streaming step of a lattice, with an item for each direction at each site. `Q` is the axis of the directions.
template <int Q>
void stream(session& s) {
    constexpr index_t side = 128;
    const nd::extent<4> size = Q == 0 ? nd::extent{19, side, side, side} : nd::extent{side, side, side, 19};
    constexpr auto pull = NDSAFE_CLOSURE((constexpr Q), (nd::item<4> i, nd::out<float, 4> next, nd::in<float, 4> now) {
        const int q = static_cast<int>(i[Q]), dx = q % 3 - 1, dy = q / 3 % 3 - 1, dz = q / 9 - 1;
        next[i] = Q == 0 ? now.wrapped(i.x(), i.y() - dx, i.z() - dy, i.w() - dz)
                         : now.wrapped(i.x() - dx, i.y() - dy, i.z() - dz, i.w());
    });
    const nd::array<float, 4> now = noisy<float>(s.q, size);
    nd::array<float, 4> next(s.q, size);
    const auto expected = [&](index_t k) {
        nd::detail::shape_t at = position_numbered(k, size.axes());
        for (index_t rest = at[Q], n = 0; n < 3; ++n, rest /= 3) {
            index_t& coordinate = at[static_cast<int>(Q == 0 ? n + 1 : n)];
            coordinate = (coordinate + side + 1 - rest % 3) % side;
        }
        return noise(now.shape().offset_of(at));
    };
    s.measure({text("stream ", join(size.axes(), 4, "x"), " floats to their neighbours"),
               8.0 * static_cast<double>(size.size()),
               [&] { nd::launch(s.q, nd::nd_range{size}, pull, next, now).wait(); },
               [&] { return has_elements(next, expected); }});
}

void resize_batch(session& s) {
    const nd::array<float, 4> small = noisy<float>(s.q, nd::extent{64, 64, 64, 64});
    nd::array<float, 4> large(s.q, batch);
    const auto expected = [](index_t k) { return noise(k % 128 / 2 + 64 * (k / 128 / 2)); };
    s.measure({"resize 64x64x64x64 floats to 128x128x64x64, nearest", 5.0 * batch.size(),
               s.finished([&] { nd::interpolate(s.q, small, large, nd::nearest); }),
               [&] { return has_elements(large, expected); }});
}

void run(session& s) {
    channels(s);
    six_axes(s);
    stream<3>(s);
    stream<0>(s);
    resize_batch(s);
}

const suite registered{"axes", run};

} // namespace bench::many_axes
