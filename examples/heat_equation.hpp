#pragma once

#include "example.hpp"
#include "kernels/stencil.hpp"

#include <cmath>
#include <utility>
#include <vector>

// Heat spreading from a hot block in an insulated cube. The same code runs on a queue and on any device group.
namespace heat {

constexpr int steps = 50;

constexpr auto start = NDSAFE_LAMBDA([](nd::item<3> i, nd::out<float, 3> u) {
    u[i] = i.x() < i.extent(0) / 3 && i.z() < i.extent(2) / 2 ? 100.0f : 0.0f;
});

template <class Where, class Field>
void simulate(const Where& where, Field& u, Field& next) {
    const nd::nd_range range{u.extent()};
    nd::launch(where, range, start, u);
    for (int step = 0; step < steps; ++step) {
        nd::launch(where, range, kernels::diffuse, next, u, 0.125f);
        std::swap(u, next);
    }
}

/// Simulates on a group, and compares the field with that of one plain queue.
inline void run(const nd::device_group& devices, nd::index_t side) {
    const nd::extent size{side, side, side};
    nd::partitioned<float, 3> u(devices, size, nd::halo{1}), next(devices, size, nd::halo{1});
    simulate(devices, u, next);
    const float energy = nd::reduce(devices, u);
    const std::vector<float> field = u.to_vector();
    if (devices.rank() != 0) return;

    const nd::queue& q = devices.queues().front();
    nd::array<float, 3> expected(q, size), spare(q, size);
    simulate(q, expected, spare);
    const float difference = nd::reduce(
        q, nd::map(NDSAFE_LAMBDA([](float a, float b) { return std::abs(a - b); }), expected, nd::view_of(field, size)),
        nd::maximum);
    const double initial = 100.0 * static_cast<double>(side / 3 * side * (side / 2));
    std::cout << "group:   " << devices.size() << (devices.size() == 1 ? " device" : " devices") << ", " << steps
              << " steps of " << size << '\n';
    example::check(difference <= 1e-3f, "the field is that of one queue");
    example::check(std::abs(energy - initial) <= 1e-5 * initial, "no heat is lost");
}

} // namespace heat
