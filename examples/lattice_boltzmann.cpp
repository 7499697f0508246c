// A shear wave decays on a periodic D3Q19 lattice-Boltzmann grid, at the rate that its viscosity predicts.
// Usage: lattice_boltzmann [side]

#include "example.hpp"

#include <cmath>
#include <numbers>
#include <utility>

// clang-format off
NDSAFE_MODULE(d3q19,
    constexpr int directions = 19;
    constexpr nd::int3 velocities[directions] = {
        {0, 0, 0},
        {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
        {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1},
        {1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};

    inline float equilibrium(int k, float density, nd::float3 u) {
        const float weight = k == 0 ? 1.0f / 3 : k < 7 ? 1.0f / 18 : 1.0f / 36;
        const float cu = 3 * nd::dot(nd::float3(velocities[k]), u);
        return weight * density * (1 + cu + 0.5f * cu * cu - 1.5f * nd::dot(u, u));
    }
)
// clang-format on

/// One BGK step. The last axis of the populations is the direction. The residual is the squared change in velocity.
constexpr auto stream_and_collide =
    NDSAFE_LAMBDA([](nd::item<3> i, nd::out<float, 4> next, nd::in<float, 4> now, nd::inout<nd::float3, 3> velocity,
                     float omega, nd::reducer<float> residual) {
        float f[d3q19::directions] = {};
        float density = 0;
        nd::float3 u{};
        for (int k = 0; k < d3q19::directions; ++k) {
            const nd::int3 c = d3q19::velocities[k];
            f[k] = now.wrapped(i.x() - c.x, i.y() - c.y, i.z() - c.z, k);
            density += f[k];
            u += f[k] * nd::float3(c);
        }
        u /= density;
        for (int k = 0; k < d3q19::directions; ++k)
            next(i.x(), i.y(), i.z(), k) = f[k] + omega * (d3q19::equilibrium(k, density, u) - f[k]);

        const nd::float3 change = u - velocity[i];
        residual.combine(nd::dot(change, change));
        velocity[i] = u;
    });

constexpr float omega = 1.0f;
constexpr double viscosity = (1 / omega - 0.5) / 3;
constexpr int wavelength = 32;

/// The equilibrium of density 1 and velocity (0.01 sin(2 pi z / wavelength), 0, 0).
constexpr auto shear_wave = NDSAFE_CLOSURE((wavelength), (nd::index<4> i) {
    const float phase = static_cast<float>(i.z() % wavelength) / static_cast<float>(wavelength);
    const nd::float3 u{0.01f * std::sin(2 * std::numbers::pi_v<float> * phase), 0, 0};
    return d3q19::equilibrium(static_cast<int>(i[3]), 1, u);
});

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 128, wavelength) / wavelength * wavelength;
    const nd::queue q;
    const nd::nd_range<3> sites{{side, side, side}};
    auto now = nd::evaluate(q, nd::generate(nd::extent{side, side, side, d3q19::directions}, shear_wave));
    nd::array<float, 4> next(q, now.extent());
    nd::array<nd::float3, 3> velocity(q, sites.extent());
    nd::array<float> residual(q, {1});
    const auto step = [&] {
        nd::launch(q, sites, stream_and_collide, next, now, velocity, omega, nd::reduce_into(residual, nd::sum));
        std::swap(now, next);
    };

    constexpr int steps = 50;
    for (int k = 0; k < steps; ++k)
        step();
    const double wavenumber = 2 * std::numbers::pi / wavelength, rate = viscosity * wavenumber * wavenumber;
    const double crest = nd::reduce(q, velocity.lane(0), nd::maximum), count = static_cast<double>(sites.size());
    example::check(std::abs(std::log(0.01 / crest) / (rate * steps) - 1) < 0.01,
                   "the wave decays with the right viscosity, within 1%");
    const double last_change = crest * std::expm1(rate);
    example::check(std::abs(residual.to_vector()[0] / (count / 2 * last_change * last_change) - 1) < 0.02,
                   "the residual is that of this decay, within 2%");
    example::check(std::abs(nd::reduce(q, now) / count - 1) < 1e-4, "mass is conserved");
    example::measure(q, "one step", 8 * now.size() + 24 * sites.size(), step);
} catch (const std::exception& error) {
    return example::fail(error);
}
