// A shear wave decays on a D2Q9 lattice-Boltzmann grid, at the rate that its viscosity predicts.
// Usage: lattice_boltzmann [side]

#include "kernels/lattice_boltzmann.hpp"
#include "example.hpp"

#include <cmath>
#include <numbers>
#include <utility>

constexpr float omega = 1.0f;
constexpr double viscosity = (1 / omega - 0.5) / 3;
constexpr int wavelength = 64;

/// The equilibrium of density 1 and velocity (0.01 sin(2 pi y / wavelength), 0). Axis z is the direction.
constexpr auto shear_wave = NDSAFE_CLOSURE((wavelength), (nd::index<3> k) {
    constexpr float cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    const float weight = k.z() == 0 ? 4.0f / 9 : k.z() < 5 ? 1.0f / 9 : 1.0f / 36;
    const float phase = static_cast<float>(k.y() % wavelength) / static_cast<float>(wavelength);
    const float u = 0.01f * std::sin(2 * std::numbers::pi_v<float> * phase);
    const float cu = 3 * cx[k.z()] * u;
    return weight * (1 + cu + 0.5f * cu * cu - 1.5f * u * u);
});

double crest_velocity(const nd::array<float, 3>& populations) {
    const std::vector<float> f = populations.slice({0, wavelength / 4, 0}, {1, 1, 9}).to_vector();
    return double{f[1]} + f[5] + f[8] - f[3] - f[6] - f[7];
}

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 1024, wavelength) / wavelength * wavelength;
    const nd::queue q;
    auto now = nd::evaluate(q, nd::generate(nd::extent{side, side, 9}, shear_wave));
    nd::array<float, 3> next(q, now.extent());

    const nd::nd_range<2> sites{{side, side}};
    example::show_plan(q, sites);
    const auto step = [&] {
        nd::launch(q, sites, kernels::stream_and_collide, next, now, omega);
        std::swap(now, next);
    };

    constexpr int steps = 100;
    const double before = crest_velocity(now);
    for (int k = 0; k < steps; ++k)
        step();
    const double wavenumber = 2 * std::numbers::pi / wavelength;
    const double measured = std::log(before / crest_velocity(now)) / (wavenumber * wavenumber * steps);
    example::check(std::abs(measured / viscosity - 1) < 0.01, "the wave decays with the right viscosity, within 1%");
    const float density = nd::reduce(q, now) / static_cast<float>(sites.size());
    example::check(std::abs(density - 1) < 1e-4f, "mass is conserved");
    example::measure(q, "one step", 8 * now.size(), step);
} catch (const std::exception& error) {
    return example::fail(error);
}
